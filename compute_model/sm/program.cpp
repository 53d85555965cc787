#include "compute_model/sm/program.hpp"

#include <algorithm>

#include "compute_model/sm/stall_counts.hpp"
#include "compute_model/sm/units.hpp"

namespace ppt {
namespace {

bool overlap(const std::vector<Register>& a, const std::vector<Register>& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

bool must_precede(const Instruction& earlier, const Instruction& later) {
  if (earlier.opcode.action == Action::kBranch) return true;  // it guards what follows
  const bool loads = later.opcode.action == Action::kLoad && later.opcode.accesses_memory();
  if (earlier.opcode.action == Action::kStore && loads && later.opcode.space != Space::kGlobal &&
      !is_spill(earlier.opcode) && !is_spill(later.opcode))
    return true;
  return overlap(earlier.writes, later.reads) || overlap(earlier.reads, later.writes) ||
         overlap(earlier.writes, later.writes);
}

bool has_schedule(const Instruction& instruction) {
  return instruction.schedule && instruction.opcode.classes.size() == 1;
}

bool has_fixed_latency(const Operation& operation) {
  return operation.schedule.write_scoreboard == Schedule::kNone &&
         operation.assumed.latency > Cycles{};
}

/// One unit takes accesses both to L1 and to shared memory. Shuffles go through the latter's
/// crossbar.
Cause unit_cause_of(const Operation& operation) {
  if (operation.shuffles) return Cause::kSharedBandwidth;
  const Unit unit = operation.timing.unit;
  return unit == Unit::kMemory ? operation.memory.load.l1_cause() : kUnitCause[unit];
}

bool timed_as_assumed(const Operation& operation) {
  const auto fields = [](const ClassTiming& of) {
    return std::tie(of.unit, of.latency, of.interval);
  };
  return fields(operation.timing) == fields(operation.assumed);
}

/// A unit with fewer lanes than a warp gets an instruction in several passes. Other units mostly
/// get theirs meanwhile, but not always. A slow unit has all its operands after the first few
/// passes.
Cycles further_dispatch(const ClassTiming& timing, const ClassTiming& dispatch) {
  constexpr std::array kUnits{Unit::kInt,  Unit::kImad, Unit::kFp32,  Unit::kFp64,
                              Unit::kFp16, Unit::kSfu,  Unit::kBranch};
  if (timing.shared || std::ranges::count(kUnits, timing.unit) == 0) return {};
  return std::min(dispatch.interval * std::max(timing.interval.value - 1, 0.0), dispatch.latency);
}

/// Each request is one pass through the texture unit. The table's latency is that of a hit in L1,
/// so the operation keeps only what the unit adds to the memory's.
void price_texture_access(Operation& operation, const Counts& counts, const Gpu& gpu) {
  ClassTiming& timing = operation.timing;
  const double passes = ratio(counts[Count::kRequests], counts[Count::kExecutions]);
  timing.interval = timing.interval * std::max(passes, 1.0);
  timing.latency = std::max(timing.latency - gpu.l1.latency, Cycles{});
}

/// The table's figures are those of one word that hits.
void price_constant_load(Operation& operation, const Counts& counts, const Gpu& gpu) {
  const double words = ratio(counts[Count::kConstantWords], counts[Count::kExecutions]);
  const double misses = ratio(counts[Count::kConstantMisses], counts[Count::kExecutions]);
  const Cycles further = (gpu.constant.address_interval * std::max(words - 1, 0.0)) +
                         (gpu.constant.miss_interval * misses);
  operation.timing.interval += further * gpu.sm.sub_cores;
  operation.timing.latency += further + (gpu.constant.miss_latency * std::min(misses, 1.0));
}

/// The assembler builds a floating-point atomic in shared memory of a loop around ATOMS.CAST.SPIN.
/// The trace has the tries that a warp's lanes cost each other. Lanes of different warps are taken
/// to meet as often as those, and then to spoil each other's tries for a trip of the loop.
Cycles retry_turn(const Counts& counts, const Gpu& gpu) {
  const std::uint64_t other_lanes = counts[Count::kLanes] - counts[Count::kSharedRequests];
  const double meetings = std::min(ratio(counts[Count::kSharedConflicts], other_lanes), 1.0);
  Cycles trip = gpu.shared.latency * 2;
  for (const char* const step : {"fp32", "compare", "compare", "branch"})
    trip += gpu.isa.at(step).latency;
  return trip * meetings;
}

/// A warp only hands its product to the tensor core's queue.
void price_product(Operation& operation, const Instruction& instruction, const Gpu& gpu) {
  // Per pass, B has four columns of 32 bytes. A has 64 such rows.
  constexpr double kBytesOfB = 4 * 32;
  constexpr double kBytesOfA = 64 * 32;
  const double bytes = instruction.immediate != 0
                           ? instruction.immediate
                           : kBytesOfA + (kBytesOfB * instruction.opcode.passes);
  operation.product = {operation.timing.interval, to_move(bytes, gpu.shared.bandwidth), true};
  operation.timing = operation.assumed = {};
  operation.bank_reads = {};
}

}  // namespace

Program::Program(const Profile& profile, const Gpu& gpu, LaunchMode launch)
    : profile_(profile),
      gpu_(gpu),
      is_cold_(launch == LaunchMode::kIsolated),
      hoisted_(hoists_loads() ? profile.instructions.size() : 0) {
  for (const Instruction& instruction : profile.instructions) {
    for (const Register one : instruction.reads) guard_ = std::max(guard_, one + 1);
    for (const Register one : instruction.writes) guard_ = std::max(guard_, one + 1);
  }
  chain_ = guard_ + 1;
  const MemoryDemands demands(profile, gpu);
  for (std::size_t index = 0; index < profile.instructions.size(); ++index) {
    first_.push_back(operations_.size());
    lower(index, gpu, demands);
  }
  first_.push_back(operations_.size());
  // PPT-GPU's listings do not tell where an instruction lies.
  if (profile.kernel.listing == Listing::kEveryWarp) lay_out();
  if (!hoists_loads() && std::ranges::all_of(profile.instructions, has_schedule))
    adopt_schedules(gpu);
  for (std::size_t index = 0; index < profile.instructions.size(); ++index) {
    Operation& last = operations_[first_[index + 1] - 1];
    if (last.accesses_memory && last.timing.unit == Unit::kTexture)
      price_texture_access(last, profile.counts[index], gpu);
    if (profile.instructions[index].opcode.space == Space::kIndexedConstant)
      price_constant_load(last, profile.counts[index], gpu);
    if (profile.instructions[index].opcode.is_spinning_swap())
      last.retry_turn = retry_turn(profile.counts[index], gpu);
    if (profile.instructions[index].opcode.is_warp_group_product())
      price_product(last, profile.instructions[index], gpu);
  }
  const ClassTiming& dispatch = gpu.isa.at("dispatch");
  for (Operation& operation : operations_) {
    operation.further_dispatch = further_dispatch(operation.timing, dispatch);
    operation.unit_cause = unit_cause_of(operation);
  }
  for (const BlockClass& of_class : profile.classes) plans_.emplace_back(of_class);
}

void Program::lay_out() {
  std::uint32_t placed = 0;
  for (Operation& operation : operations_) {
    operation.line = placed / InstructionCache::kInstructionsPerLine;
    lines_ = operation.line + 1;
    placed += operation.issues ? 1 : 0;
  }
}

void Program::adopt_schedules(const Gpu& gpu) {
  scheduled_ = true;
  const unsigned version = profile_.kernel.sm_version;
  const IsaTable& assumed = compiled_for(version != 0 ? version : gpu.sm_version);
  const Cycles read_latency = gpu.isa.at("operand_read").latency;
  unsigned counted = 0;
  ReuseCache reuse(gpu.sm);
  for (std::size_t i = 0; i < operations_.size(); ++i) {
    const Instruction& instruction = profile_.instructions[i];
    const Schedule schedule = instruction.schedule.value_or(Schedule{});
    Operation& operation = operations_[i];
    operation.schedule = schedule;
    operation.pc = instruction.pc;
    // A warp that yields sits out the next cycle.
    operation.stall = {std::max<double>(schedule.stall, schedule.yields ? 2 : 1)};
    operation.assumed = assumed.at(instruction.opcode.classes.front());
    operation.assumed.interval = operation.assumed.interval * instruction.opcode.passes;
    operation.read_latency = read_latency;
    if (operation.action == Action::kAsyncWait && operation.async == Async::kCopies &&
        operation.groups_left > 0)
      counted |= 1U << schedule.read_scoreboard;
    const BankReads reads = reuse.reads_of(instruction);
    if (!has_fixed_latency(operation)) {
      operation.writes.clear();
    } else if (operation.assumed.unit != Unit::kTensor) {  // which reads over all its passes
      operation.bank_reads = reads;
    }
  }
  const bool stalls_hold = std::ranges::all_of(operations_, timed_as_assumed);
  for (Operation& operation : operations_) {
    operation.counted = counted & ~(1U << Schedule::kNone);
    if (stalls_hold) operation.reads = operation.writes = {};
  }
}

void Program::lower(std::size_t index, const Gpu& gpu, const MemoryDemands& demands) {
  const Instruction& instruction = profile_.instructions[index];
  const Opcode& opcode = instruction.opcode;
  Operation next;
  next.reads = instruction.reads;
  next.issues = !opcode.classes.empty();
  for (std::size_t i = 0; i < opcode.classes.size(); ++i) {
    next.timing = gpu.isa.at(opcode.classes[i]);
    next.timing.interval = next.timing.interval * opcode.passes;
    next.shuffles = opcode.classes[i] == "shuffle";
    if (i + 1 == opcode.classes.size()) break;
    next.writes = {chain_};
    operations_.push_back(next);
    next.reads = {chain_};
  }
  next.action = opcode.action;
  next.async = opcode.async;
  next.writes = instruction.writes;
  next.groups_left = instruction.immediate;
  next.accesses_memory =
      next.issues && opcode.accesses_memory() && opcode.space != Space::kIndexedConstant;
  if (next.accesses_memory) next.memory = demands.of(index);
  if (next.async == Async::kBulk) {
    const Counts& counts = profile_.counts[index];
    next.bulk_sectors = ratio(counts[Count::kSectors], counts[Count::kExecutions]);
    next.accesses_memory = false;
  }
  if (!profile_.kernel.has_guards) {
    if (opcode.action == Action::kCompare) next.writes.push_back(guard_);
    if (opcode.action == Action::kBranch || opcode.action == Action::kExit)
      next.reads.push_back(guard_);
  }
  operations_.push_back(std::move(next));
}

void Program::hoist_loads(std::vector<std::uint32_t>& window) const {
  if (window.empty()) return;
  auto& [given, hoisted] = hoisted_[window.front()];
  if (given != window) {
    given = window;
    hoisted.clear();
    std::vector<std::uint32_t> late;
    for (std::size_t i = window.size(); i-- > 0;) {
      const Instruction& one = instruction(window[i]);
      const bool loads = one.opcode.action == Action::kLoad && one.opcode.accesses_memory();
      const bool needed = std::ranges::any_of(
          hoisted, [&](std::uint32_t later) { return must_precede(one, instruction(later)); });
      (loads || needed ? hoisted : late).push_back(window[i]);
    }
    hoisted.insert(hoisted.begin(), late.begin(), late.end());
    std::ranges::reverse(hoisted);
  }
  window = hoisted;
}

}  // namespace ppt

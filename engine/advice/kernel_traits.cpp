#include "engine/advice/kernel_traits.hpp"

#include <algorithm>
#include <set>

#include "compute_model/sm/pipeline_plan.hpp"
#include "core/isa/prefetch.hpp"
#include "engine/advice/thresholds.hpp"

namespace ppt {
namespace {

Role role_of_access(const Opcode& opcode, const Counts& counts) {
  if (opcode.action == Action::kAsyncCopy) return Role::kAsyncCopy;
  if (opcode.async != Async::kNone || is_prefetch(opcode) || opcode.type == OpcodeType::kTexture ||
      opcode.space == Space::kIndexedConstant || counts[Count::kLocalRequests] > 0)
    return Role::kOther;
  const bool loads = opcode.action == Action::kLoad;
  if (counts[Count::kRequests] > 0) return loads ? Role::kGlobalLoad : Role::kGlobalStore;
  if (counts[Count::kSharedRequests] > 0) return loads ? Role::kSharedLoad : Role::kSharedStore;
  return Role::kOther;
}

Role role_of(const Opcode& opcode, const Counts& counts, bool reads_data) {
  if (counts[Count::kExecutions] == 0) return Role::kUnused;
  if (opcode.accesses_memory()) return role_of_access(opcode, counts);
  const bool computes = opcode.action == Action::kCompute || opcode.action == Action::kCompare ||
                        opcode.space == Space::kConstant;
  if (!computes) return Role::kOther;
  const bool is_floating = opcode.type == OpcodeType::kFloat || opcode.type == OpcodeType::kTensor;
  return reads_data || is_floating ? Role::kArithmetic : Role::kIndexing;
}

/// Returns whether the instruction reads one of the `marked` registers. Those that it writes are
/// marked afterwards if it does, or if it is a source.
bool follow(const Instruction& instruction, bool is_source, std::set<Register>& marked) {
  const bool reads =
      std::ranges::any_of(instruction.reads, [&](Register one) { return marked.contains(one); });
  for (const Register one : instruction.writes) {
    if (reads || is_source) {
      marked.insert(one);
    } else {
      marked.erase(one);
    }
  }
  return reads;
}

/// Follows loaded values through the code in its order. That misses those which only reach an
/// instruction round a loop.
std::vector<bool> readers_of_data(const Profile& profile) {
  std::vector<bool> readers;
  readers.reserve(profile.instructions.size());
  std::set<Register> with_data;
  for (const Instruction& instruction : profile.instructions)
    readers.push_back(follow(instruction, instruction.opcode.accesses_memory(), with_data));
  return readers;
}

/// Whether a load's address comes from what it loaded on the trip before.
bool chases(const KernelTraits& kernel, std::size_t load) {
  const std::vector<Instruction>& code = kernel.profile.instructions;
  const auto is_looped = [&](std::size_t i) { return kernel.trips(i) >= threshold::kTripsOfLoop; };
  std::set<Register> loaded;
  for (std::size_t i = load; i < code.size() && is_looped(i); ++i)
    follow(code[i], i == load, loaded);
  std::size_t top = load;
  while (top > 0 && is_looped(top - 1)) --top;
  for (std::size_t i = top; i < load; ++i) follow(code[i], false, loaded);
  return follow(code[load], false, loaded);
}

}  // namespace

KernelTraits::KernelTraits(const KernelPrediction& of, const Gpu& on)
    : launch(of),
      profile(of.kept->profile),
      gpu(on),
      all(profile.total()),
      reads_data_(readers_of_data(profile)) {
  for (std::size_t i = 0; i < profile.counts.size(); ++i) {
    // The memory records of a PPT-GPU trace are no instructions of any warp.
    const bool is_record = profile.counts[i][Count::kRecords] > 0;
    roles_.push_back(is_record ? Role::kOther
                               : role_of(opcode(i), profile.counts[i], reads_data_[i]));
  }
}

Indices KernelTraits::with_role(Role role, double least_trips) const {
  return where([&](std::size_t i) { return roles_[i] == role && trips(i) >= least_trips; });
}

Indices KernelTraits::with_action(Action action) const {
  return where([&](std::size_t i) { return opcode(i).action == action; });
}

double KernelTraits::sum(const Indices& instructions, Count count) const {
  std::uint64_t total = 0;
  for (const std::size_t i : instructions) total += profile.counts[i][count];
  return static_cast<double>(total);
}

double KernelTraits::lane_bytes(const Indices& accesses) const {
  std::uint64_t bytes = 0;
  for (const std::size_t i : accesses) bytes += profile.counts[i][Count::kLanes] * opcode(i).width;
  return static_cast<double>(bytes);
}

double KernelTraits::trips(std::size_t i) const {
  return ratio(profile.counts[i][Count::kExecutions], profile.blocks * launch.shape.warps());
}

double KernelTraits::share_in_loops() const {
  const Indices looped = where([&](std::size_t i) { return trips(i) >= threshold::kTripsOfLoop; });
  return ratio(sum(looped, Count::kExecutions), all[Count::kExecutions]);
}

bool KernelTraits::loops_over_data() const {
  const auto walks = [&](std::size_t i) { return !reads_data(i) && !chases(*this, i); };
  const Indices loads = with_role(Role::kGlobalLoad, threshold::kTripsOfLoop);
  return share_in_loops() > 0.9 && !loads.empty() && std::ranges::any_of(loads, walks);
}

std::optional<std::size_t> KernelTraits::writer_of(Register read, std::size_t i) const {
  while (i-- > 0) {
    if (std::ranges::count(profile.instructions[i].writes, read) > 0) return i;
  }
  return std::nullopt;
}

bool KernelTraits::costs(Cause cause) const {
  const Timing& timing = launch.timing;
  return timing.bottleneck == cause ||
         ratio(timing.stack[cause], timing.cycles) >= threshold::kLeastAdvisedShare;
}

bool KernelTraits::is_rewritable() const {
  const auto has_pauses = [](const BlockClass& of_class) {
    return std::ranges::any_of(of_class.paths.warps,
                               [](const WarpPath& warp) { return !warp.pauses.empty(); });
  };
  return profile.kernel.listing == Listing::kEveryWarp && launch.shape.cluster_blocks == 1 &&
         std::ranges::none_of(profile.classes, has_events) &&
         std::ranges::none_of(profile.classes, has_pauses);
}

}  // namespace ppt

#include "engine/advice/rewrite.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace ppt {
namespace {

constexpr std::uint64_t kInstructionBytes = 16;

/// Gives each copy of an instruction registers of its own.
class Renaming {
 public:
  Renaming(const std::vector<Instruction>& code, const std::vector<unsigned>& copies) {
    for (std::size_t i = 0; i < code.size(); ++i) {
      for (const Register one : code[i].reads) registers_ = std::max(registers_, one + 1);
      for (const Register one : code[i].writes) {
        registers_ = std::max(registers_, one + 1);
        versions_[one] = std::max({versions_[one], copies[i], 1U});
      }
    }
  }

  void rename(Instruction& instruction, unsigned copy) const {
    for (auto* const operands : {&instruction.reads, &instruction.writes}) {
      for (Register& one : *operands) {
        const auto found = versions_.find(one);
        if (found != versions_.end()) one += copy % found->second * registers_;
      }
    }
  }

 private:
  Register registers_ = 0;
  std::map<Register, unsigned> versions_;
};

/// The copies fill the stall that the instruction had. A compiler would spare them any conflict
/// between register banks.
void reschedule(Instruction& instruction, Schedule& schedule, unsigned copy, unsigned copies) {
  if (copies == 1) return;
  const bool is_last = copy + 1 == copies;
  schedule.stall =
      static_cast<std::uint8_t>(is_last && schedule.stall > copies ? schedule.stall - copy : 1);
  schedule.yields = schedule.yields && is_last;
  if (copy > 0) schedule.waits = 0;
  instruction.reads.clear();
}

}  // namespace

std::uint64_t scaled(std::uint64_t whole, double factor) {
  return static_cast<std::uint64_t>(std::round(static_cast<double>(whole) * factor));
}

void scale_traffic(Counts& counts, double factor) {
  for (const Count count : members<Count>()) {
    if (count > Count::kRecords) counts[count] = scaled(counts[count], factor);
  }
}

void Rewrite::repeat(const Indices& instructions, unsigned copies) {
  for (const std::size_t i : instructions) copies_[i] = copies;
}

Indices Rewrite::thin(const Indices& instructions, double share) {
  std::map<std::uint64_t, Indices> by_executions;
  for (const std::size_t i : instructions)
    by_executions[profile_.counts[i][Count::kExecutions]].push_back(i);
  Indices kept;
  for (const auto& [executions, alike] : by_executions) {
    Counts sum;
    for (const std::size_t i : alike) sum += profile_.counts[i];
    const std::uint64_t staying =
        std::clamp<std::uint64_t>(scaled(alike.size(), share), 1, alike.size());
    scale_traffic(sum, ratio(1, staying));
    remove(alike);
    for (std::size_t n = 0; n < staying; ++n) {
      const std::size_t i = kept.emplace_back(alike[n * alike.size() / staying]);
      copies_[i] = 1;
      for (const Count own : {Count::kExecutions, Count::kLanes, Count::kRecords})
        sum[own] = profile_.counts[i][own];
      profile_.counts[i] = sum;
    }
  }
  return kept;
}

/// A run that is longer than the code ends in a loop, whose trips are counted at once.
std::uint64_t Rewrite::length_of(const Run& run,
                                 const std::vector<std::uint32_t>& successor) const {
  std::uint32_t at = run.first;
  const auto walk = [&](std::uint64_t steps) {
    std::uint64_t length = 0;
    for (; steps > 0; --steps, at = successor[at]) length += copies_[at];
    return length;
  };
  const std::uint64_t lead = std::min<std::uint64_t>(run.length, successor.size());
  const std::uint64_t of_lead = walk(lead);
  if (lead == run.length) return of_lead;
  std::uint64_t trip = 1;
  for (std::uint32_t next = successor[at]; next != at; next = successor[next]) ++trip;
  const std::uint64_t of_trips = walk(trip) * ((run.length - lead) / trip);
  return of_lead + of_trips + walk((run.length - lead) % trip);
}

void Rewrite::rewrite_paths(BlockPaths& block, const std::vector<std::uint32_t>& first) const {
  const auto next_kept = [&](std::uint32_t at) {
    for (std::size_t steps = 0;
         at < block.successor.size() && copies_[at] == 0 && steps < copies_.size(); ++steps)
      at = block.successor[at];
    return at < copies_.size() ? std::min(first[at], first.back() - 1) : 0;
  };
  for (WarpPath& warp : block.warps) {
    std::uint64_t before = 0;
    std::uint64_t after = 0;
    for (Run& run : warp.runs) {
      before += std::uint64_t{run.length} * run.repeats;
      run = {next_kept(run.first),
             static_cast<std::uint32_t>(
                 std::clamp<std::uint64_t>(length_of(run, block.successor), 1, UINT32_MAX)),
             run.repeats};
      after += std::uint64_t{run.length} * run.repeats;
    }
    const double growth = ratio(after, before);
    for (std::uint64_t& length : warp.stands_for)
      length = std::max<std::uint64_t>(scaled(length, growth), 1);
    warp.length = scaled(warp.length, growth);
    warp.cost = scaled(warp.cost, growth);
  }
  std::vector<std::uint32_t> successor(first.back());
  for (std::size_t i = 0; i < block.successor.size(); ++i) {
    for (std::uint32_t copy = first[i]; copy < first[i + 1]; ++copy)
      successor[copy] = copy + 1 < first[i + 1] ? copy + 1 : next_kept(block.successor[i]);
  }
  block.successor = std::move(successor);
}

void Rewrite::apply(double runs) const {
  const Renaming renaming(profile_.instructions, copies_);
  std::vector<Instruction> code;
  std::vector<Counts> counts;
  std::vector<std::uint32_t> first;  // by old instruction, its first copy; and then the end
  std::uint8_t passed_waits = 0;     // of removed instructions
  for (std::size_t i = 0; i < copies_.size(); ++i) {
    first.push_back(static_cast<std::uint32_t>(code.size()));
    const Instruction& original = profile_.instructions[i];
    if (original.schedule) passed_waits |= original.schedule->waits;
    for (unsigned copy = 0; copy < copies_[i]; ++copy) {
      Instruction instruction = original;
      if (std::optional<Schedule>& schedule = instruction.schedule) {
        schedule->waits = std::exchange(passed_waits, 0);
        reschedule(instruction, *schedule, copy, copies_[i]);
        instruction.pc +=
            (code.size() - i) * kInstructionBytes;  // It tells a taken branch from another.
      } else {
        renaming.rename(instruction, copy);
      }
      code.push_back(std::move(instruction));
      for (std::uint64_t& count : counts.emplace_back(profile_.counts[i]).values)
        count = scaled(count, runs);
    }
  }
  first.push_back(static_cast<std::uint32_t>(code.size()));
  for (BlockClass& of_class : profile_.classes) rewrite_paths(of_class.paths, first);
  profile_.instructions = std::move(code);
  profile_.counts = std::move(counts);
}

}  // namespace ppt

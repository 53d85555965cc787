#include "engine/advice/data_flow.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "core/support/text.hpp"
#include "engine/advice/thresholds.hpp"

namespace ppt {
namespace {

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

/// Whether it only adds to a running value, or does something else whose order does not matter.
bool accumulates(const Instruction& instruction, const std::set<Register>& running) {
  const std::string name = lower_case(instruction.opcode.text);
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  if (has("fma") || has("mad") || has("mma")) return running.contains(instruction.reads.back());
  return instruction.opcode.action == Action::kCompute &&
         std::ranges::any_of(std::array{"add", "mnmx", "min", "max", "mov", "lop"}, has);
}

/// Whether a trip works on the results of the one before, as a filter or a running sum does.
bool is_recurrence(std::span<const Instruction> loop) {
  std::set<Register> results;
  std::set<Register> loaded;  // for the next trip, perhaps, but no result of this one
  for (const Instruction& instruction : loop) {
    const bool loads = instruction.opcode.accesses_memory();
    follow(instruction, loads, results);
    for (const Register one : instruction.writes) {
      if (loads) {
        loaded.insert(one);
      } else {
        loaded.erase(one);
      }
    }
  }
  std::erase_if(results, [&](Register one) { return loaded.contains(one); });
  return std::ranges::any_of(loop, [&](const Instruction& instruction) {
    const bool is_harmless = instruction.reads.empty() || accumulates(instruction, results);
    return follow(instruction, false, results) && !is_harmless;
  });
}

}  // namespace

std::vector<bool> readers_of_data(const Profile& profile) {
  std::vector<bool> readers;
  readers.reserve(profile.instructions.size());
  std::set<Register> with_data;
  for (const Instruction& instruction : profile.instructions)
    readers.push_back(follow(instruction, instruction.opcode.accesses_memory(), with_data));
  return readers;
}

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

bool has_recurrence(const KernelTraits& kernel) {
  const std::span<const Instruction> code = kernel.profile.instructions;
  for (std::size_t top = 0, end = 0; top < code.size(); top = ++end) {
    while (end < code.size() && kernel.trips(end) >= threshold::kTripsOfLoop) ++end;
    if (is_recurrence(code.subspan(top, end - top))) return true;
  }
  return false;
}

}  // namespace ppt

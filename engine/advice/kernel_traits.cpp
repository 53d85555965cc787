#include "engine/advice/kernel_traits.hpp"

#include <algorithm>

#include "compute_model/sm/pipeline_plan.hpp"
#include "core/isa/prefetch.hpp"
#include "engine/advice/data_flow.hpp"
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
  return share_in_loops() > 0.9 && !loads.empty() && std::ranges::any_of(loads, walks) &&
         !has_recurrence(*this);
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

#include "compute_model/timing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "compute_model/grid/waves.hpp"
#include "compute_model/memory/page_faults.hpp"
#include "core/thresholds.hpp"

namespace ppt {
namespace {

std::uint64_t whole(Cycles cycles) {
  if (cycles.value > 0x1p56) throw Error("the kernel is too large to count: it passes 2^56 cycles");
  return static_cast<std::uint64_t>(std::round(cycles.value));
}

Cycles block_starts(const Profile& profile, const Gpu& gpu) {
  return gpu.launch.block_interval * static_cast<double>(profile.blocks);
}

/// The SM that was timed saw a few blocks. The exact totals of all of them bound its time.
void apply_throughput_limits(const Profile& profile, const Load& total, const Gpu& gpu,
                             SmTime& time) {
  const double per_sm = 1.0 / gpu.sms;
  Cause cause = Cause::kBlockLaunch;
  Cycles limit = block_starts(profile, gpu);
  // Of two equal limits, the one that is further from the SM is named.
  const auto consider = [&](Cause of_other, Cycles other) {
    if (other >= limit) std::tie(cause, limit) = std::tie(of_other, other);
  };
  consider(total.l1_cause(), (total.shared + total.l1) * per_sm);
  for (std::size_t i = 0; i < kQueues.size(); ++i)
    consider(kQueues[i].cause, total.queues[i] * (kQueues[i].is_common() ? 1 : per_sm));
  if (limit <= time.cycles) return;
  time.warp_cycles = time.warp_cycles * ratio(limit.value, time.cycles.value);
  time.stack[cause] += limit - time.cycles;
  time.busy[cause] = time.cycles = limit;
}

Cause largest(const CycleStack& stack) {
  return static_cast<Cause>(std::ranges::max_element(stack.values) - stack.values.begin());
}

/// With nothing saturated, the limit is what warps wait for. Memory's levels count together, since
/// the same loads meet all of them.
Cause longest_wait(CycleStack stack) {
  stack[Cause::kIssue] = {};
  CycleStack levels;
  Cycles memory;
  for (const Cause level : {Cause::kL1Latency, Cause::kL2Latency, Cause::kDramLatency}) {
    memory += levels[level] = stack[level];
  }
  stack[largest(levels)] = memory;
  return largest(stack);
}

/// L1 and shared memory are one array, which is named after its heavier user.
void join_l1_and_shared(SmTime& time) {
  const bool is_shared = time.busy[Cause::kSharedBandwidth] > time.busy[Cause::kL1Bandwidth];
  const Cause heavier = is_shared ? Cause::kSharedBandwidth : Cause::kL1Bandwidth;
  const Cause lighter = is_shared ? Cause::kL1Bandwidth : Cause::kSharedBandwidth;
  for (CycleStack* const cycles : {&time.busy, &time.stack})
    (*cycles)[heavier] += std::exchange((*cycles)[lighter], {});
}

Cause bottleneck_of(SmTime time, Cycles launch) {
  if (launch >= time.cycles) return Cause::kLaunch;
  join_l1_and_shared(time);
  const Cause busiest = largest(time.busy);
  const bool mostly_issues = time.stack[Cause::kIssue] / time.cycles >= threshold::kMostlyIssuing;
  return mostly_issues || time.busy[busiest] / time.cycles >= threshold::kSaturated
             ? busiest
             : longest_wait(time.stack);
}

/// For how long the busiest part inside an SM is in use, in the mean over all SMs.
Cycles sms_busy(const GridTime& grid) {
  CycleStack busy = grid.slowest.busy;
  busy[Cause::kBlockLaunch] = {};
  for (const Queue& queue : kQueues) busy[queue.cause] = {};
  const double active = std::reduce(grid.sm_activity.begin(), grid.sm_activity.end());
  return busy[largest(busy)] * ratio(active, grid.sm_activity.size());
}

/// The parts that all SMs share count by the whole grid's load, and the others by the slowest SM's.
EnumArray<Cause, double> utilisation_of(const SmTime& time, const Load& total) {
  CycleStack busy = time.busy;
  for (const Queue& queue : kQueues) {
    if (queue.is_common()) busy[queue.cause] = {};
  }
  for (std::size_t i = 0; i < kQueues.size(); ++i) {
    Cycles& of_cause = busy[kQueues[i].cause];
    if (kQueues[i].is_common()) of_cause = std::max(of_cause, total.queues[i]);
  }
  EnumArray<Cause, double> shares;
  for (const Cause cause : members<Cause>())
    shares[cause] = std::min(ratio(busy[cause].value, time.cycles.value), 1.0);
  return shares;
}

}  // namespace

Timing time_without_faults(const Profile& profile, const Gpu& gpu, LaunchMode launch) {
  GridTime grid =
      time_grid(profile, gpu, occupancy_of(profile.kernel.shape, gpu).blocks_per_sm, launch);
  SmTime& time = grid.slowest;
  const Load total = MemoryDemands(profile, gpu).total();
  apply_throughput_limits(profile, total, gpu, time);
  CycleStack stack = time.stack;
  stack[Cause::kLaunch] = launch == LaunchMode::kIsolated ? gpu.launch.isolated : gpu.launch.stream;

  Timing timing;
  Cycles sum;
  for (const Cause cause : members<Cause>()) {  // rounds the running sum, so nothing is lost
    sum += stack[cause];
    timing.stack[cause] = whole(sum) - timing.cycles;
    timing.cycles = whole(sum);
  }
  timing.bottleneck = bottleneck_of(time, stack[Cause::kLaunch]);
  for (const double activity : grid.sm_activity)
    timing.sm_cycles.push_back(whole(time.cycles * activity));
  timing.achieved_warps = ratio(time.warp_cycles.value, time.cycles.value);
  timing.achieved_occupancy = timing.achieved_warps / gpu.sm.warps;
  timing.busy[Resource::kSms] = sms_busy(grid);
  timing.busy[Resource::kBlockStarts] = block_starts(profile, gpu);
  for (std::size_t i = 0; i < kQueues.size(); ++i) {
    Cycles& busy = timing.busy[kQueues[i].resource];
    if (kQueues[i].is_common()) busy = std::max(busy, total.queues[i]);
  }
  timing.utilisation = utilisation_of(time, total);
  return timing;
}

Timing time_kernel(const Profile& profile, const Gpu& gpu, LaunchMode launch) {
  Timing timing = time_without_faults(profile, gpu, launch);
  add_page_faults(profile.paging, gpu, launch, timing);
  return timing;
}

}  // namespace ppt

// Advice on how much each thread does, and on lanes that idle.

#include <cmath>

#include "analysis/waste.hpp"
#include "engine/advice/proposals.hpp"
#include "engine/advice/regroup.hpp"
#include "engine/advice/rewrite.hpp"

namespace ppt {
namespace {

using enum Advice::Kind;
using enum Role;

constexpr unsigned kVectorBytes = 16;
/// As many loads in flight as a vector has words hide most of DRAM's latency.
constexpr unsigned kElements = 4;
/// A reduction's tree costs much more than a load, so its threads take more.
constexpr unsigned kElementsOfReduction = 16;

bool handles_data(const KernelTraits& kernel, std::size_t i) {
  return kernel.role(i) == kArithmetic || kernel.opcode(i).accesses_memory() ||
         kernel.opcode(i).action == Action::kUnmodelled;
}

/// Where a kernel writes much less than it reads, the first instruction by which its threads
/// combine their values.
std::optional<std::size_t> start_of_reduction(const KernelTraits& kernel) {
  if (kernel.lane_bytes(kernel.with_role(kGlobalStore)) * kElementsOfReduction >
      kernel.lane_bytes(kernel.with_role(kGlobalLoad)))
    return std::nullopt;
  const Indices exchanges = kernel.where([&](std::size_t i) {
    return kernel.role(i) == kSharedStore ||
           std::ranges::count(kernel.opcode(i).classes, "shuffle") > 0;
  });
  return exchanges.empty() ? std::nullopt : std::optional(exchanges.front());
}

/// Each thread does the work of `elements`, but combines values with other threads only once. The
/// accesses that are `widened` take all its elements at once.
void coarsen(const KernelTraits& kernel, unsigned elements, const Indices& widened,
             Profile& profile) {
  const std::optional<std::size_t> reduction = start_of_reduction(kernel);
  Rewrite rewrite(profile);
  rewrite.repeat(kernel.where([&](std::size_t i) {
    return handles_data(kernel, i) && i < reduction.value_or(SIZE_MAX);
  }),
                 elements);
  for (const std::size_t i : widened) {
    if (i >= reduction.value_or(SIZE_MAX)) continue;
    rewrite.repeat({i}, 1);
    Counts& counts = profile.counts[i];
    const Counts narrow = counts;
    scale_traffic(counts, elements);
    for (const Count requests : {Count::kRequests, Count::kPendingRequests, Count::kL2Requests,
                                 Count::kFarRequests, Count::kDramRequests, Count::kHostRequests})
      counts[requests] = narrow[requests];
  }
  rewrite.apply(1.0 / elements);
  LaunchShape& shape = profile.kernel.shape;
  const auto loads = static_cast<unsigned>(kernel.with_role(kGlobalLoad).size());
  shape.registers = std::min(shape.registers + (loads * (std::min(elements, 2 * kElements) - 1)),
                             kernel.gpu.sm.registers_per_thread);
  // A block that works on a tile keeps its tile, if it has threads to spare.
  const bool has_tile = shape.shared > Bytes{} && !reduction;
  unsigned fewer_blocks = elements;
  for (; has_tile && fewer_blocks > 1 && shape.threads > threshold::kAdvisedBlockSize &&
         shape.warps() % 2 == 0;
       fewer_blocks /= 2)
    halve_blocks(profile);
  if (has_tile) shape.shared = shape.shared * fewer_blocks;
  resize_grid(profile, divide_up(profile.blocks, elements));
}

/// Whether threads load only a few words each, and enough blocks would be left for all SMs.
bool can_coarsen(const KernelTraits& kernel, unsigned elements) {
  const double loaded = ratio(kernel.lane_bytes(kernel.with_role(kGlobalLoad)),
                              kernel.profile.blocks * kernel.launch.shape.threads);
  return loaded <= 2 * kVectorBytes &&
         (kernel.share_in_loops() < 0.75 || start_of_reduction(kernel)) &&
         kernel.profile.blocks >= std::uint64_t{elements} * kernel.gpu.sms;
}

/// For a loop whose warps mostly wait for their own last trip.
void propose_independent_trips(const KernelTraits& kernel, Proposals& to) {
  const Cause limit = kernel.launch.timing.bottleneck;
  const bool waits = limit == Cause::kDependence || limit == Cause::kL1Latency ||
                     limit == Cause::kL2Latency || limit == Cause::kDramLatency;
  const auto is_looped = [&](std::size_t i) { return kernel.trips(i) >= 2 * kElements; };
  const Indices body =
      kernel.where([&](std::size_t i) { return is_looped(i) && handles_data(kernel, i); });
  if (!waits || body.empty() || !kernel.loops_over_data() ||
      !kernel.with_action(Action::kBarrier).empty())
    return;
  const auto change = [=, &kernel](Profile& profile) {
    const auto loads = static_cast<unsigned>(kernel.with_role(kGlobalLoad, 2 * kElements).size());
    unsigned& registers = profile.kernel.shape.registers;
    registers =
        std::min(registers + ((loads + 1) * (kElements - 1)), kernel.gpu.sm.registers_per_thread);
    shorten_warps(profile, 1.0 / kElements);
    for (const std::size_t i : kernel.where(is_looped)) {
      for (std::uint64_t& count : profile.counts[i].values) count /= kElements;
    }
    Rewrite rewrite(profile);
    rewrite.repeat(body, kElements);
    rewrite.apply();
  };
  to.push_back({kMoreWork, body, change, kElements});
}

void propose_more_work(const KernelTraits& kernel, Proposals& to) {
  const unsigned elements = start_of_reduction(kernel) && can_coarsen(kernel, kElementsOfReduction)
                                ? kElementsOfReduction
                                : kElements;
  if (!can_coarsen(kernel, elements)) return propose_independent_trips(kernel, to);
  Indices accesses = kernel.with_role(kGlobalLoad);
  if (accesses.empty()) accesses = kernel.with_role(kGlobalStore);
  if (!accesses.empty())
    to.push_back({kMoreWork, accesses,
                  [&kernel, elements](Profile& profile) { coarsen(kernel, elements, {}, profile); },
                  1.0 * elements});
}

void propose_wider_accesses(const KernelTraits& kernel, Proposals& to) {
  // Their lanes lie side by side, and no two want the same bytes.
  const Indices narrow = kernel.where([&](std::size_t i) {
    const Opcode& opcode = kernel.opcode(i);
    const Counts& counts = kernel.profile.counts[i];
    const std::uint64_t needed = needed_per_request(opcode, counts) * counts[Count::kRequests];
    return (kernel.role(i) == kGlobalLoad || kernel.role(i) == kGlobalStore) &&
           opcode.width * kElements <= kVectorBytes && needed > 0 &&
           ratio(counts[Count::kLanes], counts[Count::kRequests]) > kWarpSize / 2.0 &&
           counts[Count::kSectors] >= needed && !is_strided(opcode, counts);
  });
  if (2 * kernel.sum(narrow, Count::kRequests) <= static_cast<double>(kernel.all[Count::kRequests]))
    return;
  const double bytes = kElements * kernel.lane_bytes(narrow) / kernel.sum(narrow, Count::kLanes);
  if (can_coarsen(kernel, kElements)) {
    to.push_back({kWiderAccesses, narrow,
                  [=, &kernel](Profile& profile) { coarsen(kernel, kElements, narrow, profile); },
                  bytes});
    return;
  }
  const auto merge = [=](Profile& profile) {
    Rewrite rewrite(profile);
    for (const Action action : {Action::kLoad, Action::kStore}) {
      Indices alike;
      std::ranges::copy_if(narrow, std::back_inserter(alike), [&](std::size_t i) {
        return profile.instructions[i].opcode.action == action;
      });
      for (const std::size_t i : rewrite.thin(alike, 1.0 / kElements)) {
        Counts& counts = profile.counts[i];
        const double fewer =
            std::min(ratio(counts[Count::kExecutions], counts[Count::kRequests]), 1.0);
        for (const Count requests :
             {Count::kRequests, Count::kPendingRequests, Count::kL2Requests, Count::kFarRequests,
              Count::kDramRequests, Count::kHostRequests})
          counts[requests] = scaled(counts[requests], fewer);
      }
    }
    rewrite.apply();
  };
  if (narrow.size() >= kElements) to.push_back({kWiderAccesses, narrow, merge, bytes});
}

/// Stretches of code that several warps of a block run with the same few lanes.
std::vector<Indices> divergent_paths(const KernelTraits& kernel) {
  const auto key_of = [&](std::size_t i) {
    return std::pair(kernel.profile.counts[i][Count::kExecutions],
                     kernel.profile.counts[i][Count::kLanes]);
  };
  const Indices sparse = kernel.where([&](std::size_t i) {
    const auto [executions, lanes] = key_of(i);
    return (kernel.role(i) == kArithmetic || kernel.role(i) == kIndexing) &&
           executions >= 2 * kernel.profile.blocks && lanes > 0 &&
           ratio(lanes, executions) < 0.75 * std::min(kWarpSize, kernel.launch.shape.threads);
  });
  std::vector<Indices> paths;
  for (const std::size_t i : sparse) {
    if (paths.empty() || key_of(paths.back().back()) != key_of(i)) paths.emplace_back();
    paths.back().push_back(i);
  }
  std::erase_if(paths,
                [](const Indices& path) { return path.size() < threshold::kShortestBranch; });
  return paths;
}

void propose_no_divergence(const KernelTraits& kernel, Proposals& to) {
  const std::vector<Indices> paths = divergent_paths(kernel);
  Indices all;
  for (const Indices& path : paths) all.insert(all.end(), path.begin(), path.end());
  if (ratio(kernel.sum(all, Count::kExecutions), kernel.all[Count::kExecutions]) <
      threshold::kLeastAdvisedShare)
    return;
  const auto lanes_in = [&kernel](const Indices& path) {
    return kernel.sum(path, Count::kLanes) / kernel.sum(path, Count::kExecutions);
  };
  const auto change = [=](Profile& profile) {
    Rewrite rewrite(profile);
    for (const Indices& path : paths) rewrite.thin(path, lanes_in(path) / kWarpSize);
    rewrite.apply();
  };
  to.push_back({kDivergence, all, change, lanes_in(all)});
}

}  // namespace

void propose_on_threads(const KernelTraits& kernel, Proposals& to) {
  if (!kernel.is_rewritable()) return;
  propose_more_work(kernel, to);
  propose_wider_accesses(kernel, to);
  propose_no_divergence(kernel, to);
}

}  // namespace ppt

// Advice on accesses that cost more than their bytes need.

#include <utility>

#include "analysis/waste.hpp"
#include "engine/advice/coalescing.hpp"
#include "engine/advice/proposals.hpp"
#include "engine/advice/regroup.hpp"
#include "engine/advice/rewrite.hpp"

namespace ppt {
namespace {

using enum Advice::Kind;
using threshold::kLeastAdvisedGain;

bool is_large(const KernelTraits& kernel, const Indices& instructions, Count part, Count whole) {
  return ratio(kernel.sum(instructions, part), kernel.all[whole]) >= threshold::kLeastAdvisedShare;
}

/// Where each thread walks through a row of its own, a warp can only coalesce by sharing one row.
/// The grid then has as many more warps.
bool walks_rows(const KernelTraits& kernel, const Indices& strided) {
  return kernel.is_rewritable() && kernel.loops_over_data() &&
         kernel.sum(strided, Count::kExecutions) >=
             static_cast<double>(kWarpSize * kernel.profile.blocks * kernel.launch.shape.warps()) &&
         kernel.with_action(Action::kBarrier).empty() &&
         kernel.lane_bytes(strided) <
             threshold::kLeastReuse * kSectorBytes * kernel.sum(strided, Count::kFirstReads);
}

/// Far fewer rows are then in use at a time, so L2 still has one that is read again.
void read_from_dram_once(std::vector<Counts>& by_instruction) {
  Counts all;
  for (const Counts& counts : by_instruction) all += counts;
  const double needed = std::min(ratio(all[Count::kFirstReads], all[Count::kDramSectors]), 1.0);
  for (Counts& counts : by_instruction) {
    for (const Count count :
         {Count::kDramSectors, Count::kDramRows, Count::kDramRequests, Count::kL2Misses})
      counts[count] = scaled(counts[count], needed);
  }
}

void propose_coalescing(const KernelTraits& kernel, Proposals& to) {
  const Indices strided = kernel.where(
      [&](std::size_t i) { return is_strided(kernel.opcode(i), kernel.profile.counts[i]); });
  if (!is_large(kernel, strided, Count::kSectors, Count::kSectors)) return;
  const bool shares_rows = kernel.profile.blocks < kernel.wave() && walks_rows(kernel, strided);
  const auto change = [=](Profile& profile) {
    coalesce_loads_and_stores(profile, strided);
    if (!shares_rows) return;
    spread_over(profile, profile.blocks * kWarpSize);
    read_from_dram_once(profile.counts);
  };
  const Indices gathers = kernel.where([&](std::size_t i) {
    return kernel.role(i) == Role::kGlobalLoad && kernel.reads_data(i) &&
           std::ranges::binary_search(strided, i);
  });
  const double gathered =
      kernel.sum(gathers, Count::kSectors) / kernel.sum(strided, Count::kSectors);
  to.push_back({kCoalesce, strided, change, gathered, kLeastAdvisedGain});
}

void propose_no_conflicts(const KernelTraits& kernel, Proposals& to) {
  const Indices conflicting = kernel.where([&](std::size_t i) {
    return has_bank_conflicts(kernel.opcode(i), kernel.profile.counts[i]);
  });
  if (!is_large(kernel, conflicting, Count::kSharedConflicts, Count::kSharedWavefronts)) return;
  const auto change = [=](Profile& profile) {
    for (const std::size_t i : conflicting)
      profile.counts[i][Count::kSharedWavefronts] -=
          std::exchange(profile.counts[i][Count::kSharedConflicts], 0);
  };
  to.push_back({kBankConflicts, conflicting, change, 0, kLeastAdvisedGain});
}

void propose_no_local_memory(const KernelTraits& kernel, Proposals& to) {
  const Indices local = kernel.where([&](std::size_t i) {
    const Counts& counts = kernel.profile.counts[i];
    return counts[Count::kLocalRequests] > 0 &&
           counts[Count::kLocalRequests] == counts[Count::kRequests];
  });
  if (!is_large(kernel, local, Count::kSectors, Count::kSectors)) return;
  const auto change = [=, &kernel](Profile& profile) {
    for (const std::size_t i : local) scale_traffic(profile.counts[i], 0);
    if (!kernel.is_rewritable()) return;
    Rewrite rewrite(profile);
    rewrite.remove(local);
    rewrite.apply();
  };
  to.push_back({kLocalMemory, local, change, 0, kLeastAdvisedGain});
}

/// In shared memory, or in L1, differing words cost about what one does here.
void propose_no_scattered_constants(const KernelTraits& kernel, Proposals& to) {
  const Indices scattered = kernel.where([&](std::size_t i) {
    return ratio(kernel.profile.counts[i][Count::kConstantWords],
                 kernel.profile.counts[i][Count::kConstantRequests]) > 1.5;
  });
  if (scattered.empty() || !kernel.costs(Cause::kConstantCache)) return;
  const auto change = [=](Profile& profile) {
    for (const std::size_t i : scattered) {
      profile.counts[i][Count::kConstantWords] = profile.counts[i][Count::kConstantRequests];
      profile.counts[i][Count::kConstantMisses] = 0;
    }
  };
  const double words = kernel.sum(scattered, Count::kConstantWords) /
                       kernel.sum(scattered, Count::kConstantRequests);
  to.push_back({kConstantLanes, scattered, change, words, kLeastAdvisedGain});
}

void propose_spread_atomics(const KernelTraits& kernel, Proposals& to) {
  const Indices atomics =
      kernel.where([&](std::size_t i) { return kernel.profile.counts[i][Count::kAtomics] > 0; });
  if (atomics.empty() || !kernel.costs(Cause::kAtomics)) return;
  const auto change = [=](Profile& profile) {
    for (const std::size_t i : atomics)
      profile.counts[i][Count::kSerialAtomics] = profile.counts[i][Count::kChainedAtomics] = 0;
  };
  to.push_back({kAtomics, atomics, change, 0, kLeastAdvisedGain});
}

}  // namespace

void propose_on_accesses(const KernelTraits& kernel, Proposals& to) {
  propose_coalescing(kernel, to);
  propose_no_conflicts(kernel, to);
  propose_no_local_memory(kernel, to);
  propose_no_scattered_constants(kernel, to);
  propose_spread_atomics(kernel, to);
  // With evictions, the kernel's pages may not fit on the GPU at once.
  if (kernel.costs(Cause::kPageFaults) && kernel.profile.paging.to_host == Bytes{})
    to.push_back(
        {kPrefetch, {}, [](Profile& profile) { profile.paging = {}; }, 0, kLeastAdvisedGain});
}

}  // namespace ppt

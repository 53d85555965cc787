#include "engine/advice/coalescing.hpp"

#include <span>

#include "analysis/waste.hpp"
#include "engine/advice/rewrite.hpp"

namespace ppt {
namespace {

/// Coalesced accesses send no more sectors to a level than their bytes fill, and never more than
/// they send now. Strided instructions fetch sectors for each other, so that bound applies to their
/// sum, of which each then gets an even share.
void coalesce(Profile& profile, std::span<const std::size_t> instructions) {
  const auto per_request = [&](std::size_t i) {
    return needed_per_request(profile.instructions[i].opcode, profile.counts[i]);
  };
  Counts all;
  std::uint64_t needed = 0;
  for (const std::size_t i : instructions) {
    all += profile.counts[i];
    needed += per_request(i) * profile.counts[i][Count::kRequests];
  }
  const auto share = [&](Count count) { return std::min(ratio(all[count], needed), 1.0); };
  const auto of_l2 = [&](Count count) { return ratio(all[count], all[Count::kL2Requests]); };
  const double to_l2 = share(Count::kL2Sectors);
  const double to_dram =
      std::min(std::max(share(Count::kDramSectors), to_l2 * of_l2(Count::kDramRequests)), to_l2);
  const double to_far = std::min(to_l2 * of_l2(Count::kFarRequests), to_l2 - to_dram);
  const double to_host = to_l2 * of_l2(Count::kHostRequests);
  const double pending =
      std::min(ratio(all[Count::kPendingRequests], all[Count::kRequests]), 1 - to_l2);
  const double rows =
      std::min(ratio(all[Count::kDramRows] * kSectorsPerLine, needed), share(Count::kDramSectors));

  for (const std::size_t i : instructions) {
    Counts& counts = profile.counts[i];
    const std::uint64_t requests = counts[Count::kRequests];
    const std::uint64_t lines = requests * divide_up(per_request(i), kSectorsPerLine);
    const std::uint64_t whole = counts[Count::kSectors] = requests * per_request(i);
    const bool stores = profile.instructions[i].opcode.action == Action::kStore;
    counts[Count::kL1Wavefronts] = std::min(counts[Count::kL1Wavefronts], lines);
    counts[Count::kPendingRequests] = scaled(requests, pending);
    counts[Count::kL2Requests] = scaled(requests, to_l2);
    counts[Count::kFarRequests] = scaled(requests, to_far);
    counts[Count::kDramRequests] = scaled(requests, to_dram);
    counts[Count::kL2Sectors] = counts[stores ? Count::kL2WriteSectors : Count::kL2Occupied] =
        scaled(whole, to_l2);
    counts[Count::kL2Lines] = scaled(lines, to_l2);
    counts[Count::kL2PartialWrites] = counts[Count::kL2PartialUpdates] = 0;
    counts[Count::kOtherDieRequests] = scaled(requests, to_l2 * of_l2(Count::kOtherDieRequests));
    counts[Count::kOtherDieSectors] =
        scaled(whole, to_l2 * ratio(all[Count::kOtherDieSectors], all[Count::kL2Sectors]));
    counts[Count::kTlbMisses] = scaled(requests, to_l2 * of_l2(Count::kTlbMisses));
    counts[Count::kHostRequests] = scaled(requests, to_host);
    counts[stores ? Count::kHostWriteLines : Count::kHostReadLines] = scaled(lines, to_host);
    counts[stores ? Count::kHostWriteSectors : Count::kHostReadSectors] = scaled(whole, to_host);
    counts[Count::kDramSectors] = scaled(whole, share(Count::kDramSectors));
    counts[Count::kDramRows] = scaled(lines, rows);
    counts[Count::kDirtied] = scaled(whole, share(Count::kDirtied));
    counts[Count::kDirtiedLines] = scaled(lines, share(Count::kDirtied));
    counts[Count::kDirtiedRows] =
        std::min(counts[Count::kDirtiedRows], counts[Count::kDirtiedLines]);
    counts[Count::kPartialsOpened] = counts[Count::kPartialsClosed] = counts[Count::kPartialRows] =
        0;
  }
}

}  // namespace

void coalesce_loads_and_stores(Profile& profile, Indices instructions) {
  const auto stores = std::ranges::partition(instructions, [&](std::size_t i) {
    return profile.instructions[i].opcode.action != Action::kStore;
  });
  coalesce(profile, {instructions.begin(), stores.begin()});
  coalesce(profile, stores);
}

}  // namespace ppt

#include "engine/advice/lifting.hpp"

#include <cmath>
#include <utility>

#include "analysis/waste.hpp"

namespace ppt {
namespace {

std::uint64_t scaled(std::uint64_t whole, double share) {
  return static_cast<std::uint64_t>(std::round(static_cast<double>(whole) * share));
}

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
    const std::uint64_t sectors = counts[Count::kSectors] = requests * per_request(i);
    const bool stores = profile.instructions[i].opcode.action == Action::kStore;
    counts[Count::kL1Wavefronts] = std::min(counts[Count::kL1Wavefronts], lines);
    counts[Count::kPendingRequests] = scaled(requests, pending);
    counts[Count::kL2Requests] = scaled(requests, to_l2);
    counts[Count::kFarRequests] = scaled(requests, to_far);
    counts[Count::kDramRequests] = scaled(requests, to_dram);
    counts[Count::kL2Sectors] = counts[stores ? Count::kL2WriteSectors : Count::kL2Occupied] =
        scaled(sectors, to_l2);
    counts[Count::kL2Lines] = scaled(lines, to_l2);
    counts[Count::kL2PartialWrites] = counts[Count::kL2PartialUpdates] = 0;
    counts[Count::kOtherDieRequests] = scaled(requests, to_l2 * of_l2(Count::kOtherDieRequests));
    counts[Count::kOtherDieSectors] =
        scaled(sectors, to_l2 * ratio(all[Count::kOtherDieSectors], all[Count::kL2Sectors]));
    counts[Count::kTlbMisses] = scaled(requests, to_l2 * of_l2(Count::kTlbMisses));
    counts[Count::kHostRequests] = scaled(requests, to_host);
    counts[stores ? Count::kHostWriteLines : Count::kHostReadLines] = scaled(lines, to_host);
    counts[stores ? Count::kHostWriteSectors : Count::kHostReadSectors] = scaled(sectors, to_host);
    counts[Count::kDramSectors] = scaled(sectors, share(Count::kDramSectors));
    counts[Count::kDramRows] = scaled(lines, rows);
    counts[Count::kDirtied] = scaled(sectors, share(Count::kDirtied));
    counts[Count::kDirtiedLines] = scaled(lines, share(Count::kDirtied));
    counts[Count::kDirtiedRows] =
        std::min(counts[Count::kDirtiedRows], counts[Count::kDirtiedLines]);
    counts[Count::kPartialsOpened] = counts[Count::kPartialsClosed] = counts[Count::kPartialRows] =
        0;
  }
}

void coalesce_loads_and_stores(Profile& profile, std::vector<std::size_t> instructions) {
  const auto stores = std::ranges::partition(instructions, [&](std::size_t i) {
    return profile.instructions[i].opcode.action != Action::kStore;
  });
  coalesce(profile, {instructions.begin(), stores.begin()});
  coalesce(profile, stores);
}

/// For the kinds of advice that change each instruction by itself.
void change(Advice::Kind kind, Instruction& instruction, Counts& counts) {
  if (kind == Advice::Kind::kBankConflicts) {
    counts[Count::kSharedWavefronts] -= std::exchange(counts[Count::kSharedConflicts], 0);
  } else if (kind == Advice::Kind::kLocalMemory) {
    Counts without_accesses;
    for (const Count kept : {Count::kExecutions, Count::kLanes, Count::kRecords})
      without_accesses[kept] = counts[kept];
    counts = without_accesses;
  } else if (kind == Advice::Kind::kAtomics) {
    counts[Count::kSerialAtomics] = counts[Count::kChainedAtomics] = 0;
  } else if (kind == Advice::Kind::kSinglePrecision) {
    std::ranges::replace(instruction.opcode.classes, std::string("fp64"), std::string("fp32"));
  }
}

/// Sectors that are no longer made dirty are not written back.
void spare_write_backs(const Counts& before, Profile& profile) {
  const Counts after = profile.total();
  const std::uint64_t spared =
      before[Count::kDirtied] - std::min(before[Count::kDirtied], after[Count::kDirtied]);
  profile.written_back.value -= std::min(profile.written_back.value, spared);
  if (before[Count::kPartialsOpened] == 0) return;
  profile.fill_reads = {scaled(profile.fill_reads.value, ratio(after[Count::kPartialsOpened],
                                                               before[Count::kPartialsOpened]))};
}

void join_blocks(Profile& profile, unsigned together) {
  for (BlockClass& of_class : profile.classes) {
    std::vector<WarpPath>& warps = of_class.paths.warps;
    const std::vector<WarpPath> of_one = warps;
    for (unsigned i = 1; i < together; ++i) warps.insert(warps.end(), of_one.begin(), of_one.end());
    of_class.blocks /= together;
  }
  std::vector<std::uint16_t> last;
  for (std::size_t i = 0; i < profile.last_blocks.size(); i += together)
    last.push_back(profile.last_blocks[i]);
  profile.last_blocks = std::move(last);
  profile.blocks = divide_up(profile.blocks, together);
}

void halve_blocks(Profile& profile) {
  std::vector<BlockClass> halves;
  for (BlockClass& first : profile.classes) {
    BlockClass second = first;
    const std::size_t half = divide_up(first.paths.warps.size(), 2);
    std::ranges::reverse(second.paths.warps);
    first.paths.warps.resize(half);
    second.paths.warps.resize(half);
    halves.push_back(std::move(first));
    halves.push_back(std::move(second));
  }
  profile.classes = std::move(halves);
  std::vector<std::uint16_t> last;
  for (const unsigned block : profile.last_blocks) {
    for (const unsigned half : {2 * block, (2 * block) + 1})
      last.push_back(static_cast<std::uint16_t>(half));
  }
  profile.last_blocks = std::move(last);
  profile.blocks *= 2;
}

}  // namespace

Profile lifted(Profile profile, const Advice& advice) {
  const Counts before = profile.total();
  if (advice.kind == Advice::Kind::kCoalesce) {
    coalesce_loads_and_stores(profile, advice.instructions);
  } else {
    for (const std::size_t i : advice.instructions)
      change(advice.kind, profile.instructions[i], profile.counts[i]);
  }
  if (advice.kind == Advice::Kind::kPrefetch) profile.paging = {};
  spare_write_backs(before, profile);
  const unsigned threads = std::exchange(profile.kernel.shape, advice.shape).threads;
  if (advice.shape.threads > threads) join_blocks(profile, advice.shape.threads / threads);
  if (advice.shape.threads < threads) halve_blocks(profile);
  return profile;
}

}  // namespace ppt

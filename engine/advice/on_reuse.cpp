// Advice on values that are loaded many times over.

#include "engine/advice/on_reuse.hpp"

#include <cmath>

#include "analysis/waste.hpp"
#include "engine/advice/proposals.hpp"
#include "engine/advice/regroup.hpp"
#include "engine/advice/rewrite.hpp"

namespace ppt {
namespace {

using enum Advice::Kind;
using enum Role;
using threshold::kTripsOfLoop;

constexpr unsigned kWordBytes = 4;
constexpr unsigned kWordsInVector = 4;
/// A vector that all lanes read takes one for each half of the warp.
constexpr unsigned kWavefrontsOfBroadcast = 2;

/// The load reads shared memory, but still brings from L2 what it does now, to stand for the loads
/// that fill the tile.
void read_from_tile(std::uint64_t wavefronts, Opcode& opcode, Counts& counts) {
  const std::uint64_t fills = counts[Count::kL2Sectors] / kSectorsPerLine;
  const double kept = std::min(ratio(fills, counts[Count::kL2Requests]), 1.0);
  for (const Count requests :
       {Count::kL2Requests, Count::kFarRequests, Count::kDramRequests, Count::kL2Lines})
    counts[requests] = scaled(counts[requests], kept);
  counts[Count::kSharedRequests] = counts[Count::kExecutions];
  counts[Count::kSharedWavefronts] = (counts[Count::kExecutions] * wavefronts) + fills;
  counts[Count::kRequests] = counts[Count::kL2Requests];
  counts[Count::kL1Wavefronts] = fills;
  counts[Count::kPendingRequests] = 0;
  opcode.classes.back() = "memory";
}

void propose_shared_tiles(const KernelTraits& kernel, Proposals& to) {
  const Indices loads = kernel.with_role(kGlobalLoad, kTripsOfLoop);
  const double reuse =
      ratio(kernel.lane_bytes(loads), kernel.sum(loads, Count::kL2Sectors) * kSectorBytes);
  const auto is_wasteful = [&](std::size_t i) {
    return is_strided(kernel.opcode(i), kernel.profile.counts[i]);
  };
  if (reuse < threshold::kLeastReuse || std::ranges::any_of(loads, is_wasteful)) return;
  const auto change = [=, &kernel](Profile& profile) {
    Rewrite rewrite(profile);
    Indices broadcasts;
    Indices staying;
    for (const std::size_t i : loads) {
      const bool is_broadcast =
          profile.counts[i][Count::kSectors] == profile.counts[i][Count::kRequests];
      (is_broadcast ? broadcasts : staying).push_back(i);
    }
    // The compiler reads neighbouring words of a tile at once, and needs no addresses for them.
    for (const std::size_t i : rewrite.thin(broadcasts, 1.0 / kWordsInVector))
      read_from_tile(kWavefrontsOfBroadcast, profile.instructions[i].opcode, profile.counts[i]);
    rewrite.thin(kernel.with_role(kIndexing, kTripsOfLoop), 1.0 / kWordsInVector);
    for (const std::size_t i : staying)
      read_from_tile(divide_up(kernel.opcode(i).width, kWordBytes), profile.instructions[i].opcode,
                     profile.counts[i]);
    rewrite.apply();
    profile.kernel.shape.shared += Bytes{2ULL * kWordBytes * profile.kernel.shape.threads};
  };
  to.push_back({kSharedTiles, loads, change, reuse});
}

/// Each thread's tile of outputs grows by `side` in both directions. Blocks of many threads are
/// halved, so that their registers still fit, which makes a block's tile grow by less.
void grow_tiles(const KernelTraits& kernel, unsigned side, Profile& profile) {
  unsigned narrower = 1;
  for (; profile.kernel.shape.threads > threshold::kAdvisedBlockSize &&
         profile.kernel.shape.warps() % 4 == 0;
       narrower *= 2) {
    halve_blocks(profile);
    halve_blocks(profile);
  }
  Rewrite rewrite(profile);
  rewrite.repeat(kernel.with_role(kArithmetic), side * side);
  rewrite.repeat(kernel.with_role(kGlobalStore), side * side);
  for (const Role staging : {kGlobalLoad, kSharedStore, kAsyncCopy})
    rewrite.repeat(kernel.with_role(staging), side * narrower);
  for (const std::size_t i : kernel.with_role(kSharedLoad)) {
    // A thread's words are neighbours, and half of a warp's lanes want the same ones.
    const bool widens = kernel.opcode(i).width * side <= kWordBytes * kWordsInVector;
    if (widens) profile.counts[i][Count::kSharedWavefronts] *= side / 2;
    rewrite.repeat({i}, widens ? 1 : side);
  }
  const std::uint64_t blocks = divide_up(profile.blocks, std::uint64_t{side} * side);
  rewrite.apply(ratio(blocks, profile.blocks));
  resize_grid(profile, blocks);
  LaunchShape& shape = profile.kernel.shape;
  const double sums = std::pow(2 * multiply_adds_per_word(kernel), 2);
  shape.registers = std::min(shape.registers + static_cast<unsigned>(sums * side * side),
                             kernel.gpu.sm.registers_per_thread);
  shape.shared = {shape.shared.value * side / narrower};
}

void propose_register_tiles(const KernelTraits& kernel, Proposals& to) {
  // A square of n by n outputs takes n / 2 multiply-adds for each word, and 8 by 8 fill the
  // registers.
  const double intensity = multiply_adds_per_word(kernel);
  if (intensity < 0.25 || intensity > 3) return;
  const unsigned side = intensity < 1 ? 4 : 2;
  to.push_back({kRegisterTiles, kernel.with_role(kSharedLoad),
                [&kernel, side](Profile& profile) { grow_tiles(kernel, side, profile); },
                1.0 * side});
}

/// For a kernel that passes over its data several times, and finds little of it in L1.
void propose_no_rereads(const KernelTraits& kernel, Proposals& to) {
  const Indices again = kernel.where([&](std::size_t i) {
    const Counts& counts = kernel.profile.counts[i];
    return kernel.role(i) == kGlobalLoad && !kernel.reads_data(i) &&
           !is_strided(kernel.opcode(i), counts) &&
           ratio(counts[Count::kFirstReads], counts[Count::kSectors]) <
               threshold::kLeastAdvisedShare &&
           ratio(counts[Count::kL2Sectors], counts[Count::kSectors]) > 0.5;
  });
  const double distinct = static_cast<double>(kernel.all[Count::kFirstReads]) * kSectorBytes;
  const double passes = ratio(kernel.lane_bytes(again), distinct);
  const double words =
      ratio(distinct / kWordBytes, kernel.profile.blocks * kernel.launch.shape.threads);
  if (passes < 0.9 || passes >= threshold::kLeastReuse || words > threshold::kMostHeldWords) return;
  const auto change = [=, &kernel](Profile& profile) {
    Rewrite rewrite(profile);
    rewrite.remove(again);
    rewrite.apply();
    unsigned& registers = profile.kernel.shape.registers;
    registers =
        std::min(registers + static_cast<unsigned>(words), kernel.gpu.sm.registers_per_thread);
  };
  to.push_back({kRereads, again, change, std::ceil(words)});
}

}  // namespace

Indices multiply_adds_of(const KernelTraits& kernel) {
  return kernel.where([&](std::size_t i) {
    const Opcode& opcode = kernel.opcode(i);
    const std::vector<Register>& reads = kernel.profile.instructions[i].reads;
    if (opcode.type != OpcodeType::kFloat || kernel.trips(i) < 1 || reads.empty() ||
        (opcode.text.find("FMA") == std::string::npos && !opcode.text.starts_with("fma")))
      return false;
    // A product adds to its sums, where Horner's rule adds a loaded coefficient.
    const auto addend = kernel.writer_of(reads.back(), i);
    return !addend || kernel.role(*addend) != kSharedLoad;
  });
}

double multiply_adds_per_word(const KernelTraits& kernel) {
  const double read = kernel.lane_bytes(kernel.with_role(kSharedLoad));
  const double staged = kernel.lane_bytes(kernel.with_role(kSharedStore)) +
                        kernel.lane_bytes(kernel.with_role(kAsyncCopy));
  const Indices products = multiply_adds_of(kernel);
  const bool mostly_multiplies = 2 * kernel.sum(products, Count::kExecutions) >
                                 kernel.sum(kernel.with_role(kArithmetic), Count::kExecutions);
  if (!mostly_multiplies || read < threshold::kLeastReuse * staged) return 0;
  return ratio(kernel.sum(products, Count::kLanes), read / kWordBytes);
}

void propose_on_reuse(const KernelTraits& kernel, Proposals& to) {
  if (!kernel.is_rewritable()) return;
  propose_shared_tiles(kernel, to);
  propose_register_tiles(kernel, to);
  propose_no_rereads(kernel, to);
}

}  // namespace ppt

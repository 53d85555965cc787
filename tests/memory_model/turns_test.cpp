// Which of an SM's warps get a turn in a round.
#include "tests/support/apps.hpp"
#include "tests/support/check.hpp"

namespace ppt::test {
namespace {

constexpr unsigned kWarps = 8;
constexpr unsigned kBlocks = 8;  // which fill an SM
constexpr std::uint64_t kSectorsInAll = std::uint64_t{kBlocks} * kWarps * kWarpSize * 4;

/// Each thread reads a line of its own word by word, and does `between` after each word.
Lines row_of(std::uint64_t block, unsigned warp, const Lines& between = {}) {
  const std::uint64_t rows = kHeap + (((block * kWarps) + warp) * kWarpSize * kLineBytes);
  Lines lines;
  for (std::uint64_t offset = 0; offset < kLineBytes; offset += 4)
    lines = lines + Lines{access("LDG.E R2 < R4", rows + offset, kLineBytes)} + between;
  return lines;
}

/// How often L1 fetches each sector of the rows. It has room for those of two blocks.
double fetches(const std::function<Lines(std::uint64_t, unsigned)>& code) {
  const Gpu gpu = load_gpu("V100", {"sms=1", "l1.size=64 KiB", "shared.size=32 KiB"});
  const Kernel kernel{.blocks = kBlocks, .warps = kWarps, .code = code};
  return ratio(predict_one(kernel, gpu).memory.reads.l2_sectors.value, kSectorsInAll);
}

TEST_CASE("Blocks with runs of scattered loads go one after another, so their lines stay in L1") {
  // Only the first few loads of all blocks are in step, and miss each time.
  CHECK(fetches([](std::uint64_t block, unsigned warp) { return row_of(block, warp); }) <= 2);
}

TEST_CASE("Blocks that store between their loads stay in step") {
  const Lines store{access("STG.E < R2 R4", kHeap - 4, 0, 1)};
  CHECK(fetches([&](std::uint64_t block, unsigned warp) { return row_of(block, warp, store); }) ==
        8);
}

TEST_CASE("Blocks do not run ahead past an atomic, which may be the grid's barrier") {
  const auto twice_around = [](const std::string& write) {
    return fetches([&](std::uint64_t block, unsigned warp) {
      return row_of(block, warp) + Lines{access(write, kHeap - 4, 0, 1)} + row_of(block, warp);
    });
  };
  CHECK(twice_around("RED.E.ADD < R2 R4") > twice_around("STG.E < R2 R4") + 0.5);
}

TEST_CASE("Blocks with coalesced requests stay in step, and so share what they read") {
  constexpr std::uint64_t kBytes = 512U << 10U;
  constexpr std::uint64_t kRequestBytes = std::uint64_t{kWarpSize} * 16;
  const auto code = [](std::uint64_t, unsigned warp) {
    Lines lines;
    for (std::uint64_t at = warp * kRequestBytes; at < kBytes; at += kWarps * kRequestBytes)
      lines.push_back(access("LDG.E.128 R4 < R2", kHeap + at, 16));
    return lines;
  };
  const Kernel kernel{.blocks = kBlocks, .warps = kWarps, .code = code};
  CHECK(predict_one(kernel, load_gpu("V100", {"sms=1"})).memory.reads.l2_sectors ==
        Sectors{kBytes / kSectorBytes});
}

}  // namespace
}  // namespace ppt::test

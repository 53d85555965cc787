#include <fmt/format.h>

#include <random>

#include "core/support/thread_pool.hpp"
#include "tests/support/apps.hpp"
#include "tests/support/check.hpp"
#include "trace/signature.hpp"
#include "trace/trace.hpp"
#include "trace/trace_writer.hpp"

namespace ppt::test {
namespace {

constexpr std::uint64_t kL2Lines = 4096;
constexpr unsigned kWarps = 4;

/// A wave is 16 blocks, so that a grid of many waves is a small trace.
Gpu small_gpu(const std::string& name = "V100") {
  return load_gpu(name, {"sms=4", "sm.warps=16", "l2.size=512 KiB", "dram.bandwidth=60 GB/s"});
}

/// What each warp of one block does.
struct Work {
  unsigned sums = 4;
  unsigned loads = 2;
  std::int64_t stride = 4;       ///< between lanes
  std::uint64_t first_line = 0;  ///< of the block
  bool exits = false;
  const char* sum = "FADD R0 < R0";
};
using Plan = std::vector<Work>;

/// Each block reads lines of its own.
Plan even(std::uint64_t blocks) {
  Plan plan(blocks);
  for (std::uint64_t block = 0; block < blocks; ++block) plan[block].first_line = block * 256;
  return plan;
}

Kernel kernel_of(const Plan& plan) {
  const auto code = [plan](std::uint64_t block, unsigned warp) {
    const Work& work = plan[block];
    if (work.exits) return Lines{op("EXIT <")};
    Lines lines;
    for (unsigned load = 0; load < work.loads; ++load) {
      const auto lines_in_load = static_cast<std::uint64_t>(work.stride) / 4;
      const std::uint64_t line = work.first_line + (((warp * work.loads) + load) * lines_in_load);
      lines.push_back(access("LDG.E R0 < R4", kHeap + (line * kLineBytes), work.stride));
    }
    return lines + repeat({op(work.sum)}, work.sums) + Lines{op("EXIT <")};
  };
  return {.blocks = plan.size(), .warps = kWarps, .code = code};
}

/// From block `first` on, the blocks walk a table of so many lines again and again.
void wrap(Plan& plan, std::uint64_t first, std::uint64_t end, std::uint64_t lines) {
  constexpr std::uint64_t kPerBlock = std::uint64_t{2} * kWarps;
  for (std::uint64_t block = first; block < end; ++block) {
    plan[block].stride = 4;
    plan[block].first_line = (1U << 24U) + ((block - first) % (lines / kPerBlock) * kPerBlock);
  }
}

/// Adds one irregularity, over a random part of the grid.
std::string disturb(Plan& plan, std::uint64_t which, std::mt19937& random) {
  const std::uint64_t first = random() % (plan.size() * 2 / 3);
  const std::uint64_t size = (plan.size() / 20) + (random() % (plan.size() * 19 / 20 - first));
  const auto part = std::span(plan).subspan(first, size);
  const auto strength = static_cast<unsigned>(10 + (random() % 60));
  const std::string where = fmt::format(" of {} from {} for {}; ", strength, first, size);
  switch (which % 6) {
    case 0:
      for (std::size_t i = 0; i < size; ++i)
        part[strength % 2 == 0 ? i : size - 1 - i].sums +=
            static_cast<unsigned>(strength * i / size);
      return "ramp" + where;
    case 1:
      for (Work& work : part) work.sums += strength;
      return "hump" + where;
    case 2:
      for (unsigned i = 0; i <= strength % 3; ++i) part[random() % size].sums += 100 * strength;
      return "outliers" + where;
    case 3:
      for (Work& work : part) work.exits = random() % 70 < strength;
      return "exits" + where;
    case 4:
      for (Work& work : part) work.stride = 8 << (strength % 5);
      return "stride" + where;
    default:
      wrap(plan, first / 4, plan.size(), kL2Lines * (40 + strength * 3 / 2) / 100);
      return "reuse" + where;
  }
}

void convert(const Folder& from, const Folder& to) {
  ThreadPool pool(1);
  const auto trace = open_app(from.path()).kernels.at(0).open(pool);
  create_trace(to.path(), TraceFormat::kNative, "")->add(*trace, {}, pool);
  mark_end(to.path(), TraceFormat::kNative);
}

/// The default's prediction, after it is held against that from every block.
KernelPrediction checked_sample(const Plan& plan, const Gpu& gpu = small_gpu()) {
  Folder folder;
  write_accelsim(folder, {kernel_of(plan)});
  const KernelPrediction whole = only(predict_folder(folder, gpu));
  const KernelPrediction sample = only(predict_folder(folder, gpu, {}));
  CHECK(execution(sample) == within(0.03, execution(whole)));
  CHECK(sample.warnings == whole.warnings);
  return sample;
}

TEST_CASE("On irregular grids the default is within 5% of every block, from text and native") {
  const unsigned seed = GENERATE(range(0U, 36U));
  std::mt19937 random(seed);
  Plan plan = even(1200 + (random() % 1200));
  std::string drawn = disturb(plan, seed, random);
  for (unsigned more = seed / 12; more > 0; --more) drawn += disturb(plan, random() % 6, random);
  CAPTURE(seed, drawn);
  const Gpu gpu = small_gpu(seed / 6 % 2 == 0 ? "V100" : "A100");
  const LaunchMode launch = seed % 5 == 0 ? LaunchMode::kStream : LaunchMode::kIsolated;
  Folder text;
  write_accelsim(text, {kernel_of(plan)});
  const Folder native;
  convert(text, native);
  const double whole = execution(only(predict_folder(native, gpu, every_block(launch))));
  CHECK(execution(only(predict_folder(text, gpu, {.launch = launch}))) == within(0.05, whole));
  CHECK(execution(only(predict_folder(native, gpu, {.launch = launch}))) == within(0.05, whole));
}

TEST_CASE("Which blocks are read does not depend on DRAM's bandwidth, which retiming may change") {
  std::mt19937 random(GENERATE(range(0U, 6U)));
  Plan plan = even(2400);
  for (unsigned kind = 3; kind < 6; ++kind) disturb(plan, kind, random);
  Folder folder;
  write_accelsim(folder, {kernel_of(plan)});
  Gpu slow = small_gpu();
  slow.dram.bandwidth = slow.dram.bandwidth * 0.01;
  CHECK(only(predict_folder(folder, slow, {})).blocks_seen ==
        only(predict_folder(folder, small_gpu(), {})).blocks_seen);
}

TEST_CASE("A regular grid is sampled from as few blocks at any size") {
  const std::uint64_t seen = checked_sample(even(4096)).blocks_seen;
  CHECK(seen <= 4096 / 4);
  CHECK(checked_sample(even(16384)).blocks_seen <= seen * 3 / 2);
}

TEST_CASE("One long block is read, and few others with it") {
  Plan plan = even(8192);
  plan[5000].sums = 200'000;
  CHECK(checked_sample(plan).blocks_seen < plan.size() / 4);
}

TEST_CASE("Blocks that differ only in their opcodes are told apart") {
  Plan plan = even(8192);
  for (std::size_t block = 0; block < plan.size(); ++block) {
    plan[block].sums = 20;
    if (block > 3000 && block < 4400) plan[block].sum = "DADD R0 < R0";
  }
  CHECK(checked_sample(plan, small_gpu("RTX3090")).blocks_seen < plan.size() / 2);
}

TEST_CASE("Blocks that share one table, which stays in L1, differ from those that share many") {
  Plan plan = even(6000);
  for (std::uint64_t block = 0; block < plan.size(); ++block) {
    plan[block].loads = 16;
    plan[block].first_line = block < 2000 ? 0 : block % 47 * 16 * kWarps;
  }
  checked_sample(plan);
}

TEST_CASE("A table that each L1 gathers over many waves is not taken to miss as at the start") {
  const std::uint64_t pieces = GENERATE(20U, 40U, 80U);
  std::mt19937 random(1);
  Plan plan = even(8000);
  for (Work& work : plan) work = {.sums = 100, .first_line = random() % pieces * 2 * kWarps};
  Folder folder;
  write_accelsim(folder, {kernel_of(plan)});
  const KernelPrediction whole = only(predict_folder(folder, small_gpu()));
  const KernelPrediction sample = only(predict_folder(folder, small_gpu(), {}));
  CAPTURE(pieces);
  CHECK(sample.blocks_seen < plan.size() / 2);
  CHECK(sample.memory.l1_hit_rate == within(0.03, whole.memory.l1_hit_rate));
}

TEST_CASE("Atomics on one place cost the same for each wave, wherever the place moves") {
  constexpr std::uint64_t kBlocks = 6000;
  const auto predicted = [](const auto& line_of_block) {
    Kernel kernel = kernel_of(even(kBlocks));
    kernel.code = [=, rest = kernel.code](std::uint64_t block, unsigned warp) {
      const std::uint64_t place = (kHeap / 2) + (line_of_block(block) * kLineBytes);
      return Lines{access("RED.E.ADD < R2 R4", place, 0)} + rest(block, warp);
    };
    const double whole = execution(predict_one(kernel, small_gpu()));
    CHECK(execution(predict_one(kernel, small_gpu(), {})) == within(0.05, whole));
    return whole;
  };
  const double on_one = predicted([](std::uint64_t) { return 0UL; });
  CHECK(predicted([](std::uint64_t block) { return block / 1500 * 64; }) == within(0.03, on_one));
  CHECK(predicted([](std::uint64_t block) { return block / 2000 == 1 ? 0 : block * 4; }) < on_one);
}

TEST_CASE("A grid that comes back to its data gains from an L2 that holds it, however large") {
  Plan plan = even(8192);
  wrap(plan, 0, plan.size(), 2 * kL2Lines);
  Gpu large = small_gpu();
  large.l2.size = large.l2.size * 4;
  const KernelPrediction fitting = checked_sample(plan, large);
  CHECK(fitting.memory.dram_reads.value == 2 * kL2Lines * kSectorsPerLine);
  CHECK(fitting.blocks_seen < plan.size() / 2);
  CHECK(checked_sample(plan).memory.dram_reads == fitting.memory.reads.sectors);
}

TEST_CASE("A second half that reads the first half's data again finds it in L2") {
  Plan plan = even(800);
  wrap(plan, 0, plan.size(), 400UL * 2 * kWarps);
  const KernelPrediction sample = checked_sample(plan);
  CHECK(sample.memory.dram_reads.value * 2 == sample.memory.reads.sectors.value);
}

TEST_CASE("PPT-GPU's blocks are told apart by their files' sizes, and by their addresses") {
  const bool longer = GENERATE(true, false);
  std::vector<std::string> blocks(3000);
  for (std::uint64_t block = 0; block < blocks.size(); ++block) {
    const unsigned records = longer && block == 1234 ? 3000 : 2;
    const bool one_line = !longer && block > 600 && block < 2400;
    for (std::uint64_t i = 0; i < records; ++i) {
      blocks[block] += "\n=====\nLDG.E ";
      for (std::uint64_t lane = 0; lane < kWarpSize; ++lane) {
        const std::uint64_t first = kHeap + (((block * 4096) + i) * 4096);
        blocks[block] += fmt::format("{:#x} ", first + (lane * (one_line ? 4 : 64)));
      }
    }
  }
  Folder folder;
  write_pptgpu(folder, "0 LDG.E R0 R4\n0 LDG.E R1 R4\n0 EXIT\n", blocks);
  const KernelPrediction whole = only(predict_folder(folder, small_gpu()));
  const KernelPrediction sample = only(predict_folder(folder, small_gpu(), {}));
  CHECK(sample.blocks_seen < blocks.size() / 2);
  CHECK(sample.memory.dram_reads.value ==
        within(0.01, static_cast<double>(whole.memory.dram_reads.value)));
}

TEST_CASE("PPT-GPU's blocks that walk most of L2 again and again find their data there") {
  constexpr std::uint64_t kLines = kL2Lines * 7 / 8;
  std::vector<std::string> blocks(3000);
  for (std::uint64_t line = 0; line < 8 * blocks.size(); ++line)
    blocks[line / 8] += record("LDG.E", kHeap + (line % kLines * kLineBytes));
  Folder folder;
  write_pptgpu(folder, "0 LDG.E R0 R4\n0 EXIT\n", blocks);
  const KernelPrediction sample = only(predict_folder(folder, small_gpu(), {}));
  CHECK(sample.blocks_seen < blocks.size() / 2);
  CHECK(sample.memory.dram_reads.value == kLines * kSectorsPerLine);
}

TEST_CASE("A block has the same lines and marks as text and packed, however the file is cut") {
  std::mt19937 random(1);
  Plan plan = even(6000);  // over 8 MiB, which is searched in parts
  for (Work& work : plan) {
    work.stride = 4 << (random() % 6);
    work.loads = static_cast<unsigned>(random() % 16);
  }
  Folder text;
  write_accelsim(text, {kernel_of(plan)});
  const Folder native;
  convert(text, native);
  ThreadPool pool(2);
  const auto survey = [&](const Folder& folder) {
    std::vector<std::string> all;
    const auto trace = open_app(folder.path()).kernels.at(0).open(pool);
    for (const BlockRange blocks : {BlockRange{0, 100}, {100, plan.size()}}) {
      trace->survey(blocks, pool, [&](const Signature& signature) {
        SignatureCoder().put(
            all.emplace_back(),
            {.lines = signature.lines, .sectors = signature.sectors, .marks = signature.marks});
      });
    }
    return all;
  };
  const std::vector<std::string> from_text = survey(text);
  const std::vector<std::string> packed = survey(native);
  REQUIRE(from_text.size() == plan.size());
  std::size_t differing = 0;
  for (std::size_t block = 0; block < plan.size(); ++block) {
    Signature signature;
    ByteReader in(packed.at(block));
    SignatureCoder().take(in, signature);
    const auto lines_in_load = static_cast<std::uint64_t>(plan[block].stride) / 4;
    REQUIRE(signature.lines == lines_in_load * plan[block].loads * kWarps);
    differing += from_text[block] != packed[block] ? 1U : 0U;
  }
  CHECK(differing <= 1);  // the block with the line that is cut
}

}  // namespace
}  // namespace ppt::test

#include <rapidcheck.h>

#include <random>

#include "core/support/thread_pool.hpp"
#include "engine/kernel_prediction.hpp"
#include "memory_model/caches/warm_l2.hpp"
#include "memory_model/profiler.hpp"
#include "tests/support/apps.hpp"
#include "tests/support/check.hpp"
#include "trace/trace.hpp"

namespace ppt::test {
namespace {

constexpr std::uint64_t kL2Bytes = 1U << 20U;

/// Small, so that a grid of many waves is a small trace.
Gpu small_gpu() {
  return load_gpu("V100", {"sms=4", "sm.warps=16", "l2.size=1 MiB", "dram.bandwidth=60 GB/s"});
}

/// Reads one array and writes another.
Kernel copy_over(double l2_sizes) {
  Kernel kernel = streaming("LDG.E R2 < R4", static_cast<std::uint64_t>(l2_sizes * kL2Bytes / 2));
  kernel.code = [reads = kernel.code](std::uint64_t block, unsigned warp) {
    Lines lines = reads(block, warp);
    for (unsigned i = 0; i < 4; ++i) {
      lines.push_back(
          access("STG.E < R6 R2", (kHeap / 2) + ((((block * 8) + warp) * 4 + i) * kLineBytes)));
    }
    return lines;
  };
  return kernel;
}

KernelPrediction third_launch(const Folder& folder, const ProfileOptions& options) {
  const Gpu gpu = small_gpu();
  ThreadPool pool(1);
  const ProfiledKernel kernel =
      profile_kernel(*open_app(folder.path()).kernels.at(0).open(pool), gpu, options, pool);
  WarmL2 l2(gpu);
  Profile profile;
  for (int launch = 0; launch < 3; ++launch) l2.settle(kernel.boundary, profile = kernel.profile);
  return predict_kernel(profile, gpu, LaunchMode::kStream);
}

TEST_CASE("A sample of repeated launches fits L2 exactly when the whole grid does") {
  const double l2_sizes = GENERATE(0.5, 0.9, 2.0, 20.0);
  const std::uint64_t budget = GENERATE(0U, 10'000'000U);
  CAPTURE(l2_sizes, budget);
  Folder folder;
  write_accelsim(folder, {copy_over(l2_sizes)});
  const KernelPrediction whole =
      third_launch(folder, {Granularity::kEveryBlock, LaunchMode::kStream});
  const KernelPrediction sample =
      third_launch(folder, {Granularity::kSampledWaves, LaunchMode::kStream, budget});
  const Sectors overflowing = l2_sizes > 1 ? whole.memory.reads.sectors : Sectors{0};
  CHECK(whole.memory.dram_reads == overflowing);
  CHECK(whole.memory.dram_writes == overflowing);
  CHECK(sample.memory.dram_reads == overflowing);
  CHECK(sample.memory.dram_writes.value == within(0.02, static_cast<double>(overflowing.value)));
  CHECK(execution(sample) == within(0.02, execution(whole)));
  if (budget == 0 || l2_sizes > 2) CHECK(sample.blocks_seen < whole.blocks_seen);
}

TEST_CASE("A line that several blocks find in the far partition crosses once") {
  constexpr std::uint64_t kSharers = 4;
  const Gpu gpu = load_gpu("V100", {"sms=4", "sm.warps=16", "l2.size=1 MiB", "l2.partitions=2"});
  // More than one partition holds, and less than both.
  Kernel kernel = streaming("LDG.E.CG R2 < R4", kSharers * kL2Bytes * 9 / 16);
  kernel.code = [own = kernel.code](std::uint64_t block, unsigned warp) {
    return own(block / kSharers, warp);
  };
  Folder folder;
  write_accelsim(folder, {kernel});
  ThreadPool pool(1);
  const ProfiledKernel cold = profile_kernel(*open_app(folder.path()).kernels.at(0).open(pool), gpu,
                                             {Granularity::kEveryBlock, LaunchMode::kStream}, pool);
  WarmL2 l2(gpu);
  Profile warm;
  for (int launch = 0; launch < 2; ++launch) l2.settle(cold.boundary, warm = cold.profile);
  const std::uint64_t lines = kL2Bytes * 9 / 16 / kLineBytes;
  REQUIRE(cold.profile.total()[Count::kDramRequests] > 2 * lines);  // the others wait for a fetch
  CHECK(warm.total()[Count::kFarRequests] == lines);
}

TEST_CASE("All three granularities estimate the same write-backs and time") {
  const auto granularity = GENERATE(Granularity::kBlockPerSm, Granularity::kSampledWaves);
  const Kernel kernel = copy_over(GENERATE(1.5, 8.0));
  const KernelPrediction whole = predict_one(kernel, small_gpu());
  const KernelPrediction sample = predict_one(kernel, small_gpu(), {.granularity = granularity});
  CHECK(sample.blocks_seen < whole.blocks_seen);
  CHECK(sample.warp_instructions == whole.warp_instructions);
  CHECK(sample.memory.dram_reads == whole.memory.dram_reads);
  CHECK(sample.memory.dram_writes.value ==
        within(0.03, static_cast<double>(whole.memory.dram_writes.value)));
  CHECK(execution(sample) == within(0.02, execution(whole)));
}

TEST_CASE("A table that every wave reads survives the waves that a sample skips") {
  Kernel kernel = copy_over(4);
  kernel.code = [copy = kernel.code](std::uint64_t block, unsigned warp) {
    return copy(block, warp) +
           Lines{access("LDG.E.CG R8 < R4", (kHeap / 4) + (warp * 4096ULL), 128)};
  };
  CHECK(predict_one(kernel, small_gpu(), {}).memory.dram_reads ==
        predict_one(kernel, small_gpu()).memory.dram_reads);
}

TEST_CASE("A sample notices a grid that comes back to data that L2 holds") {
  Kernel kernel = streaming("LDG.E R2 < R4", kL2Bytes * 3 / 4);
  kernel.code = [once = kernel](std::uint64_t block, unsigned warp) {
    return once.code(block % once.blocks, warp);
  };
  kernel.blocks *= 8;
  const KernelPrediction sample = predict_one(kernel, small_gpu(), {});
  CHECK(sample.blocks_seen < kernel.blocks / 3);
  CHECK(sample.memory.dram_reads == Sectors{kL2Bytes * 3 / 4 / kSectorBytes});
}

TEST_CASE("A sampled kernel leaves its real last lines for the next one") {
  Kernel backwards = streaming("LDG.E R2 < R4", 4 * kL2Bytes);
  backwards.code = [forwards = backwards](std::uint64_t block, unsigned warp) {
    return forwards.code(forwards.blocks - 1 - block, warp);
  };
  Folder folder;
  write_accelsim(folder, {streaming("STG.E < R2 R4", 4 * kL2Bytes), backwards});
  const Prediction sampled = predict_folder(folder, small_gpu(), {.launch = LaunchMode::kStream});
  // All but the L2's worth that was written last comes from DRAM.
  CHECK(sampled.kernels.at(1).memory.dram_reads.value ==
        within(0.03, 3.0 * kL2Bytes / kSectorBytes));
}

TEST_CASE("Kernels profiled apart and settled give the traffic of one that does it all") {
  const Gpu gpu = load_gpu(
      "V100", {"l2.size=2 KiB", "l2.usable=1", "l1.caches_global=false", "dram.access_size=32 B"});
  CHECK(rc::check([&] {
    std::mt19937 random(*rc::gen::resize(100, rc::gen::arbitrary<unsigned>()));
    std::vector<Kernel> parts;
    Lines all;
    for (int part = 0; part < 4; ++part) {
      Lines lines(1 + (random() % 40));
      for (std::string& line : lines) {
        line = access(random() % 3 == 0 ? "STG.E < R2 R4" : "LDG.E R2 < R4",
                      kHeap + (random() % 96 * 32), 4, random() % 4 == 0 ? 0xf : 0xffff);
      }
      parts.push_back(uniform(lines));
      all = all + lines;
    }
    Folder folder;
    write_accelsim(folder, parts);
    Sectors reads;
    Sectors writes;
    for (const KernelPrediction& kernel :
         predict_folder(folder, gpu, every_block(LaunchMode::kStream)).kernels) {
      reads += kernel.memory.dram_reads;
      writes += kernel.memory.dram_writes;
    }
    const MemoryTraffic together = predict_one(uniform(all), gpu).memory;
    RC_ASSERT(reads.value == together.dram_reads.value);
    RC_ASSERT(writes.value == together.dram_writes.value);
  }));
}

TEST_CASE("An array of L2's size that is written again and again leaves for DRAM in part") {
  const Gpu gpu = load_gpu("V100", {"l2.size=1 MiB", "l2.usable=0.75"});
  const Kernel fill = streaming("STG.E < R6 R2", kL2Bytes);
  Folder folder;
  write_accelsim(folder, {fill, fill, fill});
  const Prediction prediction = predict_folder(folder, gpu, every_block(LaunchMode::kStream));
  const Sectors written = prediction.kernels.at(2).memory.dram_writes;
  CHECK(ratio(written.value * kSectorBytes, kL2Bytes) == within(0.05, 0.5));
}

TEST_CASE("A copy from the host warms L2 in a stream and not in isolation") {
  Folder folder;
  write_accelsim(folder, {streaming("LDG.E R2 < R4", 8192)},
                 "MemcpyHtoD,0x00007f0000000000,4096\n");
  const Gpu gpu = load_gpu("V100");
  const KernelPrediction alone = only(predict_folder(folder, gpu));
  const KernelPrediction after =
      only(predict_folder(folder, gpu, every_block(LaunchMode::kStream)));
  CHECK(alone.memory.dram_reads == Sectors{256});
  CHECK(after.memory.dram_reads == Sectors{128});
  CHECK_FALSE(alone.gap_us);
  CHECK(after.gap_us == gpu.launch.gap.value / 1380);
}

TEST_CASE("Kernels that are not selected still warm L2 for those that are") {
  Folder folder;
  const Kernel kernel = streaming("LDG.E R2 < R4", 8192);
  write_accelsim(folder, {kernel, kernel, kernel});
  const Prediction prediction =
      predict_folder(folder, small_gpu(), {.launch = LaunchMode::kStream, .kernels = {{2, 2}}});
  REQUIRE(prediction.kernels.size() == 1);
  CHECK(only(prediction).id == 2);
  CHECK(only(prediction).memory.l2_hit_rate == 1);
}

}  // namespace
}  // namespace ppt::test

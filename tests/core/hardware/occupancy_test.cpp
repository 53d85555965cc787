#include "core/hardware/occupancy.hpp"

#include <rapidcheck.h>

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>
#endif

#include "tests/support/apps.hpp"
#include "tests/support/check.hpp"

namespace ppt::test {
namespace {

LaunchShape any_launch() {
  const auto up_to = [](unsigned most) {
    return *rc::gen::resize(100, rc::gen::inRange(1U, most + 1));
  };
  return {.blocks = 1,
          .threads = up_to(1100),
          .registers = up_to(up_to(255)),
          .shared = {up_to(up_to(240'000)) - 1},
          .barriers = up_to(up_to(kMostBarriers + 1)) - 1};
}

/// Places blocks warp by warp until one does not fit.
unsigned blocks_that_fit(const LaunchShape& shape, const Gpu& gpu) {
  if (shape.threads > gpu.sm.threads_per_block || shape.shared > gpu.shared.per_block) return 0;
  const std::uint64_t per_warp = round_up(shape.registers * 32ULL, gpu.sm.register_unit);
  const std::uint64_t per_block =
      round_up((shape.shared + gpu.shared.reserved).value, gpu.shared.unit.value);
  std::vector<std::uint64_t> files(gpu.sm.sub_cores, gpu.sm.registers / gpu.sm.sub_cores);
  unsigned warps = 0;
  for (unsigned blocks = 0;; ++blocks) {
    if ((blocks + 1) * shape.barriers > gpu.sm.blocks * gpu.sm.barriers_per_block) return blocks;
    if (blocks == gpu.sm.blocks || (blocks + 1) * per_block > gpu.shared.size.value) return blocks;
    for (unsigned i = 0; i < shape.warps(); ++i, ++warps) {
      std::uint64_t& file = files[warps % files.size()];
      if (warps == gpu.sm.warps || file < per_warp) return blocks;
      file -= per_warp;
    }
  }
}

TEST_CASE("Occupancy is the number of blocks that can be placed") {
  for (const std::string& name : shipped_gpus()) {
    const Gpu gpu = load_gpu(name);
    CHECK(rc::check(name, [&] {
      const LaunchShape shape = any_launch();
      RC_ASSERT(occupancy_of(shape, gpu).blocks_per_sm == blocks_that_fit(shape, gpu));
    }));
  }
}

TEST_CASE("Occupancy agrees with NVIDIA's calculator") {
#if __has_include(<cuda_occupancy.h>)
  for (const std::string& name : shipped_gpus()) {
    const Gpu gpu = load_gpu(name);
    cudaOccDeviceProp device;
    device.computeMajor = static_cast<int>(gpu.sm_version / 10);
    device.computeMinor = static_cast<int>(gpu.sm_version % 10);
    device.maxThreadsPerBlock = static_cast<int>(gpu.sm.threads_per_block);
    device.maxThreadsPerMultiprocessor = static_cast<int>(gpu.sm.warps * kWarpSize);
    device.regsPerBlock = static_cast<int>(gpu.sm.registers_per_block);
    device.regsPerMultiprocessor = static_cast<int>(gpu.sm.registers);
    device.warpSize = kWarpSize;
    device.sharedMemPerBlock = 48UL * 1024;
    device.sharedMemPerMultiprocessor = gpu.shared.size.value;
    device.sharedMemPerBlockOptin = gpu.shared.per_block.value;
    device.reservedSharedMemPerBlock = gpu.shared.reserved.value;
    device.numSms = static_cast<int>(gpu.sms);
    CHECK(rc::check(name, [&] {
      LaunchShape shape = any_launch();
      cudaOccDeviceState state;
      if (*rc::gen::arbitrary<bool>()) {
        state.carveoutConfig = *rc::gen::resize(100, rc::gen::inRange(0, 101));
        shape.carveout = state.carveoutConfig;
      }
      cudaOccFuncAttributes function;
      function.numBlockBarriers = static_cast<int>(shape.barriers);
      function.maxThreadsPerBlock = device.maxThreadsPerBlock;
      function.numRegs = static_cast<int>(shape.registers);
      function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
      function.maxDynamicSharedSizeBytes = gpu.shared.per_block.value;
      cudaOccResult theirs{};
      const bool fits = cudaOccMaxActiveBlocksPerMultiprocessor(
                            &theirs, &device, &function, &state, static_cast<int>(shape.threads),
                            shape.shared.value) == CUDA_OCC_SUCCESS;
      const auto ours = static_cast<int>(occupancy_of(shape, gpu).blocks_per_sm);
      RC_ASSERT(ours == (fits ? theirs.activeBlocksPerMultiprocessor : 0));
    }));
  }
#else
  WARN("Skipped: cuda_occupancy.h is not installed");
#endif
}

TEST_CASE("The limiter is the resource that allows the fewest blocks") {
  const Gpu gpu = load_gpu("V100");
  const auto limiter = [&](LaunchShape shape) {
    return std::string(occupancy_of(shape, gpu).limiter());
  };
  CHECK(limiter({1, 256, 16, {}}) == "warps");
  CHECK(limiter({1, 32, 16, {}}) == "blocks");
  CHECK(limiter({1, 256, 64, {}}) == "registers");
  CHECK(limiter({1, 256, 16, {40'000}}) == "shared_memory");
  CHECK(std::string(occupancy_of({1, 32, 16, {}, 16}, load_gpu("H100")).limiter()) == "barriers");
}

TEST_CASE("L1 keeps what the smallest sufficient carve-out leaves") {
  const Gpu gpu = load_gpu("V100");
  CHECK(occupancy_of({1, 256, 16, {}}, gpu).l1_capacity == Bytes{128UL * 1024});
  // Eight blocks of 3 KiB need 24 KiB, and the next carve-out is 32.
  CHECK(occupancy_of({1, 256, 16, {3072}}, gpu).l1_capacity == Bytes{96UL * 1024});
}

TEST_CASE("A preferred carve-out is rounded up to a size that the SM has and that holds a block") {
  const auto l1_kib = [](const char* gpu, unsigned percent, Bytes shared) {
    const LaunchShape shape{.blocks = 1, .threads = 256, .shared = shared, .carveout = percent};
    return occupancy_of(shape, load_gpu(gpu)).l1_capacity.value / 1024;
  };
  CHECK(l1_kib("V100", 100, {}) == 128 - 96);
  CHECK(l1_kib("V100", 50, {}) == 128 - 64);
  CHECK(l1_kib("V100", 0, {}) == 128);
  CHECK(l1_kib("V100", 0, {9000}) == 128 - 16);
  CHECK(l1_kib("GTX1080TI", 100, {}) == l1_kib("GTX1080TI", 0, {}));
}

TEST_CASE("An SM holds eight blocks of clusters, and 32 others") {
  const Gpu gpu = load_gpu("H100");
  CHECK(occupancy_of({.threads = 32, .shared = {}, .cluster_blocks = 2}, gpu).blocks_per_sm == 8);
  CHECK(occupancy_of({.threads = 32, .shared = {}}, gpu).blocks_per_sm == 32);
}

TEST_CASE("No cluster spans two GPCs") {
  const auto clusters = [](unsigned blocks) {
    const LaunchShape one_per_sm{.threads = 32, .shared = {200'000}, .cluster_blocks = blocks};
    return resident_clusters(one_per_sm, load_gpu("H100"));
  };
  // Two GPCs have 18 SMs, and six have 16.
  CHECK(clusters(1) == 132);
  CHECK(clusters(4) == 8UL * 4);
  CHECK(clusters(6) == (2 * 3) + (6 * 2));
  CHECK(clusters(19) == 0);
}

TEST_CASE("Barriers and clusters follow the compute capability unless they are given") {
  Settings settings = load_gpu("A100").settings;
  assign(settings, "compute_capability=9.0");
  CHECK(make_gpu("newer", settings).cluster.blocks == 16);
  assign(settings, "cluster.blocks=4");
  CHECK(make_gpu("newer", settings).cluster.blocks == 4);
}

TEST_CASE("A launch that fits no SM fails and names the limit") {
  Kernel kernel = uniform({op("EXIT")});
  kernel.shared = 200'000;
  CHECK_THROWS_WITH(predict_one(kernel), mentions("fits no SM: a block needs 200000 B of shared"));
}

}  // namespace
}  // namespace ppt::test

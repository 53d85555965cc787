#include <numeric>

#include "tests/support/apps.hpp"
#include "tests/support/check.hpp"

namespace ppt::test {
namespace {

Lines chain(std::size_t length) { return repeat({op("FADD R0 < R0")}, length); }

/// A TITAN V on which fetching and dispatching cost nothing. issue_test.cpp has those.
Gpu prompt_gpu(std::vector<std::string> assignments = {}) {
  assignments.insert(assignments.end(),
                     {"instructions.line_interval=0 cycles", "isa.dispatch.interval=0"});
  return load_gpu("TITANV", assignments);
}

TEST_CASE("Each unit has its own throughput") {
  // 64,000 instructions on four sub-cores, every 2, 4 and 8 cycles.
  const auto [text, cycles, cause] = GENERATE(table<std::string, double, Cause>({
      {"FFMA R0 < R2 R4", 32'000, Cause::kFp32Pipe},
      {"DFMA R0 < R2 R4", 64'000, Cause::kFp64Pipe},
      {"MUFU.RCP R0 < R2", 128'000, Cause::kSfuPipe},
  }));
  const KernelPrediction kernel = predict_one(uniform(repeat({op(text)}, 2000), 32));
  CHECK(execution(kernel) == within(0.005, cycles));
  CHECK(kernel.timing.bottleneck == cause);
}

TEST_CASE("A sub-core issues once a cycle to whichever unit is free") {
  const KernelPrediction kernel = predict_one(
      uniform(repeat({op("FFMA R0 < R2"), op("IADD3 R1 < R2")}, 1000), 32), prompt_gpu());
  CHECK(execution(kernel) == within(0.005, 64'000 / 4.0));
  CHECK(kernel.ipc == within(0.005, 4));
}

TEST_CASE("A chain of 1000 dependent additions takes 4 cycles each") {
  const KernelPrediction kernel = predict_one(uniform(chain(1000)), prompt_gpu());
  CHECK(execution(kernel) == within(0.005, 4000));
  CHECK(kernel.timing.stack[Cause::kIssue] == 1000);
}

TEST_CASE("The upper half of a wide result is a dependence too") {
  const auto time_using = [](const std::string& operand) {
    return execution(predict_one(uniform(
        Lines{access("LDG.E.64 R2 < R8", kHeap, 8), op("MOV R0 < " + operand)} + chain(100))));
  };
  CHECK(time_using("R3") == time_using("R2"));
  CHECK(time_using("R3") > time_using("R4") + 300);
}

TEST_CASE("Two warps that a barrier serialises take the sum of their parts") {
  const Kernel kernel{.warps = 2, .code = [](std::uint64_t, unsigned warp) {
                        const Lines barrier{op("BAR.SYNC")};
                        return warp == 0 ? chain(1000) + barrier + chain(1) : barrier + chain(1000);
                      }};
  CHECK(execution(predict_one(kernel, prompt_gpu())) == within(0.01, 8000));
}

TEST_CASE("A barrier releases when the warps that it waits for exit") {
  const Kernel kernel{.warps = 2, .code = [](std::uint64_t, unsigned warp) {
                        return warp == 0 ? chain(1000) : repeat({op("BAR.SYNC")}, 3) + chain(1000);
                      }};
  CHECK(execution(predict_one(kernel, prompt_gpu())) == within(0.02, 8000));
}

TEST_CASE("A warp ends where its trace ends") {
  const Kernel kernel{.blocks = 2, .warps = 3, .code = [](std::uint64_t block, unsigned warp) {
                        if (block == 1 || warp == 0) return Lines{};
                        return warp == 1 ? Lines{op("EXIT")} : Lines{op("EXIT")} + chain(1000);
                      }};
  const KernelPrediction result = predict_one(kernel, prompt_gpu());
  CHECK(result.warp_instructions == 1002);
  CHECK(execution(result) == within(0.01, 4000));
}

TEST_CASE("An empty kernel costs its launch") {
  const Gpu gpu = load_gpu("GV100");
  CHECK(predict_one(uniform({}, 1, 0), gpu).timing.cycles == 5000);
  CHECK(predict_one(uniform({}, 4, 1), gpu).timing.bottleneck == Cause::kLaunch);
}

TEST_CASE("Every wave counts and so does a partial one") {
  const Gpu gpu = prompt_gpu({"launch.block_latency=0 cycles"});
  const auto [blocks, waves] =
      GENERATE(table<std::uint64_t, double>({{80, 1}, {81, 2}, {160, 2}, {800, 10}, {801, 11}}));
  Kernel kernel = uniform(chain(200), 1, blocks);
  kernel.shared = 90'000;  // one block per SM
  const KernelPrediction result = predict_one(kernel, gpu);
  CHECK(result.occupancy.blocks_per_sm == 1);
  CHECK(result.warp_instructions == blocks * 200);
  CHECK(execution(result) == within(0.01, waves * 800));
}

TEST_CASE("One long block sets the time wherever it is in the grid") {
  const std::uint64_t long_one = GENERATE(0U, 39U, 399U);
  const Kernel kernel{.blocks = 400, .code = [=](std::uint64_t block, unsigned) {
                        return chain(block == long_one ? 20'000 : 5);
                      }};
  const KernelPrediction result = predict_one(kernel, load_gpu("V100", {"sms=4", "sm.blocks=8"}));
  CHECK(execution(result) == within(0.08, 80'000));
}

TEST_CASE("Blocks of one length and different instructions are timed apart") {
  const std::uint64_t cheap = GENERATE(0U, 79U);
  const Kernel kernel{.blocks = 80, .code = [=](std::uint64_t block, unsigned) {
                        return block == cheap ? chain(240) : repeat({op("MUFU.RCP R0 < R0")}, 240);
                      }};
  const Gpu gpu = load_gpu("V100");
  CHECK(execution(predict_one(kernel, gpu)) == within(0.01, 240 * gpu.isa.at("sfu").latency.value));
}

TEST_CASE("SMs with less to do are active for less time") {
  const Kernel kernel{
      .blocks = 2, .code = [](std::uint64_t block, unsigned) { return chain(1000 * (block + 1)); }};
  const std::vector<std::uint64_t> cycles = predict_one(kernel, prompt_gpu()).timing.sm_cycles;
  CHECK(cycles[0] == within(0.01, 4000));
  CHECK(cycles[1] == within(0.01, 8000));
  CHECK(cycles[2] == 0);
}

TEST_CASE("Tiny blocks run at the rate at which blocks start") {
  const Gpu gpu = load_gpu("V100", {"launch.block_interval=2 cycles"});
  const KernelPrediction kernel = predict_one(uniform({op("EXIT")}, 1, 40'000), gpu);
  CHECK(execution(kernel) == within(0.07, 2 * 40'000));
  CHECK(kernel.timing.bottleneck == Cause::kBlockLaunch);
}

TEST_CASE("Streaming loads take their bytes over the bandwidth") {
  const double gb_per_s = GENERATE(600, 60);
  const Gpu gpu = load_gpu(
      "TITANV", {"dram.efficiency=1", "dram.bandwidth=" + std::to_string(gb_per_s) + " GB/s"});
  const KernelPrediction kernel = predict_one(streaming("LDG.E R2 < R4", 16'384'000), gpu);
  const double least = 16'384'000 / (gb_per_s * 1e9) * gpu.clock.value;
  CHECK(execution(kernel) >= least - 1);
  CHECK(execution(kernel) <= 1.05 * least);
  CHECK(kernel.timing.bottleneck == Cause::kDramBandwidth);
  CHECK(kernel.time_us ==
        Approx(static_cast<double>(kernel.timing.cycles) / gpu.clock.value * 1e6));
  CHECK(std::reduce(kernel.timing.stack.values.begin(), kernel.timing.stack.values.end()) ==
        kernel.timing.cycles);
}

TEST_CASE("Warps that share a line all wait for its one fetch") {
  // In one SM through L1, and in ten through L2.
  const auto [warps, blocks] = GENERATE(table<unsigned, std::uint64_t>({{4, 1}, {1, 10}}));
  Lines chase;
  for (std::uint64_t i = 0; i < 100; ++i)
    chase.push_back(access("LDG.E R2 < R2", kHeap + (i * kLineBytes), 0, 1));
  const Gpu gpu = with_even_dram("TITANV");
  CHECK(execution(predict_one(uniform(chase, warps, blocks), gpu)) ==
        within(0.01, execution(predict_one(uniform(chase), gpu))));
}

TEST_CASE("Bank conflicts take a cycle each") {
  const KernelPrediction kernel =
      predict_one(uniform(repeat({access("LDS R2 < R4", 0, 128)}, 100), 8));
  CHECK(execution(kernel) == within(0.01, 8 * 100 * 32));
  CHECK(kernel.timing.bottleneck == Cause::kSharedBandwidth);
}

TEST_CASE("Shuffles count as shared memory's bandwidth, not as L1's") {
  Lines lines = repeat({op("SHFL.BFLY R2 < R4")}, 400);
  lines.push_back(access("STG.E < R2 R4", kHeap, 4));
  const Timing timing = predict_one(uniform(lines, 32)).timing;
  CHECK(timing.bottleneck == Cause::kSharedBandwidth);
  CHECK(timing.stack[Cause::kSharedBandwidth] > 10 * timing.stack[Cause::kL1Bandwidth]);
  CHECK(timing.utilisation[Cause::kSharedBandwidth] > 0.9);
}

TEST_CASE("Atomics on one address take their turns across the whole GPU") {
  const Gpu gpu = load_gpu("V100", {"l2.atomic_interval=2 cycles"});
  const KernelPrediction kernel =
      predict_one(uniform({access("RED.E.ADD < R2 R4", kHeap, 0)}, 8, 160), gpu);
  CHECK(execution(kernel) == within(0.01, 2 * 160 * 256));
  CHECK(kernel.timing.bottleneck == Cause::kAtomics);
}

TEST_CASE("A limit on misses in flight caps one SM's rate") {
  const Gpu gpu = load_gpu("V100", {"sms=1", "l1.misses_in_flight=64"});
  const double latency = (gpu.l2.far_latency + gpu.dram.latency).value;
  CHECK(execution(predict_one(streaming("LDG.E R2 < R4", 1U << 20U), gpu)) ==
        within(0.02, 32'768 / 64.0 * latency));
}

TEST_CASE("A warp waits for its copies only where it asks to") {
  const Lines copy{access("LDGSTS.E < R2 R4", kHeap), op("LDGDEPBAR")};
  const auto time_of = [&](const std::string& groups_left) {
    return execution(predict_one(uniform(copy + Lines{op("DEPBAR.LE") + groups_left} + chain(1000)),
                                 prompt_gpu()));
  };
  CHECK(time_of("1") == within(0.01, 4000));
  CHECK(time_of("0") > 4300);
}

TEST_CASE("Achieved occupancy is the share of warp slots in use over time") {
  const Kernel kernel{.warps = 4, .code = [](std::uint64_t, unsigned warp) {
                        return chain(warp == 0 ? 3000 : 1000);
                      }};
  CHECK(predict_one(kernel, prompt_gpu()).timing.achieved_occupancy ==
        within(0.01, (3 + 1 + 1 + 1) / 3.0 / 64));
}

}  // namespace
}  // namespace ppt::test

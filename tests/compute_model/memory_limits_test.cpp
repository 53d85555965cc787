#include "tests/support/apps.hpp"
#include "tests/support/check.hpp"

namespace ppt::test {
namespace {

constexpr std::uint64_t kMiB = 1U << 20U;
const std::string kLoad = "LDG.E.CG R2 < R4";
const std::string kStore = "STG.E < R2 R4";

/// One warp on each of 80 SMs makes `count` accesses to new places, with lanes `stride` apart.
Kernel walking(const std::string& text, std::uint64_t count, unsigned stride) {
  return {.blocks = 80, .code = [=](std::uint64_t block, unsigned) {
            Lines lines;
            for (std::uint64_t i = block * count; i < (block + 1) * count; ++i)
              lines.push_back(access(text, kHeap + (i * kWarpSize * stride), stride));
            return lines;
          }};
}

/// Four warps on each of 80 SMs make 120 accesses each, all to the same lines of that SM's own.
Kernel returning(const std::string& text, int stride, std::uint32_t mask = kAllLanes) {
  return {.blocks = 80, .warps = 4, .code = [=](std::uint64_t block, unsigned) {
            return repeat({access(text, kHeap + (block * 1024), stride, mask)}, 120);
          }};
}

TEST_CASE("L1 takes a cycle for each word that a bank must give, across lines too") {
  // Words 33 apart are in 32 lines and 32 banks, so the tags decide: four a cycle, and one clash.
  const auto [words, cycles] =
      GENERATE(table<int, double>({{1, 1}, {2, 2}, {8, 8}, {32, 32}, {33, (32 / 4) + 1}}));
  const Gpu gpu = load_gpu("A100", {"isa.global.interval=1"});
  const auto time_of = [&, stride = 4 * words](std::size_t loads) {
    const Lines lines = repeat({access("LDG.E R2 < R4", kHeap, stride)}, loads);
    return execution(predict_one(uniform(lines, 32), gpu));
  };
  CHECK((time_of(480) - time_of(240)) / 240 / 32 == within(0.02, cycles));
}

TEST_CASE("L1's hits fade between its usable size and as far above its size") {
  const Gpu gpu = load_gpu("V100", {"l1.usable=0.75"});  // of 1024 lines
  const auto second_lap = [&](std::uint64_t lines) {
    Lines lap;
    for (std::uint64_t i = 0; i < lines; ++i)
      lap.push_back(access("LDG.E R2 < R4", kHeap + (i * kLineBytes)));
    return 2 * predict_one(uniform(lap + lap), gpu).memory.l1_hit_rate;
  };
  CHECK(second_lap(760) == 1);
  CHECK(second_lap(1024) == within(0.05, 0.5));
  CHECK(second_lap(1290) == 0);
}

TEST_CASE("Loads that roam beyond the TLB's reach wait for their translations") {
  // Ten laps over 16 entries of 2 MiB, each load on a line of its own.
  Lines chase;
  for (std::uint64_t i = 0; i < 160; ++i)
    chase.push_back(access("LDG.E.CG R2 < R2", kHeap + (i % 16 * 2 * kMiB) + (i * kLineBytes)));
  const auto cycles = [&](const std::string& reach) {
    const Gpu gpu = load_gpu("V100", {"tlb.entry_size=2 MiB", "tlb.miss_latency=1000 cycles",
                                      "dram.latency_spread=0", "tlb.reach=" + reach});
    return execution(predict_one(uniform(chase), gpu));
  };
  CHECK(cycles("32 MiB") == cycles("8 GiB"));
  // The oldest entry always leaves before its turn, so all but the first 15 loads miss.
  CHECK(cycles("30 MiB") - cycles("32 MiB") == within(0.01, (160 - 15) * 1000));
}

TEST_CASE("Accesses of all SMs to one line take turns in its slice") {
  const std::string text = GENERATE(kLoad, kStore);
  const Gpu gpu = load_gpu("V100");  // a slice gives a sector in each cycle
  const auto cycles = [&](std::uint64_t apart) {
    const Kernel kernel{.blocks = 80, .warps = 16, .code = [&](std::uint64_t block, unsigned) {
                          return repeat({access(text, kHeap + (block * apart))}, 50);
                        }};
    return execution(predict_one(kernel, gpu));
  };
  const double sectors = 80 * 16 * 50 * kSectorsPerLine;
  CHECK(cycles(0) == within(0.02, sectors));
  CHECK(cycles(kLineBytes) < sectors / 10);
}

TEST_CASE("L2's hits fade over a range of sizes") {
  const auto missed_again = [](const Gpu& gpu, std::uint64_t lines) {
    Lines lap;
    for (std::uint64_t i = 0; i < lines; ++i)
      lap.push_back(access(kLoad, kHeap + (i * kLineBytes)));
    const Sectors read = predict_one(uniform(lap + lap), gpu).memory.dram_reads;
    return ratio(read.value, lines * kSectorsPerLine) - 1;
  };
  SECTION("with two partitions, from two thirds of its size on") {
    const Gpu gpu = load_gpu("A100", {"l2.size=150KiB", "l2.usable=1"});  // 1200 lines
    CHECK(missed_again(gpu, 790) == 0);
    CHECK(missed_again(gpu, 1000) == within(0.05, 0.5));
    CHECK(missed_again(gpu, 1210) == 1);
  }
  SECTION("with one, from its usable size to as far above its size") {
    const Gpu gpu = load_gpu("RTX3090", {"l2.size=150KiB", "l2.usable=0.9"});
    CHECK(missed_again(gpu, 1070) == 0);
    CHECK(missed_again(gpu, 1200) == within(0.05, 0.5));
    CHECK(missed_again(gpu, 1330) == 1);
  }
}

TEST_CASE("A store to the few sectors of the one before it merges, where the GPU does that") {
  const auto sent = [](const std::string& merges, int stride) {
    const Lines halves{access(kStore, kHeap, stride), access(kStore, kHeap + 4, stride)};
    const Gpu gpu = load_gpu("H100", {"l1.merges_stores=" + merges});
    return predict_one(uniform(halves), gpu).memory.writes.l2_sectors;
  };
  CHECK(sent("true", 8) == Sectors{8});
  CHECK(sent("false", 8) == Sectors{16});
  CHECK(sent("true", 32) == Sectors{64});  // eight lines are more than `l1.merged_lines`
}

TEST_CASE("Loads wait in L1 until the flits of a store have left") {
  // The store has 32 headers and 32 sectors. The load hits, with 32 words in one bank.
  const Lines pair{access(kStore, kHeap, 128), access("LDG.E R6 < R8", kHeap + kMiB, 128)};
  const double cycles = execution(predict_one(uniform(repeat(pair, 240), 8), load_gpu("A100")));
  CHECK(cycles / (8 * 240) == within(0.02, 64 + 32));
}

TEST_CASE("An L2 that cleans its lines early keeps only its share of them dirty") {
  const auto written = [](const std::string& share) {
    const Gpu gpu = load_gpu("V100", {"l2.size=4 MiB", "l2.dirty_share=" + share});
    return predict_one(streaming(kStore, kMiB), gpu).memory.dram_writes.value * kSectorBytes;
  };
  CHECK(written("1") == 0);
  CHECK(written("0.125") == kMiB - (4 * kMiB / 8));
}

TEST_CASE("A line that is written back takes a turn, and opens a row unless its neighbour has") {
  const Gpu gpu =
      load_gpu("V100", {"dram.bandwidth=100 B/cycle", "dram.efficiency=1", "dram.access_size=32 B",
                        "dram.scattered_efficiency=0.25", "dram.line_write_size=56 B",
                        "dram.partial_write_reads=false", "l2.dirty_share=0.001"});
  const auto cycles_each = [&](unsigned stride) {
    return execution(predict_one(walking(kStore, 32, stride), gpu)) / (80 * 32 * kWarpSize);
  };
  CHECK(cycles_each(128) == within(0.03, 56 / 100.0));
  CHECK(cycles_each(512) == within(0.03, 32 / 25.0));
}

TEST_CASE("Check bits among the data add their share to a stream, and a sector to a lone read") {
  const Gpu gpu = load_gpu("A40", {"dram.check_share=0.125"});
  const auto read = [&](unsigned stride) {
    return static_cast<double>(predict_one(walking(kLoad, 8, stride), gpu).memory.dram_reads.value);
  };
  CHECK(read(32) == within(0.02, 80 * 8 * kWarpSize * 1.125));
  CHECK(read(512) == 80 * 8 * kWarpSize * 2);
}

TEST_CASE("Blocks that start later do not wait for the lines that the first wave has fetched") {
  // Each block follows the same 200 pointers, and an SM holds one block.
  Lines chase;
  for (std::uint64_t i = 0; i < 200; ++i)
    chase.push_back(access("LDG.E.CG R2 < R2", kHeap + (i * kLineBytes)));
  const Gpu gpu = load_gpu("V100", {"sm.blocks=1", "dram.latency_spread=0"});
  const auto time_of = [&](std::uint64_t blocks) {
    return execution(predict_one(uniform(chase, 1, blocks), gpu));
  };
  CHECK(time_of(90) - time_of(80) == within(0.05, 200 * gpu.l2.latency.value));
}

TEST_CASE("What blocks leave each other in L1 does not depend on dividing the SMs' number") {
  // Block b reads the same 16 lines as block b + 64 does. L1 holds those of eight blocks.
  const Kernel kernel{.blocks = 4096, .code = [](std::uint64_t block, unsigned) {
                        Lines lines;
                        for (std::uint64_t i = 0; i < 16; ++i) {
                          const std::uint64_t line = (block % 64 * 16) + i;
                          lines.push_back(access("LDG.E R2 < R4", kHeap + (line * kLineBytes)));
                        }
                        return lines;
                      }};
  const std::string sms = GENERATE("63", "64", "65");
  const Gpu gpu = load_gpu("GTX1080TI", {"sms=" + sms, "sm.blocks=2", "l1.caches_global=true",
                                         "l1.size=16 KiB", "l1.usable=1"});
  CHECK(predict_one(kernel, gpu).memory.l1_hit_rate == within(0.25, 8 / 64.0));
}

TEST_CASE("An SM writes a header and a sector a cycle") {
  const auto [mask, cycles] = GENERATE(table<std::uint32_t, double>({{0xff, 2}, {kAllLanes, 5}}));
  const Lines stores = repeat({access(kStore, kHeap, 4, mask)}, 480);
  CHECK(execution(predict_one(uniform(stores, 8), load_gpu("V100"))) ==
        within(0.02, 8 * 480 * cycles));
}

TEST_CASE("Writes to L2 reach their share of its bandwidth") {
  const Gpu gpu = load_gpu("V100", {"l2.bandwidth=1000 B/cycle", "l2.write_share=0.25"});
  CHECK(execution(predict_one(streaming(kStore, 4 * kMiB), gpu)) == within(0.02, 4 * kMiB / 250.0));
}

TEST_CASE(
    "Reads send their headers the way that writes go, and part of a sector takes more turns") {
  // 5 turns carry a line, so that is one turn a cycle.
  const auto [text, stride, cost, turns] = GENERATE(table<std::string, int, std::string, double>({
      {kLoad, 4, "1", 1},
      {kStore, 4, "1", 1 + 4},
      {kStore, 8, "0", 2 + 8},
      {kStore, 8, "1", 2 + 16},
  }));
  const Gpu gpu = load_gpu(
      "V100", {"l2.bandwidth=256 B/cycle", "l2.write_share=0.1", "l2.partial_write_cost=" + cost});
  CHECK(execution(predict_one(returning(text, stride), gpu)) == within(0.03, 320 * 120 * turns));
}

TEST_CASE("Hits beyond what one partition holds occupy a slice of each") {
  const Gpu gpu = load_gpu("A100", {"l2.size=16 KiB", "l2.usable=1", "l2.bandwidth=4 B/cycle",
                                    "l2.latency=1 cycles", "l2.far_latency=1 cycles"});
  const auto cycles_a_line = [&](std::uint64_t lines) {
    Lines lap;
    for (std::uint64_t i = 0; i < lines; ++i)
      lap.push_back(access(kLoad, kHeap + (i * kLineBytes)));
    return execution(predict_one(uniform(repeat(lap, 200)), gpu)) / 200 /
           static_cast<double>(lines);
  };
  CHECK(cycles_a_line(60) == within(0.1, 128 / 4.0));
  CHECK(cycles_a_line(80) == within(0.1, 1.5 * 128 / 4));  // half have the other one as their home
}

TEST_CASE("A miss crosses partitions once, however many SMs wait for it") {
  const Gpu gpu = load_gpu("A100", {"l2.bandwidth=4 B/cycle"});
  Kernel all_read_the_same = walking(kLoad, 32, 4);
  all_read_the_same.code = [first = all_read_the_same.code(0, 0)](std::uint64_t, unsigned) {
    return first;
  };
  const double cycles_a_line = execution(predict_one(all_read_the_same, gpu)) / (80 * 32);
  CHECK(cycles_a_line == within(0.05, 128 / 4.0));
}

TEST_CASE("A lone sector occupies L2 for a whole access") {
  const int bytes = GENERATE(32, 64);
  const Gpu gpu = load_gpu(
      "V100", {"l2.bandwidth=64 B/cycle", "l2.access_size=" + std::to_string(bytes) + " B"});
  CHECK(execution(predict_one(returning(kLoad, 4, 1), gpu)) ==
        within(0.04, 320.0 * 120 * bytes / 64));
}

TEST_CASE("Reads that each open a row reach DRAM's scattered efficiency") {
  const Gpu gpu = load_gpu("V100", {"dram.bandwidth=100 B/cycle", "dram.efficiency=1",
                                    "dram.scattered_efficiency=0.4", "dram.access_size=64 B"});
  const auto cycles_each = [&](unsigned stride) {
    return execution(predict_one(walking(kLoad, 32, stride), gpu)) / (80 * 32 * kWarpSize);
  };
  CHECK(cycles_each(512) == within(0.03, 64 / 40.0));
  CHECK(cycles_each(64) == within(0.03, 64 / 100.0));
}

TEST_CASE("Reads that lie apart reach DRAM's full efficiency if its rows are longer") {
  const Gpu gpu = load_gpu(
      "V100", {"dram.bandwidth=100 B/cycle", "dram.efficiency=1", "dram.scattered_efficiency=0.4",
               "dram.access_size=64 B", "dram.row_size=2 KiB"});
  // Four reads share a row, whose opening takes 64 / 40 cycles: less than their 4 * 64 / 100.
  const double cycles = execution(predict_one(walking(kLoad, 32, 512), gpu));
  CHECK(cycles / (80 * 32 * kWarpSize) == within(0.03, 64 / 100.0));
}

TEST_CASE("Turning DRAM's bus round costs time only where reads and writes mix") {
  const auto slowdown = [](const std::string& text) {
    const auto time_of = [&](const std::string& turnaround) {
      const Gpu gpu = load_gpu("V100", {"l2.size=128 KiB", "dram.turnaround=" + turnaround});
      return execution(predict_one(streaming(text, 8 * kMiB), gpu));
    };
    return time_of("0.5") / time_of("0");
  };
  CHECK(slowdown(kLoad) == 1);
  CHECK(slowdown("RED.E.ADD < R2 R4") == within(0.03, 1.5));  // reads each line and writes it back
}

TEST_CASE("A read waits longer the more DRAM is loaded, as in any queue") {
  // Each SM's one warp follows pointers. A read takes latency + queue x load / (1 - load).
  const Gpu gpu = load_gpu("V100", {"dram.bandwidth=32 B/cycle", "dram.efficiency=1",
                                    "dram.latency_spread=0", "dram.queue_latency=207 cycles"});
  const double each = execution(predict_one(walking("LDG.E.CG R2 < R2", 900, 4), gpu)) / 900;
  const double load = 80.0 * kLineBytes / 32 / each;
  const double idle = (gpu.l2.far_latency + gpu.dram.latency).value;
  CHECK(each > 1.3 * idle);
  CHECK(each == within(0.03, idle + (207 * load / (1 - load))));
}

TEST_CASE("Scattered latencies keep their mean, and a warp waits for the slowest of its reads") {
  const auto slowdown = [](unsigned together) {
    Lines lines;
    for (std::uint64_t i = 0; i < 120; ++i) {
      for (unsigned r = 0; r < together; ++r) {
        const std::string text = "LDG.E.CG R" + std::to_string(10 + r) + " < R2";
        lines.push_back(access(text, kHeap + (((i * together) + r) * kLineBytes)));
      }
      lines.push_back(op("IADD3 R2 < R10 R11 R12"));
    }
    const auto time_of = [&](const std::string& spread) {
      return execution(
          predict_one(uniform(lines), load_gpu("V100", {"dram.latency_spread=" + spread})));
    };
    return time_of("0.2") / time_of("0");
  };
  CHECK(slowdown(1) == within(0.01, 1));
  // The largest of three exponential variables lies 1/2 + 1/3 deviations above their mean.
  CHECK(slowdown(3) == within(0.05, 1 + (0.2 * 5 / 6)));
}

TEST_CASE(
    "A slice's atomics take a sector at a time, and floating-point ones wait for each other") {
  const Gpu gpu =
      load_gpu("V100", {"l2.atomic_interval=2 cycles", "l2.float_atomic_interval=5 cycles"});
  const auto cycles_a_warp = [&](const std::string& opcode, std::int64_t stride) {
    const Lines atomics = repeat({access(opcode + " < R2 R4", kHeap, stride)}, 8);
    return execution(predict_one(uniform(atomics, 8, 80), gpu)) / (8 * 8 * 80);
  };
  CHECK(cycles_a_warp("RED.E.ADD", 4) == within(0.02, 4 * 2));
  CHECK(cycles_a_warp("RED.E.ADD.F32", 0) == within(0.02, 32 * 5));
}

TEST_CASE("Atomics in double precision take a slice for longer") {
  const Gpu gpu = load_gpu("V100", {"l2.atomic_interval=2 cycles", "l2.double_atomic_cost=3"});
  const Lines atomics = repeat({access("RED.E.ADD.F64 < R2 R4", kHeap, 8)}, 8);
  // Of a warp's 8 sectors, 1 is in the chain of the busiest line, which costs the same in any
  // width.
  CHECK(execution(predict_one(uniform(atomics, 8, 80), gpu)) / (8 * 8 * 80) ==
        within(0.02, (1 + (7 * 3)) * 2));
}

TEST_CASE("ATOMS.POPC.INC counts the lanes on a word in one step") {
  const auto conflicts = [](const std::string& opcode) {
    return predict_one(uniform({access(opcode + " < R2", kSharedWindow, 0)})).memory.bank_conflicts;
  };
  CHECK(conflicts("ATOMS.ADD") == 31);
  CHECK(conflicts("ATOMS.POPC.INC.32") == 0);
}

TEST_CASE("Warps that retry an atomic on one shared word succeed one after another") {
  const auto time_of = [](unsigned warps, int stride) {
    const Lines tries =
        repeat({access("ATOMS.CAST.SPIN R6 < R2 R6", kSharedWindow, stride, 0xf)}, 120);
    return execution(predict_one(uniform(tries, warps), load_gpu("V100")));
  };
  CHECK(time_of(4, 0) / time_of(2, 0) == within(0.02, 2));
  CHECK(time_of(4, 4) / time_of(2, 4) == within(0.02, 1));
}

TEST_CASE("The constant cache gives one word at a time") {
  const auto [stride, words] = GENERATE(table<int, int>({{0, 1}, {4, 32}}));
  const Lines loads = repeat({access("LDC.INDEXED R2 < R4", kHeap, stride)}, 240);
  const KernelPrediction kernel = predict_one(uniform(loads, 32), load_gpu("A100"));
  CHECK(execution(kernel) / (240 * 32) == within(0.05, 2 * words));
  CHECK(kernel.timing.bottleneck == Cause::kConstantCache);
  CHECK(kernel.memory.reads.requests == 0);
}

TEST_CASE("Constants beyond the cache's size miss") {
  const auto cycles_each = [](std::uint64_t lines) {
    Lines lap;
    for (std::uint64_t i = 0; i < lines; ++i)
      lap.push_back(access("LDC.INDEXED R2 < R2", kHeap + (i * 64), 0));
    const Gpu gpu = load_gpu("A100", {"constant.miss_interval=10 cycles"});
    return execution(predict_one(uniform(repeat(lap, 200)), gpu)) /
           static_cast<double>(200 * lines);
  };
  // The cache has 32 lines. A miss takes its turn, and then 79 cycles more.
  CHECK(cycles_each(40) - cycles_each(30) == within(0.02, 10 + 79));
}

}  // namespace
}  // namespace ppt::test

#include "core/hardware/design_units.hpp"

#include "core/hardware/die_area.hpp"
#include "core/hardware/dram_reach.hpp"
#include "core/hardware/l2_slices.hpp"
#include "engine/retiming.hpp"
#include "reports/gpu_report.hpp"
#include "tests/support/apps.hpp"
#include "tests/support/check.hpp"

namespace ppt::test {
namespace {

double per_second(Bandwidth bandwidth, const Gpu& gpu) { return bandwidth.value * gpu.clock.value; }

TEST_CASE("Twice the units give twice the rates") {
  const Gpu one = load_gpu("A100");
  const Gpu two = load_gpu("A100", {"gpcs=14", "l2.slices=160", "dram.channels=80"});
  CHECK(two.sms == 2 * one.sms);
  CHECK(two.launch.block_interval.value == Approx(one.launch.block_interval.value / 2));
  CHECK(two.l2.size.value == 2 * one.l2.size.value);
  CHECK(two.l2.bandwidth.value == Approx(2 * one.l2.bandwidth.value));
  CHECK(two.dram.bandwidth.value == Approx(2 * one.dram.bandwidth.value));
  CHECK(two.dram.bus_width == 2 * one.dram.bus_width);
  CHECK(two.dram.banks == 2 * one.dram.banks);
  CHECK(two.l2.atomic_interval == one.l2.atomic_interval);
  CHECK(profile_key(two) != profile_key(one));
}

TEST_CASE("A wider crossbar widens the ports, and writes up to the rate of the slices") {
  const Gpu wide = load_gpu("A100", {"crossbar.width=128 B"});
  CHECK(wide.l2.sm_bandwidth.value == 128);
  CHECK(wide.l2.write_share == 1);
  CHECK(load_gpu("A100", {"crossbar.width=32 B"}).l2.write_share == Approx(0.51 / 2));
}

TEST_CASE("The channels and the clock of DRAM multiply") {
  const Gpu gpu = load_gpu("A100", {"dram.channels=60", "dram.clock=2.43 GHz"});
  CHECK(per_second(gpu.dram.bandwidth, gpu) == Approx(1555e9 * 1.5 * 2));
}

TEST_CASE("An L2 with a clock of its own does not follow that of the SMs") {
  const std::string clock = GENERATE("clock=700 MHz", "clock=2820 MHz");
  const Gpu gpu = at_clock(load_gpu("A100", {"l2.clock=2 GHz", clock}), Hertz{1e9});
  CHECK(per_second(gpu.l2.bandwidth, gpu) == Approx(3830 * 2e9));
  CHECK(gpu.l2.atomic_interval.value == Approx(0.5));  // one of L2's cycles
  CHECK(slices_of(gpu.l2) == Approx(slices_of(load_gpu("A100").l2)));
  const Gpu hopper = load_gpu("H100", {"l2.clock=3.4 GHz", clock});
  CHECK(per_second(hopper.l2.bandwidth, hopper) == Approx(2 * 8070e9));
}

TEST_CASE("A unit scales the rates beneath it, and no rate of its own layer or a later one") {
  Folder folder;
  const auto lower = folder.write("lower.yaml", "base: A100\nl2: {slices: 40, size: 30 MiB}\n");
  const auto upper = folder.write("upper.yaml", "base: lower.yaml\nl2: {slices: 120}\n");
  CHECK(load_gpu(lower).l2.size == Bytes{30UL << 20U});
  CHECK(load_gpu(lower).l2.bandwidth.value == Approx(3830 * 40 / 80.0));
  CHECK(load_gpu(upper).l2.size == Bytes{90UL << 20U});
  CHECK(load_gpu(upper).l2.bandwidth.value == Approx(3830 * 120 / 80.0));
  CHECK(load_gpu(upper, {"l2.slices=20"}).l2.size == Bytes{15UL << 20U});
  CHECK(load_gpu(upper, {"l2.size=1 MiB"}).l2.size == Bytes{1UL << 20U});
  CHECK(load_gpu("A100", {"sms=10", "gpcs=14"}).sms == 10);
  CHECK(load_gpu("A100", {"gpcs=8"}).sms == 123);  // 108 * 8 / 7, rounded
}

TEST_CASE("A scaled GPU is not scaled again when it is printed or rebuilt") {
  const Gpu gpu = load_gpu("L4", {"gpcs=7", "l2.slices=31", "l2.clock=1 GHz", "dram.channels=7"});
  Folder folder;
  for (const Gpu& again :
       {load_gpu(folder.write("my.yaml", gpu_yaml(gpu))), make_gpu("my", gpu.settings)}) {
    REQUIRE(again.settings.size() == gpu.settings.size());
    for (const auto& [key, setting] : gpu.settings)
      CHECK(again.settings.at(key).text == setting.text);
  }
}

TEST_CASE("No shipped GPU has a measured rate scaled by its units") {
  for (const std::string& name : shipped_gpus()) {
    for (const auto& [key, setting] : load_gpu(name).settings) {
      CAPTURE(name, key);
      CHECK_THAT(setting.place, !mentions(", by "));
    }
  }
}

TEST_CASE("A unit that is wrong or has nothing to compare with is an error") {
  CHECK_THROWS_WITH(load_gpu("A100", {"gpcs=2.5"}), mentions("gpcs: found '2.5'"));
  CHECK_THROWS_WITH(load_gpu("A100", {"l2.slices=0"}), mentions("l2.slices: found '0'"));
  CHECK_THROWS_WITH(load_gpu("A100", {"dram.clock=5", "dram.bandwidth=1 TB/s"}),
                    mentions("dram.clock: found '5'"));
  CHECK_THROWS_WITH(load_gpu("A100", {"gpcs=4000"}), mentions("--set, by gpcs: sms: found"));
  Folder folder;
  const auto bare = folder.write("bare.yaml", gpu_yaml(load_gpu("A100", {"gpcs=none"})));
  CHECK_THROWS_WITH(load_gpu(bare, {"gpcs=14"}), mentions("gpcs: cannot scale sms"));
}

TEST_CASE("A GPU says so if its SMs cannot reach the bandwidth of its DRAM") {
  for (const std::string& name : shipped_gpus()) {
    CAPTURE(name);
    CHECK_FALSE(dram_shortfall(load_gpu(name)));
  }
  const Gpu fast = load_gpu("H100", {"dram.bandwidth=20 TB/s"});
  CHECK_THAT(gpu_yaml(fast), mentions("only 4035 of the 19300 GB/s"));  // 8070 / 2; 20000 * 0.965
  CHECK_THAT(joined(predict_one(streaming("LDG.E R2 < R4", 1U << 16U), fast).warnings),
             mentions("dram.bandwidth cannot be reached: L2"));
  CHECK_THAT(gpu_yaml(load_gpu("A100", {"crossbar.width=4 B"})), mentions("ports are too narrow"));
  CHECK_THAT(gpu_yaml(load_gpu("A100", {"l1.misses_in_flight=64"})), mentions("too few loads"));
}

TEST_CASE("Predictions do not warn of DRAM where only SMs were taken away or slowed") {
  const auto warnings = [](const std::vector<std::string>& changes) {
    return predict_one(streaming("LDG.E R2 < R4", 1U << 16U), load_gpu("V100", changes)).warnings;
  };
  CHECK(warnings({"sms=2"}).empty());
  CHECK(warnings({"clock=400 MHz"}).empty());
  CHECK_THAT(gpu_yaml(load_gpu("V100", {"sms=2"})), mentions("# Warning"));
  CHECK_THAT(joined(warnings({"sms=2", "dram.bandwidth=1 TB/s"})), mentions("cannot be reached"));
}

TEST_CASE("Each part of a die grows with what it holds") {
  const DieArea base = die_area(load_gpu("A100"));
  const auto with = [](const std::string& change) { return die_area(load_gpu("A100", {change})); };
  // The whole die has 128 SMs, 48 MiB and 6144 bits, of which the card uses 108, 40 and 5120.
  CHECK(with("gpcs=14").sms == Approx(base.sms * (128 + 108) / 128));
  CHECK(with("l2.slices=160").l2 == Approx(base.l2 * (48 + 40) / 48));
  CHECK(with("dram.channels=80").memory_interface == Approx(base.memory_interface * 11 / 6));
  CHECK(with("area.sram_scale=2").l2 == Approx(2 * base.l2));
  // 8 more lanes, and a quarter of a pass more, in each of four sub-cores.
  const Gpu::Area cost = load_gpu("A100").area;
  CHECK(with("isa.fp64.interval=2").sms - base.sms == Approx(128 * 4 * 8 * cost.fp64_lane));
  CHECK(with("isa.tensor_fp16.interval=2").sms - base.sms == Approx(128 * cost.tensor));
  CHECK(with("l1.size=1216 KiB").sms - base.sms == Approx(128 * cost.sm_sram));
}

}  // namespace
}  // namespace ppt::test

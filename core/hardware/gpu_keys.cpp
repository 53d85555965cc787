#include "core/hardware/gpu_keys.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <set>

#include "core/hardware/architecture.hpp"
#include "core/hardware/design_units.hpp"
#include "core/hardware/quantity.hpp"
#include "core/launch.hpp"

namespace ppt {
namespace {

using quantity::Range;
using enum Stage;

/// A range of sizes of which only the powers of two are possible.
struct PowersOfTwo {
  Range range;
};

/// A range of plain numbers that a file gives with this unit.
struct Amounts {
  std::string_view unit;
  Range range;
};

/// The names of an enum's members, in their order.
using Choices = std::span<const std::string_view>;

constexpr const char* kRequired = "";
constexpr double kMiB = 1U << 20U;
constexpr Range kShare{0.001, 1};
constexpr Range kFactor{0, 100};
constexpr Range kRegisters{1, 1U << 24U};
constexpr Range kOnChip{0, 64 * kMiB};
constexpr PowersOfTwo kAccess{{kSectorBytes, kLineBytes}};
constexpr PowersOfTwo kWholeLines{{kLineBytes, kMiB}};
constexpr PowersOfTwo kCacheLine{{kSectorBytes, 1024}};  // a mask of 32 bits holds its sectors
constexpr Range kWays{0, 1U << 16U};
constexpr std::array<std::string_view, 3> kReplacements{"lru", "fifo", "random"};
constexpr std::array<std::string_view, 3> kWritePolicies{"through", "back", "around"};
constexpr std::array<std::string_view, 3> kWarpPolicies{"oldest", "greedy", "round_robin"};
constexpr std::array<std::string_view, 2> kBlockPolicies{"spread", "fill"};
constexpr std::array<std::string_view, 2> kPlacements{"interleaved", "first_touch"};

template <class Row>
void each_power_key(Gpu& gpu, const Row& row) {
  constexpr Amounts kWatts{"W", {0, 1e6}};
  constexpr Amounts kVolts{"V", {0.1, 5}};
  row({"power.limit", kTiming, "0 W"}, gpu.power.limit, kWatts);
  row({"power.idle", kTiming, "17 W"}, gpu.power.idle, kWatts);
  row({"power.sm_leakage", kTiming, "0.28 W"}, gpu.power.sm_leakage, kWatts);
  row({"power.l2_leakage", kTiming, "0.56 W"}, gpu.power.l2_leakage, kWatts);
  row({"power.least_voltage", kTiming, "0.8 V"}, gpu.power.least_voltage, kVolts);
  row({"power.knee_clock", kTiming, "930 MHz"}, gpu.power.knee_clock);
  row({"power.top_voltage", kTiming, "0.93 V"}, gpu.power.top_voltage, kVolts);
  row({"power.top_clock", kTiming, "1380 MHz"}, gpu.power.top_clock);
  row({"power.least_clock", kTiming, "300 MHz"}, gpu.power.least_clock);
  row({"energy.scale", kTiming, "1"}, gpu.energy.scale, kFactor);
  const auto event = [&](Consumer consumer, const char* fallback) {
    row({"energy." + std::string(kConsumerNames[consumer]), kTiming, fallback},
        gpu.energy.picojoules[consumer], Amounts{"pJ", {0, 1e9}});
  };
  event(Consumer::kClock, "430 pJ");
  event(Consumer::kIssue, "200 pJ");
  event(Consumer::kInt, "2.7 pJ");
  event(Consumer::kFp32, "15.5 pJ");
  event(Consumer::kFp64, "34 pJ");
  event(Consumer::kFp16, "12 pJ");
  event(Consumer::kSfu, "14 pJ");
  event(Consumer::kTensor, "2 pJ");
  event(Consumer::kShared, "420 pJ");
  event(Consumer::kL1, "220 pJ");
  event(Consumer::kL2, "220 pJ");
  event(Consumer::kDram, "66 pJ");
}

/// Calls `row({name, stage, default}, member[, range])` for every key. The member's type says how
/// a value is read. A section's keys stand together, and `clock` precedes the keys that it scales.
template <class Row>
void each_key(Gpu& gpu, const Row& row) {
  row({"description", kTiming, kRequired}, gpu.description);
  row({"calibrated_on", kTiming, "none"}, gpu.calibrated_on);
  row({"architecture", kProfile, kRequired}, gpu.architecture);
  double capability = gpu.sm_version / 10.0;  // NOLINT(misc-const-correctness): `row` may write it
  row({"compute_capability", kProfile, kRequired}, capability, Range{1, 99});
  gpu.sm_version = static_cast<unsigned>(std::lround(capability * 10));
  const Architecture architecture(gpu.sm_version);
  row({"sms", kProfile, kRequired}, gpu.sms, Range{1, 4096});
  row({"clock", kTiming, kRequired}, gpu.clock);
  // The units of a design have no members, since design_units.cpp has turned them into rates.
  std::string unit;  // NOLINT(misc-const-correctness): `row` may write it
  row({"gpcs", kProfile, kUnstated}, unit);
  row({"sm.sub_cores", kProfile, kRequired}, gpu.sm.sub_cores, Range{1, 64});
  row({"sm.warps", kProfile, kRequired}, gpu.sm.warps, Range{1, 1024});
  row({"sm.blocks", kProfile, kRequired}, gpu.sm.blocks, Range{1, 1024});
  row({"sm.threads_per_block", kProfile, kRequired}, gpu.sm.threads_per_block, Range{1, 2048});
  row({"sm.registers", kProfile, kRequired}, gpu.sm.registers, kRegisters);
  row({"sm.registers_per_block", kProfile, kRequired}, gpu.sm.registers_per_block, kRegisters);
  row({"sm.registers_per_thread", kProfile, kRequired}, gpu.sm.registers_per_thread, kRegisters);
  row({"sm.register_unit", kProfile, kRequired}, gpu.sm.register_unit, kRegisters);
  row({"sm.barriers_per_block", kProfile, std::to_string(architecture.barriers_per_block)},
      gpu.sm.barriers_per_block, Range{1, kMostBarriers});
  row({"sm.register_banks", kTiming, "2"}, gpu.sm.register_banks, Range{1, kMostRegisterBanks});
  row({"sm.register_window", kTiming, "3 cycles"}, gpu.sm.register_window);
  row({"sm.scheduler", kTiming, "oldest"}, gpu.sm.scheduler, Choices(kWarpPolicies));
  row({"sm.issue_width", kTiming, "1"}, gpu.sm.issue_width, Range{1, 16});
  row({"cluster.blocks", kProfile, std::to_string(architecture.cluster_blocks)}, gpu.cluster.blocks,
      Range{0, 256});
  row({"cluster.gpc_sms", kProfile, std::to_string(architecture.gpc_sms)}, gpu.cluster.gpc_sms,
      Range{1, 4096});
  row({"cluster.latency", kTiming, "200 cycles"}, gpu.cluster.latency);
  row({"cluster.bandwidth", kTiming, "16 B/cycle"}, gpu.cluster.bandwidth);
  row({"tma.latency", kTiming, "40 cycles"}, gpu.tma.latency);
  row({"tma.copy_interval", kTiming, "16 cycles"}, gpu.tma.copy_interval);
  row({"tma.line_interval", kTiming, "1 cycles"}, gpu.tma.line_interval);
  row({"tensor.queue", kTiming, "4"}, gpu.tensor.queue, Range{1, 1024});
  row({"tensor.register_share", kTiming, "0.5"}, gpu.tensor.register_share, Range{0, 0.9});
  row({"shared.size", kProfile, kRequired}, gpu.shared.size, kOnChip);
  row({"shared.per_block", kProfile, kRequired}, gpu.shared.per_block, kOnChip);
  row({"shared.unit", kProfile, kRequired}, gpu.shared.unit, Range{1, kOnChip.most});
  row({"shared.reserved", kProfile, kRequired}, gpu.shared.reserved, kOnChip);
  row({"shared.carveouts", kProfile, kRequired}, gpu.shared.carveouts, kOnChip);
  // This latency and that of L1 are part of the cost by which blocks are sorted into classes.
  row({"shared.latency", kProfile, kRequired}, gpu.shared.latency);
  row({"shared.bandwidth", kTiming, kRequired}, gpu.shared.bandwidth);
  row({"constant.size", kProfile, "2 KiB"}, gpu.constant.size, Range{0, kMiB});
  row({"constant.line_size", kProfile, "64 B"}, gpu.constant.line_size, kAccess);
  row({"constant.address_interval", kTiming, "2 cycles"}, gpu.constant.address_interval);
  row({"constant.miss_interval", kTiming, "13.5 cycles"}, gpu.constant.miss_interval);
  row({"constant.miss_latency", kTiming, "79 cycles"}, gpu.constant.miss_latency);
  row({"instructions.size", kTiming, "128 KiB"}, gpu.instructions.size, kOnChip);
  row({"instructions.line_interval", kTiming, "16 cycles"}, gpu.instructions.line_interval);
  row({"instructions.prefetched_lines", kTiming, "0"}, gpu.instructions.prefetched_lines,
      Range{0, 4096});
  row({"instructions.miss_latency", kTiming, "120 cycles"}, gpu.instructions.miss_latency);
  row({"l1.size", kProfile, kRequired}, gpu.l1.size, kOnChip);
  row({"l1.unified", kProfile, kRequired}, gpu.l1.unified);
  row({"l1.usable", kProfile, kRequired}, gpu.l1.usable, kShare);
  row({"l1.caches_global", kProfile, kRequired}, gpu.l1.caches_global);
  row({"l1.merges_stores", kProfile, "false"}, gpu.l1.merges_stores);
  row({"l1.merged_lines", kProfile, "4"}, gpu.l1.merged_lines, Range{1, kWarpSize});
  row({"l1.latency", kProfile, kRequired}, gpu.l1.latency);
  row({"l1.bandwidth", kTiming, kRequired}, gpu.l1.bandwidth);
  row({"l1.tags_per_cycle", kProfile, kRequired}, gpu.l1.tags_per_cycle, Range{1, 128});
  row({"l1.misses_in_flight", kTiming, kRequired}, gpu.l1.misses_in_flight, Range{1, 1e9});
  row({"l1.ways", kProfile, "0"}, gpu.l1.organisation.ways, kWays);
  row({"l1.line_size", kProfile, "128 B"}, gpu.l1.organisation.line_size, kCacheLine);
  row({"l1.sector_size", kProfile, "32 B"}, gpu.l1.organisation.sector_size, kCacheLine);
  row({"l1.replacement", kProfile, "lru"}, gpu.l1.organisation.replacement, Choices(kReplacements));
  row({"l1.write_policy", kProfile, "through"}, gpu.l1.organisation.write_policy,
      Choices(kWritePolicies));
  row({"l2.size", kProfile, kRequired}, gpu.l2.size, Range{0, 2048 * kMiB});
  row({"l2.usable", kProfile, kRequired}, gpu.l2.usable, kShare);
  row({"l2.partitions", kProfile, kRequired}, gpu.l2.partitions, Range{1, 1024});
  row({"l2.slices", kProfile, kUnstated}, unit);
  row({"l2.clock", kTiming, kUnstated}, unit);
  row({"l2.ways", kProfile, "0"}, gpu.l2.organisation.ways, kWays);
  row({"l2.line_size", kProfile, "128 B"}, gpu.l2.organisation.line_size, kCacheLine);
  row({"l2.sector_size", kProfile, "32 B"}, gpu.l2.organisation.sector_size, kCacheLine);
  row({"l2.replacement", kProfile, "lru"}, gpu.l2.organisation.replacement, Choices(kReplacements));
  row({"l2.write_policy", kProfile, "back"}, gpu.l2.organisation.write_policy,
      Choices(kWritePolicies));
  row({"l2.latency", kTiming, kRequired}, gpu.l2.latency);
  row({"l2.far_latency", kTiming, kRequired}, gpu.l2.far_latency);
  row({"l2.bandwidth", kTiming, kRequired}, gpu.l2.bandwidth);
  row({"l2.sm_bandwidth", kTiming, kRequired}, gpu.l2.sm_bandwidth);
  row({"l2.write_share", kTiming, "0.5"}, gpu.l2.write_share, kShare);
  row({"l2.partial_write_cost", kTiming, "0"}, gpu.l2.partial_write_cost, kFactor);
  row({"l2.partial_update_cost", kTiming, "0"}, gpu.l2.partial_update_cost, kFactor);
  row({"l2.dirty_share", kProfile, "1"}, gpu.l2.dirty_share, kShare);
  row({"l2.access_size", kProfile, "32 B"}, gpu.l2.access_size, kAccess);
  row({"l2.slice_interval", kTiming, "1 cycles"}, gpu.l2.slice_interval);
  row({"l2.interleave", kProfile, "512 B"}, gpu.l2.interleave, kWholeLines);
  row({"l2.burst_credit", kTiming, "50 cycles"}, gpu.l2.burst_credit);
  row({"l2.atomic_interval", kTiming, kRequired}, gpu.l2.atomic_interval);
  row({"l2.float_atomic_interval", kTiming, "3.5 cycles"}, gpu.l2.float_atomic_interval);
  row({"l2.double_atomic_cost", kTiming, "2"}, gpu.l2.double_atomic_cost, Range{1, 100});
  row({"tlb.reach", kProfile, "8 GiB"}, gpu.tlb.reach, Range{4096, 4 * kMiB * kMiB});
  row({"tlb.entry_size", kProfile, "32 MiB"}, gpu.tlb.entry_size, PowersOfTwo{{4096, 1024 * kMiB}});
  row({"tlb.miss_latency", kTiming, "75 ns"}, gpu.tlb.miss_latency);
  row({"dram.size", kTiming, "16 GiB"}, gpu.dram.size, Range{kMiB, 4 * kMiB * kMiB});
  row({"dram.bus_width", kTiming, "4096"}, gpu.dram.bus_width, Range{8, 1U << 20U});
  row({"dram.channels", kProfile, kUnstated}, unit);
  row({"dram.clock", kTiming, kUnstated}, unit);
  row({"dram.bandwidth", kTiming, kRequired}, gpu.dram.bandwidth);
  row({"dram.efficiency", kTiming, kRequired}, gpu.dram.efficiency, kShare);
  row({"dram.scattered_efficiency", kTiming, kRequired}, gpu.dram.scattered_efficiency, kShare);
  row({"dram.line_write_size", kTiming, "128 B"}, gpu.dram.line_write_size, Range{0, 4096});
  row({"dram.turnaround", kTiming, "0"}, gpu.dram.turnaround, Range{0, 1});
  row({"dram.latency", kTiming, kRequired}, gpu.dram.latency);
  row({"dram.latency_spread", kTiming, "0.1"}, gpu.dram.latency_spread, Range{0, 1});
  row({"dram.queue_latency", kTiming, "28 ns"}, gpu.dram.queue_latency);
  row({"dram.write_batch", kTiming, "14"}, gpu.dram.write_batch, Range{0, 1000});
  row({"dram.burst_credit", kTiming, "1000 cycles"}, gpu.dram.burst_credit);
  row({"dram.banks", kProfile, "1024"}, gpu.dram.banks, Range{1, 1U << 16U});
  row({"dram.row_size", kProfile, "512 B"}, gpu.dram.row_size, kWholeLines);
  row({"dram.access_size", kProfile, kRequired}, gpu.dram.access_size, kAccess);
  row({"dram.partial_write_reads", kProfile, kRequired}, gpu.dram.partial_write_reads);
  row({"dram.check_share", kTiming, "0"}, gpu.dram.check_share, Range{0, 1});
  row({"crossbar.width", kTiming, kUnstated}, unit);
  row({"dies.count", kProfile, "1"}, gpu.dies.count, Range{1, 64});
  row({"dies.bandwidth", kTiming, "10 TB/s"}, gpu.dies.bandwidth);
  row({"dies.latency", kTiming, "100 ns"}, gpu.dies.latency);
  row({"dies.placement", kProfile, "interleaved"}, gpu.dies.placement, Choices(kPlacements));
  row({"dies.page_size", kProfile, "4 KiB"}, gpu.dies.page_size,
      PowersOfTwo{{kLineBytes, 1024 * kMiB}});
  row({"host.pinned_bandwidth", kTiming, "12 GB/s"}, gpu.host.pinned_bandwidth);
  row({"host.pageable_bandwidth", kTiming, "10 GB/s"}, gpu.host.pageable_bandwidth);
  row({"host.latency", kTiming, "6 us"}, gpu.host.latency);
  row({"host.copy_engines", kTiming, "2"}, gpu.host.copy_engines, Range{1, 2});
  row({"host.duplex", kTiming, "0.72"}, gpu.host.duplex, Range{0.5, 1});
  row({"host.access_latency", kTiming, "650 ns"}, gpu.host.access_latency);
  row({"host.packet_header", kTiming, "24 B"}, gpu.host.packet_header, Range{0, 4096});
  row({"host.coherent", kTiming, "false"}, gpu.host.coherent);
  row({"managed.fault_latency", kTiming, "39 us"}, gpu.managed.fault_latency);
  row({"managed.faults_per_group", kTiming, "4"}, gpu.managed.faults_per_group, Range{1, 4096});
  row({"managed.host_fault_latency", kTiming, "39 us"}, gpu.managed.host_fault_latency);
  row({"launch.isolated", kTiming, kRequired}, gpu.launch.isolated);
  row({"launch.stream", kTiming, kRequired}, gpu.launch.stream);
  row({"launch.gap", kTiming, kRequired}, gpu.launch.gap);
  row({"launch.synchronize", kTiming, "5.6 us"}, gpu.launch.synchronize);
  row({"launch.graph", kTiming, "2.5 us"}, gpu.launch.graph);
  row({"launch.graph_node", kTiming, "0.8 us"}, gpu.launch.graph_node);
  row({"launch.queue", kTiming, "1024"}, gpu.launch.queue, Range{1, 1U << 16U});
  row({"launch.concurrent_kernels", kTiming, std::to_string(architecture.resident_grids)},
      gpu.launch.concurrent_kernels, Range{1, 4096});
  row({"launch.block_interval", kTiming, kRequired}, gpu.launch.block_interval);
  row({"launch.warp_interval", kTiming, kRequired}, gpu.launch.warp_interval);
  row({"launch.block_latency", kTiming, kRequired}, gpu.launch.block_latency);
  constexpr Amounts kArea{"mm2", {0, 1e4}};
  row({"area.logic_scale", kTiming, "1"}, gpu.area.logic_scale, Range{0.001, 1000});
  row({"area.sram_scale", kTiming, "1"}, gpu.area.sram_scale, Range{0.001, 1000});
  row({"area.sub_core", kTiming, "0.527 mm2"}, gpu.area.sub_core, kArea);
  row({"area.fp32_lane", kTiming, "0.0015 mm2"}, gpu.area.fp32_lane, kArea);
  row({"area.fp64_lane", kTiming, "0.0075 mm2"}, gpu.area.fp64_lane, kArea);
  row({"area.tensor", kTiming, "0.28 mm2"}, gpu.area.tensor, kArea);
  row({"area.sm_sram", kTiming, "2.4 mm2"}, gpu.area.sm_sram, kArea);
  row({"area.l2", kTiming, "2.53 mm2"}, gpu.area.l2, kArea);
  row({"area.memory_interface", kTiming, "0.472 mm2"}, gpu.area.memory_interface, kArea);
  row({"area.other", kTiming, "61 mm2"}, gpu.area.other, kArea);
  row({"area.spare_sms", kTiming, "0"}, gpu.area.spare_sms, Range{0, 4096});
  row({"area.spare_l2", kTiming, "0 B"}, gpu.area.spare_l2, Range{0, 2048 * kMiB});
  row({"area.spare_bus_width", kTiming, "0"}, gpu.area.spare_bus_width, Range{0, 1U << 20U});
  row({"launch.block_scheduler", kProfile, "spread"}, gpu.launch.block_scheduler,
      Choices(kBlockPolicies));
  row({"cublas.startup_trips", kTiming, "5"}, gpu.cublas.startup_trips, kFactor);
  row({"cublas.fill_trips", kTiming, "4"}, gpu.cublas.fill_trips, kFactor);
  row({"cublas.stages", kTiming, "3"}, gpu.cublas.stages, Range{1, 64});
  row({"cublas.short_run_penalty", kTiming, "0.5"}, gpu.cublas.short_run_penalty, kFactor);
  row({"cublas.tensor_step", kTiming, "64 B"}, gpu.cublas.tensor_step, Range{1, 4096});
  row({"cublas.lane_step", kTiming, "32 B"}, gpu.cublas.lane_step, Range{1, 4096});
  row({"cublas.resident_blocks", kTiming, "8"}, gpu.cublas.resident_blocks, Range{1, 1024});
  row({"cublas.shortest_split", kTiming, "64"}, gpu.cublas.shortest_split, Range{1, 1e6});
  row({"cublas.solved_rows", kTiming, "128"}, gpu.cublas.solved_rows, Range{1, 1e6});
  each_power_key(gpu, row);
}

/// Reads each member in the way that its type asks for.
class MemberReader {
 public:
  MemberReader(Gpu& gpu, const std::string& source) : gpu_(gpu), source_(source) {}

  template <class Member, class... Bounds>
  void operator()(const GpuKey& key, Member& member, Bounds... bounds) const {
    read(setting_of(key), member, bounds...);
  }

 private:
  [[nodiscard]] const Setting& setting_of(const GpuKey& key) const {
    // Settings that were copied from another GPU may hold the defaults of another architecture.
    const auto found = gpu_.settings.find(key.name);
    if (found != gpu_.settings.end() && found->second.place != kPlaceOfDefaults)
      return found->second;
    if (key.fallback.empty()) {
      throw Error(source_,
                  key.name + ": missing; give it, or start from another GPU with 'base: NAME'");
    }
    return gpu_.settings[key.name] = {
               .key = key.name, .text = key.fallback, .place = kPlaceOfDefaults};
  }

  static void read(const Setting& from, std::string& to) { to = from.text; }
  static void read(const Setting& from, bool& to) { to = quantity::flag(from); }
  static void read(const Setting& from, Hertz& to) { to = quantity::frequency(from); }
  void read(const Setting& from, Cycles& to) const { to = quantity::duration(from, gpu_.clock); }
  void read(const Setting& from, Bandwidth& to) const {
    to = quantity::bandwidth(from, gpu_.clock);
  }
  static void read(const Setting& from, double& to, Range range) {
    to = quantity::number(from, range);
  }
  static void read(const Setting& from, double& to, Amounts amounts) {
    to = quantity::amount(from, amounts.unit, amounts.range);
  }
  template <class Enum>
    requires std::is_enum_v<Enum>
  static void read(const Setting& from, Enum& to, Choices names) {
    to = static_cast<Enum>(quantity::choice(from, names));
  }
  static void read(const Setting& from, unsigned& to, Range range) {
    to = quantity::count(from, range);
  }
  static void read(const Setting& from, Bytes& to, Range range) {
    to = quantity::size(from, range);
  }
  static void read(const Setting& from, std::vector<Bytes>& to, Range range) {
    to = quantity::sizes(from, range);
  }
  /// A sweep may step over the sizes in between, so they make a design impossible and are no error.
  static void read(const Setting& from, Bytes& to, PowersOfTwo sizes) {
    to = quantity::size(from, sizes.range);
    if (std::has_single_bit(to.value)) return;
    const std::uint64_t below = std::bit_floor(to.value);
    throw ImpossibleGpu(from.error(fmt::format("expected {} B or {} B, the nearest powers of two",
                                               below, 2 * below))
                            .what());
  }

  Gpu& gpu_;
  const std::string& source_;
};

}  // namespace

std::vector<GpuKey> gpu_key_rows(unsigned sm_version) {
  std::vector<GpuKey> keys;
  Gpu blank;
  blank.sm_version = sm_version;
  each_key(blank, [&](const GpuKey& key, const auto&...) { keys.push_back(key); });
  return keys;
}

const std::vector<std::string>& gpu_keys() {
  static const std::vector<std::string> kNames = [] {
    std::vector<std::string> names;
    for (const GpuKey& key : gpu_key_rows(0)) names.push_back(key.name);
    return names;
  }();
  return kNames;
}

bool is_timing_only(std::string_view key) {
  static const auto kNames = [] {
    std::set<std::string, std::less<>> names;
    for (const GpuKey& row : gpu_key_rows(0)) {
      if (row.stage == kTiming) names.insert(row.name);
    }
    return names;
  }();
  return kNames.contains(key);
}

void read_keys(Gpu& gpu, const std::string& source) { each_key(gpu, MemberReader(gpu, source)); }

}  // namespace ppt

#include "engine/kernel_prediction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "analysis/roofline.hpp"
#include "compute_model/energy/activity.hpp"
#include "compute_model/memory/page_faults.hpp"
#include "compute_model/timing.hpp"
#include "core/hardware/power.hpp"
#include "core/isa/prefetch.hpp"
#include "core/kept_launch.hpp"
#include "engine/caveats.hpp"
#include "engine/uncertainty.hpp"

namespace ppt {
namespace {

Counts total_of(const Profile& profile, std::initializer_list<Action> actions) {
  return profile.total([&](const Opcode& opcode) {
    return std::ranges::count(actions, opcode.action) > 0 && !is_prefetch(opcode);
  });
}

MemoryTraffic::Accesses local_part(const Counts& counts) {
  return {counts[Count::kLocalRequests],
          {counts[Count::kLocalSectors]},
          {counts[Count::kLocalL2Sectors]}};
}

MemoryTraffic::Accesses global_part(const Counts& counts) {
  const MemoryTraffic::Accesses local = local_part(counts);
  return {counts[Count::kRequests] - local.requests,
          Sectors{counts[Count::kSectors]} - local.sectors,
          Sectors{counts[Count::kL2Sectors]} - local.l2_sectors};
}

double global_hit_rate(const Counts& counts) {
  return ratio(counts[Count::kL1Hits] - counts[Count::kLocalL1Hits],
               global_part(counts).sectors.value);
}

/// Where ECC's check bits lie among the data, a stream moves `dram.check_share` more, and an access
/// to another row at least a sector more. `dram.efficiency` includes their time.
Sectors with_check_bits(Sectors data, std::uint64_t rows, const Gpu::Dram& dram) {
  if (dram.check_share == 0) return data;
  const auto of_stream =
      static_cast<std::uint64_t>(static_cast<double>(data.value) * dram.check_share);
  return data + Sectors{std::max(of_stream, rows)};
}

void warn_of_untimed_faults(const Paging& paging, LaunchMode launch, KernelPrediction& kernel) {
  if (launch != LaunchMode::kIsolated || paging == Paging{}) return;
  kernel.warnings.emplace_back(
      "its faults on managed pages take no time, as under Nsight Compute; --launch stream has "
      "them");
}

MemoryTraffic traffic_of(const Profile& profile, const Gpu::Dram& dram) {
  const Counts all = profile.total();
  const Counts reads = total_of(profile, {Action::kLoad, Action::kAsyncCopy});
  const Counts writes = total_of(profile, {Action::kStore});
  MemoryTraffic traffic;
  traffic.reads = global_part(reads);
  traffic.writes = global_part(writes);
  traffic.atomics = global_part(total_of(profile, {Action::kAtomic}));
  traffic.reductions = global_part(total_of(profile, {Action::kReduce}));
  traffic.local_reads = local_part(reads);
  traffic.local_writes = local_part(writes);
  traffic.l1_hit_rate = global_hit_rate(reads);
  traffic.l1_global_hit_rate = global_hit_rate(all);
  traffic.l1_unified_hit_rate = ratio(all[Count::kL1Hits], all[Count::kSectors]);
  traffic.l2_hit_rate =
      ratio(all[Count::kL2Sectors] - all[Count::kL2Misses], all[Count::kL2Sectors]);
  traffic.dram_reads = with_check_bits(Sectors{all[Count::kDramSectors]} + profile.fill_reads,
                                       all[Count::kDramRows], dram);
  traffic.dram_writes = with_check_bits(profile.written_back, 0, dram);
  traffic.host_reads = {all[Count::kHostReadSectors]};
  traffic.host_writes = {all[Count::kHostWriteSectors]};
  traffic.shared_requests = all[Count::kSharedRequests];
  if (profile.kernel.has_shared_addresses) traffic.bank_conflicts = all[Count::kSharedConflicts];
  traffic.dropped_addresses = all[Count::kDroppedAddresses];
  traffic.l1_reuse = profile.l1_reuse;
  traffic.l2_reuse = profile.l2_reuse;
  return traffic;
}

/// `gpu` need not be at the kernel's `clock`.
Workload workload_of(const Profile& profile, const Gpu& gpu, Hertz clock) {
  const Roofline roofline = roofline_of(profile, gpu);
  return {.flops = roofline.flops,
          .arithmetic_us =
              roofline.unit == "inst" ? 0 : roofline.work.seconds() * 1e6 * (gpu.clock / clock),
          .dram_us = roofline.dram.seconds() * 1e6};
}

/// The figures that follow from the timing and the warnings.
void derive_rates(const Gpu& gpu, KernelPrediction& kernel) {
  kernel.time_us = ratio(kernel.timing.cycles, kernel.clock.value / 1e6);
  kernel.uncertainty = uncertainty_of(kernel, gpu);
  kernel.ipc = ratio(kernel.warp_instructions,
                     std::reduce(kernel.timing.sm_cycles.begin(), kernel.timing.sm_cycles.end()));
}

/// The part of a prediction that depends on the clock.
struct TimedKernel {
  Hertz clock;
  Timing timing;
  Draw draw;
};

TimedKernel time_within_power_limit(const Profile& profile, const Gpu& gpu, LaunchMode launch) {
  const auto time = [&](const Gpu& clocked) {
    const double cycles_per_us = clocked.clock.value / 1e6;
    TimedKernel timed{clocked.clock, time_without_faults(profile, clocked, launch), {}};
    const double time_us = ratio(timed.timing.cycles, cycles_per_us);
    timed.draw = {energy_of(activity_of(profile, timed.timing, clocked), time_us, clocked), time_us,
                  clocked.launch.gap.value / cycles_per_us};
    return timed;
  };
  return within_power_limit(gpu, launch, time, [](const TimedKernel& timed) { return timed.draw; });
}

}  // namespace

KernelPrediction predict_kernel(const Profile& profile, const Gpu& gpu, LaunchMode launch) {
  const Counts all = profile.total();
  KernelPrediction kernel;
  kernel.id = profile.kernel.id;
  kernel.name = profile.kernel.name;
  kernel.stream = profile.kernel.stream;
  kernel.isa = profile.kernel.isa;
  kernel.code_digest = profile.kernel.code_digest;
  kernel.code_length = profile.instructions.size();
  kernel.shape = profile.kernel.shape;
  kernel.blocks_seen = profile.blocks_seen;
  kernel.confidence = profile.confidence;
  kernel.occupancy = occupancy_of(kernel.shape, gpu);
  TimedKernel timed = time_within_power_limit(profile, gpu, launch);
  kernel.clock = timed.clock;
  kernel.timing = std::move(timed.timing);
  kernel.energy = timed.draw.energy;
  if (launch == LaunchMode::kStream) kernel.gap_us = timed.draw.gap_us;
  kernel.warp_instructions = all[Count::kExecutions];
  kernel.thread_instructions = all[Count::kLanes];
  kernel.memory = traffic_of(profile, gpu.dram);
  kernel.workload = workload_of(profile, gpu, kernel.clock);
  kernel.unknown_opcodes = profile.unknown_opcodes;
  kernel.warnings = warnings_about(profile, gpu);
  kernel.notes = notes_about(profile, launch);
  if (kernel.clock.value < gpu.clock.value) {
    kernel.notes.push_back(
        fmt::format("the power limit of {:g} W lowers the clock to {:g} MHz under sustained load",
                    gpu.power.limit, kernel.clock.value / 1e6));
  }
  derive_rates(gpu, kernel);
  add_paging(profile.paging, gpu, launch, kernel);
  return kernel;
}

void add_paging(const Paging& paging, const Gpu& gpu, LaunchMode launch, KernelPrediction& kernel) {
  if (paging == Paging{}) return;
  const Gpu clocked = at_clock(gpu, kernel.clock);
  const std::uint64_t cycles_before = kernel.timing.cycles;
  add_page_faults(paging, clocked, launch, kernel.timing);
  const double waited_us = ratio(kernel.timing.cycles - cycles_before, kernel.clock.value / 1e6);
  kernel.energy.joules += energy_of({}, waited_us, clocked).joules;
  warn_of_untimed_faults(paging, launch, kernel);
  kernel.memory.paging = paging;
  derive_rates(gpu, kernel);
  if (!kernel.kept) return;
  kernel.kept = std::make_shared<KeptLaunch>(*kernel.kept);  // as repeats of a launch share theirs
  kernel.kept->profile.paging = paging;
}

Prediction empty_prediction(const Gpu& gpu, Isa isa, Granularity granularity, LaunchMode launch) {
  Prediction prediction;
  prediction.gpu = gpu.name;
  prediction.clock = gpu.clock;
  prediction.isa = isa;
  prediction.granularity = granularity;
  prediction.launch = launch;
  return prediction;
}

}  // namespace ppt

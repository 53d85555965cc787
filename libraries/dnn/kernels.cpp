#include "libraries/dnn/kernels.hpp"

#include "libraries/blas/cost_energy.hpp"

namespace ppt::dnn {

using blas::Cost;
using blas::Residence;

Residence Kernels::residence(double footprint) const {
  const bool is_warm = launch_ == LaunchMode::kStream || !costs_.empty();
  if (is_warm && footprint <= blas::l2_capacity(*gpu_))
    return {footprint, true, gpu_->l2.latency.value, Cause::kL2Latency};
  return {footprint, false, (gpu_->l2.far_latency + gpu_->dram.latency).value, Cause::kDramLatency};
}

Cost Kernels::streamed(double traffic, double footprint) const {
  const Residence found = residence(footprint);
  Cost cost{.fixed = blas::startup(*gpu_), .serial = 2 * found.trip, .demands = {}};
  if (found.in_l2) {
    cost.demands[Cause::kL2Bandwidth] =
        traffic / std::min(gpu_->l2.bandwidth, gpu_->l2.sm_bandwidth * gpu_->sms).value;
  } else {
    cost.demands[Cause::kDramBandwidth] = traffic / blas::dram_rate(*gpu_);
  }
  return cost;
}

CallEstimate Kernels::estimate(double peak_cycles) const {
  // Nine in ten of the held-out shapes in docs/cudnn.md are at most 50% off, and most are too fast.
  constexpr double kUncertainty = 2;
  const bool in_stream = launch_ == LaunchMode::kStream;
  const Gpu::LaunchCosts& launch = gpu_->launch;
  const double launches =
      (in_stream ? launch.stream : launch.isolated).value +
      (static_cast<double>(costs_.size() - 1) * (launch.gap + launch.stream).value);
  const double gap = in_stream ? launch.gap.value : 0;
  Cost sum{.fixed = launches, .serial = 0, .demands = {}};
  double cycles = launches;
  Activity activity;
  for (const Cost& kernel : costs_) {
    cycles += kernel.total();
    sum.fixed += kernel.fixed;
    activity += blas::activity_of(kernel, *gpu_);
    for (const Cause cause : members<Cause>()) sum.demands[cause] += kernel.demands[cause];
  }
  const Cause limit_of_work = sum.heaviest();
  sum.demands[Cause::kLaunch] = sum.fixed + gap;
  cycles = std::round(cycles);
  const double cycles_per_us = gpu_->clock.value / 1e6;
  return {.cycles = static_cast<std::uint64_t>(cycles),
          .launch_cycles = static_cast<std::uint64_t>(sum.fixed),
          .time_us = cycles / cycles_per_us,
          .uncertainty = kUncertainty,
          .gap_us = gap / cycles_per_us,
          .limit = sum.heaviest(),
          .limit_of_work = limit_of_work,
          .peak_us = peak_cycles / cycles_per_us,
          .sm_share = std::ranges::max(costs_, {}, &Cost::total).sm_share,
          .dram_us = sum.demands[Cause::kDramBandwidth] / cycles_per_us,
          .clock = gpu_->clock,
          .energy = energy_of(activity, cycles / cycles_per_us, *gpu_)};
}

}  // namespace ppt::dnn

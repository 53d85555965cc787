#include "engine/advice/program_advice.hpp"

#include <cmath>
#include <map>

#include "engine/advice/thresholds.hpp"

namespace ppt {
namespace {

using enum ProgramAdvice::Kind;

/// A graph's own launch costs as much as a few of its nodes save.
constexpr std::uint64_t kFewestInGraph = 10;
/// The usual number of parts, and of streams, in a pipeline of copies and kernels.
constexpr double kParts = 4;

double us(Cycles cycles, const Gpu& gpu) { return cycles.value / gpu.clock.value * 1e6; }

/// What one pass over the launches finds.
class Launches {
 public:
  Launches(const Explained& explained, const LaunchLog& log) {
    for (const Explanation& kernel : explained.kernels)
      slowest_[kernel.slowest->identity()] = kernel.slowest;
    log.each([&](const Launched& work) {
      if (work.kernel != nullptr) return add(*work.kernel);
      const CallEstimate& call = work.call->estimate;
      add_time(work.call->span, call.gap_us, ratio(call.launch_cycles, call.clock.value / 1e6));
      last_ = nullptr;
    });
  }

  using Pair = std::pair<const KernelPrediction*, const KernelPrediction*>;
  struct Fusion {
    std::uint64_t launches = 0;
    double saved_us = 0;
  };

  double busy_us = 0;          ///< with the gaps
  std::uint64_t queued = 0;    ///< those that follow another after just the gap of a queued launch
  double queued_costs_us = 0;  ///< their gaps and fixed costs
  std::map<Pair, Fusion> fusions;

 private:
  /// Returns whether the launch is a queued one.
  bool add_time(const std::optional<TimeSpan>& span, double gap_us, double launch_us) {
    if (!span) return false;
    const bool is_queued = std::abs(span->start_us - end_us_ - gap_us) < 0.01 * gap_us;
    busy_us += span->end_us - span->start_us + gap_us;
    end_us_ = span->end_us;
    queued += is_queued ? 1 : 0;
    queued_costs_us += is_queued ? gap_us + launch_us : 0;
    return is_queued;
  }

  /// Two kernels are likely to work on the same elements if they have as many threads.
  void add(const KernelPrediction& kernel) {
    const KernelPrediction* const own = slowest_.at(kernel.identity());
    const std::uint64_t threads = kernel.shape.blocks * kernel.shape.threads;
    const double launch_us = ratio(kernel.timing.stack[Cause::kLaunch], kernel.clock.value / 1e6);
    const bool is_queued = add_time(kernel.span, kernel.gap_us.value_or(0), launch_us);
    if (!is_queued || last_ == nullptr || last_ == own || threads != last_threads_) {
      last_ = own;
      last_threads_ = threads;
      return;
    }
    Fusion& fusion = fusions[{last_, own}];
    ++fusion.launches;
    fusion.saved_us += kernel.gap_us.value_or(0) + launch_us;
    last_ = nullptr;
  }

  std::map<KernelIdentity, const KernelPrediction*> slowest_;
  const KernelPrediction* last_ = nullptr;  // the slowest launch of the kernel that came last
  std::uint64_t last_threads_ = 0;
  double end_us_ = 0;
};

/// Empty unless copies and a few kernels run one after another. Many kernels between two copies
/// mostly depend on all of each other's results.
std::optional<double> time_with_overlap(const Prediction& prediction, const LaunchLog& log,
                                        double work_us, const Gpu& gpu) {
  const TransferTotal& in = prediction.transfers[Transfer::Direction::kToDevice];
  const TransferTotal& out = prediction.transfers[Transfer::Direction::kToHost];
  const double now_us = in.time_us + work_us + out.time_us;
  if (log.size > in.count + out.count || now_us > 1.01 * prediction.elapsed_us())
    return std::nullopt;
  const auto pinned_us = [&](const TransferTotal& copies) {
    return us(Cycles{ratio(copies.size.value, gpu.host.pinned_bandwidth.value)} +
                  (gpu.host.latency * kParts * static_cast<double>(copies.count)),
              gpu);
  };
  const double in_us = pinned_us(in);
  const double out_us = pinned_us(out);
  const double kernels_us = work_us + ((kParts - 1) * static_cast<double>(log.size) *
                                       us(gpu.launch.stream + gpu.launch.gap, gpu));
  const double link_us = (in_us + out_us) * (gpu.host.copy_engines > 1 ? 0.5 / gpu.host.duplex : 1);
  // With less work than that, the gain would only be that of pinned memory.
  if (work_us < threshold::kLeastAdvisedShare * (in_us + out_us)) return std::nullopt;
  // The first part has to arrive and the last to leave, while the slowest stage sets the pace.
  const double pace_us = std::max({in_us, kernels_us, out_us, link_us});
  return prediction.elapsed_us() - now_us + pace_us +
         ((in_us + kernels_us + out_us - pace_us) / kParts);
}

}  // namespace

std::vector<ProgramAdvice> advice_on_program(const Explained& explained, const LaunchLog& log,
                                             const Gpu& gpu) {
  const Prediction& prediction = *explained.prediction;
  if (prediction.launch != LaunchMode::kStream || log.size == 0) return {};
  const Launches launches(explained, log);
  const double now_us = prediction.elapsed_us();
  std::vector<ProgramAdvice> advice;
  if (launches.queued >= kFewestInGraph) {
    const double in_graph_us =
        us((gpu.launch.graph_node * static_cast<double>(launches.queued)) + gpu.launch.graph, gpu);
    advice.push_back(
        {kGraph, launches.queued, {}, now_us - launches.queued_costs_us + in_graph_us});
  }
  // Of equal savings the earlier kernels' is taken, since the map's order is that of addresses.
  const auto best = std::ranges::max_element(launches.fusions, {}, [](const auto& entry) {
    return std::tuple(entry.second.saved_us, ~entry.first.first->id, ~entry.first.second->id);
  });
  if (best != launches.fusions.end())
    advice.push_back({kFuse,
                      best->second.launches,
                      {best->first.first, best->first.second},
                      now_us - best->second.saved_us});
  if (const auto time_us = time_with_overlap(prediction, log, launches.busy_us, gpu))
    advice.push_back({kOverlapCopies, log.size, {}, *time_us});
  std::erase_if(advice, [&](const ProgramAdvice& one) {
    return now_us < threshold::kLeastGainOfRewrite * one.elapsed_us;
  });
  std::ranges::stable_sort(advice, {}, &ProgramAdvice::elapsed_us);
  return advice;
}

}  // namespace ppt

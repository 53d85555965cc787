#include "engine/sweep/worker.hpp"

#include <algorithm>

#include "core/hardware/die_area.hpp"
#include "core/hardware/power.hpp"
#include "core/support/temporary.hpp"
#include "engine/caveats.hpp"
#include "trace/formats/kept_traces.hpp"

namespace ppt {
namespace {

/// By how much the kernel and its gap make the application longer. `all_ended_us` is the end of all
/// earlier kernels, and moves on to include this one.
double added_time_us(const KernelPrediction& kernel, double& all_ended_us) {
  if (!kernel.span) return kernel.time_us;
  const double from_us = std::max(all_ended_us, kernel.span->start_us - kernel.gap_us.value_or(0));
  all_ended_us = std::max(all_ended_us, kernel.span->end_us);
  return all_ended_us - from_us;
}

/// The board idles through a gap, and only once through the time in which kernels overlap.
void add_figures(const KernelPrediction& kernel, double added_us, const Gpu& gpu,
                 TaskResult& result) {
  result.energy_j +=
      kernel.energy.total_j() + energy_of({}, added_us - kernel.time_us, gpu).total_j();
  for (const Cause cause : members<Cause>())
    result.causes.stack_us[cause] +=
        kernel.time_us * ratio(kernel.timing.stack[cause], kernel.timing.cycles);
  result.causes.stack_us[Cause::kLaunch] += kernel.gap_us.value_or(0);
  result.causes.limited_us[kernel.timing.bottleneck] += kernel.time_us;
}

constexpr std::size_t kTasksPerThread = 4;

std::string failure(const std::exception& error) {
  return TaskResult{.rows = {{.kernel = {}, .error = error.what(), .cells = {}}}, .warnings = {}}
      .encode();
}

std::string ruled_out() {
  return TaskResult{.rows = {{}}, .warnings = {}, .is_ruled_out = true}.encode();
}

}  // namespace

void SweepWorker::enter(std::size_t unit) {
  if (unit_ == unit) return;
  unit_ = unit;
  profiled_ = {};
  kernels_ = tasks_.units[unit].kernels;
  if (tasks_.designs.groups() == 1) return;
  const bool whole = tasks_.options.granularity == Granularity::kEveryBlock;
  kernels_ = keep_traces(std::move(kernels_), whole ? Reading::kEveryBlock : Reading::kSamples);
}

void SweepWorker::adopt(std::size_t task, ProfiledApp profiled) {
  enter(tasks_.unit_of(task));
  profiled_ = std::move(profiled);
}

TaskResult SweepWorker::result_on(const Gpu& gpu) const {
  Prediction prediction = retime(profiled_, gpu);
  TaskResult result;
  result.area_mm2 = die_area(gpu).total();
  for (const std::string& text : profiled_.untimed.warnings) result.warnings.push_back({{}, text});
  double all_ended_us = 0;
  for (const KernelPrediction& kernel : prediction.kernels) {
    result.rows.push_back({kernel.id, "", added_time_us(kernel, all_ended_us), render_(kernel)});
    add_figures(kernel, result.rows.back().time_us, gpu, result);
    if (prediction.warnings.empty()) continue;
    for (std::string& text : merged_warnings({kernel}))
      result.warnings.push_back({kernel.id, std::move(text)});
  }
  for (KernelFailure& failed : prediction.failures) {
    // A full TMPDIR is not a result of the design, so it ends the sweep and goes into no row or
    // journal.
    if (failed.message.find(kCannotSpill) != std::string::npos)
      throw std::runtime_error(failed.message);
    result.rows.push_back({failed.id, std::move(failed.message), 0, ""});
  }
  return result;
}

std::vector<std::string> SweepWorker::work(std::span<const std::uint32_t> batch) {
  enter(tasks_.unit_of(batch.front()));
  std::size_t count = 1;
  while (count < std::min(batch.size(), pool_.size() == 1 ? 1 : kTasksPerThread * pool_.size()) &&
         tasks_.group_of(batch[count]) == tasks_.group_of(batch.front()))
    ++count;
  std::vector<std::string> results(count);
  std::vector<std::optional<Gpu>> unserved(count);
  pool_.run(count, [&](std::size_t i, std::size_t /*worker*/) {
    try {
      Gpu gpu = tasks_.gpu_of(batch[i]);
      if (tasks_.designs.conditions().excess_of(gpu) > 0) {
        results[i] = ruled_out();
      } else if (profiled_.serves(gpu)) {
        results[i] = result_on(gpu).encode();
      } else {
        unserved[i] = std::move(gpu);
      }
    } catch (const Error& error) {
      results[i] = failure(error);
    }
  });
  for (std::size_t i = 0; i < count; ++i) {
    if (!unserved[i]) continue;
    profiled_ = {};
    profiled_ = profile_app(kernels_, *unserved[i], tasks_.options);
    results[i] = result_on(*unserved[i]).encode();
    results.resize(i + 1);  // The remaining tasks can use the threads, now that there is a profile.
    break;
  }
  return results;
}

}  // namespace ppt

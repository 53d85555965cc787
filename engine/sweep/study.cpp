#include "engine/sweep/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/sweep/warnings.hpp"

namespace ppt {
namespace {

/// The page explains this many of the fastest designs, and as many more along the front.
constexpr std::size_t kShownOfEach = 6;

std::vector<ShownDesign> designs_to_show(const std::vector<DesignFigures>& figures) {
  const std::vector<std::size_t> all = fastest_designs(figures, SIZE_MAX);
  const std::vector<std::size_t> front = front_of(figures);
  std::set<std::size_t> chosen;
  for (std::size_t i = 0; i < kShownOfEach && !front.empty(); ++i)
    chosen.insert(front[i * (front.size() - 1) / (kShownOfEach - 1)]);
  for (std::size_t i = 0; i < all.size() && chosen.size() < 2 * kShownOfEach; ++i)
    chosen.insert(all[i]);
  std::vector<ShownDesign> shown;
  for (const std::size_t design : all) {
    if (chosen.contains(design)) shown.push_back({design, {}});
  }
  return shown;
}

/// Notes the errors of points as they pass.
class Failures {
 public:
  Failures(const SweepSpace& space, SweepTotals& totals) : space_(space), totals_(totals) {}

  void add(const SweepPoint& point) {
    bool has_failed = false;
    for (const SweepRow& row : point.rows) {
      if (totals_.first_failure.empty() && !row.error.empty()) {
        totals_.first_failure =
            fmt::format("{} (point {}: {})", row.error, space_.number_of(point.app, point.design),
                        describe_point(space_, point));
      }
      has_failed = has_failed || !row.error.empty();
      if (row.kernel && row.error.empty()) by_kernel_[*row.kernel].clear();
      if (row.kernel && !row.error.empty()) by_kernel_.try_emplace(*row.kernel, row.error);
    }
    if (has_failed) ++totals_.failed_points;
  }

  /// A kernel that fails on every design points to a fault in the input.
  void finish_app() {
    if (by_kernel_.empty() && totals_.errors.empty())
      totals_.errors.push_back("no design is possible; " + totals_.first_failure);
    for (const auto& [id, message] : by_kernel_) {
      if (!message.empty()) totals_.errors.push_back(fmt::format("{} (kernel {})", message, id));
    }
    by_kernel_.clear();
  }

 private:
  const SweepSpace& space_;
  SweepTotals& totals_;
  std::map<unsigned, std::string> by_kernel_;  // empty once a design has predicted it
};

void say_why_no_design(const SweepSpace& space, std::size_t ruled_out, SweepTotals& totals) {
  if (totals.failed_points == 0) {
    totals.warnings.insert(totals.warnings.begin(),
                           space.searched
                               ? "the search found no possible design that meets the conditions"
                               : "no design meets the conditions");
  } else if (ruled_out > 0) {
    totals.errors.push_back("no design that meets the conditions has a time; " +
                            totals.first_failure);
  }
}

}  // namespace

Study::Study(const SweepTasks& tasks, const SweepStore& store) : tasks_(tasks), store_(store) {
  totals_.time_us.resize(tasks.designs.space().apps.size());
  totals_.energy_j = totals_.time_us;
}

void Study::set_baseline(const SweepSpace& space, const SweepTotals& totals) {
  totals_.baseline_name = space.gpus.front();
  if (totals.failed_points > 0)
    throw Error("the baseline " + totals_.baseline_name, totals.first_failure);
  for (const std::string& warning : totals.warnings)
    totals_.warnings.push_back("the baseline: " + warning);
  totals_.baseline = static_cast<const SweepFigures&>(totals);
}

void Study::catch_up() {
  for (std::size_t design = excess_.size(); design < tasks_.designs.space().designs(); ++design) {
    add_figures(design);
    judge(design);
  }
}

void Study::add_figures(std::size_t design) {
  for (std::size_t app = 0; app < totals_.time_us.size(); ++app) {
    const TaskResult point = store_.point(app, design);
    double time_us = point.is_ruled_out ? NAN : 0;
    for (const SweepRow& row : point.rows) time_us += row.error.empty() ? row.time_us : NAN;
    totals_.time_us[app].push_back(time_us);
    totals_.energy_j[app].push_back(std::isnan(time_us) ? NAN : point.energy_j);
    if (app > 0) continue;
    totals_.area_mm2.push_back(point.area_mm2);
    totals_.is_ruled_out.push_back(point.is_ruled_out);
  }
}

void Study::judge(std::size_t design) {
  const Designs& designs = tasks_.designs;
  const std::vector<std::string>& derived_keys = designs.space().derived_keys;
  const DesignFigures figures = figures_of(totals_, design);
  const bool is_judged = designs.conditions().need_prediction() && !std::isnan(figures.time_us);
  excess_.push_back(0);
  if (!derived_keys.empty()) totals_.derived_values.emplace_back();
  if (std::isnan(figures.area_mm2) || (derived_keys.empty() && !is_judged)) return;

  const Gpu gpu = designs.gpu(design);
  for (const std::string& key : derived_keys)
    totals_.derived_values.back().push_back(gpu.settings.at(key).text);
  if (is_judged) excess_.back() = designs.conditions().excess_of(gpu, figures);
  if (excess_.back() == 0) return;
  totals_.is_ruled_out[design] = true;
  for (std::size_t app = 0; app < totals_.time_us.size(); ++app)
    totals_.time_us[app][design] = totals_.energy_j[app][design] = NAN;
}

SweepTotals Study::read(const std::function<void(const SweepPoint&)>& on_point) const {
  const SweepSpace& space = tasks_.designs.space();
  SweepTotals totals = totals_;
  totals.shown = designs_to_show(figures());
  const auto ruled_out = static_cast<std::size_t>(std::ranges::count(totals.is_ruled_out, true));
  Failures failures(space, totals);
  SweepWarnings warnings(space);
  bool is_first = true;
  for (std::size_t app = 0; app < space.apps.size(); ++app) {
    for (std::size_t design = 0; design < space.designs(); ++design) {
      if (totals.is_ruled_out[design]) continue;
      TaskResult result = store_.point(app, design);
      const SweepPoint point{app, design, std::move(result.rows), std::exchange(is_first, false)};
      for (const std::string& text : tasks_.warnings[app]) warnings.add(text, point, std::nullopt);
      for (const auto& [kernel, text] : result.warnings) warnings.add(text, point, kernel);
      failures.add(point);
      const auto shown = std::ranges::find(totals.shown, design, &ShownDesign::design);
      if (shown != totals.shown.end()) shown->by_app.push_back(result.causes);
      on_point(point);
    }
    if (ruled_out == 0 && space.designs() > 0) failures.finish_app();
  }
  const std::vector<std::string> own = warnings.texts();
  totals.warnings.insert(totals.warnings.begin(), own.begin(), own.end());
  if (totals.shown.empty() && totals.errors.empty()) say_why_no_design(space, ruled_out, totals);
  return totals;
}

}  // namespace ppt

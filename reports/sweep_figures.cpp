#include "reports/sweep_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/support/text.hpp"
#include "reports/charts.hpp"
#include "reports/format.hpp"
#include "reports/sweep_reports.hpp"

namespace ppt {
namespace {

/// As many causes as have a colour of their own. The others share one.
constexpr std::size_t kMostCauses = 6;

struct Cost {
  const char* name;
  const char* unit;
  double DesignFigures::* figure;
  double factor;
};

constexpr std::array kCosts{Cost{"area", "mm²", &DesignFigures::area_mm2, 1},
                            Cost{"power", "W", &DesignFigures::power_w, 1},
                            Cost{"energy", "mJ", &DesignFigures::energy_j, 1e3}};

std::string file_of_front(const Cost& cost) { return fmt::format("front-{}.svg", cost.name); }
std::string file_of_stacks(std::size_t app) { return fmt::format("stacks-{}.svg", app + 1); }

/// What tells the designs apart, such as "64 / 20MiB"; with no design, "sms / l2.size".
std::string label_of(const SweepSpace& space, std::optional<std::size_t> design) {
  std::vector<std::string> parts;
  if (space.gpus.size() > 1 || space.keys.empty())
    parts.push_back(design ? space.gpus[space.gpu_of(*design)] : "gpu");
  for (std::size_t key = 0; key < space.keys.size(); ++key)
    parts.push_back(design ? space.value(*design, key) : space.keys[key].name);
  return fmt::format("{}", fmt::join(parts, " / "));
}

Chart front_chart(const SweepSpace& space, const SweepTotals& totals,
                  const std::vector<DesignFigures>& designs, const Cost& cost) {
  const auto dot_of = [&](const DesignFigures& one) {
    return html::Dot{one.*cost.figure * cost.factor, totals.baseline ? one.speedup : one.time_us};
  };
  html::Scatter scatter;
  for (const DesignFigures& design : designs) {
    if (!std::isnan(design.time_us)) scatter.dots.push_back(dot_of(design));
  }
  for (const std::size_t design :
       pareto_front(column_of(designs, cost.figure), column_of(designs, &DesignFigures::time_us)))
    scatter.front.push_back(
        {dot_of(designs[design]), label_of(space, {}) + ": " + label_of(space, design)});
  if (totals.baseline) scatter.mark = {dot_of(figures_of_baseline(totals)), totals.baseline_name};
  const std::string gain = totals.baseline ? "speed-up over " + totals.baseline_name : "time (us)";
  return {file_of_front(cost), fmt::format("By {}", cost.name),
          html::scatter_chart(fmt::format("{} ({})", cost.name, cost.unit),
                              space.apps.size() > 1 ? gain + ", geometric mean" : gain, scatter)};
}

/// The causes with the largest shares over all points, so that each has one colour in all charts.
std::vector<Cause> largest_causes(const SweepTotals& totals) {
  EnumArray<Cause, double> shares;
  for (const ShownDesign& shown : totals.shown) {
    for (const TimeByCause& point : shown.by_app) {
      const double all = std::reduce(point.stack_us.values.begin(), point.stack_us.values.end());
      for (const Cause cause : members<Cause>()) shares[cause] += ratio(point.stack_us[cause], all);
    }
  }
  std::vector<Cause> causes;
  std::ranges::copy_if(members<Cause>(), std::back_inserter(causes),
                       [&](Cause cause) { return shares[cause] > 0; });
  std::ranges::stable_sort(causes, std::greater{}, [&](Cause cause) { return shares[cause]; });
  causes.resize(std::min(causes.size(), kMostCauses));
  return causes;
}

}  // namespace

std::vector<Chart> front_charts(const SweepSpace& space, const SweepTotals& totals) {
  if (totals.shown.empty()) return {};
  const std::vector<DesignFigures> designs = figures_of(totals);
  std::vector<Chart> charts(kCosts.size());
  std::ranges::transform(kCosts, charts.begin(), [&](const Cost& cost) {
    return front_chart(space, totals, designs, cost);
  });
  return charts;
}

std::vector<Chart> stack_charts(const SweepSpace& space, const SweepTotals& totals) {
  if (totals.shown.empty()) return {};
  const std::vector<Cause> causes = largest_causes(totals);
  std::vector<std::string> parts(causes.size());
  std::ranges::transform(causes, parts.begin(),
                         [](Cause cause) { return std::string(kCauseNames[cause]); });
  std::vector<Chart> charts;
  for (std::size_t app = 0; app < space.apps.size(); ++app) {
    std::vector<html::Bar> bars;
    for (const auto& [design, by_app] : totals.shown) {
      const auto& stack = by_app[app].stack_us;
      html::Bar& bar = bars.emplace_back(html::Bar{
          label_of(space, design), {}, std::reduce(stack.values.begin(), stack.values.end())});
      for (const Cause cause : causes) bar.parts.push_back(stack[cause]);
    }
    charts.push_back({file_of_stacks(app), space.apps[app],
                      html::stacked_bars("time of " + shortened(space.apps[app], 60) + " (us)",
                                         label_of(space, {}), parts, bars)});
  }
  return charts;
}

std::vector<FigureFile> sweep_figure_files(const SweepSpace& space, const SweepTotals& totals) {
  std::vector<FigureFile> files;
  for (const auto& charts : {front_charts(space, totals), stack_charts(space, totals)}) {
    for (const Chart& chart : charts)
      files.push_back({chart.file_name, html::as_svg_file(chart.svg)});
  }
  return files;
}

bool is_name_of_figure(const std::string& name) {
  const std::string stem = name.substr(0, name.rfind('.'));
  const auto app = to_integer<std::size_t>(stem.substr(stem.find('-') + 1));
  return app ? name == file_of_stacks(*app - 1)
             : std::ranges::count(names_of_figure_files(0), name) > 0;
}

bool is_own_figure(std::string_view svg) {
  return svg.starts_with(html::as_svg_file("<svg role="));
}

std::vector<std::string> names_of_figure_files(std::size_t apps) {
  std::vector<std::string> names(kCosts.size());
  std::ranges::transform(kCosts, names.begin(), file_of_front);
  for (std::size_t app = 0; app < apps; ++app) names.push_back(file_of_stacks(app));
  return names;
}

}  // namespace ppt

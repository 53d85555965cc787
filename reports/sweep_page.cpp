#include <fmt/format.h>

#include "reports/charts.hpp"
#include "reports/html.hpp"
#include "reports/sweep_figures.hpp"
#include "reports/sweep_reports.hpp"

namespace ppt {
namespace {

constexpr std::size_t kMostAppCurves = 6;
constexpr std::size_t kMostMappedFactors = 4;
constexpr std::size_t kMostOfFrontListed = 30;

std::string markup_of(const std::vector<Chart>& charts) {
  std::string markup;
  for (const Chart& chart : charts) markup += html::figure(chart.caption, chart.svg);
  return markup;
}

class SweepPage {
 public:
  SweepPage(const SweepSpace& space, const SweepTotals& totals)
      : space_(space),
        totals_(totals),
        designs_(figures_of(totals)),
        factors_(factors_with_effects(space)),
        fit_(column_of(designs_, &DesignFigures::time_us), factors_),
        effects_(effects_in(fit_)) {
    sort_largest_first(effects_);
  }

  [[nodiscard]] std::string markup() const {
    std::string body = html::element(
        "p", fmt::format("{}. Granularity {}, {} launches. Applications: {}.",
                         describe_points(space_, totals_), static_cast<int>(space_.granularity),
                         name_of(space_.launch), fmt::join(space_.apps, ", ")));
    if (!space_.conditions.empty())
      body +=
          html::element("p", fmt::format("Conditions: {}.", fmt::join(space_.conditions, "; ")));
    if (totals_.baseline) body += html::element("p", describe_baseline(totals_));
    body += html::element("h2", "Fastest designs");
    body +=
        html::table(rows_of_designs(space_, totals_, fastest_designs(designs_, kFastestListed)));
    body += fronts() + causes() + curves() + heat_maps() + remarks();
    return html::page("Design-space sweep", body);
  }

 private:
  [[nodiscard]] std::string curves() const {
    if (effects_.empty()) return "";
    std::string markup =
        html::element("h2", "Each key's effect") + html::table(rows_of_effects(factors_, effects_));
    const std::size_t apps = space_.apps.size();
    std::vector<std::string> names{apps == 1 ? space_.apps.front() : "all applications"};
    std::vector<std::vector<FactorEffect>> of_apps;
    for (std::size_t app = 0; apps > 1 && apps <= kMostAppCurves && app < apps; ++app) {
      names.push_back(space_.apps[app]);
      of_apps.push_back(effects_in(SweepFit(totals_.time_us[app], factors_)));
    }
    markup += html::legend(names);
    for (const FactorEffect& effect : effects_) {
      const Factor& factor = factors_[effect.factor];
      std::vector<html::Curve> lines{{names.front(), effect.time}};
      for (const std::vector<FactorEffect>& of_app : of_apps)
        lines.push_back({names[lines.size()], of_app[effect.factor].time});
      markup += html::figure(factor.name, html::line_chart({factor.name, factor.levels},
                                                           "time over the first value's", lines));
    }
    return markup;
  }

  [[nodiscard]] std::string heat_map(std::size_t across, std::size_t down) const {
    const Factor& columns = factors_[across];
    const Factor& rows = factors_[down];
    return html::figure(columns.name + " by " + rows.name,
                        html::heat_map({columns.name, columns.levels}, {rows.name, rows.levels},
                                       fit_.map(down, across)));
  }

  [[nodiscard]] std::string heat_maps() const {
    if (effects_.size() < 2) return "";
    std::string markup =
        html::element("h2", "Pairs of keys") +
        html::element("p",
                      "Each cell is the geometric mean time over all values of "
                      "the other keys, in microseconds. Designs that are "
                      "impossible, ruled out or not drawn are estimated from the rest.");
    for (std::size_t b = 1; b < std::min(effects_.size(), kMostMappedFactors); ++b) {
      for (std::size_t a = 0; a < b; ++a)
        markup += heat_map(effects_[a].factor, effects_[b].factor);
    }
    return markup;
  }

  [[nodiscard]] std::string fronts() const {
    if (totals_.shown.empty()) return "";
    std::vector<std::size_t> front = front_of(designs_);
    const std::string about = fmt::format(
        "Each line joins the designs that no faster one matches in that cost. Over time, energy "
        "and area at once, the front has {}{}:",
        front.size(), front.size() > kMostOfFrontListed ? ", of which these are the fastest" : "");
    front.resize(std::min(front.size(), kMostOfFrontListed));
    return html::element("h2", "Pareto fronts") + markup_of(front_charts(space_, totals_)) +
           html::element("p", about) + html::table(rows_of_designs(space_, totals_, front));
  }

  [[nodiscard]] std::string causes() const {
    if (totals_.shown.empty()) return "";
    return html::element("h2", "Bottlenecks") +
           html::element("p",
                         "For the fastest designs, and some along the front: what limits each "
                         "application's kernels, and in which share of its time.") +
           html::table(rows_of_bottlenecks(space_, totals_)) + html::element("h2", "Cycle stacks") +
           markup_of(stack_charts(space_, totals_));
  }

  [[nodiscard]] std::string remarks() const {
    std::vector<std::string> items = totals_.errors;
    if (items.empty() && totals_.failed_points > 0)
      items.push_back("The first error: " + totals_.first_failure);
    items.insert(items.end(), totals_.warnings.begin(), totals_.warnings.end());
    return items.empty() ? "" : html::element("h2", "Errors and warnings") + html::list(items);
  }

  const SweepSpace& space_;
  const SweepTotals& totals_;
  std::vector<DesignFigures> designs_;
  std::vector<Factor> factors_;
  SweepFit fit_;
  std::vector<FactorEffect> effects_;
};

}  // namespace

std::string sweep_page(const SweepSpace& space, const SweepTotals& totals) {
  return SweepPage(space, totals).markup();
}

}  // namespace ppt

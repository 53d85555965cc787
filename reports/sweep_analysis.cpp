#include "reports/sweep_analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reports/format.hpp"
#include "reports/sweep_reports.hpp"
#include "reports/table.hpp"

namespace ppt {
namespace {

constexpr std::size_t kMostAppColumns = 4;

FactorEffect effect_of(std::size_t factor, const std::vector<double>& times) {
  const auto known = std::ranges::find_if(times, [](double time) { return !std::isnan(time); });
  const auto first = known == times.end() ? 0 : static_cast<std::size_t>(known - times.begin());
  FactorEffect effect{factor, {}, first, first};
  for (std::size_t level = 0; level < times.size(); ++level) {
    effect.time.push_back(times[level] / times[first]);
    if (times[level] > times[effect.slowest]) effect.slowest = level;
    if (times[level] < times[effect.fastest]) effect.fastest = level;
  }
  return effect;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::vector<std::string> titles_of_keys(const SweepSpace& space) {
  std::vector<std::string> titles{"gpu"};
  for (const SweepKey& key : space.keys) titles.push_back(key.name);
  return titles;
}

std::vector<std::string> values_of_keys(const SweepSpace& space, std::size_t design) {
  std::vector<std::string> values{space.gpus[space.gpu_of(design)]};
  for (std::size_t key = 0; key < space.keys.size(); ++key)
    values.push_back(space.value(design, key));
  return values;
}

std::string text_of(const Rows& rows, std::size_t left_aligned) {
  Table table;
  for (std::size_t i = 0; i < rows.front().size(); ++i)
    table.add_column(printable(rows.front()[i]),
                     i < left_aligned ? Table::Align::kLeft : Table::Align::kRight);
  for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
    std::vector<std::string> cells;
    std::ranges::transform(*row, std::back_inserter(cells), printable);
    table.add_row(std::move(cells));
  }
  return table.text();
}

}  // namespace

std::vector<double> column_of(const std::vector<DesignFigures>& designs,
                              double DesignFigures::* figure) {
  std::vector<double> column(designs.size());
  std::ranges::transform(designs, column.begin(), figure);
  return column;
}

std::vector<Factor> factors_with_effects(const SweepSpace& space) {
  return space.searched ? std::vector<Factor>{} : factors_of(space);
}

std::vector<FactorEffect> effects_in(const SweepFit& fit) {
  std::vector<FactorEffect> effects;
  effects.reserve(fit.factors().size());
  for (std::size_t f = 0; f < fit.factors().size(); ++f)
    effects.push_back(effect_of(f, fit.curve(f)));
  return effects;
}

void sort_largest_first(std::vector<FactorEffect>& effects) {
  std::erase_if(effects, [](const FactorEffect& effect) {
    return std::ranges::count_if(effect.time, [](double time) { return time > 0; }) < 2;
  });
  std::ranges::stable_sort(effects, std::greater{}, &FactorEffect::speed_up);
}

std::vector<std::size_t> pareto_front(const std::vector<double>& costs,
                                      const std::vector<double>& times) {
  std::vector<std::size_t> designs;
  for (std::size_t design = 0; design < costs.size(); ++design) {
    if (!std::isnan(times[design])) designs.push_back(design);
  }
  std::ranges::stable_sort(designs, {},
                           [&](std::size_t d) { return std::pair(costs[d], times[d]); });
  std::vector<std::size_t> front;
  for (const std::size_t design : designs) {
    if (front.empty() || times[design] < times[front.back()]) front.push_back(design);
  }
  return front;
}

Rows rows_of_designs(const SweepSpace& space, const SweepTotals& totals,
                     const std::vector<std::size_t>& designs) {
  const std::size_t apps = space.apps.size();
  const std::size_t shown = apps > 1 && apps <= kMostAppColumns ? apps : 0;
  Rows rows{titles_of_keys(space)};
  rows[0].insert(rows[0].end(), {"area (mm2)", "power (W)"});
  if (totals.baseline) rows[0].insert(rows[0].end(), {"speed-up", "per watt", "per area"});
  rows[0].emplace_back(apps == 1 ? "time (us)" : "geometric mean (us)");
  for (std::size_t app = 0; app < shown; ++app) rows[0].push_back(space.apps[app]);
  for (const std::size_t design : designs) {
    const DesignFigures own = figures_of(totals, design);
    std::vector<std::string>& row = rows.emplace_back(values_of_keys(space, design));
    for (const double figure : {own.area_mm2, own.power_w})
      row.push_back(fmt::format("{:.0f}", figure));
    for (const double figure : {own.speedup, own.performance_per_watt, own.performance_per_area}) {
      if (totals.baseline) row.push_back(fmt::format("{:.3f}", figure));
    }
    row.push_back(microseconds(own.time_us));
    for (std::size_t app = 0; app < shown; ++app)
      row.push_back(microseconds(totals.time_us[app][design]));
  }
  return rows;
}

Rows rows_of_bottlenecks(const SweepSpace& space, const SweepTotals& totals) {
  Rows rows{titles_of_keys(space)};
  rows[0].insert(rows[0].end(), space.apps.begin(), space.apps.end());
  for (const auto& [design, by_app] : totals.shown) {
    std::vector<std::string>& row = rows.emplace_back(values_of_keys(space, design));
    for (const TimeByCause& causes : by_app) {
      const auto& times = causes.limited_us;
      const Cause first =
          std::ranges::max(members<Cause>(), {}, [&](Cause cause) { return times[cause]; });
      const double share =
          ratio(times[first], std::reduce(times.values.begin(), times.values.end()));
      row.push_back(fmt::format("{} ({})", kCauseNames[first], whole_percent(share)));
    }
  }
  return rows;
}

Rows rows_of_effects(const std::vector<Factor>& factors, const std::vector<FactorEffect>& effects) {
  constexpr double kLeastSeen = 1.0005;
  Rows rows{{"key", "slowest at", "fastest at", "speed-up"}};
  for (const FactorEffect& effect : effects) {
    const Factor& factor = factors[effect.factor];
    const bool seen = effect.speed_up() >= kLeastSeen;
    rows.push_back({factor.name, seen ? factor.levels[effect.slowest] : "-",
                    seen ? factor.levels[effect.fastest] : "-",
                    fmt::format("{:.3f}", effect.speed_up())});
  }
  return rows;
}

std::string describe_points(const SweepSpace& space, const SweepTotals& totals) {
  std::string text =
      fmt::format("{}: {} on {}", counted(space.points(), "point"),
                  counted(space.apps.size(), "application"), counted(space.designs(), "design"));
  if (space.searched) text += fmt::format(", which a search chose of {:.12g}", *space.searched);
  if (const auto out = std::ranges::count(totals.is_ruled_out, true); out > 0)
    text += fmt::format("; {} ruled out", counted(static_cast<std::size_t>(out), "design"));
  if (totals.failed_points > 0)
    text += fmt::format("; {} with an error", with_commas(totals.failed_points));
  return text;
}

std::string describe_baseline(const SweepTotals& totals) {
  if (!totals.baseline) return "";
  const DesignFigures own = figures_of_baseline(totals);
  return fmt::format("The baseline, {}, takes {} us at {:.0f} W, on {:.0f} mm2.",
                     totals.baseline_name, microseconds(own.time_us), own.power_w, own.area_mm2);
}

std::string sweep_summary(const SweepSpace& space, const SweepTotals& totals) {
  const std::vector<DesignFigures> designs = figures_of(totals);
  const std::vector<std::size_t> best = fastest_designs(designs, kFastestListed);
  std::string text = describe_points(space, totals) + "\n";
  if (totals.baseline) text += printable(describe_baseline(totals)) + "\n";
  if (best.empty()) return text;
  text += "\nFastest designs\n" + text_of(rows_of_designs(space, totals, best), 1);
  const std::vector<double> times = column_of(designs, &DesignFigures::time_us);
  const std::vector<Factor> factors = factors_with_effects(space);
  std::vector<FactorEffect> effects = effects_in(SweepFit(times, factors));
  sort_largest_first(effects);
  if (!effects.empty())
    text +=
        "\nEach key's effect, over all designs\n" + text_of(rows_of_effects(factors, effects), 1);
  return text;
}

}  // namespace ppt

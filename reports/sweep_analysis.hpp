#pragma once

#include "analysis/sweep/design_figures.hpp"
#include "analysis/sweep/sweep_fit.hpp"

namespace ppt {

/// How many of the fastest designs are listed.
inline constexpr std::size_t kFastestListed = 10;

/// One figure of each design.
std::vector<double> column_of(const std::vector<DesignFigures>& designs,
                              double DesignFigures::* figure);

/// The factors whose effects can be told. A search's designs are no fair sample, so it has none.
std::vector<Factor> factors_with_effects(const SweepSpace& space);

/// What a factor does to the time, with the other factors held equal.
struct FactorEffect {
  std::size_t factor = 0;
  std::vector<double> time;  ///< by level, over that at the first one known; NaN if it has no time
  std::size_t slowest = 0;
  std::size_t fastest = 0;

  [[nodiscard]] double speed_up() const { return time[slowest] / time[fastest]; }
};

/// The effect of each factor.
std::vector<FactorEffect> effects_in(const SweepFit& fit);
/// Also drops the effects that have a time at fewer than two levels.
void sort_largest_first(std::vector<FactorEffect>& effects);

/// The designs that no other beats in both cost and time, cheapest first.
std::vector<std::size_t> pareto_front(const std::vector<double>& costs,
                                      const std::vector<double>& times);

/// Rows of text, with the titles first.
using Rows = std::vector<std::vector<std::string>>;
Rows rows_of_designs(const SweepSpace& space, const SweepTotals& totals,
                     const std::vector<std::size_t>& designs);
/// Each application's bottleneck, on each of the shown designs.
Rows rows_of_bottlenecks(const SweepSpace& space, const SweepTotals& totals);
Rows rows_of_effects(const std::vector<Factor>& factors, const std::vector<FactorEffect>& effects);

/// "96 points: 2 applications on 48 designs", and what failed or was ruled out.
std::string describe_points(const SweepSpace& space, const SweepTotals& totals = {});
/// The baseline's figures in a sentence; empty if there is no baseline.
std::string describe_baseline(const SweepTotals& totals);

}  // namespace ppt

#pragma once

#include <array>
#include <cmath>
#include <string_view>

#include "core/sweep_results.hpp"

namespace ppt {

/// A design over all applications, as geometric means. What is not known is NaN.
struct DesignFigures {
  double time_us = NAN;
  double speedup = NAN;  ///< this and the two measures of performance are 1 for the baseline
  double energy_j = NAN;
  double power_w = NAN;
  double area_mm2 = NAN;
  double peak_power_w = NAN;  ///< of the application that draws most
  double performance_per_watt = NAN;
  double performance_per_area = NAN;
};

struct DesignColumn {
  std::string_view name;
  std::string_view short_name;
  std::string_view unit;  ///< empty for a figure that is relative to the baseline
  double DesignFigures::* figure;
};

inline constexpr auto kDesignColumns = std::to_array<DesignColumn>({
    {"time_us", "time", "us", &DesignFigures::time_us},
    {"speedup", "", "", &DesignFigures::speedup},
    {"energy_j", "energy", "J", &DesignFigures::energy_j},
    {"power_w", "power", "W", &DesignFigures::power_w},
    {"area_mm2", "area", "mm2", &DesignFigures::area_mm2},
    {"peak_power_w", "peak_power", "W", &DesignFigures::peak_power_w},
    {"performance_per_watt", "", "", &DesignFigures::performance_per_watt},
    {"performance_per_area", "", "", &DesignFigures::performance_per_area},
});

DesignFigures figures_of(const SweepTotals& totals, std::size_t design);
std::vector<DesignFigures> figures_of(const SweepTotals& totals);
/// The baseline's own. The totals must have one.
DesignFigures figures_of_baseline(const SweepTotals& totals);

/// The fastest of the designs that have a time. Among equally fast ones, the smallest comes first.
std::vector<std::size_t> fastest_designs(const std::vector<DesignFigures>& designs,
                                         std::size_t most);

/// The designs that no other matches in time, energy and area at once, fastest first.
std::vector<std::size_t> front_of(const std::vector<DesignFigures>& designs);

}  // namespace ppt

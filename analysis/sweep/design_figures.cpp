#include "analysis/sweep/design_figures.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace ppt {
namespace {

using ByApp = std::vector<std::vector<double>>;

double geometric_mean(const ByApp& values, std::size_t design) {
  if (values.size() == 1) return values.front()[design];
  double logarithms = 0;
  for (const std::vector<double>& of_app : values) logarithms += std::log(of_app[design]);
  return std::exp(logarithms / static_cast<double>(values.size()));
}

DesignFigures own_figures(const SweepFigures& all, std::size_t design) {
  DesignFigures figures{.time_us = geometric_mean(all.time_us, design),
                        .energy_j = geometric_mean(all.energy_j, design),
                        .area_mm2 = all.area_mm2[design]};
  if (std::isnan(figures.time_us)) return figures;
  figures.power_w = figures.energy_j * 1e6 / figures.time_us;
  for (std::size_t app = 0; app < all.time_us.size(); ++app) {
    figures.peak_power_w =
        std::fmax(figures.peak_power_w, all.energy_j[app][design] * 1e6 / all.time_us[app][design]);
  }
  return figures;
}

DesignFigures beside_baseline(DesignFigures figures, const SweepTotals& totals) {
  if (!totals.baseline) return figures;
  const DesignFigures baseline = own_figures(*totals.baseline, 0);
  figures.speedup = baseline.time_us / figures.time_us;
  figures.performance_per_watt = baseline.energy_j / figures.energy_j;
  figures.performance_per_area = figures.speedup * baseline.area_mm2 / figures.area_mm2;
  return figures;
}

}  // namespace

DesignFigures figures_of(const SweepTotals& totals, std::size_t design) {
  return beside_baseline(own_figures(totals, design), totals);
}

std::vector<DesignFigures> figures_of(const SweepTotals& totals) {
  std::vector<DesignFigures> designs(totals.area_mm2.size());
  for (std::size_t design = 0; design < designs.size(); ++design)
    designs[design] = figures_of(totals, design);
  return designs;
}

DesignFigures figures_of_baseline(const SweepTotals& totals) {
  return beside_baseline(own_figures(totals.baseline.value(), 0), totals);
}

std::vector<std::size_t> fastest_designs(const std::vector<DesignFigures>& designs,
                                         std::size_t most) {
  std::vector<std::size_t> timed;
  for (std::size_t design = 0; design < designs.size(); ++design) {
    if (!std::isnan(designs[design].time_us)) timed.push_back(design);
  }
  std::ranges::stable_sort(timed, {}, [&](std::size_t design) {
    const DesignFigures& one = designs[design];
    return std::tuple(one.time_us, one.area_mm2, one.energy_j);
  });
  timed.resize(std::min(timed.size(), most));
  return timed;
}

std::vector<std::size_t> front_of(const std::vector<DesignFigures>& designs) {
  std::vector<std::size_t> front;
  // Among the faster designs, the least energy at each area. It falls as the area grows.
  std::map<double, double> least_energy;
  for (const std::size_t design : fastest_designs(designs, SIZE_MAX)) {
    const DesignFigures& own = designs[design];
    auto larger = least_energy.upper_bound(own.area_mm2);
    if (larger != least_energy.begin() && std::prev(larger)->second <= own.energy_j) continue;
    while (larger != least_energy.end() && larger->second >= own.energy_j)
      larger = least_energy.erase(larger);
    least_energy[own.area_mm2] = own.energy_j;
    front.push_back(design);
  }
  return front;
}

}  // namespace ppt

#pragma once

#include "reports/sweep_analysis.hpp"

// The charts of a study, which its page and its SVG files share.
namespace ppt {

struct Chart {
  std::string file_name;
  std::string caption;
  std::string svg;
};

/// Time, or the speed-up over a baseline, against area, power and energy.
std::vector<Chart> front_charts(const SweepSpace& space, const SweepTotals& totals);
/// For each application, the cycle stacks of the shown designs.
std::vector<Chart> stack_charts(const SweepSpace& space, const SweepTotals& totals);

}  // namespace ppt

#pragma once

#include "analysis/report_difference.hpp"

namespace ppt {

/// For the terminal: the kernels' times, and what changed in those that changed most.
std::string difference_summary(const ReportDifference& difference);
/// The same for all kernels, with their cycle stacks.
std::string difference_page(const ReportDifference& difference);

}  // namespace ppt

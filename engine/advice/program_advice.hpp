#pragma once

#include "analysis/explanation.hpp"
#include "core/launch_log.hpp"

namespace ppt {

/// The largest gain first. There is none for isolated launches, which have no gaps.
std::vector<ProgramAdvice> advice_on_program(const Explained& explained, const LaunchLog& log,
                                             const Gpu& gpu);

}  // namespace ppt

#pragma once

#include "drivers/cli/arguments.hpp"

namespace ppt::cli {

/// Returns whether nothing is slower than the command allows.
bool run_diff(const DiffCommand& command);

}  // namespace ppt::cli

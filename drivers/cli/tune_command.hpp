#pragma once

#include "drivers/cli/arguments.hpp"
#include "engine/team.hpp"

namespace ppt::cli {

/// Returns whether any variant has a time.
bool run_tune(const TuneCommand& command, Team& team);

}  // namespace ppt::cli

#pragma once

#include "engine/sweep/plan.hpp"
#include "engine/team.hpp"

namespace ppt::cli {

bool has_programs(const Plan& plan);

/// Has the leader trace the plan's programs on its first GPU, and puts the traces in their place
/// on all members. They go into `folder`.
void trace_programs(Plan& plan, const std::filesystem::path& folder, Team& team);

/// Removes the traces that `trace_programs` made there, and the folder if that leaves it empty.
void remove_traces(const std::filesystem::path& folder);

}  // namespace ppt::cli

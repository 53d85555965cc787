#pragma once

#include <functional>

#include "core/hardware/settings.hpp"
#include "core/launch_log.hpp"
#include "core/tuning.hpp"
#include "engine/team.hpp"

namespace ppt {

/// Every combination of the values that meets the conditions, with no figures yet. Each of `varied`
/// is a name with a list or a range.
Tuning variants_of(const std::vector<Setting>& varied, const std::vector<Setting>& conditions);

/// Adds the figures of a launch or a call. `longest_us` is the time of the longest so far.
void add_to_variant(const Launched& work, double& longest_us, Variant& variant);

/// Has the team's members fill in the variants with `predict`, and gives them all to the leader.
/// What `predict` throws becomes that variant's error.
void predict_variants(Tuning& tuning, Team& team, const std::function<void(Variant&)>& predict,
                      const std::function<void(double)>& on_progress);

/// Those whose values all give the same times, as a mistyped macro's do.
std::vector<std::string> names_without_effect(const Tuning& tuning);

}  // namespace ppt

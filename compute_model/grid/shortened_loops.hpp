#pragma once

#include <array>
#include <optional>

#include "core/profile.hpp"

namespace ppt {

/// A profile whose long loops have fewer trips.
struct Shortened {
  Profile profile;
  double share = 1;  ///< of the instructions in those loops, the share that it keeps
};

/// Two profiles that are quick to time, the shorter first. A kernel's time grows evenly with the
/// trips of its loops, so its own follows from theirs. There are none if timing the profile itself
/// takes little longer, or if much of a warp's work lies outside long loops. `timed_blocks` is how
/// many blocks a timing runs.
std::optional<std::array<Shortened, 2>> with_shortened_loops(const Profile& profile,
                                                             double timed_blocks);

/// The profile with this share of the trips of each loop that keeps at least one.
Profile with_fewer_trips(const Profile& profile, double share);

}  // namespace ppt

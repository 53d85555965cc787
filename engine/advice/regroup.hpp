#pragma once

#include "core/profile.hpp"

// Changes to how a profile's work is divided among blocks. Each keeps the launch's shape in step.
namespace ppt {

/// The same warps, in blocks of `together` times as many.
void join_blocks(Profile& profile, unsigned together);
/// The same warps, in blocks of half as many. Shared memory stays as it is.
void halve_blocks(Profile& profile);

/// So many blocks, each of which does what one does now.
void resize_grid(Profile& profile, std::uint64_t blocks);
/// Each warp makes this share of its trips. Where its loops are too short for that, its path is
/// cut.
void shorten_warps(Profile& profile, double share);
/// The same work, divided evenly among more blocks.
void spread_over(Profile& profile, std::uint64_t blocks);

}  // namespace ppt

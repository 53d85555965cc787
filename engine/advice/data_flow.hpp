#pragma once

#include "engine/advice/kernel_traits.hpp"

// Where loaded values go, as far as the registers of a kernel's instructions show it.
namespace ppt {

/// Follows loaded values through the code in its order. That misses those which only reach an
/// instruction round a loop.
std::vector<bool> readers_of_data(const Profile& profile);

/// Whether a load's address comes from what it loaded on the trip before.
bool chases(const KernelTraits& kernel, std::size_t load);

/// Whether a loop does more with the results of its last trip than to add to them.
bool has_recurrence(const KernelTraits& kernel);

}  // namespace ppt

#pragma once

#include "engine/advice/kernel_traits.hpp"

namespace ppt {

/// Gives these loads and stores the counts that they would have with their lanes side by side.
void coalesce_loads_and_stores(Profile& profile, Indices instructions);

}  // namespace ppt

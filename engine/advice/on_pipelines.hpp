#pragma once

#include "engine/advice/rewrite.hpp"

namespace ppt {

/// The stores to shared memory in main loops that only pass on what a global load gave, and those
/// loads.
struct Staging {
  Indices loads;
  Indices stores;
};
Staging staging_of(const KernelTraits& kernel);

/// Turns the staging into copies that run a tile ahead, into a second buffer.
void copy_ahead(const KernelTraits& kernel, const Staging& staging, Profile& profile,
                Rewrite& rewrite);

}  // namespace ppt

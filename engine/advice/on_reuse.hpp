#pragma once

#include "engine/advice/kernel_traits.hpp"

namespace ppt {

Indices multiply_adds_of(const KernelTraits& kernel);

/// For each word that a lane reads from shared memory. It is 0 unless the kernel is like a tiled
/// product: it mostly multiplies and adds, and reads many times what it has staged.
double multiply_adds_per_word(const KernelTraits& kernel);

}  // namespace ppt

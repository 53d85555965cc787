#pragma once

#include "analysis/explanation.hpp"

namespace ppt {

/// The launch must be a kept one. `gpu` is at the launch's clock.
Floor floor_of(const KernelPrediction& launch, const Gpu& gpu);

}  // namespace ppt

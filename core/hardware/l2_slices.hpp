#pragma once

#include <algorithm>
#include <bit>

#include "core/hardware/gpu.hpp"

namespace ppt {

/// Numbers the runs of `l2.interleave` bytes. All lines of one run lie in the same slice.
inline std::uint64_t slice_run_of(Line line, Bytes interleave) {
  return raw(line) >> std::countr_zero(interleave.value / kLineBytes);
}

/// How many slices L2 has: each gives one access in `l2.slice_interval`.
inline double slices_of(const Gpu::L2& l2) {
  return std::max(ratio(l2.bandwidth.value * l2.slice_interval.value, l2.access_size.value), 1.0);
}

}  // namespace ppt

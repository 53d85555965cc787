#pragma once

#include "core/counts.hpp"
#include "core/hardware/l2_slices.hpp"
#include "memory_model/caches/busiest_place.hpp"
#include "memory_model/requests/request.hpp"

namespace ppt {

/// Each slice of L2 works on one sector at a time, and on each word of it once.
class AtomicUnits {
 public:
  explicit AtomicUnits(Bytes interleave) : interleave_(interleave) {}

  void count(const Request& request, const LineAccess& access, Counts& counts) {
    counts[Count::kAtomics] += access.operations;
    if (request.doubles) counts[Count::kDoubleAtomics] += access.operations;
    counts[Count::kSerialAtomics] +=
        slices_.add(slice_run_of(access.line, interleave_), access.operations);
    if (request.floating)
      counts[Count::kChainedAtomics] += floating_lines_.add(raw(access.line), access.chain);
  }
  void clear() {
    slices_.clear();
    floating_lines_.clear();
  }

 private:
  static constexpr std::uint32_t kSlots = 4096;

  Bytes interleave_;
  BusiestPlace slices_{kSlots};
  BusiestPlace floating_lines_{kSlots};
};

}  // namespace ppt

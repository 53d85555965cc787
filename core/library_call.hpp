#pragma once

#include <string>

#include "core/cause.hpp"
#include "core/command.hpp"
#include "core/energy.hpp"

namespace ppt {

/// What the model of a library says of one call on one GPU.
struct CallEstimate {
  std::uint64_t cycles = 0;
  std::uint64_t launch_cycles = 0;  ///< the part of `cycles` that is the launch's cost
  double time_us = 0;
  double uncertainty = 1;  ///< see `interval_around`
  double gap_us = 0;       ///< before the call, in a stream
  Cause limit = Cause::kLaunch;
  Cause limit_of_work = Cause::kIssue;  ///< of the cycles that are not the launch's cost
  double peak_us = 0;   ///< what its arithmetic would take at the peak of the unit that does it
  double sm_share = 1;  ///< of the SMs, that it has blocks for
  double dram_us = 0;   ///< for how long it needs all of DRAM's bandwidth
  Hertz clock{};        ///< as a kernel's. NOLINT(readability-redundant-member-init)
  Energy energy{};      // NOLINT(readability-redundant-member-init)

  /// As CUDA events see it.
  [[nodiscard]] double period_us() const { return time_us + gap_us; }
  [[nodiscard]] double share_of_peak() const { return ratio(peak_us, period_us()); }
};

/// A call of cuBLAS that a running program made.
struct LibraryCall {
  std::string name;  ///< as in a log
  CallEstimate estimate;
  unsigned after_kernel = 0;  ///< the id of the last kernel before it, or 0
  std::uint64_t stream = 0;
  std::optional<TimeSpan> span;  ///< as a kernel's
};

}  // namespace ppt

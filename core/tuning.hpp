#pragma once

#include <string>
#include <vector>

#include "core/cause.hpp"

namespace ppt {

/// A program with a value for each varied name, and what its launches would take.
struct Variant {
  std::vector<std::string> values;
  std::string error;  ///< if not empty, there are no figures
  std::uint64_t launches = 0;
  double time_us = 0;  ///< this and the next are sums over its launches and library calls
  double energy_j = 0;
  /// With copies, gaps and overlaps. It is 0 if only some launches count.
  double elapsed_us = 0;
  // Those of its longest launch:
  Cause bottleneck = Cause::kLaunch;
  double occupancy = 0;
  unsigned registers = 0;
  Bytes shared;

  /// What variants are ranked by.
  [[nodiscard]] double cost_us() const { return elapsed_us > 0 ? elapsed_us : time_us; }
};

struct Tuning {
  std::vector<std::string> names;
  std::vector<Variant> variants;  ///< the last name changes fastest
};

}  // namespace ppt

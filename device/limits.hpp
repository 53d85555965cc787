#pragma once

#include <array>

#include "core/hardware/gpu.hpp"

namespace ppt::device {

/// As CUDA's APIs number them.
// NOLINTNEXTLINE(performance-enum-size): it has the size of CUDA's
enum class Limit : unsigned {
  kStack,
  kPrintfBuffer,
  kHeap,
  kSyncDepth,        ///< of kernels that wait for those they launch
  kPendingLaunches,  ///< from kernels
  kL2Fetch,
  kPersistingL2,
};

/// A context's limits. Their first values and their rounding are those of an H100's driver, in
/// validation/measured/H100/cuda13_answers.csv.
class Limits {
 public:
  explicit Limits(const Gpu& gpu);

  /// Whether the GPU has such a limit. The other calls take only those.
  [[nodiscard]] static bool exists(Limit limit, const Gpu& gpu);
  [[nodiscard]] std::size_t operator[](Limit limit) const {
    return values_.at(static_cast<unsigned>(limit));
  }
  /// Rounds the value up to one that the limit can have. Throws a Failure if it is too large.
  void set(Limit limit, std::size_t wanted, const Gpu& gpu);

 private:
  std::array<std::size_t, static_cast<unsigned>(Limit::kPersistingL2) + 1> values_;
};

/// The part of L2 that is set aside for persisting lines until a program chooses.
Bytes first_persisting_l2(const Gpu& gpu);

}  // namespace ppt::device

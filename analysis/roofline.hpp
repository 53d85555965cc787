#pragma once

#include <string>

#include "core/hardware/gpu.hpp"
#include "core/profile.hpp"

namespace ppt {

/// A kernel's work and traffic, and the most that a GPU can do of each in a second.
struct Roofline {
  struct Ceiling {
    std::string name;
    double amount = 0;
    double per_second = 0;

    [[nodiscard]] double seconds() const { return ratio(amount, per_second); }
  };

  /// The operations of the kind of arithmetic that takes longest at its peak rate. For a kernel
  /// with no floating-point or tensor arithmetic, these are its thread instructions.
  Ceiling work;
  std::string unit;  ///< of `work`: FLOP, OP or inst
  double flops = 0;  ///< of all floating-point kinds together
  Ceiling l1;        ///< `l1`, `l2` and `dram` count bytes
  Ceiling l2;
  Ceiling dram;
};

Roofline roofline_of(const Profile& profile, const Gpu& gpu);

}  // namespace ppt

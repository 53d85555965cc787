#pragma once

#include <span>

#include "emulator/ir/fragment.hpp"

// How Hopper's tensor cores add floating-point products, bit for bit as an H100 was measured to.
// It takes many times as long as the host's own sums, so it is used only on request.
namespace ppt::emulator {

/// Whether the environment variable PPT_TENSOR_SUMS asks for these sums. Throws if its value is
/// not known.
bool wants_hopper_sums();

/// One instruction's sum for one element of D.
struct HopperSum {
  struct Factors {
    double a = 0;
    double b = 0;
  };
  /// No instruction has more products for one element.
  static constexpr std::size_t kMostProducts = 64;
  /// How many bits of each term are kept, after the point of the largest.
  static constexpr int kUsualBits = 25;
  static constexpr int kBitsOfFp8 = 13;  ///< only in `wgmma`

  Element a = Element::kF16;
  Element b = Element::kF16;
  Element sum = Element::kF32;
  int kept_bits = kUsualBits;

  /// Whether A has a type that is summed in this way.
  [[nodiscard]] bool applies() const { return a >= Element::kE4m3 && a <= Element::kTf32; }
  /// The type `sum` holds the result exactly.
  [[nodiscard]] double of(std::span<const Factors> products, double before) const;
};

}  // namespace ppt::emulator

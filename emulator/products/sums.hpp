#pragma once

#include "emulator/operations/hopper_sums.hpp"
#include "emulator/products/factor.hpp"

// The arithmetic of `wgmma` and `tcgen05.mma`. It works in place on rows of 32 lanes, which are a
// warp's registers or the cells of tensor memory. Products are added in single precision, in the
// order of k.
namespace ppt::emulator {

/// What the rows hold, and what becomes of it.
struct Sums {
  Element element = Element::kF32;  ///< or kS32, or kF16 in the lower half of each word
  bool adds = true;                 ///< if not, the old sums count as zero
  bool saturates = false;
  float scale = 1;         ///< of the old sums
  Mask lanes = kAllLanes;  ///< the others keep their values
};

/// One step of a product: 32 rows of A, one for each lane, by some columns of B.
struct Panels {
  /// How the lanes share a panel of B.
  enum class Columns : bool {
    kOne,   ///< all have the same column, so that the panel makes eight rows of sums
    kFour,  ///< each four lanes have four columns, so that it makes two
  };

  const Factor::Eight* a = nullptr;  ///< the first of four panels
  const Factor::Eight* b = nullptr;  ///< the first of as many as the sums need
  unsigned depth = 0;
  Columns columns = Columns::kOne;
};

void multiply_add(const Panels& panels, const Sums& sums, std::span<Row* const> rows);
/// As `multiply_add`, but with Hopper's own rounding. The panels must have `Columns::kFour`.
void multiply_add_as_hopper(const Panels& panels, const Sums& sums, const HopperSum& how,
                            std::span<Row* const> rows);

}  // namespace ppt::emulator

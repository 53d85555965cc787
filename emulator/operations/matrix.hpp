#pragma once

#include <optional>

#include "emulator/ir/code.hpp"
#include "emulator/operations/hopper_sums.hpp"

namespace ppt::emulator::operations {

/// A matrix, row after row. A double holds every element exactly, and every product of two elements
/// that are narrower than doubles.
using Matrix = std::array<double, std::size_t{16} * 256>;

/// Nothing if the product is summed in the host's way.
std::optional<HopperSum> hopper_sum_of(const MatrixProduct& product);

// The steps of a product, for other kinds than the next operation's.
void unpack_matrix(const MatrixProduct& product, MatrixProduct::Role role, const Warp& warp,
                   Matrix& matrix);
void pack_matrix(const MatrixProduct& product, Matrix& sum, Warp& warp);
void list_matrices(const MatrixProduct& product, Operands& operands);

/// `detail` is the number of the MatrixProduct.
Operation multiply_matrices();

/// `d` gets the address of each lane's element number `c`, in a matrix at `a` whose rows or columns
/// are `b` elements apart. The fragment is the first of MatrixProduct `detail`. If that is
/// transposed, its rows are memory's columns.
extern const Operation address_in_matrix;

}  // namespace ppt::emulator::operations

#include "emulator/operations/matrix.hpp"

#include "emulator/ir/operands.hpp"
#include "emulator/machine/launch_state.hpp"
#include "emulator/operations/floats.hpp"
#include "emulator/operations/lanes.hpp"

namespace ppt::emulator::operations {
namespace {

using Role = MatrixProduct::Role;
using Order = MatrixProduct::Order;
using enum MatrixProduct::Role;

using Four [[gnu::vector_size(4 * sizeof(double)), gnu::aligned(8), gnu::may_alias]] = double;
Four& four_at(double& first) { return *reinterpret_cast<Four*>(&first); }
const Four& four_at(const double& first) { return *reinterpret_cast<const Four*>(&first); }

double value_of(Element element, U32 word, U32 high) {
  switch (element) {
    case Element::kF16: return widen(word, kHalf);
    case Element::kBf16: return std::bit_cast<float>(word << 16U);
    case Element::kTf32: return std::bit_cast<float>(word & 0xFFFFE000U);
    case Element::kF32: return std::bit_cast<float>(word);
    case Element::kF64: return std::bit_cast<double>(word | (U64{high} << 32U));
    case Element::kE4m3: return widen(word, kE4m3);
    case Element::kE5m2: return widen(word, kE5m2);
    case Element::kE2m1: return widen(word, kE2m1);
    case Element::kS4:
    case Element::kS8:
    case Element::kS32: {
      const unsigned spare = 32 - bits_of(element);
      return static_cast<S32>(word << spare) >> spare;
    }
    default: return static_cast<S32>(word % (1U << bits_of(element)));
  }
}

template <Element Kind>
void unpack(const MatrixProduct& product, Role role, const Warp& warp, Matrix& matrix) {
  const std::span<const std::uint16_t> places = product.places[role];
  for (unsigned i = 0; i < places.size() / kWarpSize; ++i) {
    const unsigned bit = i * bits_of(Kind);
    const Row& low = warp.rows[product.registers[role][bit / 32]];
    const Row& high = warp.rows[product.registers[role][(bit + bits_of(Kind) - 1) / 32]];
    const std::uint16_t* const own = &places[std::size_t{i} * kWarpSize];
    std::array<double, kWarpSize> values;  // NOLINT(*-member-init): the loop fills it
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      values[lane] = value_of(Kind, low[lane] >> (bit % 32), high[lane]);
    if (product.orders[role] == Order::kInFours) {
      for (unsigned lane = 0; lane < kWarpSize; lane += 4)
        four_at(matrix[own[lane]]) = four_at(values[lane]);
    } else if (product.orders[role] == Order::kAcrossFours) {
      // Whole vectors are stored, since a load cannot take its parts from several recent stores.
      for (unsigned lane = 0; lane < 8; ++lane) {
        four_at(matrix[own[lane]]) =
            Four{values[lane], values[lane + 8], values[lane + 16], values[lane + 24]};
      }
    } else {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) matrix[own[lane]] = values[lane];
    }
  }
}

/// With a loop for each kind of element, which the compiler can then put into vectors.
void unpack(const MatrixProduct& product, Role role, const Warp& warp, Matrix& matrix) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    ((product.fragments[role].element == Element{I}
          ? unpack<Element{I}>(product, role, warp, matrix)
          : void()),
     ...);
  }(std::make_index_sequence<static_cast<std::size_t>(Element::kE2m1) + 1>{});
}

void pack(const MatrixProduct& product, Matrix& matrix, Warp& warp) {
  const std::span<const std::uint16_t> places = product.places[kD];
  const Element element = product.fragments[kD].element;
  for (unsigned i = 0; i < places.size() / kWarpSize; ++i) {
    const unsigned bit = i * bits_of(element);
    const std::uint16_t* const from = &places[std::size_t{i} * kWarpSize];
    std::array<double, kWarpSize> values;  // NOLINT(*-member-init): filled next
    if (product.orders[kD] == Order::kInFours) {
      for (unsigned lane = 0; lane < kWarpSize; lane += 4)
        four_at(values[lane]) = four_at(matrix[from[lane]]);
    } else {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) values[lane] = matrix[from[lane]];
    }
    const auto each_lane = [&](unsigned word, const auto& bits) {
      Row& row = warp.rows[product.registers[kD][(bit / 32) + word]];
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const auto own = static_cast<U32>(bits(values[lane]));
        row[lane] = bit % 32 == 0 ? own : row[lane] | (own << 16U);
      }
    };
    if (element == Element::kF32) {
      each_lane(0, [](double x) { return std::bit_cast<U32>(canonical(static_cast<float>(x))); });
    } else if (element == Element::kF16) {
      each_lane(0, [](double x) { return narrow(x, kHalf); });
    } else if (element == Element::kF64) {
      each_lane(0, [](double x) { return std::bit_cast<U64>(x); });
      each_lane(1, [](double x) { return std::bit_cast<U64>(x) >> 32U; });
    } else if (product.kind == MatrixProduct::Kind::kSaturating) {
      each_lane(0, [](double x) { return static_cast<S64>(std::clamp(x, -0x1p31, 0x1p31 - 1)); });
    } else {
      each_lane(0, [](double x) { return static_cast<S64>(x); });
    }
  }
}

/// Four rows and eight columns at a time, whose sums stay in the host's registers.
template <class Add>
void accumulate(const MatrixProduct& product, const Matrix& a, const Matrix& b, Matrix& sum,
                const Add& add) {
  constexpr std::size_t kRows = 4;
  constexpr std::size_t kColumns = 8;
  const std::size_t n = product.n;
  const std::size_t k = product.k;
  const std::size_t stacked = product.kind == MatrixProduct::Kind::kQuadPairs ? 4 : 1;
  for (std::size_t row = 0; row < stacked * product.m; row += kRows) {
    for (std::size_t column = 0; column < n; column += kColumns) {
      Four tile[kRows][2];
      for (std::size_t i = 0; i < 2 * kRows; ++i)
        tile[i / 2][i % 2] = four_at(sum[((row + (i / 2)) * n) + column + (i % 2 * 4)]);
      const double* from = &b[(row / product.m * k * n) + column];
      for (std::size_t inner = 0; inner < k; ++inner, from += n) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < 2 * kRows; ++i)
          add(a[((row + (i / 2)) * k) + inner], four_at(from[i % 2 * 4]), tile[i / 2][i % 2]);
      }
      for (std::size_t i = 0; i < 2 * kRows; ++i)
        four_at(sum[((row + (i / 2)) * n) + column + (i % 2 * 4)]) = tile[i / 2][i % 2];
    }
  }
}

void accumulate_as_hopper(const MatrixProduct& product, const HopperSum& how, const Matrix& a,
                          const Matrix& b, Matrix& sum) {
  std::array<HopperSum::Factors, HopperSum::kMostProducts> factors;
  for (std::size_t row = 0; row < product.m; ++row) {
    for (std::size_t column = 0; column < product.n; ++column) {
      for (std::size_t inner = 0; inner < product.k; ++inner)
        factors[inner] = {a[(row * product.k) + inner], b[(inner * product.n) + column]};
      double& total = sum[(row * product.n) + column];
      total = how.of(std::span(factors).first(product.k), total);
    }
  }
}

void multiply(const Op& op, Warp& warp) {
  require_whole_warp(op, warp);
  const MatrixProduct& product = warp.block->launch.code.products[op.detail];
  std::array<Matrix, 3> matrices;  // NOLINT(*-member-init): filled as far as they are used
  auto& [a, b, sum] = matrices;
  // Each of Volta's steps has only a part of C.
  if (product.kind == MatrixProduct::Kind::kQuadPairs) std::fill_n(sum.begin(), 4 * 8 * 8, 0);
  for (const Role role : {kA, kB, kC}) unpack(product, role, warp, matrices[role - kA]);
  if (product.kind == MatrixProduct::Kind::kDiffering) {
    accumulate(product, a, b, sum, [](double x, const Four& y, Four& z) {
      for (unsigned i = 0; i < 4; ++i) z[i] += std::abs(x - y[i]);
    });
  } else if (const std::optional<HopperSum> how = hopper_sum_of(product)) {
    accumulate_as_hopper(product, *how, a, b, sum);
  } else {
    accumulate(product, a, b, sum, [](double x, const Four& y, Four& z) {
      z = Four{std::fma(x, y[0], z[0]), std::fma(x, y[1], z[1]), std::fma(x, y[2], z[2]),
               std::fma(x, y[3], z[3])};
    });
  }
  pack(product, sum, warp);
}

void run_address_in_matrix(const Op& op, Warp& warp) {
  // These are local copies, which the stores cannot alias, so the compiler can hoist most divisions
  // out of the loop.
  const Fragment fragment = warp.block->launch.code.products[op.detail].fragments[0];
  const unsigned element = op.c;
  each_bit(warp.mask, [&](unsigned lane) {
    auto [line, along] = fragment.position(element / fragment.run, lane);
    along += element % fragment.run;
    if (fragment.transposed) std::swap(line, along);
    const U64 index = (U64{line} * warp.rows[op.b][lane]) + along;
    lanes::put(warp.wide(op.a, lane) + (index * bits_of(fragment.element) / 8), lane,
               warp.rows[op.d], warp.rows[op.d + 1]);
  });
}

void list_product(const Op& op, const Code& code, Operands& operands) {
  list_matrices(code.products[op.detail], operands);
}

}  // namespace

std::optional<HopperSum> hopper_sum_of(const MatrixProduct& product) {
  if (!wants_hopper_sums() || product.kind != MatrixProduct::Kind::kPlain) return std::nullopt;
  const HopperSum how{product.fragments[kA].element, product.fragments[kB].element,
                      product.fragments[kD].element};
  return how.applies() ? std::optional(how) : std::nullopt;
}

void unpack_matrix(const MatrixProduct& product, Role role, const Warp& warp, Matrix& matrix) {
  unpack(product, role, warp, matrix);
}

void pack_matrix(const MatrixProduct& product, Matrix& sum, Warp& warp) {
  pack(product, sum, warp);
}

void list_matrices(const MatrixProduct& product, Operands& operands) {
  for (const Role role : {kA, kB, kC}) {
    for (const Slot slot : product.registers[role]) operands.use(Value::kU32, slot);
  }
  const std::size_t words =
      product.places[kD].size() / kWarpSize * bits_of(product.fragments[kD].element) / 32;
  for (const Slot slot : std::span(product.registers[kD]).first(words))
    operands.define(Value::kU32, slot);
}

Operation multiply_matrices() {
  return {.run = widest<multiply>(), .effects = kAcrossLanes, .list_more = list_product};
}

constinit const Operation address_in_matrix{.run = run_address_in_matrix,
                                            .d = Value::kU64,
                                            .a = Value::kU64,
                                            .b = Value::kU32,
                                            .primitive = Primitive::kPlaceInMatrix};

}  // namespace ppt::emulator::operations

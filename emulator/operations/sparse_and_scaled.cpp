// The layouts of metadata and scales are those of the PTX manual and of CUTLASS's
// mma_traits_sm120.hpp and mma_traits_sm120_sparse.hpp.

#include "emulator/operations/sparse_and_scaled.hpp"

#include "emulator/ir/operands.hpp"
#include "emulator/machine/launch_state.hpp"
#include "emulator/operations/floats.hpp"
#include "emulator/operations/lanes.hpp"
#include "emulator/operations/matrix.hpp"
#include "emulator/operations/matrix_layout.hpp"

namespace ppt::emulator {
namespace {

using Role = MatrixProduct::Role;
using enum MatrixProduct::Role;

constexpr std::size_t kRows = 16;
constexpr std::size_t kColumns = 8;

struct Form {
  MatrixProduct product;
  ProductExtras extras;
};

/// Metadata has two bits for each stored unit of a row, which place it among four. A unit is 16
/// bits of a type that is at least so wide, and otherwise a byte.
unsigned unit_bits(Element element) { return bits_of(element) >= 16 ? 16 : 8; }

/// How many of each four lanes give metadata.
unsigned lanes_of_metadata(const Fragment& a) {
  return a.length * bits_of(a.element) / unit_bits(a.element) / 8;
}

/// The column of the dense A that a row's stored element stands in.
unsigned dense_column(const Fragment& a, const Sparsity& sparsity, const Warp& warp, unsigned row,
                      unsigned stored) {
  const unsigned bits = bits_of(a.element);
  const bool wide = unit_bits(a.element) == 16;
  const unsigned unit = stored * bits >> (wide ? 4U : 3U);
  // A word has 8 wide units of both of a lane's rows, or 16 narrow units of one.
  const unsigned lane = (row % 8 * 4) + (U32(sparsity.selector) * lanes_of_metadata(a)) +
                        (wide ? unit / 8 : (unit / 16 * 2) + (row / 8));
  const unsigned field = wide ? (row / 8 * 8) + (unit % 8) : unit % 16;
  const unsigned place = (unit / 2 * 4) + ((warp.rows[sparsity.metadata][lane] >> (2 * field)) % 4);
  if (bits == 4) return (2 * place) + (stored % 2);
  return bits == 32 ? place / 2 : place;
}

/// The scale of one block of a row of A, or of a column of B.
double scale_of(const BlockScales& scales, const Warp& warp, Role role, unsigned line,
                unsigned block) {
  const auto selected = [&](std::size_t field) {
    const auto [at, bits] = BlockScales::kSelectorFields[field + (role == kA ? 0 : 2)];
    return (warp.rows[scales.selector][0] >> at) % (1U << bits);
  };
  const unsigned lane =
      (line % 8 * 4) + (role == kA ? (2 * selected(1)) + (line / 8) : selected(1));
  const U32 word = warp.rows[role == kA ? scales.of_a : scales.of_b][lane];
  const U32 code = word >> ((selected(0) + block) % 4 * 8);
  return scales.element == Element::kUe8m0 ? widen_scale(code) : widen(code % 128, kE4m3);
}

/// A stored element of A stays in its block, so both matrices are scaled as they are held.
void scale(const Form& form, const BlockScales& scales, const Warp& warp, operations::Matrix& a,
           operations::Matrix& b) {
  const std::size_t in_a = form.product.fragments[kA].length / scales.count;
  const std::size_t in_b = form.product.k / scales.count;
  for (unsigned block = 0; block < scales.count; ++block) {
    for (unsigned row = 0; row < kRows; ++row) {
      const double by = scale_of(scales, warp, kA, row, block);
      for (double& x : std::span(a).subspan(((row * scales.count) + block) * in_a, in_a)) x *= by;
    }
    for (unsigned column = 0; column < kColumns; ++column) {
      const double by = scale_of(scales, warp, kB, column, block);
      for (std::size_t i = 0; i < in_b; ++i) b[(((block * in_b) + i) * kColumns) + column] *= by;
    }
  }
}

void multiply(const Op& op, Warp& warp) {
  require_whole_warp(op, warp);
  const Form& form = warp.block->launch.code.form_of<Form>(op);
  const auto& [sparsity, scales] = form.extras;
  std::array<operations::Matrix, 3> matrices;  // NOLINT(*-member-init): filled as far as used
  auto& [a, b, sum] = matrices;
  for (const Role role : {kA, kB, kC})
    operations::unpack_matrix(form.product, role, warp, matrices[role - kA]);
  if (scales) scale(form, *scales, warp, a, b);
  const Fragment held = form.product.fragments[kA];
  const auto column_of = [&](unsigned row, unsigned stored) -> std::size_t {
    return sparsity ? dense_column(held, *sparsity, warp, row, stored) : stored;
  };
  if (const auto how = operations::hopper_sum_of(form.product); how && !scales) {
    std::array<HopperSum::Factors, HopperSum::kMostProducts> factors;
    for (unsigned place = 0; place < kRows * kColumns; ++place) {
      const unsigned row = place / kColumns;
      for (unsigned stored = 0; stored < held.length; ++stored) {
        factors[stored] = {a[(row * held.length) + stored],
                           b[(column_of(row, stored) * kColumns) + (place % kColumns)]};
      }
      sum[place] = how->of(std::span(factors).first(held.length), sum[place]);
    }
    return operations::pack_matrix(form.product, sum, warp);
  }
  for (unsigned stored = 0; stored < held.length; ++stored) {
    for (unsigned row = 0; row < kRows; ++row) {
      const std::size_t inner = column_of(row, stored);
      const double x = a[(row * held.length) + stored];
      for (std::size_t column = 0; column < kColumns; ++column) {
        double& total = sum[(row * kColumns) + column];
        total = std::fma(x, b[(inner * kColumns) + column], total);
      }
    }
  }
  operations::pack_matrix(form.product, sum, warp);
}

void list_operands(const Op& op, const Code& code, Operands& operands) {
  const auto& [product, extras] = code.form_of<Form>(op);
  if (extras.sparsity) operands.use(Value::kU32, extras.sparsity->metadata);
  if (extras.scales) {
    for (const Slot slot : {extras.scales->of_a, extras.scales->of_b, extras.scales->selector})
      operands.use(Value::kU32, slot);
  }
  operations::list_matrices(product, operands);
}

void check_form(const MatrixProduct& product, const ProductExtras& extras) {
  const Fragment& a = product.fragments[kA];
  if (product.m != kRows || product.n != kColumns || a.transposed ||
      product.kind > MatrixProduct::Kind::kSaturating || a.element == Element::kBit ||
      a.element == Element::kF64) {
    throw Unsupported("this shape with this type");
  }
  const unsigned lanes = lanes_of_metadata(a);
  if (extras.sparsity &&
      (lanes < 16 / unit_bits(a.element) || extras.sparsity->selector >= 4 / lanes))
    throw Unsupported("this selector of the metadata");
}

}  // namespace

Fragment ProductExtras::fragment_of(const MatrixProduct& product, Role role, Element element,
                                    bool by_columns) const {
  if (!sparsity || role != kA) return emulator::fragment_of(product, role, element, by_columns);
  MatrixProduct stored = product;
  stored.k /= 2;
  return emulator::fragment_of(stored, role, element, by_columns);
}

void ProductExtras::hold_matrix(MatrixProduct& product, Role role, const Fragment& fragment,
                                std::vector<Slot> slots, unsigned first) const {
  if (!any()) return emulator::hold_matrix(product, role, fragment, std::move(slots), first);
  // Metadata and scales go by rows and columns as the manual numbers them, so none is renumbered.
  for (unsigned i = 0; i < fragment.tiles() * fragment.run; ++i) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const auto [line, along] = fragment.position(i / fragment.run, lane);
      const unsigned at = along + (i % fragment.run);
      product.places[role].push_back(static_cast<std::uint16_t>(
          fragment.transposed ? (at * fragment.lines) + line : (line * fragment.length) + at));
    }
  }
  product.fragments[role] = fragment;
  product.registers[role] = std::move(slots);
}

void widen_to_e4m3(Emitter& e, std::vector<Slot>& slots, Element element) {
  constexpr auto kWiden = [](U32 word, U32 kept, Detail format) {
    U32 wide = 0;
    for (unsigned at = 0; at < 32; at += 8)
      wide |= narrow(widen((word >> at) & kept, std::bit_cast<SmallFloat>(format)), kE4m3) << at;
    return wide;
  };
  // In the middle of a byte, E2M1 is E2M3 without its last two bits.
  const Slot kept = e.constant(element == Element::kE2m1 ? 0x3C : 0x3F);
  for (Slot& slot : slots) {
    slot = e.compute(all_lanes<U32, U32, Detail>(kWiden), slot, kept, kZero,
                     std::bit_cast<U32>(element == Element::kE3m2 ? kE3m2 : kE2m3));
  }
}

void emit_product(Emitter& e, MatrixProduct product, const ProductExtras& extras) {
  if (!extras.any()) {
    return e.emit({.does = operations::multiply_matrices(),
                   .detail = e.builder().add(&Code::products, std::move(product))});
  }
  check_form(product, extras);
  e.emit({.does = {.run = widest<multiply>(), .effects = kAcrossLanes, .list_more = list_operands},
          .detail = e.builder().add(&Code::forms, std::any(Form{std::move(product), extras}))});
}

}  // namespace ppt::emulator

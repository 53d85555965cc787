#include "emulator/products/group_products.hpp"

#include <cstring>

#include "core/support/text.hpp"
#include "emulator/ir/operands.hpp"
#include "emulator/machine/launch_state.hpp"
#include "emulator/products/sums.hpp"

namespace ppt::emulator {
namespace {

constexpr unsigned kRows = 64;
constexpr unsigned kRowsOfWarp = 16;
constexpr unsigned kMostColumns = 256;
/// Of each row of A, and of each column of B unless A is sparse.
constexpr unsigned kDepthBytes = 32;

/// Each of A's registers is eight rows of one chunk, as in shared memory without a swizzle.
constexpr ChunkLayout kLayoutOfRegisters{.line_stride = sizeof(Row),
                                         .chunk_stride = 2 * sizeof(Row)};

Storage storage_of(const GroupProduct::Input& input) {
  return {.element = input.element, .negated = input.negated};
}

ChunkLayout layout_of(const Op& op, const Warp& warp, const GroupProduct::Input& input,
                      Factor::Part part) {
  return checked_layout(op, warp, *warp.block,
                        part.within(warp.wide(input.descriptor, 0), SharedMatrix::Format::kHopper,
                                    input.transposed, storage_of(input)));
}

/// Four lanes have the metadata of two rows that are eight apart. With elements of 8 bits, a lane
/// has half of one row's. With wider ones, it has half of each row's, and only two lanes count.
std::array<std::uint64_t, kRowsOfWarp> metadata_of(const GroupProduct& product, const Row& words) {
  std::array<std::uint64_t, kRowsOfWarp> rows{};
  for (unsigned row = 0; row < kRowsOfWarp; ++row) {
    const std::uint32_t* const four = &words[std::size_t{row} % 8 * 4];
    const unsigned upper = row / 8;
    if (bits_of(product.a.element) == 8) {
      rows[row] = four[upper] | (std::uint64_t{four[upper + 2]} << 32U);
    } else {
      const std::uint32_t* const pair = four + (std::size_t{2} * product.selector);
      rows[row] = ((pair[0] >> (16 * upper)) & 0xFFFFU) | (pair[1] >> (16 * upper) << 16U);
    }
  }
  return rows;
}

/// For each eight columns, a lane has two sums of its upper row and then two of its lower row.
void add_products(const GroupProduct& product, const Factor& a, const Factor& b, Warp& warp) {
  const Sums sums{product.sum, (warp.predicates[product.adds] & 1U) != 0, product.saturates};
  const HopperSum hopper{
      product.a.element, product.b.element, product.sum,
      bits_of(product.a.element) == 8 ? HopperSum::kBitsOfFp8 : HopperSum::kUsualBits};
  const bool halves = product.sum == Element::kF16;
  std::array<Row*, kMostColumns / 4> rows;  // NOLINT(*-member-init): filled as far as it is used
  std::array<Row, kMostColumns / 8> odd;    // NOLINT(*-member-init): the upper halves
  const std::size_t panels = product.n / Factor::kPanel;
  for (unsigned lower = 0; lower < 2; ++lower) {
    for (std::size_t panel = 0; panel < panels; ++panel) {
      const std::size_t pair = (2 * panel) + lower;
      Row& even = warp.rows[product.sums[halves ? pair : 2 * pair]];
      rows[2 * panel] = &even;
      rows[(2 * panel) + 1] = halves ? &odd[panel] : &warp.rows[product.sums[(2 * pair) + 1]];
      for (unsigned lane = 0; halves && lane < kWarpSize; ++lane)
        odd[panel][lane] = even[lane] >> 16U;
    }
    const Panels factors{a.panel(4 * lower), b.panel(0), product.k, Panels::Columns::kFour};
    if (wants_hopper_sums() && hopper.applies()) {
      multiply_add_as_hopper(factors, sums, hopper, std::span(rows).first(2 * panels));
    } else {
      multiply_add(factors, sums, std::span(rows).first(2 * panels));
    }
    for (std::size_t panel = 0; halves && panel < panels; ++panel) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        (*rows[2 * panel])[lane] |= odd[panel][lane] << 16U;
    }
  }
}

void multiply(const Op& op, Warp& warp) {
  require_whole_warp(op, warp);
  const auto& product = warp.block->launch.code.form_of<GroupProduct>(op);
  const bool in_registers = !product.a_registers.empty();
  const Factor::Part of_a{in_registers ? 0 : warp.index % 4 * kRowsOfWarp, kRowsOfWarp,
                          product.metadata ? product.k / 2 : product.k};
  const Factor::Part of_b{0, product.n, product.k, true};
  const ChunkLayout a_layout =
      in_registers ? kLayoutOfRegisters : layout_of(op, warp, product.a, of_a);
  const ChunkLayout b_layout = layout_of(op, warp, product.b, of_b);
  if (!op.moves_data) return;

  static thread_local std::array<Factor, 4> factors;
  auto& [stored, dense, a, b] = factors;
  const std::byte* const shared = warp.block->shared.data();
  std::array<Row, 4> registers;  // NOLINT(*-member-init): filled if it is used
  std::ranges::transform(product.a_registers, registers.begin(),
                         [&](Slot slot) { return warp.rows[slot]; });
  stored.clear();
  stored.append(in_registers ? reinterpret_cast<const std::byte*>(registers.data()) : shared,
                a_layout, storage_of(product.a), of_a);
  if (product.metadata)
    dense.expand(stored, metadata_of(product, warp.rows[*product.metadata]), storage_of(product.a));
  a.spread(product.metadata ? dense : stored);
  b.clear();
  b.append(shared, b_layout, storage_of(product.b), of_b);
  add_products(product, a, b, warp);
}

void list_registers(const Op& op, const Code& code, Operands& operands) {
  const auto& product = code.form_of<GroupProduct>(op);
  operands.use(Value::kU64, product.a.descriptor, Operands::Role::kAddress);
  operands.use(Value::kU64, product.b.descriptor, Operands::Role::kAddress);
  operands.use(Value::kPredicate, product.adds);
  if (product.metadata) operands.use(Value::kU32, *product.metadata);
  for (const Slot slot : product.a_registers) operands.use(Value::kU32, slot);
  for (const Slot slot : product.sums) {
    if (product.adds != kFalse) operands.use(Value::kU32, slot);
    operands.define(Value::kU32, slot);
  }
}

bool is_integer(Element element) { return element <= Element::kS8 || element == Element::kS32; }

void require_fit(const GroupProduct& product) {
  const Element element = product.a.element;
  const unsigned bits = bits_of(element);
  const bool are_factors = element <= Element::kTf32 && product.b.element <= Element::kTf32 &&
                           bits != 4 && bits_of(product.b.element) == bits;
  const bool is_sum = is_integer(element)
                          ? product.sum == Element::kS32
                          : product.sum == Element::kF32 || product.sum == Element::kF16;
  if (!are_factors || !is_sum || is_integer(product.b.element) != is_integer(element))
    throw Unsupported("its types");
  if (product.k * bits != 8 * kDepthBytes * (product.metadata ? 2 : 1))
    throw Unsupported("this shape with this type");
  if (product.sums.size() != product.sum_registers() ||
      (!product.a_registers.empty() && product.a_registers.size() != 4)) {
    throw Unsupported("a fragment of this size");
  }
  if (((product.a.transposed || product.b.transposed) && bits != 16) ||
      (product.metadata && bits == 1) || product.selector > (bits == 8 ? 0U : 1U)) {
    throw Unsupported("this form of it");
  }
}

}  // namespace

void GroupProduct::set_shape(std::string_view shape) {
  const bool is_ptx = shape.starts_with('m');
  const bool has_all_rows = take_until(shape, is_ptx ? 'n' : 'x') == (is_ptx ? "m64" : "64");
  n = to_integer<std::uint16_t>(take_until(shape, is_ptx ? 'k' : 'x')).value_or(0);
  k = to_integer<std::uint16_t>(shape).value_or(0);
  if (!has_all_rows || n == 0 || n > kMostColumns || n % Factor::kPanel != 0)
    throw Unsupported("this shape");
}

void multiply_in_group(Emitter& e, GroupProduct product) {
  require_fit(product);
  e.instruction().immediate = kDepthBytes * ((product.a_registers.empty() ? kRows : 0) +
                                             (product.n * (product.metadata ? 2 : 1)));
  e.emit({.does = {.run = multiply, .effects = kAcrossLanes | kLoads, .list_more = list_registers},
          .detail = e.builder().add(&Code::forms, std::move(product))});
}

}  // namespace ppt::emulator

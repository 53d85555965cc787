#include "emulator/products/sums.hpp"

#include "emulator/products/vectors.hpp"

namespace ppt::emulator {
namespace {

using vectors::Floats;
using Columns = Panels::Columns;

constexpr std::size_t kVectorsInRow = kWarpSize / Factor::kPanel;

/// Two rows of floats, which stay in the host's registers meanwhile.
template <class Host, Columns Kind>
void add_to_pair(const Floats* a, const float* b, std::size_t depth, bool adds, Row& first,
                 Row& second) {
  Floats* const rows[] = {reinterpret_cast<Floats*>(first.data()),
                          reinterpret_cast<Floats*>(second.data())};
  static constexpr Row kZeros{};
  const auto* const zeros = reinterpret_cast<const Floats*>(kZeros.data());
  Floats tile[2 * kVectorsInRow];
#pragma GCC unroll 8
  for (std::size_t i = 0; i < 2 * kVectorsInRow; ++i) tile[i] = (adds ? rows[i % 2] : zeros)[i / 2];
  const Floats* const end = a + depth;
  // A loop that may have no trips makes GCC keep the sums twice.
  do {
    Floats columns[2];
    if constexpr (Kind == Columns::kFour) {
      Host::repeat_four(b, columns[0]);
      Host::repeat_four(b + 4, columns[1]);
    } else {
      Host::repeat_one(b, columns[0]);
      Host::repeat_one(b + 1, columns[1]);
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kVectorsInRow; ++i) {
      Floats of_a;
      Host::load_once(a[i * depth], of_a);
      Host::multiply_add(of_a, columns[0], tile[2 * i]);
      Host::multiply_add(of_a, columns[1], tile[(2 * i) + 1]);
    }
    b += Factor::kPanel;
  } while (++a != end);

#pragma GCC unroll 8
  for (std::size_t i = 0; i < 2 * kVectorsInRow; ++i)
    Host::store_canonical(tile[i], rows[i % 2][i / 2]);
}

void prepare(const Sums& sums, const Row& old, Row& floats) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const float value =
        sums.element == Element::kF16 ? widen(old[lane], kHalf) : std::bit_cast<float>(old[lane]);
    floats[lane] = std::bit_cast<std::uint32_t>(value * sums.scale);
  }
}

/// One instruction's sum of integers is below 2^24, and so exact in a float.
void finish_integers(const Sums& sums, const Row& old, Row& values) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const auto more =
        static_cast<std::uint32_t>(static_cast<std::int32_t>(std::bit_cast<float>(values[lane])));
    const std::uint32_t before = sums.adds ? old[lane] : 0;
    const std::uint32_t sum = before + more;
    const bool overflows = ((before ^ sum) & (more ^ sum)) >> 31U != 0;
    values[lane] = overflows && sums.saturates ? INT32_MAX + (before >> 31U) : sum;
  }
}

void finish(const Sums& sums, Row& values, Row& to) {
  if (sums.element == Element::kS32) {
    finish_integers(sums, to, values);
  } else if (sums.element == Element::kF16) {
    for (std::uint32_t& value : values) value = narrow(std::bit_cast<float>(value), kHalf);
  }
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    to[lane] = (sums.lanes & kLaneBits[lane]) != 0 ? values[lane] : to[lane];
}

template <class Host, Columns Kind>
void add_to_rows(const Panels panels, const Sums sums, std::span<Row* const> rows) {
  constexpr std::size_t kRowsOfPanel = Kind == Columns::kFour ? 2 : Factor::kPanel;
  const auto* const a = reinterpret_cast<const Floats*>(panels.a);
  const bool in_place = sums.element == Element::kF32 && sums.scale == 1 && sums.lanes == kAllLanes;
  const bool adds = sums.adds && sums.element != Element::kS32;
  for (std::size_t row = 0; row < rows.size(); row += 2) {
    const float* const b = &panels.b[row / kRowsOfPanel * panels.depth][row % kRowsOfPanel];
    if (in_place) {
      add_to_pair<Host, Kind>(a, b, panels.depth, adds, *rows[row], *rows[row + 1]);
      continue;
    }
    std::array<Row, 2> floats{};
    for (std::size_t i = 0; i < 2 && adds; ++i) prepare(sums, *rows[row + i], floats[i]);
    add_to_pair<Host, Kind>(a, b, panels.depth, true, floats[0], floats[1]);
    for (std::size_t i = 0; i < 2; ++i) finish(sums, floats[i], *rows[row + i]);
  }
}

}  // namespace

void multiply_add(const Panels& panels, const Sums& sums, std::span<Row* const> rows) {
  vectors::on_best_host([&]<class Host>(Host /*host*/) {
    panels.columns == Columns::kFour ? add_to_rows<Host, Columns::kFour>(panels, sums, rows)
                                     : add_to_rows<Host, Columns::kOne>(panels, sums, rows);
  });
}

void multiply_add_as_hopper(const Panels& panels, const Sums& sums, const HopperSum& how,
                            std::span<Row* const> rows) {
  std::array<HopperSum::Factors, HopperSum::kMostProducts> factors;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    Row floats{};
    if (sums.adds) prepare(sums, *rows[row], floats);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const Factor::Eight* const a = panels.a + (std::size_t{lane / Factor::kPanel} * panels.depth);
      const Factor::Eight* const b = panels.b + (row / 2 * panels.depth);
      for (unsigned k = 0; k < panels.depth; ++k)
        factors[k] = {a[k][lane % Factor::kPanel], b[k][(row % 2 * 4) + (lane % 4)]};
      const double sum =
          how.of(std::span(factors).first(panels.depth), std::bit_cast<float>(floats[lane]));
      floats[lane] = std::bit_cast<std::uint32_t>(canonical(static_cast<float>(sum)));
    }
    finish(sums, floats, *rows[row]);
  }
}

}  // namespace ppt::emulator

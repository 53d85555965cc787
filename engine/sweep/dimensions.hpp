#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "core/units.hpp"

namespace ppt {

/// The powers of bytes, seconds, cycles, joules, square millimetres and volts in a unit.
using Dimension = std::array<int, 6>;

/// A number in the base units of its dimension.
struct Quantity {
  double number = 0;
  Dimension dimension{};
};

Quantity operator*(Quantity a, const Quantity& b);
Quantity operator/(const Quantity& a, Quantity b);

struct NamedUnit {
  std::string_view name;
  Quantity size;
};

/// All that an expression may name.
std::span<const NamedUnit> named_units();
/// `number` of the unit that has this name.
Quantity in_unit(double number, std::string_view name);

/// The number that `quantity` is in the dimension of `like`. Cycles and seconds convert into each
/// other at `clock`. Throws if the two are of different kinds.
double converted(const Quantity& quantity, const Quantity& like, Hertz clock);

/// As a GPU's file would give it, such as "3780 B/cycle". Throws if no key could have its unit.
std::string text_of(const Quantity& quantity);

}  // namespace ppt

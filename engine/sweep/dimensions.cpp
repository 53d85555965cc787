#include "engine/sweep/dimensions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace ppt {
namespace {

constexpr std::size_t kPowerOfSeconds = 1;
constexpr std::size_t kPowerOfCycles = 2;

constexpr Dimension kSize{1, 0, 0, 0, 0, 0};
constexpr Dimension kSeconds{0, 1, 0, 0, 0, 0};
constexpr Dimension kCycles{0, 0, 1, 0, 0, 0};
constexpr Dimension kFrequency{0, -1, 1, 0, 0, 0};
constexpr Dimension kPerSecond{1, -1, 0, 0, 0, 0};
constexpr Dimension kPerCycle{1, 0, -1, 0, 0, 0};
constexpr Dimension kEnergy{0, 0, 0, 1, 0, 0};
constexpr Dimension kPower{0, -1, 0, 1, 0, 0};
constexpr Dimension kArea{0, 0, 0, 0, 1, 0};
constexpr Dimension kVoltage{0, 0, 0, 0, 0, 1};

/// Results are written in the first unit of their dimension.
constexpr auto kNamedUnits = std::to_array<NamedUnit>({
    {"B", {1, kSize}},           {"KiB", {0x1p10, kSize}},    {"KB", {0x1p10, kSize}},
    {"MiB", {0x1p20, kSize}},    {"MB", {0x1p20, kSize}},     {"GiB", {0x1p30, kSize}},
    {"GB", {0x1p30, kSize}},     {"ns", {1e-9, kSeconds}},    {"us", {1e-6, kSeconds}},
    {"µs", {1e-6, kSeconds}},    {"ms", {1e-3, kSeconds}},    {"s", {1, kSeconds}},
    {"cycles", {1, kCycles}},    {"cycle", {1, kCycles}},     {"MHz", {1e6, kFrequency}},
    {"Hz", {1, kFrequency}},     {"kHz", {1e3, kFrequency}},  {"GHz", {1e9, kFrequency}},
    {"GB/s", {1e9, kPerSecond}}, {"MB/s", {1e6, kPerSecond}}, {"TB/s", {1e12, kPerSecond}},
    {"B/cycle", {1, kPerCycle}}, {"pJ", {1e-12, kEnergy}},    {"nJ", {1e-9, kEnergy}},
    {"uJ", {1e-6, kEnergy}},     {"mJ", {1e-3, kEnergy}},     {"J", {1, kEnergy}},
    {"W", {1, kPower}},          {"kW", {1e3, kPower}},       {"mm2", {1, kArea}},
    {"mm^2", {1, kArea}},        {"mm²", {1, kArea}},         {"V", {1, kVoltage}},
});

const NamedUnit* first_unit_of(const Dimension& dimension) {
  const auto* const unit = std::ranges::find(
      kNamedUnits, dimension, [](const NamedUnit& named) { return named.size.dimension; });
  return unit == kNamedUnits.end() ? nullptr : unit;
}

std::string kind_of(const Dimension& dimension) {
  if (dimension == Dimension{}) return "a number with no unit";
  const NamedUnit* const unit = first_unit_of(dimension);
  return unit == nullptr ? "a product of units" : fmt::format("an amount in {}", unit->name);
}

}  // namespace

Quantity operator*(Quantity a, const Quantity& b) {
  a.number *= b.number;
  std::ranges::transform(a.dimension, b.dimension, a.dimension.begin(), std::plus{});
  return a;
}

Quantity operator/(const Quantity& a, Quantity b) {
  b.number = a.number / b.number;
  std::ranges::transform(a.dimension, b.dimension, b.dimension.begin(), std::minus{});
  return b;
}

std::span<const NamedUnit> named_units() { return kNamedUnits; }

Quantity in_unit(double number, std::string_view name) {
  return Quantity{number, {}} * std::ranges::find(kNamedUnits, name, &NamedUnit::name)->size;
}

double converted(const Quantity& quantity, const Quantity& like, Hertz clock) {
  const int clocks = like.dimension[kPowerOfCycles] - quantity.dimension[kPowerOfCycles];
  Dimension result = quantity.dimension;
  result[kPowerOfCycles] += clocks;
  result[kPowerOfSeconds] -= clocks;
  // A frequency is no multiple of a bare number, or `clock < 2` would compare the clock with
  // itself.
  const bool loses_unit =
      clocks != 0 && (like.dimension == Dimension{} || quantity.dimension == Dimension{});
  if (result != like.dimension || loses_unit) {
    throw Error(
        fmt::format("found {}, expected {}", kind_of(quantity.dimension), kind_of(like.dimension)));
  }
  return quantity.number * std::pow(clock.value, clocks);
}

std::string text_of(const Quantity& quantity) {
  if (quantity.dimension == Dimension{}) return fmt::format("{:.12g}", quantity.number);
  const NamedUnit* const unit = first_unit_of(quantity.dimension);
  if (unit == nullptr) throw Error("its units multiply to one that no key has");
  return fmt::format("{:.12g} {}", quantity.number / unit->size.number, unit->name);
}

}  // namespace ppt

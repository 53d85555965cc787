#include "emulator/operations/hopper_sums.hpp"

#include <cstdlib>
#include <string_view>

#include "core/error.hpp"
#include "core/support/text.hpp"
#include "emulator/operations/floats.hpp"

namespace ppt::emulator {
namespace {

constexpr int kFloatFractionBits = 23;
/// Terms are aligned to no exponent that lies further below the least normal one of the sum's type.
constexpr int kExponentsBelowNormal = 7;

/// Of a normal number. The subnormal ones have it too.
int least_exponent(Element element) {
  if (element == Element::kE4m3) return -6;
  return element == Element::kF16 || element == Element::kE5m2 ? -14 : -126;
}

// These two stand for std::ilogb and std::ldexp, which would take most of a product's time.
constexpr unsigned kDoubleFractionBits = 52;
constexpr int kDoubleBias = 1023;

int exponent_of(double x, Element element) {
  const auto field = std::bit_cast<std::uint64_t>(std::abs(x)) >> kDoubleFractionBits;
  return std::max(static_cast<int>(field) - kDoubleBias, least_exponent(element));
}

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + kDoubleBias)
                               << kDoubleFractionBits);
}

/// Drops the bits of `x` below 2^`exponent`.
double truncated(double x, int exponent) {
  return std::trunc(x * power_of_two(-exponent)) * power_of_two(exponent);
}

}  // namespace

bool wants_hopper_sums() {
  static const bool wanted = [] {
    const char* const value = std::getenv("PPT_TENSOR_SUMS");  // NOLINT(concurrency-mt-unsafe)
    const std::string_view name = value == nullptr ? "" : value;
    if (!name.empty() && name != "host" && name != "hopper")
      throw Error("PPT_TENSOR_SUMS: found " + quote(name) + ", expected host or hopper");
    return name == "hopper";
  }();
  return wanted;
}

double HopperSum::of(std::span<const Factors> products, double before) const {
  double plain = before;
  for (const auto [x, y] : products) plain += x * y;
  if (!std::isfinite(plain)) return plain;

  // A product is not normalised: its exponent is the sum of its factors' exponents.
  int largest = least_exponent(sum) - kExponentsBelowNormal;
  if (before != 0) largest = std::max(largest, exponent_of(before, sum));
  for (const auto [x, y] : products) {
    if (x * y != 0) largest = std::max(largest, exponent_of(x, a) + exponent_of(y, b));
  }
  double total = truncated(before, largest - kept_bits);
  for (const auto [x, y] : products) total += truncated(x * y, largest - kept_bits);

  const double rounded =
      sum == Element::kF16
          ? widen(narrow(total, kHalf), kHalf)
          : truncated(total, exponent_of(total, sum) - std::min(kept_bits, kFloatFractionBits));
  return rounded == 0 ? 0 : rounded;  // A zero is never negative.
}

}  // namespace ppt::emulator

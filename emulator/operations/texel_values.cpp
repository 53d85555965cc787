#include "emulator/operations/texel_values.hpp"

#include <cstring>

#include "emulator/operations/floats.hpp"

namespace ppt::emulator {
namespace {

using Kind = TexelFormat::Kind;

constexpr unsigned kAlpha = 3;
/// How many bits the texture unit computes with, beyond those of the texels' format.
constexpr int kGuardBits = 4;

struct Precision {
  int fraction_bits;
  int least_exponent;

  [[nodiscard]] int exponent_of(double x) const { return std::max(std::ilogb(x), least_exponent); }
};
constexpr Precision kOfHalves{10, -14};
constexpr Precision kOfFloats{23, -126};

std::int32_t largest_of(TexelFormat format) {
  return (1 << ((8 * format.channel_bytes) - (format.kind == Kind::kSigned ? 1 : 0))) - 1;
}

std::int32_t integer_of(std::uint32_t bits, TexelFormat format) {
  const unsigned spare = format.kind == Kind::kSigned ? 32 - (8U * format.channel_bytes) : 0;
  return static_cast<std::int32_t>(bits << spare) >> spare;
}

float fraction_of(std::int32_t value, std::int32_t largest) {
  return std::max(static_cast<float>(value) / static_cast<float>(largest), -1.0F);
}

/// Unlike a conversion in a kernel, this keeps a NaN's payload.
std::uint32_t widened_half(std::uint32_t bits) {
  const float value = widen(bits, kHalf);
  const auto wide = std::bit_cast<std::uint32_t>(value);
  return std::isnan(value) ? (wide & 0xFF800000U) | ((bits & 0x3FFU) << 13U) : wide;
}

bool is_srgb(const Texture& texture, unsigned channel) {
  return texture.sampling.srgb && texture.sampling.normalized_values &&
         largest_of(texture.texels.format) == UINT8_MAX && channel != kAlpha;
}

/// By the definition of sRGB, IEC 61966-2-1.
float from_srgb(float value) {
  return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

/// Integers are blended exactly, and the result has 16 bits.
float blend_of_integers(TexelFormat format, const Taps& taps, std::span<const Texel> texels,
                        unsigned channel) {
  std::int32_t sum = 0;
  for (std::size_t i = 0; i < taps.size(); ++i)
    sum += static_cast<std::int32_t>(taps[i].weight) * integer_of(texels[i][channel], format);
  const auto rounded = [](std::int32_t weighted) { return (weighted + 128) >> 8; };
  const std::int32_t largest = format.kind == Kind::kSigned ? INT16_MAX : UINT16_MAX;
  if (format.channel_bytes == 2) return fraction_of(rounded(sum), largest);
  if (format.kind == Kind::kUnsigned) return fraction_of(rounded(sum * 257), largest);
  // These shifts multiply by about 32767 / (127 * 256).
  return fraction_of(sum + (((sum >> 4) + (sum >> 12) + 4) >> 3), largest);
}

/// The texels of each pass are aligned to the largest, and the sum is rounded with ties away from
/// 0.
double blend_of_floats(const Taps& taps, std::span<const float> values, Precision precision) {
  double sum = -0.0;
  for (std::size_t first = 0; first < taps.size(); first += kTapsPerPass) {
    const std::size_t end = std::min(first + kTapsPerPass, taps.size());
    int largest = precision.least_exponent;
    for (std::size_t i = first; i < end; ++i) {
      if (taps[i].weight > 0 && std::isfinite(values[i]))
        largest = std::max(largest, precision.exponent_of(values[i]));
    }
    const double unit = std::ldexp(1.0, largest - precision.fraction_bits - kGuardBits);
    for (std::size_t i = first; i < end; ++i) {
      if (!std::isfinite(values[i])) {
        if (taps[i].counts) sum += values[i];
      } else if (taps[i].weight > 0) {
        sum += std::trunc(values[i] / unit) * unit * taps[i].weight / kFullWeight;
      }
    }
  }
  if (!std::isfinite(sum)) return sum;
  const double unit = std::ldexp(1.0, precision.exponent_of(sum) - precision.fraction_bits);
  return std::round(sum / unit) * unit;
}

std::uint32_t channel_of_border(const Texture& texture, std::uint32_t bits) {
  const TexelFormat format = texture.texels.format;
  if (format.channel_bytes == 4) return bits;
  const auto colour = std::bit_cast<float>(bits);
  if (format.kind == Kind::kFloat) {
    if (!std::isnan(colour)) return narrow(colour, kHalf, Rounding::kInwards);
    return ((bits >> 16U) & 0xFC00U) | std::max((bits >> 13U) & 0x3FFU, 1U);
  }
  if (texture.sampling.normalized_values) {
    const double least = format.kind == Kind::kSigned ? -1 : 0;
    const double fraction = std::isnan(colour) ? 0 : std::clamp<double>(colour, least, 1);
    const double steps = std::ldexp(largest_of(format) + 1.0, kGuardBits);
    bits = static_cast<std::uint32_t>(
        std::lround(std::trunc(fraction * steps) / steps * largest_of(format)));
  }
  return bits % (1U << (8U * format.channel_bytes));
}

}  // namespace

Texel texel_in(const std::byte* bytes, TexelFormat format) {
  Texel texel{};
  for (std::size_t i = 0; i < format.channels; ++i)
    std::memcpy(&texel[i], bytes + (i * format.channel_bytes), format.channel_bytes);
  return texel;
}

Texel border_of(const Texture& texture) {
  Texel texel{};
  for (unsigned i = 0; i < texture.texels.format.channels; ++i)
    texel[i] = channel_of_border(texture, texture.sampling.border[i]);
  return texel;
}

std::uint32_t value_of(const Texture& texture, const Texel& texel, unsigned channel) {
  const TexelFormat format = texture.texels.format;
  if (format.channel_bytes == 4) return texel[channel];
  if (format.kind == Kind::kFloat) return widened_half(texel[channel]);
  const std::int32_t integer = integer_of(texel[channel], format);
  if (!texture.sampling.normalized_values) return static_cast<std::uint32_t>(integer);
  const float fraction = fraction_of(integer, largest_of(format));
  return std::bit_cast<std::uint32_t>(is_srgb(texture, channel) ? from_srgb(fraction) : fraction);
}

std::uint32_t blend_of(const Texture& texture, const Taps& taps, std::span<const Texel> texels,
                       unsigned channel) {
  const TexelFormat format = texture.texels.format;
  if (format.kind != Kind::kFloat && !is_srgb(texture, channel))
    return std::bit_cast<std::uint32_t>(blend_of_integers(format, taps, texels, channel));
  std::array<float, Taps::static_capacity> values{};
  for (std::size_t i = 0; i < taps.size(); ++i)
    values[i] = flush_denormal(std::bit_cast<float>(value_of(texture, texels[i], channel)));
  if (format.channel_bytes == 2)
    return widened_half(narrow(blend_of_floats(taps, values, kOfHalves), kHalf));
  const auto sum = static_cast<float>(blend_of_floats(taps, values, kOfFloats));
  return std::bit_cast<std::uint32_t>(canonical(flush_denormal(sum)));
}

}  // namespace ppt::emulator

#pragma once

#include <boost/container/static_vector.hpp>

#include "emulator/textures/texture.hpp"

// Which texels a fetch reads, and with what weights, by "Texture Fetching" in CUDA's programming
// guide. The precision of each step is as measured on an H100.
namespace ppt::emulator {

/// How an instruction addresses a texture or a surface.
struct TextureGeometry {
  enum class Shape : std::uint8_t { kLine, kPlane, kVolume, kCube };

  Shape shape = Shape::kPlane;
  bool layered = false;

  /// How many coordinates it takes, beside the layer.
  [[nodiscard]] unsigned coordinates() const {
    return shape == Shape::kCube ? 3 : static_cast<unsigned>(shape) + 1;
  }
};

/// What one lane asks of a texture.
struct TexturePoint {
  TextureGeometry geometry;
  std::array<float, 3> at{};
  std::uint32_t layer = 0;
  float level = 0;
};

/// A weight has eight fractional bits, and those of a fetch add up to this.
inline constexpr unsigned kFullWeight = 256;

/// One texel of a fetch.
struct Tap {
  Address stored{};  ///< null for the border, which has no memory
  Address traced{};
  unsigned weight = kFullWeight;
  /// Whether it had any weight before rounding. Its infinity or NaN then reaches the result.
  bool counts = true;
};

/// The texture unit filters at most two by two texels of a lane at once. A volume takes two such
/// passes, and a blend of two levels twice as many.
inline constexpr std::size_t kTapsPerPass = 4;
inline constexpr std::size_t kMostPasses = 4;
using Taps = boost::container::static_vector<Tap, kTapsPerPass * kMostPasses>;

/// With the texture's own filters.
Taps sampled_taps(const Texture& texture, const TexturePoint& point);
/// The four texels that linear filtering would blend, in the order of `tex2Dgather`'s results.
Taps gathered_taps(const Texture& texture, const TexturePoint& point);

/// Whole coordinates, which no filter and no addressing mode applies to.
struct TexelIndex {
  std::array<std::int32_t, 3> at{};
  std::uint32_t layer = 0;
  std::uint32_t level = 0;
};
/// No tap if the index lies outside the texture, unless it is `clamped`.
Taps indexed_taps(const Texture& texture, const TexelIndex& index, bool clamped);

/// The level at which a step along either gradient or their diagonals is about one texel.
float level_for(const Texture& texture, const std::array<std::array<float, 3>, 2>& gradients);

}  // namespace ppt::emulator

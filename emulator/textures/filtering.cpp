#include "emulator/textures/filtering.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ppt::emulator {
namespace {

using Edge = TextureSampling::Edge;
using Filter = TextureSampling::Filter;
using Shape = TextureGeometry::Shape;
using Index = std::int64_t;
using Direction = std::array<double, 3>;

constexpr unsigned kFaces = 6;

Index floor_of(double x) {
  constexpr double kFarOutside = 0x1p60;
  return std::isnan(x) ? 0
                       : static_cast<Index>(std::floor(std::clamp(x, -kFarOutside, kFarOutside)));
}

/// A place between two neighbours.
struct Between {
  std::array<Index, 2> neighbours{};
  unsigned second_weight = 0;

  /// The place is in steps of the least weight.
  static Between at(Index steps) {
    const Index first = steps >> std::countr_zero(kFullWeight);
    return {{first, first + 1}, static_cast<unsigned>(steps - (first * kFullWeight))};
  }
  [[nodiscard]] unsigned weight(unsigned which) const {
    return which == 0 ? kFullWeight - second_weight : second_weight;
  }
  /// Shares out a weight. The neighbour `favoured` gets the larger part of a tie.
  [[nodiscard]] std::array<unsigned, 2> split(unsigned whole, unsigned favoured = 1) const {
    const unsigned part = ((whole * weight(favoured)) + (kFullWeight / 2)) / kFullWeight;
    return favoured == 0 ? std::array{part, whole - part} : std::array{whole - part, part};
  }
};

/// How many fractional bits of a normalised coordinate the texture unit keeps.
unsigned coordinate_bits(const TexelArray& texels, unsigned axis) {
  constexpr std::uint32_t kDeep = 2560;  // The limit is only known to lie between 2049 and 3001.
  const std::uint32_t side = axis == 2 ? 0 : std::max(texels.width, texels.height);
  if (side > 65536) return 23;
  return side > 8192 || (texels.is_volume && texels.slices > kDeep) ? 22 : 21;
}

/// Brings an index into the array. Nothing if it stands for the border.
std::optional<std::uint32_t> inside(Index index, Index size, Edge edge) {
  if (index >= 0 && index < size) return index;
  if (edge == Edge::kBorder || size == 0) return std::nullopt;
  if (edge == Edge::kClamp) return index < 0 ? 0 : size - 1;
  const Index period = edge == Edge::kWrap ? size : 2 * size;
  const Index phase = ((index % period) + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

/// Along which axes of a direction a face's own coordinates run, and whether with them or against
/// them. The faces look along +x, -x, +y, -y, +z and -z.
struct FaceAxes {
  std::array<unsigned, 2> axis;
  std::array<double, 2> sign;
};
constexpr FaceAxes kFaceAxes[kFaces] = {{{2, 1}, {-1, -1}}, {{2, 1}, {1, -1}}, {{0, 2}, {1, 1}},
                                        {{0, 2}, {1, -1}},  {{0, 1}, {1, -1}}, {{0, 1}, {-1, -1}}};

struct OnFace {
  unsigned face = 0;
  std::array<double, 2> at{};  ///< from 0 to 1
};

OnFace face_towards(const Direction& direction) {
  unsigned major = 2;
  for (const unsigned axis : {1U, 0U}) {
    if (std::abs(direction[axis]) > std::abs(direction[major])) major = axis;
  }
  OnFace hit{(2 * major) + (direction[major] < 0 ? 1 : 0)};
  const auto& [axis, sign] = kFaceAxes[hit.face];
  for (unsigned i = 0; i < 2; ++i)
    hit.at[i] = ((sign[i] * direction[axis[i]] / std::abs(direction[major])) + 1) / 2;
  return hit;
}

Direction direction_of(const OnFace& point) {
  Direction direction{};
  direction[point.face / 2] = point.face % 2 == 0 ? 1 : -1;
  const auto& [axis, sign] = kFaceAxes[point.face];
  for (unsigned i = 0; i < 2; ++i) direction[axis[i]] = sign[i] * ((2 * point.at[i]) - 1);
  return direction;
}

Tap tap_at(const TexelArray& texels, std::uint32_t x, std::uint32_t y, std::uint32_t slice,
           unsigned weight) {
  const TexelPlace place{std::uint64_t{x} * texels.format.bytes(), y, slice};
  return {texels.stored_at(place), texels.traced_at(place), weight};
}

/// One lane's place in one level of a texture.
class LevelReader {
 public:
  LevelReader(const Texture& texture, const TexturePoint& point, unsigned level)
      : sampling_(texture.sampling),
        texels_(texture.texels.level(level)),
        shape_(point.geometry.shape),
        sizes_{texels_.width, texels_.height, texels_.slices},
        at_{point.at[0], point.at[1], point.at[2]} {
    const bool is_cube = shape_ == Shape::kCube;
    const std::uint32_t slices_per_layer = is_cube ? kFaces : 1;
    const std::uint32_t layers = std::max(texture.layers / slices_per_layer, 1U);
    first_slice_ = texture.first_layer + (std::min(point.layer, layers - 1) * slices_per_layer);
    if (is_cube) {
      const OnFace hit = face_towards(at_);
      face_ = hit.face;
      at_ = {hit.at[0], hit.at[1], 0};
    }
    if (!is_cube && !sampling_.normalized_coordinates) return;
    for (unsigned axis = 0; axis < 3; ++axis) {
      const auto steps = static_cast<double>(1U << coordinate_bits(texture.texels, axis));
      at_[axis] = std::floor(at_[axis] * steps) / steps * static_cast<double>(sizes_[axis]);
    }
  }

  void add_nearest(unsigned weight, Taps& taps) const {
    taps.push_back(tap({floor_of(at_[0]), floor_of(at_[1]), floor_of(at_[2])}, weight));
  }

  /// The taps come with x changing fastest. The weight is shared out along z, then x, then y.
  void add_neighbours(unsigned weight, Taps& taps) const {
    const bool is_volume = shape_ == Shape::kVolume;
    const Between x = between(0);
    const Between y = between(1);
    const Between z = is_volume ? between(2) : Between{};
    for (unsigned corner = 0; corner < (is_volume ? 8 : 4); ++corner) {
      const unsigned i = corner % 2;
      const unsigned j = corner / 2 % 2;
      const unsigned k = corner / 4;
      taps.push_back(tap({x.neighbours[i], y.neighbours[j], z.neighbours[k]},
                         y.split(x.split(z.split(weight)[k])[i], i)[j]));
      taps.back().counts = x.weight(i) * y.weight(j) * z.weight(k) > 0;
    }
  }

 private:
  /// A texel's value lies at its centre.
  [[nodiscard]] Between between(unsigned axis) const {
    const Between place = Between::at(floor_of(((at_[axis] - 0.5) * kFullWeight) + 0.5));
    const bool crosses = shape_ == Shape::kCube && sampling_.seamless;
    const bool is_beyond = place.neighbours[0] < 0 || place.neighbours[1] >= sizes_[axis];
    if (!is_beyond || crosses || sampling_.edges[axis] != Edge::kClamp) return place;
    return {place.neighbours, 0};
  }

  [[nodiscard]] Tap tap(std::array<Index, 3> index, unsigned weight) const {
    unsigned face = face_;
    if (shape_ == Shape::kCube && sampling_.seamless) face = cross_edge(index);
    const auto x = inside(index[0], sizes_[0], sampling_.edges[0]);
    const auto y = inside(index[1], sizes_[1], sampling_.edges[1]);
    const auto slice = shape_ == Shape::kVolume
                           ? inside(index[2], sizes_[2], sampling_.edges[2])
                           : inside(first_slice_ + face, sizes_[2], Edge::kClamp);
    return x && y && slice ? tap_at(texels_, *x, *y, *slice, weight) : Tap{.weight = weight};
  }

  /// Moves an index that lies beyond its face to the face that is seen in its direction.
  unsigned cross_edge(std::array<Index, 3>& index) const {
    const auto size = static_cast<double>(sizes_[0]);
    const auto centre = [&](Index texel) { return (static_cast<double>(texel) + 0.5) / size; };
    const OnFace hit = face_towards(direction_of({face_, {centre(index[0]), centre(index[1])}}));
    index = {floor_of(hit.at[0] * size), floor_of(hit.at[1] * size), 0};
    return hit.face;
  }

  const TextureSampling& sampling_;
  TexelArray texels_;
  Shape shape_;
  std::array<Index, 3> sizes_;
  Direction at_;  // in texels
  std::uint32_t first_slice_ = 0;
  unsigned face_ = 0;
};

Between levels_of(const Texture& texture, float asked) {
  const TextureSampling& sampling = texture.sampling;
  if (texture.texels.levels == 1) return {};
  const auto steps = [](double level) { return floor_of(std::trunc(level * kFullWeight)); };
  const Index allowed =
      std::min(std::max(steps(asked) + steps(sampling.level_bias), steps(sampling.lowest_level)),
               steps(sampling.highest_level));
  const Index level = std::clamp<Index>(allowed, 0, steps(texture.texels.levels - 1));
  if (sampling.level_filter == Filter::kLinear) return Between::at(level);
  return {Between::at(level + (kFullWeight / 2)).neighbours, 0};
}

/// The texture unit's estimate of a vector's length.
float rough_length(std::array<float, 3> vector) {
  for (float& side : vector) side = std::isnan(side) ? 0 : std::abs(side);
  std::ranges::sort(vector);
  return vector[2] + (11.0F / 32 * vector[1]) + (vector[0] / 4);
}

}  // namespace

Taps sampled_taps(const Texture& texture, const TexturePoint& point) {
  const Between levels = levels_of(texture, point.level);
  Taps taps;
  for (unsigned which = 0; which < 2 && levels.weight(which) > 0; ++which) {
    const LevelReader reader(texture, point, static_cast<unsigned>(levels.neighbours[which]));
    if (texture.sampling.filter == Filter::kLinear) {
      reader.add_neighbours(levels.weight(which), taps);
    } else {
      reader.add_nearest(levels.weight(which), taps);
    }
  }
  return taps;
}

Taps gathered_taps(const Texture& texture, const TexturePoint& point) {
  Taps taps;
  LevelReader(texture, point, 0).add_neighbours(kFullWeight, taps);
  return {taps[2], taps[3], taps[1], taps[0]};
}

Taps indexed_taps(const Texture& texture, const TexelIndex& index, bool clamped) {
  const Edge edge = clamped ? Edge::kClamp : Edge::kBorder;
  const auto level = inside(index.level, texture.texels.levels, edge);
  if (!level) return {};
  const TexelArray texels = texture.texels.level(*level);
  const auto x = inside(index.at[0], texels.width, edge);
  const auto y = inside(index.at[1], texels.height, edge);
  const auto slice = texels.is_volume ? inside(index.at[2], texels.slices, edge)
                                      : inside(index.layer, texture.layers, edge);
  if (!x || !y || !slice) return {};
  return {tap_at(texels, *x, *y, texture.first_layer + *slice, kFullWeight)};
}

float level_for(const Texture& texture, const std::array<std::array<float, 3>, 2>& gradients) {
  const std::array sizes{texture.texels.width, texture.texels.height, texture.texels.slices};
  const auto length = [&](float of_first, float of_second) {
    std::array<float, 3> step{};
    for (unsigned axis = 0; axis < 3; ++axis) {
      step[axis] = ((of_first * gradients[0][axis]) + (of_second * gradients[1][axis])) *
                   static_cast<float>(sizes[axis]);
    }
    return rough_length(step);
  };
  constexpr float kDiagonal = 11.0F / 16;  // for the root of one half
  return std::log2(std::max(
      {length(1, 0), length(0, 1), length(kDiagonal, kDiagonal), length(kDiagonal, -kDiagonal)}));
}

}  // namespace ppt::emulator

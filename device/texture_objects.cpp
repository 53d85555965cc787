#include "device/texture_objects.hpp"

#include <fmt/format.h>

#include "device/device.hpp"

namespace ppt::device {
namespace {

using emulator::TexelArray;
using emulator::TexelFormat;
using emulator::Texture;
using emulator::TextureSampling;
using Edge = TextureSampling::Edge;
using Filter = TextureSampling::Filter;
using ResourceKind = TextureResource::Kind;

// As in CUDA's device properties: textureAlignment, texturePitchAlignment and
// maxTexture2DLinear.
constexpr std::size_t kAlignment = 512;
constexpr std::size_t kPitchAlignment = 32;
constexpr std::size_t kMostPitchedWidth = 131'072;
constexpr std::size_t kMostPitchedRows = 65'000;
constexpr std::size_t kLargestPitch = 2'097'120;

void require_multiple(const char* what, std::size_t value, std::size_t unit) {
  if (value % unit == 0) return;
  throw Failure(Problem::kInvalidValue,
                fmt::format("a texture's {} must be a multiple of {} B", what, unit));
}

/// CUDA numbers the formats of views from 1 on, each kind of channel with 1, 2 and 4 channels.
TexelFormat format_of_view(unsigned number) {
  using enum TexelFormat::Kind;
  constexpr TexelFormat kChannels[] = {{kUnsigned, 1}, {kSigned, 1}, {kUnsigned, 2}, {kSigned, 2},
                                       {kUnsigned, 4}, {kSigned, 4}, {kFloat, 2},    {kFloat, 4}};
  if (number > 3 * std::size(kChannels))
    throw Failure(Problem::kNotSupported, "ppt has no block-compressed textures");
  TexelFormat format = kChannels[(number - 1) / 3];
  format.channels = static_cast<std::uint8_t>(1U << ((number - 1) % 3));
  return format;
}

void apply_view(const ResourceView& view, const ArrayShape& shape, Texture& texture) {
  TexelArray& texels = texture.texels;
  if (view.format != 0) {
    const TexelFormat format = format_of_view(view.format);
    require(format.bytes() == texels.format.bytes());
    texels.format = format;
  }
  require(view.first_level <= view.last_level && view.last_level < texels.levels);
  texels = texels.level(view.first_level);
  texels.levels = static_cast<std::uint8_t>(view.last_level - view.first_level + 1);
  texture.layers = texels.slices;
  if ((shape.flags & ArrayShape::kLayered) == 0) return require(view.last_layer == 0);
  require(view.first_layer <= view.last_layer && view.last_layer < texels.slices);
  texture.first_layer = view.first_layer;
  texture.layers = view.last_layer - view.first_layer + 1;
}

/// The settings that take effect, by the description of `cudaCreateTextureObject`.
TextureSampling effective(TextureSampling sampling, ResourceKind kind, const TexelArray& texels) {
  const TexelFormat format = texels.format;
  const bool is_narrow = format.kind != TexelFormat::Kind::kFloat && format.channel_bytes < 4;
  sampling.normalized_values = is_narrow && (sampling.normalized_values || format.normalized);
  sampling.normalized_coordinates |= kind == ResourceKind::kMipmappedArray;
  for (Edge& edge : sampling.edges) {
    if (sampling.seamless || (!sampling.normalized_coordinates && edge != Edge::kBorder))
      edge = Edge::kClamp;
  }
  const bool gives_floats = format.kind == TexelFormat::Kind::kFloat || sampling.normalized_values;
  if (kind == ResourceKind::kLinear) sampling.filter = Filter::kPoint;
  if (!gives_floats && sampling.filter == Filter::kLinear) {
    throw Failure(Problem::kInvalidFilter,
                  "linear filtering needs texels that are read as floating-point numbers");
  }
  if (!gives_floats) sampling.level_filter = Filter::kPoint;
  return sampling;
}

}  // namespace

TextureObjects::TextureObjects(Device& device, Arrays& arrays)
    : device_(device), arrays_(arrays), table_(device.memory().device()) {}

TexelArray TextureObjects::texels_of(const TextureResource& resource) const {
  TexelArray texels{.begin = Address{resource.memory}, .format = resource.format};
  if (device_.memory().find(pointer_to(texels.begin)) == nullptr)
    throw Failure(Problem::kInvalidValue, "a texture's memory lies in no allocation");
  require_multiple("address", resource.memory, kAlignment);
  if (resource.kind == ResourceKind::kLinear) {
    require(resource.width / resource.format.bytes() <= kMostLinearTexels);
    texels.width = static_cast<std::uint32_t>(resource.width / resource.format.bytes());
    texels.pitch = resource.width;
    return texels;
  }
  require(resource.width > 0 && resource.width <= kMostPitchedWidth && resource.height > 0 &&
          resource.height <= kMostPitchedRows && resource.pitch <= kLargestPitch);
  require_multiple("pitch", resource.pitch, kPitchAlignment);
  texels.width = static_cast<std::uint32_t>(resource.width);
  texels.height = static_cast<std::uint32_t>(resource.height);
  texels.pitch = resource.pitch;
  require(texels.row_bytes() <= texels.pitch);
  return texels;
}

TextureObjects::Handle TextureObjects::create(const TextureObject& object) {
  const ResourceKind kind = object.resource.kind;
  Texture texture;
  TextureSampling sampling = object.sampling;
  if (kind >= ResourceKind::kLinear) {
    require(!object.view);
    texture.texels = texels_of(object.resource);
  } else {
    const ArrayHandle handle{object.resource.memory};
    const Array& array =
        kind == ResourceKind::kArray ? arrays_.at(handle) : arrays_.mipmapped(handle);
    texture.texels = array.texels;
    texture.layers = array.texels.slices;
    // Even through a view, only an array of integers is ever read as integers.
    sampling.normalized_values |= array.texels.format.kind == TexelFormat::Kind::kFloat;
    // A line is read as a plane at y = 0, but a layer of lines has no second axis.
    if (array.shape.extent.height == 0 && (array.shape.flags & ArrayShape::kLayered) != 0)
      sampling.edges[1] = Edge::kClamp;
    if (object.view) apply_view(*object.view, array.shape, texture);
  }
  texture.sampling = effective(sampling, kind, texture.texels);
  const std::optional<Handle> handle = table_.add(texture);
  require(handle.has_value(), Problem::kOutOfMemory);
  objects_[*handle] = object;
  return *handle;
}

const TextureObject& TextureObjects::at(Handle handle) const {
  require(objects_.contains(handle));
  return objects_.at(handle);
}

void TextureObjects::destroy(Handle handle) {
  require(objects_.erase(handle) == 1);
  device_.after_submitted(0, [=, this] {
    table_.remove(handle);
    device_.forget_launches();
  });
}

void TextureObjects::destroy_all() {
  while (!objects_.empty()) destroy(objects_.begin()->first);
}

}  // namespace ppt::device

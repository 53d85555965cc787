#include "emulator/operations/textures.hpp"

#include <algorithm>
#include <ranges>

#include "emulator/operations/lanes.hpp"
#include "emulator/operations/texel_access.hpp"
#include "emulator/operations/texel_values.hpp"
#include "trace/packed/block_packer.hpp"

namespace ppt::emulator {
namespace {

using Channels = std::array<U32, 4>;
using FetchKind = TextureFetch::Kind;

Texel texel_at(const Tap& tap, const Texture& texture, TexelAccess& access) {
  if (tap.stored == Address{}) return border_of(texture);
  const TexelFormat format = texture.texels.format;
  const std::byte* const bytes = access.bytes_at(tap.stored, format.bytes(), false);
  return bytes == nullptr ? Texel{} : texel_in(bytes, format);
}

Channels blend(const Taps& taps, const Texture& texture, TexelAccess& access) {
  Channels channels{};
  if (taps.empty()) return channels;
  std::array<Texel, Taps::static_capacity> texels{};
  for (std::size_t i = 0; i < taps.size(); ++i) {
    if (taps[i].counts) texels[i] = texel_at(taps[i], texture, access);
  }
  for (unsigned i = 0; i < texture.texels.format.channels; ++i) {
    channels[i] =
        taps.size() == 1 ? value_of(texture, texels[0], i) : blend_of(texture, taps, texels, i);
  }
  return channels;
}

Channels gather(const Taps& taps, unsigned channel, const Texture& texture, TexelAccess& access) {
  Channels four{};
  std::ranges::transform(taps, four.begin(), [&](const Tap& tap) {
    return value_of(texture, texel_at(tap, texture, access), channel);
  });
  return four;
}

template <class Number>
std::array<Number, 3> numbers_in(const std::array<Slot, 3>& slots, const Warp& warp,
                                 unsigned lane) {
  return std::bit_cast<std::array<Number, 3>>(
      std::array{warp.rows[slots[0]][lane], warp.rows[slots[1]][lane], warp.rows[slots[2]][lane]});
}

Taps taps_of(const TextureFetch& fetch, const Texture& texture, const Warp& warp, unsigned lane) {
  const U32 layer = warp.rows[fetch.layer][lane];
  const U32 level = warp.rows[fetch.level][lane];
  if (fetch.kind >= FetchKind::kIndexed) {
    return indexed_taps(texture, {numbers_in<std::int32_t>(fetch.at, warp, lane), layer, level},
                        fetch.kind == FetchKind::kIndexedClamped);
  }
  TexturePoint point{fetch.geometry, numbers_in<float>(fetch.at, warp, lane), layer,
                     std::bit_cast<float>(level)};
  if (fetch.kind == FetchKind::kGather) return gathered_taps(texture, point);
  if (fetch.kind == FetchKind::kByGradients) {
    point.level = level_for(texture, {numbers_in<float>(fetch.gradients[0], warp, lane),
                                      numbers_in<float>(fetch.gradients[1], warp, lane)});
  }
  return sampled_taps(texture, point);
}

/// The sectors that a warp's fetch reads, in each pass through the texture unit.
class FetchedSectors {
 public:
  void add(const Taps& taps) {
    for (std::size_t i = 0; i < taps.size(); ++i) {
      Sectors& pass = passes_[i / kTapsPerPass];
      const Address sector{raw(taps[i].traced) / kSectorBytes * kSectorBytes};
      // Neighbouring lanes mostly share sectors, so the search starts with the latest.
      const auto latest_first = pass | std::views::reverse;
      if (sector != Address{} && std::ranges::find(latest_first, sector) == latest_first.end())
        pass.push_back(sector);
    }
  }

  /// An access holds a warp's worth of sectors. A pass with more takes several.
  void trace(const Op& op, Warp& warp, const TexelAccess& access) const {
    for (const Sectors& pass : passes_) {
      std::span<const Address> rest(pass.data(), pass.size());
      if (&pass == passes_.data()) rest = access.trace(rest);
      while (!rest.empty()) {
        const std::size_t count = std::min<std::size_t>(rest.size(), kWarpSize);
        warp.trace->further_access(op.instruction, rest.first(count));
        rest = rest.subspan(count);
      }
    }
  }

 private:
  using Sectors = boost::container::static_vector<Address, kWarpSize * kTapsPerPass>;

  std::array<Sectors, kMostPasses> passes_;
};

void fetch_texels(const Op& op, Warp& warp) {
  const auto fetch = operands_of<TextureFetch>(op, warp.block->launch.code);
  TexelAccess access(op, warp);
  FetchedSectors sectors;
  each_bit(warp.mask, [&](unsigned lane) {
    const Texture& texture = access.texture_of(lane);
    const Taps taps = taps_of(fetch, texture, warp, lane);
    const Channels channels = fetch.kind == FetchKind::kGather
                                  ? gather(taps, fetch.channel, texture, access)
                                  : blend(taps, texture, access);
    for (unsigned i = 0; i < channels.size(); ++i) {
      if (fetch.results[i] != kUnwanted) warp.rows[fetch.results[i]][lane] = channels[i];
    }
    if (warp.trace != nullptr) sectors.add(taps);
  });
  if (warp.trace != nullptr) sectors.trace(op, warp, access);
}

U32 fact_of(const Texture& texture, TextureFact fact, U32 level) {
  const TexelArray texels = texture.texels.level(std::min<U32>(level, texture.texels.levels - 1U));
  switch (fact) {
    case TextureFact::kWidth: return texels.width;
    case TextureFact::kHeight: return texels.height;
    case TextureFact::kDepth: return texels.is_volume ? texels.slices : texture.layers;
    case TextureFact::kLevels: return texture.texels.levels;
    case TextureFact::kLayers: return texels.is_volume ? 1 : texture.layers;
    case TextureFact::kNormalized: return texture.sampling.normalized_coordinates ? 1 : 0;
    case TextureFact::kFilter: return static_cast<U32>(texture.sampling.filter);
  }
  return 0;
}

void answer_query(const Op& op, Warp& warp) {
  TexelAccess access(op, warp);
  each_bit(warp.mask, [&](unsigned lane) {
    warp.rows[op.d][lane] = fact_of(access.texture_of(lane), static_cast<TextureFact>(op.detail),
                                    warp.rows[op.b][lane]);
  });
}

void list_fetch(const Op& op, const Code& code, Operands& operands) {
  const auto fetch = operands_of<TextureFetch>(op, code);
  const std::array others{op.a, fetch.layer, fetch.level};
  for (const auto& slots : {fetch.at, fetch.gradients[0], fetch.gradients[1], others}) {
    for (const Slot slot : slots) operands.use(Value::kU32, slot, Operands::Role::kAddress);
  }
  for (const Slot slot : fetch.results) {
    if (slot != kUnwanted) operands.define(Value::kU32, slot);
  }
}

constexpr Operation kFetch{.run = fetch_texels, .effects = kLoads, .list_more = list_fetch};
constexpr Operation kQuery{
    .run = answer_query, .d = Value::kU32, .a = Value::kU32, .b = Value::kU32, .effects = kActs};

}  // namespace

void emit_fetch(Emitter& e, Slot handle, const TextureFetch& fetch) {
  if (fetch.kind == FetchKind::kByGradients &&
      fetch.geometry.shape == TextureGeometry::Shape::kCube)
    throw Unsupported("gradients in a cubemap");
  // The trace has sectors in place of each lane's texels, and a word stands for its sector.
  mark_as_traced(e, sizeof(U32));
  emit_with_operands(e, {.does = kFetch, .a = handle}, fetch);
}

Slot query_texture(Emitter& e, Slot handle, TextureFact fact, Slot level) {
  return e.compute(kQuery, handle, level, kZero, static_cast<U32>(fact));
}

}  // namespace ppt::emulator

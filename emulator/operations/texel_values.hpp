#pragma once

#include <span>

#include "emulator/textures/filtering.hpp"

// From the bits of texels to the result of a fetch, with the precision that was measured on an
// H100.
namespace ppt::emulator {

/// The bits of a texel's channels, as they are stored. Those that its format lacks are zero.
using Texel = std::array<std::uint32_t, 4>;

Texel texel_in(const std::byte* bytes, TexelFormat format);
/// The border's colour is first converted to the texels' format.
Texel border_of(const Texture& texture);

/// What a fetch of only this texel gives.
std::uint32_t value_of(const Texture& texture, const Texel& texel, unsigned channel);
/// What a fetch gives that blends one texel for each tap.
std::uint32_t blend_of(const Texture& texture, const Taps& taps, std::span<const Texel> texels,
                       unsigned channel);

}  // namespace ppt::emulator

#include <cmath>

#include "emulator/textures/filtering.hpp"
#include "tests/support/check.hpp"

namespace ppt::emulator {
namespace {

/// The gradients are in texels. The result is in 256ths of a level.
float level_steps(std::array<float, 2> along_x, std::array<float, 2> along_y) {
  constexpr unsigned kSide = 32;
  Texture texture;
  texture.texels.width = texture.texels.height = kSide;
  return std::floor(kFullWeight * level_for(texture, {{{along_x[0] / kSide, along_x[1] / kSide},
                                                       {along_y[0] / kSide, along_y[1] / kSide}}}));
}

TEST_CASE("gradients choose a level within one step of an H100's") {
  // The Euclidean length of the longer gradient would give 565 and 669.
  CHECK(std::abs(level_steps({2.4975376F, 3.883451F}, {0, 0}) - 575) <= 1);
  CHECK(std::abs(level_steps({3.9215059F, -1.4430416F}, {-6.0900297F, 0.6116266F}) - 738) <= 1);
}

}  // namespace
}  // namespace ppt::emulator

#include "engine/advice/regroup.hpp"

#include <algorithm>

#include "compute_model/grid/shortened_loops.hpp"

namespace ppt {
namespace {

double instructions_in(const Profile& profile) {
  double sum = 0;
  for (const BlockClass& of_class : profile.classes) {
    for (const WarpPath& warp : of_class.paths.warps)
      sum += of_class.blocks * of_class.scale * static_cast<double>(warp.length);
  }
  return sum;
}

}  // namespace

void join_blocks(Profile& profile, unsigned together) {
  for (BlockClass& of_class : profile.classes) {
    std::vector<WarpPath>& warps = of_class.paths.warps;
    const std::vector<WarpPath> of_one = warps;
    for (unsigned i = 1; i < together; ++i) warps.insert(warps.end(), of_one.begin(), of_one.end());
    of_class.blocks /= together;
  }
  std::vector<std::uint16_t> last;
  for (std::size_t i = 0; i < profile.last_blocks.size(); i += together)
    last.push_back(profile.last_blocks[i]);
  profile.last_blocks = std::move(last);
  profile.kernel.shape.blocks = profile.blocks = divide_up(profile.blocks, together);
  profile.kernel.shape.threads *= together;
}

void halve_blocks(Profile& profile) {
  std::vector<BlockClass> halves;
  for (BlockClass& first : profile.classes) {
    BlockClass second = first;
    const std::size_t half = divide_up(first.paths.warps.size(), 2);
    std::ranges::reverse(second.paths.warps);
    first.paths.warps.resize(half);
    second.paths.warps.resize(half);
    halves.push_back(std::move(first));
    halves.push_back(std::move(second));
  }
  profile.classes = std::move(halves);
  std::vector<std::uint16_t> last;
  for (const unsigned block : profile.last_blocks) {
    for (const unsigned half : {2 * block, (2 * block) + 1})
      last.push_back(static_cast<std::uint16_t>(half));
  }
  profile.last_blocks = std::move(last);
  profile.kernel.shape.blocks = profile.blocks *= 2;
  profile.kernel.shape.threads /= 2;
}

void resize_grid(Profile& profile, std::uint64_t blocks) {
  for (BlockClass& of_class : profile.classes) of_class.blocks *= ratio(blocks, profile.blocks);
  profile.last_blocks.clear();
  profile.kernel.shape.blocks = profile.blocks = blocks;
}

void shorten_warps(Profile& profile, double share) {
  const double before = instructions_in(profile);
  profile = with_fewer_trips(profile, share);
  // What lies outside the loops still runs in full, unless that is most of it.
  const double left = ratio(instructions_in(profile), before);
  if (left < (1 + share) / 2) return;
  for (BlockClass& of_class : profile.classes) of_class.scale *= share / left;
}

void spread_over(Profile& profile, std::uint64_t blocks) {
  shorten_warps(profile, ratio(profile.blocks, blocks));
  resize_grid(profile, blocks);
}

}  // namespace ppt

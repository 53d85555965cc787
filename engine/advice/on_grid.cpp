// Advice on the number and the size of blocks.

#include "engine/advice/proposals.hpp"
#include "engine/advice/regroup.hpp"

namespace ppt {
namespace {

using enum Advice::Kind;
using threshold::kLeastAdvisedGain;

/// Proposes 1.5 times the resident blocks, or as many as the limits other than registers and
/// shared memory allow, without a cut in registers that would spill.
void propose_resident_blocks(const KernelTraits& kernel, Proposals& to) {
  const Gpu& gpu = kernel.gpu;
  const Occupancy& now = kernel.launch.occupancy;
  unsigned wanted =
      std::min({((3 * now.blocks_per_sm) + 1) / 2, now.by_warps, now.by_blocks, now.by_barriers});
  LaunchShape shape = kernel.launch.shape;
  shape.registers = static_cast<unsigned>(shape.registers * threshold::kLeastShareOfRegisters);
  wanted = std::min(wanted, occupancy_of(shape, gpu).by_registers);
  if (wanted <= now.blocks_per_sm) return;
  shape = kernel.launch.shape;
  while (shape.registers > 1 && occupancy_of(shape, gpu).by_registers < wanted) --shape.registers;
  if (now.by_shared < wanted) shape.carveout.reset();
  while (shape.shared.value > 0 && occupancy_of(shape, gpu).by_shared < wanted)
    shape.shared = {(shape.shared.value - 1) / gpu.shared.unit.value * gpu.shared.unit.value};
  if (occupancy_of(shape, gpu).blocks_per_sm > now.blocks_per_sm)
    to.push_back({kResidentBlocks,
                  {},
                  [shape](Profile& profile) { profile.kernel.shape = shape; },
                  0,
                  kLeastAdvisedGain});
}

/// Only warps that do not communicate can be regrouped into other blocks.
bool can_regroup(const KernelTraits& kernel) {
  const LaunchShape& shape = kernel.launch.shape;
  return shape.shared.value == 0 && shape.cluster_blocks == 1 && shape.threads % kWarpSize == 0 &&
         kernel.with_action(Action::kBarrier).empty() &&
         kernel.with_action(Action::kArrive).empty();
}

void propose_block_size(const KernelTraits& kernel, Proposals& to) {
  const LaunchShape& now = kernel.launch.shape;
  const bool joins = 2 * now.threads <= threshold::kAdvisedBlockSize;
  if (!can_regroup(kernel) || (!joins && now.warps() % 2 != 0)) return;
  const unsigned together = threshold::kAdvisedBlockSize / now.threads;
  LaunchShape shape = now;
  shape.threads = joins ? together * now.threads : now.threads / 2;
  const bool starts_too_often = joins && kernel.launch.timing.bottleneck == Cause::kBlockLaunch;
  if (occupancy_of(shape, kernel.gpu).theoretical <=
      (starts_too_often ? 0 : kernel.launch.occupancy.theoretical))
    return;
  to.push_back(
      {kBlockSize,
       {},
       [=](Profile& profile) { joins ? join_blocks(profile, together) : halve_blocks(profile); },
       0,
       kLeastAdvisedGain});
}

/// Blocks that loop over data can hand trips to further blocks. Others can only be split by their
/// warps.
void propose_more_blocks(const KernelTraits& kernel, Proposals& to) {
  const std::uint64_t blocks = kernel.profile.blocks;
  if (kernel.is_rewritable() && kernel.loops_over_data()) {
    double most_trips = 0;
    for (const std::size_t i : kernel.where([](std::size_t) { return true; }))
      most_trips = std::max(most_trips, kernel.trips(i));
    const std::uint64_t parts = std::min(
        kernel.wave() / blocks, static_cast<std::uint64_t>(most_trips / threshold::kTripsOfLoop));
    if (parts > 1)
      to.push_back(
          {kMoreBlocks, {}, [=](Profile& profile) { spread_over(profile, blocks * parts); }});
  } else if (can_regroup(kernel) && 2 * blocks <= kernel.gpu.sms &&
             kernel.launch.shape.warps() % 2 == 0) {
    const auto change = [&kernel](Profile& profile) {
      while (2 * profile.blocks <= kernel.gpu.sms && profile.kernel.shape.warps() % 2 == 0)
        halve_blocks(profile);
    };
    to.push_back({kMoreBlocks, {}, change});
  }
}

/// Some SMs get a block more than the others, which matters where each gets only a few.
void propose_whole_waves(const KernelTraits& kernel, Proposals& to) {
  const std::uint64_t blocks = kernel.profile.blocks;
  const std::uint64_t even = round_up(blocks, kernel.gpu.sms);
  if (kernel.is_rewritable() && ratio(even, blocks) >= threshold::kLeastGainOfRewrite &&
      kernel.share_in_loops() > 0.5)
    to.push_back({kLastWave,
                  {},
                  [=](Profile& profile) { spread_over(profile, even); },
                  ratio(blocks, kernel.gpu.sms)});
}

}  // namespace

void propose_on_grid(const KernelTraits& kernel, Proposals& to) {
  const std::uint64_t blocks = kernel.profile.blocks;
  if (blocks > kernel.wave()) {
    propose_resident_blocks(kernel, to);
    propose_block_size(kernel, to);
  }
  if (2 * blocks <= kernel.wave()) propose_more_blocks(kernel, to);
  if (2 * blocks > kernel.gpu.sms) propose_whole_waves(kernel, to);
}

}  // namespace ppt

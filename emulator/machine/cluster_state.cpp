#include "emulator/machine/cluster_state.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/machine/footprints.hpp"
#include "emulator/machine/lane_scheduler.hpp"
#include "trace/packed/block_packer.hpp"

namespace ppt::emulator {

void ClusterBarrier::reset(std::size_t warps_of_block, std::size_t blocks) {
  warps_of_block_ = warps_of_block;
  warps_.assign(warps_of_block * blocks, {});
  phase_ = 0;
  in_use_ = false;
}

void ClusterBarrier::arrive(const Op& op, Warp& warp) {
  Arrival& arrival = warps_[index_of(warp)];
  arrival = {arrival.lanes | warp.mask, phase_};
  in_use_ = true;
  note_event(op, warp,
             {.kind = PipelineEvent::Kind::kArrival,
              .subject = BarrierName{BarrierName::kOfCluster}.subject(),
              .value = phase_});
}

bool ClusterBarrier::open_if_full(std::span<Warp* const> warps) {
  const auto is_missing = [&](const Warp* warp) {
    return (warp->alive & ~warps_[index_of(*warp)].lanes) != 0;
  };
  if (!in_use_ || std::ranges::any_of(warps, is_missing)) return false;
  for (Arrival& arrival : warps_) arrival.lanes = 0;
  in_use_ = false;
  ++phase_;
  return true;
}

BlockState& block_of_rank(const Op& op, const Warp& warp, unsigned lane, unsigned rank) {
  const std::vector<BlockState*>& blocks = warp.block->cluster->blocks;
  if (rank < blocks.size()) return *blocks[rank];
  // A GPU reports this as it does a trap, with cudaErrorLaunchFailure.
  fail(op, warp, lane, Fault::Kind::kTrap,
       fmt::format("illegal address: it is in the shared memory of rank {}, and the cluster has {} "
                   "block{}",
                   rank, blocks.size(), blocks.size() == 1 ? "" : "s"));
}

std::span<std::byte> shared_bytes(const Op& op, const Warp& warp, unsigned lane, ClusterAddress at,
                                  std::uint32_t size, bool writes) {
  BlockState& block = block_of_rank(op, warp, lane, at.rank);
  if (std::uint64_t{at.offset} + size > block.shared.size()) {
    fail(op, warp, lane, Fault::Kind::kIllegalAddress,
         fmt::format("illegal address: a {} of {} bytes at {:#x} reaches past the block's shared "
                     "memory, which ends at {:#x}",
                     writes ? "write" : "read", size, at.offset, block.shared_end));
  }
  if (block.launch.launch.footprint != nullptr)
    note_lane_access(op, warp, {.width = size, .writes = writes}, Space::kShared, at.offset);
  return std::span(block.shared).subspan(at.offset, size);
}

void note_event(const Op& op, const Warp& warp, PipelineEvent event) {
  if (warp.trace == nullptr) return;
  event.position = warp.instructions + op.instruction - warp.scheduler->first_unrecorded();
  warp.trace->event(event);
}

}  // namespace ppt::emulator

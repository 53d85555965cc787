#include "core/hardware/occupancy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/hardware/gpu.hpp"

namespace ppt {
namespace {

/// An SM has fewer slots for the blocks of clusters, by an H100's occupancy queries and kernels.
constexpr unsigned kSlotsForClusters = 8;

unsigned limit_by_slots(const LaunchShape& shape, const Gpu::Sm& sm) {
  return shape.cluster_blocks > 1 ? std::min(sm.blocks, kSlotsForClusters) : sm.blocks;
}

unsigned limit_by_warps(const LaunchShape& shape, const Gpu::Sm& sm) {
  return shape.threads == 0 || shape.threads > sm.threads_per_block ? 0 : sm.warps / shape.warps();
}

/// Each sub-core has its own register file, and a warp's registers lie in one of them.
unsigned limit_by_registers(const LaunchShape& shape, const Gpu::Sm& sm) {
  if (shape.registers == 0 || shape.threads == 0) return sm.blocks;
  const std::uint64_t per_warp =
      round_up(std::uint64_t{shape.registers} * kWarpSize, sm.register_unit);
  if (shape.registers > sm.registers_per_thread ||
      per_warp * round_up(shape.warps(), sm.sub_cores) > sm.registers_per_block) {
    return 0;
  }
  return static_cast<unsigned>(sm.registers / sm.sub_cores / per_warp * sm.sub_cores /
                               shape.warps());
}

Bytes shared_allocation(const LaunchShape& shape, const Gpu::Shared& shared) {
  return {round_up((shape.shared + shared.reserved).value, shared.unit.value)};
}

Bytes smallest_carveout(Bytes needed, const Gpu::Shared& shared) {
  Bytes smallest = shared.size;
  for (const Bytes option : shared.carveouts) {
    if (option >= needed) smallest = std::min(smallest, option);
  }
  return smallest;
}

/// The driver rounds the program's preference up to a size that the SM has, and that holds a block.
std::optional<Bytes> preferred_carveout(const LaunchShape& shape, const Gpu& gpu) {
  if (!shape.carveout || !gpu.l1.unified) return std::nullopt;
  const Bytes wanted{gpu.shared.size.value * *shape.carveout / 100};
  return smallest_carveout(std::max(wanted, shared_allocation(shape, gpu.shared)), gpu.shared);
}

unsigned limit_by_shared(const LaunchShape& shape, const Gpu& gpu) {
  if (shape.shared > gpu.shared.per_block) return 0;
  const Bytes allocation = shared_allocation(shape, gpu.shared);
  const Bytes available = preferred_carveout(shape, gpu).value_or(gpu.shared.size);
  return allocation.value == 0 ? gpu.sm.blocks : static_cast<unsigned>(available / allocation);
}

unsigned limit_by_barriers(const LaunchShape& shape, const Gpu::Sm& sm) {
  return sm.blocks * sm.barriers_per_block / std::max(shape.barriers, 1U);
}

/// With no preference, the driver picks the smallest carve-out that costs no occupancy.
Bytes l1_capacity(const LaunchShape& shape, const Gpu& gpu, unsigned blocks) {
  if (!gpu.l1.unified) return gpu.l1.size;
  const Bytes needed = shared_allocation(shape, gpu.shared) * blocks;
  return gpu.l1.size -
         preferred_carveout(shape, gpu).value_or(smallest_carveout(needed, gpu.shared));
}

/// The SMs of each GPC. They come in pairs, which are dealt out evenly to the fewest GPCs that hold
/// them.
std::vector<unsigned> sms_by_gpc(const Gpu& gpu) {
  std::vector<unsigned> gpcs(divide_up(gpu.sms, gpu.cluster.gpc_sms));
  const unsigned together = gpu.cluster.gpc_sms % 2 == 0 ? 2 : 1;
  for (unsigned sm = 0; sm < gpu.sms; ++sm) ++gpcs[sm / together % gpcs.size()];
  return gpcs;
}

}  // namespace

const char* Occupancy::limiter() const {
  if (blocks_per_sm == by_warps) return "warps";
  if (blocks_per_sm == by_blocks) return "blocks";
  if (blocks_per_sm == by_registers) return "registers";
  return blocks_per_sm == by_shared ? "shared_memory" : "barriers";
}

Occupancy occupancy_of(const LaunchShape& shape, const Gpu& gpu) {
  Occupancy result;
  result.by_blocks = limit_by_slots(shape, gpu.sm);
  result.by_warps = limit_by_warps(shape, gpu.sm);
  result.by_registers = limit_by_registers(shape, gpu.sm);
  result.by_shared = limit_by_shared(shape, gpu);
  result.by_barriers = limit_by_barriers(shape, gpu.sm);
  result.blocks_per_sm = std::min({result.by_blocks, result.by_warps, result.by_registers,
                                   result.by_shared, result.by_barriers});
  result.theoretical = ratio(result.blocks_per_sm * shape.warps(), gpu.sm.warps);
  result.l1_capacity = l1_capacity(shape, gpu, result.blocks_per_sm);
  return result;
}

std::uint64_t resident_clusters(const LaunchShape& shape, const Gpu& gpu) {
  const std::uint64_t per_sm = occupancy_of(shape, gpu).blocks_per_sm;
  std::uint64_t clusters = 0;
  // A cluster's blocks are on different SMs of one GPC.
  for (const unsigned sms : sms_by_gpc(gpu)) {
    if (sms >= shape.cluster_blocks) clusters += sms * per_sm / shape.cluster_blocks;
  }
  return clusters;
}

std::string why_it_cannot_launch(const LaunchShape& shape, const Gpu& gpu) {
  if (limit_by_warps(shape, gpu.sm) == 0) {
    return fmt::format("a block has {} threads, and {} takes 1 to {}", shape.threads, gpu.name,
                       std::min(gpu.sm.threads_per_block, gpu.sm.warps * kWarpSize));
  }
  if (limit_by_registers(shape, gpu.sm) == 0) {
    return fmt::format("a block has {} threads of {} registers, and {} has {} a thread, {} a block",
                       shape.threads, shape.registers, gpu.name, gpu.sm.registers_per_thread,
                       std::min(gpu.sm.registers_per_block, gpu.sm.registers));
  }
  if (limit_by_barriers(shape, gpu.sm) == 0) {
    return fmt::format("a block uses {} barriers, and {} has {} an SM", shape.barriers, gpu.name,
                       gpu.sm.blocks * gpu.sm.barriers_per_block);
  }
  return fmt::format(
      "a block needs {} B of shared memory and {} B reserved, and {} has {} B a "
      "block, {} B an SM",
      shape.shared.value, gpu.shared.reserved.value, gpu.name, gpu.shared.per_block.value,
      gpu.shared.size.value);
}

}  // namespace ppt

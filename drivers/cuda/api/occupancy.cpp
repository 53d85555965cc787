// How many of a kernel's blocks and clusters the GPU holds.

#include "drivers/cuda/api/occupancy.hpp"

#include "core/hardware/occupancy.hpp"
#include "drivers/cuda/api/configuration.hpp"
#include "emulator/launch_shape.hpp"

namespace ppt::cuda {

using device::Function;

namespace {

using emulator::ClusterRules;
using emulator::Dim3;

/// Empty if the kernel may not have so much dynamic shared memory.
std::optional<LaunchShape> shape_for(Context& context, const void* host,
                                     const Configuration& configuration) {
  const Function& function = registry().function(host, context);
  // Unlike a launch, a query lets a kernel have the default amount even if it has opted for less.
  const Bytes dynamic{configuration.dynamic_shared};
  const Bytes usual = device::default_shared_limit(context.gpu());
  if (dynamic > function.most_dynamic_shared(context.gpu()) &&
      dynamic > usual - std::min(usual, function.static_shared))
    return std::nullopt;
  return shape_of(*function.kernel,
                  unchecked_launch(function, request_of(context, host, configuration)));
}

unsigned blocks_per_sm(Context& context, const void* host, unsigned threads, std::size_t dynamic) {
  const std::optional<LaunchShape> shape = shape_for(context, host, {{}, {threads}, dynamic});
  return shape ? occupancy_of(*shape, context.gpu()).blocks_per_sm : 0;
}

std::uint64_t clusters_at_once(Context& context, const void* host,
                               const Configuration& configuration, std::uint64_t blocks) {
  const Dim3 block = configuration.block;
  require(block.volume() > 0 &&
          std::max({block.x, block.y, block.z}) <= context.gpu().sm.threads_per_block);
  std::optional<LaunchShape> shape = shape_for(context, host, configuration);
  if (!shape) return 0;
  shape->cluster_blocks = static_cast<unsigned>(blocks);
  return resident_clusters(*shape, context.gpu());
}

}  // namespace

unsigned most_threads(Context& context, const void* host) {
  unsigned threads = context.gpu().sm.threads_per_block;
  while (threads > kWarpSize && blocks_per_sm(context, host, threads, 0) == 0) threads -= kWarpSize;
  const emulator::Kernel& kernel = *registry().function(host, context).kernel;
  for (const auto& bound : {kernel.most_threads, kernel.exact_threads}) {
    if (bound && bound->volume() < threads) threads = static_cast<unsigned>(bound->volume());
  }
  return threads;
}

PPT_API Status cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* host,
                                                             int threads, std::size_t dynamic) {
  return call([&](Context& context) {
    require(threads > 0);
    pointee(blocks) =
        static_cast<int>(blocks_per_sm(context, host, static_cast<unsigned>(threads), dynamic));
  });
}
// The one flag of the `WithFlags` form concerns caching on Maxwell.
PPT_ALIAS(cudaOccupancyMaxActiveBlocksPerMultiprocessor, WithFlags);

PPT_API Status cudaOccupancyAvailableDynamicSMemPerBlock(std::size_t* size, const void* host,
                                                         int blocks, int threads) {
  return call([&](Context& context) {
    const auto fits = [&](std::size_t dynamic) {
      return blocks_per_sm(context, host, static_cast<unsigned>(threads), dynamic) >=
             static_cast<unsigned>(blocks);
    };
    require(blocks > 0 && threads > 0 && fits(0));
    std::size_t most = 0;
    for (std::size_t step = std::size_t{1} << 30U; step > 0; step /= 2) {
      if (fits(most + step)) most += step;
    }
    // The driver overlooks what is reserved for each block, so fewer blocks fit than were asked
    // for.
    const Gpu& gpu = context.gpu();
    pointee(size) = std::min(most + gpu.shared.reserved.value,
                             registry().function(host, context).most_dynamic_shared(gpu).value);
  });
}

PPT_API Status cudaOccupancyMaxActiveClusters(int* clusters, const void* host,
                                              const Configuration* configuration) {
  return call([&](Context& context) {
    const std::optional<Dim3> cluster =
        cluster_of(registry().function(host, context),
                   request_of(context, host, pointee(configuration)), context.gpu());
    if (!cluster)
      throw Refusal(Status::kInvalidClusterSize,
                    "neither the kernel nor the launch gives a cluster's size");
    pointee(clusters) =
        static_cast<int>(clusters_at_once(context, host, *configuration, cluster->volume()));
  });
}

PPT_API Status cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* host,
                                                    const Configuration* configuration) {
  return call([&](Context& context) {
    const ClusterRules& rules = registry().function(host, context).clusters;
    const bool fits = clusters_at_once(context, host, pointee(configuration), 1) > 0;
    const std::uint64_t required = rules.shape.volume();
    const std::uint64_t most = required > 0 ? required : most_cluster_blocks(rules, context.gpu());
    pointee(blocks) = fits ? static_cast<int>(most) : 0;
  });
}

/// The largest of the blocks that fill an SM best, as `cudaOccupancyMaxPotentialBlockSize` in the
/// runtime's header chooses it. The `WithFlags` form's flag concerns caching on Maxwell.
PPT_API Status cuOccupancyMaxPotentialBlockSize(int* grid, int* block, const void* function,
                                                std::size_t (*dynamic_for)(int),
                                                std::size_t dynamic, int limit) {
  return driver_call([&](Context& context) {
    require(grid != nullptr && block != nullptr && limit >= 0);
    unsigned most = most_threads(context, function);
    if (limit > 0) most = std::min(most, static_cast<unsigned>(limit));
    unsigned best_threads = 0;
    unsigned best_blocks = 0;
    for (unsigned warps = (most + kWarpSize - 1) / kWarpSize; warps > 0; --warps) {
      const unsigned threads = std::min(most, warps * kWarpSize);
      if (dynamic_for != nullptr)
        unlocked([&] { dynamic = dynamic_for(static_cast<int>(threads)); });
      const unsigned blocks = blocks_per_sm(context, function, threads, dynamic);
      if (blocks * threads <= best_blocks * best_threads) continue;
      best_threads = threads;
      best_blocks = blocks;
    }
    *grid = static_cast<int>(best_blocks * context.gpu().sms);
    *block = static_cast<int>(best_threads);
  });
}
PPT_ALIAS(cuOccupancyMaxPotentialBlockSize, WithFlags);

PPT_API Status cuOccupancyMaxActiveClusters(int* clusters, const void* function,
                                            const DriverConfiguration* given) {
  if (given == nullptr) return Status::kInvalidValue;
  const DriverCall scope(__func__);
  const Configuration configuration = given->for_runtime();
  return cudaOccupancyMaxActiveClusters(clusters, function, &configuration);
}

PPT_API Status cuOccupancyMaxPotentialClusterSize(int* blocks, const void* function,
                                                  const DriverConfiguration* given) {
  if (given == nullptr) return Status::kInvalidValue;
  const DriverCall scope(__func__);
  const Configuration configuration = given->for_runtime();
  return cudaOccupancyMaxPotentialClusterSize(blocks, function, &configuration);
}

PPT_DRIVER_FORM(cuOccupancyMaxActiveBlocksPerMultiprocessor,
                cudaOccupancyMaxActiveBlocksPerMultiprocessor, 4)
PPT_ALIAS(cuOccupancyMaxActiveBlocksPerMultiprocessor, WithFlags);
PPT_DRIVER_FORM(cuOccupancyAvailableDynamicSMemPerBlock, cudaOccupancyAvailableDynamicSMemPerBlock,
                4)

}  // namespace ppt::cuda

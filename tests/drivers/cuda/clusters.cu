// Clusters of blocks, as the programming guide describes them. For sm_90.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <vector>

#include "cases.cuh"

namespace cg = cooperative_groups;

struct Place {
  dim3 block, cluster, in_cluster, clusters, size;
  unsigned rank, blocks, is_explicit, from_shared;
};

__device__ __noinline__ unsigned through_generic_address(unsigned* word) {
  return __isShared(word) ? atomicAdd(word, 0) + word[1] : 0;
}

__device__ void note(Place* places) {
  __shared__ unsigned words[64];
  const unsigned index = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
  words[threadIdx.x] = index + threadIdx.x;
  __syncthreads();
  if (threadIdx.x != 5) return;
  unsigned* volatile hidden = &words[threadIdx.x];
  places[index] = {blockIdx,
                   __clusterIdx(),
                   __clusterRelativeBlockIdx(),
                   __clusterGridDimInClusters(),
                   __clusterDim(),
                   cg::this_cluster().block_rank(),
                   cg::this_cluster().num_blocks(),
                   __clusterDimIsSpecified(),
                   words[threadIdx.x + 30] + through_generic_address(hidden)};
}

__global__ void plain(Place* places) { note(places); }
__global__ void __cluster_dims__(2, 3, 1) fixed(Place* places) { note(places); }
__global__ void __cluster_dims__() needs_some(Place* places) { note(places); }
__global__ void __launch_bounds__(64, 1, 4) at_most_four(Place* places) { note(places); }

bool operator==(dim3 a, dim3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
unsigned volume(dim3 size) { return size.x * size.y * size.z; }

Place* places() {
  static Place* const all = on_device<Place>(4096);
  return all;
}

struct Config : cudaLaunchConfig_t {
  Config(dim3 grid, dim3 cluster) : cudaLaunchConfig_t{grid, 64, 0, nullptr, &shape, 1} {
    shape.id = cudaLaunchAttributeClusterDimension;
    shape.val.clusterDim = {cluster.x, cluster.y, cluster.z};
  }
  cudaLaunchAttribute shape{};
};

cudaError_t launch(void (*kernel)(Place*), dim3 grid, dim3 cluster) {
  const Config config(grid, cluster);
  return cudaLaunchKernelEx(&config, kernel, places());
}

void check_places(dim3 grid, dim3 size, bool is_explicit = true) {
  std::vector<Place> all(volume(grid));
  OK(cudaMemcpy(all.data(), places(), all.size() * sizeof(Place), cudaMemcpyDeviceToHost));
  OK(cudaMemset(places(), 0, all.size() * sizeof(Place)));
  for (unsigned i = 0; i < all.size(); ++i) {
    const Place& place = all[i];
    const dim3 block(i % grid.x, i / grid.x % grid.y, i / grid.x / grid.y);
    const dim3 within(block.x % size.x, block.y % size.y, block.z % size.z);
    CHECK(place.block == block && place.size == size && place.in_cluster == within);
    CHECK(place.cluster == dim3(block.x / size.x, block.y / size.y, block.z / size.z));
    CHECK(place.clusters == dim3(grid.x / size.x, grid.y / size.y, grid.z / size.z));
    CHECK(place.rank == within.x + size.x * (within.y + size.y * within.z));
    CHECK(place.blocks == volume(size) && place.is_explicit == is_explicit);
    CHECK(place.from_shared == (i + 35) + (i + 5) + (i + 6));
  }
}

CASE(a_kernel_with_cluster_dims_sees_its_place) {
  fixed<<<dim3(4, 6, 2), 64>>>(places());
  check_places({4, 6, 2}, {2, 3, 1});
  OK(launch(fixed, {2, 3, 1}, {2, 3, 1}));
  check_places({2, 3, 1}, {2, 3, 1});
}

CASE(a_launch_attribute_gives_clusters_in_three_dimensions) {
  for (const dim3 size : {dim3(1), dim3(7), dim3(2, 2, 2), dim3(1, 5, 1), dim3(2, 1, 3)}) {
    const dim3 grid(9 * size.x, 2 * size.y, 3 * size.z);
    OK(launch(plain, grid, size));
    check_places(grid, size);
  }
}

CASE(without_clusters_each_block_is_one) {
  plain<<<dim3(3, 2, 2), 64>>>(places());
  check_places({3, 2, 2}, 1, false);
}

CASE(attributes_tell_and_set_the_size) {
  cudaFuncAttributes a;
  OK(cudaFuncGetAttributes(&a, fixed));
  CHECK(a.requiredClusterWidth == 2 && a.requiredClusterHeight == 3 && a.requiredClusterDepth == 1);
  FAILS(cudaErrorInvalidValue,
        cudaFuncSetAttribute(fixed, cudaFuncAttributeRequiredClusterWidth, 4));
  OK(cudaFuncGetAttributes(&a, needs_some));
  CHECK(a.clusterDimMustBeSet == 1 && a.requiredClusterWidth == 0);
  OK(cudaFuncSetAttribute(plain, cudaFuncAttributeRequiredClusterWidth, 4));
  OK(cudaFuncSetAttribute(plain, cudaFuncAttributeRequiredClusterHeight, 2));
  OK(cudaFuncSetAttribute(plain, cudaFuncAttributeRequiredClusterDepth, 2));
  OK(cudaFuncSetAttribute(plain, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  OK(cudaFuncSetAttribute(plain, cudaFuncAttributeClusterSchedulingPolicyPreference, 2));
  OK(cudaFuncGetAttributes(&a, plain));
  CHECK(a.clusterDimMustBeSet == 0 && a.requiredClusterWidth == 4 && a.requiredClusterDepth == 2);
  CHECK(a.nonPortableClusterSizeAllowed == 1 && a.clusterSchedulingPolicyPreference == 2);
  plain<<<dim3(8, 2, 2), 64>>>(places());
  check_places({8, 2, 2}, {4, 2, 2});
}

CASE(occupancy_counts_whole_clusters) {
  int has = 0, size = 0, clusters = 0, blocks = 0;
  OK(cudaDeviceGetAttribute(&has, cudaDevAttrClusterLaunch, 0));
  CHECK(has == 1);
  const Config pairs(64, 2), none(64, {0, 0, 0});
  const auto largest = [&](void (*kernel)(Place*)) {
    OK(cudaOccupancyMaxPotentialClusterSize(&size, kernel, &pairs));
    return size;
  };
  CHECK(largest(plain) == 8 && largest(fixed) == 6 && largest(at_most_four) == 4);
  OK(cudaFuncSetAttribute(plain, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  CHECK(largest(plain) == 16);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, plain, 64, 0));
  OK(cudaOccupancyMaxActiveClusters(&clusters, plain, &pairs));
  cudaDeviceProp device;
  OK(cudaGetDeviceProperties(&device, 0));
  CHECK(blocks == 32 && clusters == device.multiProcessorCount * 8 / 2);  // as on an H100
  FAILS(cudaErrorInvalidClusterSize, cudaOccupancyMaxActiveClusters(&clusters, plain, &none));
  FAILS(cudaErrorInvalidClusterSize, cudaOccupancyMaxActiveClusters(&clusters, fixed, &pairs));
}

/// A tile of two warps meets in the shared memory that the driver reserves. On an H100 with
/// CUDA 13.0 this faults in a cluster, since cooperative groups address that memory without a rank.
__global__ void sums_a_tile(Place* places) {
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  places[blockIdx.x].rank = cg::reduce(tile, blockIdx.x, cg::plus<unsigned>());
}

CASE(each_block_has_its_own_reserved_shared_memory) {
  OK(launch(sums_a_tile, 4, 4));
  for (unsigned block = 0; block < 4; ++block) CHECK(fetch(&places()[block].rank) == 64 * block);
}

#if CUDART_VERSION >= 13000
__global__ void __block_size__((64, 1, 1), (2, 1, 2)) sized(Place* places) { note(places); }
#endif

CASE(block_size_makes_the_grid_count_clusters) {
#if CUDART_VERSION >= 13000
  sized<<<dim3(3, 2, 1), 1>>>(places());
  check_places({6, 2, 2}, {2, 1, 2});
#endif
}

// The cases below have kernels that fail.

CASE(refused) {
  fixed<<<dim3(4, 4), 64>>>(places());
  CHECK(cudaGetLastError() == cudaErrorInvalidClusterSize);
  needs_some<<<4, 64>>>(places());
  CHECK(cudaGetLastError() == cudaErrorInvalidClusterSize);
  FAILS(cudaErrorInvalidClusterSize, launch(fixed, {6, 6}, {3, 2}));
  FAILS(cudaErrorInvalidClusterSize, launch(plain, 16, 16));
  FAILS(cudaErrorInvalidClusterSize, launch(plain, 16, {2, 0, 1}));
  FAILS(cudaErrorInvalidClusterSize, launch(at_most_four, 8, 8));
  OK(launch(needs_some, 4, 2));
  check_places(4, 2);
}

CASE(too_old) { FAILS(cudaErrorInvalidClusterSize, launch(plain, 4, 2)); }

// Carve-outs and named barriers: the runtime's answers beside those of NVIDIA's calculator.
#include <cuda_occupancy.h>

#include <algorithm>

#include "cases.cuh"

/// Each block reads its own 48 KiB of `data` several times.
__global__ void rereads(const float* data, float* sums) {
  __shared__ float staged[2500];
  float sum = 0;
  for (int i = threadIdx.x; i < 4 * 12288; i += blockDim.x)
    sum += data[blockIdx.x * 12288 + i % 12288];
  staged[threadIdx.x] = sum;
  __syncthreads();
  sums[blockIdx.x * blockDim.x + threadIdx.x] = staged[threadIdx.x ^ 1];
}

template <int Number>
__global__ void names_barrier() {
  asm volatile("bar.sync %0, %1;" ::"r"(Number), "r"(blockDim.x));
}

__global__ void computes_barrier() { asm volatile("bar.sync %0, 32;" ::"r"(threadIdx.x / 32)); }

/// Returns the answer, on which the two must agree.
template <class Kernel>
int blocks_per_sm(Kernel kernel, int barriers, cudaOccDeviceState state = {}, size_t dynamic = 0) {
  cudaDeviceProp device;
  cudaFuncAttributes attributes;
  OK(cudaGetDeviceProperties(&device, 0));
  OK(cudaFuncGetAttributes(&attributes, kernel));
  const cudaOccDeviceProp properties(device);
  cudaOccFuncAttributes function(attributes);
  function.numBlockBarriers = barriers;
  cudaOccResult theirs;
  CHECK(cudaOccMaxActiveBlocksPerMultiprocessor(&theirs, &properties, &function, &state, 64,
                                                dynamic) == CUDA_OCC_SUCCESS);
  int ours = 0, grid = 0, threads = 0, their_grid = 0, their_threads = 0;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&ours, kernel, 64, dynamic));
  CHECK(ours == theirs.activeBlocksPerMultiprocessor);
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &threads, kernel, dynamic));
  cudaOccMaxPotentialOccupancyBlockSize(&their_grid, &their_threads, &properties, &function, &state,
                                        dynamic);
  CHECK(grid == their_grid && threads == their_threads);
  return ours;
}

void prefer(int percent) {
  OK(cudaFuncSetAttribute(rereads, cudaFuncAttributePreferredSharedMemoryCarveout, percent));
}

CASE(answers) {
  cudaDeviceProp device;
  OK(cudaGetDeviceProperties(&device, 0));
  const size_t reserved = device.reservedSharedMemPerBlock;
  cudaOccDeviceState state;
  for (state.carveoutConfig = 100; state.carveoutConfig >= -1; --state.carveoutConfig) {
    prefer(state.carveoutConfig);
    blocks_per_sm(rereads, 1, state, 30'000);
    size_t spare = 0;
    const int blocks = blocks_per_sm(rereads, 1, state);
    OK(cudaOccupancyAvailableDynamicSMemPerBlock(&spare, rereads, blocks, 64));
    // The driver overlooks the reserved memory, but stays within what the kernel may have.
    if (blocks_per_sm(rereads, 1, state, spare) < blocks) spare -= reserved;
    CHECK(blocks_per_sm(rereads, 1, state, spare) == blocks);
    CHECK(blocks_per_sm(rereads, 1, state, spare + 1) < blocks);
  }
  state = {};
  for (int of_kernel = 0; of_kernel < 4; ++of_kernel) {
    for (int of_device = 0; of_device < 4; ++of_device) {
      OK(cudaFuncSetCacheConfig(rereads, cudaFuncCache(of_kernel)));
      OK(cudaDeviceSetCacheConfig(cudaFuncCache(of_device)));
      state.cacheConfig = cudaOccCacheConfig(of_kernel != 0 ? of_kernel : of_device);
      blocks_per_sm(rereads, 1, state);
    }
  }
  prefer(state.carveoutConfig = 10);
  blocks_per_sm(rereads, 1, state);
  OK(cudaDeviceReset());
  state.cacheConfig = CACHE_PREFER_NONE;
  blocks_per_sm(rereads, 1, state);  // a kernel keeps its attributes
  blocks_per_sm(names_barrier<1>, 2);
  blocks_per_sm(names_barrier<6>, 7);
  blocks_per_sm(computes_barrier, 16);
}

CASE(launches) {
  const float* const data = on_device<float>(4 * 12288);
  float* const sums = on_device<float>(4 * 64);
  for (const int percent : {-1, 0, 25, 100}) {
    prefer(percent);
    rereads<<<4, 64>>>(data, sums);
  }
  cudaLaunchAttribute attribute{cudaLaunchAttributePreferredSharedMemoryCarveout};
  attribute.val.sharedMemCarveout = 0;
  const cudaLaunchConfig_t config{4, 64, 0, nullptr, &attribute, 1};
  OK(cudaLaunchKernelEx(&config, rereads, data, sums));
  names_barrier<6><<<4, 64>>>();
  OK(cudaDeviceSynchronize());
}

CASE(starves) {
  prefer(0);
  rereads<<<2, 64>>>(on_device<float>(2 * 12288), on_device<float>(64));
}

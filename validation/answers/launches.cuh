// Launches, the attributes of kernels, and occupancy.
#pragma once

#include "asking.cuh"

__constant__ int constants[100];

__global__ void __launch_bounds__(128) bounded() {}
__global__ void __cluster_dims__(2, 1, 1) in_pairs() {}

__global__ void with_shared(int* to) {
  __shared__ int words[250];
  words[threadIdx.x] = constants[threadIdx.x];
  __syncthreads();
  *to = words[1];
}

/// It keeps more than 64 values in registers.
__global__ void with_registers(volatile float* values) {
  float kept[100];
#pragma unroll
  for (int i = 0; i < 100; ++i) kept[i] = values[i];
#pragma unroll
  for (int i = 0; i < 100; ++i) values[i] = kept[99 - i];
}

__global__ void with_stack(int* to) {
  volatile int words[1000];
  words[*to] = 1;
  *to = words[0];
}

struct Configuration : cudaLaunchConfig_t {
  Configuration(dim3 grid, dim3 block, dim3 cluster, size_t shared = 0)
      : cudaLaunchConfig_t{grid, block, shared, nullptr, &attribute, 1} {
    attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
  }
  cudaLaunchAttribute attribute{cudaLaunchAttributeClusterDimension};
};

template <class Kernel>
cudaError_t launch_clusters(Kernel kernel, dim3 grid, dim3 cluster) {
  const Configuration configuration(grid, 32, cluster);
  return cudaLaunchKernelEx(&configuration, kernel);
}

template <class Kernel>
CUfunction function_of(Kernel kernel) {
  CUfunction function = nullptr;
  cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(kernel));
  return function;
}

template <class Kernel>
CUresult driver_launch(Kernel kernel, unsigned grid, unsigned block, unsigned shared = 0,
                       void** arguments = nullptr) {
  return cuLaunchKernel(function_of(kernel), grid, 1, 1, block, 1, 1, shared, 0, arguments, 0);
}

TOPIC(launches) {
  float* values = on_device<float>(100);
  void* arguments[] = {&values};
  LAUNCH(nothing<<<0, 1>>>());
  LAUNCH(nothing<<<1, 0>>>());
  LAUNCH(nothing<<<1, 1025>>>());
  LAUNCH(nothing<<<1, dim3(32, 33)>>>());
  LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
  LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
  LAUNCH(nothing<<<dim3(1, 1, 65536), 1>>>());
  LAUNCH(nothing<<<1U << 31, 1>>>());
  LAUNCH(nothing<<<1, 1, 48 * kKiB>>>());
  LAUNCH(nothing<<<1, 1, 48 * kKiB + 1>>>());
  LAUNCH(nothing<<<1, 1, 1ULL << 32>>>());
  LAUNCH(bounded<<<1, 129>>>());
  LAUNCH(with_registers<<<1, 1024>>>(values));
  LAUNCH(in_pairs<<<3, 1>>>());
  ASK(cudaLaunchKernel(nothing, 0, 1, nullptr));
  ASK(cudaLaunchKernel(static_cast<void*>(nullptr), 1, 1, nullptr));
  ASK(cudaLaunchKernel(reinterpret_cast<void*>(&std::puts), 1, 1, nullptr));
  ASK(cudaLaunchCooperativeKernel(nothing, 0, 1, nullptr));
  ASK(cudaLaunchCooperativeKernel(nothing, 1, 1025, nullptr));
  ASK(cudaLaunchCooperativeKernel(nothing, 100'000, 1024, nullptr));
  ASK(cudaLaunchCooperativeKernel(with_registers, 1, 1024, arguments));
  ASK(launch_clusters(nothing, 0, 1));
  ASK(launch_clusters(nothing, 4, 0));
  ASK(launch_clusters(nothing, 4, dim3(0, 0, 0)));
  ASK(launch_clusters(nothing, 4, 3));
  ASK(launch_clusters(nothing, 6, 3));
  ASK(launch_clusters(nothing, 9, 9));
  ASK(launch_clusters(in_pairs, 4, 4));
  ASK(launch_clusters(in_pairs, 4, 2));
  ASK(cudaFuncSetAttribute(nothing, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  ASK(launch_clusters(nothing, 16, 16));
  ASK(launch_clusters(nothing, 17, 17));
  ASK(driver_launch(nothing, 0, 1));
  ASK(driver_launch(nothing, 1, 1025));
  ASK(driver_launch(nothing, 1, 1, 49 * kKiB));
  ASK(driver_launch(bounded, 1, 129));
  ASK(driver_launch(in_pairs, 3, 1));
  ASK(driver_launch(with_registers, 1, 1024, 0, arguments));
  ASK(driver_launch(with_registers, 1, 1));
  ASK(cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  ASK(cudaDeviceSynchronize());
}

template <class Kernel>
void describe(const char* name, Kernel kernel) {
  subject = name;
  cudaFuncAttributes a{};
  cudaFuncGetAttributes(&a, kernel);
  ASK(all_of(a.sharedSizeBytes, a.maxDynamicSharedSizeBytes, a.preferredShmemCarveout));
  ASK(a.constSizeBytes);
  ASK(a.localSizeBytes);
  ASK(a.maxThreadsPerBlock);
  ASK(all_of(a.ptxVersion, a.binaryVersion, a.cacheModeCA));
  ASK(all_of(a.clusterDimMustBeSet, a.requiredClusterWidth, a.requiredClusterHeight));
  ASK(all_of(a.clusterSchedulingPolicyPreference, a.nonPortableClusterSizeAllowed));
  subject.clear();
}

TOPIC(kernels) {
  describe("nothing", nothing);
  describe("bounded", bounded);
  describe("in_pairs", in_pairs);
  describe("with_shared", with_shared);
  describe("with_registers", with_registers);
  describe("with_stack", with_stack);
  const auto set = [](int attribute, int value) {
    return cudaFuncSetAttribute(with_shared, cudaFuncAttribute(attribute), value);
  };
  ASK(set(cudaFuncAttributeMaxDynamicSharedMemorySize, -1));
  ASK(set(cudaFuncAttributeMaxDynamicSharedMemorySize, 227 * kKiB - 999));
  ASK(set(cudaFuncAttributeMaxDynamicSharedMemorySize, 227 * kKiB - 1000));
  ASK(set(cudaFuncAttributeMaxDynamicSharedMemorySize, 227 * kKiB - 1024));
  ASK(set(cudaFuncAttributeMaxDynamicSharedMemorySize, 100));
  int* const word = on_device<int>(1);
  LAUNCH(with_shared<<<1, 1, 101>>>(word));
  ASK(set(cudaFuncAttributePreferredSharedMemoryCarveout, -2));
  ASK(set(cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  ASK(set(cudaFuncAttributePreferredSharedMemoryCarveout, 33));
  ASK(set(cudaFuncAttributeClusterSchedulingPolicyPreference, 3));
  ASK(set(cudaFuncAttributeClusterSchedulingPolicyPreference, 1));
  ASK(set(cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  ASK(set(cudaFuncAttributeClusterDimMustBeSet, 1));
  ASK(set(cudaFuncAttributeRequiredClusterWidth, 2));
  ASK(set(0, 1));
  describe("after the changes", with_shared);
  ASK(cudaFuncSetAttribute(in_pairs, cudaFuncAttributeRequiredClusterWidth, 4));
  ASK(cudaFuncSetCacheConfig(nothing, cudaFuncCache(4)));
  cudaFuncAttributes attributes;
  ASK(cudaFuncGetAttributes(&attributes, reinterpret_cast<void*>(&std::puts)));
  ASK(cudaFuncGetAttributes(nullptr, nothing));
  const char* name = "";
  GET(std::string(name), cudaFuncGetName(&name, put));
  GET(std::string(name), cuFuncGetName(&name, function_of(put)));
  size_t offset = 0, size = 0;
  GET(all_of(offset, size), cuFuncGetParamInfo(function_of(put), 1, &offset, &size));
  ASK(cuFuncGetParamInfo(function_of(put), 2, &offset, &size));
  with_stack<<<1, 1>>>(word);
  GET(size, cudaDeviceGetLimit(&size, cudaLimitStackSize));
  cudaDeviceReset();
  describe("after a reset", with_shared);
}

template <class Kernel>
std::string blocks_per_sm(Kernel kernel, int threads, size_t shared) {
  int blocks = -1;
  const cudaError_t error =
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared);
  return error == cudaSuccess ? text_of(blocks) : text_of(error);
}

TOPIC(occupancy) {
  for (const int threads : {-1, 0, 1, 96, 129, 640, 1024, 1025}) {
    subject = text_of(threads) + " threads";
    ASK(blocks_per_sm(nothing, threads, 0));
    ASK(blocks_per_sm(bounded, threads, 0));
    ASK(blocks_per_sm(in_pairs, threads, 0));
    ASK(blocks_per_sm(with_registers, threads, 0));
  }
  size_t room = 0;
  for (const int most : {40, 100, 226}) {
    cudaFuncSetAttribute(with_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, most * kKiB);
    for (const int size : {6, 20, 41, 47, 48, 101, 112, 113, 226, 227}) {
      subject = text_of(size) + " of " + text_of(most) + " KiB";
      ASK(blocks_per_sm(with_shared, 32, size * kKiB));
    }
    for (const int blocks : {0, 1, 2, 7, 32, 33}) {
      subject = text_of(blocks) + " blocks of " + text_of(most) + " KiB";
      GET(room, cudaOccupancyAvailableDynamicSMemPerBlock(&room, with_shared, blocks, 32));
      GET(room,
          cuOccupancyAvailableDynamicSMemPerBlock(&room, function_of(with_shared), blocks, 32));
    }
  }
}

template <class Kernel>
std::string active_clusters(Kernel kernel, unsigned blocks, unsigned threads, size_t shared = 0) {
  const Configuration configuration(blocks, threads, blocks, shared);
  int clusters = -1;
  const cudaError_t error = cudaOccupancyMaxActiveClusters(&clusters, kernel, &configuration);
  return error == cudaSuccess ? text_of(clusters) : text_of(error);
}

/// Each block counts the blocks that are on its SM at once.
__global__ void count_neighbours(unsigned* present, unsigned* most) {
  unsigned sm = 0;
  asm("mov.u32 %0, %%smid;" : "=r"(sm));
  atomicMax(most, atomicAdd(&present[sm], 1) + 1);
  __nanosleep(200'000);
  atomicSub(&present[sm], 1);
}

inline unsigned most_on_an_sm(unsigned cluster_blocks) {
  unsigned* const most = on_device<unsigned>(1);
  Configuration configuration(8192, 1, cluster_blocks);
  if (cluster_blocks == 0) configuration.numAttrs = 0;
  cudaLaunchKernelEx(&configuration, count_neighbours, on_device<unsigned>(1024), most);
  return fetch(most);
}

TOPIC(neighbours) {
  ASK(most_on_an_sm(0));
  ASK(most_on_an_sm(1));
  ASK(most_on_an_sm(2));
  ASK(most_on_an_sm(8));
}

TOPIC(clusters) {
  int count = 0;
  Configuration plain(16, 128, 1);
  plain.numAttrs = 0;
  GET(count, cudaOccupancyMaxActiveClusters(&count, nothing, &plain));
  GET(count, cudaOccupancyMaxActiveClusters(&count, in_pairs, &plain));
  GET(count, cudaOccupancyMaxPotentialClusterSize(&count, nothing, &plain));
  GET(count, cudaOccupancyMaxPotentialClusterSize(&count, in_pairs, &plain));
  ASK(active_clusters(nothing, 16, 128));
  ASK(active_clusters(nothing, 2, 2048));
  ASK(active_clusters(nothing, 2, 128, 100 * kKiB));
  ASK(active_clusters(in_pairs, 4, 128));
  cudaFuncSetAttribute(nothing, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 * kKiB);
  GET(count, cudaOccupancyMaxPotentialClusterSize(&count, nothing, &plain));
  for (unsigned blocks = 1; blocks <= 17; ++blocks) {
    subject = text_of(blocks) + " blocks";
    ASK(active_clusters(nothing, blocks, 128, 200 * kKiB));
    if ((blocks & (blocks - 1)) != 0 && blocks != 3) continue;
    ASK(active_clusters(nothing, blocks, 1024));
    ASK(active_clusters(nothing, blocks, 512));
    ASK(active_clusters(nothing, blocks, 128));
    ASK(active_clusters(nothing, blocks, 32));
  }
}

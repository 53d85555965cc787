// Hopper's mbarrier objects, and launches in clusters. Shared addresses are 32-bit numbers.
#pragma once

#include <cstdint>

#include "../trips.cuh"

__device__ inline unsigned address_of(const void* shared) {
  return static_cast<unsigned>(__cvta_generic_to_shared(shared));
}

// The same place in that block of the cluster.
__device__ inline unsigned in_block(unsigned address, unsigned rank) {
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
  return address;
}

// True in one lane of a warp. The assembler then knows that it needs no loop over lanes.
__device__ inline bool elected() {
  unsigned chosen;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }"
               : "=r"(chosen));
  return chosen;
}

__device__ inline void sync_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// Each phase of the barrier takes one arrival.
__device__ inline void init(uint64_t& barrier) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.mbarrier_init.release.cluster;" ::"r"(
                   address_of(&barrier))
               : "memory");
}

__device__ inline void arrive_and_expect(uint64_t& barrier, unsigned bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address_of(&barrier)),
               "r"(bytes)
               : "memory");
}

__device__ inline void wait_for_end_of(uint64_t& barrier, unsigned phase) {
  asm volatile(
      "{ .reg .pred ended; again: mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1;"
      "  @!ended bra again; }" ::"r"(address_of(&barrier)),
      "r"(phase % 2)
      : "memory");
}

// A launch whose blocks take so much shared memory that each has an SM to itself.
class ClusterLaunch {
 public:
  ClusterLaunch(unsigned blocks, unsigned cluster_blocks, unsigned threads) {
    cluster_.id = cudaLaunchAttributeClusterDimension;
    cluster_.val.clusterDim = {cluster_blocks, 1, 1};
    config_ = {dim3(blocks), dim3(threads), kSharedBytes, nullptr, &cluster_, 1};
  }
  ClusterLaunch(const ClusterLaunch&) = delete;

  template <class Kernel, class... Arguments>
  void operator()(Kernel kernel, Arguments... arguments) const {
    allow(kernel);
    check(cudaLaunchKernelEx(&config_, kernel, arguments...));
  }
  template <class Kernel>
  int resident_clusters(Kernel kernel) const {
    allow(kernel);
    int clusters = 0;
    check(cudaOccupancyMaxActiveClusters(&clusters, kernel, &config_));
    return clusters;
  }

 private:
  static constexpr size_t kSharedBytes = 128 * kKiB;

  template <class Kernel>
  static void allow(Kernel kernel) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kSharedBytes));
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  }

  cudaLaunchAttribute cluster_{};
  cudaLaunchConfig_t config_{};
};

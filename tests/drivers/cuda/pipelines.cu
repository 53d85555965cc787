// Warps and blocks that hand work to each other. For sm_90 and later.
#include <cooperative_groups.h>

#include <vector>

#include "cases.cuh"

namespace cg = cooperative_groups;
using Barrier = unsigned long long;

__device__ unsigned address_of(const void* shared) { return __cvta_generic_to_shared(shared); }

__device__ unsigned in_rank(const void* shared, unsigned rank) {
  unsigned far;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(far) : "r"(address_of(shared)), "r"(rank));
  return far;
}

__device__ void init(Barrier* barrier, unsigned count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address_of(barrier)), "r"(count)
               : "memory");
}

__device__ void arrive(Barrier* barrier) {
  asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address_of(barrier)) : "memory");
}

__device__ bool has_ended(Barrier* barrier, unsigned parity) {
  unsigned ended;
  asm volatile(
      "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
      : "=r"(ended)
      : "r"(address_of(barrier)), "r"(parity)
      : "memory");
  return ended;
}

__device__ void await(Barrier* barrier, unsigned parity) {
  while (!has_ended(barrier, parity)) {
  }
}

/// A chain of so many dependent instructions, which adds that number.
template <int Length>
__device__ float slowly_add(float value) {
#pragma unroll
  for (int i = 0; i < Length; ++i) asm volatile("add.f32 %0, %0, 0f3F800000;" : "+f"(value));
  return value;
}

/// Each block counts in the next one's memory, and reads the word of the one before.
__global__ void __cluster_dims__(2, 2, 1) exchange(unsigned* out) {
  __shared__ unsigned word, count;
  const cg::cluster_group cluster = cg::this_cluster();
  const unsigned block = blockIdx.x + gridDim.x * blockIdx.y;
  word = 1000 * block;
  count = 0;
  cluster.sync();
  atomicAdd(cluster.map_shared_rank(&count, (cluster.block_rank() + 1) % 4), cluster.block_rank());
  unsigned before;
  asm volatile("ld.shared::cluster.u32 %0, [%1];"
               : "=r"(before)
               : "r"(in_rank(&word, (cluster.block_rank() + 3) % 4)));
  cluster.sync();
  out[block] = before + count;
}

CASE(blocks_reach_each_others_shared_memory) {
  unsigned* const out = on_device<unsigned>(6 * 40);
  exchange<<<dim3(6, 40), 64>>>(out);
  const std::vector<unsigned> all = download(out, 6 * 40);
  for (unsigned block = 0; block < all.size(); ++block) {
    const unsigned x = block % 6, y = block / 6, before = (x % 2 + 2 * (y % 2) + 3) % 4;
    CHECK(all[block] ==
          1000 * (x / 2 * 2 + before % 2 + 6 * (y / 2 * 2 + before / 2)) + 64 * before);
  }
}

/// The phase ends with the last of the other block's bytes.
__global__ void __cluster_dims__(2, 1, 1) send(unsigned* out) {
  __shared__ Barrier full;
  __shared__ unsigned words[64], sum;
  const unsigned other = 1 - blockIdx.x % 2;
  if (threadIdx.x == 0) init(&full, 1), sum = 0;
  cg::this_cluster().sync();
  if (threadIdx.x == 0)
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 512;" ::"r"(address_of(&full))
                 : "memory");
  asm volatile(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];" ::"r"(
          in_rank(&words[63 - threadIdx.x], other)),
      "r"(100 * blockIdx.x + threadIdx.x), "r"(in_rank(&full, other))
      : "memory");
  asm volatile(
      "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0], %1, "
      "[%2];" ::"r"(in_rank(&sum, other)),
      "r"(threadIdx.x), "r"(in_rank(&full, other))
      : "memory");
  await(&full, 0);
  out[64 * blockIdx.x + threadIdx.x] = words[threadIdx.x] + sum;
  cg::this_cluster().sync();
}

CASE(a_phase_waits_for_the_bytes_that_it_expects) {
  unsigned* const out = on_device<unsigned>(4 * 64);
  send<<<4, 64>>>(out);
  const std::vector<unsigned> all = download(out, 4 * 64);
  for (unsigned i = 0; i < all.size(); ++i)
    CHECK(all[i] == 100 * (i / 64 ^ 1) + 63 - i % 64 + 63 * 32);
}

/// The first block of each cluster draws tasks for both, so clusters compete.
__global__ void __cluster_dims__(2, 1, 1) draw(unsigned* next, unsigned* done, unsigned tasks) {
  __shared__ unsigned task;
  const cg::cluster_group cluster = cg::this_cluster();
  for (;;) {
    if (cluster.thread_rank() == 0) task = atomicAdd(next, 1);
    cluster.sync();
    const unsigned own = *cluster.map_shared_rank(&task, 0);
    cluster.sync();
    if (own >= tasks) return;
    atomicAdd(&done[own], 1);
  }
}

CASE(clusters_can_draw_from_a_queue) {
  unsigned* const done = on_device<unsigned>(50);
  draw<<<6, 64>>>(on_device<unsigned>(1), done, 50);
  for (const unsigned count : download(done, 50)) CHECK(count == 128);
}

/// The first warp's test cannot succeed before it has failed.
__global__ void gives_up(unsigned* out) {
  __shared__ Barrier barrier;
  if (threadIdx.x == 0) init(&barrier, 1);
  __syncthreads();
  if (threadIdx.x == 0) out[0] = 1 + has_ended(&barrier, 0), arrive(&barrier);
  await(&barrier, 0);
  out[1] = 5;
}

CASE(a_test_fails_where_its_phase_cannot_end) {
  unsigned* const out = on_device<unsigned>(2);
  gives_up<<<1, 64>>>(out);
  CHECK(download(out, 2) == std::vector<unsigned>{1, 5});
}

// The cases below are for the times of their kernels, or have kernels that fail.

constexpr int kTrips = 200, kChain = 250;

/// One warp makes values, and another uses them. Each spends a chain on every value.
template <int Stages>
__global__ void hands_over(float* out) {
  __shared__ Barrier full[Stages], empty[Stages];
  __shared__ volatile float values[Stages];
  if (threadIdx.x < Stages) init(&full[threadIdx.x], 32), init(&empty[threadIdx.x], 32);
  __syncthreads();
  const bool makes = threadIdx.x < 32;
  float sum = 0;
#pragma unroll 1
  for (int trip = 0; trip < kTrips; ++trip) {
    const int stage = trip % Stages, parity = trip / Stages % 2;
    if (makes) {
      await(&empty[stage], parity ^ 1);
      values[stage] = slowly_add<kChain>(values[stage] * 0 + trip);
      arrive(&full[stage]);
    } else {
      await(&full[stage], parity);
      values[stage] = sum = slowly_add<kChain>(sum + values[stage]);
      arrive(&empty[stage]);
    }
  }
  if (!makes) *out = sum;
}

/// Two warps take turns by named barriers. A third, which uses none, holds nobody up.
__global__ void takes_turns(float* out) {
  __shared__ volatile float value;
  const unsigned warp = threadIdx.x / 32;
  if (warp == 2) return static_cast<void>(out[1] = slowly_add<kChain>(0));
  if (warp == 1) {
    value = 0;
    asm volatile("bar.arrive 1, 64;");
  }
#pragma unroll 1
  for (int trip = 0; trip < kTrips; ++trip) {
    asm volatile("bar.sync %0, 64;" ::"r"(1 + warp));
    *out = value = slowly_add<kChain>(value);
    if (warp == 0 || trip + 1 < kTrips) asm volatile("bar.arrive %0, 64;" ::"r"(2 - warp));
  }
}

/// Only one block works in each trip, and the other waits for it.
__global__ void __cluster_dims__(2, 1, 1) alternates(float* out) {
  __shared__ volatile float value;
  value = 0;
#pragma unroll 1
  for (int trip = 0; trip < 2 * kTrips; ++trip) {
    if (trip % 2 == blockIdx.x) value = slowly_add<kChain>(value);
    asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
  }
  *out = value;
}

CASE(timed) {
  float* const out = on_device<float>(2);
  constexpr float kSum = kTrips * (kTrips - 1) / 2 + 2 * kTrips * kChain;
  hands_over<1><<<1, 64>>>(out);
  CHECK(fetch(out) == kSum);
  hands_over<4><<<1, 64>>>(out);
  CHECK(fetch(out) == kSum);
  takes_turns<<<1, 96>>>(out);
  CHECK(fetch(out) == 2 * kTrips * kChain);
  alternates<<<2, 32>>>(out);
  CHECK(fetch(out) == kTrips * kChain);
}

__global__ void waits_for_ever() {
  __shared__ Barrier barrier;
  if (threadIdx.x == 0) init(&barrier, 65);
  __syncthreads();
  arrive(&barrier);
  await(&barrier, 0);
}

__global__ void __cluster_dims__(2, 1, 1) reads_a_third_block(unsigned* out) {
  __shared__ unsigned word;
  *out = *cg::this_cluster().map_shared_rank(&word, 2);
}

CASE(stopped) {
  waits_for_ever<<<1, 64>>>();
  CHECK(cudaDeviceSynchronize() != cudaSuccess);
  OK(cudaDeviceReset());
  reads_a_third_block<<<2, 1>>>(on_device<unsigned>(1));
  CHECK(cudaDeviceSynchronize() == cudaErrorLaunchFailure);
}

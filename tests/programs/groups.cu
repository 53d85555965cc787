// Cooperative groups, and libcu++'s atomics and barriers.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

#include "cases.cuh"

#pragma nv_diag_suppress static_var_with_dynamic_init  // A barrier is initialised by hand.

namespace cg = cooperative_groups;

template <u32 Size>
__device__ void expect_tile(Self self) {
#if SM >= 80
  const auto tile = cg::tiled_partition<Size>(cg::this_thread_block());
#else  // No shared memory is set aside for tiles of several warps.
  __shared__ cg::block_tile_memory<128> memory;
  const auto tile = cg::tiled_partition<Size>(cg::this_thread_block(memory));
#endif
  const u32 rank = self.thread % Size, first = self.thread - rank;
  EXPECT(tile.thread_rank(), rank);
  EXPECT(tile.meta_group_rank(), self.thread / Size);
  EXPECT(tile.shfl(self.thread, 1), first + 1);
  EXPECT(tile.any(self.thread == 70) != 0, first <= 70 && 70 < first + Size);
  EXPECT(cg::reduce(tile, self.thread, cg::plus<u32>()), first * Size + Size * (Size - 1) / 2);
  EXPECT(cg::reduce(tile, float(self.thread), cg::greater<float>()), first + Size - 1);
  EXPECT(cg::inclusive_scan(tile, rank), rank * (rank + 1) / 2);
  tile.sync();
}

KERNEL_CASE("tiles within a warp shuffle, vote, reduce and scan", 2, 128) {
  expect_tile<4>(self);
  expect_tile<32>(self);
}

KERNEL_CASE("tiles of several warps do the same", 2, 128) { expect_tile<64>(self); }

KERNEL_CASE("a coalesced group holds lanes that took the branch", 1, 64) {
  if (self.lane % 3 == 0) {
    const cg::coalesced_group group = cg::coalesced_threads();
    u32 first = 0;
    if (group.thread_rank() == 0) first = atomicAdd(self.scratch, group.size());
    const u32 slot = group.shfl(first, 0) + group.thread_rank();
    atomicOr(self.scratch + 1, 1u << slot);
    EXPECT(cg::reduce(group, 1.0f, cg::plus<float>()), group.size());
    EXPECT(cg::exclusive_scan(group, 1u), group.thread_rank());
  }
  __syncthreads();
  EXPECT(self.scratch[1], (1u << 22) - 1);  // 11 lanes in each warp
}

KERNEL_CASE("partitions by label and by predicate reduce among themselves", 1, 32) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const auto labeled = cg::labeled_partition(warp, self.lane % 4);
  EXPECT(labeled.thread_rank(), self.lane / 4);
  EXPECT(cg::reduce(labeled, self.lane, cg::plus<u32>()), 4 * 28 + 8 * (self.lane % 4));
  const auto side = cg::binary_partition(warp, self.lane < 5);
  EXPECT(cg::reduce(side, double(self.lane), cg::less<double>()), self.lane < 5 ? 0 : 5);
}

// This comes first, since on an H100 a grid that follows a cooperative one claims to be valid.
KERNEL_CASE("a grid that was not launched cooperatively is not valid", 1, 1) {
  EXPECT(cg::this_grid().is_valid(), false);
}

KERNEL_CASE("a grid synchronises, round after round", 12, 64, Launch::kCooperative) {
  const cg::grid_group grid = cg::this_grid();
  EXPECT(grid.is_valid(), true);
  const u32 rank = grid.thread_rank(), size = grid.size();
  u32 value = rank;
  for (int round = 0; round < 3; ++round) {
    self.scratch[rank] = value;
    grid.sync();
    value = self.scratch[(rank + 100) % size];
    grid.sync();
  }
  EXPECT(value, (rank + 300) % (12 * 64));
}

__device__ void count_up(Self self) {
  for (u32 i = self.thread; i < 1024; i += blockDim.x) self.scratch[i] = i;
  __syncthreads();
}

KERNEL_CASE("a block copies to shared memory asynchronously", 1, 64) {
  __shared__ __align__(16) u32 shared[256];
  const auto block = cg::this_thread_block();
  count_up(self);
  cg::memcpy_async(block, shared, self.scratch + 4, cuda::aligned_size_t<16>(512));
  cg::memcpy_async(block, shared + 128, self.scratch + 501, hidden(99) * sizeof(u32));
  cg::wait(block);
  EXPECT(shared[127 - self.thread], 131 - self.thread);
  EXPECT(shared[226 - self.thread], 599 - self.thread);
}

KERNEL_CASE("a cuda::barrier waits for threads and for copies", 1, 64) {
  __shared__ u32 shared[64];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (self.thread == 0) init(&barrier, 64);
  count_up(self);
  for (u32 round = 0; round < 3; ++round) {
    cuda::memcpy_async(cg::this_thread_block(), shared, self.scratch + 64 * round, sizeof shared,
                       barrier);
    barrier.arrive_and_wait();
    EXPECT(shared[63 - self.thread], 64 * round + 63 - self.thread);
    barrier.arrive_and_wait();
  }
}

KERNEL_CASE("a cuda::pipeline keeps two stages in flight", 1, 64) {
  __shared__ u32 stages[2][64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const auto block = cg::this_thread_block();
  count_up(self);
  auto pipeline = cuda::make_pipeline(block, &state);
  for (u32 used = 0, fetched = 0; used < 5; ++used) {
    for (; fetched < 5 && fetched < used + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, stages[fetched % 2], self.scratch + 64 * fetched, 256, pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    EXPECT(stages[used % 2][63 - self.thread], 64 * used + 63 - self.thread);
    pipeline.consumer_release();
  }
}

KERNEL_CASE("a cuda::atomic_ref passes a turn from the last block to the first", 4, 2) {
  cuda::atomic_ref<u32, cuda::thread_scope_device> turn(self.scratch[0]);
  const u32 own = 7 - (blockIdx.x * 2 + self.thread);
  while (turn.load(cuda::memory_order_acquire) != own) {
  }
  EXPECT(self.scratch[1]++, own);
  turn.store(own + 1, cuda::memory_order_release);
}

// C = A B^T of halves on sm_90a, in four steps from `mma.sync` to a pipeline of `wgmma`.
#include <cuda_pipeline.h>
#include <mma.h>

#include "../workloads/pipelines/product.cuh"
#include "../workloads/pipelines/warp_groups.cuh"

#ifndef FIRST_SLOTS
#define FIRST_SLOTS 2
#endif

constexpr int kMmaThreads = 256;
constexpr int kDepth = 32;
constexpr int kPitch = kDepth + 8;

using Tile = __half[kTile][kPitch];

// Eight warps each have 32 by 64 of the tile. With two buffers, the next tiles are copied
// meanwhile.
template <int kBuffers>
__global__ void __launch_bounds__(kMmaThreads)
    by_warps(int n, const __half* a, const __half* b, float* c) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) Tile of_a[kBuffers], of_b[kBuffers];
  const int top = threadIdx.x / 64 * 32, left = threadIdx.x / 32 % 2 * 64;
  const auto stage = [&](Tile& to, const __half* from) {
#pragma unroll
    for (int part = 0; part < 2; ++part) {
      const unsigned i = 8 * (part * kMmaThreads + threadIdx.x);
      auto* const target = reinterpret_cast<uint4*>(&to[i / kDepth][i % kDepth]);
      const auto* const source = reinterpret_cast<const uint4*>(from + i / kDepth * n + i % kDepth);
      if (kBuffers == 1) *target = *source;
      if (kBuffers > 1) __pipeline_memcpy_async(target, source, sizeof(uint4));
    }
  };
  const auto stage_both = [&](int item) {
    stage(of_a[item % kBuffers], a + blockIdx.y * kTile * n + item * kDepth);
    stage(of_b[item % kBuffers], b + blockIdx.x * kTile * n + item * kDepth);
    if (kBuffers > 1) __pipeline_commit();
  };
  fragment<accumulator, 16, 16, 16, float> sums[8];
  for (auto& sum : sums) fill_fragment(sum, 0);
  if (kBuffers > 1) stage_both(0);
  for (int item = 0; item < n / kDepth; ++item) {
    kBuffers > 1 ? __pipeline_wait_prior(0) : stage_both(item);
    __syncthreads();
    if (kBuffers > 1 && item + 1 < n / kDepth) stage_both(item + 1);
#pragma unroll
    for (int k = 0; k < kDepth; k += 16) {
      fragment<matrix_a, 16, 16, 16, __half, row_major> rows[2];
      fragment<matrix_b, 16, 16, 16, __half, col_major> columns[4];
      for (int i = 0; i < 2; ++i)
        load_matrix_sync(rows[i], &of_a[item % kBuffers][top + 16 * i][k], kPitch);
      for (int i = 0; i < 4; ++i)
        load_matrix_sync(columns[i], &of_b[item % kBuffers][left + 16 * i][k], kPitch);
      for (int i = 0; i < 8; ++i) mma_sync(sums[i], rows[i / 4], columns[i % 4], sums[i]);
    }
    if (kBuffers == 1) __syncthreads();
  }
  c += (blockIdx.y * kTile + top) * n + blockIdx.x * kTile + left;
#pragma unroll
  for (int i = 0; i < 8; ++i)
    store_matrix_sync(c + i / 4 * 16 * n + i % 4 * 16, sums[i], n, mem_row_major);
}

// One thread fills a ring of kSlots through the TMA unit, and two warp groups multiply.
template <unsigned kSlots>
__global__ void __launch_bounds__(kThreads, 1)
    by_groups(int n, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
              float* c) {
  auto& ring = shared_as<Ring<Factors, kSlots>>();
  if (threadIdx.x == 0) ring.init(kConsumers);
  __syncthreads();
  const int row = blockIdx.y * kTile, column = blockIdx.x * kTile, items = n / kPanelColumns;
  if (is_producer()) {
    if (leads_group()) load_factors(ring, a, b, row, column, items);
    return;
  }
  Sums sums = {};
  int item = 0;
  do {
    const Factors& factors = ring.wait_for(item);
    begin_products(sums);
    multiply(sums, factors.a, factors.b);
    end_products();
    wait_for_products<0>(sums);
    if (leads_group()) ring.consumed(item).arrive();
  } while (++item < items);
  store(sums, c + row * n + column, n);
}

template <unsigned kSlots>
void multiply_by_groups(const Product& p, dim3 grid) {
  using OwnRing = Ring<Factors, kSlots>;
  allow_shared<OwnRing>(by_groups<kSlots>);
  by_groups<kSlots>
      <<<grid, kThreads, sizeof(OwnRing)>>>(p.n, map_of(p.a, p.n), map_of(p.b, p.n), p.c.device());
}

template <int kBuffers>
void multiply_by_warps(const Product& p, dim3 grid) {
  by_warps<kBuffers><<<grid, kMmaThreads>>>(p.n, p.a.device(), p.b.device(), p.c.device());
}

int main(int argc, char** argv) {
  const decltype(&multiply_by_warps<1>) steps[] = {multiply_by_warps<1>, multiply_by_warps<2>,
                                                   multiply_by_groups<FIRST_SLOTS>,
                                                   multiply_by_groups<4>};
  const Options options(argc, argv, {{"step", "0"}, {"n", "384"}});
  const auto step = steps[options.number("step", 0, std::size(steps) - 1)];
  const Product p(options.side("n", kTile));
  p.compute(options, [&] { step(p, dim3(p.n / kTile, p.n / kTile)); });
}

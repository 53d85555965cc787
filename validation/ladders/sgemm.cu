// C = A B in floats, in seven steps from the plainest kernel to the tensor cores.
#include <cuda_pipeline.h>
#include <mma.h>

#include "../workloads/workload.cuh"

template <bool kCoalesced>
__global__ void from_global(int n, const float* a, const float* b, float* c) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  const int row = kCoalesced ? y : x, column = kCoalesced ? x : y;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

__global__ void shared_tiles(int n, const float* a, const float* b, float* c) {
  __shared__ float of_a[32][32], of_b[32][32];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * 32 + y, column = blockIdx.x * 32 + x;
  float sum = 0;
  for (int first = 0; first < n; first += 32) {
    of_a[y][x] = a[row * n + first + x];
    of_b[y][x] = b[(first + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 32; ++k) sum += of_a[y][k] * of_b[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

constexpr int kThreads = 256;
constexpr int kDepth = 16;

__device__ float4& four_at(const float& first) {
  return *reinterpret_cast<float4*>(const_cast<float*>(&first));
}

// A thread has kSide by kSide outputs, in squares of four that lie 64 apart.
template <int kSide>
__global__ void __launch_bounds__(kThreads)
    register_tiles(int n, const float* a, const float* b, float* c) {
  constexpr int kTile = 16 * kSide;
  __shared__ __align__(16) float of_a[kDepth][kTile + 4], of_b[kDepth][kTile];
  const int x = threadIdx.x % 16 * 4, y = threadIdx.x / 16 * 4;
  const auto place = [](int i) { return i / 4 * 64 + i % 4; };
  a += blockIdx.y * kTile * n;
  b += blockIdx.x * kTile;
  float sums[kSide][kSide] = {};
  for (int first = 0; first < n; first += kDepth) {
#pragma unroll
    for (int part = 0; part < kSide; ++part) {
      const unsigned i = part * kThreads + threadIdx.x;
      of_a[i % kDepth][i / kDepth] = a[i / kDepth * n + first + i % kDepth];
      of_b[i / kTile][i % kTile] = b[(first + i / kTile) * n + i % kTile];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kDepth; ++k) {
#pragma unroll
      for (int i = 0; i < kSide * kSide; ++i)
        sums[i / kSide][i % kSide] += of_a[k][y + place(i / kSide)] * of_b[k][x + place(i % kSide)];
    }
    __syncthreads();
  }
  c += (blockIdx.y * kTile + y) * n + blockIdx.x * kTile + x;
#pragma unroll
  for (int i = 0; i < kSide * kSide; i += 4) {
    const float* const own = &sums[i / kSide][i % kSide];
    four_at(c[place(i / kSide) * n + place(i % kSide)]) = {own[0], own[1], own[2], own[3]};
  }
}

// A tile of 128 by 128, of which each warp has 32 by 64, in TF32. With two buffers, the next
// tiles are copied meanwhile.
template <int kBuffers>
__global__ void __launch_bounds__(kThreads)
    tensor_cores(int n, const float* a, const float* b, float* c) {
  using namespace nvcuda::wmma;
  constexpr int kTile = 128;
  __shared__ __align__(32) float of_a[kBuffers][kTile][kDepth + 4],
      of_b[kBuffers][kDepth][kTile + 8];
  const int top = threadIdx.x / 64 * 32, left = threadIdx.x / 32 % 2 * 64;
  a += blockIdx.y * kTile * n;
  b += blockIdx.x * kTile;
  fragment<accumulator, 16, 16, 8, float> sums[8];
  for (auto& sum : sums) fill_fragment(sum, 0);
  const auto copy = [](float& to, const float& from) {
    if (kBuffers == 1) four_at(to) = four_at(from);
    if (kBuffers > 1) __pipeline_memcpy_async(&to, &from, sizeof(float4));
  };
  const auto stage = [&](int item) {
#pragma unroll
    for (int part = 0; part < 2; ++part) {
      const unsigned i = 4 * (part * kThreads + threadIdx.x);
      copy(of_a[item % kBuffers][i / kDepth][i % kDepth],
           a[i / kDepth * n + item * kDepth + i % kDepth]);
      copy(of_b[item % kBuffers][i / kTile][i % kTile],
           b[(item * kDepth + i / kTile) * n + i % kTile]);
    }
    if (kBuffers > 1) __pipeline_commit();
  };
  if (kBuffers > 1) stage(0);
  for (int item = 0; item < n / kDepth; ++item) {
    kBuffers > 1 ? __pipeline_wait_prior(0) : stage(item);
    __syncthreads();
    if (kBuffers > 1 && item + 1 < n / kDepth) stage(item + 1);
#pragma unroll
    for (int k = 0; k < kDepth; k += 8) {
      fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> rows[2];
      fragment<matrix_b, 16, 16, 8, precision::tf32, row_major> columns[4];
      for (int i = 0; i < 2; ++i)
        load_matrix_sync(rows[i], &of_a[item % kBuffers][top + 16 * i][k], kDepth + 4);
      for (int i = 0; i < 4; ++i)
        load_matrix_sync(columns[i], &of_b[item % kBuffers][k][left + 16 * i], kTile + 8);
      for (int i = 0; i < 8; ++i) mma_sync(sums[i], rows[i / 4], columns[i % 4], sums[i]);
    }
    if (kBuffers == 1) __syncthreads();
  }
  c += (blockIdx.y * kTile + top) * n + blockIdx.x * kTile + left;
#pragma unroll
  for (int i = 0; i < 8; ++i)
    store_matrix_sync(c + i / 4 * 16 * n + i % 4 * 16, sums[i], n, mem_row_major);
}

int main(int argc, char** argv) {
  struct Step {
    decltype(&shared_tiles) kernel;
    int tile;
    dim3 block;
  };
  const Step steps[] = {{from_global<false>, 32, {32, 32}}, {from_global<true>, 32, {32, 32}},
                        {shared_tiles, 32, {32, 32}},       {register_tiles<4>, 64, kThreads},
                        {register_tiles<8>, 128, kThreads}, {tensor_cores<1>, 128, kThreads},
                        {tensor_cores<2>, 128, kThreads}};
  const Options options(argc, argv, {{"step", "0"}, {"n", "128"}});
  const Step step = steps[options.number("step", 0, std::size(steps) - 1)];
  const int n = options.side("n", 128);
  // Small whole numbers make every sum exact, in any order and in TF32.
  const auto factor = [&](int seed) {
    return Array<float>::of(n * n, [=](size_t i) { return random_bits(seed, i) % 9 - 4.0f; });
  };
  const auto a = factor(1), b = factor(2), c = Array<float>::unwritten(n * n);
  const auto expected = [&](size_t i) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[i / n * n + k] * b[k * n + i % n];
    return sum;
  };
  const dim3 grid(n / step.tile, n / step.tile);
  run(
      options, c, [&] { step.kernel<<<grid, step.block>>>(n, a.device(), b.device(), c.device()); },
      expected, n);
}

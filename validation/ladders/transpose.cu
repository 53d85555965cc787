// A square matrix of floats is transposed, in four steps.
#include "../workloads/workload.cuh"

__global__ void direct(int n, const float* from, float* to) {
  const int column = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 32 + threadIdx.y;
  to[column * n + row] = from[row * n + column];
}

// Each thread moves kEach elements of a tile, whose rows have kPitch words.
template <int kPitch, int kEach>
__global__ void through_tile(int n, const float* from, float* to) {
  __shared__ float tile[32][kPitch];
  const int x = threadIdx.x, y = threadIdx.y;
  from += (blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x;
  to += (blockIdx.x * 32 + y) * n + blockIdx.y * 32 + x;
#pragma unroll
  for (int down = 0; down < 32; down += 32 / kEach) tile[y + down][x] = from[down * n];
  __syncthreads();
#pragma unroll
  for (int down = 0; down < 32; down += 32 / kEach) to[down * n] = tile[x][y + down];
}

int main(int argc, char** argv) {
  struct Step {
    decltype(&direct) kernel;
    unsigned rows;
  };
  const Step steps[] = {
      {direct, 32}, {through_tile<32, 1>, 32}, {through_tile<33, 1>, 32}, {through_tile<33, 4>, 8}};
  const Options options(argc, argv, {{"step", "0"}, {"n", "128"}});
  const Step step = steps[options.number("step", 0, std::size(steps) - 1)];
  const int n = options.side("n", 32);
  const auto from = Array<float>::random(n * n, 1), to = Array<float>::unwritten(n * n);
  const auto launch = [&] {
    step.kernel<<<dim3(n / 32, n / 32), dim3(32, step.rows)>>>(n, from.device(), to.device());
  };
  run(options, to, launch, [&](size_t i) { return from[i % n * n + i / n]; });
}

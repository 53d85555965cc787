// The softmax of each row of 1,024 floats, in four steps.
#include "../workloads/workload.cuh"

constexpr int kColumns = 1024;
constexpr int kThreads = 256;

__device__ float most_in_warp(float value) {
  for (int lanes = 16; lanes > 0; lanes /= 2)
    value = fmaxf(value, __shfl_xor_sync(~0U, value, lanes));
  return value;
}

__device__ float sum_in_warp(float value) {
  for (int lanes = 16; lanes > 0; lanes /= 2) value += __shfl_xor_sync(~0U, value, lanes);
  return value;
}

// kLanes threads share a row, and read it three times.
template <int kLanes>
__global__ void three_passes(const float* x, float* y) {
  const int thread = blockIdx.x * kThreads + threadIdx.x, lane = thread % kLanes;
  x += thread / kLanes * kColumns;
  y += thread / kLanes * kColumns;
  float most = -INFINITY, sum = 0;
#pragma unroll 4
  for (int i = lane; i < kColumns; i += kLanes) most = fmaxf(most, x[i]);
  if (kLanes > 1) most = most_in_warp(most);
#pragma unroll 4
  for (int i = lane; i < kColumns; i += kLanes) sum += __expf(x[i] - most);
  const float scale = 1 / (kLanes > 1 ? sum_in_warp(sum) : sum);
#pragma unroll 4
  for (int i = lane; i < kColumns; i += kLanes) y[i] = __expf(x[i] - most) * scale;
}

// A warp reads its row once, in accesses of one Vector for each lane.
template <class Vector>
__global__ void one_pass(const float* x, float* y) {
  constexpr int kWords = kColumns / 32, kVectors = kWords * sizeof(float) / sizeof(Vector);
  const int thread = blockIdx.x * kThreads + threadIdx.x;
  const int first = thread / 32 * 32 * kVectors + thread % 32;
  constexpr int kInVector = kWords / kVectors;
  float words[kWords];
#pragma unroll
  for (int i = 0; i < kVectors; ++i) {
    const Vector vector = reinterpret_cast<const Vector*>(x)[first + 32 * i];
    memcpy(&words[i * kInVector], &vector, sizeof vector);
  }
  float most = -INFINITY, sum = 0;
#pragma unroll
  for (int i = 0; i < kWords; ++i) most = fmaxf(most, words[i]);
  most = most_in_warp(most);
#pragma unroll
  for (int i = 0; i < kWords; ++i) sum += words[i] = __expf(words[i] - most);
  const float scale = 1 / sum_in_warp(sum);
#pragma unroll
  for (int i = 0; i < kWords; ++i) words[i] *= scale;
#pragma unroll
  for (int i = 0; i < kVectors; ++i) {
    Vector vector;
    memcpy(&vector, &words[i * kInVector], sizeof vector);
    reinterpret_cast<Vector*>(y)[first + 32 * i] = vector;
  }
}

int main(int argc, char** argv) {
  struct Step {
    decltype(&one_pass<float>) kernel;
    int lanes;
  };
  const Step steps[] = {
      {three_passes<1>, 1}, {three_passes<32>, 32}, {one_pass<float>, 32}, {one_pass<float4>, 32}};
  const Options options(argc, argv, {{"step", "0"}, {"n", "256"}});
  const Step step = steps[options.number("step", 0, std::size(steps) - 1)];
  const int rows = options.multiple("n", kThreads, 1 << 20);
  const auto x = Array<float>::random(rows * kColumns, 1), y = Array<float>::unwritten(x.size());
  const auto expected = [&](size_t i) {
    double sum = 0;
    for (int column = 0; column < kColumns; ++column)
      sum += std::exp(x[i / kColumns * kColumns + column]);
    return Near{std::exp(x[i]) / sum, 1e-7};
  };
  run(
      options, y,
      [&] { step.kernel<<<rows * step.lanes / kThreads, kThreads>>>(x.device(), y.device()); },
      expected, 64 * kColumns);
}

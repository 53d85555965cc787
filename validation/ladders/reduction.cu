// The sum of each block's floats, in four steps.
#include "../workloads/workload.cuh"

constexpr int kThreads = 256;

// A remainder picks the threads that work, which lie ever further apart.
__global__ void scattered_threads(const float* x, float* sums) {
  __shared__ float part[kThreads];
  const unsigned t = threadIdx.x;
  part[t] = x[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
    if (t % (2 * distance) == 0) part[t] += part[t + distance];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = part[0];
}

// The first threads work, on slots that lie ever further apart.
__global__ void scattered_slots(const float* x, float* sums) {
  __shared__ float part[kThreads];
  const unsigned t = threadIdx.x;
  part[t] = x[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
    const unsigned slot = 2 * distance * t;
    if (slot < blockDim.x) part[slot] += part[slot + distance];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = part[0];
}

// The first threads work on the first slots, after each has summed kEach elements by itself.
template <int kEach>
__global__ void halving(const float* x, float* sums) {
  __shared__ float part[kThreads];
  const unsigned t = threadIdx.x;
  float sum = 0;
#pragma unroll
  for (int i = 0; i < kEach; ++i) sum += x[(blockIdx.x * kEach + i) * kThreads + t];
  part[t] = sum;
  __syncthreads();
  for (unsigned distance = blockDim.x / 2; distance > 0; distance /= 2) {
    if (t < distance) part[t] += part[t + distance];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = part[0];
}

int main(int argc, char** argv) {
  struct Step {
    decltype(&scattered_threads) kernel;
    int each;
  };
  const Step steps[] = {
      {scattered_threads, 1}, {scattered_slots, 1}, {halving<1>, 1}, {halving<16>, 16}};
  const Options options(argc, argv, {{"step", "0"}, {"n", "16384"}});
  const Step step = steps[options.number("step", 0, std::size(steps) - 1)];
  const int of_block = step.each * kThreads, n = options.multiple("n", of_block);
  const auto x = Array<float>::of(n, [](size_t i) { return random_bits(1, i) % 9; });
  const auto sums = Array<float>::unwritten(n / of_block);
  const auto expected = [&](size_t block) {
    float sum = 0;
    for (int i = 0; i < of_block; ++i) sum += x[block * of_block + i];
    return sum;
  };
  run(
      options, sums, [&] { step.kernel<<<n / of_block, kThreads>>>(x.device(), sums.device()); },
      expected, of_block);
}

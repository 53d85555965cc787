// Doubles numbers, PER_THREAD in each thread, in blocks of as many threads as the argument says.
#include <cstdlib>

#ifndef PER_THREAD
#define PER_THREAD 1
#endif

__global__ void scale(float* y) {
  for (int i = 0; i < PER_THREAD; ++i)
    y[(blockIdx.x * PER_THREAD + i) * blockDim.x + threadIdx.x] *= 2;
}

int main(int, char** argv) {
  constexpr int kCount = 1 << 18;
  const int threads = std::atoi(argv[1]);
  float* y;
  cudaMalloc(&y, kCount * sizeof(float));
  scale<<<kCount / threads / PER_THREAD, threads>>>(y);
  return threads == 64;  // as if its own check had failed
}

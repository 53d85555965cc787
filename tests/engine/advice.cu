// Launches a kernel that has the named flaw or, with a second argument, the same work without it.
#include <cstdlib>
#include <string>

constexpr int kThreads = 1 << 18;

__device__ int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void gather(const float* x, float* y, int stride) { y[thread()] = x[thread() * stride]; }
__global__ void scatter(const float* x, float* y, int stride) {
  y[thread() * stride] = x[thread()];
}

__global__ void sum_rows(const float* x, float* y, int row_step, int column_step) {
  float sum = 0;
  for (int i = 0; i < 64; ++i) sum += x[thread() * row_step + i * column_step];
  y[thread()] = sum;
}

__global__ void count(float* y, int mask) { atomicAdd(&y[thread() & mask], 1); }

template <class Real>
__global__ void polynomial(float* y) {
  const Real x = y[thread()];
  Real sum = 0;
  for (int i = 0; i < 64; ++i) sum = sum * x + x;
  y[thread()] = sum;
}

// An index that the compiler cannot know puts the array in local memory.
template <bool Local>
__global__ void look_up(float* y, int zero) {
  float table[16];
  const float x = y[thread()];
  for (int i = 0; i < 16; ++i) table[i] = x * i;
  float sum = 0;
  for (int i = 0; i < 16; ++i) sum += table[Local ? i ^ zero : i];
  y[thread()] = sum;
}

template <int Pad>
__global__ void transpose(const float* x, float* y) {
  __shared__ float tile[32][32 + Pad];
  const int side = 32 * gridDim.x, left = 32 * blockIdx.x, top = 32 * blockIdx.y, i = threadIdx.x;
  for (int j = threadIdx.y; j < 32; j += 8) tile[j][i] = x[(top + j) * side + left + i];
  __syncthreads();
  for (int j = threadIdx.y; j < 32; j += 8) y[(left + j) * side + top + i] = tile[i][j];
}

// The literal's type decides whether the sum goes through double.
template <class Zero>
__global__ void sum_large(float* y) {
  float x = y[thread()], sum = 0;
#pragma unroll 8
  for (int i = 0; i < 256; ++i) {
    x = x * 0.99f + 1;
    sum += x > 3 ? x : Zero(0);
  }
  y[thread()] = sum;
}

__constant__ float weights[64];

__global__ void weigh(float* y, int mask) {
  float sum = 0;
  for (int i = 0; i < 32; ++i) sum += weights[(threadIdx.x & mask) + i];
  y[thread()] = sum;
}

// Neighbouring lanes take different ways, or neighbouring warps do.
__global__ void two_ways(float* y, int side) {
  float x = y[thread()];
  if (threadIdx.x & side) {
    for (int i = 0; i < 256; ++i) x = x * x + 1;
  } else {
    for (int i = 0; i < 256; ++i) x = x * 3 - 2;
  }
  y[thread()] = x;
}

__global__ void sum_all(const float* x, float* y) {
  float sum = 0;
  for (int i = thread(); i < 16 * kThreads; i += gridDim.x * blockDim.x) sum += x[i];
  y[thread()] = sum;
}

__global__ void chase(const int* next, float* y) {
  int place = thread();
#pragma unroll 1
  for (int i = 0; i < 256; ++i) place = next[place];
  y[thread()] = place;
}

__global__ void filter(const float* x, float* y) {
  float state = 0;
  for (int i = 0; i < 256; ++i) state = state * 0.9f + x[i * 4096 + thread()];
  y[thread()] = state;
}

__global__ void running_sums(const float* x, float* y) {
  float sum = 0;
  for (int i = 0; i < 256; ++i) y[i * 4096 + thread()] = sum += x[i * 4096 + thread()];
}

__global__ void fill(float4* y) { y[thread()] = {}; }

__global__ void iterate(float* y, int trips) {
  float x = y[thread()];
  for (int i = 0; i < trips; ++i) x = x * x + 2;
  y[thread()] = x;
}

__global__ void copy(const float* x, float* y) { y[thread()] = x[thread()]; }

// Where the flaw is in the launch, the second argument is the new shared memory or block size.
int main(int argc, char** argv) {
  const std::string flaw = argv[1];
  const int changed = argc > 2 ? std::atoi(argv[2]) : 0;
  float *x, *y;
  cudaMalloc(&x, 16 * kThreads * sizeof(float));
  cudaMalloc(&y, 16 * kThreads * sizeof(float));
  const int grid = kThreads / 256;
  if (flaw == "loads") gather<<<grid, 256>>>(x, y, changed ? 1 : 16);
  if (flaw == "stores") scatter<<<grid, 256>>>(x, y, changed ? 1 : 16);
  if (flaw == "rows") sum_rows<<<64, 256>>>(x, y, changed ? 1 : 64, changed ? 64 * 256 : 1);
  if (flaw == "banks") (changed ? transpose<1> : transpose<0>)<<<dim3(32, 32), dim3(32, 8)>>>(x, y);
  if (flaw == "atomics") count<<<grid, 256>>>(y, changed ? kThreads - 1 : 31);
  if (flaw == "doubles") (changed ? polynomial<float> : polynomial<double>)<<<grid, 256>>>(y);
  if (flaw == "literal") (changed ? sum_large<float> : sum_large<double>)<<<grid, 256>>>(y);
  if (flaw == "constants") weigh<<<grid, 256>>>(y, changed ? 0 : 31);
  if (flaw == "divergence") two_ways<<<grid, 256>>>(y, changed ? 128 : 1);
  if (flaw == "few") sum_all<<<changed ? changed : 16, 256>>>(x, y);
  if (flaw == "chase") chase<<<16, 256>>>(reinterpret_cast<int*>(x), y);
  if (flaw == "filter") filter<<<16, 256>>>(x, y);
  if (flaw == "running_sums") running_sums<<<16, 256>>>(x, y);
  if (flaw == "after_stores") {
    fill<<<4 * grid, 256>>>(reinterpret_cast<float4*>(y));
    gather<<<grid, 256>>>(x, y, changed ? 1 : 16);
  }
  if (flaw == "both_strides") {
    for (const int stride : {16, 1}) gather<<<grid, 256>>>(x, y, stride);
  }
  if (flaw == "wave") iterate<<<changed ? 216 : 120, 1024>>>(y, changed ? 1000 : 1800);
  if (flaw == "local") (changed ? look_up<false> : look_up<true>)<<<grid, 256>>>(y, 0);
  if (flaw == "shared") copy<<<4 * grid, 64, changed ? changed : 40000>>>(x, y);
  if (flaw == "blocks") copy<<<kThreads / (changed ? changed : 32), changed ? changed : 32>>>(x, y);
  if (flaw == "large")
    copy<<<4 * kThreads / (changed ? changed : 1024), changed ? changed : 1024>>>(x, y);
  return cudaDeviceSynchronize();
}

// What the benchmarks of cuBLAS need: its errors, and operands like real ones.
#pragma once

#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <type_traits>

#include "bench.cuh"

inline void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  std::fprintf(stderr, "cuBLAS error: %s\n", cublasGetStatusString(status));
  std::exit(1);
}

// Uniform in [-1, 1): zeros would draw less power and so run at a higher clock than real data.
template <class T>
__global__ void fill_randomly(T* values, unsigned seed) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = static_cast<T>(static_cast<int>(scramble(i + seed)) * 0x1p-31f);
}

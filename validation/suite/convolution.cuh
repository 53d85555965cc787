// A 15 x 15 filter over a 4096 x 4096 output, with everything known at compile time. A program
// includes this and calls `convolve` with the shapes that it wants.
#pragma once

#include "harness.cuh"

constexpr int kImage = 4096;
constexpr int kFilter = 15;
constexpr int kHalo = kFilter - 1;
constexpr int kInput = kImage + kHalo;

__constant__ float weights[kFilter * kFilter];

// A block of X x Y threads stages its input in shared memory. A thread's Across x Down outputs lie
// a block's width or height apart.
template <int X, int Y, int Across, int Down, bool ReadOnly, bool Pad>
__global__ void filter(float* output, float* input) {
  constexpr int kWidth = X * Across, kHeight = Y * Down;
  constexpr bool kRagged = kImage % kWidth != 0 || kImage % kHeight != 0;
  constexpr int kPadding = Pad && X % 32 != 0 ? (X - kWidth - kHalo) & 31 : 0;
  __shared__ float window[kHeight + kHalo][kWidth + kHalo + kPadding];
  const int x = threadIdx.x, y = threadIdx.y;
  const int left = blockIdx.x * kWidth, top = blockIdx.y * kHeight;
#pragma unroll
  for (int row = y; row < kHeight + kHalo; row += Y) {
#pragma unroll
    for (int column = x; column < kWidth + kHalo; column += X) {
      if (kRagged && (top + row >= kInput || left + column >= kInput)) continue;
      const float* const from = input + ((top + row) * kInput + (left + column));
      window[row][column] = ReadOnly ? __ldg(from) : *from;
    }
  }
  __syncthreads();
  float sums[Down * Across] = {};
#pragma unroll
  for (int dy = 0; dy < kFilter; ++dy) {
#pragma unroll
    for (int dx = 0; dx < kFilter; ++dx) {
#pragma unroll
      for (int i = 0; i < Down * Across; ++i) {
        sums[i] +=
            window[y + i / Across * Y + dy][x + i % Across * X + dx] * weights[dy * kFilter + dx];
      }
    }
  }
#pragma unroll
  for (int i = 0; i < Down * Across; ++i) {
    const int row = top + y + i / Across * Y, column = left + x + i % Across * X;
    if (!kRagged || (row < kImage && column < kImage)) output[row * kImage + column] = sums[i];
  }
}

// Launches the shape and prints it, unless its block needs more registers than an SM has.
template <int X, int Y, int Across, int Down, bool ReadOnly, bool Pad>
void convolve() {
  static_assert(X * Y <= 1024);
  const auto kernel = filter<X, Y, Across, Down, ReadOnly, Pad>;
  cudaFuncAttributes attributes{};
  cudaFuncGetAttributes(&attributes, kernel);
  if (attributes.maxThreadsPerBlock < X * Y) return;
  std::printf("%d,%d,%d,%d,%d,%d\n", X, Y, Across, Down, ReadOnly, Pad);
  float *input = array_of<float>(kInput * kInput), *output = array_of<float>(kImage * kImage);
  const dim3 grid((kImage - 1) / (X * Across) + 1, (kImage - 1) / (Y * Down) + 1);
  kernel<<<grid, dim3(X, Y)>>>(output, input);
  cudaFree(input);
  cudaFree(output);
}

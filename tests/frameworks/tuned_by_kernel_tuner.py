"""Kernel Tuner's usual steps, with the back end that the argument names."""

import sys

import numpy as np
from kernel_tuner import tune_kernel

SOURCE = """
extern "C" __global__ void scale(float* y, const float* x, int n) {
  const int i = blockIdx.x * block_size_x + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
}
"""
N = 1 << 18

x = np.arange(N, dtype=np.float32)
results, environment = tune_kernel(
    "scale",
    SOURCE,
    N,
    [np.zeros_like(x), x, np.int32(N)],
    {"block_size_x": [32, 256]},
    answer=[2 * x, None, None],
    lang=sys.argv[1],
    quiet=True,
)
print(environment["device_name"])
for result in results:
    print(result["block_size_x"], result["time"] * 1e3)

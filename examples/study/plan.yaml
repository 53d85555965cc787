# How should a die no larger than the H100's be divided among SMs, L2 and DRAM's channels?
version: 1
apps:
  - {name: product, run: [../../validation/workloads/matmul_tiled.cu, n=512]}
  - {name: stencil, run: [../../validation/workloads/stencil.cu, n=2048]}
gpus: [H100]
vary:
  gpcs: [6, 8, 10]
  l2.size: [12 MiB, 50 MiB]
  dram.channels: [40, 80, 120]
set:
  l2.bandwidth: sms * 35 B/cycle

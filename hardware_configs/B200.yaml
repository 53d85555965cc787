# The device's own figures are in pytorch/ao pull request 4002. Limits per SM are those of the H100.
base: H100
description: NVIDIA B200 SXM 180 GB
architecture: blackwell
compute_capability: 10.0
sms: 148                       # the device
clock: 1965 MHz                # ProjectPhysX/OpenCL-Benchmark
l2.slices: 184                 # of 704 KiB
dram.channels: 120             # of 64 bits
dram.banks: 1024               # as in the base, and not scaled by dram.channels
dram.clock: 3996 MHz           # the bandwidth over the bus, at two transfers a cycle
area.spare_l2: 0 B             # estimate: two dies have no more
area.spare_bus_width: 512      # estimate: two dies have 8192
l2:
  size: 126.5 MiB              # the device; a partition on each die
  latency: 295 cycles          # markdewing/AI_kernels
  bandwidth: 9490 B/cycle      # estimate: in the GH200's proportion to DRAM's
dram:
  size: 180 GiB                # as sold
  bus_width: 7680              # the device
  bandwidth: 7672 GB/s         # the device: 7680 bits at 3996 MHz
  efficiency: 0.935            # SemiAnalysisAI/microbench-blackwell: TMA reads reach 7174 GB/s
  latency: 170 ns              # markdewing/AI_kernels: 860 cycles in all
power:
  limit: 1000 W                # NVIDIA's specifications
  idle: 49 W                   # from the GH200
energy:
  dram: 66 pJ                  # estimate: as HBM on the V100
  clock: 430 pJ                # from here on the defaults, as for the GH200
  issue: 200 pJ
  int: 2.7 pJ
  fp32: 15.5 pJ
  fp64: 34 pJ
  fp16: 12 pJ
  sfu: 14 pJ
  shared: 420 pJ
  l1: 220 pJ
  l2: 220 pJ

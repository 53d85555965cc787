# gpu-* are benchmarks of RRZE-HPC/gpu-benches on this card.
base: H100
description: NVIDIA GH200 96 GB
calibrated_on: GH200
l2.slices: 96                  # of 640 KiB
dram.channels: 96              # of 64 bits
dram.banks: 1024               # as in the base, and not scaled by dram.channels
area.spare_l2: 0 B             # a whole GH100 has 60 MiB
area.spare_bus_width: 0        # a whole GH100 has 6144
l2:
  size: 60 MiB                 # Grace Hopper whitepaper
  bandwidth: 9780 GB/s         # gpu-l2-cache
dram:
  size: 96 GiB                 # as sold
  bus_width: 6144              # six stacks
  bandwidth: 4023 GB/s         # 6144 bits at 2619 MHz; the data sheet has 4 TB/s
  efficiency: 0.97             # gpu-stream: reads reach 0.966, writes 0.98
host:
  pinned_bandwidth: 375 GB/s   # estimate: NVLink-C2C has 450 each way
  coherent: true               # CUDA programming guide: Grace Hopper shares the host's page tables
  access_latency: 650 ns       # the default: the H100's is over PCIe
launch:
  gap: 1.35 us                 # gpu-small-kernels: 2.5 us per tiny launch
  graph_node: 1.05 us          # gpu-small-kernels: 1.3 us per tiny node
  block_latency: 330 cycles    # gpu-stream at low occupancy: a block's turn takes 442 in all
power.idle: 49 W               # fitted to gpu-roofline's power
energy:
  scale: 0.5                   # the same
  dram: 109 pJ                 # the same
  clock: 430 pJ                # from here on the defaults, with which that fit was made
  issue: 200 pJ
  int: 2.7 pJ
  fp32: 15.5 pJ
  fp64: 34 pJ
  fp16: 12 pJ
  sfu: 14 pJ
  shared: 420 pJ
  l1: 220 pJ
  l2: 220 pJ

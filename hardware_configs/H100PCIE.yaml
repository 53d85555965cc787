# The empty kernel is that of sarchlab/mgpusim, timed on this card; gpu-* are benchmarks of RRZE-HPC/gpu-benches on it.
base: H100
description: NVIDIA H100 PCIe 80 GB
calibrated_on: H100PCIE
sms: 114                       # H100 whitepaper
clock: 1755 MHz                # boost clock, H100 whitepaper
dram.channels: 40              # of 128 bits
dram.bus_width: 5120           # as in the base, and not scaled by dram.channels
dram.banks: 1024               # as in the base, and not scaled by dram.channels
dram.clock: 1593 MHz           # the bandwidth over the bus, at two transfers a cycle
area.spare_sms: 30             # a whole GH100 has 144
l2:
  bandwidth: 3960 B/cycle      # gpu-l2-cache: 6950 GB/s
dram:
  bandwidth: 2039 GB/s         # H100 whitepaper
  efficiency: 0.95             # gpu-stream: reads reach 1942 GB/s
  turnaround: 0.13             # gpu-stream: scale 1704, triad 1832 GB/s
launch:
  isolated: 4430 cycles        # empty kernel under Nsight Compute (3970), and the H100's 460 for parameters
  stream: 1.05 us              # the same under Nsight Systems
  block_interval: 1.1 cycles   # empty kernel: 1.04 under Nsight Compute, 1.15 under Nsight Systems
  warp_interval: 5.3 cycles    # empty kernel, 1024 threads, under Nsight Compute (10.2 under Nsight Systems)
  block_latency: 330 cycles    # the same: a block's turn takes 341 cycles (655 under Nsight Systems)
power:
  limit: 350 W                 # NVIDIA's specifications
  idle: 49 W                   # from the GH200
energy:
  dram: 109 pJ                 # from the GH200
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

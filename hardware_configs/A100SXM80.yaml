# gpu-* are benchmarks of RRZE-HPC/gpu-benches and FAU is SebastianKuckuk/gpu-performance-engineering, both on this card.
description: NVIDIA A100 SXM4 80 GB
calibrated_on: A100SXM80
architecture: ampere
compute_capability: 8.0
sms: 108                       # A100 whitepaper
clock: 1410 MHz                # as recorded by gpu-latency
gpcs: 7                        # of up to 16 SMs
l2.slices: 80                  # of 512 KiB
crossbar.width: 64 B           # the power of two that l2.sm_bandwidth implies
dram.channels: 40              # of 128 bits
dram.clock: 1593 MHz           # the bandwidth over the bus, at two transfers a cycle
area.logic_scale: 1            # TSMC's N7; see docs/area.md
area.sram_scale: 1             # the same
area.spare_sms: 20             # a whole GA100 has 128
area.spare_l2: 8 MiB           # a whole GA100 has 48 MiB
area.spare_bus_width: 1024     # a whole GA100 has 6144
sm:                            # CCCL arch_traits.h; sub_cores and register_unit from cuda_occupancy.h
  sub_cores: 4
  warps: 64
  blocks: 32
  threads_per_block: 1024
  registers: 65536
  registers_per_block: 65536
  registers_per_thread: 255
  register_unit: 256
shared:                        # sizes from arch_traits.h; unit and carveouts from cuda_occupancy.h
  size: 164 KiB
  per_block: 163 KiB
  unit: 128 B
  reserved: 1 KiB
  carveouts: [0 KiB, 8 KiB, 16 KiB, 32 KiB, 64 KiB, 100 KiB, 132 KiB, 164 KiB]
  latency: 23 cycles           # estimate, between the V100's and the H100's
  bandwidth: 128 B/cycle       # the same array as L1
l1:
  size: 192 KiB                # A100 whitepaper
  unified: true
  usable: 0.84                 # gpu-latency: flat to 154 of 184 KiB
  caches_global: true          # gpu-latency
  merges_stores: true          # from the H100
  latency: 33 cycles           # gpu-latency
  bandwidth: 128 B/cycle       # gpu-cache reaches 126
  tags_per_cycle: 4            # gpu-strides: 32 lines take 8 cycles
  misses_in_flight: 1536       # estimate: one per line
l2:
  size: 40 MiB                 # A100 whitepaper
  usable: 0.95                 # gpu-latency: flat to 19 of 20 MiB
  partitions: 2                # gpu-latency has two plateaus
  latency: 206 cycles          # gpu-latency
  far_latency: 400 cycles      # gpu-latency
  bandwidth: 3830 B/cycle      # gpu-l2-cache: 5400 GB/s
  sm_bandwidth: 64 B/cycle     # estimate
  write_share: 0.51            # gpu-l2-stream: 2300 GB/s, in writes that straddle lines and so take a fifth longer
  partial_write_cost: 0.15     # from the H100
  partial_update_cost: 0.3     # HeCBench on the 40 GB card
  access_size: 64 B            # A100 whitepaper: a slice reads 64 B a cycle
  atomic_interval: 1 cycles    # HeCBench's atomicPerf on the 40 GB card
  float_atomic_interval: 3.1 cycles # the same
tlb.reach: 64 GiB              # Walker, "Enabling full-speed random access to the entire memory on the A100 GPU"
dram:
  size: 80 GiB                 # as sold
  bus_width: 5120              # as sold
  bandwidth: 2039 GB/s         # data sheet
  efficiency: 0.925            # gpu-stream: reads reach 0.92, writes 0.93
  turnaround: 0.085            # gpu-stream: scale reaches 0.85
  scattered_efficiency: 0.5    # FAU: a double written every 128 B costs as much as 176 streamed
  line_write_size: 128 B       # the same
  latency: 108 ns              # gpu-latency: 552 cycles in all
  latency_spread: 0.19         # from the H100, whose L2 also has two partitions
  access_size: 64 B            # FAU: a strided read's cost grows up to 64 B apart
  partial_write_reads: true    # FAU: writing every second double costs 39 B, not 24
host:
  pinned_bandwidth: 25 GB/s    # PCIe 4.0 x16: an A100 in NVIDIA/nvbandwidth issue 42
  pageable_bandwidth: 10 GB/s  # estimate: a published bandwidthTest has 10.0 in, 10.8 out; it depends on the host
  latency: 6 us                # estimate: DualPath (arXiv 2602.21548) has 5 to 7 us a copy
launch:
  isolated: 3150 cycles        # HeCBench's shortest kernels on the 40 GB card
  stream: 1.3 us               # estimated share of the sum below
  gap: 1.0 us                  # FAU: 2.6 us per tiny launch, of which an estimated 0.3 in the kernel
  block_interval: 1.06 cycles  # gpu-small-kernels: 0.75 ns per one-warp block
  warp_interval: 5 cycles      # gpu-stream init: what one more warp adds to a block's turn
  block_latency: 285 cycles    # gpu-stream at low occupancy: a block's turn takes 371 in all
power:
  limit: 400 W                 # NVIDIA's specifications
  idle: 26 W                   # fitted to gpu-roofline's power, on the 40 GB card
  least_voltage: 0.72 V        # estimate
  knee_clock: 1000 MHz         # estimate
  top_voltage: 0.87 V          # estimate
  top_clock: 1410 MHz          # the clock that top_voltage is for
energy:
  scale: 0.57                  # fitted to gpu-roofline's power
  dram: 106 pJ                 # fitted to gpu-roofline's power

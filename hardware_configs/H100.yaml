# The .csv files are this project's measurements of this card, in validation/measured/H100/.
description: NVIDIA H100 SXM5 80 GB
calibrated_on: H100
architecture: hopper
compute_capability: 9.0
sms: 132                       # H100 whitepaper
clock: 1980 MHz                # boost clock, H100 whitepaper (1830 MHz for its tensor peaks)
gpcs: 8                        # of up to 18 SMs
l2.slices: 80                  # of 640 KiB
l2.clock: 1700 MHz             # h100_gemm's reports
crossbar.width: 128 B          # the power of two that l2.sm_bandwidth implies
dram.channels: 80              # of 64 bits
dram.clock: 2619 MHz           # the bandwidth over the bus, at two transfers a cycle
area.logic_scale: 0.66         # TSMC's 4N; see docs/area.md
area.sram_scale: 0.78          # the same
area.spare_sms: 12             # a whole GH100 has 144
area.spare_l2: 10 MiB          # a whole GH100 has 60 MiB
area.spare_bus_width: 1024     # a whole GH100 has 6144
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
  size: 228 KiB
  per_block: 227 KiB
  unit: 128 B
  reserved: 1 KiB
  carveouts: [0 KiB, 8 KiB, 16 KiB, 32 KiB, 64 KiB, 100 KiB, 132 KiB, 164 KiB, 196 KiB, 228 KiB]
  latency: 23 cycles           # latency.csv
  bandwidth: 128 B/cycle       # sm_bandwidth.csv
instructions:
  size: 32 KiB                 # cold_start.csv: warm code of 32 KiB runs at full speed, and of 64 KiB does not
l1:
  size: 256 KiB                # H100 whitepaper
  unified: true
  usable: 0.84                 # latency.csv: flat to 208 of 248 KiB
  caches_global: true          # latency.csv
  merges_stores: true          # sm_bandwidth.csv: a repeated store takes 2 cycles, not a packet's 5
  latency: 32 cycles           # latency.csv
  bandwidth: 128 B/cycle       # sm_bandwidth.csv
  tags_per_cycle: 4            # sm_bandwidth.csv: 32 lines take 8.5 cycles
  misses_in_flight: 1290       # in_flight.csv: one SM draws 120 GB/s from DRAM, over its latency
l2:
  size: 50 MiB                 # H100 whitepaper
  usable: 0.88                 # latency.csv: flat to 22 and to 44 MiB
  partitions: 2                # latency.csv has two plateaus
  latency: 279 cycles          # latency.csv
  far_latency: 265 ns          # latency.csv: 525 cycles, most of them on the clock of L2
  bandwidth: 8070 GB/s         # bandwidth.csv: reading. L2 has its own clock, which stays near 1.7 GHz when the SMs slow down (h100_gemm's reports)
  sm_bandwidth: 122 B/cycle    # in_flight.csv: 242 GB/s
  write_share: 0.51            # bandwidth.csv: writes reach 4110 GB/s
  partial_write_cost: 0.15     # bandwidth.csv: random writes of 16 B are 6% slower than those of 32 B
  partial_update_cost: 0.5     # workloads.csv and HeCBench on this card
  access_size: 64 B            # bandwidth.csv: random reads of 32 and of 64 B are as many
  atomic_interval: 0.67 ns     # atomics.csv: 0.60 for each sector of 32 neighbouring words, and 0.73 on one word
  float_atomic_interval: 1.76 ns # the same: 0.57 per ns on one address
tlb.reach: 64 GiB              # estimate: the A100's
dram:
  size: 80 GiB                 # as sold
  bus_width: 5120              # device.csv
  bandwidth: 3352 GB/s         # H100 whitepaper
  efficiency: 0.965            # bandwidth.csv: reading
  scattered_efficiency: 0.61   # bandwidth.csv: random 32 B reads, 1021 GB/s, fetch twice that
  line_write_size: 105 B       # bandwidth.csv: as a random read
  turnaround: 0.09             # bandwidth.csv: copying reaches 0.885
  latency: 79 ns               # latency.csv: 682 cycles in all
  latency_spread: 0.19         # latency.csv: the 5th percentile is 537 cycles, and the 95th 968
  access_size: 64 B            # traffic.csv
  partial_write_reads: true    # traffic.csv
host:
  pinned_bandwidth: 55 GB/s    # streams.csv: PCIe 5.0 x16, in a virtual machine like all of the host's figures
  pageable_bandwidth: 10 GB/s  # streams.csv: 9 to 15 GB/s from 1 MiB on
  latency: 6 us                # streams.csv: 5.8 and 6.6 us if the host waits; a queued copy takes about 2
  access_latency: 1.21 us      # migration.csv
managed.fault_latency: 24 us   # migration.csv: 128 MiB come from the host in 11.7 ms, with 384 faults
launch:
  isolated: 2.3 us             # cold_start.csv: 2.11 empty, 2.30 once it reads a parameter; HeCBench shows the same at 1590 MHz
  stream: 0.86 us              # cold_start.csv
  gap: 0.83 us                 # launch.csv: a queued launch every 1.69 us
  graph: 1.4 us                # streams.csv
  graph_node: 0.96 us          # streams.csv: a chain of empty kernels
  block_interval: 0.6 ns       # launch.csv; HeCBench shows the same at 1590 MHz
  warp_interval: 5.6 cycles    # launch.csv: 0.68 ns a block of 32 warps, over 132 SMs
  block_latency: 177 ns        # the same: two such blocks are resident, so a turn takes 180 ns
power:
  limit: 700 W                 # NVIDIA's specifications
  idle: 98 W                   # power.csv: 129 W with the leakage
  least_voltage: 0.72 V        # estimate
  knee_clock: 1200 MHz         # estimate
  top_voltage: 0.98 V          # estimate
  top_clock: 1980 MHz          # the clock that top_voltage is for
energy:
  scale: 0.5                   # the GH200's
  clock: 37 pJ                 # fitted to power.csv
  issue: 450 pJ                # fitted to power.csv
  int: 17 pJ                   # fitted to power.csv
  fp32: 9.5 pJ                 # fitted to power.csv
  fp64: 53 pJ                  # fitted to power.csv
  fp16: 15 pJ                  # fitted to power.csv
  sfu: 17.5 pJ                 # fitted to power.csv
  shared: 1130 pJ              # fitted to power.csv
  l1: 1380 pJ                  # fitted to power.csv
  l2: 2370 pJ                  # fitted to power.csv
  dram: 93 pJ                  # fitted to power.csv

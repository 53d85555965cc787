#pragma once

#include <string>
#include <vector>

#include "core/energy.hpp"
#include "core/hardware/isa_table.hpp"
#include "core/hardware/policies.hpp"
#include "core/units.hpp"

namespace ppt {

inline constexpr unsigned kMostRegisterBanks = 4;

/// A GPU's hardware properties. Each member has a row in gpu_keys.cpp, and is named as its key in
/// docs/gpus.md, which explains it.
struct Gpu {
  struct Sm {
    unsigned sub_cores = 0;
    unsigned warps = 0;
    unsigned blocks = 0;
    unsigned threads_per_block = 0;
    unsigned registers = 0;
    unsigned registers_per_block = 0;
    unsigned registers_per_thread = 0;
    unsigned register_unit = 0;
    unsigned barriers_per_block = 0;
    unsigned register_banks = 1;
    Cycles register_window;
    WarpPolicy scheduler = WarpPolicy::kOldest;
    unsigned issue_width = 1;
  };
  /// How L1 or L2 is organised. Its keys stand directly under that cache's name.
  struct Organisation {
    unsigned ways = 0;  ///< 0 if any line may lie anywhere
    Bytes line_size{kLineBytes};
    Bytes sector_size{kSectorBytes};
    Replacement replacement = Replacement::kLru;
    WritePolicy write_policy = WritePolicy::kThrough;
  };
  struct Dies {
    unsigned count = 1;
    Bandwidth bandwidth;
    Cycles latency;
    Placement placement = Placement::kInterleaved;
    Bytes page_size;
  };
  struct Power {
    double limit = 0;  ///< in watts, as are the next three
    double idle = 0;
    double sm_leakage = 0;
    double l2_leakage = 0;
    double least_voltage = 1;  ///< in volts
    Hertz knee_clock;
    double top_voltage = 1;
    Hertz top_clock;
    Hertz least_clock;
  };
  struct EventEnergy {
    double scale = 1;
    EnumArray<Consumer, double> picojoules;  ///< its keys are the consumers' names
  };
  struct Area {
    double logic_scale = 1;
    double sram_scale = 1;
    double sub_core = 0;  ///< in square millimetres, as are the next seven
    double fp32_lane = 0;
    double fp64_lane = 0;
    double tensor = 0;
    double sm_sram = 0;
    double l2 = 0;
    double memory_interface = 0;
    double other = 0;
    unsigned spare_sms = 0;
    Bytes spare_l2;
    unsigned spare_bus_width = 0;
  };
  struct Cluster {
    unsigned blocks = 0;
    unsigned gpc_sms = 0;
    Cycles latency;
    Bandwidth bandwidth;
  };
  struct Tma {
    Cycles latency;
    Cycles copy_interval;
    Cycles line_interval;
  };
  struct Tensor {
    unsigned queue = 1;
    double register_share = 0;
  };
  struct Shared {
    Bytes size;
    Bytes per_block;
    Bytes unit;
    Bytes reserved;
    std::vector<Bytes> carveouts;
    Cycles latency;
    Bandwidth bandwidth;
  };
  struct Constant {
    Bytes size;
    Bytes line_size;
    Cycles address_interval;
    Cycles miss_interval;
    Cycles miss_latency;
  };
  struct Instructions {
    Bytes size;
    Cycles line_interval;
    unsigned prefetched_lines = 0;
    Cycles miss_latency;
  };
  struct L1 {
    Bytes size;
    bool unified = false;
    double usable = 1;
    bool caches_global = true;
    bool merges_stores = false;
    unsigned merged_lines = 0;
    Cycles latency;
    Bandwidth bandwidth;
    unsigned tags_per_cycle = 0;
    unsigned misses_in_flight = 0;
    Organisation organisation;
  };
  struct L2 {
    Bytes size;
    double usable = 1;
    unsigned partitions = 1;
    Cycles latency;
    Cycles far_latency;
    Bandwidth bandwidth;
    Bandwidth sm_bandwidth;
    double write_share = 1;
    double partial_write_cost = 0;
    double partial_update_cost = 0;
    double dirty_share = 1;
    Bytes access_size;
    Cycles slice_interval;
    Bytes interleave;
    Cycles burst_credit;
    Cycles atomic_interval;
    Cycles float_atomic_interval;
    double double_atomic_cost = 1;
    Organisation organisation;
  };
  struct Tlb {
    Bytes reach;
    Bytes entry_size;
    Cycles miss_latency;
  };
  struct Dram {
    Bytes size;
    unsigned bus_width = 0;  ///< in bits
    Bandwidth bandwidth;
    double efficiency = 1;
    double scattered_efficiency = 1;
    Bytes line_write_size;
    double turnaround = 0;
    Cycles latency;
    double latency_spread = 0;
    Cycles queue_latency;
    double write_batch = 0;
    Cycles burst_credit;
    unsigned banks = 1;
    Bytes row_size;
    Bytes access_size;
    bool partial_write_reads = false;
    double check_share = 0;
  };
  struct Host {
    Bandwidth pinned_bandwidth;
    Bandwidth pageable_bandwidth;
    Cycles latency;
    unsigned copy_engines = 0;
    double duplex = 1;
    Cycles access_latency;
    Bytes packet_header;
    bool coherent = false;
  };
  struct Managed {
    Cycles fault_latency;
    unsigned faults_per_group = 1;
    Cycles host_fault_latency;
  };
  struct LaunchCosts {
    Cycles isolated;
    Cycles stream;
    Cycles gap;
    Cycles synchronize;
    Cycles graph;
    Cycles graph_node;
    unsigned queue = 0;
    unsigned concurrent_kernels = 0;
    Cycles block_interval;
    Cycles warp_interval;
    Cycles block_latency;
    BlockPolicy block_scheduler = BlockPolicy::kSpread;
  };
  struct Cublas {
    double startup_trips = 0;
    double fill_trips = 0;
    double stages = 1;
    double short_run_penalty = 0;
    Bytes tensor_step;
    Bytes lane_step;
    unsigned resident_blocks = 1;
    unsigned shortest_split = 1;
    unsigned solved_rows = 1;
  };

  std::string name;
  std::string description;
  std::string calibrated_on;
  std::string architecture;  ///< the name of its ISA table
  unsigned sm_version = 0;   ///< the compute capability times ten
  unsigned sms = 0;
  Hertz clock;
  Sm sm;
  Cluster cluster;
  Tma tma;
  Tensor tensor;
  Shared shared;
  Constant constant;
  Instructions instructions;
  L1 l1;
  L2 l2;
  Tlb tlb;
  Dram dram;
  Host host;
  Managed managed;
  LaunchCosts launch;
  Cublas cublas;
  Dies dies;
  Power power;
  EventEnergy energy;
  Area area;
  IsaTable isa;
  Settings settings;  ///< what the members were read from
};

/// A shipped GPU in any letter case, or a YAML file, with `KEY=VALUE` assignments laid over it.
Gpu load_gpu(const std::string& name_or_path, const std::vector<std::string>& assignments = {});

/// The same, from settings that are already read.
Gpu make_gpu(const std::string& name_or_path, Settings settings);

/// The same GPU at another clock.
Gpu at_clock(const Gpu& gpu, Hertz clock);

/// Each value is sound, but no GPU could have them all.
struct ImpossibleGpu : Error {
  using Error::Error;
};

std::vector<std::string> shipped_gpus();

}  // namespace ppt

#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/cause.hpp"
#include "core/energy.hpp"
#include "core/hardware/occupancy.hpp"
#include "core/interval.hpp"
#include "core/library_call.hpp"
#include "core/profile.hpp"
#include "core/range.hpp"

namespace ppt {

struct KeptLaunch;

/// Traffic over the whole grid. docs/reports.md gives each field's name in Nsight Compute.
struct MemoryTraffic {
  struct Accesses {
    std::uint64_t requests = 0;
    Sectors sectors;
    Sectors l2_sectors;
  };
  Accesses reads;  ///< `reads` to `reductions` are in global memory
  Accesses writes;
  Accesses atomics;
  Accesses reductions;
  Accesses local_reads;
  Accesses local_writes;
  double l1_hit_rate = 0;          ///< of global reads
  double l1_global_hit_rate = 0;   ///< of all global accesses
  double l1_unified_hit_rate = 0;  ///< of global and local accesses
  double l2_hit_rate = 0;          ///< every write is a hit
  Sectors dram_reads;
  Sectors dram_writes;
  Sectors host_reads;  ///< of the host's memory, over the link
  Sectors host_writes;
  Paging paging;
  std::uint64_t shared_requests = 0;
  std::optional<std::uint64_t> bank_conflicts;  ///< where the trace has shared addresses
  std::uint64_t dropped_addresses = 0;
  Reuse l1_reuse;
  Reuse l2_reuse;
};

/// How long a kernel takes, and why. Cycles are whole, and the stack sums to `cycles`.
struct Timing {
  std::uint64_t cycles = 0;
  EnumArray<Cause, std::uint64_t> stack;
  Cause bottleneck = Cause::kLaunch;
  std::vector<std::uint64_t> sm_cycles;  ///< for which each SM holds a block
  double achieved_occupancy = 0;
  double achieved_warps = 0;
  EnumArray<Resource, Cycles> busy;  ///< for how long it needs all of each resource
  /// The share of the time, without the launch, for which the part behind each cause is in use.
  EnumArray<Cause, double> utilisation;
};

/// A kernel's work against the peaks of its GPU.
struct Workload {
  double flops = 0;          ///< floating-point operations of every precision, tensor cores' too
  double arithmetic_us = 0;  ///< what the slowest kind of arithmetic would take at its peak
  double dram_us = 0;        ///< what its traffic in DRAM would take at the peak bandwidth
};

/// How long the prediction itself took. It differs from run to run, so JSON leaves it out.
struct WallClock {
  double memory_model_s = 0;
  double compute_model_s = 0;
};

/// What the launches of one kernel have in common: its name, its ISA and the digest of its code.
using KernelIdentity = std::tuple<std::string_view, Isa, std::uint32_t>;

struct KernelPrediction {
  unsigned id = 0;
  std::string name;
  Isa isa = Isa::kSass;
  std::uint32_t code_digest = 0;  ///< as in KernelInfo
  std::uint64_t code_length = 0;  ///< in instructions, as far as the trace lists them
  LaunchShape shape;
  std::uint64_t blocks_seen = 0;
  std::optional<Confidence> confidence;  ///< where the blocks not seen never ran
  Occupancy occupancy;
  Timing timing;
  double time_us = 0;      ///< with the GPU to itself
  double uncertainty = 1;  ///< see `interval_around`
  Hertz clock;             ///< the GPU's, or the lower one that its power limit allows
  Energy energy;
  std::optional<double> gap_us;  ///< before the kernel, in a stream
  std::uint64_t stream = 0;
  std::optional<TimeSpan> span;  ///< among the other commands; none for an isolated launch
  std::uint64_t warp_instructions = 0;
  std::uint64_t thread_instructions = 0;
  double ipc = 0;  ///< warp instructions per cycle of an SM that holds a block
  MemoryTraffic memory;
  Workload workload;
  std::vector<UnknownOpcode> unknown_opcodes;
  std::vector<std::string> warnings;  ///< something looks wrong
  std::vector<std::string> notes;     ///< how to read the figures
  WallClock wall_clock;
  std::shared_ptr<KeptLaunch> kept;  ///< null, unless the launch is one to explain

  [[nodiscard]] double power_w() const { return ratio(energy.total_j() * 1e6, time_us); }
  /// It refers to `name`, so it must not outlive the launch.
  [[nodiscard]] KernelIdentity identity() const { return {name, isa, code_digest}; }
};

struct KernelFailure {
  unsigned id = 0;
  std::string message;
};

struct TransferTotal {
  std::uint64_t count = 0;
  Bytes size;
  double time_us = 0;
};

/// Plain data. Every report is a function of it.
struct Prediction {
  std::string gpu;
  Hertz clock;
  Isa isa = Isa::kSass;  ///< the application's; a kernel's own may differ
  Granularity granularity = Granularity::kSampledWaves;
  LaunchMode launch = LaunchMode::kIsolated;
  std::vector<KernelPrediction> kernels;   ///< in launch order
  std::vector<LibraryCall> library_calls;  ///< in the order in which they were made
  std::vector<TimedCommand> commands;  ///< the kernels, calls and copies, as they were submitted
  std::vector<Range> ranges;  ///< those with commands; each comes before the ranges inside it
  std::vector<KernelFailure> failures;
  std::vector<std::string> warnings;  ///< the application's and all its kernels', each once
  EnumArray<Transfer::Direction, TransferTotal> transfers;  ///< known only where a program ran

  /// Until the last command has ended, with gaps and overlaps but without the host's own work.
  [[nodiscard]] double elapsed_us() const {
    double end_us = 0;
    for (const TimedCommand& command : commands) end_us = std::max(end_us, command.span.end_us);
    return end_us;
  }
};

}  // namespace ppt

#pragma once

#include "compute_model/memory/queues.hpp"
#include "core/profile.hpp"

namespace ppt {

/// The slowest place that an access waits for.
enum class Level : std::uint8_t { kShared, kL1, kNearL2, kFarL2, kDram, kHost, kCount };

/// When a block starts, as far as that is known.
enum class Wave : std::uint8_t { kAny, kFirst, kLater, kCount };

/// How long some accesses occupy each shared resource.
struct Load {
  Cycles shared;  ///< of one SM's L1 array, as shared memory
  Cycles l1;      ///< of the same array, as a cache
  QueueTimes queues;

  /// Shared memory and L1 are one array with one queue. Its waits are charged to the heavier user.
  [[nodiscard]] Cause l1_cause() const {
    return shared > l1 ? Cause::kSharedBandwidth : Cause::kL1Bandwidth;
  }
};

/// What one static instruction asks of memory, on average.
struct MemoryDemand {
  /// The share of its executions that wait for each level. The rest have no active lane.
  EnumArray<Level, double> share;
  EnumArray<Wave, double> more_from_dram;  ///< than `share` has, and so much less from L2
  Load load;                               ///< per execution that has an active lane
  double mixture = 0;    ///< of the kernel's DRAM traffic: 0 in one direction, 1 as much in each
  Cycles added_latency;  ///< to that of L2 or DRAM
  double lines = 0;      ///< of a bulk copy: the requests to L2 for each sector
  /// Whether it is an average over several instructions, which the trace does not tell apart.
  bool pooled = false;
};

/// Prices a profile's counts on a GPU.
class MemoryDemands {
 public:
  MemoryDemands(const Profile& profile, const Gpu& gpu);

  [[nodiscard]] MemoryDemand of(std::size_t instruction) const;
  /// Of the whole kernel, summed over all SMs.
  [[nodiscard]] Load total() const;

 private:
  [[nodiscard]] Load load_of(const Counts& counts, std::uint64_t bulk_reads = 0) const;
  [[nodiscard]] MemoryDemand demand_of_sector(const Counts& counts, bool reads) const;
  [[nodiscard]] MemoryDemand demand_of(const Counts& counts, std::uint64_t executions) const;
  [[nodiscard]] Counts records_like(const Opcode& opcode) const;

  const Profile& profile_;
  const Gpu& gpu_;
  Counts total_;
  Counts reads_;
  Cycles write_backs_;  // of DRAM
  double first_wave_;   // as a share of the grid
  double mixture_;
  std::vector<std::size_t> recorded_;  // the instructions that stand for memory records
};

}  // namespace ppt

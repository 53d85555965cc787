#pragma once

#include "core/hardware/gpu.hpp"
#include "core/kept_launch.hpp"
#include "core/prediction.hpp"

namespace ppt {

/// Instructions, by their places in a profile.
using Indices = std::vector<std::size_t>;

/// What an instruction does for its kernel.
enum class Role : std::uint8_t {
  kUnused,  ///< it never ran
  kGlobalLoad,
  kGlobalStore,  ///< or an atomic
  kSharedLoad,
  kSharedStore,
  kAsyncCopy,
  kArithmetic,  ///< on floating-point values, or on any that were loaded
  kIndexing,    ///< all other arithmetic: addresses, counters and bounds
  kOther,
};

/// What advice asks about a kept launch.
class KernelTraits {
 public:
  KernelTraits(const KernelPrediction& of, const Gpu& on);

  [[nodiscard]] const Opcode& opcode(std::size_t i) const { return profile.instructions[i].opcode; }
  [[nodiscard]] Role role(std::size_t i) const { return roles_[i]; }

  /// The instructions that ran, and that `test` accepts the index of.
  template <class Test>
  [[nodiscard]] Indices where(const Test& test) const {
    Indices found;
    for (std::size_t i = 0; i < roles_.size(); ++i) {
      if (roles_[i] != Role::kUnused && test(i)) found.push_back(i);
    }
    return found;
  }
  /// Those with this role that a mean warp executes at least so often.
  [[nodiscard]] Indices with_role(Role role, double least_trips = 0) const;
  [[nodiscard]] Indices with_action(Action action) const;

  [[nodiscard]] double sum(const Indices& instructions, Count count) const;
  /// What the lanes of these accesses read or write, however often the same bytes.
  [[nodiscard]] double lane_bytes(const Indices& accesses) const;
  /// How often a mean warp executes it.
  [[nodiscard]] double trips(std::size_t i) const;
  /// The share of all executed instructions that are in main loops.
  [[nodiscard]] double share_in_loops() const;
  /// Whether nearly all its time is in loops that walk through memory, so that their trips can be
  /// shared out. A recurrence cannot be, nor a chase from one loaded address to the next.
  [[nodiscard]] bool loops_over_data() const;
  /// Whether it reads a register that holds a loaded value, or one that follows from such.
  [[nodiscard]] bool reads_data(std::size_t i) const { return reads_data_[i]; }
  /// The last instruction before `i` in the code that writes the register.
  [[nodiscard]] std::optional<std::size_t> writer_of(Register read, std::size_t i) const;

  /// Whether the cause is the bottleneck, or takes a share of the cycles that is worth advice.
  [[nodiscard]] bool costs(Cause cause) const;
  /// Whether instructions can be added and removed. Events and pauses name places in a warp's path,
  /// and PPT-GPU's traces do not tell which instruction makes an access.
  [[nodiscard]] bool is_rewritable() const;
  [[nodiscard]] std::uint64_t wave() const {
    return std::uint64_t{launch.occupancy.blocks_per_sm} * gpu.sms;
  }

  const KernelPrediction& launch;
  const Profile& profile;
  const Gpu& gpu;
  const Counts all;

 private:
  std::vector<Role> roles_;
  std::vector<bool> reads_data_;
};

}  // namespace ppt

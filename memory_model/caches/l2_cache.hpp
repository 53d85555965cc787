#pragma once

#include <unordered_map>

#include "core/hardware/gpu.hpp"
#include "core/kernel_info.hpp"
#include "memory_model/caches/atomic_units.hpp"
#include "memory_model/caches/capacities.hpp"
#include "memory_model/caches/dram_rows.hpp"
#include "memory_model/caches/l2_boundary.hpp"
#include "memory_model/caches/look_ahead.hpp"
#include "memory_model/caches/page_homes.hpp"
#include "memory_model/caches/persisting_lines.hpp"
#include "memory_model/caches/tlb.hpp"
#include "memory_model/caches/write_backs.hpp"
#include "memory_model/requests/request.hpp"
#include "memory_model/tally.hpp"

namespace ppt {

class SimulatedL2;

/// The shared L2: sectored, LRU and write-back. A store allocates without a fetch. With another
/// organisation, a `SimulatedL2` decides what hits, and the reuse distances give only the hit curve
/// and tell near hits from far ones.
class L2Cache {
 public:
  /// With `in_stream`, it also notes what an L2 that was not empty would have changed. `kernel`
  /// says which memory is the host's. It must outlive the cache, and may be null.
  L2Cache(const Gpu& gpu, bool in_stream, const KernelInfo* kernel = nullptr,
          const L2Policy& policy = {});
  ~L2Cache();

  /// As in L1, what a round fetches arrives after it.
  void begin_round();
  /// Serves the requests at the front of one SM's queue that it made in this round of their step.
  /// The SM is on `die`.
  void serve_round(RequestQueue& queue, unsigned round, unsigned die, Tally& tally);
  void serve(RequestQueue::Front front, Tally& tally) {
    serve(front, {lines_, front.lines}, 0, tally);
  }

  /// Accesses to one place wait for each other only among blocks that are resident together. So the
  /// busiest place is found for each wave by itself, and those places' counts are added up.
  void end_wave() {
    atomics_.clear();
    busiest_line_.clear();
  }

  /// What happened since `begin_epoch`.
  struct Epoch {
    Period used;                   ///< distinct lines
    std::uint64_t brought_in = 0;  ///< lines that were not there
    std::uint8_t number = 0;       ///< which those lines have as their `epoch`
  };
  void begin_epoch() {
    epoch_ = {.used = {}, .number = static_cast<std::uint8_t>(epoch_.number + 1)};
  }
  [[nodiscard]] const Epoch& epoch() const { return epoch_; }

  /// Uses a line as a request that leaves its sectors as in `like` would, and counts nothing.
  void place(Line line, const LineState& like);

  [[nodiscard]] const ReuseStack& lines() const { return lines_; }
  [[nodiscard]] Distance capacity() const { return capacity_; }
  /// See L2Boundary. Outside a stream, there is no room in it.
  std::span<FirstTouch> head() { return head_; }
  [[nodiscard]] std::size_t room_in_head() const {
    return in_stream_ ? capacity_ - std::min<std::size_t>(head_.size(), capacity_) : 0;
  }

  /// What is not written back by the end of the kernel. Dirty lines stay while they are near.
  [[nodiscard]] Unwritten leftover() const;
  L2Boundary take_boundary();
  [[nodiscard]] Bytes horizon() const { return {std::uint64_t{lines_.horizon()} * kLineBytes}; }

 private:
  enum class Depth : std::uint8_t { kNear, kFar, kDram, kHost };

  /// What the lines of one request have found so far.
  struct Served {
    Depth depth = Depth::kNear;
    unsigned sectors = 0;
    unsigned occupied = 0;
    unsigned partial = 0;
    unsigned updates = 0;
    unsigned from_other_dies = 0;
    bool misses_tlb = false;
  };

  void serve(RequestQueue::Front front, const LookAhead<ReuseStack>& look_ahead, unsigned die,
             Tally& tally);
  void serve_line(const Request& request, const LineAccess& access, Counts& counts, Tally& tally,
                  Served& served);
  [[nodiscard]] Served simulate_line(const Request& request, const LineAccess& access, Tally& tally,
                                     Served served);
  static void count(RequestQueue::Front front, const Served& served, Counts& counts);
  ReuseStack::Use move_to_top(Line line);
  void renew_persisting();
  ReuseStack::Use use(Line line);
  Depth read(LineState& state, SectorMask sectors, const Request& request, Tally& tally);
  void write(LineState& state, const LineAccess& access, Counts& counts);
  void make_dirty(ReuseStack::Use used, SectorMask sectors, Counts& counts);
  void note_writes(const LineState& state);
  void close_partials(LineState& state, SectorMask sectors, Counts& counts);
  void forget_evicted_partials();

  Distance capacity_;
  Distance near_capacity_;
  Distance dirty_capacity_;
  SoftCapacity read_capacity_;
  SoftCapacity write_capacity_;
  unsigned own_access_sectors_;
  unsigned access_sectors_;  // of DRAM
  bool in_stream_;
  const KernelInfo* with_host_memory_;  // null unless the kernel can reach any
  ReuseStack lines_;
  L2Policy policy_;
  PersistingLines persisting_;
  std::vector<FirstTouch> head_;
  std::unordered_map<Line, ByteMasks> partial_bytes_;
  Tlb tlb_;
  AtomicUnits atomics_;
  // A line matters only if it takes more than one slice's share, so a few slots will find it.
  BusiestPlace busiest_line_{256};
  DramRows rows_;
  DramRows written_rows_;  // Lines leave L2 in about the order in which they were written.
  PageHomes homes_;
  std::unique_ptr<SimulatedL2> simulated_;  // null where reuse distances describe the cache

  Period round_;
  Epoch epoch_;
};

}  // namespace ppt

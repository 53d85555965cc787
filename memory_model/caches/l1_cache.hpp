#pragma once

#include "core/hardware/gpu.hpp"
#include "memory_model/caches/capacities.hpp"
#include "memory_model/caches/constant_cache.hpp"
#include "memory_model/requests/round.hpp"
#include "memory_model/small_reuse_stack.hpp"
#include "memory_model/tally.hpp"

namespace ppt {

class SimulatedL1;

/// One SM's L1: sectored, LRU and write-through. Stores allocate, and atomics pass by. Loads of
/// constants go to the cache beside it. With another organisation, a `SimulatedL1` decides what
/// hits, and the reuse distances give only the hit curve.
class L1Cache {
 public:
  /// `capacity` is what the carve-out leaves. The cache takes up to `bytes_for(l1)` of `memory`.
  L1Cache(const Gpu& gpu, Bytes capacity, std::pmr::memory_resource& memory);
  L1Cache(L1Cache&&) noexcept;
  ~L1Cache();
  static std::size_t bytes_for(const Gpu::L1& l1);

  /// The buffer in which stores merge is small, and all sub-cores' stores pass through it.
  [[nodiscard]] bool may_merge(const Request& request) const {
    return request.access == Access::kWrite && request.lines <= merged_lines_;
  }
  /// Marks the last of `requests` if it is a store that travels with its warp's store before.
  /// `latest_store` is the warp's: it stands for the sectors of its last request, if that stored.
  void merge_store(RequestQueue& requests, std::uint64_t& latest_store) const {
    if (merged_lines_ > 0) requests.last().merged = repeats_store(requests, latest_store);
  }

  /// In a round, every warp makes one request. What it fetches arrives after the round. This serves
  /// what it can of them, and queues the rest for L2. Rounds are numbered within their step.
  void serve_round(const Round& requests, std::uint8_t number, Tally& tally, RequestQueue& to_l2);

  /// Uses a line for no request, and counts nothing.
  void place(Line line);
  /// Queues what is dirty for L2, as the end of a kernel does.
  void flush(RequestQueue& to_l2);

  [[nodiscard]] Bytes horizon() const { return {std::uint64_t{lines_.horizon()} * kLineBytes}; }
  /// Whether so few lines have been used that none has had to leave.
  [[nodiscard]] bool has_room() const { return lines_.lines_held() < capacity_.least(); }

 private:
  class Service;

  [[nodiscard]] bool caches(const Request& request) const;
  void prefetch_echoes(const Round& round) const;
  void simulate_round(const Round& round, std::uint8_t number, Tally& tally, RequestQueue& to_l2);
  void simulate(RequestQueue::Front front, Tally& tally, RequestQueue& to_l2);
  bool repeats_store(RequestQueue& requests, std::uint64_t& latest_store) const;

  bool caches_global_;
  unsigned merged_lines_;  // the most that a store may have, to be merged
  /// Sets fill unevenly, so some lines leave before the cache is full and as many others after.
  SoftCapacity capacity_;
  SmallReuseStack lines_;
  ConstantCache constants_;
  std::unique_ptr<SimulatedL1> simulated_;  // null where reuse distances describe the cache
};

}  // namespace ppt

#pragma once

#include <functional>

#include "core/support/thread_pool.hpp"
#include "memory_model/caches/l2_cache.hpp"
#include "memory_model/replay/skimmed_trips.hpp"
#include "memory_model/replay/sm_replay.hpp"

namespace ppt {

/// Passes blocks through all SMs and L2, with the same result on any number of threads.
///
/// Time moves in steps. In each, free slots take the next blocks, and then every SM runs a few
/// rounds by itself while L2 serves what left the SMs in the step before.
class GridReplay {
 public:
  struct Setup {
    SmReplay::Setup sm;
    L2Cache& l2;
    BlockClasses& classes;
    ThreadPool& pool;
    std::function<void(double share_of_grid)> on_progress;
  };
  explicit GridReplay(Setup setup);

  /// Runs the blocks to their ends, and returns what they counted.
  Tally run(BlockRange blocks);

  [[nodiscard]] std::uint64_t blocks_seen() const { return blocks_seen_; }
  [[nodiscard]] Bytes l1_horizon() const { return sms_.empty() ? Bytes{} : sms_[0].l1_horizon(); }
  [[nodiscard]] bool l1s_have_room() const;

 private:
  struct alignas(64) Outbox : RequestQueue {};

  [[nodiscard]] SmReplay::Rounds next_rounds() const;
  void admit(BlockRange& waiting);
  void serve_l2(Tally& tally);
  void flush_l1s(Tally& tally);
  void classify(Tally& tally);

  Setup setup_;
  std::unique_ptr<std::byte[]> l1_room_;  // in one piece, so that it can lie in huge pages
  std::optional<std::pmr::monotonic_buffer_resource> l1_memory_;
  SkimmedTrips skimmed_;
  std::vector<SmReplay> sms_;
  std::vector<Workspace> workspaces_;
  std::vector<Outbox> filling_;
  std::vector<Outbox> draining_;
  std::vector<std::uint32_t> order_;  // in which the SMs are offered blocks
  std::size_t next_sm_ = 0;           // a place in it
  std::size_t latest_rounds_ = 0;
  std::size_t quiet_rounds_ = 0;  // since a block last ended
  std::uint64_t resident_ = 0;
  std::uint64_t blocks_seen_ = 0;
};

}  // namespace ppt

#pragma once

#include "core/hardware/occupancy.hpp"
#include "memory_model/caches/l1_cache.hpp"
#include "memory_model/replay/block_classes.hpp"
#include "memory_model/replay/path_recorder.hpp"
#include "memory_model/replay/straight_run_tally.hpp"
#include "memory_model/requests/request_memo.hpp"
#include "memory_model/requests/shared_list_tally.hpp"

namespace ppt {

class PackedCursor;

/// What one thread reuses for all the SMs that it replays.
struct Workspace {
  Tally tally;
  Chunk chunk;
  Round round;                       ///< the one under way
  std::vector<std::uint32_t> costs;  ///< nominal, by instruction; 0 until it is needed
  std::optional<RequestBuilder> builder;
  /// For packed cursors; made when the first is met.
  std::optional<StraightRunTally> straight_runs;
  std::optional<RequestMemo> requests;
  std::optional<SharedListTally> shared_lists;

  /// All that has been counted since the last call.
  Tally take_tally();
};

/// Passes the blocks resident on one SM through its L1. Their warps take turns, a request each:
/// this is the one place that decides how they interleave.
///
/// A few warps can fill L1's pipeline with runs of scattered loads, and a card's schedulers then
/// keep to those. So a round has room for only so many of such runs' lines, and the blocks that
/// came first get it. The replay knows no barriers, so a block's warps stay in step.
class alignas(64) SmReplay {
 public:
  struct Setup {
    KernelTrace& trace;
    const Gpu& gpu;
    Occupancy occupancy;
  };
  /// `memory` is for L1.
  SmReplay(const Setup& setup, unsigned sm, std::pmr::memory_resource& memory);

  [[nodiscard]] std::size_t resident_blocks() const { return slots_.size() - free_.size(); }
  /// Takes a block into a free slot. The next `advance` opens it.
  void admit(std::uint64_t block);

  /// How many warps may take turns in the next round.
  [[nodiscard]] std::size_t warps() const {
    return (turns_.size() * warps_per_source_) + (admitted_.size() * trace_.info().shape.warps());
  }

  static constexpr std::size_t kMostLinesToL2 = 8192;
  struct Rounds {
    std::size_t fewest = 0;
    std::size_t most = 0;  ///< up to 256
  };
  /// Runs the most rounds, or stops sooner once it has queued `kMostLinesToL2`.
  void advance(Rounds rounds, Workspace& workspace, RequestQueue& to_l2);

  /// The blocks that ended in the last `advance`.
  [[nodiscard]] std::span<const FinishedBlock> finished() const { return finished_; }
  [[nodiscard]] std::span<const std::uint32_t> successors() const { return folding_.successor; }
  void place_in_l1(Line line) { l1_.place(line); }
  void flush_l1(RequestQueue& to_l2) { l1_.flush(to_l2); }
  [[nodiscard]] Bytes l1_horizon() const { return l1_.horizon(); }
  [[nodiscard]] bool l1_has_room() const { return l1_.has_room(); }

 private:
  /// One cursor: a warp's, or that of a whole block's memory records.
  struct alignas(64) Source {
    // What every turn needs comes first.
    bool has_queued = false;
    std::uint8_t loads_in_a_row = 0;  ///< up to a turn's `short_run`
    std::uint16_t slot = 0;
    std::uint32_t first_warp = 0;    ///< of its block, among all on the GPU
    std::uint64_t latest_store = 0;  ///< see L1Cache
    SegmentReader segment{{}};       ///< of `packed`
    PackedCursor* packed = nullptr;  ///< `cursor`, if that reads a packed trace
    RequestQueue queue;              ///< requests that were made ahead of their turn
    std::unique_ptr<Cursor> cursor;  ///< null once it is read to its end
    PathRecorder recorder;
    unsigned warp = 0;
  };
  struct Slot {
    FinishedBlock block;
    std::vector<Source> sources;
    std::size_t running = 0;
  };

  void open(unsigned slot, Workspace& workspace);
  /// Where a round stands.
  struct Turn {
    std::size_t source = 0;                ///< its place in `turns_`
    const PackedAccess* access = nullptr;  ///< that source's next one, if it has been read
    RequestMemo::Answer* given = nullptr;  ///< what the memo gave for the latest request
    std::uint64_t anchor = 0;              ///< of that request
    std::ptrdiff_t room = 0;               ///< that is left, in lines
    unsigned short_run = 0;                ///< a source's loads in a row that take no room
    unsigned slot = 0;                     ///< of the latest request's block

    [[nodiscard]] bool ends_before(const Source& next) const {
      return room <= 0 && next.slot != slot;
    }
    void charge(Source& maker, const Request& request) {
      if (request.access != Access::kRead)
        maker.loads_in_a_row = 0;
      else if (maker.loads_in_a_row < short_run)
        ++maker.loads_in_a_row;
      else
        room -= request.lines;
      slot = maker.slot;
    }
  };

  void prefetch_sources() const;
  void take_turns(Workspace& workspace);
  bool take_turn(Source& source, Turn& turn, Workspace& workspace);
  bool take_packed_turn(Source& source, Turn& turn, Workspace& workspace);
  void take_echoes(Turn& turn, Workspace& workspace);
  bool refill(Source& source, Workspace& workspace);
  void read_steps(Source& source, Workspace& workspace);
  bool next_segment(Source& source, Workspace& workspace);
  void retire(Source& source);
  void release(unsigned slot);

  KernelTrace& trace_;
  const Gpu& gpu_;
  bool whole_warps_;  // whether a source is one warp, with all its instructions
  unsigned warps_per_source_;
  std::uint32_t first_warp_slot_;
  L1Cache l1_;
  PathRecorder::Shared folding_;
  std::vector<Slot> slots_;
  std::vector<unsigned> free_;
  std::vector<unsigned> admitted_;
  std::vector<Source*> turns_;
  std::vector<FinishedBlock> finished_;
  std::vector<WarpPath> spare_paths_;  // of earlier blocks, for their memory
};

}  // namespace ppt

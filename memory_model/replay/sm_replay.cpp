#include "memory_model/replay/sm_replay.hpp"

#include <typeinfo>
#include <utility>

#include "core/hardware/nominal_cost.hpp"
#include "core/support/prefetch.hpp"
#include "trace/further_steps.hpp"
#include "trace/packed/packed_cursor.hpp"

namespace ppt {
namespace {

/// A warp that is read as steps holds this many decoded requests at most.
constexpr std::size_t kLookAhead = 16;

/// A round has room for every warp that an SM can hold to ask for 16 neighbouring bytes a lane.
constexpr std::ptrdiff_t kLinesPerWarp = kWarpSize * 16 / kLineBytes;
/// Loads are not issued ahead of a store. A warp with no more than so many between its stores
/// waits often, and lets the others in.
constexpr unsigned kShortRun = 4;

bool has_atomics(const Round& round) {
  return std::ranges::count(round.requests.pushed(), Access::kAtomic, &Request::access) > 0;
}

std::uint32_t cost_of(const InstructionTable::Entry& entry, const Gpu& gpu, Workspace& workspace) {
  if (entry.id >= workspace.costs.size()) workspace.costs.resize(entry.id + 1);
  std::uint32_t& cost = workspace.costs[entry.id];
  if (cost == 0) cost = nominal_cost(entry.instruction.opcode, gpu);
  return cost;
}

void prepare_for_packed(Workspace& workspace, const KernelTrace& trace, const Gpu& gpu) {
  const bool whole_warps = trace.info().listing == Listing::kEveryWarp;
  workspace.requests.emplace(trace, *workspace.builder);
  workspace.shared_lists.emplace(trace, *workspace.builder);
  workspace.straight_runs.emplace(trace.instructions(), gpu,
                                  whole_warps ? Count::kExecutions : Count::kRecords);
}

}  // namespace

Tally Workspace::take_tally() {
  if (straight_runs) straight_runs->settle(tally);
  if (requests) requests->settle(tally);
  if (shared_lists) shared_lists->settle(tally);
  return std::exchange(tally, {});
}

SmReplay::SmReplay(const Setup& setup, unsigned sm, std::pmr::memory_resource& memory)
    : trace_(setup.trace),
      gpu_(setup.gpu),
      whole_warps_(trace_.info().listing == Listing::kEveryWarp),
      warps_per_source_(whole_warps_ ? 1 : trace_.info().shape.warps()),
      first_warp_slot_(sm * setup.gpu.sm.warps),
      l1_(setup.gpu, setup.occupancy.l1_capacity, memory),
      slots_(setup.occupancy.blocks_per_sm) {
  const std::uint64_t resident = std::min(trace_.blocks(), slots_.size() * setup.gpu.sms);
  folding_.most_runs = runs_per_warp(resident * trace_.info().shape.warps());
  for (unsigned slot = setup.occupancy.blocks_per_sm; slot-- > 0;) free_.push_back(slot);
}

void SmReplay::admit(std::uint64_t block) {
  admitted_.push_back(free_.back());
  free_.pop_back();
  slots_[admitted_.back()].block.index = block;
}

/// The other SMs have used the CPU's cache since this one's last step.
[[gnu::always_inline]] inline void SmReplay::prefetch_sources() const {
  for (const Source* source : turns_) {
    __builtin_prefetch(source);
    __builtin_prefetch(static_cast<const void*>(&source->packed));
  }
  for (const Source* source : turns_)
    source->has_queued ? source->queue.prefetch() : source->segment.prefetch();
}

void SmReplay::advance(Rounds rounds, Workspace& workspace, RequestQueue& to_l2) {
  for (FinishedBlock& block : finished_) {
    for (WarpPath& path : block.warps) {
      if (path.length > 0) spare_paths_.push_back(std::move(path));
    }
  }
  finished_.clear();
  prefetch_sources();
  // Another thread, with another workspace, may have opened the blocks that are under way.
  if (!workspace.builder) workspace.builder.emplace(trace_.info(), gpu_.l1.tags_per_cycle);
  if (!workspace.requests && std::ranges::any_of(turns_, &Source::packed))
    prepare_for_packed(workspace, trace_, gpu_);
  for (const unsigned slot : admitted_) open(slot, workspace);
  admitted_.clear();
  for (std::size_t round = 0; round < rounds.most && !turns_.empty(); ++round) {
    if (round >= rounds.fewest && to_l2.line_count() >= kMostLinesToL2) break;
    workspace.round.clear();
    take_turns(workspace);
    l1_.serve_round(workspace.round, static_cast<std::uint8_t>(round), workspace.tally, to_l2);
  }
}

void SmReplay::open(unsigned slot, Workspace& workspace) {
  Slot& taken = slots_[slot];
  prefetch_whole(taken.sources);
  Cursors cursors = trace_.open_block(taken.block.index, workspace.chunk.text());
  for (const Source& source : taken.sources) {
    source.segment.prefetch();
    source.queue.prefetch();
  }
  taken.running = cursors.size();
  taken.sources.resize(std::max(taken.sources.size(), cursors.size()));
  for (std::size_t i = 0; i < cursors.size(); ++i) {
    Source& source = taken.sources[i];
    source.cursor = std::move(cursors[i]);
    Cursor& cursor = *source.cursor;  // comparing its type is much quicker than a dynamic cast
    source.packed =
        typeid(cursor) == typeid(PackedCursor) ? static_cast<PackedCursor*>(&cursor) : nullptr;
    source.first_warp = first_warp_slot_ + (slot * trace_.info().shape.warps());
    source.slot = static_cast<std::uint16_t>(slot);
    source.loads_in_a_row = 0;
    source.latest_store = 0;
    turns_.push_back(&source);
    if (source.packed != nullptr) {
      if (!workspace.requests) prepare_for_packed(workspace, trace_, gpu_);
      source.segment.reset(source.packed->limits());
      next_segment(source, workspace);
    } else {
      source.has_queued = refill(source, workspace);
    }
  }
  if (cursors.empty()) release(slot);
}

/// Adds the source's next request to the round, or returns false if it has none left.
[[gnu::always_inline]] inline bool SmReplay::take_turn(Source& source, Turn& turn,
                                                       Workspace& workspace) {
  turn.given = nullptr;
  if (!source.has_queued) {
    if (source.packed != nullptr) return take_packed_turn(source, turn, workspace);
    if (!refill(source, workspace)) return false;
  }
  workspace.round.requests.push(source.queue.pop());
  source.has_queued = !source.queue.empty();
  return true;
}

/// Reads a packed trace without expanding it.
[[gnu::always_inline]] inline bool SmReplay::take_packed_turn(Source& source, Turn& turn,
                                                              Workspace& workspace) {
  for (;;) {
    const PackedAccess* access = std::exchange(turn.access, nullptr);
    if (access == nullptr) access = source.segment.next_access();
    if (access == nullptr) {
      if (next_segment(source, workspace)) continue;
      return false;
    }
    const std::uint64_t warp = source.first_warp + source.segment.warp();
    const auto [requests, answer] =
        workspace.requests->build(*access, warp, workspace.round.requests, workspace.tally);
    if (requests == 0) continue;
    if (answer != nullptr) {
      turn.given = answer;
      turn.anchor = RequestBuilder::anchor(access->base, warp, answer->request.local);
    }
    // A generic access may make both a global and a local request, which takes two turns.
    if (requests > 1) [[unlikely]] {
      source.queue.clear();
      workspace.round.requests.give_last(source.queue);
      source.has_queued = true;
    }
    return true;
  }
}

/// Gives their turns to the next warps, for as long as they echo the latest request.
[[gnu::noinline]] void SmReplay::take_echoes(Turn& turn, Workspace& workspace) {
  const RequestMemo& memo = *workspace.requests;
  const RequestMemo::Answer answer = *turn.given;
  // Whether a store merges with the one before differs from warp to warp.
  if (answer.request.lines == 0 || l1_.may_merge(answer.request)) return;
  Round& round = workspace.round;
  const std::span<Source*> sources = std::span(turns_).subspan(turn.source);
  const std::uint64_t anchor = turn.anchor;
  const std::size_t earlier = round.offsets.size();
  std::uint64_t* const offsets = round.offsets.extend(sources.size());
  std::size_t count = 0;
  for (; count < sources.size() && !sources[count]->has_queued; ++count) {
    Source& source = *sources[count];
    if (turn.ends_before(source)) break;
    const PackedAccess* const access = source.segment.next_access();
    if (access == nullptr || !memo.holds(answer, *access)) {
      turn.access = access;
      break;
    }
    offsets[count] = RequestBuilder::anchor(access->base, source.first_warp + source.segment.warp(),
                                            answer.request.local) -
                     anchor;
    source.latest_store = 0;
    turn.charge(source, answer.request);
  }
  round.offsets.truncate(earlier + count);
  if (count == 0) return;
  const std::size_t first_line = round.requests.line_count() - answer.request.lines;
  round.echoes.emplace_back({round.requests.pushed().size() - 1, count, first_line});
  turn.given->uses += count;
  turn.source += count;
}

void SmReplay::take_turns(Workspace& workspace) {
  bool any_ended = false;
  Turn turn{.room = kLinesPerWarp * gpu_.sm.warps, .short_run = kShortRun * warps_per_source_};
  while (turn.source < turns_.size() && !turn.ends_before(*turns_[turn.source])) {
    Source*& source = turns_[turn.source++];
    for (unsigned warp = 0; warp < warps_per_source_; ++warp) {
      if (!take_turn(*source, turn, workspace)) {
        retire(*std::exchange(source, nullptr));
        any_ended = true;
        break;
      }
      turn.charge(*source, workspace.round.requests.pushed().back());
      l1_.merge_store(workspace.round.requests, source->latest_store);
    }
    if (turn.given != nullptr && warps_per_source_ == 1) take_echoes(turn, workspace);
  }
  // Blocks wait for each other by atomics, so those that use one must not run ahead of the rest.
  if (turn.source < turns_.size() && has_atomics(workspace.round))
    std::ranges::rotate(turns_, turns_.begin() + static_cast<std::ptrdiff_t>(turn.source));
  if (any_ended) std::erase(turns_, nullptr);
}

bool SmReplay::refill(Source& source, Workspace& workspace) {
  source.queue.clear();
  while (source.cursor && source.queue.empty()) read_steps(source, workspace);
  return !source.queue.empty();
}

void SmReplay::read_steps(Source& source, Workspace& workspace) {
  workspace.chunk.reset(kLookAhead * warps_per_source_);
  if (!source.cursor->read(workspace.chunk)) source.cursor.reset();
  for (const Step& step : workspace.chunk.steps()) {
    Counts& counts = workspace.tally.of(step.entry->id);
    if (whole_warps_ && is_further(step)) {
      workspace.builder->build(step, source.first_warp + step.warp, {counts, source.queue});
      continue;
    }
    if (whole_warps_) {
      ++counts[Count::kExecutions];
      counts[Count::kLanes] += count_of(step.mask);
      source.recorder.add(step.entry->id, cost_of(*step.entry, gpu_, workspace), folding_);
      source.warp = step.warp;
      if (step.mask == 0) continue;  // it issues and moves nothing
    } else {
      ++counts[Count::kRecords];
      ++slots_[source.slot].block.records;
    }
    if (step.entry->instruction.opcode.accesses_memory()) {
      workspace.builder->build(step, source.first_warp + step.warp, {counts, source.queue});
    }
  }
}

/// A segment's straight runs and shared accesses are counted as soon as it is reached.
bool SmReplay::next_segment(Source& source, Workspace& workspace) {
  if (!source.packed->next_segment(source.segment)) return false;
  StraightRunTally& straight_runs = *workspace.straight_runs;
  while (const StraightRun* straight_run = source.segment.next_straight_run()) {
    straight_runs.add(*straight_run, source.segment.guarded_parts());
    if (whole_warps_) {
      source.recorder.add(*straight_run, straight_runs.cost_of(*straight_run), folding_);
      source.warp = straight_run->warp;
    } else {
      slots_[source.slot].block.records +=
          std::uint64_t{straight_run->length} * straight_run->repeats;
    }
  }
  for (const Pause& pause : source.segment.pauses()) source.recorder.add(pause);
  if (!source.segment.events().empty()) source.recorder.add_events(source.segment.events());
  workspace.shared_lists->add(source.segment.shared_list(), workspace.tally);
  return true;
}

void SmReplay::retire(Source& source) {
  Slot& slot = slots_[source.slot];
  source.cursor.reset();
  WarpPath spare;
  if (!spare_paths_.empty()) {
    spare = std::move(spare_paths_.back());
    spare_paths_.pop_back();
  }
  if (WarpPath path = source.recorder.finish(folding_, std::move(spare)); path.length > 0) {
    slot.block.warps.resize(trace_.info().shape.warps());
    slot.block.warps[source.warp] = std::move(path);
  }
  if (--slot.running == 0) release(source.slot);
}

void SmReplay::release(unsigned slot) {
  finished_.push_back(std::exchange(slots_[slot].block, {}));
  free_.push_back(slot);
}

}  // namespace ppt

#include "memory_model/caches/l2_cache.hpp"

#include "core/support/huge_pages.hpp"
#include "memory_model/caches/simulated_l2.hpp"
#include "memory_model/organisation.hpp"

namespace ppt {
namespace {

constexpr unsigned kHorizonFactor = 2;  // the hit curve reaches to twice the cache's size

/// Widens `sectors` to whole accesses of 1, 2 or 4 sectors.
SectorMask whole_accesses(SectorMask sectors, unsigned access_sectors) {
  if (access_sectors == 1) return sectors;
  const SectorMask pairs = sectors | ((sectors & 0b0101U) << 1U) | ((sectors & 0b1010U) >> 1U);
  return access_sectors == 2 ? pairs : (pairs | (pairs << 2U) | (pairs >> 2U)) & kAllSectors;
}

void set(std::uint8_t& mask, SectorMask sectors) { mask |= static_cast<std::uint8_t>(sectors); }

/// L2 keeps nothing of the host's memory (CUDA best practices guide, "Zero Copy").
void pass_to_host(Access access, SectorMask sectors, Counts& counts) {
  if (access != Access::kWrite) {
    ++counts[Count::kHostReadLines];
    counts[Count::kHostReadSectors] += count_of(sectors);
    counts[Count::kL2Misses] += count_of(sectors);
  }
  if (access != Access::kRead) {
    ++counts[Count::kHostWriteLines];
    counts[Count::kHostWriteSectors] += count_of(sectors);
  }
}

}  // namespace

L2Cache::L2Cache(const Gpu& gpu, bool in_stream, const KernelInfo* kernel, const L2Policy& policy)
    : capacity_(l2_lines(gpu.l2)),
      near_capacity_(near_l2_lines(gpu.l2)),
      dirty_capacity_(usable_lines(gpu.l2.size, gpu.l2.dirty_share)),
      read_capacity_(l2_read_capacity(gpu.l2)),
      write_capacity_(l2_write_capacity(gpu.l2)),
      own_access_sectors_(static_cast<unsigned>(gpu.l2.access_size.value / kSectorBytes)),
      access_sectors_(static_cast<unsigned>(gpu.dram.access_size.value / kSectorBytes)),
      in_stream_(in_stream),
      with_host_memory_(kernel != nullptr && !kernel->host_bounds.empty() ? kernel : nullptr),
      lines_(kHorizonFactor * usable_lines(gpu.l2.size, 1)),
      policy_(policy),
      persisting_(gpu),
      tlb_(gpu.tlb),
      atomics_(gpu.l2.interleave),
      rows_(gpu.dram),
      written_rows_(gpu.dram),
      homes_(gpu.dies) {
  if (key_to_simulate_l2(gpu)) {
    simulated_ = std::make_unique<SimulatedL2>(gpu, in_stream);
    return;
  }
  if (in_stream) reserve_huge(head_, capacity_);
  if (policy.window) persisting_.adopt(policy);
}

L2Cache::~L2Cache() = default;

void L2Cache::begin_round() {
  round_ = {};
  if (simulated_) simulated_->begin_round();
}

ReuseStack::Use L2Cache::move_to_top(Line line) {
  const ReuseStack::Use used = lines_.use(line);
  epoch_.used.enter(used.distance);
  used.state.arriving &= static_cast<std::uint8_t>(round_.enter(used.distance) ? 0 : kAllSectors);
  return used;
}

[[gnu::noinline]] void L2Cache::renew_persisting() {
  persisting_.renew([&](Line kept) { return move_to_top(kept); });
}

ReuseStack::Use L2Cache::use(Line line) {
  if (persisting_.is_active()) renew_persisting();
  const auto [state, distance] = move_to_top(line);
  const bool persists = persisting_.is_active() && persisting_.note({state, distance});
  if (distance < write_capacity_.least()) return {state, distance};
  // Whatever was dirty has been written back; that was counted when it became dirty.
  if (distance >= write_capacity_.of(line)) state.dirty = 0;
  if (distance < capacity_) return {state, distance};
  state.partial = 0;
  state.head_place = 0;
  state.epoch = epoch_.number;
  ++epoch_.brought_in;
  if (room_in_head() > 0 ||
      (persists && in_stream_ && head_.size() < capacity_ + persisting_.room())) {
    head_.push_back({.line = line, .persists = persists});
    state.head_place = static_cast<std::uint32_t>(head_.size());
  }
  return {state, distance};
}

[[gnu::flatten]] void L2Cache::serve_round(RequestQueue& queue, unsigned round, unsigned die,
                                           Tally& tally) {
  if (queue.empty() || queue.peek().round != round) return;
  const LookAhead look_ahead(lines_, queue.waiting_lines());
  while (!queue.empty() && queue.peek().round == round) serve(queue.pop(), look_ahead, die, tally);
}

void L2Cache::serve_line(const Request& request, const LineAccess& access, Counts& counts,
                         Tally& tally, Served& served) {
  const auto [state, distance] = use(access.line);
  if (request.access == Access::kWrite) {
    const SectorMask parts = access.sectors & ~access.whole_sectors();
    served.partial += count_of(parts);
    if (parts != 0) served.updates += count_of(parts & state.present(capacity_));
    write(state, access, counts);
  } else {
    served.depth = std::max(served.depth, read(state, access.sectors, request, tally));
  }
  if (request.access != Access::kRead) make_dirty({state, distance}, access.sectors, counts);
  if (state.head_place != 0) note_writes(state);
}

// `served` goes by value, so that `serve` can keep its own in registers.
[[gnu::noinline]] L2Cache::Served L2Cache::simulate_line(const Request& request,
                                                         const LineAccess& access, Tally& tally,
                                                         Served served) {
  Counts& counts = tally.of(request.instruction);
  const auto [state, distance] = lines_.use(access.line);
  if (request.access == Access::kWrite) {
    state.fill(access.whole_sectors());
    served.partial += count_of(access.sectors & ~access.whole_sectors());
    served.updates += simulated_->write(request, access, counts);
    return served;
  }
  const std::uint64_t first_reads = tally.l2_distances.back();
  enter_distances(state, access.sectors, tally.l2_distances);
  counts[Count::kFirstReads] += tally.l2_distances.back() - first_reads;
  state.fill(whole_accesses(access.sectors, access_sectors_));
  // A line that hits at its first use came with a neighbour, and so is near.
  const Depth of_hit = distance < near_capacity_ || distance == kNever ? Depth::kNear : Depth::kFar;
  const bool waits = simulated_->read(request, access, counts);
  served.depth = std::max(served.depth, waits ? Depth::kDram : of_hit);
  if (request.access == Access::kAtomic) simulated_->write(request, access, counts);
  return served;
}

void L2Cache::serve(RequestQueue::Front front, const LookAhead<ReuseStack>& look_ahead,
                    unsigned die, Tally& tally) {
  const Request& request = front.request;
  Counts& counts = tally.of(request.instruction);
  Served served;
  for (const LineAccess& access : front.lines) {
    look_ahead.reach(access);
    served.sectors += count_of(access.sectors);
    const unsigned occupied = count_of(whole_accesses(access.sectors, own_access_sectors_));
    served.occupied += occupied;
    if (with_host_memory_ != nullptr && !request.local &&
        with_host_memory_->is_on_host(Address{raw(access.line) * kLineBytes})) {
      if (!request.merged) pass_to_host(request.access, access.sectors, counts);
      served.depth = Depth::kHost;
      continue;
    }
    if (tlb_.misses(access.line)) served.misses_tlb = true;
    if (homes_.is_elsewhere(access.line, die)) served.from_other_dies += count_of(access.sectors);
    if (simulated_) [[unlikely]] {
      served = simulate_line(request, access, tally, served);
    } else {
      serve_line(request, access, counts, tally, served);
    }
    if (request.access == Access::kAtomic) {
      atomics_.count(request, access, counts);
    } else if (!request.merged) {
      counts[Count::kL2BusiestLine] += busiest_line_.add(raw(access.line), occupied);
    }
  }
  if (partial_bytes_.size() > lines_.horizon()) forget_evicted_partials();
  if (!request.merged) count(front, served, counts);
}

void L2Cache::count(RequestQueue::Front front, const Served& served, Counts& counts) {
  ++counts[Count::kL2Requests];
  counts[Count::kL2Sectors] += served.sectors;
  counts[Count::kL2Lines] += front.lines.size();
  if (front.request.access == Access::kRead) {
    counts[Count::kL2Occupied] += served.occupied;
  } else {
    counts[Count::kL2WriteSectors] += served.sectors;
    counts[Count::kL2PartialWrites] += served.partial;
    counts[Count::kL2PartialUpdates] += served.updates;
  }
  if (front.request.local) counts[Count::kLocalL2Sectors] += served.sectors;
  if (served.misses_tlb) ++counts[Count::kTlbMisses];
  if (served.from_other_dies > 0) {
    ++counts[Count::kOtherDieRequests];
    counts[Count::kOtherDieSectors] += served.from_other_dies;
  }
  switch (served.depth) {
    case Depth::kNear: break;
    case Depth::kFar: ++counts[Count::kFarRequests]; break;
    case Depth::kDram: ++counts[Count::kDramRequests]; break;
    case Depth::kHost: ++counts[Count::kHostRequests]; break;
  }
}

L2Cache::Depth L2Cache::read(LineState& state, SectorMask sectors, const Request& request,
                             Tally& tally) {
  const std::uint64_t first_reads = tally.l2_distances.back();
  const Distance farthest = enter_distances(state, sectors, tally.l2_distances);
  const auto depth_of_hit = [&] {
    if ((sectors & state.arriving) != 0) return Depth::kDram;  // it waits for an earlier fetch
    return farthest < near_capacity_ ? Depth::kNear : Depth::kFar;
  };
  if (farthest < read_capacity_.least() && !request.prefetches) {
    state.fill(sectors);
    return depth_of_hit();
  }
  const SectorMask present = state.present(read_capacity_.of(state.line));
  const SectorMask missed = sectors & ~present;
  const SectorMask fetched =
      (request.prefetches ? kAllSectors : whole_accesses(missed, access_sectors_)) & ~present;
  state.fill(sectors | fetched);
  if (fetched == 0) return depth_of_hit();
  set(state.arriving, fetched);

  Counts& counts = tally.of(request.instruction);
  if (tally.l2_distances.back() > first_reads) counts[Count::kFirstReads] += count_of(fetched);
  counts[Count::kL2Misses] += count_of(missed);
  counts[Count::kDramSectors] += count_of(fetched);
  if (rows_.open(state.line)) ++counts[Count::kDramRows];
  close_partials(state, fetched, counts);
  if (state.head_place != 0) {
    FirstTouch& first = head_[state.head_place - 1];
    set(first.missed, missed);
    set(first.fetched, fetched);
    each_bit(fetched, [&](unsigned s) { first.reader[s] = request.instruction; });
  }
  return Depth::kDram;
}

void L2Cache::write(LineState& state, const LineAccess& access, Counts& counts) {
  SectorMask whole = access.whole_sectors();
  if (const SectorMask parts = access.sectors & ~whole & ~state.present(capacity_); parts != 0) {
    ByteMasks& written = partial_bytes_[state.line];
    each_bit(parts, [&](unsigned s) {
      if (((state.partial >> s) & 1U) == 0) written[s] = 0;
      written[s] |= access.bytes[s];
      if (written[s] == UINT32_MAX) whole |= 1U << s;
    });
    const unsigned opened = count_of(parts & ~SectorMask{state.partial});
    counts[Count::kPartialsOpened] += opened;
    if (opened > 0 && rows_.open(state.line)) ++counts[Count::kPartialRows];
    set(state.partial, parts);
  }
  close_partials(state, whole, counts);
  state.fill(whole);
}

void L2Cache::close_partials(LineState& state, SectorMask sectors, Counts& counts) {
  if ((state.partial & sectors) == 0) return;
  counts[Count::kPartialsClosed] += count_of(state.partial & sectors);
  state.partial &= static_cast<std::uint8_t>(~sectors);
  if (state.partial == 0) partial_bytes_.erase(state.line);
}

[[gnu::noinline]] void L2Cache::forget_evicted_partials() {
  std::unordered_map<Line, ByteMasks> kept;
  lines_.each_recent(capacity_, [&](const LineState& state) {
    if (state.partial != 0) kept.insert(partial_bytes_.extract(state.line));
  });
  partial_bytes_ = std::move(kept);
}

void L2Cache::make_dirty(ReuseStack::Use used, SectorMask sectors, Counts& counts) {
  LineState& state = used.state;
  const unsigned dirtied = count_of(sectors & ~SectorMask{state.dirty});
  if (dirtied == 0) return;
  counts[Count::kDirtied] += dirtied;
  // Where L2 cleans lines early, the sectors that were written long ago have left on their own.
  if (state.dirty == 0 || used.distance >= dirty_capacity_) {
    ++counts[Count::kDirtiedLines];
    if (written_rows_.open(state.line)) ++counts[Count::kDirtiedRows];
  }
  set(state.dirty, sectors);
}

Unwritten L2Cache::leftover() const {
  const Unwritten left =
      simulated_ ? simulated_->unwritten() : Unwritten::in(lines_, near_capacity_);
  const Sectors most{std::uint64_t{std::min(dirty_capacity_, near_capacity_)} * kSectorsPerLine};
  if (left.dirty <= most) return left;
  return {most, {left.partial.value * most.value / left.dirty.value}};
}

void L2Cache::note_writes(const LineState& state) {
  FirstTouch& first = head_[state.head_place - 1];
  first.dirtied = state.dirty;
  first.partial = state.partial;
}

void L2Cache::place(Line line, const LineState& like) {
  LineState& state = use(line).state;
  state.distance = like.distance;
  state.dirty = like.dirty;
  state.partial = like.partial;
  if (state.head_place != 0) note_writes(state);
}

L2Boundary L2Cache::take_boundary() {
  if (simulated_) return simulated_->take_boundary();
  L2Boundary boundary;
  if (!in_stream_) return boundary;
  boundary.head = std::move(head_);
  boundary.policy = policy_;
  reserve_huge(boundary.tail, std::min<std::size_t>(boundary.head.size(), capacity_));
  lines_.each_recent(capacity_, [&](const LineState& state) { boundary.tail.push_back(state); });
  return boundary;
}

}  // namespace ppt

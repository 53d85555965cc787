#include "compute_model/sm/sm_timer.hpp"

#include <algorithm>
#include <utility>

#include "compute_model/sm/pipelines.hpp"
#include "compute_model/sm/stall_log.hpp"

namespace ppt {
namespace {

/// Room for one cluster, or for one block where there are no clusters.
struct Place {
  Wait free_at;  // while it is taken: the end of the warps that have ended
  bool taken = false;
  std::uint16_t of_class = 0;
  Cycles start;
  unsigned running = 0;  // warps
  Phases phases;
};

/// One block of a place, for the barrier of all its warps.
struct Slot {
  std::uint32_t place = 0;
  std::uint16_t of_class = 0;
  unsigned running = 0;
  unsigned at_barrier = 0;
  Cycles retries_until{};

  /// Of the warps that try to update one word at a time, only one succeeds.
  Wait take_retry_turn(Cycles now, Cycles turn) {
    const Cycles start = std::max(now, retries_until);
    retries_until = start + turn;
    return {start, Cause::kAtomics};
  }
};

enum class Blocked : std::uint8_t { kNo, kAtBarrier, kByPhase };

class SmTimer {
 public:
  SmTimer(const SmJob& job, const Program& program, const Profile& profile, const Gpu& gpu,
          StallLog* log)
      : job_(job),
        program_(program),
        profile_(profile),
        gpu_(gpu),
        log_(log),
        sms_(profile.kernel.shape.cluster_blocks,
             Sm(gpu, job.share, profile.kernel.shape.cluster_blocks, program.instruction_cache())),
        pipelines_(gpu, sms_),
        places_(job.slots),
        slots_(job.slots * sms_.size()) {
    for (unsigned rank = 0; rank < sms_.size(); ++rank) {
      sub_cores_.insert(sub_cores_.end(), gpu.sm.sub_cores, SubCore(gpu, rank));
      for (const BlockClass& of_class : profile.classes)
        warps_per_slot_ = std::max(warps_per_slot_, paths_of(of_class, rank).warps.size());
    }
    warps_.resize(warps_per_slot_ * slots_.size());
    blocked_.resize(warps_.size());
    result_.steps.resize(profile.classes.size());
    // The GPU deals blocks out one at a time, and an SM sets their warps up one at a time.
    const unsigned together = gpu.launch.block_scheduler == BlockPolicy::kFill ? job.slots : 1;
    const auto sms =
        static_cast<double>(std::min<std::uint64_t>(gpu.sms, divide_up(profile.blocks, together)));
    spacing_ = std::max(gpu.launch.block_interval * sms,
                        gpu.launch.warp_interval * profile.kernel.shape.warps());
    plan_start();
  }

  SmRun run() {
    for (;;) {
      SubCore& core = *std::ranges::min_element(sub_cores_, {}, &SubCore::next_issue);
      if (next_start_.until < kForever && next_start_.until <= core.next_issue) {
        start_place();
      } else if (core.next_issue < kForever) {
        issue(core);
      } else if (!give_up_a_wait()) {
        return finish();
      }
    }
  }

 private:
  /// Finds when the next block can start: a place must be free, and the last start far enough back.
  void plan_start() {
    next_start_ = {kForever};
    if (started_ == job_.blocks.size()) return;
    for (std::size_t i = 0; i < places_.size(); ++i) {
      if (places_[i].taken || places_[i].free_at.until >= next_start_.until) continue;
      next_start_ = places_[i].free_at;
      next_place_ = i;
    }
    next_start_.at_least({dispatcher_free_at_, Cause::kBlockLaunch});
  }

  void start_place() {
    Place& place = places_[next_place_];
    place.free_at = next_start_;
    place.taken = true;
    place.of_class = job_.blocks[started_++];
    place.start = next_start_.until;
    result_.starts.push_back({place.start, result_.steps});
    ++result_.steps[place.of_class];
    place.phases.start(program_.plan(place.of_class));
    dispatcher_free_at_ = place.start + spacing_;
    sms_.front().busy[Cause::kBlockLaunch] += spacing_;
    for (std::size_t rank = 0; rank < sms_.size(); ++rank) start_block(place, rank);
    if (place.running == 0) end_place(place);
    for (SubCore& core : sub_cores_) core.choose();
    plan_start();
  }

  /// Blocks begin on different sub-cores, so that their first warps, which often do most, spread.
  [[nodiscard]] std::size_t first_sub_core() const {
    const bool fills_evenly = warps_per_slot_ % gpu_.sm.sub_cores == 0;
    return next_place_ * (fills_evenly ? 1 : warps_per_slot_);
  }

  [[nodiscard]] Wave present_wave() const {
    if (!job_.is_whole) return Wave::kAny;
    return started_ <= job_.slots ? Wave::kFirst : Wave::kLater;
  }

  void start_block(Place& place, std::size_t rank) {
    const std::size_t slot = (next_place_ * sms_.size()) + rank;
    slots_[slot] = {static_cast<std::uint32_t>(next_place_), place.of_class};
    const BlockClass& of_class = profile_.classes[place.of_class];
    const PipelinePlan& plan = program_.plan(place.of_class);
    const BlockPaths& paths = paths_of(of_class, rank);
    for (std::size_t w = 0; w < paths.warps.size(); ++w) {
      const auto index = static_cast<std::uint32_t>((slot * warps_per_slot_) + w);
      Warp& warp = warps_[index];
      warp.start(
          WarpFeed(program_, paths, w, plan.empty() ? of_class.scale : 1, plan.events(rank, w)),
          program_, next_start_, ++warps_started_, present_wave());
      if (log_ != nullptr) log_->start(index, place.start);
      if (warp.operation() == nullptr) continue;
      const std::size_t core = (first_sub_core() + w) % gpu_.sm.sub_cores;
      offer(sub_cores_[(rank * gpu_.sm.sub_cores) + core].candidates.emplace_back(
          SubCore::Candidate{{}, {}, static_cast<std::uint16_t>(slot), index}));
      ++slots_[slot].running;
      ++place.running;
    }
  }

  /// Tells the sub-core when the warp's next operation is ready, if that is known yet.
  [[gnu::always_inline]] void offer(SubCore::Candidate& candidate) {
    Warp& warp = warps_[candidate.warp];
    const bool is_known = warp.duties().awaited.empty() || await_phases(candidate);
    candidate.ready = is_known ? warp.wait().until : kForever;
    candidate.unit = warp.operation()->timing.unit;
  }

  bool await_phases(const SubCore::Candidate& candidate) {
    Warp& warp = warps_[candidate.warp];
    const Phases& phases = places_[slots_[candidate.slot].place].phases;
    std::erase_if(warp.duties().awaited, [&](std::uint32_t phase) {
      const Wait* const end = phases.end_of(phase);
      if (end != nullptr) warp.hold(*end);
      return end != nullptr;
    });
    const bool is_known = warp.duties().awaited.empty();
    blocked_[candidate.warp] = is_known ? Blocked::kNo : Blocked::kByPhase;
    return is_known;
  }

  void issue(SubCore& core) {
    SubCore::Candidate& candidate = core.candidates[core.next];
    Warp& warp = warps_[candidate.warp];
    const std::uint32_t slot_index = candidate.slot;
    Slot& slot = slots_[slot_index];
    Sm& sm = sms_[core.sm];
    const Operation& operation = *warp.operation();
    const Cycles now = core.next_issue;
    if (log_ != nullptr) log_stall(core, candidate);
    ++result_.steps[slot.of_class];
    const Cycles started = core.occupy(warp.wait(), operation, sm.units);
    core.hold_port(operation);
    if (operation.shuffles) sm.shuffling += operation.timing.interval * core.share_of_sm;
    if (operation.bank_reads != BankReads{}) core.read_registers(operation);
    Pipelines::Outcome outcome;
    if (operation.async >= Async::kBulk || !warp.duties().events.empty()) [[unlikely]] {
      Place& place = places_[slot.place];
      outcome =
          pipelines_.issue({warp, core, place.phases, now, !program_.plan(place.of_class).empty()});
    }
    warp.issue({now, started}, sm.memory, sm.busy);
    warp.hold(outcome.hold);
    if (operation.retry_turn > Cycles{}) [[unlikely]]
      warp.hold(slot.take_retry_turn(now, operation.retry_turn));
    if (const Operation* const next = warp.operation();
        sm.instructions.may_miss() && next != nullptr && next->line != operation.line)
      warp.hold(sm.instructions.go(operation.line, next->line, now));
    if (warp.operation() == nullptr) {
      if (log_ != nullptr) log_->end(candidate.warp, warp.wait());
      core.remove_chosen();
      end_warp(slot, warp.wait());
    } else if (operation.action == Action::kBarrier && !outcome.waits) {
      candidate.ready = kForever;
      blocked_[candidate.warp] = Blocked::kAtBarrier;
      ++slot.at_barrier;
    } else {
      offer(candidate);
    }
    // Warps that have ended count as arrived, so no barrier waits for ever.
    if (slot.at_barrier > 0 && slot.at_barrier == slot.running) release(slot_index, now);
    if (outcome.ends_phase) wake();
    core.choose();
  }

  /// A warp that is ready waits for its unit, or else for its turn to issue.
  void log_stall(const SubCore& core, const SubCore::Candidate& next) {
    const Warp& warp = warps_[next.warp];
    const bool unit_busy = core.unit_free_at[next.unit] > warp.wait().until;
    log_->issue(next.warp, *warp.operation(), warp.wait(),
                {core.next_issue, unit_busy ? warp.operation()->unit_cause : Cause::kIssue});
  }

  void release(std::uint32_t slot, Cycles now) {
    slots_[slot].at_barrier = 0;
    for (SubCore& core : sub_cores_) {
      for (SubCore::Candidate& candidate : core.candidates) {
        if (candidate.slot != slot) continue;
        blocked_[candidate.warp] = Blocked::kNo;
        warps_[candidate.warp].hold({now + barrier_latency_, Cause::kBarrier});
        offer(candidate);
      }
      core.choose();
    }
  }

  /// A phase has had its last arrival.
  void wake() {
    for (SubCore& core : sub_cores_) {
      for (SubCore::Candidate& candidate : core.candidates) {
        if (blocked_[candidate.warp] == Blocked::kByPhase) offer(candidate);
      }
      core.choose();
    }
  }

  /// The events of a run that ended never wait for each other in a circle. Those of a damaged trace
  /// may, and then one warp goes on. Returns false if no warp is left.
  bool give_up_a_wait() {
    for (SubCore& core : sub_cores_) {
      for (SubCore::Candidate& candidate : core.candidates) {
        if (blocked_[candidate.warp] != Blocked::kByPhase) continue;
        blocked_[candidate.warp] = Blocked::kNo;
        warps_[candidate.warp].duties().awaited.clear();
        offer(candidate);
        core.choose();
        return true;
      }
    }
    return false;
  }

  void end_warp(Slot& slot, const Wait& end) {
    Place& place = places_[slot.place];
    result_.time.warp_cycles += (end.until - place.start) * ratio(1, sms_.size());
    place.free_at.at_least(end);
    --slot.running;
    if (--place.running > 0) return;
    end_place(place);
    plan_start();
  }

  void end_place(Place& place) {
    end_.at_least(place.free_at);
    place.taken = false;
    place.free_at.until += gpu_.launch.block_latency;
    place.free_at.cause = Cause::kBlockLaunch;
  }

  SmRun finish() {
    SmTime& time = result_.time;
    const SubCore& last = *std::ranges::max_element(sub_cores_, {}, &SubCore::free_at);
    time.cycles = std::max(end_.until, last.free_at);
    time.stack = last.stack;
    end_.charge(time.cycles - last.free_at, time.stack);
    const auto at_least = [&](Cause cause, Cycles busy) {
      time.busy[cause] = std::max(time.busy[cause], busy);
    };
    for (Sm& sm : sms_) sm.busy[Cause::kSharedBandwidth] += sm.operand_reads;
    // The unit for loads and stores serves L1 and shared memory, and goes by the heavier user's
    // name.
    auto causes = kUnitCause;
    const Sm& first = sms_.front();
    if (first.busy[Cause::kSharedBandwidth] + first.shuffling > first.busy[Cause::kL1Bandwidth])
      causes[Unit::kMemory] = Cause::kSharedBandwidth;
    for (const Sm& sm : sms_) {
      for (const Cause cause : members<Cause>()) at_least(cause, sm.busy[cause]);
      for (const Unit unit : members<Unit>()) at_least(causes[unit], sm.units.busy[unit]);
    }
    // One SM may fetch for all.
    for (const Queue& queue : kQueues) {
      time.busy[queue.cause] = {};
      for (const Sm& sm : sms_)
        time.busy[queue.cause] += sm.busy[queue.cause] * ratio(1, sms_.size());
    }
    for (const SubCore& core : sub_cores_) {
      for (const Unit unit : members<Unit>()) at_least(causes[unit], core.units.busy[unit]);
      at_least(Cause::kIssue, core.stack[Cause::kIssue]);
    }
    return std::move(result_);
  }

  const SmJob& job_;
  const Program& program_;
  const Profile& profile_;
  const Gpu& gpu_;
  StallLog* log_;
  Cycles barrier_latency_ = gpu_.isa.at("barrier").latency;
  std::vector<Sm> sms_;  // by rank
  Pipelines pipelines_;
  std::vector<SubCore> sub_cores_;  // of one SM after another
  std::vector<Place> places_;
  std::vector<Slot> slots_;  // by place, and then by rank
  std::vector<Warp> warps_;  // by slot
  std::vector<Blocked> blocked_;
  std::size_t warps_per_slot_ = 1;
  Cycles spacing_;
  Cycles dispatcher_free_at_;
  Wait next_start_;
  std::size_t next_place_ = 0;
  std::size_t started_ = 0;
  std::uint64_t warps_started_ = 0;
  Wait end_;
  SmRun result_;
};

/// Warps with events run as they were recorded, since a longer or shorter path would part arrivals
/// from their waits. The time is then stretched to that of the class's mean.
double stretch_of(const SmJob& job, const Program& program, const Profile& profile) {
  double sum = 0;
  for (const std::uint16_t of_class : job.blocks)
    sum += program.plan(of_class).empty() ? 1 : profile.classes[of_class].scale;
  return ratio(sum, job.blocks.size());
}

}  // namespace

void SmTime::add(const SmTime& other, double times) {
  cycles += other.cycles * times;
  warp_cycles += other.warp_cycles * times;
  for (const Cause cause : members<Cause>()) {
    stack[cause] += other.stack[cause] * times;
    busy[cause] += other.busy[cause] * times;
  }
}

SmRun time_sm(const SmJob& job, const Program& program, const Profile& profile, const Gpu& gpu,
              StallLog* log) {
  SmRun run = SmTimer(job, program, profile, gpu, log).run();
  const double stretch = stretch_of(job, program, profile);
  const SmTime timed = std::exchange(run.time, {});
  run.time.add(timed, stretch);
  for (Progress& start : run.starts) start.time = start.time * stretch;
  return run;
}

}  // namespace ppt

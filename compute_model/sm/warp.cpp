#include "compute_model/sm/warp.hpp"

#include <utility>

#include "core/support/fibonacci_hash.hpp"

namespace ppt {
namespace {

/// A warp's draws advance by `kGoldenStep`, so that each level's share is met over few accesses.
/// Warps start apart by this other irrational step, the fraction of the square root of two.
constexpr std::uint64_t kRootOfTwo = 0x6A09E667F3BCC909;
/// From Volta on, which is all code that comes with the compiler's schedule.
constexpr std::uint64_t kInstructionBytes = 16;

Cause cause_of_stall(Action action) {
  switch (action) {
    case Action::kBranch:
    case Action::kExit: return Cause::kBranch;
    case Action::kBarrier:
    case Action::kArrive:
    case Action::kAwait:
    case Action::kFence: return Cause::kBarrier;
    default: return Cause::kDependence;
  }
}

double fraction(std::uint64_t draw) { return static_cast<double>(draw >> 11U) * 0x1p-53; }

}  // namespace

void Warp::start(WarpFeed feed, const Program& program, const Wait& start, std::uint64_t seed,
                 Wave wave) {
  feed_ = std::move(feed);
  wait_ = start;
  in_flight_ = least_access_ = {};
  for (AsyncGroups& groups : async_.values) groups.clear();
  wave_ = wave;
  draw_ = seed * kRootOfTwo;
  scheduled_ = program.scheduled();
  if (scheduled_) {
    stalls_.start(program.registers());
    scoreboards_.clear();
    operation_ = feed_.next();
    return;
  }
  // What the slot's last warp left is in the past, so the registers need no clearing.
  registers_.resize(program.registers());
  fetch();
}

void Warp::fetch() {
  while ((operation_ = feed_.next()) != nullptr) {
    Wait operands;
    for (const Register one : operation_->reads) operands.at_least(registers_[one]);
    if (operation_->issues) {
      wait_.at_least(operands);
      return;
    }
    for (const Register one : operation_->writes) registers_[one] = operands;
  }
  wait_.at_least(in_flight_);
}

/// Misses come together: in a loop's first pass, or in the warp that gets to some data first. So
/// the accesses of one pass share a draw.
void Warp::redraw_after(Action action) {
  if (action == Action::kBranch || action == Action::kBarrier) draw_ += kGoldenStep;
}

double Warp::draw_for_copy() { return fraction(draw_ += kGoldenStep); }

Wait Warp::after_unit(IssueTime time, Cycles latency) const {
  const Unit unit = operation_->timing.unit;
  return {time.started + latency,
          unit == Unit::kConstant ? Cause::kConstantCache : Cause::kDependence,
          operation_->unit_cause, static_cast<float>((time.started - time.issued).value)};
}

Wait Warp::access_memory(IssueTime time, MemoryPath& memory, CycleStack& busy) {
  const Action action = operation_->action;
  if (operation_->memory.pooled) draw_ += kGoldenStep;  // the misses may be another instruction's
  Wait done = memory.access(operation_->memory,
                            {.time = time.started,
                             .draw = fraction(draw_),
                             .returns_data = action != Action::kStore && action != Action::kReduce,
                             .wave = wave_},
                            busy);
  done.queued += static_cast<float>((time.started - time.issued).value);
  done.until += operation_->timing.latency;  // only the texture unit has one of its own
  done.at_least(least_access_);
  in_flight_.at_least(done);
  if (action == Action::kAsyncCopy) async_[Async::kCopies].add(done);
  return done;
}

void Warp::use_groups(const Operation& operation) {
  AsyncGroups& groups = async_[operation.async];
  const bool waits = operation.action == Action::kAsyncWait;
  // Other tracers do not show which product closes a group.
  if (operation.action == Action::kAsyncCommit ||
      (waits && operation.async == Async::kProducts && groups.has_open_work()))
    groups.commit();
  if (waits) hold(groups.all_but(operation.groups_left));
}

void Warp::issue_by_registers(IssueTime time, MemoryPath& memory, CycleStack& busy) {
  const Operation& operation = *operation_;
  redraw_after(operation.action);
  const Cycles after = time.started + operation.timing.latency;
  const Wait result = operation.accesses_memory ? access_memory(time, memory, busy)
                                                : after_unit(time, operation.timing.latency);
  for (const Register one : operation.writes) registers_[one].at_least(result);
  wait_ = {time.issued + Cycles{1}, Cause::kIssue};
  switch (operation.action) {
    case Action::kBranch:
    case Action::kExit: hold({after, Cause::kBranch}); break;
    case Action::kFence:
      hold(in_flight_);
      hold({after, Cause::kBarrier});
      break;
    case Action::kAsyncCommit:
    case Action::kAsyncWait: use_groups(operation); break;
    default: break;
  }
  fetch();
}

void Warp::use_scoreboards(IssueTime time, MemoryPath& memory, CycleStack& busy) {
  const Operation& operation = *operation_;
  Wait read = after_unit(time, {});
  Wait result = after_unit(time, operation.timing.latency);
  if (operation.accesses_memory) {
    read.at_least(memory.turn(operation.memory, time.started));
    result = access_memory(time, memory, busy);
  }
  read.until += operation.read_latency;
  if (operation.async == Async::kProducts) {
    use_groups(operation);
  } else if (operation.action == Action::kAsyncCommit) {
    result.at_least(async_[operation.async].all());
    // A bulk copy reads its source to its very end.
    if (operation.async == Async::kBulk) read.at_least(result);
  }
  const auto raise = [&](unsigned board, const Wait& done) {
    scoreboards_.raise(board, done);
    if ((operation.counted >> board & 1U) != 0) scoreboards_.count(board);
  };
  if (operation.action == Action::kAsyncWait && operation.async == Async::kCopies) {
    hold(scoreboards_.at_most(operation.schedule.read_scoreboard, operation.groups_left));
  } else {
    raise(operation.schedule.read_scoreboard, read);
  }
  raise(operation.schedule.write_scoreboard, result);
}

void Warp::issue_by_schedule(IssueTime time, MemoryPath& memory, CycleStack& busy) {
  const Operation& operation = *operation_;
  const Cause cause = cause_of_stall(operation.action);
  redraw_after(operation.action);
  wait_ = {};
  use_scoreboards(time, memory, busy);
  operation_ = feed_.next();
  if (operation_ == nullptr || operation.action == Action::kFence) hold(in_flight_);
  // A branch that is not taken costs only its stall count.
  const bool jumps = operation_ == nullptr || operation_->pc != operation.pc + kInstructionBytes;
  if (operation.action == Action::kFence || (cause == Cause::kBranch && jumps))
    hold({time.started + operation.timing.latency, cause});
  if (operation_ == nullptr) {
    hold({time.issued + Cycles{1}, Cause::kIssue});
    return;
  }
  hold({stalls_.after(operation, time.issued, time.started, *operation_), cause});
  hold(scoreboards_.down(operation_->schedule.waits));
}

void Warp::issue_and_pause(IssueTime time, MemoryPath& memory, CycleStack& busy) {
  Cycles pause = feed_.pauses().take_due();
  scheduled_ ? issue_by_schedule(time, memory, busy) : issue_by_registers(time, memory, busy);
  if (operation_ == nullptr) pause += feed_.pauses().take_rest();
  if (pause > Cycles{}) wait_ = {wait_.until + pause, Cause::kSleep};
}

}  // namespace ppt

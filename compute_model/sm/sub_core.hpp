#pragma once

#include <algorithm>
#include <bit>
#include <limits>

#include "compute_model/sm/product_queue.hpp"
#include "compute_model/sm/units.hpp"

namespace ppt {

inline constexpr Cycles kForever{std::numeric_limits<double>::infinity()};

/// The bits of times that are not negative have the same order, and compare in a single cycle.
inline std::int64_t ordered(Cycles time) { return std::bit_cast<std::int64_t>(time.value); }

/// A warp scheduler and its units. It issues `sm.issue_width` times a cycle, from the warp that
/// `sm.scheduler` prefers among those that can.
struct SubCore {
  struct Candidate {
    Cycles ready;  // `kForever` until it is known when its barrier opens
    Unit unit;
    std::uint16_t slot;  // of its block
    std::uint32_t warp;
  };

  SubCore(const Gpu& gpu, unsigned of_sm)
      : sm(of_sm),
        share_of_sm(1.0 / gpu.sm.sub_cores),
        policy(gpu.sm.scheduler),
        issue_slot{1.0 / gpu.sm.issue_width},
        banks(gpu.sm),
        products(gpu),
        lost_to_product(issue_slot *
                        (gpu.tensor.register_share / (1 - gpu.tensor.register_share))) {}

  unsigned sm;  // by its rank in the cluster
  double share_of_sm;
  WarpPolicy policy;
  Cycles issue_slot;
  std::vector<Candidate> candidates;  // oldest first
  Cycles free_at;
  EnumArray<Unit, Cycles> unit_free_at;  // when it, or its queue, takes another instruction
  UnitTimes units;
  RegisterBanks banks;
  ProductQueue products;
  Cycles lost_to_product;  // for each issue while a product has its sums in the registers
  CycleStack stack;
  Cycles next_issue = kForever;
  std::size_t next = 0;
  std::size_t latest = 0;    // the candidate that issued last
  bool latest_ended = true;  // then `latest` is the candidate that followed it

  /// Which warp is first is as good as random, so the search has no branch that depends on it.
  void choose() {
    std::int64_t earliest = ordered(kForever);
    std::size_t first = next;
    const std::int64_t now = ordered(free_at);
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const Candidate& candidate = candidates[i];
      const std::int64_t ready = std::max(ordered(candidate.ready), now);
      const std::int64_t time = std::max(ready, ordered(unit_free_at[candidate.unit]));
      first += (i - first) * static_cast<std::size_t>(time < earliest);
      earliest = std::min(earliest, time);
    }
    next = first;
    next_issue = {std::bit_cast<double>(earliest)};
    if (policy != WarpPolicy::kOldest) [[unlikely]]
      break_tie();
  }

  /// `choose` has found the oldest of the warps that can issue first. This may prefer another.
  [[gnu::noinline]] void break_tie() {
    if (next_issue == kForever) return;
    const auto can_issue = [&](std::size_t i) {
      return std::max(candidates[i].ready, unit_free_at[candidates[i].unit]) <= next_issue;
    };
    if (policy == WarpPolicy::kGreedyThenOldest) {
      if (!latest_ended && can_issue(latest)) next = latest;
      return;
    }
    // If no warp after the latest can issue, the turn comes round to the oldest that can.
    for (std::size_t i = latest_ended ? latest : latest + 1; i < candidates.size(); ++i) {
      if (!can_issue(i)) continue;
      next = i;
      return;
    }
  }

  /// The chosen warp has issued its last instruction.
  void remove_chosen() {
    candidates.erase(candidates.begin() + static_cast<std::ptrdiff_t>(next));
    latest_ended = true;
  }

  /// Charges the idle time before the chosen warp issues, and takes the unit. Returns when
  /// that starts on the instruction.
  Cycles occupy(const Wait& wait, const Operation& operation, UnitTimes& shared_units) {
    const ClassTiming& timing = operation.timing;
    const Cycles ready = std::max(wait.until, free_at);
    wait.charge(ready - free_at, stack);
    stack[operation.unit_cause] += next_issue - ready;
    stack[Cause::kIssue] += issue_slot;
    free_at = next_issue + issue_slot;
    latest = next;
    latest_ended = false;
    if (timing.unit == Unit::kNone) return next_issue;
    if (next_issue < products.free_at() && timing.unit != Unit::kUniform) [[unlikely]] {
      free_at += lost_to_product;
      stack[Cause::kTensorPipe] += lost_to_product;
    }
    UnitTimes& owner = timing.shared ? shared_units : units;
    const Cycles start =
        owner.take(timing.unit, next_issue, timing.interval * (timing.shared ? share_of_sm : 1));
    unit_free_at[timing.unit] = owner.free_at[timing.unit] - (timing.interval * timing.queue);
    return start;
  }

  /// Call it after `occupy`. The time counts as a wait for the unit.
  void hold_port(const Operation& operation) {
    const Cycles held = operation.further_dispatch * issue_slot.value;
    stack[operation.unit_cause] += held;
    free_at += held;
  }

  /// Call it after `occupy`. A wait for the register file counts as one for the unit that it feeds.
  void read_registers(const Operation& operation) {
    const Cycles delay = banks.read(operation.bank_reads, next_issue);
    stack[operation.unit_cause] += delay;
    free_at += delay;
  }
};

}  // namespace ppt

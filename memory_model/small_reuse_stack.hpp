#pragma once

#include <cstring>
#include <memory_resource>

#include "memory_model/reuse_stack.hpp"

namespace ppt {

/// Gives the distances of a ReuseStack, faster and in less memory, where the horizon is a few
/// thousand lines. A GPU has an L1 of that size for each SM, and they all share the CPU's cache.
///
/// It holds exactly the lines within the horizon, each in a node that never moves. Uses are
/// numbered, and a line's next use marks the number dead. A distance is thus the count of live
/// numbers after the line's own, which a state keeps as its `head_place`.
class SmallReuseStack {
 public:
  SmallReuseStack(Distance horizon, std::pmr::memory_resource& memory);

  /// At most what the constructor allocates.
  static std::size_t bytes_for(Distance horizon);

  [[gnu::always_inline]] ReuseStack::Use use(Line line) {
    if (latest_->line == line) return {*latest_, 0};
    if (now_ == numbers_) renumber();
    if (streak_.is_on()) {
      const Node node = users_[streak_.end];
      if (states_[node].line == line && states_[node].head_place == streak_.end) {
        ++streak_.end;
        return reuse(node, streak_.distance);
      }
      end_streak();
    }
    Node node = links_[bucket_of(line)];
    while (states_[node].line != line) {
      if (node == kNoNode) return {bring_in(line), kNever};
      node = links_[node];
    }
    const std::uint32_t last = states_[node].head_place;
    const Distance distance = now_ - last - 1 - dead_after(last);
    kill(last, 1);
    const std::uint32_t in_order = (streak_.in_order + 1) * (last == streak_.end ? 1U : 0U);
    streak_ = {last + 1, last + 1, distance, in_order};
    return reuse(node, distance);
  }

  /// Uses lines for as long as they continue the present streak. It is a few values that a loop can
  /// keep in registers. The stack must not be used until it is given back to `catch_up`.
  class Follower {
   public:
    /// That of every line in the streak.
    [[nodiscard]] Distance distance() const { return distance_; }
    /// The state of `line`, before it is aged, if it is next in the streak. Otherwise null.
    [[nodiscard]] LineState* find(Line line) const {
      if (next_ == end_) return nullptr;
      LineState& state = states_[users_[next_]];
      return state.line == line && state.head_place == next_ ? &state : nullptr;
    }
    /// Uses the line that was found. The caller ages it.
    void use(LineState& state) {
      users_[next_ + lead_] = users_[next_];
      state.head_place = next_++ + lead_;
    }

   private:
    friend SmallReuseStack;
    LineState* states_ = nullptr;
    std::uint32_t* users_ = nullptr;
    std::uint32_t next_ = 0;
    std::uint32_t end_ = 0;
    std::uint32_t lead_ = 0;  // from a line's old number to its new one
    Distance distance_ = 0;
  };

  /// Follows only uses at distances below `capacity` that are their lines' first in `period`.
  [[gnu::always_inline]] Follower follow(Distance capacity, Period period) {
    Follower follower;
    follower.states_ = states_.data();
    follower.users_ = users_.data();
    follower.next_ = follower.end_ = streak_.end;
    follower.lead_ = now_ - streak_.end;
    follower.distance_ = streak_.distance;
    if (streak_.is_on() && streak_.distance < capacity && streak_.distance >= period.lines)
      follower.end_ += std::min(numbers_ - now_, streak_.distance - period.lines + 1);
    return follower;
  }
  [[gnu::always_inline]] void catch_up(const Follower& follower, Period& period) {
    const std::uint32_t uses = follower.next_ - streak_.end;
    if (uses == 0) return;
    streak_.end += uses;
    now_ += uses;
    period.lines += uses;
    latest_ = &states_[users_[now_ - 1]];
  }

  /// As those of a ReuseStack.
  [[gnu::always_inline]] void prefetch(Line line) const {
    __builtin_prefetch(&links_[bucket_of(line)]);
  }
  [[gnu::always_inline]] void prefetch_state(Line line) const {
    __builtin_prefetch(&states_[links_[bucket_of(line)]]);
  }

  [[nodiscard]] Distance horizon() const { return horizon_; }
  [[nodiscard]] std::size_t lines_held() const { return states_.size() - 1; }

 private:
  using Node = std::uint32_t;
  using Link = std::uint32_t;  // a place in `links_`
  static constexpr Node kNoNode = 0;
  static constexpr Line kNoLine{UINT64_MAX};  // which the state of `kNoNode` has
  static constexpr std::uint32_t kWord = 64;  // numbers per word of the bitmap
  static constexpr std::uint32_t kFan = 8;    // words in a group, and groups in a span
  static constexpr std::uint32_t kGroup = kFan * kWord;
  static constexpr std::uint32_t kSpan = kFan * kGroup;
  static constexpr std::uint32_t kNeighbours = 16;

  /// A loop uses lines again in the order of their numbers. They then all have the same distance,
  /// and their numbers can be marked dead together.
  struct Streak {
    std::uint32_t begin = 0;  ///< of the numbers that are not yet marked
    std::uint32_t end = 0;    ///< the number that would continue it
    Distance distance = 0;
    std::uint32_t in_order = 0;  ///< how many uses in a row have followed the one before

    /// Scattered accesses often have two lines in order by chance, and rarely three.
    [[nodiscard]] bool is_on() const { return in_order >= 2; }
  };

  /// Neighbouring lines have neighbouring buckets, so that a stream rarely misses the CPU's cache.
  [[nodiscard]] Link bucket_of(Line line) const {
    return first_bucket_ +
           static_cast<Link>((fibonacci_hash(raw(line) / kNeighbours) >> bucket_shift_) ^
                             (raw(line) % kNeighbours));
  }

  [[gnu::always_inline]] LineState& number(Node node) {
    LineState& state = states_[node];
    const std::uint32_t now = now_++;
    users_[now] = node;
    state.head_place = now;
    latest_ = &state;
    return state;
  }

  [[gnu::always_inline]] ReuseStack::Use reuse(Node node, Distance distance) {
    LineState& state = number(node);
    state.age(distance);
    return {state, distance};
  }

  /// Adds to the counters that precede number `at` in its fan, in a vector operation or two.
  template <class Counter>
  static void add_before(Counter* counters, std::uint32_t at, Counter amount) {
    using Vector [[gnu::vector_size(16)]] = Counter;
    constexpr auto kAll = static_cast<Counter>(-1);
    static constexpr std::array<Counter, std::size_t{2} * kFan> kChosen{kAll, kAll, kAll, kAll,
                                                                        kAll, kAll, kAll, kAll};
    Counter* const fan = counters + (at - (at % kFan));
    for (std::size_t i = 0; i < kFan; i += sizeof(Vector) / sizeof(Counter)) {
      Vector sum;
      Vector chosen;
      std::memcpy(&sum, fan + i, sizeof sum);
      std::memcpy(&chosen, &kChosen[kFan - (at % kFan) + i], sizeof chosen);
      sum += chosen & amount;
      std::memcpy(fan + i, &sum, sizeof sum);
    }
  }

  [[nodiscard]] std::uint32_t dead_after(std::uint32_t at) const {
    return static_cast<std::uint32_t>(std::popcount(dead_[at / kWord] >> (at % kWord))) +
           dead_after_word_[at / kWord] + dead_after_group_[at / kGroup];
  }

  /// Marks one or more numbers from `at` on dead. They must lie in one word.
  [[gnu::always_inline]] void kill(std::uint32_t at, std::uint32_t count) {
    std::uint16_t* const after_word = dead_after_word_.data();
    std::uint32_t* const after_group = dead_after_group_.data();
    dead_[at / kWord] |= UINT64_MAX >> (kWord - count) << (at % kWord);
    add_before(after_word, at / kWord, static_cast<std::uint16_t>(count));
    add_before(after_group, at / kGroup, count);
    for (std::uint32_t group = 0; group < at / kSpan * kFan; ++group) after_group[group] += count;
  }

  void end_streak();
  LineState& bring_in(Line line);
  Node evict();
  void renumber();

  Distance horizon_;
  std::uint32_t numbers_;  // how many there are to give out
  std::uint32_t now_ = 0;
  std::uint32_t oldest_ = 0;  // the numbers before it are dead, or their lines were evicted
  std::uint32_t bucket_shift_;
  Link first_bucket_;
  Streak streak_;
  LineState* latest_ = nullptr;
  // Each bucket is a list of nodes. These are the successor of each node, and then the first node
  // of each bucket.
  std::pmr::vector<Node> links_;
  std::pmr::vector<Link> links_to_;     // by node
  std::pmr::vector<LineState> states_;  // by node
  std::pmr::vector<Node> users_;        // by number
  std::pmr::vector<std::uint64_t> dead_;
  std::pmr::vector<std::uint16_t> dead_after_word_;  // within its group
  std::pmr::vector<std::uint32_t> dead_after_group_;
};

}  // namespace ppt

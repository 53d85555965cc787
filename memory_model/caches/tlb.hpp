#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <unordered_set>

#include "core/hardware/gpu.hpp"

namespace ppt {

/// The last level of the caches that translate addresses. Each entry covers one aligned range of
/// memory, and the oldest gives way.
class Tlb {
 public:
  explicit Tlb(const Gpu::Tlb& tlb)
      : shift_(std::countr_zero(tlb.entry_size.value / kLineBytes)),
        entries_(std::max<std::uint64_t>(tlb.reach / tlb.entry_size, 1)) {
    recent_.fill(kNone);
  }

  /// Returns whether the line's translation has to be fetched. Those that fill an empty TLB are
  /// taken to be there: earlier work left them, or the cost of an isolated launch includes them.
  bool misses(Line line) {
    const std::uint64_t range = raw(line) >> shift_;
    if (recent_[range % recent_.size()] == range) return false;
    return look_up(range);
  }

 private:
  static constexpr std::uint64_t kNone = UINT64_MAX;

  [[gnu::noinline]] bool look_up(std::uint64_t range) {
    recent_[range % recent_.size()] = range;
    if (!held_.insert(range).second) return false;
    oldest_first_.push_back(range);
    if (oldest_first_.size() <= entries_) return false;
    const std::uint64_t evicted = oldest_first_.front();
    oldest_first_.pop_front();
    held_.erase(evicted);
    if (std::uint64_t& slot = recent_[evicted % recent_.size()]; slot == evicted) slot = kNone;
    return true;
  }

  int shift_;
  std::uint64_t entries_;
  std::unordered_set<std::uint64_t> held_;
  std::deque<std::uint64_t> oldest_first_;
  // Some of `held_`, for speed. Their number is prime, since arrays lie powers of two apart.
  std::array<std::uint64_t, 61> recent_{};
};

}  // namespace ppt

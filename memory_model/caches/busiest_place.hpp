#pragma once

#include <algorithm>
#include <vector>

#include "core/support/fibonacci_hash.hpp"

namespace ppt {

/// Finds the busiest of many places in bounded space. Places that hash to one slot compete for it
/// as in the Boyer-Moore majority vote, so that the busiest of them ends up holding it.
class BusiestPlace {
 public:
  explicit BusiestPlace(std::uint32_t slots) : slots_(slots) {}

  /// Returns by how much the busiest place's count grew.
  std::uint64_t add(std::uint64_t place, unsigned operations) {
    if (holders_.empty()) holders_.resize(slots_);
    Holder& holder = holders_[hash_below(slots_, place)];
    if (holder.place != place) {
      holder.lead -= operations;
      if (holder.lead > 0) return 0;
      holder = {.place = place};
    }
    holder.lead += operations;
    holder.operations += operations;
    const std::uint64_t growth = holder.operations - std::min(holder.operations, most_);
    most_ += growth;
    return growth;
  }
  void clear() {
    holders_.clear();
    most_ = 0;
  }

 private:
  struct Holder {
    std::uint64_t place = 0;
    std::uint64_t operations = 0;
    std::int64_t lead = 0;
  };
  std::uint32_t slots_;
  std::vector<Holder> holders_;
  std::uint64_t most_ = 0;
};

}  // namespace ppt

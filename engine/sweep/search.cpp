#include "engine/sweep/search.hpp"

#include <algorithm>

namespace ppt {
namespace {

/// More rounds learn more from each result, and larger ones keep more ranks busy.
constexpr std::size_t kRounds = 20;
constexpr std::size_t kSmallestRound = 4;
/// A round gives up after this many tries for each design that it wants.
constexpr std::size_t kTriesPerDesign = 200;
/// So many of the fastest designs have children, which keeps several regions in play.
constexpr std::size_t kFastestParents = 16;

/// The designs that come nearest to meeting the conditions.
std::vector<std::size_t> nearest_misses(const std::vector<DesignFigures>& results,
                                        const std::vector<double>& excess) {
  std::vector<std::size_t> designs;
  for (std::size_t design = 0; design < results.size(); ++design) {
    if (excess[design] > 0) designs.push_back(design);
  }
  std::ranges::stable_sort(designs, {}, [&](std::size_t design) { return excess[design]; });
  designs.resize(std::min(designs.size(), kFastestParents));
  return designs;
}

}  // namespace

Search::Search(std::vector<Axis> axes, std::size_t budget, std::uint64_t seed,
               std::function<double(const Cell&)> excess_of)
    : axes_(std::move(axes)), budget_(budget), random_(seed), excess_of_(std::move(excess_of)) {}

Search::Cell Search::drawn() {
  Cell ranks;
  for (const Axis& axis : axes_)
    ranks.push_back(static_cast<std::uint32_t>(below(axis.rising.size())));
  return ranks;
}

/// Under a budget, one key can only grow if another shrinks. So several keys often change at once.
void Search::change(Cell& ranks) {
  do {
    const std::size_t axis = below(axes_.size());
    const std::size_t size = axes_[axis].rising.size();
    std::size_t step = 1;
    while (step < size && below(2) == 0) step += 1 + below(step);
    const std::size_t own = ranks[axis];
    const std::size_t moved =
        below(2) == 0 ? std::min(own + step, size - 1) : own - std::min(own, step);
    ranks[axis] = static_cast<std::uint32_t>(axes_[axis].is_ordered ? moved : below(size));
  } while (below(3) != 0);
}

Search::Cell Search::child_of(const Parents& parents) {
  Cell ranks = parents[below(parents.size())];
  if (below(4) == 0) {
    const Cell& other = parents[below(parents.size())];
    for (std::size_t axis = 0; axis < ranks.size(); ++axis) {
      if (below(2) == 0) ranks[axis] = other[axis];
    }
  }
  change(ranks);
  return ranks;
}

Search::Parents Search::cells_of(const std::vector<std::size_t>& designs) const {
  Parents cells(designs.size());
  std::ranges::transform(designs, cells.begin(),
                         [&](std::size_t design) { return chosen_[design]; });
  return cells;
}

void Search::note_try(double excess, const Cell& ranks) {
  nearest_.emplace(excess, ranks);
  if (nearest_.size() > kFastestParents) nearest_.erase(std::prev(nearest_.end()));
}

std::vector<Search::Cell> Search::next_round(const std::vector<DesignFigures>& results,
                                             const std::vector<double>& excess) {
  Parents fastest = cells_of(fastest_designs(results, kFastestParents));
  Parents front = cells_of(front_of(results));
  if (fastest.empty()) fastest = front = cells_of(nearest_misses(results, excess));
  const bool has_results = !fastest.empty();
  const std::size_t usual = std::max(budget_ / kRounds, kSmallestRound);
  const std::size_t wanted =
      std::min(chosen_.empty() ? 2 * usual : usual, budget_ - chosen_.size());
  std::vector<Cell> round;
  for (std::size_t tries = 0; round.size() < wanted && tries < kTriesPerDesign * wanted; ++tries) {
    // Where few cells meet the conditions, random draws give way to a descent towards those.
    if (!has_results && tries >= kTriesPerDesign * wanted / 4) {
      fastest.clear();
      for (const auto& entry : nearest_) fastest.push_back(entry.second);
      front = fastest;
    }
    // Half of a round goes after the fastest design, and most of the rest along the front.
    const std::size_t turn = below(16);
    const Cell ranks =
        fastest.empty() || turn == 0 ? drawn() : child_of(turn <= 8 ? fastest : front);
    if (!tried_.insert(ranks).second) continue;
    Cell cell;
    for (std::size_t axis = 0; axis < ranks.size(); ++axis)
      cell.push_back(axes_[axis].rising[ranks[axis]]);
    const double missed_by = excess_of_(cell);
    note_try(missed_by, ranks);
    if (missed_by > 0) continue;
    chosen_.push_back(ranks);
    round.push_back(std::move(cell));
  }
  return round;
}

}  // namespace ppt

#pragma once

#include <functional>
#include <map>
#include <random>
#include <set>

#include "analysis/sweep/design_figures.hpp"

namespace ppt {

/// Chooses which cells of a grid to predict, round by round. The first round is drawn at random.
/// Later ones change and cross the best designs so far. The choice depends only on the seed and on
/// the results.
class Search {
 public:
  /// A place on each axis.
  using Cell = std::vector<std::uint32_t>;

  struct Axis {
    std::vector<std::uint32_t> rising;  ///< its places, in the order of their values
    bool is_ordered = false;            ///< whether neighbours in that order are alike
  };

  /// `excess_of` says how far a cell is from meeting the conditions on its hardware. One that
  /// misses them costs nothing of the `budget`, which counts predicted designs.
  Search(std::vector<Axis> axes, std::size_t budget, std::uint64_t seed,
         std::function<double(const Cell&)> excess_of);

  /// Takes the results of all cells so far, in their order, and how far each is from meeting the
  /// conditions. Returns no cell once the budget is spent, or no new one can be found.
  std::vector<Cell> next_round(const std::vector<DesignFigures>& results,
                               const std::vector<double>& excess);

 private:
  /// Designs to start from.
  using Parents = std::vector<Cell>;

  std::size_t below(std::size_t end) { return random_() % end; }
  Cell drawn();
  Cell child_of(const Parents& parents);
  [[nodiscard]] Parents cells_of(const std::vector<std::size_t>& designs) const;
  void note_try(double excess, const Cell& ranks);
  void change(Cell& ranks);

  std::vector<Axis> axes_;
  std::size_t budget_;
  std::mt19937_64 random_;  // The standard fixes its output, but not that of any distribution.
  std::function<double(const Cell&)> excess_of_;
  // These hold ranks in `Axis::rising`, and not places.
  std::set<Cell> tried_;
  std::vector<Cell> chosen_;
  std::multimap<double, Cell> nearest_;  // the tries that came nearest to those conditions
};

}  // namespace ppt

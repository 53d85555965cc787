#pragma once

#include "engine/sweep/store.hpp"

namespace ppt {

/// Sums up the stored results by design, and holds them against the plan's conditions.
class Study {
 public:
  Study(const SweepTasks& tasks, const SweepStore& store);

  /// Throws if the baseline has no time.
  void set_baseline(const SweepSpace& space, const SweepTotals& totals);

  /// Takes in the designs that were added since the last call. All their tasks must be done.
  void catch_up();
  [[nodiscard]] std::vector<DesignFigures> figures() const { return figures_of(totals_); }
  /// By design, how far it is from meeting the conditions.
  [[nodiscard]] const std::vector<double>& excess() const { return excess_; }

  /// Gives in order each point that no condition rules out.
  [[nodiscard]] SweepTotals read(const std::function<void(const SweepPoint&)>& on_point) const;

 private:
  void add_figures(std::size_t design);
  void judge(std::size_t design);

  const SweepTasks& tasks_;
  const SweepStore& store_;
  SweepTotals totals_;
  std::vector<double> excess_;
};

}  // namespace ppt

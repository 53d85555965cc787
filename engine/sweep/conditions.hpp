#pragma once

#include "analysis/sweep/design_figures.hpp"
#include "core/hardware/gpu.hpp"
#include "engine/sweep/expression.hpp"

namespace ppt {

/// What `--where` asks of a design.
class Conditions {
 public:
  /// Throws for a text that is no condition.
  explicit Conditions(const std::vector<Setting>& texts);

  /// Throws unless every condition has known names, and units that fit, on this GPU.
  void check(const Gpu& gpu) const;

  [[nodiscard]] bool need_prediction() const { return !on_results_.empty(); }
  [[nodiscard]] bool need_baseline() const;

  /// How far the GPU is from meeting those conditions that need no prediction; 0 if it does.
  [[nodiscard]] double excess_of(const Gpu& gpu) const;
  /// The same for the other conditions, on a predicted design.
  [[nodiscard]] double excess_of(const Gpu& gpu, const DesignFigures& figures) const;

 private:
  struct Condition {
    Setting text;
    Expression expression;
  };

  static double excess_in(const std::vector<Condition>& conditions, const Gpu& gpu,
                          const DesignFigures& figures);

  std::vector<Condition> on_hardware_;
  std::vector<Condition> on_results_;
};

}  // namespace ppt

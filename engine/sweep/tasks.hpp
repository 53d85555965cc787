#pragma once

#include "engine/sweep/designs.hpp"

namespace ppt {

/// A unit of a sweep: the kernels that are profiled together. That is one kernel, or under
/// `--launch stream` all of an application's.
struct KernelSet {
  std::size_t app = 0;
  App kernels;
  std::size_t rows = 0;  ///< for each design
  std::uint64_t cost = 0;
};

/// A plan as tasks, each of which is one unit on one design. Every member of a team derives the
/// same tasks.
struct SweepTasks {
  /// Checks the whole plan.
  explicit SweepTasks(const Plan& plan);

  [[nodiscard]] std::size_t size() const { return units.size() * designs.capacity(); }
  [[nodiscard]] std::size_t task(std::size_t unit, std::size_t position) const {
    return (unit * designs.capacity()) + position;
  }
  [[nodiscard]] std::size_t unit_of(std::size_t task) const { return task / designs.capacity(); }
  [[nodiscard]] std::size_t position_of(std::size_t task) const {
    return task % designs.capacity();
  }
  /// Tasks of the same group share a profile.
  [[nodiscard]] std::size_t group_of(std::size_t task) const {
    return (unit_of(task) * designs.capacity()) + designs.group_at(position_of(task));
  }
  [[nodiscard]] Gpu gpu_of(std::size_t task) const {
    return designs.gpu(designs.design_at(position_of(task)));
  }

  Designs designs;
  std::vector<KernelSet> units;                    ///< by application, in launch order
  PredictOptions options;                          ///< for a unit
  std::size_t rows = 0;                            ///< if every design is possible
  std::vector<std::vector<std::string>> warnings;  ///< by application
};

/// A task's result.
struct TaskResult {
  struct Warning {
    std::optional<unsigned> kernel;  ///< none if it is about all the rows
    std::string text;
  };

  std::vector<SweepRow> rows;
  std::vector<Warning> warnings;
  bool is_ruled_out = false;  ///< by a condition on the hardware, so that nothing was predicted
  double area_mm2 = NAN;
  double energy_j = 0;
  TimeByCause causes{};  // NOLINT(readability-redundant-member-init)

  [[nodiscard]] std::string encode() const;
  static TaskResult decode(std::string_view bytes);
};

}  // namespace ppt

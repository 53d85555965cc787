#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/cause.hpp"
#include "core/launch.hpp"

// A design is a GPU with a value for each varied key, and a point is an application on a design.
namespace ppt {

struct SweepKey {
  std::string name;
  std::vector<std::string> values;  ///< as typed; an empty one leaves the key as it is
  /// The values as numbers in `unit`. It is empty unless all are amounts of one kind.
  std::vector<double> amounts;
  std::string unit;    ///< such as "bytes"; empty for plain numbers
  bool drawn = false;  ///< the designs are a random sample of the grid that it spans

  [[nodiscard]] bool is_duration() const {
    return unit == "ns" || unit == "cycles" || name.starts_with("isa.");
  }
};

/// All the points of a sweep.
struct SweepSpace {
  std::vector<std::string> apps;
  std::vector<std::string> gpus;
  std::vector<SweepKey> keys;
  std::vector<std::uint16_t> choices;  ///< for each design: its GPU, then each key's value
  Granularity granularity = Granularity::kSampledWaves;
  LaunchMode launch = LaunchMode::kIsolated;
  std::vector<std::string> derived_keys{};  // NOLINT(readability-redundant-member-init)
  std::vector<std::string> conditions{};    // NOLINT(readability-redundant-member-init)
  /// Of a search, the size of its grid. Its designs are then those that it has chosen so far.
  std::optional<double> searched = std::nullopt;

  [[nodiscard]] std::size_t designs() const { return choices.size() / (keys.size() + 1); }
  [[nodiscard]] std::size_t points() const { return apps.size() * designs(); }
  /// A point's number in the results.
  [[nodiscard]] std::size_t number_of(std::size_t app, std::size_t design) const {
    return (app * designs()) + design + 1;
  }
  [[nodiscard]] std::size_t gpu_of(std::size_t design) const {
    return choices[design * (keys.size() + 1)];
  }
  [[nodiscard]] std::size_t choice(std::size_t design, std::size_t key) const {
    return choices[(design * (keys.size() + 1)) + 1 + key];
  }
  [[nodiscard]] const std::string& value(std::size_t design, std::size_t key) const {
    return keys[key].values[choice(design, key)];
  }
};

struct SweepRow {
  std::optional<unsigned> kernel;  ///< none if the design is impossible
  std::string error;               ///< if not empty, there are no figures
  double time_us = 0;              ///< with its gap, but without what earlier kernels overlap
  std::string cells;               ///< its figures, rendered where they were predicted
};

struct SweepPoint {
  std::size_t app = 0;
  std::size_t design = 0;
  std::vector<SweepRow> rows;
  bool is_first = false;  ///< of those that no condition rules out
};

/// The figures of some designs.
struct SweepFigures {
  /// By application, then by design. They are NaN if any row of the point has an error, and where a
  /// condition rules the design out.
  std::vector<std::vector<double>> time_us;
  std::vector<std::vector<double>> energy_j;
  std::vector<double> area_mm2;  ///< by design; NaN if it is impossible
};

/// What the time of some kernels goes to.
struct TimeByCause {
  EnumArray<Cause, double> stack_us;    ///< their cycle stacks
  EnumArray<Cause, double> limited_us;  ///< their whole times, by their bottlenecks
};

/// One of the few designs that the page explains.
struct ShownDesign {
  std::size_t design = 0;
  std::vector<TimeByCause> by_app;
};

/// What is kept of a whole sweep.
struct SweepTotals : SweepFigures {
  std::vector<bool> is_ruled_out;  ///< by design
  /// By design, the values of the derived keys. They are empty for an impossible design.
  std::vector<std::vector<std::string>> derived_values;
  std::string baseline_name;
  std::optional<SweepFigures> baseline;  ///< as a single design
  std::vector<ShownDesign> shown;        ///< fastest first
  std::size_t failed_points = 0;
  std::string first_failure;  ///< it names its point
  /// The errors of kernels that failed on every design, which points to a fault in the input.
  std::vector<std::string> errors;
  std::vector<std::string> warnings;  ///< each names its points and kernels
};

}  // namespace ppt

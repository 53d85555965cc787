#pragma once

#include "engine/predict.hpp"

namespace ppt {

/// A sweep as its user describes it; docs/sweeps.md has the file's format.
struct Plan {
  struct Application {
    std::string label;
    std::filesystem::path folder;
    /// A program and its arguments. The caller must trace it and put the trace in `folder`, which
    /// until then is where the program is to run.
    std::vector<std::string> program{};  // NOLINT(readability-redundant-member-init)
    bool samples_program = false;        ///< as `--sample` does
  };
  struct BaseGpu {
    std::string label;
    std::string name_or_path;
    std::vector<Setting> changes;
  };
  struct Axis {
    std::string key;
    std::string place;
    std::vector<std::string> values;
  };

  std::vector<Application> apps;
  std::vector<BaseGpu> gpus;
  std::vector<Setting> fixed;                ///< laid over every GPU; some may be formulas
  std::vector<std::vector<Setting>> listed;  ///< each is combined with the whole grid or sample
  std::vector<Axis> axes;                    ///< of the grid
  std::optional<std::uint64_t> samples;      ///< to draw from the grid
  std::optional<std::uint64_t> search;       ///< the most designs that a search may predict
  std::uint64_t seed = 1;
  std::optional<BaseGpu> baseline;  ///< if its label is that of one of `gpus`, it is that one
  std::vector<Setting> conditions;
  PredictOptions options;  ///< its callbacks are not used
  std::optional<Isa> isa;

  /// Sets granularity, launch, kernels, isa, strict, samples, search or seed.
  void set_option(const Setting& option);
  /// Adds an axis from a list such as "20MiB,40MiB" or "64:160:8". It replaces an axis of the same
  /// key.
  void vary(const Setting& values);
};

/// Puts the setting in the highest layer, as `--set` does.
void lay_over(Settings& settings, Setting setting);

/// Paths in the plan are relative to `folder`. Messages call the text `name`.
Plan parse_plan(const std::string& text, const std::string& name,
                const std::filesystem::path& folder);
Plan read_plan(const std::filesystem::path& file);

}  // namespace ppt

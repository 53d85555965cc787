#pragma once

#include "core/hardware/gpu.hpp"
#include "engine/sweep/expression.hpp"

namespace ppt {

/// The GPU with its defaults and scaled rates, even if its keys clash.
Gpu unchecked_gpu(const std::string& name_or_path, const Settings& settings);

/// The value of one of the GPU's keys. Throws if there is no such key, or if it is no amount.
Quantity value_of_key(const Gpu& gpu, const std::string& key);

/// The keys that a plan derives from others, as in `l2.bandwidth: sms * 35 B/cycle`.
class Formulas {
 public:
  /// Takes those settings that are formulas. Throws if some depend on each other.
  explicit Formulas(const std::vector<Setting>& settings);

  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] bool derives(const std::string& key) const;
  /// Throws unless every formula has known names, and the unit of its key, on this GPU.
  void check(const Gpu& gpu) const;
  /// Lays each formula's value over the settings of a GPU.
  void apply(const std::string& name_or_path, Settings& settings) const;

 private:
  struct Formula {
    Setting setting;
    Expression expression;
  };

  std::vector<Formula> formulas_;  // each after those that it reads
};

}  // namespace ppt

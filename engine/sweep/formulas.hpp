#pragma once

#include "core/hardware/gpu.hpp"
#include "engine/sweep/expression.hpp"

namespace ppt {

/// The value of one of the GPU's keys. Throws if there is no such key, or if it is no amount.
Quantity value_of_key(const Gpu& gpu, const std::string& key);

/// The keys that a plan derives from others, as in `l2.bandwidth: sms * 35 B/cycle`.
class Formulas {
 public:
  /// Takes those settings that are formulas. Throws if some depend on each other.
  explicit Formulas(const std::vector<Setting>& settings);

  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] bool derives(const std::string& key) const;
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

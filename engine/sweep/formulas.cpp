#include "engine/sweep/formulas.hpp"

#include <algorithm>

#include "core/hardware/design_units.hpp"
#include "core/hardware/gpu_keys.hpp"
#include "core/support/text.hpp"
#include "engine/sweep/plan.hpp"

namespace ppt {
namespace {

/// A lone name is a formula only if it is a key, since `greedy` is a value.
std::optional<Expression> formula_in(const Setting& setting) try {
  for (const char* const free_text : {"description", "calibrated_on", "architecture"}) {
    if (setting.key == free_text) return std::nullopt;
  }
  std::optional<Expression> expression = Expression::parse(setting.text);
  if (!expression) return std::nullopt;
  if (expression->is_condition()) throw Error("found a comparison, expected a value");
  const bool is_key = std::ranges::count(gpu_keys(), lower_case(trim(setting.text))) > 0;
  return is_key || !expression->is_lone_term() ? expression : std::nullopt;
} catch (const Error& error) {
  throw setting.error(error.what());
}

std::optional<Quantity> value_in_isa_table(const Gpu& gpu, const std::string& key) {
  for (const auto& [name, timing] : gpu.isa) {
    if (key == "isa." + name + ".latency") return Quantity{timing.latency.value, {}};
    if (key == "isa." + name + ".interval") return Quantity{timing.interval.value, {}};
  }
  return std::nullopt;
}

Expression::Scope keys_of(const Gpu& gpu) {
  return {[&gpu](const std::string& key) { return value_of_key(gpu, key); }, gpu.clock};
}

}  // namespace

Gpu unchecked_gpu(const std::string& name_or_path, const Settings& settings) {
  Gpu gpu;
  gpu.settings = settings;
  scale_by_units(gpu.settings);
  read_keys(gpu, name_or_path);
  gpu.isa = load_isa_table(gpu.settings.at("architecture"), gpu.settings);
  return gpu;
}

Quantity value_of_key(const Gpu& gpu, const std::string& key) {
  if (key.starts_with("isa.")) {
    if (const std::optional<Quantity> value = value_in_isa_table(gpu, key)) return *value;
  }
  const auto setting = gpu.settings.find(key);
  if (setting == gpu.settings.end())
    throw Error("unknown name " + quote(key) + suggestion(key, gpu_keys()));
  const std::optional<Expression> amount = Expression::parse(setting->second.text);
  if (!amount || !amount->names().empty())
    throw Error(key + " is " + quote(setting->second.text) + ", which is no amount");
  return amount->value({{}, gpu.clock});
}

Formulas::Formulas(const std::vector<Setting>& settings) {
  std::vector<Formula> waiting;
  for (const Setting& setting : settings) {
    if (auto expression = formula_in(setting)) waiting.push_back({setting, std::move(*expression)});
  }
  // A formula that names its own key reads the value that the GPU would otherwise have.
  const auto is_ready = [&](const Formula& formula) {
    const std::vector<std::string> names = formula.expression.names();
    return std::ranges::none_of(waiting, [&](const Formula& other) {
      const auto changes = [&](const std::string& name) {
        return name == other.setting.key || scales(other.setting.key, name);
      };
      return &other != &formula && std::ranges::any_of(names, changes);
    });
  };
  while (!waiting.empty()) {
    const auto ready = std::ranges::find_if(waiting, is_ready);
    if (ready == waiting.end())
      throw waiting.front().setting.error("the formulas depend on each other in a circle");
    formulas_.push_back(std::move(*ready));
    waiting.erase(ready);
  }
}

std::vector<std::string> Formulas::keys() const {
  std::vector<std::string> keys(formulas_.size());
  std::ranges::transform(formulas_, keys.begin(),
                         [](const Formula& one) { return one.setting.key; });
  return keys;
}

bool Formulas::derives(const std::string& key) const { return std::ranges::count(keys(), key) > 0; }

void Formulas::check(const Gpu& gpu) const {
  for (const auto& [setting, expression] : formulas_) {
    try {
      const Quantity value = expression.value(keys_of(gpu));
      const auto own = gpu.settings.find(setting.key);
      // A unit of a design may have no value yet.
      if (own == gpu.settings.end() || own->second.text != kUnstated)
        converted(value, value_of_key(gpu, setting.key), gpu.clock);
    } catch (const Error& error) {
      throw setting.error(error.what());
    }
  }
}

void Formulas::apply(const std::string& name_or_path, Settings& settings) const {
  for (const Formula& formula : formulas_) {
    const Gpu gpu = unchecked_gpu(name_or_path, settings);
    Setting derived = formula.setting;
    try {
      derived.text = text_of(formula.expression.value(keys_of(gpu)));
    } catch (const Error& error) {
      throw derived.error(error.what());
    }
    lay_over(settings, std::move(derived));
  }
}

}  // namespace ppt

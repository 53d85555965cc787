#include "engine/tuning.hpp"

#include <map>
#include <numeric>
#include <set>

#include "core/support/limits.hpp"
#include "core/support/text.hpp"
#include "engine/packing.hpp"
#include "engine/sweep/expression.hpp"
#include "engine/sweep/values.hpp"

namespace ppt {
namespace {

constexpr Limit kVariants{1'000'000, "variants"};

class Restrictions {
 public:
  Restrictions(const std::vector<std::string>& names, const std::vector<Setting>& texts) {
    for (const std::string& name : names) names_.push_back(lower_case(name));
    for (const Setting& text : texts) {
      std::optional<Expression> condition = Expression::parse(text.text);
      if (!condition || !condition->is_condition())
        throw Error(text.place, "found " + quote(text.text) +
                                    ", expected a comparison such as 'X * Y <= 1024'");
      conditions_.emplace_back(text, std::move(*condition));
    }
  }

  [[nodiscard]] bool allow(const std::vector<std::string>& values) const {
    const Expression::Scope scope{[&](const std::string& name) { return value_of(name, values); },
                                  {1}};
    return std::ranges::all_of(conditions_, [&](const auto& condition) {
      try {
        return condition.second.value(scope).number == 0;
      } catch (const Error& error) {
        throw Error(condition.first.place, quote(condition.first.text) + ": " + error.what());
      }
    });
  }

 private:
  [[nodiscard]] Quantity value_of(const std::string& name,
                                  const std::vector<std::string>& values) const {
    if (std::ranges::count(names_, name) != 1)
      throw Error(quote(name) + " is not one of the varied names" + suggestion(name, names_));
    const std::string& value =
        values[static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin())];
    const std::optional<Measure> amount = measure_of(value);
    if (!amount || !amount->unit.empty()) throw Error(quote(value) + " is no number");
    return {amount->number, {}};
  }

  std::vector<std::string> names_;
  std::vector<std::pair<Setting, Expression>> conditions_;
};

}  // namespace

Tuning variants_of(const std::vector<Setting>& varied, const std::vector<Setting>& conditions) {
  Tuning tuning;
  std::vector<std::vector<std::string>> lists;
  std::uint64_t count = 1;
  for (const Setting& name : varied) {
    tuning.names.push_back(name.key);
    const std::vector<std::string>& values = lists.emplace_back(expand_values(name));
    if (std::set(values.begin(), values.end()).size() < values.size())
      throw name.error("a value is given twice");
    kVariants.check(count *= values.size(), name.place);
  }
  const Restrictions restrictions(tuning.names, conditions);
  for (std::uint64_t number = 0; number < count; ++number) {
    Variant variant;
    std::uint64_t stride = count;
    for (const std::vector<std::string>& values : lists)
      variant.values.push_back(values[number / (stride /= values.size()) % values.size()]);
    if (restrictions.allow(variant.values)) tuning.variants.push_back(std::move(variant));
  }
  if (tuning.variants.empty()) throw Error("no variant meets the conditions");
  return tuning;
}

void add_to_variant(const Launched& work, double& longest_us, Variant& variant) {
  const KernelPrediction* const kernel = work.kernel;
  const double time_us = kernel != nullptr ? kernel->time_us : work.call->estimate.time_us;
  ++variant.launches;
  variant.time_us += time_us;
  variant.energy_j += (kernel != nullptr ? kernel->energy : work.call->estimate.energy).total_j();
  if (time_us <= longest_us) return;
  longest_us = time_us;
  variant.bottleneck = kernel != nullptr ? kernel->timing.bottleneck : work.call->estimate.limit;
  variant.occupancy = kernel != nullptr ? kernel->timing.achieved_occupancy : 0;
  variant.registers = kernel != nullptr ? kernel->shape.registers : 0;
  variant.shared = kernel != nullptr ? kernel->shape.shared : Bytes{};
}

std::vector<std::string> names_without_effect(const Tuning& tuning) {
  std::vector<std::string> idle;
  for (std::size_t i = 0; i < tuning.names.size(); ++i) {
    std::map<std::vector<std::string>, std::set<double>> times_by_other_values;
    for (Variant variant : tuning.variants) {
      variant.values[i].clear();
      times_by_other_values[variant.values].insert(variant.error.empty() ? variant.cost_us() : 0);
    }
    const auto is_one_time = [](const auto& entry) { return entry.second.size() == 1; };
    if (times_by_other_values.size() < tuning.variants.size() &&
        std::ranges::all_of(times_by_other_values, is_one_time))
      idle.push_back(tuning.names[i]);
  }
  return idle;
}

void predict_variants(Tuning& tuning, Team& team, const std::function<void(Variant&)>& predict,
                      const std::function<void(double)>& on_progress) {
  const std::vector<Variant> blank = tuning.variants;
  std::size_t done = 0;
  Job job;
  job.order.resize(blank.size());
  std::iota(job.order.begin(), job.order.end(), 0);
  job.work = [&](std::size_t task, const Job::Progress&) {
    Variant variant = blank[task];
    try {
      predict(variant);
    } catch (const std::exception& error) {
      variant.error = error.what();
    }
    return packed(variant);
  };
  job.collect = [&](std::size_t task, const std::string& result) {
    tuning.variants[task] = unpacked<Variant>(result);
    on_progress(ratio(++done, blank.size()));
  };
  job.progress = [](std::size_t, double) {};
  team.run(job);
}

}  // namespace ppt

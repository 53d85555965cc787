#include "engine/sweep/designs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <numeric>
#include <random>
#include <set>
#include <span>
#include <tuple>

#include "core/hardware/design_units.hpp"
#include "core/hardware/gpu_keys.hpp"
#include "core/support/embedded.hpp"
#include "core/support/limits.hpp"
#include "core/support/text.hpp"
#include "engine/sweep/values.hpp"

namespace ppt {
namespace {

constexpr double kMostPoints = 1e6;
constexpr Limit kKeys{1'000, "varied keys"};
/// Each pair is checked, even if only a sample of the grid is drawn.
constexpr Limit kTrials{1'000'000, "pairs of a GPU and a varied value"};

using Choices = std::vector<std::uint16_t>;

/// A GPU's own changes lie beneath what the plan sets or varies, as a file's would, so that those
/// units scale them. Its clock is held, as under `--set`.
void lay_changes(const std::vector<Setting>& changes, Settings& settings) {
  Settings layer;
  for (const Setting& change : changes) {
    lay_over(layer, change);
    if (change.key != "clock") --layer[change.key].layer;
  }
  remember_units(layer);
  for (auto& [key, setting] : layer) settings[key] = std::move(setting);
}

/// Empty if a varied unit scales the key, which the value would prevent if it lay over the GPU.
std::string own_value(const std::string& key, const Settings& gpu,
                      const std::vector<SweepKey>& varied) {
  const auto scales_it = [&](const SweepKey& other) { return scales(other.name, key); };
  const auto own = gpu.find(key);
  return own == gpu.end() || std::ranges::any_of(varied, scales_it) ? "" : own->second.text;
}

void add_label(std::vector<std::string>& labels, const std::string& label, const char* kind) {
  if (std::ranges::count(labels, label) > 0)
    throw Error(fmt::format("the {} {} is named twice", kind, quote(label)));
  if (labels.size() == kMostValuesOfKey)
    throw Error(fmt::format("more than the limit of 10,000 {}s", kind));
  labels.push_back(label);
}

double size_of_grid(const Plan& plan) {
  double size = 1;
  for (const Plan::Axis& axis : plan.axes) size *= static_cast<double>(axis.values.size());
  return size;
}

bool is_sampled(const Plan& plan) {
  return plan.samples && static_cast<double>(*plan.samples) < size_of_grid(plan);
}

double number_of_designs(const Plan& plan) {
  const double cells = is_sampled(plan) ? static_cast<double>(*plan.samples) : size_of_grid(plan);
  return cells *
         static_cast<double>(plan.gpus.size() * std::max<std::size_t>(plan.listed.size(), 1));
}

/// A search that could afford every design is a whole sweep.
bool is_searched(const Plan& plan) {
  return plan.search && static_cast<double>(*plan.search) < number_of_designs(plan);
}

void check_size(const Plan& plan) {
  if (plan.apps.empty()) throw Error("the plan names no application; give 'apps: [DIR, ...]'");
  if (plan.gpus.empty()) throw Error("the plan names no GPU; give 'gpus: [GPU, ...]'");
  if (plan.samples && plan.axes.empty())
    throw Error("samples are drawn from the varied keys, and no key is varied");
  if (plan.samples && plan.search) throw Error("give samples or a search, not both");
  const double designs =
      is_searched(plan) ? static_cast<double>(*plan.search) : number_of_designs(plan);
  if (const double points = designs * static_cast<double>(plan.apps.size()); points > kMostPoints) {
    throw Error(
        fmt::format("the plan has {:.0f} points, more than the limit of 1,000,000; draw samples "
                    "from its grid, or search it",
                    points));
  }
  std::uint64_t values = plan.listed.size();
  for (const Plan::Axis& axis : plan.axes) values += axis.values.size();
  kTrials.check(values * plan.gpus.size(), "the plan");
}

Search::Axis axis_of(std::size_t size, const std::vector<double>& amounts) {
  Search::Axis axis{std::vector<std::uint32_t>(size), !amounts.empty()};
  std::iota(axis.rising.begin(), axis.rising.end(), 0);
  if (axis.is_ordered)
    std::ranges::stable_sort(axis.rising, {}, [&](std::uint32_t place) { return amounts[place]; });
  return axis;
}

/// Draws distinct cells of the grid. The C++ standard fixes this generator's output, but not that
/// of any distribution.
std::set<Choices> draw(const Plan& plan) {
  std::mt19937_64 random(plan.seed);
  std::set<Choices> drawn;
  for (Choices cell; drawn.size() < *plan.samples; drawn.insert(cell)) {
    cell.clear();
    for (const Plan::Axis& axis : plan.axes)
      cell.push_back(static_cast<std::uint16_t>(random() % axis.values.size()));
  }
  return drawn;
}

/// Moves on to the grid's next cell, the last axis fastest.
bool advance(Choices& cell, const Plan& plan) {
  for (std::size_t axis = cell.size(); axis-- > 0; cell[axis] = 0) {
    if (++cell[axis] < plan.axes[axis].values.size()) return true;
  }
  return false;
}

/// The cells of the grid or of its sample, one after another.
Choices cells_of(const Plan& plan) {
  Choices cells;
  if (is_sampled(plan)) {
    for (const Choices& cell : draw(plan)) std::ranges::copy(cell, std::back_inserter(cells));
    return cells;
  }
  Choices cell(plan.axes.size());
  do std::ranges::copy(cell, std::back_inserter(cells));
  while (advance(cell, plan));
  return cells;
}

void add_amounts(SweepKey& key) {
  std::vector<double> amounts;
  const std::string_view unit = measure_of(key.values.front()).value_or(Measure{}).unit;
  for (const std::string& value : key.values) {
    const std::optional<Measure> amount = measure_of(value);
    if (!amount || amount->unit != unit) return;
    amounts.push_back(amount->number);
  }
  key.amounts = std::move(amounts);
  key.unit = unit;
}

}  // namespace

Designs::Designs(const Plan& plan)
    : formulas_(plan.fixed), conditions_(plan.conditions), seed_(plan.seed) {
  check_size(plan);
  space_.derived_keys = formulas_.keys();
  for (const Setting& condition : plan.conditions) space_.conditions.push_back(condition.text);
  if (is_searched(plan)) space_.searched = number_of_designs(plan);
  space_.granularity = plan.options.granularity;
  space_.launch = plan.options.launch;
  for (const Plan::Application& app : plan.apps) add_label(space_.apps, app.label, "application");
  load_bases(plan);
  name_keys(plan);
  list_heads(plan);
  for (SweepKey& key : space_.keys) add_amounts(key);
  check_expressions();
  if (!space_.searched) list_designs(plan);
  group_.resize(space_.searched ? plan.search.value_or(0) : space_.designs());
  std::iota(group_.begin(), group_.end(), 0);
  groups_ = group_.size();
  form_groups();
  fingerprint_ = hash_of(plan);
}

void Designs::load_bases(const Plan& plan) {
  for (const Plan::BaseGpu& gpu : plan.gpus) {
    Base& base =
        bases_.emplace_back(Base{gpu.name_or_path, load_settings(kGpuFolder, gpu.name_or_path)});
    lay_changes(gpu.changes, base.settings);
    for (const Setting& setting : plan.fixed) {
      if (!formulas_.derives(setting.key)) lay_over(base.settings, setting);
    }
    std::string label = gpu.label;
    for (const std::string& name : shipped_gpus()) {
      if (lower_case(name) == lower_case(label)) label = name;
    }
    add_label(space_.gpus, label, "GPU");
    try {
      make_gpu(base.name_or_path, base.settings);
    } catch (const ImpossibleGpu&) {
      if (plan.axes.empty() && plan.listed.empty() && space_.derived_keys.empty()) throw;
    }
  }
}

/// Rejects only a value that is wrong in itself. One that clashes with other values may be fine at
/// some points, and gives error rows at the rest.
void Designs::check(const Setting& setting) const {
  for (const Base& base : bases_) {
    Settings settings = base.settings;
    lay_over(settings, setting);
    try {
      make_gpu(base.name_or_path, std::move(settings));
    } catch (const ImpossibleGpu&) {
      continue;
    }
  }
}

/// Names and units are the same in all designs of a GPU.
void Designs::check_expressions() const {
  if (space_.derived_keys.empty() && space_.conditions.empty()) return;
  for (const Base& base : bases_) {
    const Gpu gpu = unchecked_gpu(base.name_or_path, base.settings);
    formulas_.check(gpu);
    conditions_.check(gpu);
  }
}

/// The keys of the listed points come first, and get their values as the points are listed.
void Designs::name_keys(const Plan& plan) {
  std::vector<SweepKey>& keys = space_.keys;
  const auto add = [&](const Setting& setting) -> SweepKey& {
    const auto fixed = std::ranges::find(plan.fixed, setting.key, &Setting::key);
    if (fixed != plan.fixed.end())
      throw setting.error("it is varied, and also set at " + fixed->place);
    kKeys.check(keys.size() + 1, setting.place);
    return keys.emplace_back(SweepKey{setting.key, {}, {}, {}});
  };
  const auto named = [&](const std::string& key) {
    return std::ranges::count(keys, key, &SweepKey::name) > 0;
  };
  for (const std::vector<Setting>& point : plan.listed) {
    for (const Setting& setting : point) {
      if (!named(setting.key)) add(setting);
    }
  }
  for (const Plan::Axis& axis : plan.axes) {
    Setting setting{axis.key, "", axis.place};
    if (named(axis.key)) throw setting.error("it is varied, and the listed points give it too");
    SweepKey& key = add(setting);
    key.values = axis.values;
    key.drawn = is_sampled(plan);
    std::set<std::string_view> seen;
    for (const std::string& value : axis.values) {
      if (!seen.insert(value).second) throw setting.error(quote(value) + " is given twice");
      setting.text = value;
      check(setting);
    }
  }
}

void Designs::list_heads(const Plan& plan) {
  const std::size_t listed_keys = space_.keys.size() - plan.axes.size();
  std::vector<std::map<std::string, std::uint16_t>> known(listed_keys);
  // A point that leaves a key out has its GPU's own value.
  const auto choose = [&](std::size_t k, const std::vector<Setting>& point, const Base& base) {
    SweepKey& key = space_.keys[k];
    const auto given = std::ranges::find(point, key.name, &Setting::key);
    const std::string text =
        given != point.end() ? given->text : own_value(key.name, base.settings, space_.keys);
    const auto [entry, fresh] = known[k].try_emplace(text, key.values.size());
    if (fresh) key.values.push_back(text);
    if (given != point.end() && (fresh || text.empty())) check(*given);
    if (key.values.size() > kMostValuesOfKey)
      throw Error(key.name, "more than the limit of 10,000 values");
    return entry->second;
  };
  const std::vector<std::vector<Setting>> no_change(1);
  for (std::size_t gpu = 0; gpu < bases_.size(); ++gpu) {
    for (const std::vector<Setting>& point : plan.listed.empty() ? no_change : plan.listed) {
      Choices& head = heads_.emplace_back(1, static_cast<std::uint16_t>(gpu));
      for (std::size_t k = 0; k < listed_keys; ++k) head.push_back(choose(k, point, bases_[gpu]));
    }
  }
}

void Designs::list_designs(const Plan& plan) {
  const Choices cells = cells_of(plan);
  const std::size_t width = plan.axes.size();
  for (const Choices& head : heads_) {
    std::span<const std::uint16_t> rest = cells;
    do {
      std::ranges::copy(head, std::back_inserter(space_.choices));
      std::ranges::copy(rest.first(width), std::back_inserter(space_.choices));
      rest = rest.subspan(width);
    } while (!rest.empty());
  }
}

/// A search's first axis is the head, and the others are those of the grid.
Designs::Choices Designs::choices_of(const Search::Cell& cell) const {
  Choices choices = heads_[cell.front()];
  choices.insert(choices.end(), cell.begin() + 1, cell.end());
  return choices;
}

Search Designs::start_search() const {
  std::vector<Search::Axis> axes{axis_of(heads_.size(), {})};
  for (const SweepKey& key : std::span(space_.keys).subspan(heads_.front().size() - 1))
    axes.push_back(axis_of(key.values.size(), key.amounts));
  const auto excess_of = [this](const Search::Cell& cell) {
    try {
      return conditions_.excess_of(gpu_with(choices_of(cell)));
    } catch (const Error&) {
      return HUGE_VAL;
    }
  };
  return {std::move(axes), capacity(), seed_, excess_of};
}

void Designs::add(const std::vector<Search::Cell>& cells) {
  for (const Search::Cell& cell : cells)
    std::ranges::copy(choices_of(cell), std::back_inserter(space_.choices));
  form_groups();
}

/// Orders the designs that have no position yet. This only orders the work: whether a profile
/// serves a design is asked of the profile itself.
void Designs::form_groups() {
  std::vector<std::size_t> profiled;
  for (std::size_t key = 0; key < space_.keys.size(); ++key) {
    if (!is_timing_only(space_.keys[key].name)) profiled.push_back(key);
  }
  const auto before = [&](std::uint32_t a, std::uint32_t b) {
    if (space_.gpu_of(a) != space_.gpu_of(b)) return space_.gpu_of(a) < space_.gpu_of(b);
    for (const std::size_t key : profiled) {
      if (space_.choice(a, key) != space_.choice(b, key))
        return space_.choice(a, key) < space_.choice(b, key);
    }
    return false;
  };
  const auto first = static_cast<std::uint32_t>(order_.size());
  order_.resize(space_.designs());
  std::iota(order_.begin() + first, order_.end(), first);
  std::stable_sort(order_.begin() + first, order_.end(), before);
  position_.resize(order_.size());
  for (std::uint32_t i = first; i < order_.size(); ++i) {
    position_[order_[i]] = i;
    if (i == first || before(order_[i - 1], order_[i])) continue;
    group_[i] = group_[i - 1];
    --groups_;
  }
}

Gpu Designs::gpu(std::size_t design) const {
  const std::size_t width = space_.keys.size() + 1;
  return gpu_with(std::span(space_.choices).subspan(design * width, width));
}

Gpu Designs::gpu_with(std::span<const std::uint16_t> choices) const {
  const Base& base = bases_[choices.front()];
  Settings settings = base.settings;
  for (std::size_t key = 0; key < space_.keys.size(); ++key) {
    const std::string& value = space_.keys[key].values[choices[key + 1]];
    if (!value.empty()) lay_over(settings, {space_.keys[key].name, value, "impossible GPU"});
  }
  formulas_.apply(base.name_or_path, settings);
  return make_gpu(base.name_or_path, std::move(settings));
}

std::uint64_t Designs::hash_of(const Plan& plan) const {
  std::size_t hash = boost::hash_value(space_.choices);
  for (const SweepKey& key : space_.keys) boost::hash_combine(hash, std::tie(key.name, key.values));
  boost::hash_combine(hash, std::tie(heads_, space_.conditions));
  if (space_.searched) boost::hash_combine(hash, std::pair(capacity(), seed_));
  for (const Setting& setting : plan.fixed)
    boost::hash_combine(hash, std::tie(setting.key, setting.text));
  for (const Base& base : bases_) {
    boost::hash_combine(hash, base.name_or_path);
    for (const auto& [key, setting] : base.settings)
      boost::hash_combine(hash, std::tie(key, setting.text));
  }
  return hash;
}

}  // namespace ppt

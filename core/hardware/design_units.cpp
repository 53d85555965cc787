#include "core/hardware/design_units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/hardware/gpu_keys.hpp"
#include "core/hardware/quantity.hpp"
#include "core/support/text.hpp"

namespace ppt {
namespace {

/// Starts the key of a remembered unit. No typed key can, since those are put in lower case.
constexpr std::string_view kRemembered = "Layer ";
constexpr std::string_view kSmClock = "clock";
constexpr std::string_view kL2Clock = "l2.clock";
constexpr std::array<std::string_view, 6> kUnits{"gpcs",           "l2.slices",     kL2Clock,
                                                 "crossbar.width", "dram.channels", "dram.clock"};

enum class Growth : std::uint8_t {
  kAmount,    ///< in proportion to its units
  kCount,     ///< in proportion, to the nearest whole number
  kShare,     ///< in proportion, up to 1
  kInterval,  ///< in inverse proportion
};

struct Rate {
  const char* key;
  Growth growth;
  std::array<std::string_view, 2> units;
};

/// The number of atomic units and the crossbar's write path follow `l2.bandwidth` in the models.
constexpr auto kRates = std::to_array<Rate>({
    {"sms", Growth::kCount, {"gpcs"}},
    {"launch.block_interval", Growth::kInterval, {"gpcs"}},
    {"l2.size", Growth::kAmount, {"l2.slices"}},
    {"l2.bandwidth", Growth::kAmount, {"l2.slices", kL2Clock}},
    {"l2.slice_interval", Growth::kInterval, {kL2Clock}},
    {"l2.atomic_interval", Growth::kInterval, {kL2Clock}},
    {"l2.float_atomic_interval", Growth::kInterval, {kL2Clock}},
    {"l2.sm_bandwidth", Growth::kAmount, {"crossbar.width"}},
    {"l2.write_share", Growth::kShare, {"crossbar.width"}},
    {"dram.bandwidth", Growth::kAmount, {"dram.channels", "dram.clock"}},
    {"dram.bus_width", Growth::kCount, {"dram.channels"}},
    {"dram.banks", Growth::kCount, {"dram.channels"}},
});

bool is_stated(const Setting& unit) { return lower_case(trim(unit.text)) != kUnstated; }

double amount_of(const Setting& unit) {
  if (unit.key.ends_with("clock")) return quantity::frequency(unit).value;
  if (unit.key.ends_with("width"))
    return static_cast<double>(quantity::size(unit, {1, 4096}).value);
  return quantity::count(unit, {1, 4096});
}

/// Every value that a layer has given to a unit or to the SMs' clock.
class History {
 public:
  /// Takes the remembered values out of the settings.
  explicit History(Settings& settings) {
    for (auto entry = settings.begin(); entry != settings.end();) {
      const bool is_copy = entry->first.starts_with(kRemembered);
      if (is_copy || std::ranges::count(kUnits, entry->first) > 0 || entry->first == kSmClock) {
        if (is_stated(entry->second)) values_.push_back(entry->second);
      }
      entry = is_copy ? settings.erase(entry) : std::next(entry);
    }
    std::ranges::stable_sort(values_, {}, &Setting::layer);
  }

  /// The value that holds in that layer, if any does.
  [[nodiscard]] const Setting* at(std::string_view key, int layer) const {
    const Setting* latest = nullptr;
    for (const Setting& value : values_) {
      if (value.key == key && value.layer <= layer) latest = &value;
    }
    return latest;
  }

  [[nodiscard]] const Setting* first(std::string_view key) const {
    const auto found = std::ranges::find(values_, key, &Setting::key);
    return found == values_.end() ? nullptr : &*found;
  }

 private:
  std::vector<Setting> values_;
};

/// A key's default lies beneath all layers. The text is empty if the key has none.
Setting default_of(const std::string& key, const Settings& settings) {
  static const std::vector<GpuKey> kRows = gpu_key_rows(0);
  int lowest = std::numeric_limits<int>::max();
  for (const auto& entry : settings) lowest = std::min(lowest, entry.second.layer);
  return {key, std::ranges::find(kRows, key, &GpuKey::name)->fallback, kPlaceOfDefaults, lowest};
}

/// Once L2 is given a clock of its own, its rates must no longer count in the SMs' cycles.
std::string in_seconds(const Setting& given, Growth growth, Hertz clock) {
  const double per_ns = clock.value / 1e9;
  return growth == Growth::kInterval
             ? fmt::format("{:.10g} ns", quantity::duration(given, clock).value / per_ns)
             : fmt::format("{:.10g} GB/s", quantity::bandwidth(given, clock).value * per_ns);
}

/// A text that starts with no number stays as it is, for the key's reader to refuse.
std::string scaled(std::string_view text, Growth growth, double factor) {
  text = trim(text);
  const char* const end = text.data() + text.size();
  double number = 0;
  const auto [stop, status] = std::from_chars(text.data(), end, number);
  if (status != std::errc{} || factor == 1) return std::string(text);
  number = growth == Growth::kInterval ? number / factor : number * factor;
  if (growth == Growth::kCount) number = std::max(std::round(number), 1.0);
  if (growth == Growth::kShare) number = std::min(number, 1.0);
  return fmt::format("{:.10g}{}", number, std::string_view(stop, end));
}

/// The value of `unit` for which the rate was given.
const Setting& reference_of(const Setting& unit, const Setting& rate, const History& history) {
  const Setting* reference = history.at(unit.key, rate.layer);
  if (reference == nullptr && unit.key == kL2Clock) reference = history.at(kSmClock, rate.layer);
  if (reference == nullptr && rate.place == kPlaceOfDefaults) reference = history.first(unit.key);
  if (reference != nullptr) return *reference;
  throw unit.error(
      fmt::format("cannot scale {}, since {} does not say for which {} it holds; "
                  "give {} in that file too",
                  rate.key, rate.place, unit.key, unit.key));
}

void scale(const Rate& rate, const History& history, Settings& settings) {
  const auto found = settings.find(rate.key);
  const bool is_default = found == settings.end() || found->second.place == kPlaceOfDefaults;
  const Setting given = is_default ? default_of(rate.key, settings) : found->second;
  if (given.text.empty()) return;
  Setting result = given;
  double factor = 1;
  for (const std::string_view key : rate.units) {
    const auto entry = settings.find(std::string(key));
    if (entry == settings.end()) continue;
    const Setting& unit = entry->second;
    if (unit.layer <= given.layer || !is_stated(unit)) continue;
    const double change = amount_of(unit) / amount_of(reference_of(unit, given, history));
    const Setting* const clock = key == kL2Clock ? history.at(kSmClock, given.layer) : nullptr;
    if (clock != nullptr) result.text = in_seconds(given, rate.growth, quantity::frequency(*clock));
    if (clock != nullptr || change != 1) result.place = fmt::format("{}, by {}", unit.place, key);
    factor *= change;
    // The rate now holds for this unit, so that the same settings are not scaled a second time.
    result.layer = std::max(result.layer, unit.layer);
  }
  result.text = scaled(result.text, rate.growth, factor);
  if (result.place != kPlaceOfDefaults) settings[rate.key] = std::move(result);
}

}  // namespace

void remember_units(Settings& of_one_file) {
  const auto remember = [&](std::string_view key) {
    const auto found = of_one_file.find(std::string(key));
    if (found == of_one_file.end()) return;
    of_one_file[fmt::format("{}{} {}", kRemembered, found->second.layer, key)] = found->second;
  };
  remember(kSmClock);
  for (const std::string_view unit : kUnits) remember(unit);
}

void scale_by_units(Settings& settings) {
  const History history(settings);
  // A unit that scales nothing must be valid all the same.
  for (const std::string_view key : kUnits) {
    const auto found = settings.find(std::string(key));
    if (found != settings.end() && is_stated(found->second)) amount_of(found->second);
  }
  for (const Rate& rate : kRates) scale(rate, history, settings);
}

bool scales(std::string_view unit, std::string_view rate) {
  return std::ranges::any_of(kRates, [&](const Rate& row) {
    return row.key == rate && std::ranges::count(row.units, unit) > 0;
  });
}

}  // namespace ppt

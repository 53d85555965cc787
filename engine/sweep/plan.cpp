#include "engine/sweep/plan.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <climits>
#include <set>

#include "core/hardware/quantity.hpp"
#include "core/support/file.hpp"
#include "core/support/limits.hpp"
#include "core/support/text.hpp"
#include "core/support/yaml.hpp"
#include "engine/sweep/values.hpp"

namespace ppt {
namespace {

namespace fs = std::filesystem;

constexpr Limit kKeys{1'000, "keys in one part of a plan"};
constexpr Limit kKey{200, "letters in a dotted key"};

Error unexpected(const Setting& setting, const std::string& expected) {
  return setting.error("found " + quote(setting.text) + ", expected " + expected);
}

/// Whether the setting is the second of the two allowed words.
bool is_second(const Setting& setting, const std::string& first, const std::string& second) {
  const std::string word = lower_case(setting.text);
  if (word != first && word != second) throw unexpected(setting, first + " or " + second);
  return word == second;
}

class PlanReader {
 public:
  PlanReader(std::string name, fs::path folder)
      : name_(std::move(name)), folder_(std::move(folder)) {}

  Plan read(const std::string& text) {
    const YAML::Node document = load_mapping(text, name_);
    if (const YAML::Node version = document["version"]) take("version", version, version.Mark());
    std::set<std::string> seen;
    for (const auto& entry : document) {
      const std::string key = lower_case(entry.first.Scalar());
      if (!seen.insert(key).second)
        throw Error(place_of(entry.first.Mark()), key + ": given twice");
      take(key, entry.second, entry.first.Mark());
    }
    return std::move(plan_);
  }

 private:
  [[nodiscard]] std::string place_of(const YAML::Mark& mark) const {
    return ppt::place_of(name_, mark);
  }

  /// A lone value is a list of one.
  static std::vector<YAML::Node> items_of(const YAML::Node& node) {
    if (!node.IsSequence()) return {node};
    return {node.begin(), node.end()};
  }

  /// A list's items are joined by commas, and a list within it keeps its brackets.
  [[nodiscard]] std::string text_of(const YAML::Node& node, int depth = 0) const {
    if (node.IsMap() || depth > 2) {
      throw Error(place_of(node.Mark()),
                  "expected a value or a list of values; a range has no space after its colons");
    }
    if (!node.IsSequence()) return node.Scalar();
    std::vector<std::string> items;
    for (const YAML::Node& item : node) items.push_back(text_of(item, depth + 1));
    const std::string joined = fmt::format("{}", fmt::join(items, ", "));
    return depth == 0 ? joined : "[" + joined + "]";
  }

  void flatten(const YAML::Node& map, const std::string& prefix, std::vector<Setting>& into) {
    for (const auto& entry : map) {
      Setting setting{prefix + lower_case(entry.first.Scalar()), "", place_of(entry.first.Mark())};
      kKeys.check(into.size() + 1, setting.place);
      kKey.check(setting.key.size(), setting.place);
      if (entry.second.IsMap()) {
        flatten(entry.second, setting.key + ".", into);
        continue;
      }
      if (std::ranges::count(into, setting.key, &Setting::key) > 0)
        throw setting.error("given twice");
      setting.text = text_of(entry.second);
      into.push_back(std::move(setting));
    }
  }

  std::vector<Setting> settings_of(const YAML::Node& map, const Setting& section) {
    if (!map.IsMap() && !map.IsNull()) throw section.error("expected keys, such as 'sms: 120'");
    std::vector<Setting> settings;
    flatten(map, "", settings);
    return settings;
  }

  [[nodiscard]] std::string gpu_source(const std::string& typed) const {
    const bool shipped = std::ranges::any_of(shipped_gpus(), [&](const std::string& name) {
      return lower_case(name) == lower_case(typed);
    });
    std::error_code ignored;
    // A misspelt name stays as it is, for the message to suggest the right one.
    const bool is_file = exists(folder_ / typed, ignored) || fs::path(typed).has_extension();
    return !shipped && is_file ? (folder_ / typed).string() : typed;
  }

  Plan::BaseGpu gpu_of(const YAML::Node& item, const Setting& section) {
    if (!item.IsMap()) return {text_of(item), gpu_source(text_of(item)), {}};
    Plan::BaseGpu gpu;
    for (Setting& setting : settings_of(item, section)) {
      if (setting.key == "name") {
        gpu.label = setting.text;
      } else if (setting.key == "base") {
        gpu.name_or_path = gpu_source(setting.text);
      } else {
        gpu.changes.push_back(std::move(setting));
      }
    }
    if (gpu.label.empty() || gpu.name_or_path.empty())
      throw Error(place_of(item.Mark()),
                  "gpus: a GPU with keys of its own needs a name and a base");
    return gpu;
  }

  [[nodiscard]] Plan::Application program_of(const YAML::Node& map) const {
    Plan::Application app{"", folder_};
    for (const auto& entry : map) {
      const Setting setting{lower_case(entry.first.Scalar()), entry.second.Scalar(),
                            place_of(entry.first.Mark())};
      if (setting.key == "name") {
        app.label = setting.text;
      } else if (setting.key == "sample") {
        app.samples_program = quantity::flag(setting);
      } else if (setting.key != "run") {
        throw setting.error("unknown key; a program has name, run and sample");
      } else if (!entry.second.IsSequence()) {
        throw setting.error(
            "expected a program and its arguments as a list, such as [./bfs, graph.txt]");
      } else {
        for (const YAML::Node& word : entry.second) app.program.push_back(text_of(word));
      }
    }
    if (app.program.empty() || app.program.front().empty())
      throw Error(place_of(map.Mark()), "apps: a program needs 'run: [PROGRAM, ARG, ...]'");
    if (app.label.empty()) app.label = fmt::format("{}", fmt::join(app.program, " "));
    return app;
  }

  [[nodiscard]] Plan::Application app_of(const YAML::Node& item, const Setting& section) const {
    if (item.IsMap()) return program_of(item);
    if (item.Scalar().empty()) throw section.error("expected trace folders");
    return {item.Scalar(), folder_ / item.Scalar()};
  }

  void take(const std::string& key, const YAML::Node& value, const YAML::Mark& mark) {
    Setting section{key, "", place_of(mark)};
    if (key == "apps") {
      for (const YAML::Node& item : items_of(value)) plan_.apps.push_back(app_of(item, section));
    } else if (key == "baseline") {
      plan_.baseline = gpu_of(value, section);
    } else if (key == "where") {
      for (const YAML::Node& item : items_of(value))
        plan_.conditions.push_back({key, text_of(item), place_of(item.Mark())});
    } else if (key == "gpus") {
      for (const YAML::Node& item : items_of(value)) plan_.gpus.push_back(gpu_of(item, section));
    } else if (key == "set") {
      plan_.fixed = settings_of(value, section);
    } else if (key == "points") {
      for (const YAML::Node& item : items_of(value))
        plan_.listed.push_back(settings_of(item, section));
    } else if (key == "vary") {
      for (const Setting& values : settings_of(value, section)) plan_.vary(values);
    } else {
      if (!value.IsMap()) section.text = text_of(value);
      if (key != "version") return plan_.set_option(section);
      if (section.text != "1") throw unexpected(section, "1; a later plan needs a later ppt");
    }
  }

  std::string name_;
  fs::path folder_;
  Plan plan_;
};

}  // namespace

void Plan::set_option(const Setting& option) {
  if (option.key == "granularity") {
    options.granularity = static_cast<Granularity>(quantity::count(option, {1, 3}));
  } else if (option.key == "launch") {
    const bool stream = is_second(option, "isolated", "stream");
    options.launch = stream ? LaunchMode::kStream : LaunchMode::kIsolated;
  } else if (option.key == "isa") {
    isa = is_second(option, "sass", "ptx") ? Isa::kPtx : Isa::kSass;
  } else if (option.key == "kernels") {
    const auto ids = parse_ids(option.text);
    if (!ids) throw unexpected(option, "ids such as 1,3-5");
    options.kernels = *ids;
  } else if (option.key == "strict") {
    options.strict = quantity::flag(option);
  } else if (option.key == "samples") {
    samples = quantity::count(option, {1, 1e6});
  } else if (option.key == "search") {
    search = quantity::count(option, {1, 1e6});
  } else if (option.key == "seed") {
    const auto number = to_integer<std::uint64_t>(option.text);
    if (!number) throw unexpected(option, "a whole number from 0");
    seed = *number;
  } else {
    const std::vector<std::string> keys{
        "version",     "apps",   "gpus",    "set", "vary",   "points",   "samples", "seed",
        "granularity", "launch", "kernels", "isa", "strict", "baseline", "where",   "search"};
    throw option.error(fmt::format("unknown key{}; a plan has {}", suggestion(option.key, keys),
                                   fmt::join(keys, ", ")));
  }
}

void Plan::vary(const Setting& values) {
  auto axis = std::ranges::find(axes, values.key, &Axis::key);
  if (axis == axes.end()) axis = axes.emplace(axis);
  *axis = {values.key, values.place, expand_values(values)};
}

void lay_over(Settings& settings, Setting setting) {
  setting.layer = INT_MAX;
  const std::string key = setting.key;
  settings[key] = std::move(setting);
}

Plan parse_plan(const std::string& text, const std::string& name, const fs::path& folder) {
  return PlanReader(name, folder).read(text);
}

Plan read_plan(const fs::path& file) {
  return parse_plan(read_small_file(file), file, file.parent_path());
}

}  // namespace ppt

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

// Which flags there are, and their help.
namespace ppt::cli {

using Strings = std::vector<std::string>;

/// Each command takes some of these groups.
enum class Flags : std::uint8_t {
  kCommon,
  kApp,
  kApps,    ///< `--app`, any number of times
  kChoice,  ///< of launches
  kViews,
  kSweep,
  kTune,
  kDiff,
  kRun,
  kTrace,
  kCompare,
  kConvert,
  kConfigs,
};

/// The values that a command line gives each flag, by its long name. Positional arguments are under
/// "word".
class Values {
 public:
  /// Throws a UsageError for a flag that is in none of the `groups`.
  Values(const Strings& arguments, const std::vector<Flags>& groups);

  [[nodiscard]] bool has(const std::string& name) const { return texts_.contains(name); }
  [[nodiscard]] Strings many(const std::string& name) const {
    return has(name) ? texts_.at(name) : Strings{};
  }
  [[nodiscard]] std::optional<std::string> one(const std::string& name) const {
    return has(name) ? std::optional(texts_.at(name).front()) : std::nullopt;
  }

 private:
  std::map<std::string, Strings> texts_;
};

/// A line of help for each flag of the `groups`, but those that are `left_out`.
std::string describe_flags(const std::vector<Flags>& groups, const Strings& left_out);

}  // namespace ppt::cli

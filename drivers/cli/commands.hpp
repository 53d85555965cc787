#pragma once

#include <span>
#include <string_view>

#include "drivers/cli/flags.hpp"

namespace ppt::cli {

/// A command of ppt, with all that its help says.
struct CommandInfo {
  std::string_view name;
  std::string_view purpose;
  Strings usages;
  std::vector<Flags> groups;
  Strings refused;  ///< flags of those groups that it does not take
  Strings examples;
  std::string_view manual;  ///< its page in docs/
};

std::span<const CommandInfo> commands();
/// Null if there is none.
const CommandInfo* command_named(std::string_view name);

/// Of all commands, and of one.
std::string help_text();
std::string help_text(const CommandInfo& command);

}  // namespace ppt::cli

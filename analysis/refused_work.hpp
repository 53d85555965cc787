#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace ppt {

/// The first of a run's warnings which says that a launch or a call of cuBLAS was refused, as one
/// with an empty grid is. A program may go on after that, and then seems fast for the work it
/// lacks.
inline std::optional<std::string> refused_work(const std::vector<std::string>& warnings) {
  const auto found = std::ranges::find_if(warnings, [](const std::string& warning) {
    const std::size_t end_of_call = warning.find(" failed: ");
    return end_of_call != std::string::npos && warning.starts_with("cu") &&
           (warning.find("Launch") < end_of_call || warning.starts_with("cublas"));
  });
  return found == warnings.end() ? std::nullopt : std::optional(*found);
}

}  // namespace ppt

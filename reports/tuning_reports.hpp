#pragma once

#include "core/tuning.hpp"

namespace ppt {

/// Such as "BLOCK=128 TILE=4".
std::string describe_variant(const std::vector<std::string>& names, const Variant& variant);

/// A row for each variant, in the order of the grid.
std::string tuning_csv(const Tuning& tuning);
/// For the terminal: the fastest variants. Empty if none has a time.
std::string tuning_summary(const Tuning& tuning);

}  // namespace ppt

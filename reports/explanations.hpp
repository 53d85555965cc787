#pragma once

#include "analysis/code_texts.hpp"
#include "analysis/explanation.hpp"

// Each report takes one Explained for each GPU, and lists the kernels in the order of the first.
namespace ppt {

/// The floors of a few kernels and the changes that would help most, for the terminal. Empty if
/// there are none.
std::string advice_summary(std::span<const Explained> gpus);

/// `json_report`, with the floors and the advice.
std::string json_report(const Explained& explained);

/// The page of `--html`. The kernels must have been explained to `Depth::kPage`.
std::string application_page(std::string_view title, std::span<const Explained> gpus,
                             const CodeTexts& texts);

}  // namespace ppt

#pragma once

#include <filesystem>
#include <functional>

#include "analysis/code_texts.hpp"

namespace ppt::files {

/// The code texts that `ppt trace` left in the folder, if any. Damaged ones cause a warning.
CodeTexts code_texts_in(const std::filesystem::path& folder,
                        const std::function<void(const std::string&)>& warn);

}  // namespace ppt::files

#include "drivers/files/stored_code.hpp"

#include "core/support/file.hpp"
#include "trace/confinement.hpp"
#include "trace/formats/native/native_app.hpp"

namespace ppt::files {

CodeTexts code_texts_in(const std::filesystem::path& folder,
                        const std::function<void(const std::string&)>& warn) {
  const std::filesystem::path file = folder / native::kCodeFile;
  try {
    return exists(file) ? decode_code_texts(read_small_file(confined(folder, file))) : CodeTexts{};
  } catch (const std::exception& error) {
    warn(file.string() + " is left out, and with it the text of the code: " + error.what());
    return {};
  }
}

}  // namespace ppt::files

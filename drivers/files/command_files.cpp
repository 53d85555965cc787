#include "drivers/files/command_files.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/hardware/settings.hpp"
#include "core/support/embedded.hpp"
#include "core/support/text.hpp"
#include "drivers/files/earlier_reports.hpp"
#include "drivers/files/output_file.hpp"
#include "drivers/files/recognition.hpp"
#include "drivers/files/trace_files.hpp"
#include "engine/sweep/plan.hpp"
#include "toolchain/process.hpp"

namespace ppt::files {
namespace {

namespace fs = std::filesystem;

/// No output is ever code, and a command cannot list the headers and libraries that its program
/// uses. So all such files are protected.
bool is_code(const fs::path& file) {
  constexpr std::string_view kExtensions[] = {".cu",  ".cuh", ".c",   ".cc",  ".cpp",
                                              ".cxx", ".h",   ".hpp", ".inl", ".ptx"};
  constexpr std::string_view kElfMagic = "\177ELF";
  return std::ranges::count(kExtensions, file.extension().native()) > 0 ||
         start_of(file, kElfMagic.size()) == kElfMagic;
}

/// The path from the folder, with links followed. It starts with `..` for a file outside.
fs::path name_within(const fs::path& folder, const fs::path& file) {
  std::error_code ignored;
  return relative(absolute(file), absolute(folder), ignored);
}

}  // namespace

void CommandFiles::reads(const fs::path& file, std::string role) {
  inputs_.push_back({file == "-" ? "/dev/stdin" : file, std::move(role)});
}

void CommandFiles::reads_gpus(std::span<const std::string> names_or_paths) {
  for (const std::string& gpu : names_or_paths) {
    for (const std::string& file : files_of_settings(kGpuFolder, gpu)) reads(file, "a GPU's file");
  }
}

void CommandFiles::reads_inputs_of(const Plan& plan) {
  for (const Plan::BaseGpu& gpu : plan.gpus) reads_gpus({&gpu.name_or_path, 1});
  if (plan.baseline &&
      std::ranges::count(plan.gpus, plan.baseline->label, &Plan::BaseGpu::label) == 0)
    reads_gpus({&plan.baseline->name_or_path, 1});
  for (const Plan::Application& app : plan.apps) {
    if (app.program.empty()) reads_trace(app.folder);
    for (const std::string& word : app.program) reads_named_in(word, app.folder);
  }
}

void CommandFiles::reads_named_in(const std::string& argument, const fs::path& folder) {
  reads(folder / argument, "an argument of the program");
  if (const std::size_t sign = argument.find('='); sign != std::string::npos)
    reads(folder / argument.substr(sign + 1), "an argument of the program");
}

void CommandFiles::runs(const fs::path& program, std::span<const std::string> arguments) {
  reads(program, "the program");
  reads("-", "the program's standard input");
  for (const std::string& argument : arguments) reads_named_in(argument, {});
  for (const char* const name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    const std::string flags = toolchain::variable(name);
    for (std::string_view rest = flags; !rest.empty();)
      reads(take_word(rest), std::string("named in ") + name);
  }
}

void CommandFiles::writes(std::string flag, const std::optional<std::string>& path) {
  if (path) outputs_.push_back({std::move(flag), *path, Destination(*path)});
}

void CommandFiles::writes_trace(fs::path folder, TraceFormat format) {
  new_trace_ = std::move(folder);
  format_ = format;
}

std::string CommandFiles::role_of(const Output& output) const {
  const fs::path& file = output.destination.file;
  if (std::error_code absent; output.path == "-" || !is_regular_file(file, absent)) return "";
  const auto is_output = [&](const fs::path& other) { return is_same_file(file, other); };
  for (const Input& input : inputs_) {
    if (is_output(input.file)) return input.role;
  }
  for (const fs::path& trace : traces_) {
    if (std::ranges::any_of(all_trace_files(trace), is_output)) return "a file of the trace";
  }
  return is_code(file) ? "source code or a program" : "";
}

bool CommandFiles::belongs_to_out(const fs::path& file) const {
  if (reports_) {
    const fs::path name = name_within(*reports_, file);
    if (!name.has_parent_path() && id_of_report(name)) return true;
  }
  if (!new_trace_) return false;
  const fs::path name = name_within(*new_trace_, file);
  // A native trace does not write PPT-GPU's files, but an earlier trace may have them.
  return is_name_of(format_, name) || is_name_of(TraceFormat::kNative, name) ||
         is_name_of(TraceFormat::kPptGpu, name);
}

void CommandFiles::check() const {
  for (auto output = outputs_.begin(); output != outputs_.end(); ++output) {
    const auto refuse = [&](const std::string& why) {
      throw Error(output->path, why + "; give " + output->flag + " another file");
    };
    if (const std::string role = role_of(*output); !role.empty()) refuse("is " + role);
    if (belongs_to_out(output->destination.file)) refuse("has the name of a file of --out");
    for (const Output& earlier : std::span(outputs_.begin(), output)) {
      if (earlier.destination.clashes_with(output->destination))
        throw Error(output->path, earlier.flag + " and " + output->flag + " need a file each");
    }
    check_writable(output->path);
  }
  if (!reports_) return;
  for (const Input& input : inputs_) {
    if (std::error_code absent; is_regular_file(input.file, absent) && belongs_to_out(input.file))
      throw Error(input.file, "is " + input.role + ", and has a report's name; rename it");
  }
}

}  // namespace ppt::files

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "drivers/files/destination.hpp"
#include "trace/trace_writer.hpp"

namespace ppt {
struct Plan;
}

namespace ppt::files {

/// What a command reads and writes, to check before any work that it will destroy nothing.
class CommandFiles {
 public:
  /// Messages call the file `role`, such as "the plan". A path of `-` is standard input.
  void reads(const std::filesystem::path& file, std::string role);
  /// Notes the files of these GPUs and of their bases. Shipped GPUs have no files.
  void reads_gpus(std::span<const std::string> names_or_paths);
  void reads_trace(std::filesystem::path folder) { traces_.push_back(std::move(folder)); }
  /// Notes the plan's GPUs and traces.
  void reads_inputs_of(const Plan& plan);
  /// Notes the program, its standard input, and the files that its arguments and nvcc's flags name.
  void runs(const std::filesystem::path& program, std::span<const std::string> arguments);

  /// Messages name the output by its `flag`.
  void writes(std::string flag, const std::optional<std::string>& path);
  void writes_reports(std::filesystem::path folder) { reports_ = std::move(folder); }
  void writes_trace(std::filesystem::path folder, TraceFormat format);

  /// Throws if an output cannot be written, or would take the place of an input or another output.
  void check() const;

 private:
  struct Input {
    std::filesystem::path file;
    std::string role;
  };
  struct Output {
    std::string flag;
    std::filesystem::path path;
    Destination destination;
  };

  /// Notes the file that a program's argument may name, by itself or after an equals sign.
  void reads_named_in(const std::string& argument, const std::filesystem::path& folder);
  /// The role of the input that this output would overwrite; empty if there is none.
  [[nodiscard]] std::string role_of(const Output& output) const;
  /// Whether the command may write a file of this name into its `--out` folder.
  [[nodiscard]] bool belongs_to_out(const std::filesystem::path& file) const;

  std::vector<Input> inputs_;
  std::vector<std::filesystem::path> traces_;
  std::vector<Output> outputs_;
  std::optional<std::filesystem::path> reports_;
  std::optional<std::filesystem::path> new_trace_;
  TraceFormat format_ = TraceFormat::kNative;
};

}  // namespace ppt::files

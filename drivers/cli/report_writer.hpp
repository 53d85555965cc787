#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <span>

#include "core/timeline.hpp"
#include "drivers/cli/arguments.hpp"
#include "drivers/files/command_files.hpp"
#include "reports/logged_reports.hpp"
#include "reports/reports.hpp"

namespace ppt::cli {

/// Writes the reports that the user asked for, and prints each warning and error once. A file that
/// cannot be written is an error, but the other files are still written.
class ReportWriter {
 public:
  explicit ReportWriter(Outputs outputs) : outputs_(std::move(outputs)) {}

  /// Throws if an output cannot be written or would replace one of the command's `files`, so that a
  /// long run does not fail at its end.
  void prepare(files::CommandFiles files) const;

  /// Writes the kernel's `.out` file, if there is a folder for it.
  void write(const Prediction& prediction, const KernelPrediction& kernel);
  /// Writes the JSON and CSV reports.
  void write_data(const Explained& explained, const LaunchLog& log);
  /// Writes the timeline, if the user asked for one. Returns its summary.
  std::string write(const Prediction& prediction, std::span<const TimelineEvent> events);
  void write(const std::filesystem::path& path, const std::string& text);

  /// Removes ppt's earlier reports that would pass for this run's: those of kernels that have
  /// failed, or that the application does not have. `is_left_out` says whether --kernel passed over
  /// an id.
  void remove_outdated_reports(const Prediction& prediction,
                               const std::function<bool(unsigned)>& is_left_out) const;

  void warn(const std::string& warning);
  void report(const KernelFailure& failure);
  /// Prints the remaining warnings and errors, and returns whether all went well.
  bool finish(std::span<const Prediction> predictions);

 private:
  /// Writes a file whose text `make` gives piece by piece.
  void write_pieces(const std::filesystem::path& path,
                    const std::function<void(const TextSink&)>& make);

  Outputs outputs_;
  bool all_written_ = true;  // of the files that the user named
  std::size_t unwritten_reports_ = 0;
  std::set<std::string> warned_;
  std::map<std::string, std::set<unsigned>> failed_ids_;  // by message
};

}  // namespace ppt::cli

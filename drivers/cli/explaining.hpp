#pragma once

#include "analysis/code_texts.hpp"
#include "drivers/cli/report_writer.hpp"

namespace ppt::cli {

/// The value of `PredictOptions::kept_kernels` that `explain_and_write` needs for these outputs.
std::size_t kept_kernels_for(const Outputs& outputs);

/// A command's predictions on each of its GPUs, and the application or program that was predicted.
struct Subject {
  std::filesystem::path path;  ///< of the application or the program
  std::span<const Prediction> predictions;
  std::span<const LaunchLog> logs;
  std::span<const Gpu> gpus;
  CodeTexts texts;
  std::optional<int> exit_status = std::nullopt;  ///< where a program ran
};

/// Writes the JSON, the CSV and the page that the command asks for, and returns the advice for the
/// terminal.
std::string explain_and_write(const PredictingCommand& command, const Subject& subject,
                              ReportWriter& writer);

}  // namespace ppt::cli

#include "drivers/cli/report_writer.hpp"

#include <fmt/format.h>

#include "analysis/explanation.hpp"
#include "drivers/cli/output.hpp"
#include "drivers/files/earlier_reports.hpp"
#include "reports/format.hpp"
#include "reports/timeline_reports.hpp"

namespace ppt::cli {

namespace fs = std::filesystem;

void ReportWriter::prepare(files::CommandFiles files) const {
  if (outputs_.folder) {
    files::make_folder(*outputs_.folder);
    try {
      files::check_writable(fs::path(*outputs_.folder) / "kernel_*.out");
    } catch (const Error& error) {
      throw Error(error.what() + std::string("; --out DIR puts the reports elsewhere"));
    }
    files.writes_reports(*outputs_.folder);
  }
  files.writes("--json", outputs_.json);
  files.writes("--csv", outputs_.csv);
  files.writes("--html", outputs_.html);
  files.writes("--timeline", outputs_.timeline);
  files.check();
}

void ReportWriter::write(const Prediction& prediction, const KernelPrediction& kernel) {
  if (!outputs_.folder) return;
  const fs::path path = fs::path(*outputs_.folder) / out_file_name(prediction, kernel);
  try {
    write_output(path, out_report(prediction, kernel), OutputFile::Links::kReplaced);
  } catch (const Error& error) {
    if (++unwritten_reports_ == 1) complain("error", error.what());
  }
}

void ReportWriter::write_data(const Explained& explained, const LaunchLog& log) {
  if (outputs_.json)
    write_pieces(*outputs_.json,
                 [&](const TextSink& to) { write_json_report(explained, log, to); });
  if (outputs_.csv)
    write_pieces(*outputs_.csv, [&](const TextSink& to) {
      outputs_.has_ncu_names ? write_ncu_csv(log, to)
                             : write_csv_report(*explained.prediction, log, to);
    });
}

std::string ReportWriter::write(const Prediction& prediction,
                                std::span<const TimelineEvent> events) {
  if (!outputs_.timeline) return "";
  write(*outputs_.timeline, chrome_trace(prediction, events));
  return timeline_summary(prediction, events);
}

void ReportWriter::write(const fs::path& path, const std::string& text) {
  write_pieces(path, [&](const TextSink& to) { to(text); });
}

void ReportWriter::write_pieces(const fs::path& path,
                                const std::function<void(const TextSink&)>& make) {
  try {
    OutputFile file(path);
    make([&](std::string_view text) { file.write(text); });
    file.finish();
  } catch (const Error& error) {
    complain("error", error.what());
    all_written_ = false;
  }
}

void ReportWriter::warn(const std::string& warning) {
  if (warned_.insert(warning).second) complain("warning", warning);
}

void ReportWriter::report(const KernelFailure& failure) {
  std::set<unsigned>& ids = failed_ids_[failure.message];
  if (ids.empty()) complain("error", fmt::format("{} (kernel {})", failure.message, failure.id));
  ids.insert(failure.id);
}

void ReportWriter::remove_outdated_reports(const Prediction& prediction,
                                           const std::function<bool(unsigned)>& is_left_out) const {
  // A program that only prints its usage outdates nothing.
  if (!outputs_.folder || (prediction.kernels.empty() && prediction.failures.empty())) return;
  std::map<unsigned, const KernelPrediction*> predicted;
  for (const KernelPrediction& kernel : prediction.kernels) predicted[kernel.id] = &kernel;
  std::set<unsigned> failed;
  for (const KernelFailure& failure : prediction.failures) failed.insert(failure.id);

  const auto is_outdated = [&](const fs::path& report) {
    const unsigned id = files::id_of_report(report).value_or(0);
    if (const auto found = predicted.find(id); found != predicted.end()) {
      if (report.filename() == out_file_name(prediction, *found->second)) return false;
      // A report in another ISA or granularity stays, unless it describes a different kernel.
      const auto name = files::kernel_of_own_report(report);
      return name && name != printable(found->second->name);
    }
    KernelPrediction absent;
    absent.id = id;
    absent.isa = prediction.isa;
    const bool is_missed = failed.contains(id)
                               ? report.filename() == out_file_name(prediction, absent)
                               : !is_left_out(id);
    return is_missed && files::kernel_of_own_report(report);
  };
  for (const fs::path& report : files::reports_in(*outputs_.folder)) {
    if (std::error_code ignored; is_outdated(report)) remove(report, ignored);
  }
}

bool ReportWriter::finish(std::span<const Prediction> predictions) {
  for (const Prediction& prediction : predictions) {
    for (const std::string& warning : prediction.warnings) warn(warning);
  }
  for (const Prediction& prediction : predictions) {
    for (const KernelFailure& failure : prediction.failures) report(failure);
  }
  for (const auto& [message, ids] : failed_ids_) {
    if (ids.size() == 1) continue;
    complain("note", fmt::format("{} launches failed alike, from kernel {} to kernel {}",
                                 ids.size(), *ids.begin(), *ids.rbegin()));
  }
  if (unwritten_reports_ > 1)
    complain("note", fmt::format("{} reports in all could not be written", unwritten_reports_));
  return failed_ids_.empty() && all_written_ && unwritten_reports_ == 0;
}

}  // namespace ppt::cli

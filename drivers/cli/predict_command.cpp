#include "drivers/cli/predict_command.hpp"

#include <fmt/format.h>

#include "drivers/cli/explaining.hpp"
#include "drivers/cli/gpus.hpp"
#include "drivers/cli/progress_bar.hpp"
#include "drivers/cli/report_writer.hpp"
#include "drivers/files/stored_code.hpp"
#include "engine/timeline.hpp"
#include "engine/together.hpp"
#include "reports/reports.hpp"

namespace ppt::cli {
namespace {

class PredictRun {
 public:
  PredictRun(const PredictCommand& command, Team& team)
      : command_(command), team_(team), writer_(command.outputs) {}

  bool run() {
    together(team_, [&] { prepare(); });
    predict_all();
    return !team_.leads() || report();
  }

 private:
  void prepare() {
    gpus_ = load_gpus(command_.gpus, command_.assignments);
    app_ = open_app(command_.app, command_.isa);
    kernels_ = command_.choice.takes_all()
                   ? command_.options.kernels
                   : chosen_kernels(app_, command_.choice, command_.options);
    if (!team_.leads()) return;
    files::CommandFiles files;
    files.reads_gpus(command_.gpus);
    files.reads_trace(command_.app);
    writer_.prepare(std::move(files));
  }

  /// Advice is only worked out where some output shows it.
  [[nodiscard]] bool explains() const {
    return command_.outputs.html || command_.outputs.json ||
           !command_.outputs.takes_standard_output();
  }

  void predict_all() {
    ProgressBar bar;
    PredictOptions options = command_.options;
    options.kernels = kernels_;
    if (explains()) options.kept_kernels = kept_kernels_for(command_.outputs);
    options.on_progress = [&](double share) {
      bar.show((static_cast<double>(predictions_.size()) + share) /
               static_cast<double>(gpus_.size()));
    };
    options.on_kernel = [&](const Prediction& prediction, const KernelPrediction& kernel) {
      if (predictions_.empty()) writer_.write(prediction, kernel);
    };
    for (const Gpu& gpu : gpus_) predictions_.push_back(predict(app_, gpu, options, team_));
  }

  [[nodiscard]] std::vector<TimelineEvent> timeline() const {
    if (!command_.outputs.timeline) return {};
    return timeline_of(predictions_.front());
  }

  std::string explain() {
    std::vector<LaunchLog> logs;
    std::ranges::transform(predictions_, std::back_inserter(logs), log_of);
    const Subject subject{
        command_.app, predictions_, logs, gpus_,
        explains() ? files::code_texts_in(
                         command_.app, [&](const std::string& warning) { writer_.warn(warning); })
                   : CodeTexts{}};
    for (Prediction& prediction : predictions_) subject.texts.place(prediction);
    return explain_and_write(command_, subject, writer_);
  }

  void remove_outdated_reports() const {
    std::set<unsigned> ids;
    for (const KernelSource& source : app_.kernels) ids.insert(source.id);
    writer_.remove_outdated_reports(predictions_.front(),
                                    [&](unsigned id) { return ids.contains(id); });
  }

  bool report() {
    remove_outdated_reports();
    const std::string advice = explain();
    const std::string by_name = writer_.write(predictions_.front(), timeline());
    if (!command_.outputs.takes_standard_output() && !predictions_.front().kernels.empty()) {
      writer_.write("-", fmt::format("{}{}{}\nReports are in {}\n", summary(predictions_), by_name,
                                     advice, command_.outputs.folder.value_or("")));
    }
    return writer_.finish(predictions_);
  }

  const PredictCommand& command_;
  Team& team_;
  ReportWriter writer_;
  std::vector<Gpu> gpus_;
  App app_;
  std::vector<IdRange> kernels_;  // all, if empty
  std::vector<Prediction> predictions_;
};

}  // namespace

bool run_predict(const PredictCommand& command, Team& team) {
  return PredictRun(command, team).run();
}

}  // namespace ppt::cli

#include "drivers/cli/sweep_command.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "core/support/file.hpp"
#include "drivers/cli/output.hpp"
#include "drivers/cli/progress_bar.hpp"
#include "drivers/cli/sweep_programs.hpp"
#include "drivers/files/command_files.hpp"
#include "engine/sweep.hpp"
#include "engine/together.hpp"
#include "reports/format.hpp"
#include "reports/sweep_analysis.hpp"
#include "reports/sweep_reports.hpp"

namespace ppt::cli {
namespace {

constexpr std::size_t kWarningsShown = 10;

/// The command line overrides the plan's file.
Plan plan_of(const SweepCommand& command) {
  Plan plan = command.plan ? read_plan(*command.plan) : Plan{};
  if (!command.apps.empty()) plan.apps.clear();
  for (const std::string& app : command.apps) plan.apps.push_back({app, app});
  if (!command.gpus.empty()) plan.gpus.clear();
  for (const std::string& gpu : command.gpus) plan.gpus.push_back({gpu, gpu, {}});
  Settings fixed;
  for (const Setting& setting : plan.fixed) fixed[setting.key] = setting;
  for (const Setting& values : command.varied) fixed.erase(values.key);
  Settings typed;
  for (const std::string& assignment : command.assignments) assign(typed, assignment);
  std::erase_if(plan.axes, [&](const Plan::Axis& axis) { return typed.contains(axis.key); });
  for (const auto& [key, setting] : typed) fixed[key] = setting;
  plan.fixed.clear();
  for (const auto& [key, setting] : fixed) plan.fixed.push_back(setting);
  for (const Setting& values : command.varied) plan.vary(values);
  const auto is_typed = [&](const char* key) {
    return std::ranges::count(command.options, key, &Setting::key) > 0;
  };
  if (is_typed("samples") || is_typed("search")) plan.samples = plan.search = std::nullopt;
  for (const Setting& option : command.options) plan.set_option(option);
  if (!command.conditions.empty()) plan.conditions.clear();
  for (const std::string& condition : command.conditions)
    plan.conditions.push_back({"where", condition, "--where"});
  if (command.baseline) plan.baseline = {*command.baseline, *command.baseline, {}};
  if (command.designs && !plan.baseline && !plan.gpus.empty()) plan.baseline = plan.gpus.front();
  plan.options.threads = command.threads;
  return plan;
}

std::string describe_designs(const SweepSpace& space, const Plan& plan) {
  std::string text =
      space.searched
          ? fmt::format("a search among {:.12g} designs, of which it predicts at most {}",
                        *space.searched, with_commas(plan.search.value_or(0)))
          : describe_points(space);
  text += fmt::format("\n  gpu: {}\n", printable(fmt::format("{}", fmt::join(space.gpus, ", "))));
  for (const SweepKey& key : space.keys) {
    text += printable(fmt::format("  {}: {} values, from {} to {}", key.name, key.values.size(),
                                  key.values.front(), key.values.back())) +
            '\n';
  }
  return text;
}

/// Also removes the figures of an earlier sweep that would pass for this one's.
void write_figures(const std::filesystem::path& folder, const std::vector<FigureFile>& figures) {
  for (const auto& [name, svg] : figures)
    write_output(folder / name, svg, OutputFile::Links::kReplaced);
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    const std::string name = file.filename();
    if (std::ranges::count(figures, name, &FigureFile::name) > 0 || !is_name_of_figure(name))
      continue;
    if (is_regular_file(file) && is_own_figure(read_small_file(file))) remove(file);
  }
}

class SweepRun {
 public:
  SweepRun(const SweepCommand& command, Team& team) : command_(command), team_(team) {
    for (const auto& file : tables_and_page()) {
      if (file && !journal_ && files::is_plain_file(*file)) journal_ = *file + ".journal";
    }
  }

  bool run() {
    together(team_, [&] {
      plan_ = plan_of(command_);
      if (has_programs(plan_)) {
        space_ = space_of(plan_);
      } else {
        sweep_.emplace(plan_, kernel_cells);
      }
      if (team_.leads()) check_files();
    });
    if (command_.dry_run) {
      if (team_.leads()) write_output("-", describe_plan());
      return true;
    }
    if (!sweep_) trace();
    together(team_, [&] {
      if (!sweep_) sweep_.emplace(plan_, kernel_cells);
      if (team_.leads()) open_journal();
    });
    const SweepTraffic traffic = predict_all();
    return !team_.leads() || report(traffic);
  }

 private:
  [[nodiscard]] std::array<std::optional<std::string>, 4> tables_and_page() const {
    return {command_.csv, command_.json, command_.html, command_.designs};
  }

  void check_files() const {
    files::CommandFiles files;
    if (command_.plan) files.reads(*command_.plan, "the plan");
    files.reads_inputs_of(plan_);
    files.writes("--csv", command_.csv);
    files.writes("--json", command_.json);
    files.writes("--html", command_.html);
    files.writes("--designs", command_.designs);
    files.writes("the journal", journal_);
    if (command_.figures) {
      files::make_folder(*command_.figures);
      for (const std::string& name : names_of_figure_files(plan_.apps.size()))
        files.writes("--figures", std::filesystem::path(*command_.figures) / name);
    }
    files.check();
  }

  /// All ranks must see the traces, so they lie beside the journal or in the working folder.
  void trace() {
    if (team_.leads() && !journal_)
      passing_traces_.emplace([] {
        return absolute(std::filesystem::path(fmt::format("ppt-sweep-{}.traces", getpid())));
      });
    traces_ =
        passing_traces_ ? passing_traces_->path().string() : journal_.value_or("") + ".traces";
    try {
      trace_programs(plan_, *traces_, team_);
    } catch (const Error&) {
      if (team_.leads() && !(journal_ && std::filesystem::exists(*journal_)))
        remove_traces(*traces_);
      throw;
    }
  }

  void open_journal() {
    if (!journal_) return;
    const Sweep::Found found = sweep_->open_journal(*journal_, "/proc/self/exe");
    if (found.stale > 0) {
      complain("warning",
               fmt::format("{}: {} of its results are not used, since the plan, a GPU, a "
                           "trace or ppt itself has changed",
                           *journal_, with_commas(found.stale)));
    }
    if (found.rows > 0) {
      tell(fmt::format("resuming: {} of {} rows are done\n", with_commas(found.rows),
                       with_commas(sweep_->size().rows)));
    }
  }

  [[nodiscard]] std::string describe_plan() const {
    if (!sweep_) return describe_designs(space_, plan_) + "Its programs have not been run.\n";
    const std::string text = describe_designs(sweep_->space(), plan_);
    const SweepSize size = sweep_->size();
    return text + fmt::format("{} rows, from {} passes of a kernel through the memory model\n",
                              with_commas(size.rows), with_commas(size.profiles));
  }

  SweepTraffic predict_all() {
    ProgressBar bar(ProgressBar::InLog::kLines);
    return sweep_->run(team_, [&](double share) { bar.show(share); });
  }

  SweepTotals write_rows() {
    const SweepTable table(sweep_->space());
    std::optional<OutputFile> csv;
    std::optional<OutputFile> json;
    if (command_.csv) csv.emplace(*command_.csv).write(table.csv_head());
    if (command_.json) json.emplace(*command_.json).write(table.json_head());
    SweepTotals totals = sweep_->read([&](const SweepPoint& point) {
      if (csv) csv->write(table.csv(point));
      if (json) json->write(table.json(point));
    });
    if (json) json->write(SweepTable::json_tail(totals));
    if (csv) csv->finish();
    if (json) json->finish();
    return totals;
  }

  bool report(const SweepTraffic& traffic) {
    const SweepTotals totals = write_rows();
    if (command_.html) write_output(*command_.html, sweep_page(sweep_->space(), totals));
    if (command_.designs) write_output(*command_.designs, designs_csv(sweep_->space(), totals));
    if (command_.figures)
      write_figures(*command_.figures, sweep_figure_files(sweep_->space(), totals));
    sweep_->remove_journal();
    if (traces_) remove_traces(*traces_);
    if (std::ranges::count(tables_and_page(), std::optional<std::string>("-")) == 0)
      write_output("-", sweep_summary(sweep_->space(), totals));
    if (command_.statistics) {
      tell(
          fmt::format("{} messages of {} bytes in all; {:.3f} s of work, and {:.3f} s to lead it\n",
                      2 * traffic.batches, traffic.bytes, traffic.work_s, traffic.leader_s));
    }
    for (std::size_t i = 0; i < std::min(totals.warnings.size(), kWarningsShown); ++i)
      complain("warning", totals.warnings[i]);
    if (totals.warnings.size() > kWarningsShown) complain("warning", "there are more; see --json");
    if (totals.failed_points > 0 && totals.errors.empty()) {
      complain("warning", fmt::format("{} of the points have an error in their rows, such as: {}",
                                      with_commas(totals.failed_points), totals.first_failure));
    }
    for (const std::string& error : totals.errors) complain("error", error);
    return totals.errors.empty();
  }

  const SweepCommand& command_;
  Team& team_;
  std::optional<std::string> journal_;
  std::optional<std::string> traces_;        // the folder for those of the plan's programs
  std::optional<Temporary> passing_traces_;  // that folder, where nothing can be resumed
  Plan plan_;
  SweepSpace space_;  // until the programs are traced, and there is a sweep
  std::optional<Sweep> sweep_;
};

}  // namespace

bool run_sweep(const SweepCommand& command, Team& team) { return SweepRun(command, team).run(); }

}  // namespace ppt::cli

#include "drivers/cli/tune_command.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "analysis/refused_work.hpp"
#include "drivers/cli/gpus.hpp"
#include "drivers/cli/output.hpp"
#include "drivers/cli/progress_bar.hpp"
#include "drivers/cli/run_command.hpp"
#include "drivers/launcher/program.hpp"
#include "engine/together.hpp"
#include "engine/tuning.hpp"
#include "reports/tuning_reports.hpp"

namespace ppt::cli {
namespace {

RunCommand command_of(const TuneCommand& tune, const std::vector<std::string>& names,
                      const Variant& variant) {
  RunCommand command = static_cast<const RunCommand&>(tune);
  command.outputs = {};
  command.is_step = true;
  for (std::size_t i = 0; i < names.size(); ++i) {
    command.macros.emplace_back(names[i], variant.values[i]);
    for (std::string& argument : command.arguments)
      boost::replace_all(argument, '{' + names[i] + '}', variant.values[i]);
  }
  return command;
}

/// A variant that does only a part of the work must not pass for a fast one.
void predict(const RunCommand& command, Variant& variant) {
  const auto sum_up = [&](const ProgramLaunches& launches, ReportWriter&) {
    double longest_us = 0;
    launches.log.each([&](const Launched& work) {
      if (work.kernel == nullptr || !launches.unchosen.contains(work.kernel->id))
        add_to_variant(work, longest_us, variant);
    });
    if (command.choice.takes_all() && command.options.kernels.empty())
      variant.elapsed_us = launches.prediction.elapsed_us();
    variant.error = refused_work(launches.prediction.warnings).value_or("");
    if (!launches.prediction.failures.empty())
      variant.error = launches.prediction.failures.front().message;
    return true;
  };
  const int status = run_program(command, {{}, sum_up});
  if (!variant.error.empty()) return;
  if (status != 0) throw Error(fmt::format("the program ended with status {}", status));
  if (variant.launches == 0) throw Error("the program launched no kernel");
}

void check_files(const TuneCommand& command, const Tuning& tuning) {
  load_gpus(command.gpus, command.assignments);
  const bool is_source = command.program.ends_with(".cu");
  const std::filesystem::path program =
      is_source ? std::filesystem::path(command.program) : run::find_program(command.program);
  if (!exists(program)) throw Error(command.program, "No such file");
  files::CommandFiles files;
  files.reads_gpus(command.gpus);
  std::set<std::string> arguments;
  for (const Variant& variant : tuning.variants) {
    for (const std::string& argument : command_of(command, tuning.names, variant).arguments)
      arguments.insert(argument);
  }
  files.runs(program, std::vector(arguments.begin(), arguments.end()));
  files.writes("--csv", command.outputs.csv);
  files.check();
}

bool report(const TuneCommand& command, const Tuning& tuning) {
  if (command.outputs.csv) write_output(*command.outputs.csv, tuning_csv(tuning));
  const std::string summary = tuning_summary(tuning);
  if (command.outputs.csv != "-") write_output("-", summary);
  const auto has_failed = [](const Variant& one) { return !one.error.empty(); };
  if (const auto first = std::ranges::find_if(tuning.variants, has_failed);
      first != tuning.variants.end()) {
    complain(summary.empty() ? "error" : "warning",
             fmt::format("{} of the variants have no time, such as {}: {}",
                         std::ranges::count_if(tuning.variants, has_failed),
                         describe_variant(tuning.names, *first), first->error));
  }
  if (summary.empty()) return false;
  if (command.choice.count || command.choice.per_kernel || command.choice.skip > 0)
    complain("warning",
             "launches were chosen by their number, so the times compare only if each variant does "
             "the same work in them");
  for (const std::string& name : names_without_effect(tuning))
    complain(
        "warning",
        name + " changes no time; see that the program uses it, and defines it only under #ifndef");
  return true;
}

}  // namespace

bool run_tune(const TuneCommand& command, Team& team) {
  Tuning tuning;
  together(team, [&] {
    tuning = variants_of(command.varied, command.conditions);
    check_files(command, tuning);
  });
  {
    ProgressBar bar(ProgressBar::InLog::kLines);
    predict_variants(
        tuning, team,
        [&](Variant& variant) { predict(command_of(command, tuning.names, variant), variant); },
        [&](double share) { bar.show(share); });
  }
  return !team.leads() || report(command, tuning);
}

}  // namespace ppt::cli

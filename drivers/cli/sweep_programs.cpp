#include "drivers/cli/sweep_programs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "drivers/cli/output.hpp"
#include "drivers/cli/run_command.hpp"
#include "engine/together.hpp"
#include "reports/format.hpp"
#include "reports/gpu_report.hpp"

namespace ppt::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "ppt-program-";

RunCommand command_of(const Plan::Application& app, const Plan& plan) {
  RunCommand command;
  command.gpus = {plan.gpus.front().name_or_path};
  for (const Setting& change : plan.gpus.front().changes)
    command.assignments.push_back(change.key + "=" + change.text);
  command.options.launch = LaunchMode::kStream;
  command.options.threads = plan.options.threads;
  command.options.strict = plan.options.strict;
  command.isa = plan.isa;
  command.folder = absolute(app.folder / ".");
  // As in a shell, a bare name is looked for on PATH.
  const fs::path program = app.program.front();
  const bool is_path = program.has_parent_path() || program.extension() == ".cu";
  command.program = is_path ? (command.folder / program).lexically_normal() : program;
  command.arguments.assign(app.program.begin() + 1, app.program.end());
  command.sample = app.samples_program;
  command.is_step = true;
  return command;
}

/// Changes with the command, its GPU, and the size or time of each file that it names.
std::string name_of_trace(const RunCommand& command) {
  std::string inputs =
      fmt::format("{} {} {}", gpu_yaml(load_gpu(command.gpus.front(), command.assignments)),
                  command.sample, command.isa ? name_of(*command.isa) : "");
  std::vector<std::string> words{"/proc/self/exe", command.program};
  words.insert(words.end(), command.arguments.begin(), command.arguments.end());
  for (const std::string& word : words) {
    std::error_code ignored;
    const fs::path file = command.folder / word;
    inputs += '\n' + word;
    if (is_regular_file(file, ignored))
      inputs += fmt::format(" {} {}", file_size(file, ignored),
                            last_write_time(file, ignored).time_since_epoch().count());
  }
  return fmt::format("{}{:016x}", kPrefix, std::hash<std::string>{}(inputs));
}

fs::path traced(const Plan::Application& app, const Plan& plan, const fs::path& folder) {
  RunCommand command = command_of(app, plan);
  fs::path whole = absolute(folder) / name_of_trace(command);
  if (exists(whole)) return whole;
  tell("tracing " + printable(app.label) + '\n');
  const fs::path draft = whole.string() + ".draft";
  remove_all(draft);
  command.trace_folder = draft;
  if (run_program(command) != 0 || !exists(draft) || is_empty(draft))
    throw Error(app.label, "the program left no whole trace");
  rename(draft, whole);
  return whole;
}

}  // namespace

bool has_programs(const Plan& plan) {
  return std::ranges::any_of(plan.apps,
                             [](const Plan::Application& app) { return !app.program.empty(); });
}

void trace_programs(Plan& plan, const fs::path& folder, Team& team) {
  for (Plan::Application& app : plan.apps) {
    if (app.program.empty()) continue;
    std::string trace;
    together(team, [&] {
      if (!team.leads()) return;
      files::make_folder(folder);
      trace = traced(app, plan, folder);
    });
    app = {app.label, team.share(trace)};
  }
}

void remove_traces(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(kPrefix)) remove_all(entry.path(), ignored);
  }
  if (is_directory(folder, ignored)) remove(folder, ignored);
}

}  // namespace ppt::cli

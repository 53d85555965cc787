#include "drivers/cli/sweep_programs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "drivers/cli/output.hpp"
#include "drivers/cli/run_command.hpp"
#include "engine/together.hpp"
#include "reports/format.hpp"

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

bool have_same_bytes(const fs::path& one, const fs::path& other) {
  using Bytes = std::istreambuf_iterator<char>;
  std::ifstream first(one, std::ios::binary);
  std::ifstream second(other, std::ios::binary);
  return first && second && std::equal(Bytes(first), {}, Bytes(second), {});
}

/// The trace of an interrupted sweep keeps its files' times, and with them its results in the
/// journal, only if the program has just left the same trace again.
bool is_repeated(const fs::path& earlier, const fs::path& fresh) {
  const auto files_in = [](const fs::path& folder) {
    return std::distance(fs::directory_iterator(folder), {});
  };
  return exists(earlier) && files_in(earlier) == files_in(fresh) &&
         std::all_of(fs::directory_iterator(fresh), {}, [&](const fs::path& file) {
           return have_same_bytes(file, earlier / file.filename());
         });
}

fs::path traced(const Plan::Application& app, const Plan& plan, const fs::path& folder) {
  fs::path whole = absolute(folder) / fmt::format("{}{}", kPrefix, &app - plan.apps.data() + 1);
  const fs::path draft = whole.string() + ".draft";
  tell("tracing " + printable(app.label) + '\n');
  remove_all(draft);
  RunCommand command = command_of(app, plan);
  command.trace_folder = draft;
  if (run_program(command) != 0 || !exists(draft) || is_empty(draft))
    throw Error(app.label, "the program left no whole trace");
  if (is_repeated(whole, draft)) {
    remove_all(draft);
  } else {
    remove_all(whole);
    rename(draft, whole);
  }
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

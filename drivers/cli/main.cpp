#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "core/hardware/gpgpusim/import.hpp"
#include "core/hardware/pptgpu_import.hpp"
#include "drivers/cli/blas_command.hpp"
#include "drivers/cli/commands.hpp"
#include "drivers/cli/compare_command.hpp"
#include "drivers/cli/convert_command.hpp"
#include "drivers/cli/count_command.hpp"
#include "drivers/cli/diff_command.hpp"
#include "drivers/cli/gpus.hpp"
#include "drivers/cli/output.hpp"
#include "drivers/cli/predict_command.hpp"
#include "drivers/cli/run_command.hpp"
#include "drivers/cli/sweep_command.hpp"
#include "drivers/cli/tune_command.hpp"
#include "drivers/launcher/signals.hpp"
#include "drivers/mpi/mpi_team.hpp"
#include "reports/gpu_report.hpp"

namespace ppt::cli {
namespace {

enum Status : std::uint8_t { kSuccess, kBadInput, kBadUsage };

unsigned own_cores() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return static_cast<unsigned>(CPU_COUNT(&cores));
}

std::string describe_gpus(const ConfigsCommand& command) {
  if (const auto& files = command.imports; !files.empty())
    return gpu_yaml(files[0].ends_with(".py") ? import_pptgpu(files[0]) : import_gpgpusim(files));
  if (command.gpu) return gpu_yaml(load_gpu(*command.gpu, command.assignments));
  return gpu_table(load_gpus(shipped_gpus(), command.assignments));
}

int status_of(bool succeeded) { return succeeded ? kSuccess : kBadInput; }

int print(std::string_view text) {
  write_output("-", text);
  return kSuccess;
}

// Each `execute` returns the exit status. Those that take a team are shared among the ranks.
int execute(const PredictCommand& command, Team& team) {
  return status_of(run_predict(command, team));
}
int execute(const SweepCommand& command, Team& team) { return status_of(run_sweep(command, team)); }
int execute(const TuneCommand& command, Team& team) { return status_of(run_tune(command, team)); }
int execute(const DiffCommand& command) { return status_of(run_diff(command)); }
int execute(const RunCommand& command) { return run_program(command); }
int execute(const BlasCommand& command) { return run_blas(command); }
int execute(const CountCommand& command) { return status_of(run_count(command)); }
int execute(const CompareCommand& command) { return run_compare(command); }
int execute(const ConfigsCommand& command) { return print(describe_gpus(command)); }
int execute(const PrintCommand& command) { return print(command.text); }

int execute(const ConvertCommand& command) {
  run_convert(command);
  return kSuccess;
}

int execute(const CalibrateCommand& command) {
  run_calibrate(command);
  return kSuccess;
}

template <class AnyCommand>
AnyCommand with_threads(AnyCommand command, unsigned unless_named) {
  if constexpr (requires { command.threads; }) {
    if (command.threads == 0) command.threads = unless_named;
  } else if constexpr (requires { command.options.threads; }) {
    if (command.options.threads == 0) command.options.threads = unless_named;
  }
  return command;
}

struct Result {
  int status = kSuccess;
  std::string failure;  ///< what was thrown
};

Result run_command(const std::vector<std::string>& arguments, Team& team,
                   unsigned ranks_on_own_cores) {
  run::end_cleanly_on_signals([leads = team.leads()](int signal) {
    if (leads) return complain("error", "ended by " + toolchain::describe_signal(signal));
    // Open MPI kills all ranks outright once one has ended, so give the leader a second to clean
    // up.
    std::this_thread::sleep_for(std::chrono::seconds(1));
  });
  const auto execute_on_team = [&](const auto& command) -> int {
    if constexpr (requires { execute(command, team); }) {
      return execute(with_threads(command, std::max(own_cores() / ranks_on_own_cores, 1U)), team);
    } else {
      return team.leads() ? execute(with_threads(command, own_cores())) : kSuccess;
    }
  };
  Result result;
  try {
    result.status = std::visit(execute_on_team, parse_arguments(arguments));
  } catch (const UsageError& error) {
    result = {kBadUsage, fmt::format("{} (see ppt {}--help)", error.what(),
                                     !arguments.empty() && command_named(arguments[0]) != nullptr
                                         ? arguments[0] + ' '
                                         : "")};
  } catch (const std::exception& error) {
    result = {kBadInput, error.what()};
  }
  run::yield_to_signals();
  if (team.leads() && !result.failure.empty()) complain("error", result.failure);
  return result;
}

/// Only the leader exits with a failure, because a launcher kills the job at the first failing
/// rank, perhaps before the message is printed.
int run_on_ranks(const std::vector<std::string>& arguments, const mpi::Launcher& launcher) try {
  MpiTeam ranks(launcher);
  const Result result = run_command(arguments, ranks, ranks.ranks_on_own_cores());
  ranks.leave(result.failure);
  return ranks.leads() ? result.status : kSuccess;
} catch (const std::exception& error) {
  complain("error", error.what());
  return kBadInput;
}

}  // namespace
}  // namespace ppt::cli

int main(int argc, char** argv) {
  // A closed pipe or a file-size limit then fails a write, which is reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // If a parent left it ignored, a program's status would be lost.
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (const auto launcher = ppt::mpi::find_launcher())
    return ppt::cli::run_on_ranks(arguments, *launcher);
  ppt::Team alone;
  return ppt::cli::run_command(arguments, alone, 1).status;
}

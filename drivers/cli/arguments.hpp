#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <variant>

#include "engine/launch_choice.hpp"
#include "trace/trace_writer.hpp"

namespace ppt::cli {

/// The command line is wrong, whatever the files hold.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct PrintCommand {
  std::string text;  ///< help, or the version
};

struct ConfigsCommand {
  std::optional<std::string> gpu;
  std::vector<std::string> assignments;
  std::vector<std::string> imports;  ///< the files of PPT-GPU or GPGPU-Sim to convert
};

struct Outputs {
  std::optional<std::string> folder;  ///< for the `.out` files
  std::optional<std::string> json;
  std::optional<std::string> csv;
  std::optional<std::string> html;
  std::optional<std::string> timeline;
  bool has_ncu_names = false;  ///< in the CSV
  bool has_advice = true;

  [[nodiscard]] bool takes_standard_output() const {
    return json == "-" || csv == "-" || html == "-" || timeline == "-";
  }
};

/// What all commands that predict have in common.
struct PredictingCommand {
  std::vector<std::string> gpus;
  std::vector<std::string> assignments;
  PredictOptions options;  ///< with 0 threads where the user named no number
  LaunchChoice choice;
  std::optional<Isa> isa;
  Outputs outputs;
};

struct PredictCommand : PredictingCommand {
  std::string app;
};

/// `ppt run`, or with a trace folder `ppt trace`.
struct RunCommand : PredictingCommand {
  std::string program;
  std::vector<std::string> arguments;
  bool sample = false;
  bool default_gpu = false;  ///< the user named none
  std::optional<std::string> trace_folder;
  TraceFormat format = TraceFormat::kNative;
  std::map<std::string, std::string> variables;             ///< for the program's environment
  std::vector<std::pair<std::string, std::string>> macros;  ///< for a `.cu` file
  std::filesystem::path folder;  ///< where the program runs; ppt's own, if empty
  /// Whether it is a step of another command. It then prints no table, and the program's output
  /// goes to standard error.
  bool is_step = false;
};

struct TuneCommand : RunCommand {
  std::vector<Setting> varied;
  std::vector<Setting> conditions;
};

struct DiffCommand {
  std::string before;
  std::string after;
  std::optional<std::string> html;
  std::optional<double> most_growth;  ///< as a share
};

struct SweepCommand {
  std::optional<std::string> plan;
  std::vector<std::string> apps;
  std::vector<std::string> gpus;
  std::vector<std::string> assignments;
  std::vector<Setting> varied;
  std::vector<Setting> options;  ///< those that the user named, as a plan has them
  unsigned threads = 0;          ///< 0 where the user named no number
  std::optional<std::string> csv;
  std::optional<std::string> json;
  std::optional<std::string> html;
  std::optional<std::string> designs;
  std::optional<std::string> figures;  ///< a folder
  std::optional<std::string> baseline;
  std::vector<std::string> conditions;
  bool dry_run = false;
  bool statistics = false;
};

struct ConvertCommand {
  std::string app;
  std::string out;
  std::optional<Isa> isa;
  TraceFormat format = TraceFormat::kNative;
  unsigned threads = 0;  ///< 0 where the user named no number
};

struct CountCommand {
  std::string input;
  bool is_app = false;
  std::string gpu;  ///< that a source is compiled for
  std::optional<Isa> isa;
  PredictOptions options;  ///< only `kernels` and `threads`
  std::optional<std::string> csv;
  std::optional<std::string> json;
};

struct CompareCommand : PredictingCommand {
  std::vector<std::string> apps;  ///< one for each export, or one for all
  std::vector<std::string> measured;
  std::optional<LaunchMode> launch;  ///< where the user named one
  std::optional<RunCommand>
      run;  ///< in place of `apps`; the export decides its clock and launch mode
};

struct CalibrateCommand : CompareCommand {
  std::vector<std::string> keys;
  std::vector<std::string> metrics;
  std::string out;
};

struct BlasCommand {
  std::string log = "-";
  std::vector<std::string> program;  ///< with its arguments, to profile in place of a log
  std::vector<std::string> gpus;
  std::vector<std::string> assignments;
  LaunchMode launch = LaunchMode::kStream;
  std::optional<std::string> csv;
};

using Command = std::variant<PrintCommand, ConfigsCommand, PredictCommand, RunCommand,
                             ConvertCommand, CompareCommand, CalibrateCommand, SweepCommand,
                             CountCommand, BlasCommand, TuneCommand, DiffCommand>;

/// `arguments` leaves out the program's name.
Command parse_arguments(const std::vector<std::string>& arguments);

}  // namespace ppt::cli

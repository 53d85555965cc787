#include "drivers/cli/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/counting/flux.hpp"
#include "core/support/text.hpp"
#include "drivers/cli/commands.hpp"
#include "drivers/cli/common_flags.hpp"
#include "engine/sweep/values.hpp"
#include "toolchain/process.hpp"

namespace ppt::cli {
namespace {

/// What follows `--`, if a command line has that.
using Program = std::optional<Strings>;

constexpr const char* kDefaultTraceGpu = "A100";

Command parse_predict(const Values& values) {
  if (values.has("word")) {
    throw UsageError(
        "unexpected " + quote(values.many("word").front()) +
        "; the commands are run, trace, predict, diff, tune, sweep, count, compare, calibrate, "
        "blas, convert and configs, and a value with spaces needs quotes");
  }
  PredictCommand command;
  command.app = values.one("app").value_or("");
  if (command.app.empty()) throw UsageError("--app DIR is required");
  read_common(values, LaunchMode::kIsolated, command);
  if (!command.outputs.folder) command.outputs.folder = command.app;
  return command;
}

/// The options that the user named. `Plan` has the defaults. A wrong value is a usage error.
std::vector<Setting> plan_options_of(const Values& values) {
  options_of(values, LaunchMode::kIsolated);
  std::vector<Setting> options;
  const auto add = [&](const char* key, const std::string& text) {
    options.push_back({key, text, "the command line"});
  };
  for (const char* key : {"granularity", "launch", "samples", "search", "seed"}) {
    if (const auto text = values.one(key)) add(key, *text);
  }
  if (values.has("kernel"))
    add("kernels", fmt::format("{}", fmt::join(values.many("kernel"), ",")));
  if (const auto isa = isa_of(values)) add("isa", name_of(*isa));
  if (values.has("strict")) add("strict", "true");
  return options;
}

/// `--app a b` as `--app a --app b`, so that a shell's wildcard can name the folders.
Strings with_flags_repeated(const Strings& arguments) {
  Strings repeated;
  std::string flag;
  for (const std::string& word : arguments) {
    if (word.starts_with('-')) {
      flag = std::ranges::count(Strings{"--app", "-a", "--config", "-c"}, word) > 0 ? word : "";
    } else if (!flag.empty() && repeated.back() != flag) {
      repeated.push_back(flag);
    }
    repeated.push_back(word);
  }
  return repeated;
}

/// `spelled` gives the form in which names are kept and compared.
std::vector<Setting> varied_of(const Values& values, std::string (*spelled)(std::string_view)) {
  std::vector<Setting> varied;
  for (const std::string& typed : values.many("vary")) {
    std::string_view list = typed;
    const std::string key = spelled(trim(take_until(list, '=')));
    if (key.empty() || list.empty())
      reject("--vary", typed, "KEY=V1,V2,... or KEY=FIRST:LAST:STEP");
    if (std::ranges::count(varied, key, &Setting::key) > 0)
      throw UsageError("--vary: " + quote(key) + " is given twice");
    varied.push_back({key, std::string(list), "--vary"});
  }
  return varied;
}

Command parse_sweep(const Values& values) {
  const Strings words = values.many("word");
  SweepCommand command{.plan = words.empty() ? std::nullopt : std::optional(words.back()),
                       .apps = values.many("app"),
                       .gpus = values.many("config"),
                       .assignments = assignments_of(values),
                       .varied = {},
                       .options = plan_options_of(values),
                       .threads = threads_of(values),
                       .csv = values.one("csv"),
                       .json = values.one("json"),
                       .html = values.one("html"),
                       .designs = values.one("designs"),
                       .figures = values.one("figures"),
                       .baseline = values.one("baseline"),
                       .conditions = values.many("where"),
                       .dry_run = values.has("dry-run"),
                       .statistics = values.has("statistics")};
  if (words.size() > 1 || (command.plan && command.plan->find('.') == std::string::npos &&
                           !std::filesystem::exists(*command.plan))) {
    throw UsageError("unexpected " + quote(words.back()) +
                     "; a sweep has one plan, and a value with spaces needs quotes");
  }
  if (!command.plan && (command.apps.empty() || command.gpus.empty()))
    throw UsageError("a plan's file, or --app DIR and --config GPU, are required");
  command.varied = varied_of(values, lower_case);
  std::set<std::filesystem::path> files;
  for (const auto& file : {command.csv, command.json, command.html, command.designs}) {
    if (file && !files.insert(std::filesystem::path(*file).lexically_normal()).second)
      throw UsageError("--csv, --json, --html and --designs need a file each");
  }
  return command;
}

TraceFormat format_of(const Values& values) {
  const std::string format = lower_case(values.one("format").value_or("native"));
  if (format == "flux") return TraceFormat::kFlux;
  if (values.has("profile")) throw UsageError("--profile belongs to --format flux");
  if (format != "native" && format != "pptgpu")
    reject("--format", format, "native, pptgpu or flux");
  return format == "native" ? TraceFormat::kNative : TraceFormat::kPptGpu;
}

void read_flux(const Values& values, RunCommand& command) {
  if (command.isa == Isa::kSass || command.sample)
    throw UsageError("--format flux counts all of the PTX that runs, so no --sass or --sample");
  command.isa = Isa::kPtx;
  std::string mode = toolchain::variable(flux::kModeVariable);
  if (const auto profile = values.one("profile")) {
    const Strings modes{"all", "block", "warp"};
    const auto found = std::ranges::find(modes, lower_case(*profile));
    if (found == modes.end()) reject("--profile", *profile, "all, block or warp");
    mode = command.variables[flux::kModeVariable] = std::to_string(found - modes.begin());
  }
  if (!mode.empty() && !flux::mode_numbered(mode)) reject(flux::kModeVariable, mode, "0, 1 or 2");
}

RunCommand program_of(const Values& values, const Program& program) {
  if (!program || program->empty() || program->front().empty())
    throw UsageError("a program is required, as in '-- saxpy.cu' or '-- ./saxpy 1024'");
  RunCommand command;
  command.program = program->front();
  command.arguments.assign(program->begin() + 1, program->end());
  command.sample = values.has("sample");
  return command;
}

Command parse_run(const Values& values, const Program& program, bool trace) {
  if (values.has("word")) {
    throw UsageError("unexpected " + quote(values.many("word").front()) +
                     "; the program and its arguments go after --");
  }
  RunCommand command = program_of(values, program);
  command.default_gpu = trace && !values.has("config");
  if (command.default_gpu) command.gpus = {kDefaultTraceGpu};
  read_common(values, LaunchMode::kStream, command);
  if (!trace) return command;
  command.trace_folder = std::exchange(command.outputs.folder, std::nullopt);
  if (command.trace_folder.value_or("").empty()) throw UsageError("--out DIR is required");
  command.format = format_of(values);
  if (command.format == TraceFormat::kFlux) read_flux(values, command);
  return command;
}

bool is_identifier(const std::string& name) {
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return std::ranges::all_of(name, is_letter) && (name.front() < '0' || name.front() > '9');
}

Command parse_tune(const Values& values, const Program& program) {
  TuneCommand command{std::get<RunCommand>(parse_run(values, program, false)),
                      varied_of(values, [](std::string_view name) { return std::string(name); }),
                      {}};
  if (command.gpus.size() > 1) throw UsageError("tune takes one --config");
  if (command.varied.empty()) throw UsageError("--vary NAME=V1,V2,... is required");
  for (const Setting& name : command.varied) {
    if (!is_identifier(name.key))
      reject("--vary", name.key, "a macro's name, of letters, digits and underscores");
    if (name.text.find_first_of("\n\r\\") != std::string::npos)
      reject("--vary", name.text, "values with no line break or backslash");
    const auto has_it = [&](const std::string& argument) {
      return argument.find('{' + name.key + '}') != std::string::npos;
    };
    if (!command.program.ends_with(".cu") && std::ranges::none_of(command.arguments, has_it))
      throw UsageError(fmt::format(
          "--vary: {0} would change nothing; give a .cu file, or put {{{0}}} in an argument",
          name.key));
  }
  for (const std::string& condition : values.many("where"))
    command.conditions.push_back({"where", condition, "--where"});
  return command;
}

Command parse_diff(const Values& values) {
  const Strings files = values.many("word");
  if (files.size() != 2) throw UsageError("diff takes two reports that --json wrote");
  DiffCommand command{files[0], files[1], values.one("html"), {}};
  if (const auto typed = values.one("fail-above")) {
    std::string_view rest = *typed;
    const std::optional<Measure> percent = measure_of(take_until(rest, '%'));
    if (!percent || !percent->unit.empty() || percent->number < 0 || !trim(rest).empty())
      reject("--fail-above", *typed, "a percentage, such as 5%");
    command.most_growth = percent->number / 100;
  }
  return command;
}

Command parse_convert(const Values& values) {
  if (values.has("word")) throw UsageError("unexpected " + quote(values.many("word").front()));
  ConvertCommand command{values.one("app").value_or(""), values.one("out").value_or(""),
                         isa_of(values), format_of(values), threads_of(values)};
  if (command.format == TraceFormat::kFlux)
    throw UsageError("a trace has no basic blocks; 'ppt trace --format flux' counts a program's");
  if (command.app.empty() || command.out.empty())
    throw UsageError("--app DIR and --out DIR are required");
  return command;
}

Command parse_count(const Values& values) {
  Strings inputs = values.many("word");
  if (const auto app = values.one("app")) inputs.push_back(*app);
  if (inputs.size() != 1 || inputs[0].empty())
    throw UsageError("count takes one FILE, or --app DIR");
  const Strings gpus = values.many("config");
  if (gpus.size() > (inputs[0].ends_with(".cu") ? 1 : 0))
    throw UsageError("count takes one --config, and only to compile a .cu file");
  CountCommand command{inputs[0],
                       values.has("app"),
                       gpus.empty() ? kDefaultTraceGpu : gpus[0],
                       isa_of(values),
                       options_of(values, LaunchMode::kIsolated),
                       values.one("csv"),
                       values.one("json")};
  if (command.csv && command.csv == command.json)
    throw UsageError("--json and --csv need a file each");
  return command;
}

Command parse_blas(const Values& values, const Program& program) {
  const Strings logs = values.many("word");
  BlasCommand command{logs.empty() ? "-" : logs.front(),
                      program.value_or(Strings{}),
                      values.many("config"),
                      assignments_of(values),
                      options_of(values, LaunchMode::kStream).launch,
                      values.one("csv")};
  if (logs.size() > (program ? 0 : 1))
    throw UsageError("blas takes one LOG, or a program after --; for CSV, give --csv FILE");
  if (program.has_value() && command.program.empty())
    throw UsageError("a program is required after --");
  if (command.gpus.empty() && (values.has("set") || values.has("launch")))
    throw UsageError("--set and --launch need --config GPU");
  return command;
}

Strings items_of(const Values& values, const char* name) {
  Strings items;
  for (const std::string& list : values.many(name)) {
    for (std::string_view rest = list; !rest.empty();) {
      if (const auto item = trim(take_until(rest, ',')); !item.empty()) items.emplace_back(item);
    }
  }
  return items;
}

/// Checks that the predictions come from traces or from a program, and that there is an export.
void check_sides(const Values& values, bool has_program, bool calibrate) {
  if (values.has("word")) {
    throw UsageError("unexpected " + quote(values.many("word").front()) +
                     (calibrate ? "" : "; a program and its arguments go after --"));
  }
  if (calibrate && has_program)
    throw UsageError("calibrate predicts many times, so it takes --app DIR; 'ppt trace' makes one");
  if (has_program && values.has("app")) throw UsageError("give --app DIR or a program, not both");
  if (!has_program && !values.has("app"))
    throw UsageError(calibrate ? "--app DIR is required" : "--app DIR or -- PROGRAM is required");
  if (!has_program && values.has("sample"))
    throw UsageError("--sample belongs to a program, and not to --app");
  if (!values.has("measured")) throw UsageError("--measured FILE is required");
}

Command parse_compare(const Values& values, const Program& program, bool calibrate) {
  check_sides(values, program.has_value(), calibrate);
  CalibrateCommand command;
  read_common(values, LaunchMode::kIsolated, command);
  if (values.has("launch")) command.launch = command.options.launch;
  command.apps = values.many("app");
  command.measured = values.many("measured");
  if (program.has_value()) {
    command.run = program_of(values, program);
    read_common(values, LaunchMode::kIsolated, *command.run);
  }
  if (command.gpus.size() > 1) throw UsageError("give one --config, the GPU that was measured");
  if (!calibrate && (command.apps.size() > 1 || command.measured.size() > 1))
    throw UsageError("compare takes one --app and one --measured");
  if (!calibrate) return static_cast<const CompareCommand&>(command);
  if (command.apps.size() > 1 && command.apps.size() != command.measured.size())
    throw UsageError("give an --app for each --measured, or one for all");
  command.keys = items_of(values, "fit");
  command.metrics = items_of(values, "metric");
  command.out = values.one("out").value_or("");
  if (command.keys.empty() || command.out.empty())
    throw UsageError("--fit KEY,... and --out FILE.yaml are required");
  return command;
}

Command parse_configs(const Values& values) {
  const Strings names = values.many("word");
  if (!names.empty() && names.front() == "import") {
    const Strings files(names.begin() + 1, names.end());
    if (files.empty() || values.has("set") || (files.size() > 1 && files[0].ends_with(".py")))
      throw UsageError(
          "configs import takes one FILE.py, or gpgpusim.config [trace.config], and no options");
    return ConfigsCommand{.gpu = {}, .assignments = {}, .imports = files};
  }
  if (names.size() > 1) throw UsageError("configs takes one GPU at most");
  return ConfigsCommand{
      names.empty() ? std::nullopt : std::optional(names.front()), assignments_of(values), {}};
}

Command parse_command(std::string_view name, const Values& values, const Program& program) {
  if (name == "run" || name == "trace") return parse_run(values, program, name == "trace");
  if (name == "compare" || name == "calibrate")
    return parse_compare(values, program, name == "calibrate");
  if (name == "tune") return parse_tune(values, program);
  if (name == "blas") return parse_blas(values, program);
  if (name == "diff") return parse_diff(values);
  if (name == "sweep") return parse_sweep(values);
  if (name == "count") return parse_count(values);
  if (name == "convert") return parse_convert(values);
  return name == "configs" ? parse_configs(values) : parse_predict(values);
}

}  // namespace

Command parse_arguments(const Strings& arguments) {
  const std::string first = arguments.empty() ? "" : arguments.front();
  if (first == "help") {
    const CommandInfo* const about = arguments.size() > 1 ? command_named(arguments[1]) : nullptr;
    return PrintCommand{about != nullptr ? help_text(*about) : help_text()};
  }
  const CommandInfo* const named = command_named(first);
  const CommandInfo& command = named != nullptr ? *named : *command_named("predict");
  const bool takes_program =
      command.name == "blas" || std::ranges::count(command.groups, Flags::kRun) > 0;
  const auto dashes = takes_program ? std::ranges::find(arguments, "--") : arguments.end();
  const Strings own(arguments.begin() + (named != nullptr ? 1 : 0), dashes);
  const Values values(command.name == "sweep" ? with_flags_repeated(own) : own, command.groups);
  if (values.has("help")) return PrintCommand{named != nullptr ? help_text(command) : help_text()};
  if (values.has("version")) return PrintCommand{"ppt " PPT_VERSION "\n"};
  for (const std::string& flag : command.refused) {
    if (values.has(flag)) throw UsageError(fmt::format("{} takes no --{}", command.name, flag));
  }
  return parse_command(
      command.name, values,
      dashes == arguments.end() ? Program() : Strings(dashes + 1, arguments.end()));
}

}  // namespace ppt::cli

#include "drivers/cli/commands.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ppt::cli {
namespace {

using enum Flags;

constexpr const char* kAboutPrograms =
    "PROGRAM is a .cu file, or any command that uses CUDA, such as ./a.out or python train.py.\n";

std::string indented(const Strings& lines) {
  return fmt::format("  {}\n", fmt::join(lines, "\n  "));
}

}  // namespace

std::span<const CommandInfo> commands() {
  static const std::vector<CommandInfo> kAll{
      {"run",
       "run a program on the CPU and predict it",
       {"ppt run --config GPU [options] -- PROGRAM [ARG]..."},
       {kCommon, kRun, kChoice, kViews},
       {},
       {"ppt run --config A100 --config H100 --html why.html -- saxpy.cu"},
       "running.md"},
      {"trace",
       "run a program, and keep its trace",
       {"ppt trace --out DIR [options] -- PROGRAM [ARG]..."},
       {kCommon, kRun, kChoice, kViews, kTrace},
       {},
       {"ppt trace --out bfs.trace -- ./bfs graph.txt"},
       "running.md"},
      {"predict",
       "predict from a trace",
       {"ppt [predict] --app DIR --config GPU [options]",
        "mpiexec -n RANKS ppt --app DIR --config GPU [options]"},
       {kCommon, kApp, kChoice, kViews},
       {},
       {"ppt --app bfs.trace --config A100 --set l2.size=80MiB"},
       "usage.md"},
      {"diff",
       "show what changed between two JSON reports",
       {"ppt diff A.json B.json [--html FILE] [--fail-above PERCENT]"},
       {kDiff},
       {},
       {"ppt diff main.json branch.json --fail-above 5%"},
       "tuning.md"},
      {"tune",
       "find the fastest values of macros and arguments, on any ranks",
       {"ppt tune --config GPU --vary NAME=VALUES... [options] -- PROGRAM [ARG]..."},
       {kCommon, kTune, kRun, kChoice},
       {"out", "json"},
       {"ppt tune --config A100 --vary TILE=8,16,32 --csv tiles.csv -- matmul.cu"},
       "tuning.md"},
      {"sweep",
       "predict many designs of a GPU, on any ranks",
       {"ppt sweep PLAN.yaml --csv FILE [options]",
        "ppt sweep --app DIR... --config GPU... --vary KEY=VALUES... --csv FILE [options]"},
       {kCommon, kSweep, kApps},
       {"out"},
       {"ppt sweep --app bfs.trace --config A100 --vary sms=64:160:32 --csv -"},
       "sweeps.md"},
      {"count",
       "count the instructions in code, or those that a trace executed",
       {"ppt count FILE [--csv FILE] [--json FILE]",
        "ppt count --app DIR [--csv FILE] [--json FILE]"},
       {kCommon, kApp},
       {"granularity", "launch", "set", "strict", "out"},
       {"ppt count matmul.cu"},
       "counting.md"},
      {"convert",
       "rewrite a trace, small and fast",
       {"ppt convert --app DIR --out DIR [--format FORMAT]"},
       {kApp, kTrace, kConvert},
       {},
       {"ppt convert --app accelsim_traces --out bfs.trace"},
       "traces.md"},
      {"compare",
       "set a profiler's figures beside ppt's",
       {"ppt compare --app DIR --config GPU --measured FILE",
        "ppt compare --config GPU --measured FILE [options] -- PROGRAM [ARG]..."},
       {kCommon, kCompare, kApps, kChoice, kRun},
       {"out", "fit", "metric"},
       {"ppt compare --config A100 --measured bfs.ncu-rep -- ./bfs graph.txt"},
       "comparing.md"},
      {"calibrate",
       "fit keys of a GPU to a profiler's figures",
       {"ppt calibrate --app DIR --config GPU --measured FILE --fit KEY,... --out FILE.yaml"},
       {kCommon, kCompare, kApps, kChoice, kRun},
       {"json", "csv"},
       {"ppt calibrate --app bfs.trace --config A100 --measured bfs.csv --fit dram.latency --out "
        "my.yaml"},
       "comparing.md"},
      {"blas",
       "sum up and predict logged cuBLAS calls, or profile them on a real GPU",
       {"ppt blas [LOG] [--config GPU] [--csv FILE]", "ppt blas [options] -- PROGRAM [ARG]..."},
       {kCommon},
       {"sass", "ptx", "granularity", "kernel", "threads", "strict", "out", "json"},
       {"ppt blas culip.log --config H100"},
       "cublas.md"},
      {"configs",
       "list the GPUs, print one as YAML, or convert another simulator's",
       {"ppt configs [GPU] [--set KEY=VALUE]...", "ppt configs import FILE.py",
        "ppt configs import gpgpusim.config [trace.config]"},
       {kConfigs},
       {},
       {"ppt configs H100 --set sms=144"},
       "gpus.md"},
  };
  return kAll;
}

const CommandInfo* command_named(std::string_view name) {
  const auto found = std::ranges::find(commands(), name, &CommandInfo::name);
  return found == commands().end() ? nullptr : &*found;
}

std::string help_text() {
  std::string text = "ppt predicts how CUDA kernels perform on an NVIDIA GPU, and why.\n\n";
  Strings examples;
  for (const CommandInfo& command : commands()) {
    text += fmt::format("  ppt {:<10} {}\n", command.name, command.purpose);
    if (examples.size() < 3) examples.push_back(command.examples.front());
  }
  return text + "\nExamples:\n" + indented(examples) +
         "\nWith no command, ppt predicts from a trace. 'ppt COMMAND --help' gives a command's "
         "options.\n"
         "These are those of predict:\n" +
         describe_flags(command_named("predict")->groups, {});
}

std::string help_text(const CommandInfo& command) {
  const std::string usages = indented(command.usages);
  return fmt::format(
      "ppt {}: {}.\n\n{}\n{}Options:\n{}\nExample:\n{}\nThe manual's page is docs/{}.\n",
      command.name, command.purpose, usages,
      usages.find("PROGRAM") == std::string::npos ? "" : kAboutPrograms + std::string("\n"),
      describe_flags(command.groups, command.refused), indented(command.examples), command.manual);
}

}  // namespace ppt::cli

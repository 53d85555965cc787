#include "drivers/cli/flags.hpp"

#include <boost/program_options.hpp>
#include <sstream>

#include "drivers/cli/arguments.hpp"

namespace ppt::cli {
namespace {

namespace po = boost::program_options;

constexpr const char* kUsage =
    "ppt predicts how CUDA kernels perform on an NVIDIA GPU, and why.\n\n"
    "  ppt run --config GPU [options] -- PROGRAM [ARG]...    run a program on the CPU and predict "
    "it\n"
    "  ppt trace --out DIR [options] -- PROGRAM [ARG]...     also keep its trace\n"
    "  ppt [predict] --app DIR --config GPU [options]        predict from a trace\n"
    "  mpiexec -n RANKS ppt --app DIR --config GPU [options]\n"
    "  ppt sweep PLAN.yaml --csv FILE [options]              predict many designs, on any ranks\n"
    "  ppt sweep --app DIR... --config GPU... --vary KEY=VALUES... --csv FILE [options]\n"
    "  ppt count FILE [--csv FILE] [--json FILE]             count the instructions in code\n"
    "  ppt count --app DIR [--csv FILE] [--json FILE]        or those that a trace executed\n"
    "  ppt convert --app DIR --out DIR [--format FORMAT]     rewrite a trace, small and fast\n"
    "  ppt compare --app DIR --config GPU --measured FILE    set a profiler's figures beside "
    "ppt's\n"
    "  ppt compare --config GPU --measured FILE [options] -- PROGRAM [ARG]...\n"
    "  ppt calibrate --app DIR --config GPU --measured FILE --fit KEY,... --out FILE.yaml\n"
    "  ppt blas [LOG] [--config GPU] [--csv FILE]            sum up and predict logged cuBLAS "
    "calls\n"
    "  ppt blas [options] -- PROGRAM [ARG]...                or profile them on a real GPU\n"
    "  ppt configs [GPU] [--set KEY=VALUE]...                list the GPUs, or print one as "
    "YAML\n"
    "  ppt configs import FILE.py                            convert a hardware file of PPT-GPU\n"
    "  ppt configs import gpgpusim.config [trace.config]     or a GPU of GPGPU-Sim or Accel-Sim\n\n"
    "PROGRAM is a .cu file, or any command that uses CUDA, such as ./a.out or python train.py.\n\n"
    "Examples:\n"
    "  ppt run --config A100 --config H100 --html why.html -- saxpy.cu\n"
    "  ppt trace --out bfs.trace -- ./bfs graph.txt\n"
    "  ppt --app bfs.trace --config A100 --set l2.size=80MiB\n"
    "  ppt sweep --app bfs.trace --config A100 --vary sms=64:160:32 --csv -\n\n";

constexpr unsigned kHelpWidth = 100;

auto* takes_one(const char* name) { return po::value<std::string>()->value_name(name); }
auto* takes_many(const char* name) { return po::value<Strings>()->value_name(name); }

po::options_description common_options() {
  po::options_description options("Options", kHelpWidth);
  options.add_options()                                                                   //
      ("config,c", takes_many("GPU"), "a GPU's name or YAML file; repeat it to compare")  //
      ("sass", "use SASS only")                                                           //
      ("ptx", "use PTX only; with neither, SASS where possible, and else PTX")            //
      ("granularity,g", takes_one("1|2|3"),
       "one block per SM, a sample of waves (default), or all")                        //
      ("kernel,k", takes_many("1,3-5"), "only these kernels")                          //
      ("launch", takes_one("MODE"), "isolated (predict's default) or stream (run's)")  //
      ("set", takes_many("KEY=VALUE"), "change the GPU, such as l2.size=80MiB")        //
      ("threads", takes_one("N"), "threads per rank (default: its cores)")             //
      ("strict", "make an unknown opcode an error")                                    //
      ("out", takes_one("DIR"),
       "where the .out reports go (predict: the app's folder), or the trace")  //
      ("json", takes_one("FILE"), "also write JSON; - is standard output")     //
      ("csv", takes_one("FILE"), "also write CSV; - is standard output")       //
      ("help,h", "print this")                                                 //
      ("version", "print the version");
  return options;
}

po::options_description predict_options() {
  po::options_description options("Of predict, count and convert", kHelpWidth);
  options.add_options()("app,a", takes_one("DIR"),
                        "a trace folder: ppt's, PPT-GPU's or Accel-Sim's");
  return options;
}

po::options_description choice_options() {
  po::options_description options("Of predict, run, trace, compare and calibrate", kHelpWidth);
  options.add_options()  //
      ("kernel-name", takes_one("REGEX"),
       "only kernels of this name; regex:REGEX matches a part")                     //
      ("per-kernel", takes_one("N"), "only the first N launches of each kernel")    //
      ("launch-skip", takes_one("N"), "leave out the first N launches that match")  //
      ("launch-count", takes_one("N"), "only N of them, and then end the program");
  return options;
}

po::options_description view_options() {
  po::options_description options("Of predict, run and trace", kHelpWidth);
  options.add_options()                                                           //
      ("html", takes_one("FILE"), "also write a page that explains each kernel")  //
      ("timeline", takes_one("FILE"), "also write a timeline for Perfetto, and print its summary");
  return options;
}

po::options_description sweep_options() {
  po::options_description options("Of sweep", kHelpWidth);
  options.add_options()                                                                           //
      ("vary", takes_many("KEY=VALUES"), "such as l2.size=20MiB,40MiB or sms=64:160:8")           //
      ("samples", takes_one("N"), "only this many designs of the grid, drawn at random")          //
      ("search", takes_one("N"), "only this many, chosen to find the best and the front")         //
      ("seed", takes_one("N"), "of that draw or search (default: 1)")                             //
      ("baseline", takes_one("GPU"), "what speed-ups are relative to (default: the first GPU)")   //
      ("where", takes_many("CONDITION"), "only designs that meet it, such as 'area <= 800 mm2'")  //
      ("designs", takes_one("FILE"), "write a CSV with a row for each design")                    //
      ("html", takes_one("FILE"),
       "write a page with fronts, cycle stacks, curves and heat maps")                 //
      ("figures", takes_one("DIR"), "write the fronts and cycle stacks as SVG files")  //
      ("dry-run", "check the plan and show its size")                                  //
      ("statistics", "say how many messages the work took");
  return options;
}

po::options_description run_options() {
  po::options_description options("Of run, trace, and compare with a program", kHelpWidth);
  options.add_options()("sample", "execute only what the prediction needs; results are wrong");
  return options;
}

po::options_description trace_options() {
  po::options_description options("Of trace and convert", kHelpWidth);
  options.add_options()                                                               //
      ("format", takes_one("FORMAT"), "native (default), pptgpu, or for trace flux")  //
      ("profile", takes_one("all|block|warp"), "whose basic blocks flux counts");
  return options;
}

po::options_description compare_options() {
  po::options_description options("Of compare and calibrate", kHelpWidth);
  options.add_options()                                                                          //
      ("measured", takes_many("FILE"), "an .ncu-rep file, or an export of ncu, nsys or nvprof")  //
      ("fit", takes_many("KEY[=LOW:HIGH],..."), "the keys of the GPU to calibrate")              //
      ("metric", takes_many("NAME,..."), "what to fit them to (default: time and traffic)");
  return options;
}

/// The last three groups only repeat flags that the help lists elsewhere.
po::options_description options_in(Flags group) {
  po::options_description options;
  auto add = options.add_options();
  switch (group) {
    case Flags::kCommon: return common_options();
    case Flags::kApp: return predict_options();
    case Flags::kChoice: return choice_options();
    case Flags::kViews: return view_options();
    case Flags::kSweep: return sweep_options();
    case Flags::kRun: return run_options();
    case Flags::kTrace: return trace_options();
    case Flags::kCompare: return compare_options();
    case Flags::kApps: add("app,a", takes_many("DIR")); break;
    case Flags::kConfigs: add("set", takes_many("KEY=VALUE"))("help,h", ""); break;
    case Flags::kConvert:
      add("out", takes_one("DIR"))("threads", takes_one("N"))("sass", "")("ptx", "")("help,h", "");
  }
  return options;
}

}  // namespace

Values::Values(const Strings& arguments, const std::vector<Flags>& groups) {
  po::options_description options;
  for (const Flags group : groups) options.add(options_in(group));
  options.add_options()("word", po::value<Strings>());
  // An abbreviation that works today would break when a later flag shares it.
  constexpr int kStyle =
      po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  po::variables_map given;
  try {
    po::store(po::command_line_parser(arguments)
                  .options(options)
                  .positional(po::positional_options_description().add("word", -1))
                  .style(kStyle)
                  .run(),
              given);
  } catch (const po::error& error) {
    throw UsageError(error.what());
  }
  for (const auto& [name, value] : given) {
    const auto* const list = boost::any_cast<Strings>(&value.value());
    texts_[name] = list != nullptr ? *list : Strings{value.as<std::string>()};
  }
}

std::string help_text() {
  po::options_description all = common_options();
  all.add(predict_options()).add(run_options()).add(trace_options()).add(compare_options());
  all.add(choice_options()).add(view_options()).add(sweep_options());
  std::ostringstream text;
  text << kUsage << all;
  return text.str();
}

}  // namespace ppt::cli

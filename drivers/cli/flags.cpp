#include "drivers/cli/flags.hpp"

#include <algorithm>
#include <boost/program_options.hpp>
#include <sstream>

#include "drivers/cli/arguments.hpp"

namespace ppt::cli {
namespace {

namespace po = boost::program_options;

constexpr unsigned kHelpWidth = 100;

auto* takes_one(const char* name) { return po::value<std::string>()->value_name(name); }
auto* takes_many(const char* name) { return po::value<Strings>()->value_name(name); }

po::options_description common_options() {
  po::options_description options;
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
  po::options_description options;
  options.add_options()("app,a", takes_one("DIR"),
                        "a trace folder: ppt's, PPT-GPU's or Accel-Sim's");
  return options;
}

po::options_description choice_options() {
  po::options_description options;
  options.add_options()  //
      ("kernel-name", takes_one("REGEX"),
       "only kernels of this name; regex:REGEX matches a part")                     //
      ("per-kernel", takes_one("N"), "only the first N launches of each kernel")    //
      ("launch-skip", takes_one("N"), "leave out the first N launches that match")  //
      ("launch-count", takes_one("N"), "only N of them, and then end the program");
  return options;
}

po::options_description view_options() {
  po::options_description options;
  options.add_options()                                                           //
      ("html", takes_one("FILE"), "also write a page that explains each kernel")  //
      ("csv-names", takes_one("ppt|ncu"),
       "the CSV's columns: ppt's (default) or Nsight Compute's metrics")  //
      ("no-advice", "spare the time that advice takes")                   //
      ("timeline", takes_one("FILE"), "also write a timeline for Perfetto, and print its summary");
  return options;
}

po::options_description sweep_options() {
  po::options_description options;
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
  po::options_description options;
  options.add_options()("sample", "execute only what the prediction needs; results are wrong");
  return options;
}

po::options_description trace_options() {
  po::options_description options;
  options.add_options()                                                               //
      ("format", takes_one("FORMAT"), "native (default), pptgpu, or for trace flux")  //
      ("profile", takes_one("all|block|warp"), "whose basic blocks flux counts");
  return options;
}

po::options_description compare_options() {
  po::options_description options;
  options.add_options()                                                                          //
      ("measured", takes_many("FILE"), "an .ncu-rep file, or an export of ncu, nsys or nvprof")  //
      ("fit", takes_many("KEY[=LOW:HIGH],..."), "the keys of the GPU to calibrate")              //
      ("metric", takes_many("NAME,..."), "what to fit them to (default: time and traffic)");
  return options;
}

po::options_description tune_options() {
  po::options_description options;
  options.add_options()  //
      ("vary", takes_many("NAME=VALUES"),
       "a macro, and {NAME} in the arguments: TILE=8,16 or N=32:256:x2")  //
      ("where", takes_many("CONDITION"), "only variants that meet it, such as 'X * Y <= 1024'");
  return options;
}

po::options_description diff_options() {
  po::options_description options;
  options.add_options()                                 //
      ("html", takes_one("FILE"), "also write a page")  //
      ("fail-above", takes_one("PERCENT"),
       "exit with 1 if a kernel or the total is slower by more")  //
      ("help,h", "print this");
  return options;
}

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
    case Flags::kTune: return tune_options();
    case Flags::kDiff: return diff_options();
    case Flags::kApps: add("app,a", takes_many("DIR"), "a trace folder; it may be repeated"); break;
    case Flags::kConfigs:
      add("set", takes_many("KEY=VALUE"), "change the GPU")("help,h", "print this");
      break;
    case Flags::kConvert:
      add("out", takes_one("DIR"), "where the new trace goes")         //
          ("threads", takes_one("N"), "threads (default: the cores)")  //
          ("sass", "convert the SASS")("ptx", "convert the PTX")("help,h", "print this");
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

std::string describe_flags(const std::vector<Flags>& groups, const Strings& left_out) {
  po::options_description all(kHelpWidth);
  for (const Flags group : groups) {
    const po::options_description own = options_in(group);
    for (const auto& flag : own.options()) {
      if (std::ranges::count(left_out, flag->long_name()) == 0) all.add(flag);
    }
  }
  std::ostringstream text;
  text << all;
  return text.str();
}

}  // namespace ppt::cli

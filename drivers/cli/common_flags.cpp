#include "drivers/cli/common_flags.hpp"

#include "core/support/text.hpp"

namespace ppt::cli {
namespace {

constexpr unsigned kMostThreads = 1024;

unsigned number_up_to(unsigned most, const std::string& flag, const std::string& text) {
  const unsigned number = to_integer<unsigned>(trim(text)).value_or(0);
  if (number < 1 || number > most) reject(flag, text, "1 to " + std::to_string(most));
  return number;
}

std::vector<IdRange> parse_kernels(const Strings& lists) {
  std::vector<IdRange> ranges;
  for (const std::string& list : lists) {
    const auto ids = parse_ids(list);
    if (!ids) reject("--kernel", list, "ids such as 1,3-5");
    ranges.insert(ranges.end(), ids->begin(), ids->end());
  }
  return ranges;
}

std::optional<std::uint64_t> count_of(const Values& values, const char* flag, std::uint64_t least) {
  const auto text = values.one(flag);
  if (!text) return std::nullopt;
  const auto number = to_integer<std::uint64_t>(trim(*text));
  if (!number || *number < least)
    reject(std::string("--") + flag, *text, "a whole number from " + std::to_string(least) + " up");
  return number;
}

LaunchChoice choice_of(const Values& values) try {
  LaunchChoice choice{values.one("kernel-name"), count_of(values, "per-kernel", 1),
                      count_of(values, "launch-skip", 0).value_or(0),
                      count_of(values, "launch-count", 1)};
  if (choice.kernel_name == "") reject("--kernel-name", "", "a name or a regular expression");
  const LaunchChooser checks_the_name(choice, {});
  return choice;
} catch (const Error& error) {
  throw UsageError(error.what());
}

}  // namespace

void reject(const std::string& flag, std::string_view found, const std::string& expected) {
  throw UsageError(flag + ": found " + quote(found) + ", expected " + expected);
}

Strings assignments_of(const Values& values) {
  Strings assignments = values.many("set");
  for (const std::string& assignment : assignments) {
    if (assignment.find('=') == std::string::npos) reject("--set", assignment, "KEY=VALUE");
  }
  return assignments;
}

unsigned threads_of(const Values& values) {
  const auto threads = values.one("threads");
  return threads ? number_up_to(kMostThreads, "--threads", *threads) : 0;
}

std::optional<Isa> isa_of(const Values& values) {
  if (values.has("sass") && values.has("ptx")) throw UsageError("give --sass or --ptx, not both");
  if (values.has("sass")) return Isa::kSass;
  return values.has("ptx") ? std::optional(Isa::kPtx) : std::nullopt;
}

PredictOptions options_of(const Values& values, LaunchMode usual_launch) {
  PredictOptions options;
  options.granularity = static_cast<Granularity>(
      number_up_to(3, "--granularity", values.one("granularity").value_or("2")));
  const std::string launch = lower_case(values.one("launch").value_or(name_of(usual_launch)));
  if (launch != "isolated" && launch != "stream") reject("--launch", launch, "isolated or stream");
  options.launch = launch == "stream" ? LaunchMode::kStream : LaunchMode::kIsolated;
  options.kernels = parse_kernels(values.many("kernel"));
  options.threads = threads_of(values);
  options.strict = values.has("strict");
  return options;
}

void read_common(const Values& values, LaunchMode usual_launch, PredictingCommand& command) {
  if (values.has("config")) command.gpus = values.many("config");
  if (command.gpus.empty()) throw UsageError("--config GPU is required; 'ppt configs' lists them");
  command.assignments = assignments_of(values);
  command.options = options_of(values, usual_launch);
  command.choice = choice_of(values);
  command.isa = isa_of(values);
  command.outputs = {values.one("out"), values.one("json"), values.one("csv"), values.one("html"),
                     values.one("timeline")};
  const std::string names = lower_case(values.one("csv-names").value_or("ppt"));
  if (names != "ppt" && names != "ncu") reject("--csv-names", names, "ppt or ncu");
  if (values.has("csv-names") && !values.has("csv"))
    throw UsageError("--csv-names needs --csv FILE");
  if (values.has("no-advice") && values.has("html"))
    throw UsageError("the page of --html always has advice, so leave out --no-advice");
  command.outputs.has_ncu_names = names == "ncu";
  command.outputs.has_advice = !values.has("no-advice");
  std::map<std::string, std::string> flags_by_file;
  for (const char* flag : {"json", "csv", "html", "timeline"}) {
    if (!values.has(flag)) continue;
    const auto [earlier, fresh] = flags_by_file.emplace(*values.one(flag), flag);
    if (!fresh) throw UsageError("--" + earlier->second + " and --" + flag + " need a file each");
  }
}

}  // namespace ppt::cli

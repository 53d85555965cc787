#include "analysis/report_difference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "analysis/refused_work.hpp"
#include "analysis/utf8.hpp"
#include "core/error.hpp"
#include "core/support/file.hpp"
#include "core/support/text.hpp"
#include "core/units.hpp"

namespace ppt {
namespace {

using Json = nlohmann::json;

/// The counts that most often explain a change, with their places in a kernel's JSON.
constexpr std::array kCounts{"/warp_instructions",
                             "/flops",
                             "/blocks",
                             "/memory/read_sectors",
                             "/memory/write_sectors",
                             "/memory/local_read_sectors",
                             "/memory/shared_requests",
                             "/memory/bank_conflicts",
                             "/memory/atomic_sectors",
                             "/memory/l2_read_sectors",
                             "/memory/dram_read_sectors",
                             "/memory/dram_write_sectors"};

void add_launch(const Json& launch, ReportedKernel& kernel) {
  const double time_us = launch.at("time_us");
  ++kernel.launches;
  kernel.time_us += time_us;
  kernel.limited_us[launch.at("bottleneck")] += time_us;
  for (const auto& cause : launch.at("cycle_stack").items())
    kernel.stack_us[cause.key()] +=
        time_us * ratio(cause.value().get<double>(), launch.at("cycles").get<double>());
  for (const std::string place : kCounts) {
    const Json count = launch.value(Json::json_pointer(place), Json());
    if (count.is_number()) kernel.counts[place.substr(place.rfind('/') + 1)] += count.get<double>();
  }
}

std::string why_not_whole(const Json& report) {
  if (const int status = report.value("exit_status", 0); status != 0)
    return fmt::format("the program ended with status {}", status);
  return refused_work(report.at("warnings")).value_or("");
}

/// The name without its template arguments and parameters.
std::string function_of(const ReportedKernel& kernel) {
  const std::string name = boost::erase_all_copy(demangled(kernel.name), "(anonymous namespace)::");
  const std::string head = name.substr(0, name.find_first_of("<(", 1));
  return head.substr(head.rfind(' ') + 1);
}

/// Moves to `pairs` the kernels that are the only ones with their key on both sides.
template <class Key>
void pair_by(const Key& key_of, std::vector<ReportedKernel>& before,
             std::vector<ReportedKernel>& after, std::vector<KernelChange>& pairs) {
  std::map<std::string, std::array<std::vector<ReportedKernel>, 2>> by_key;
  for (const ReportedKernel& kernel : std::exchange(before, {}))
    by_key[key_of(kernel)][0].push_back(kernel);
  for (const ReportedKernel& kernel : std::exchange(after, {}))
    by_key[key_of(kernel)][1].push_back(kernel);
  for (auto& [key, sides] : by_key) {
    if (sides[0].size() == 1 && sides[1].size() == 1) {
      pairs.push_back({sides[0].front(), sides[1].front()});
      continue;
    }
    before.insert(before.end(), sides[0].begin(), sides[0].end());
    after.insert(after.end(), sides[1].begin(), sides[1].end());
  }
}

}  // namespace

std::string ReportedKernel::bottleneck() const {
  const auto longest =
      std::ranges::max_element(limited_us, {}, [](const auto& entry) { return entry.second; });
  return longest == limited_us.end() ? "" : longest->first;
}

double SavedReport::time_us() const {
  double sum = 0;
  for (const ReportedKernel& kernel : kernels) sum += kernel.time_us;
  return sum;
}

SavedReport read_saved_report(const std::string& file) try {
  const File source = File::open(file);
  std::string text(source.size(), '\0');
  source.read(0, text);
  std::vector<ReportedKernel> kernels;
  std::map<std::string, std::size_t> index;
  // A launch is summed up and dropped as it is parsed, since a tree takes many times its text.
  const auto sum_up = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth != 2 || event != Json::parse_event_t::object_end || !value.contains("cycle_stack"))
      return true;
    const std::string name = value.at("name");
    const auto [entry, fresh] = index.try_emplace(name, kernels.size());
    if (fresh) kernels.push_back({name, value.value("label", demangled(name)), 0, 0, {}, {}, {}});
    add_launch(value, kernels[entry->second]);
    return false;
  };
  const Json report = Json::parse(as_utf8(std::move(text)), sum_up);
  if (!report.is_object() || !report.contains("kernels") || report.value("schema", 0) != 1)
    throw Error(file, "expected what --json writes for run, trace or predict");
  if (!report.at("failures").empty())
    throw Error(file, "a kernel failed, so its times are not whole: " +
                          report.at("failures").front().at("message").get<std::string>());
  if (kernels.empty()) throw Error(file, "it has no kernel");
  const bool is_stream = report.at("launch") == "stream" && report.contains("elapsed_us");
  return {file,
          report.at("gpu"),
          fmt::format("{} launches at granularity {}", report.at("launch").get<std::string>(),
                      report.at("granularity").get<int>()),
          is_stream ? std::optional<double>(report.at("elapsed_us")) : std::nullopt,
          std::move(kernels),
          why_not_whole(report)};
} catch (const Json::exception& error) {
  std::string_view what = error.what();
  what = what.substr(0, what.find("; last read"));  // which may be any bytes
  throw Error(file, "no JSON report of ppt's: " + std::string(what.substr(what.find(' ') + 1)));
}

ReportDifference difference_between(SavedReport before, SavedReport after) {
  std::vector<ReportedKernel> gone = before.kernels;
  std::vector<ReportedKernel> added = after.kernels;
  std::vector<KernelChange> kernels;
  pair_by([](const ReportedKernel& kernel) { return kernel.name; }, gone, added, kernels);
  // The mangled name of a kernel that is private to its file changes with that file's path.
  pair_by([](const ReportedKernel& kernel) { return demangled(kernel.name); }, gone, added,
          kernels);
  pair_by(function_of, gone, added, kernels);
  pair_by([](const ReportedKernel&) { return ""; }, gone, added, kernels);
  for (ReportedKernel& kernel : gone) kernels.push_back({std::move(kernel), {}});
  for (ReportedKernel& kernel : added) kernels.push_back({{}, std::move(kernel)});
  std::ranges::stable_sort(kernels, std::greater{}, [](const KernelChange& one) {
    return std::pair(std::abs(one.after.time_us - one.before.time_us), one.after.time_us);
  });
  return {std::move(before), std::move(after), std::move(kernels)};
}

std::vector<std::pair<std::string, double>> slower_than(const ReportDifference& difference,
                                                        double share) {
  constexpr double kRounding = 1e-9;  // of sums in another order
  std::vector<std::pair<std::string, double>> slower;
  const auto consider = [&](const std::string& label, double before_us, double after_us) {
    if (const double growth = ratio(after_us, before_us) - 1; growth > share + kRounding)
      slower.emplace_back(label, growth);
  };
  for (const KernelChange& kernel : difference.kernels) {
    if (kernel.is_in_both())
      consider(kernel.after.label, kernel.before.time_us, kernel.after.time_us);
  }
  consider("the total", difference.before.time_us(), difference.after.time_us());
  return slower;
}

}  // namespace ppt

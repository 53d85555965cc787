#include "analysis/measurement.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "analysis/exports/report.hpp"
#include "analysis/exports/tables.hpp"
#include "analysis/utf8.hpp"
#include "core/error.hpp"
#include "core/support/file.hpp"
#include "core/support/text.hpp"

namespace ppt {
namespace {

using exports::Run;

/// Converts to UTF-8 with line feeds and no byte-order mark. The thousands separators of French and
/// Swiss, and the full-width brackets and spaces of East Asian keyboards, become ASCII.
std::string plain_text(std::string bytes) {
  bytes = as_utf8(std::move(bytes));
  constexpr std::pair<std::string_view, std::string_view> kReplacements[] = {
      {"\u00a0", " "}, {"\u202f", " "}, {"\u2019", "'"}, {"\uff08", "("},
      {"\uff09", ")"}, {"\uff3b", "["}, {"\uff3d", "]"}, {"\u3000", " "},
      {"\r\n", "\n"},  {"\r", "\n"},    {"\ufeff", ""}};
  for (const auto& [typed, plain] : kReplacements) boost::replace_all(bytes, typed, plain);
  return bytes;
}

std::string why_no_kernels(std::string_view text) {
  const auto holds = [&](std::string_view part) { return text.find(part) != std::string::npos; };
  const std::string compute = "'ncu --import REPORT --csv --page raw'";
  const std::string systems = "'nsys stats --report cuda_gpu_trace --format csv REPORT'";
  const std::string nvprof = "'nvprof --csv --print-gpu-trace PROGRAM'";
  const std::string any = "make one with " + compute + ", " + systems + " or " + nvprof;
  if (holds({"\0", 1}))
    return "this binary file is no report of Nsight Compute, and no export as CSV or text; " + any;
  if (holds("Kernel Name") && holds("Source")) {
    return "this is Nsight Compute's source page, which lists instructions; export the kernels' "
           "figures with " +
           compute;
  }
  if (holds("Num Calls") || holds("(ns)"))
    return "this report of Nsight Systems lists no kernels; export them with " + systems;
  if (holds("API calls") || holds("NVPROF"))
    return "this output of nvprof lists no kernels; export them with " + nvprof;
  if (holds("==PROF==") || holds("==ERROR==") || holds("Metric Name") || holds("Kernel Name")) {
    return "this output of Nsight Compute has no figure that ppt predicts; collect them with "
           "'ncu --set full --csv --page raw PROGRAM'";
  }
  return "found no profiler's table of kernels; " + any;
}

bool may_be_same(const MeasuredKernel& a, const MeasuredKernel& b) {
  const auto agree = [&](Figure figure) {
    return !a[figure] || !b[figure] || a[figure] == b[figure];
  };
  return a.mean_of == b.mean_of && agree(Figure::kBlocks) && agree(Figure::kThreads);
}

/// People append runs to one file, for other counters or as repeats. The n-th launch of a kernel is
/// taken to be the same launch in every run.
void merge_runs(const std::vector<Run>& runs, Measurement& into) {
  std::multimap<std::pair<std::string, std::size_t>, std::size_t> known;
  std::map<std::pair<std::size_t, Figure>, unsigned> repeats;
  bool merged = false;
  for (const Run& run : runs) {
    std::map<std::string, std::size_t> occurrences;
    for (const MeasuredKernel& kernel : run) {
      const std::pair key{demangled(kernel.name), occurrences[kernel.name]++};
      auto [same, end] = known.equal_range(key);
      while (same != end && !may_be_same(into.kernels[same->second], kernel)) ++same;
      if (same == end) {
        known.emplace(key, into.kernels.size());
        into.kernels.push_back(kernel);
        continue;
      }
      merged = true;
      for (const auto& [figure, value] : kernel.figures) {
        const auto [mean, fresh] = into.kernels[same->second].figures.try_emplace(figure, value);
        if (!fresh)
          mean->second += (value - mean->second) / (1 + ++repeats[{same->second, figure}]);
      }
    }
  }
  if (!merged) return;
  into.notes.push_back("the export has " + std::to_string(runs.size()) +
                       " runs; each launch has the figures of all, and the mean of any repeats");
}

/// A spreadsheet may have sorted the rows by something else.
void restore_order(Run& run) {
  std::multimap<double, MeasuredKernel> sorted;
  for (MeasuredKernel& kernel : run) {
    const double order = kernel[Figure::kOrder].value_or(0);
    sorted.emplace(order, std::move(kernel));
  }
  run.clear();
  for (auto& entry : sorted) run.push_back(std::move(entry.second));
}

/// Drops rows that have no result, and summaries of figures that the file also gives launch by
/// launch.
void keep_results(std::vector<MeasuredKernel>& kernels) {
  std::set<Figure> by_launch;
  for (const MeasuredKernel& kernel : kernels) {
    for (const auto& entry : kernel.figures) {
      if (!kernel.mean_of) by_launch.insert(entry.first);
    }
  }
  const auto adds_nothing = [&](const MeasuredKernel& kernel) {
    return std::ranges::none_of(kernel.figures, [&](const auto& entry) {
      return is_result(entry.first) && !(kernel.mean_of && by_launch.contains(entry.first));
    });
  };
  if (std::ranges::all_of(kernels, adds_nothing)) kernels.clear();
  // A launch with no result still has its place in the order.
  std::erase_if(kernels, [&](const MeasuredKernel& k) { return k.mean_of && adds_nothing(k); });
}

}  // namespace

Measurement read_measurement(const std::string& path) {
  if (std::optional<Measurement> report = exports::read_report(path)) {
    keep_results(report->kernels);
    if (!report->kernels.empty()) return std::move(*report);
    throw Error(path,
                "this report has no figure of a single kernel that ppt predicts; collect them with "
                "'ncu --set full --export REPORT PROGRAM'");
  }
  const std::string text = plain_text(read_small_file(path));
  exports::Tables tables(path);
  exports::read_csv(text, tables);
  exports::read_text(text, tables);
  Measurement measurement{path, tables.tool(), tables.devices(), {}, {}};
  std::vector<Run> runs = tables.runs();
  for (Run& run : runs) restore_order(run);
  merge_runs(runs, measurement);
  keep_results(measurement.kernels);
  if (measurement.kernels.empty()) throw Error(path, why_no_kernels(text));
  return measurement;
}

}  // namespace ppt

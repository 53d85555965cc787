#include "reports/difference_reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/units.hpp"
#include "reports/charts.hpp"
#include "reports/format.hpp"
#include "reports/html.hpp"
#include "reports/table.hpp"

namespace ppt {
namespace {

constexpr std::size_t kMostListed = 30;
constexpr std::size_t kMostExplained = 5;
constexpr std::size_t kMostCauses = 4;
constexpr std::size_t kMostCharted = 6;
constexpr std::size_t kLongestLabel = 48;
/// A smaller share of a kernel's time, or of a count, is not worth a line.
constexpr double kLeastChange = 0.01;

using Row = std::vector<std::string>;
using Amounts = std::map<std::string, double>;

std::string change_between(double before, double after) {
  if (before == after) return "0%";
  if (before == 0) return "new";
  return after == 0 ? "gone" : fmt::format("{:+.1f}%", 100 * ((after / before) - 1));
}

std::string then_and_now(const std::string& before, const std::string& after) {
  if (before.empty() || after.empty() || before == after) return after.empty() ? before : after;
  return before + " -> " + after;
}

std::string label_of(const KernelChange& kernel) {
  return then_and_now(shortened(kernel.before.label, kLongestLabel),
                      shortened(kernel.after.label, kLongestLabel));
}

Row row_of_times(const std::string& label, double before_us, double after_us) {
  return {label, microseconds(before_us), microseconds(after_us),
          change_between(before_us, after_us)};
}

std::vector<Row> rows_of(const ReportDifference& difference, std::size_t most) {
  const auto& [before, after, kernels] = difference;
  std::vector<Row> rows{{"kernel", "A (us)", "B (us)", "change", "launches", "bottleneck"}};
  const auto launches = [](const ReportedKernel& kernel) {
    return kernel.launches > 0 ? with_commas(kernel.launches) : "";
  };
  for (const KernelChange& kernel : std::span(kernels).first(std::min(kernels.size(), most))) {
    Row& row = rows.emplace_back(
        row_of_times(label_of(kernel), kernel.before.time_us, kernel.after.time_us));
    row.push_back(then_and_now(launches(kernel.before), launches(kernel.after)));
    row.push_back(then_and_now(kernel.before.bottleneck(), kernel.after.bottleneck()));
  }
  if (kernels.size() > most) rows.push_back({fmt::format("{} more", kernels.size() - most)});
  rows.push_back(row_of_times("total", before.time_us(), after.time_us()));
  if (before.elapsed_us && after.elapsed_us)
    rows.push_back(row_of_times("with copies and gaps", *before.elapsed_us, *after.elapsed_us));
  return rows;
}

/// The causes by the size of `before` × `weight` + `after`, the largest first.
std::vector<std::pair<std::string, double>> ranked(const Amounts& before, double weight,
                                                   Amounts after) {
  for (const auto& [cause, time_us] : before) after[cause] += weight * time_us;
  std::vector<std::pair<std::string, double>> causes(after.begin(), after.end());
  std::ranges::stable_sort(causes, std::greater{},
                           [](const auto& cause) { return std::abs(cause.second); });
  return causes;
}

/// Sentences on the causes and the counts that changed. There are none if the time did not.
std::vector<std::string> reasons_for(const KernelChange& kernel) {
  const double least_us = kLeastChange * std::max(kernel.before.time_us, kernel.after.time_us);
  if (!kernel.is_in_both() || std::abs(kernel.after.time_us - kernel.before.time_us) < least_us)
    return {};
  std::vector<std::string> causes;
  for (const auto& [cause, more_us] : ranked(kernel.before.stack_us, -1, kernel.after.stack_us)) {
    if (causes.empty() || (causes.size() < kMostCauses && std::abs(more_us) >= least_us))
      causes.push_back(fmt::format("{} {:+.2f} us", cause, more_us));
  }
  const std::string by_cause = fmt::format("By cause: {}", fmt::join(causes, ", "));
  // A library's call is modelled from its shape, and has no counts.
  if (kernel.before.counts.empty() || kernel.after.counts.empty()) return {by_cause};
  std::vector<std::string> counts;
  for (const auto& [name, before] : kernel.before.counts) {
    const auto after = kernel.after.counts.find(name);
    if (after != kernel.after.counts.end() &&
        std::abs(after->second - before) > kLeastChange * before)
      counts.push_back(name + ' ' + change_between(before, after->second));
  }
  return {by_cause, counts.empty() ? "Its counts are the same"
                                   : fmt::format("Counts: {}", fmt::join(counts, ", "))};
}

std::string stacks_of(const KernelChange& kernel) {
  std::vector<std::string> causes;
  for (const auto& [cause, time_us] : ranked(kernel.before.stack_us, 1, kernel.after.stack_us)) {
    if (causes.size() < kMostCharted && time_us > 0) causes.push_back(cause);
  }
  const auto bar_of = [&](const char* label, const ReportedKernel& side) {
    html::Bar bar{label, {}, side.time_us};
    for (const std::string& cause : causes)
      bar.parts.push_back(side.stack_us.contains(cause) ? side.stack_us.at(cause) : 0);
    return bar;
  };
  return html::stacked_bars("time (us)", "", causes,
                            {bar_of("A", kernel.before), bar_of("B", kernel.after)});
}

std::string describe(const char* letter, const SavedReport& report) {
  return fmt::format("{}: {}, on {}, {}", letter, report.file, report.gpu, report.method);
}

}  // namespace

std::string difference_summary(const ReportDifference& difference) {
  std::string text = printable(describe("A", difference.before)) + '\n' +
                     printable(describe("B", difference.after)) + "\n\n";
  std::vector<Row> rows = rows_of(difference, kMostListed);
  Table table;
  for (const std::string& title : rows.front())
    table.add_column(title, title == "kernel" || title == "bottleneck" ? Table::Align::kLeft
                                                                       : Table::Align::kRight);
  for (Row& row : std::span(rows).subspan(1)) {
    std::ranges::transform(row, row.begin(), printable);
    table.add_row(row);
  }
  text += table.text();
  std::size_t explained = 0;
  for (const KernelChange& kernel : difference.kernels) {
    const std::vector<std::string> reasons = reasons_for(kernel);
    if (reasons.empty() || ++explained > kMostExplained) continue;
    text += '\n' + printable(label_of(kernel)) + '\n';
    for (const std::string& reason : reasons) text += "  " + printable(reason) + '\n';
  }
  return text;
}

std::string difference_page(const ReportDifference& difference) {
  std::string body =
      html::list({describe("A", difference.before), describe("B", difference.after)}) +
      html::table(rows_of(difference, SIZE_MAX));
  for (const KernelChange& kernel : difference.kernels) {
    const std::vector<std::string> reasons = reasons_for(kernel);
    if (!reasons.empty())
      body += html::element("h2", label_of(kernel)) + html::list(reasons) + stacks_of(kernel);
  }
  return html::page(
      "What changed", body,
      "h2, li, td:first-child { overflow-wrap: anywhere } td:first-child { min-width: 8em } "
      "th, td + td { white-space: nowrap } th, td { padding: .2em .4em }");
}

}  // namespace ppt

#include "drivers/cli/diff_command.hpp"

#include <fmt/format.h>

#include "drivers/cli/output.hpp"
#include "drivers/files/command_files.hpp"
#include "reports/difference_reports.hpp"

namespace ppt::cli {

bool run_diff(const DiffCommand& command) {
  files::CommandFiles files;
  for (const std::string& report : {command.before, command.after}) files.reads(report, "a report");
  files.writes("--html", command.html);
  files.check();
  SavedReport before = read_saved_report(command.before);
  const ReportDifference difference =
      difference_between(std::move(before), read_saved_report(command.after));
  if (command.html) write_output(*command.html, difference_page(difference));
  if (command.html != "-") write_output("-", difference_summary(difference));
  if (difference.before.method != difference.after.method)
    complain(
        "warning",
        "the reports differ in their launch mode or granularity, which by itself changes times");
  // A program that has always had an empty launch is no worse for it.
  const std::string& doubt = difference.after.doubt;
  const bool may_lack_work = !doubt.empty() && doubt != difference.before.doubt;
  for (const SavedReport* report : {&difference.before, &difference.after}) {
    const bool fails = command.most_growth && may_lack_work && report == &difference.after;
    if (!report->doubt.empty())
      complain(fails ? "error" : "warning", report->file + " may lack work: " + report->doubt);
  }
  if (!command.most_growth) return true;
  const auto slower = slower_than(difference, *command.most_growth);
  for (const auto& [label, growth] : slower)
    complain("error", fmt::format("{} is {:.1f}% slower, which is more than {:g}%", label,
                                  100 * growth, 100 * *command.most_growth));
  return slower.empty() && !may_lack_work;
}

}  // namespace ppt::cli

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

// What changed between two JSON reports.
namespace ppt {

/// All launches of one kernel in a report, or all calls of one shape.
struct ReportedKernel {
  std::string name;   ///< as the code has it
  std::string label;  ///< as the terminal showed it
  std::uint64_t launches = 0;
  double time_us = 0;
  // These two are by the causes' names, since reports of other releases may have other causes.
  std::map<std::string, double> stack_us;
  std::map<std::string, double> limited_us;  ///< its launches' times, by their bottlenecks
  std::map<std::string, double> counts;      ///< by their names in the CSV

  [[nodiscard]] std::string bottleneck() const;
};

struct SavedReport {
  std::string file;
  std::string gpu;
  std::string method;  ///< its launch mode and granularity, in words
  std::optional<double> elapsed_us;
  std::vector<ReportedKernel> kernels;  ///< in the order of their first launches
  std::string doubt;  ///< if not empty, why the program may not have done all its work

  [[nodiscard]] double time_us() const;
};

/// Throws unless the file is a whole report in which no kernel failed.
SavedReport read_saved_report(const std::string& file);

/// A side with no launch lacks the kernel.
struct KernelChange {
  ReportedKernel before;
  ReportedKernel after;

  [[nodiscard]] bool is_in_both() const { return before.launches > 0 && after.launches > 0; }
};

struct ReportDifference {
  SavedReport before;
  SavedReport after;
  std::vector<KernelChange> kernels;  ///< the largest change in time first
};

/// Kernels are paired by their names, then by their functions' names, and then if only one is left
/// on each side.
ReportDifference difference_between(SavedReport before, SavedReport after);

/// The kernels, and the total, that are slower by more than this share. Each is its label and the
/// share.
std::vector<std::pair<std::string, double>> slower_than(const ReportDifference& difference,
                                                        double share);

}  // namespace ppt

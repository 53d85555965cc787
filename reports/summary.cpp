#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/uncomputed.hpp"
#include "reports/format.hpp"
#include "reports/kernel_labels.hpp"
#include "reports/logged_reports.hpp"
#include "reports/range_tables.hpp"
#include "reports/reports.hpp"
#include "reports/table.hpp"

namespace ppt {
namespace {

using Row = std::vector<std::string>;

/// More launches than fit a screen are grouped by kernel.
constexpr std::size_t kMostLaunchesListed = 30;
/// Of more kernels than that, only so many are listed, those with the most time.
constexpr std::size_t kMostOfManyKernels = 20;
/// Wider labels stand at the end of their rows, so that the figures fit a terminal.
constexpr std::size_t kWidestInnerLabel = 32;

/// A mean that is shown as a dash where nothing had weight.
class Mean {
 public:
  void add(double share, double weight) {
    sum_ += share * weight;
    weight_ += weight;
  }
  [[nodiscard]] std::string text() const {
    return weight_ > 0 ? whole_percent(sum_ / weight_) : "-";
  }

 private:
  double sum_ = 0;
  double weight_ = 0;
};

/// The launches that share a row, on one GPU.
struct Launches {
  std::uint64_t count = 0;
  std::uint64_t cycles = 0;
  double time_us = 0;
  Interval interval;  ///< of `time_us`
  EnumArray<Cause, double> time_by_bottleneck;
  Mean occupancy;  ///< this and the hit rates are weighted by time
  Mean l1_hits;
  Mean l2_hits;
  Workload workload;
  double dram_bytes = 0;
  std::uint64_t blocks = 0;
  std::uint64_t blocks_seen = 0;
  std::optional<double> sample_error;  ///< the largest
  bool any_depends_on_uncomputed = false;

  /// Launches are not taken to make up for each other's errors, which mostly have one cause.
  void add_time(double more_us, double uncertainty) {
    const Interval more = interval_around(more_us, uncertainty);
    time_us += more_us;
    interval = {interval.low_us + more.low_us, interval.high_us + more.high_us};
  }

  void add(const KernelPrediction& kernel) {
    const MemoryTraffic& memory = kernel.memory;
    const auto weight = static_cast<double>(std::max<std::uint64_t>(kernel.timing.cycles, 1));
    ++count;
    cycles += kernel.timing.cycles;
    add_time(kernel.time_us, kernel.uncertainty);
    time_by_bottleneck[kernel.timing.bottleneck] += weight;
    occupancy.add(kernel.timing.achieved_occupancy, weight);
    if (memory.reads.requests > 0) l1_hits.add(memory.l1_hit_rate, weight);
    if (memory.l2_hit_rate > 0 || memory.dram_reads.value > 0)
      l2_hits.add(memory.l2_hit_rate, weight);
    workload.flops += kernel.workload.flops;
    workload.arithmetic_us += kernel.workload.arithmetic_us;
    workload.dram_us += kernel.workload.dram_us;
    dram_bytes +=
        static_cast<double>((memory.dram_reads + memory.dram_writes).value) * kSectorBytes;
    blocks += kernel.shape.blocks;
    blocks_seen += kernel.blocks_seen;
    if (kernel.confidence)
      sample_error = std::max(sample_error.value_or(0), kernel.confidence->error);
    any_depends_on_uncomputed |= depends_on_uncomputed(kernel);
  }

  void add(const CallEstimate& call) {
    ++count;
    cycles += call.cycles;
    add_time(call.time_us, call.uncertainty);
    time_by_bottleneck[call.limit] += static_cast<double>(call.cycles);
    workload.arithmetic_us += call.peak_us;
  }

  /// `amount` in billions a second, and the share of the time that it would take at the peak.
  [[nodiscard]] std::string rate_text(double amount, double at_peak_us) const {
    if (at_peak_us == 0) return "-";
    std::string share =
        fmt::format("{:>5}", fmt::format("({})", whole_percent(ratio(at_peak_us, time_us))));
    const double rate = ratio(amount, time_us * 1e3);
    if (amount == 0) return share;
    return (rate < 10 ? fmt::format("{:.1f}", rate)
                      : with_commas(static_cast<std::uint64_t>(std::round(rate)))) +
           ' ' + share;
  }

  [[nodiscard]] std::string interval_text() const {
    if (time_us == 0) return "";
    return fmt::format("-{:.0f}/+{:.0f}%", 100 * (1 - (interval.low_us / time_us)),
                       100 * ((interval.high_us / time_us) - 1));
  }

  [[nodiscard]] std::string seen() const {
    const std::string share = fmt::format("{}/{}", blocks_seen, blocks);
    return sample_error ? fmt::format("{} +-{:.0f}%", share, std::ceil(100 * *sample_error))
                        : share;
  }

  [[nodiscard]] std::string bottleneck() const {
    const auto time_of = [&](Cause cause) { return time_by_bottleneck[cause]; };
    return std::string(kCauseNames[std::ranges::max(members<Cause>(), {}, time_of)]);
  }
};

struct Group {
  std::optional<unsigned> first_id;  ///< none for calls of a library
  std::string label;
  std::vector<Launches> on_gpu;
};

/// Sorts launches into groups, in the order of their first launches on the first GPU.
class Grouping {
 public:
  Grouping(const Prediction& first, const KernelLabels& labels, std::span<const LaunchLog> logs)
      : totals(logs.size()), labels_(labels), by_name_(logs.front().size > kMostLaunchesListed) {
    for (const KernelFailure& failure : first.failures) failed_on_first_.insert(failure.id);
    for (gpu_ = 0; gpu_ < logs.size(); ++gpu_) {
      calls_ = 0;
      logs[gpu_].each(
          [&](const Launched& one) { one.kernel != nullptr ? add(*one.kernel) : add(*one.call); });
    }
  }

  std::vector<Group> groups;
  std::vector<Launches> totals;  ///< by GPU

 private:
  void add(const KernelPrediction& kernel) {
    totals[gpu_].add(kernel);
    if (gpu_ == 0) failed_on_first_.erase(kernel.id);
    if (failed_on_first_.contains(kernel.id)) return;
    const std::tuple key(kernel.name, kernel.isa, kernel.code_digest, by_name_ ? 0 : kernel.id);
    if (gpu_ > 0 && !index_of_kernel_.contains(key)) return;
    const auto [entry, fresh] = index_of_kernel_.try_emplace(key, groups.size());
    if (fresh)
      groups.push_back({kernel.id, labels_.brief(kernel), std::vector<Launches>(totals.size())});
    groups[entry->second].on_gpu[gpu_].add(kernel);
  }

  void add(const LibraryCall& call) {
    totals[gpu_].add(call.estimate);
    const auto [entry, fresh] =
        index_of_call_.try_emplace({call.name, by_name_ ? 0 : ++calls_}, groups.size());
    if (fresh)
      groups.push_back({std::nullopt, label_of(call), std::vector<Launches>(totals.size())});
    groups[entry->second].on_gpu[gpu_].add(call.estimate);
  }

  const KernelLabels& labels_;
  bool by_name_;
  std::size_t gpu_ = 0;
  std::size_t calls_ = 0;  // so far on this GPU; every GPU has the same calls
  std::set<unsigned> failed_on_first_;
  std::map<std::tuple<std::string, Isa, std::uint32_t, unsigned>, std::size_t> index_of_kernel_;
  std::map<std::pair<std::string, std::size_t>, std::size_t> index_of_call_;
};

Row row_of(const Group& group, bool grouped) {
  const Launches& own = group.on_gpu.front();
  const bool modelled = !group.first_id;
  const std::string id = modelled ? "-" : std::to_string(*group.first_id);
  Row row{grouped ? with_commas(own.count) : id,
          group.label + (own.any_depends_on_uncomputed ? " (?)" : ""),
          grouped ? microseconds(ratio(own.time_us, own.count)) : with_commas(own.cycles),
          microseconds(own.time_us),
          own.interval_text(),
          own.bottleneck(),
          own.rate_text(own.workload.flops, own.workload.arithmetic_us),
          own.rate_text(own.dram_bytes, own.workload.dram_us),
          own.occupancy.text(),
          own.l1_hits.text(),
          own.l2_hits.text(),
          modelled ? "modelled" : own.seen()};
  for (const Launches& other : std::span(group.on_gpu).subspan(1)) {
    const bool whole = other.count == own.count;
    row.push_back(whole ? microseconds(other.time_us) : "failed");
    row.push_back(whole ? other.bottleneck() : "");
  }
  return row;
}

/// The cells of the first GPU, in a row that sums up several kernels.
Row row_of_sums(std::string launches, std::string title, std::string cycles, double time_us,
                std::string interval) {
  constexpr std::size_t kColumns = 12;
  Row row{std::move(launches), std::move(title), std::move(cycles), microseconds(time_us),
          std::move(interval)};
  row.resize(kColumns);
  return row;
}

Row total_row(std::span<const Launches> totals, bool grouped) {
  const Launches& own = totals.front();
  Row row = row_of_sums(grouped ? with_commas(own.count) : "", "total",
                        grouped ? "" : with_commas(own.cycles), own.time_us, own.interval_text());
  for (const Launches& other : totals.subspan(1)) {
    row.insert(row.end(), {other.count == own.count ? microseconds(other.time_us) : "-", ""});
  }
  return row;
}

/// Keeps the groups with the most time, and returns a row for all the others.
Row take_the_rest(std::vector<Group>& groups) {
  std::ranges::stable_sort(groups, std::greater{},
                           [](const Group& group) { return group.on_gpu.front().time_us; });
  const auto rest = std::span(groups).subspan(kMostOfManyKernels);
  std::uint64_t launches = 0;
  std::vector<double> time_us(rest.front().on_gpu.size());
  for (const Group& group : rest) {
    launches += group.on_gpu.front().count;
    for (std::size_t gpu = 0; gpu < time_us.size(); ++gpu)
      time_us[gpu] += group.on_gpu[gpu].time_us;
  }
  Row row = row_of_sums(with_commas(launches), fmt::format("{} more", with_commas(rest.size())), "",
                        time_us.front(), "");
  for (const double other : std::span(time_us).subspan(1))
    row.insert(row.end(), {microseconds(other), ""});
  groups.resize(kMostOfManyKernels);
  return row;
}

std::string kernel_table(std::span<const Prediction> predictions, std::span<const LaunchLog> logs,
                         const KernelLabels& labels) {
  const std::size_t launches = logs.front().size;
  Grouping grouping(predictions.front(), labels, logs);
  std::vector<Group>& groups = grouping.groups;
  const bool are_many = groups.size() > kMostLaunchesListed;
  const bool grouped = are_many || groups.size() < launches;
  const Row rest = are_many ? take_the_rest(groups) : Row{};
  Table table;
  table.add_column(grouped ? "launches" : "id");
  table.add_column("kernel", Table::Align::kLeft);
  table.add_column(grouped ? "mean (us)" : "cycles");
  table.add_column("time (us)");
  table.add_column("interval");
  table.add_column("bottleneck", Table::Align::kLeft);
  for (const char* title :
       {"GFLOP/s", "DRAM GB/s", "occupancy", "L1 hits", "L2 hits", "blocks seen"})
    table.add_column(title);
  for (const Prediction& other : predictions.subspan(1)) {
    table.add_column(printable(other.gpu) + " (us)");
    table.add_column("bottleneck", Table::Align::kLeft);
  }
  for (const Group& group : groups) table.add_row(row_of(group, grouped));
  if (are_many) table.add_row(rest);
  if (groups.size() > 1) table.add_row(total_row(grouping.totals, grouped));
  if (table.width_of(1) > kWidestInnerLabel) table.move_to_end(1);
  const bool marked = grouping.totals.front().any_depends_on_uncomputed;
  return table.text() + (marked ? fmt::format("(?) {}\n", kDependsOnUncomputed) : "");
}

std::string transfer_table(const Prediction& prediction) {
  constexpr auto kNames = enum_table<Transfer::Direction, const char*>({
      {Transfer::Direction::kToDevice, "host to device"},
      {Transfer::Direction::kToHost, "device to host"},
      {Transfer::Direction::kOnDevice, "within the device"},
      {Transfer::Direction::kFill, "fills"},
  });
  Table table;
  table.add_column("copies and fills", Table::Align::kLeft);
  for (const char* title : {"count", "bytes", "time (us)"}) table.add_column(title);
  bool any = false;
  for (const Transfer::Direction direction : members<Transfer::Direction>()) {
    const TransferTotal& total = prediction.transfers[direction];
    if (total.count == 0) continue;
    table.add_row({kNames[direction], with_commas(total.count), with_commas(total.size.value),
                   microseconds(total.time_us)});
    any = true;
  }
  return any ? '\n' + table.text() : "";
}

/// Where streams overlap, this is less than the tables' totals.
std::string elapsed_times(std::span<const Prediction> predictions) {
  std::vector<std::string> times;
  for (const Prediction& prediction : predictions) {
    times.push_back(microseconds(prediction.elapsed_us()) + " us");
    if (predictions.size() > 1) times.back() += " on " + printable(prediction.gpu);
  }
  return fmt::format("\nFrom the first launch or copy to the end of the last: {}\n",
                     fmt::join(times, ", "));
}

/// Empty unless the GPU's power limit lowers the clock.
std::string lowered_clocks(const Prediction& prediction, const LaunchLog& log) {
  std::uint64_t launches = 0;
  double least_hz = prediction.clock.value;
  log.each([&](const Launched& work) {
    const Hertz clock = work.kernel != nullptr ? work.kernel->clock : work.call->estimate.clock;
    launches += clock.value < prediction.clock.value ? 1 : 0;
    least_hz = std::min(least_hz, clock.value);
  });
  if (launches == 0) return "";
  return fmt::format(
      "The power limit of {} lowers the clock in {} of {} launches, down to {:g} MHz. "
      "--set clock=... holds it.\n",
      printable(prediction.gpu), with_commas(launches), with_commas(log.size), least_hz / 1e6);
}

}  // namespace

std::string summary(std::span<const Prediction> predictions) {
  std::vector<LaunchLog> logs;
  std::ranges::transform(predictions, std::back_inserter(logs), log_of);
  return summary(predictions, logs);
}

std::string summary(std::span<const Prediction> predictions, std::span<const LaunchLog> logs) {
  const Prediction& first = predictions.front();
  const KernelLabels labels(first);
  std::vector<const Prediction*> gpus;
  for (const Prediction& prediction : predictions) gpus.push_back(&prediction);
  std::string text =
      fmt::format("{} at {:g} MHz, {}, granularity {}, {} launches\n\n{}{}", printable(first.gpu),
                  first.clock.value / 1e6, mixes_isas(first) ? "SASS and PTX" : isa_name(first),
                  static_cast<int>(first.granularity), name_of(first.launch),
                  kernel_table(predictions, logs, labels), transfer_table(first));
  text += range_summary(gpus, labels);
  if (first.launch != LaunchMode::kStream) return text;
  text += elapsed_times(predictions);
  for (std::size_t gpu = 0; gpu < predictions.size(); ++gpu)
    text += lowered_clocks(predictions[gpu], logs[gpu]);
  return text;
}

}  // namespace ppt

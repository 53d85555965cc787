// A prediction as JSON, and the CSV that flattens it.

#include <boost/algorithm/string/replace.hpp>
#include <utility>

#include "analysis/hit_curve.hpp"
#include "analysis/range_times.hpp"
#include "core/support/text.hpp"
#include "core/uncomputed.hpp"
#include "reports/advice_wording.hpp"
#include "reports/cells.hpp"
#include "reports/explanations.hpp"
#include "reports/format.hpp"
#include "reports/json.hpp"
#include "reports/kernel_labels.hpp"
#include "reports/logged_reports.hpp"
#include "reports/reports.hpp"

namespace ppt {
namespace {

Json curve_json(const Reuse& reuse) {
  Json curve = Json::array();
  for (const auto [size, rate] : hit_curve(reuse))
    curve.push_back({{"bytes", size.value}, {"hit_rate", rate}});
  return curve;
}

Json memory_json(const MemoryTraffic& memory) {
  return {{"read_requests", memory.reads.requests},
          {"write_requests", memory.writes.requests},
          {"read_sectors", memory.reads.sectors.value},
          {"write_sectors", memory.writes.sectors.value},
          {"l1_hit_rate", memory.l1_hit_rate},
          {"l2_hit_rate", memory.l2_hit_rate},
          {"l2_read_sectors", (memory.reads.l2_sectors + memory.local_reads.l2_sectors).value},
          {"l2_write_sectors", (memory.writes.l2_sectors + memory.local_writes.l2_sectors).value},
          {"dram_read_sectors", memory.dram_reads.value},
          {"dram_write_sectors", memory.dram_writes.value},
          {"l1_unified_hit_rate", memory.l1_unified_hit_rate},
          {"atomic_requests", memory.atomics.requests},
          {"reduction_requests", memory.reductions.requests},
          {"atomic_sectors", (memory.atomics.sectors + memory.reductions.sectors).value},
          {"local_read_sectors", memory.local_reads.sectors.value},
          {"local_write_sectors", memory.local_writes.sectors.value},
          {"shared_requests", memory.shared_requests},
          {"bank_conflicts", or_null(memory.bank_conflicts)},
          {"dropped_addresses", memory.dropped_addresses},
          {"host_read_sectors", memory.host_reads.value},
          {"host_write_sectors", memory.host_writes.value},
          {"page_faults", memory.paging.faults},
          {"migrated_bytes", memory.paging.to_device.value},
          {"evicted_bytes", memory.paging.to_host.value},
          {"l1_hit_curve", curve_json(memory.l1_reuse)},
          {"l2_hit_curve", curve_json(memory.l2_reuse)}};
}

Json interval_json(double time_us, double uncertainty) {
  const Interval interval = interval_around(time_us, uncertainty);
  return Json::array({interval.low_us, interval.high_us});
}

Json energy_json(const Energy& energy) {
  Json joules;
  for (const Consumer consumer : members<Consumer>())
    joules[kConsumerNames[consumer]] = energy.joules[consumer];
  return joules;
}

Json utilisation_json(const Timing& timing) {
  using enum Cause;
  Json shares;
  for (const Cause cause :
       {kBlockLaunch, kIssue,        kIntPipe,         kFp32Pipe,    kFp64Pipe,
        kFp16Pipe,    kSfuPipe,      kTensorPipe,      kOtherPipe,   kConstantCache,
        kBulkCopy,    kCluster,      kSharedBandwidth, kL1Bandwidth, kPortBandwidth,
        kL2Bandwidth, kDieBandwidth, kDramBandwidth,   kAtomics,     kLinkBandwidth})
    shares[kCauseNames[cause]] = timing.utilisation[cause];
  return shares;
}

Json kernel_json(const KernelPrediction& kernel) {
  const Timing& timing = kernel.timing;
  Json stack;
  for (const Cause cause : members<Cause>()) stack[kCauseNames[cause]] = timing.stack[cause];
  return {{"id", kernel.id},
          {"name", kernel.name},
          {"cycles", timing.cycles},
          {"time_us", kernel.time_us},
          {"gap_us", or_null(kernel.gap_us)},
          {"warp_instructions", kernel.warp_instructions},
          {"thread_instructions", kernel.thread_instructions},
          {"ipc", kernel.ipc},
          {"bottleneck", kCauseNames[timing.bottleneck]},
          {"blocks", kernel.shape.blocks},
          {"blocks_seen", kernel.blocks_seen},
          {"sample_error", kernel.confidence ? Json(kernel.confidence->error) : Json()},
          {"threads_per_block", kernel.shape.threads},
          {"cycle_stack", stack},
          {"occupancy",
           {{"blocks_per_sm", kernel.occupancy.blocks_per_sm},
            {"theoretical", kernel.occupancy.theoretical},
            {"achieved", timing.achieved_occupancy},
            {"limiter", kernel.occupancy.limiter()}}},
          {"memory", memory_json(kernel.memory)},
          {"isa", name_of(kernel.isa)},
          {"depends_on_uncomputed", depends_on_uncomputed(kernel)},
          {"sm_cycles", timing.sm_cycles},
          {"notes", kernel.notes},
          {"stream", kernel.stream},
          {"start_us", kernel.span ? Json(kernel.span->start_us) : Json()},
          {"end_us", kernel.span ? Json(kernel.span->end_us) : Json()},
          {"demangled_name", demangled(kernel.name)},
          {"interval_us", interval_json(kernel.time_us, kernel.uncertainty)},
          {"clock_mhz", kernel.clock.value / 1e6},
          {"energy_j", kernel.energy.total_j()},
          {"power_w", kernel.power_w()},
          {"energy", energy_json(kernel.energy)},
          {"utilisation", utilisation_json(timing)},
          {"flops", kernel.workload.flops},
          {"share_of_peak",
           {{"arithmetic", ratio(kernel.workload.arithmetic_us, kernel.time_us)},
            {"dram", ratio(kernel.workload.dram_us, kernel.time_us)}}}};
}

/// A library call has the fields of a kernel, but values for only a few of them.
Json call_json(const LibraryCall& call, LaunchMode launch) {
  static const Json kUnknown = [] {
    Json fields = kernel_json({});
    for (Json& field : fields) {
      if (field.is_primitive()) field = nullptr;
      for (Json& inner : field) inner = inner.is_array() ? Json::array() : Json();
    }
    return fields;
  }();
  const CallEstimate& estimate = call.estimate;
  EnumArray<Cause, std::uint64_t> stack;
  stack[Cause::kLaunch] = estimate.launch_cycles;
  stack[estimate.limit_of_work] += estimate.cycles - estimate.launch_cycles;
  Json json = kUnknown;
  for (const Cause cause : members<Cause>()) json["cycle_stack"][kCauseNames[cause]] = stack[cause];
  json["name"] = call.name;
  json["demangled_name"] = call.name;
  json["cycles"] = estimate.cycles;
  json["time_us"] = estimate.time_us;
  json["interval_us"] = interval_json(estimate.time_us, estimate.uncertainty);
  if (launch == LaunchMode::kStream) json["gap_us"] = estimate.gap_us;
  json["bottleneck"] = kCauseNames[estimate.limit];
  json["clock_mhz"] = estimate.clock.value / 1e6;
  json["energy_j"] = estimate.energy.total_j();
  json["power_w"] = ratio(estimate.energy.total_j() * 1e6, estimate.time_us);
  json["energy"] = energy_json(estimate.energy);
  json["share_of_peak"]["arithmetic"] = ratio(estimate.peak_us, estimate.time_us);
  json["isa"] = "modelled";
  json["stream"] = call.stream;
  if (call.span) json["start_us"] = call.span->start_us;
  if (call.span) json["end_us"] = call.span->end_us;
  json["notes"] = Json::array({"a call of a library, modelled from its shape"});
  return json;
}

Json advice_json(const Explanation& kernel) {
  Json all = Json::array();
  for (const Advice& advice : kernel.advice) {
    Json lines = Json::array();
    Json files = Json::array();
    for (const auto& [file, line] : lines_of(*kernel.slowest, advice)) {
      lines.push_back(line);
      files.push_back(file);
    }
    all.push_back({{"kind", name_of(advice.kind)},
                   {"text", change_of(*kernel.slowest, advice)},
                   {"lines", lines},
                   {"files", files},
                   {"time_us", time_us_at(*kernel.slowest, advice.cycles)}});
  }
  return all;
}

/// Adds what only the whole prediction knows of a kernel or a call.
class Surroundings {
 public:
  explicit Surroundings(const Explained& explained)
      : prediction_(*explained.prediction), labels_(prediction_) {
    if (!prediction_.ranges.empty()) enclosures_ = enclosures_of(prediction_);
    for (const Explanation& kernel : explained.kernels) {
      if (kernel.floor) examined_[kernel.slowest->identity()] = {&kernel, advice_json(kernel)};
    }
  }

  [[nodiscard]] Json json_of(const std::vector<ProgramAdvice>& advice) const {
    Json all = Json::array();
    for (const ProgramAdvice& one : advice)
      all.push_back({{"kind", name_of(one.kind)},
                     {"text", change_of(one, labels_)},
                     {"elapsed_us", one.elapsed_us}});
    return all;
  }

  [[nodiscard]] Json json_of(const Launched& work) const {
    const bool may_be_enclosed = work.command && !enclosures_.empty();
    const Enclosure around = may_be_enclosed ? enclosures_.at(*work.command) : Enclosure{};
    if (work.kernel == nullptr)
      return extended(call_json(*work.call, prediction_.launch), label_of(*work.call), around);
    Json json = extended(kernel_json(*work.kernel), labels_.brief(*work.kernel), around);
    add_advice(*work.kernel, json);
    return json;
  }

 private:
  /// A launch that does the work of the slowest one, in nearly its time, gets its advice, with the
  /// same gains.
  void add_advice(const KernelPrediction& launch, Json& json) const {
    const auto found = examined_.find(launch.identity());
    if (found == examined_.end()) return;
    const auto& [kernel, advice] = found->second;
    const KernelPrediction& slowest = *kernel->slowest;
    constexpr double kLeastShareOfTime = 0.98;
    const double share = ratio(launch.time_us, slowest.time_us);
    if (launch.shape.blocks != slowest.shape.blocks ||
        launch.warp_instructions != slowest.warp_instructions || share < kLeastShareOfTime)
      return;
    json["floor_us"] = time_us_at(slowest, kernel->floor.value_or(Floor{}).cycles) * share;
    for (Json& one : json["advice"] = advice) one["time_us"] = one["time_us"].get<double>() * share;
  }

  static Json extended(Json json, const std::string& label, const Enclosure& around) {
    json["label"] = label;
    for (const char* const list : {"ranges", "operators", "advice"}) json[list] = Json::array();
    json["floor_us"] = nullptr;
    for (const Range* const range : around.ranges) json["ranges"].push_back(qualified_name(*range));
    for (const Range* const range : around.operators) json["operators"].push_back(range->name);
    return json;
  }

  const Prediction& prediction_;
  KernelLabels labels_;
  std::map<KernelIdentity, std::pair<const Explanation*, Json>> examined_;  // with their advice
  std::vector<Enclosure> enclosures_;                                       // by command
};

Json transfers_json(const Prediction& prediction) {
  constexpr auto kNames = enum_table<Transfer::Direction, const char*>({
      {Transfer::Direction::kToDevice, "to_device"},
      {Transfer::Direction::kToHost, "to_host"},
      {Transfer::Direction::kOnDevice, "on_device"},
      {Transfer::Direction::kFill, "fill"},
  });
  Json transfers = Json::array();
  for (const Transfer::Direction direction : members<Transfer::Direction>()) {
    const TransferTotal& total = prediction.transfers[direction];
    if (total.count == 0) continue;
    transfers.push_back({{"kind", kNames[direction]},
                         {"count", total.count},
                         {"bytes", total.size.value},
                         {"time_us", total.time_us}});
  }
  return transfers;
}

/// Calls `visit(group, name, value)` for all fields but the lists.
template <class Visit>
void each_column(const Json& kernel, const Visit& visit) {
  for (const auto& field : kernel.items()) {
    if (field.value().is_primitive()) visit("", field.key(), field.value());
    if (!field.value().is_object()) continue;
    for (const auto& inner : field.value().items()) {
      if (inner.value().is_primitive()) visit(field.key(), inner.key(), inner.value());
    }
  }
}

std::string cells_of(const Json& kernel) {
  std::string row;
  each_column(kernel, [&](std::string_view, std::string_view, const Json& value) {
    row += value.is_number_unsigned() ? std::to_string(value.get<std::uint64_t>()) : dump(value);
    row += '\t';
  });
  row.pop_back();
  return row;
}

}  // namespace

std::string json_report(const Prediction& prediction) {
  return json_report(Explained{&prediction, {}});
}

std::string json_report(const Explained& explained) {
  std::string text;
  write_json_report(explained, log_of(*explained.prediction),
                    [&](std::string_view more) { text += more; });
  return text;
}

void write_json_report(const Explained& explained, const LaunchLog& log, const TextSink& write) {
  const Prediction& prediction = *explained.prediction;
  const Surroundings surroundings(explained);
  Json report = {{"schema", 1},
                 {"gpu", prediction.gpu},
                 {"clock_mhz", prediction.clock.value / 1e6},
                 {"isa", isa_name(prediction)},
                 {"granularity", static_cast<int>(prediction.granularity)},
                 {"launch", name_of(prediction.launch)},
                 {"elapsed_us", prediction.elapsed_us()},
                 {"warnings", prediction.warnings},
                 {"failures", failures_json(prediction.failures)},
                 {"transfers", transfers_json(prediction)},
                 {"advice", surroundings.json_of(explained.advice)}};
  if (explained.exit_status) report["exit_status"] = *explained.exit_status;
  report["kernels"] = Json::array();
  // A tree takes eight times the memory of its text, so only one kernel is a tree at a time.
  std::string text = dump(report, 1);
  text.erase(text.rfind(']'));
  write(text);
  const char* separator = "";
  log.each([&](const Launched& work) {
    write(std::exchange(separator, ","));
    write(boost::replace_all_copy('\n' + dump(surroundings.json_of(work), 1), "\n", "\n  "));
  });
  write("\n ]\n}\n");
}

const std::vector<std::string>& kernel_columns() {
  static const std::vector<std::string> columns = [] {
    std::vector<std::string> names;
    each_column(kernel_json({}),
                [&](const std::string& group, const std::string& name, const Json&) {
                  names.push_back(group.empty() ? name : group + '.' + name);
                });
    return names;
  }();
  return columns;
}

std::string kernel_cells(const KernelPrediction& kernel) { return cells_of(kernel_json(kernel)); }

std::string text_cell(std::string_view text) { return dump(Json(text)); }

std::string csv_of_cells(std::string_view row) {
  std::string line;
  while (!row.empty()) {
    const std::string_view cell = take_until(row, '\t');
    if (cell.starts_with('"')) {
      const bool plain = cell.find('\\') == std::string_view::npos;
      line += csv_cell(plain ? Json(cell.substr(1, cell.size() - 2)) : Json::parse(cell));
    } else if (cell != "null") {
      line += cell;
    }
    if (!row.empty()) line += ',';
  }
  return line;
}

std::string csv_report(const Prediction& prediction) {
  std::string text;
  write_csv_report(prediction, log_of(prediction), [&](std::string_view more) { text += more; });
  return text;
}

void write_csv_report(const Prediction& prediction, const LaunchLog& log, const TextSink& write) {
  std::string text;
  for (const std::string& column : kernel_columns()) text += column + ',';
  text.back() = '\n';
  write(text);
  log.each([&](const Launched& work) {
    const Json row = work.kernel != nullptr ? kernel_json(*work.kernel)
                                            : call_json(*work.call, prediction.launch);
    write(csv_of_cells(cells_of(row)) + '\n');
  });
}

}  // namespace ppt

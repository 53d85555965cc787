// A prediction as the CSV of Nsight Compute's raw page.

#include <fmt/format.h>

#include "core/support/text.hpp"
#include "reports/cells.hpp"
#include "reports/logged_reports.hpp"

namespace ppt {
namespace {

struct Metric {
  const char* name;
  const char* unit;
  std::optional<double> value;
};

std::vector<Metric> metrics_of(const KernelPrediction& kernel) {
  const MemoryTraffic& memory = kernel.memory;
  const Occupancy& occupancy = kernel.occupancy;
  const auto count = [](const char* name, const char* unit, std::uint64_t value) {
    return Metric{name, unit, static_cast<double>(value)};
  };
  const auto sectors = [&](const char* name, Sectors value) {
    return count(name, "sector", value.value);
  };
  const auto percent = [](const char* name, double share) {
    return Metric{name, "%", 100 * share};
  };
  return {
      {"gpu__time_duration.sum", "ns", kernel.time_us * 1e3},
      count("gpc__cycles_elapsed.max", "cycle", kernel.timing.cycles),
      {"gpc__cycles_elapsed.avg.per_second", "hz", kernel.clock.value},
      count("launch__grid_size", "", kernel.shape.blocks),
      count("launch__block_size", "", kernel.shape.threads),
      count("launch__registers_per_thread", "register/thread", kernel.shape.registers),
      count("launch__occupancy_limit_blocks", "block", occupancy.by_blocks),
      count("launch__occupancy_limit_warps", "block", occupancy.by_warps),
      percent("sm__maximum_warps_per_active_cycle_pct", occupancy.theoretical),
      percent("sm__warps_active.avg.pct_of_peak_sustained_active",
              kernel.timing.achieved_occupancy),
      count("smsp__inst_executed.sum", "inst", kernel.warp_instructions),
      count("smsp__thread_inst_executed_pred_on.sum", "inst", kernel.thread_instructions),
      {"sm__inst_executed.avg.per_cycle_active", "inst/cycle", kernel.ipc},
      count("l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", "request", memory.reads.requests),
      count("l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", "request", memory.writes.requests),
      count("l1tex__t_requests_pipe_lsu_mem_global_op_atom.sum", "request",
            memory.atomics.requests),
      count("l1tex__t_requests_pipe_lsu_mem_global_op_red.sum", "request",
            memory.reductions.requests),
      sectors("l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", memory.reads.sectors),
      sectors("l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", memory.writes.sectors),
      sectors("l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", memory.local_reads.sectors),
      sectors("l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum", memory.local_writes.sectors),
      percent("l1tex__t_sector_pipe_lsu_mem_global_op_ld_hit_rate.pct", memory.l1_hit_rate),
      percent("l1tex__t_sector_hit_rate.pct", memory.l1_unified_hit_rate),
      {"derived__memory_l1_wavefronts_shared_excessive", "", memory.bank_conflicts},
      sectors("lts__t_sectors_srcunit_tex_op_read.sum",
              memory.reads.l2_sectors + memory.local_reads.l2_sectors),
      sectors("lts__t_sectors_srcunit_tex_op_write.sum",
              memory.writes.l2_sectors + memory.local_writes.l2_sectors),
      percent("lts__t_sector_hit_rate.pct", memory.l2_hit_rate),
      sectors("dram__sectors_read.sum", memory.dram_reads),
      sectors("dram__sectors_write.sum", memory.dram_writes),
      count("dram__bytes_read.sum", "byte", memory.dram_reads.value * kSectorBytes),
      count("dram__bytes_write.sum", "byte", memory.dram_writes.value * kSectorBytes),
      percent("dram__throughput.avg.pct_of_peak_sustained_elapsed",
              ratio(kernel.workload.dram_us, kernel.time_us)),
  };
}

/// A library's call has only its time.
std::vector<Metric> metrics_of(const CallEstimate& call) {
  std::vector<Metric> metrics = metrics_of(KernelPrediction{});
  for (Metric& metric : metrics) metric.value.reset();
  metrics.front().value = call.time_us * 1e3;
  return metrics;
}

}  // namespace

void write_ncu_csv(const LaunchLog& log, const TextSink& write) {
  std::string names = R"("ID","Kernel Name")";
  std::string units = R"("","")";
  for (const Metric& metric : metrics_of(KernelPrediction{})) {
    names += fmt::format(R"(,"{}")", metric.name);
    units += fmt::format(R"(,"{}")", metric.unit);
  }
  write(names + '\n' + units + '\n');
  std::uint64_t id = 0;
  log.each([&](const Launched& work) {
    const bool is_kernel = work.kernel != nullptr;
    std::string row = fmt::format(
        R"("{}",{})", id++,
        csv_of_cells(text_cell(is_kernel ? demangled(work.kernel->name) : work.call->name)));
    for (const Metric& metric :
         is_kernel ? metrics_of(*work.kernel) : metrics_of(work.call->estimate))
      row += metric.value ? fmt::format(R"(,"{:.15g}")", *metric.value) : R"(,"n/a")";
    write(row + '\n');
  });
}

}  // namespace ppt

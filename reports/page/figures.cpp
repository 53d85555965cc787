#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "analysis/hit_curve.hpp"
#include "reports/charts.hpp"
#include "reports/format.hpp"
#include "reports/html.hpp"
#include "reports/page/parts.hpp"

namespace ppt::page {
namespace {

double real(std::uint64_t count) { return static_cast<double>(count); }

std::string remark(std::string_view text) { return html::element("small", text); }

std::string size_of(std::uint64_t bytes) {
  constexpr double kKiB = 1024;
  if (real(bytes) < kKiB) return fmt::format("{} B", bytes);
  return real(bytes) < kKiB * kKiB ? fmt::format("{:.4g} KiB", real(bytes) / kKiB)
                                   : fmt::format("{:.4g} MiB", real(bytes) / kKiB / kKiB);
}

const char* colour_of(Cause cause) {
  constexpr auto kColours = enum_table<Cause, const char*>({
      {Cause::kLaunch, "#aab4c0"},
      {Cause::kBlockLaunch, "#76828f"},
      {Cause::kIssue, "#009e73"},
      {Cause::kDependence, "#e69f00"},
      {Cause::kBranch, "#f0c860"},
      {Cause::kBarrier, "#cc79a7"},
      {Cause::kIntPipe, "#d55e00"},
      {Cause::kFp32Pipe, "#f08a4b"},
      {Cause::kFp64Pipe, "#a34700"},
      {Cause::kFp16Pipe, "#f5b183"},
      {Cause::kSfuPipe, "#c9a227"},
      {Cause::kTensorPipe, "#8a5a00"},
      {Cause::kOtherPipe, "#8c7b6b"},
      {Cause::kSharedLatency, "#b8dff5"},
      {Cause::kL1Latency, "#86c8ee"},
      {Cause::kL2Latency, "#56b4e9"},
      {Cause::kDramLatency, "#2f8fc7"},
      {Cause::kSharedBandwidth, "#9d8ad6"},
      {Cause::kL1Bandwidth, "#6f5fc0"},
      {Cause::kPortBandwidth, "#4a6fd0"},
      {Cause::kL2Bandwidth, "#0072b2"},
      {Cause::kDieBandwidth, "#2b3a8f"},
      {Cause::kDramBandwidth, "#00446b"},
      {Cause::kAtomics, "#8e3b6c"},
      {Cause::kLinkLatency, "#7fcdbb"},
      {Cause::kLinkBandwidth, "#1d6b5f"},
      {Cause::kPageFaults, "#b2182b"},
      {Cause::kSleep, "#e3b8d0"},
      {Cause::kMbarrier, "#a6537f"},
      {Cause::kBulkCopy, "#3fb0ac"},
      {Cause::kTensorWait, "#b98b36"},
      {Cause::kCluster, "#5d7a3a"},
      {Cause::kInstructionFetch, "#a8c256"},
      {Cause::kConstantCache, "#c5b8ec"},
  });
  return kColours[cause] != nullptr ? kColours[cause] : "#76828f";
}

std::string box(std::string_view name, std::string_view text) {
  return fmt::format("<div class=box><b>{}</b> {}</div>", name, html::escape(text));
}

std::string link(Sectors read, Sectors written) {
  const auto bytes = [](Sectors sectors) {
    return with_prefix(real(sectors.value) * kSectorBytes, "B");
  };
  return fmt::format(
      "<div class=link><span>&uarr; {} read</span> <span>&darr; {} written</span></div>",
      bytes(read), bytes(written));
}

std::string hit_chart(const Reuse& reuse, Bytes capacity) {
  constexpr std::size_t kTicks = 5;
  const std::vector<HitRate> curve = hit_curve(reuse);
  if (curve.empty()) return remark("No read looks into this cache.");
  std::vector<html::Dot> dots;
  std::vector<html::Tick> ticks;
  for (const HitRate& point : curve) {
    if (dots.size() % divide_up(curve.size(), kTicks) == 0)
      ticks.push_back({std::log2(real(point.size.value)), size_of(point.size.value)});
    dots.push_back({std::log2(real(point.size.value)), point.rate});
  }
  const html::Tick mark{std::log2(real(std::max<std::uint64_t>(capacity.value, kLineBytes))),
                        size_of(capacity.value)};
  return html::share_chart("size of an LRU cache", "sector reads that hit", dots, ticks, mark);
}

/// The chart has ticks at multiples of `step`, whose labels count in `unit`.
std::string occupancy_chart(const std::string& title,
                            std::span<const OccupancyCurves::Point> points, std::uint64_t now,
                            std::uint64_t step, double unit = 1) {
  std::vector<html::Dot> dots;
  for (const OccupancyCurves::Point& point : points)
    dots.push_back({real(point.at), point.occupancy});
  const auto tick = [&](std::uint64_t at) {
    return html::Tick{real(at), fmt::format("{:.4g}", real(at) / unit)};
  };
  std::vector<html::Tick> ticks;
  for (std::uint64_t at = 0; !points.empty() && at <= points.back().at; at += step)
    ticks.push_back(tick(at));
  return html::share_chart(title, "theoretical occupancy", dots, ticks, tick(now));
}

}  // namespace

std::string roofline(const Explanation& kernel) {
  const auto& [work, unit, flops, l1, l2, dram] = kernel.details->roofline;
  if (work.amount == 0) return remark("The kernel executes nothing.");
  const double rate = ratio(work.amount, kernel.slowest->time_us * 1e-6);
  std::vector<html::Slope> slopes;
  std::vector<std::string> names{work.name + " " + with_prefix(work.per_second, unit + "/s")};
  for (const Roofline::Ceiling& level : {l1, l2, dram}) {
    slopes.push_back({level.name, level.per_second, ratio(work.amount, level.amount)});
    names.push_back(level.name + " " + with_prefix(level.per_second, "B/s"));
  }
  return html::roofline_chart(unit, work.per_second, rate, slopes) + html::legend(names) +
         remark(fmt::format("It reaches {}, {:.3g}% of the {} peak.",
                            with_prefix(rate, unit + "/s"), 100 * ratio(rate, work.per_second),
                            work.name));
}

std::string cycle_stack(const Explanation& kernel) {
  const Timing& timing = kernel.slowest->timing;
  auto causes = members<Cause>();
  std::ranges::stable_sort(causes, std::greater{},
                           [&](Cause cause) { return timing.stack[cause]; });
  std::string bar;
  std::string rows;
  for (const Cause cause : causes) {
    if (timing.stack[cause] == 0) break;
    const double share = 100 * ratio(timing.stack[cause], timing.cycles);
    bar += fmt::format(R"(<i style="width:{:.2f}%;background:{}"></i>)", share, colour_of(cause));
    rows +=
        fmt::format("<tr><td><b style=\"color:{}\">&#9632;</b> {}<td>{}<td>{:.1f}%\n",
                    colour_of(cause), kCauseNames[cause], with_commas(timing.stack[cause]), share);
  }
  return fmt::format("<div class=stack>{}</div><table class=cycles>\n{}</table>\n", bar, rows);
}

std::string energy_stack(const Explanation& kernel) {
  const KernelPrediction& launch = *kernel.slowest;
  const auto& joules = launch.energy.joules;
  auto consumers = members<Consumer>();
  std::ranges::stable_sort(consumers, std::greater{}, [&](Consumer one) { return joules[one]; });
  std::string rows;
  for (const Consumer consumer : consumers) {
    if (joules[consumer] == 0) break;
    const double share = joules[consumer] / launch.energy.total_j();
    rows += fmt::format("<tr><td>{0}<td>{1:.1f} W<td class=bar style=\"--share:{2}\">{2}\n",
                        kConsumerNames[consumer], share * launch.power_w(), whole_percent(share));
  }
  return fmt::format("<table class=watts>\n{}</table>\n", rows) +
         remark(fmt::format("A launch takes {:.3g} mJ, at {:.0f} W and {:g} MHz.",
                            launch.energy.total_j() * 1e3, launch.power_w(),
                            launch.clock.value / 1e6));
}

std::string memory_chart(const Explanation& kernel) {
  const KernelPrediction& launch = *kernel.slowest;
  const MemoryTraffic& memory = launch.memory;
  const Roofline& peaks = kernel.details->roofline;
  MemoryTraffic::Accesses read;
  MemoryTraffic::Accesses written;
  const auto add = [](MemoryTraffic::Accesses& to,
                      std::initializer_list<MemoryTraffic::Accesses> parts) {
    for (const auto& part : parts)
      to = {to.requests + part.requests, to.sectors + part.sectors,
            to.l2_sectors + part.l2_sectors};
  };
  add(read, {memory.reads, memory.local_reads});
  add(written, {memory.writes, memory.local_writes, memory.atomics, memory.reductions});
  const auto busy = [&](const Roofline::Ceiling& level) {
    return whole_percent(ratio(level.seconds(), launch.time_us * 1e-6)) + " of its bandwidth";
  };
  const auto hits = [](Sectors accessed, double rate, const char* what) {
    return accessed.value == 0 ? "" : fmt::format("{} of {} hit; ", whole_percent(rate), what);
  };
  const std::uint64_t local = memory.local_reads.requests + memory.local_writes.requests;
  std::string shared = with_commas(memory.shared_requests) + " requests";
  if (memory.shared_requests > 0) {
    shared += memory.bank_conflicts ? ", " + with_commas(*memory.bank_conflicts) + " bank conflicts"
                                    : "; bank conflicts unavailable";
  }
  return "<div class=memory>" + box("Shared", shared) + "<div class=link>&#8597;</div>" +
         box("Warps", fmt::format("{} global and {} local requests",
                                  with_commas(read.requests + written.requests - local),
                                  with_commas(local))) +
         link(read.sectors, written.sectors) +
         box("L1",
             hits(memory.reads.sectors, memory.l1_hit_rate, "global reads") + busy(peaks.l1)) +
         link(read.l2_sectors, written.l2_sectors) +
         box("L2", hits(read.l2_sectors + written.l2_sectors, memory.l2_hit_rate, "sectors") +
                       busy(peaks.l2)) +
         link(memory.dram_reads, memory.dram_writes) + box("DRAM", busy(peaks.dram)) + "</div>\n";
}

std::string l1_hit_curve(const Explanation& kernel) {
  return hit_chart(kernel.slowest->memory.l1_reuse, kernel.slowest->occupancy.l1_capacity);
}

std::string l2_hit_curve(const Explanation& kernel) {
  const bool in_stream = kernel.slowest->gap_us.has_value();
  return hit_chart(kernel.slowest->memory.l2_reuse, kernel.details->l2_size) +
         (in_stream ? remark("Without what earlier kernels and copies left in L2.") : "");
}

std::string occupancy_by_threads(const Explanation& kernel) {
  return occupancy_chart("threads a block", kernel.details->occupancy.by_threads,
                         kernel.slowest->shape.threads, 256);
}

std::string occupancy_by_registers(const Explanation& kernel) {
  if (kernel.slowest->shape.registers == 0)
    return remark("Unavailable: the trace gives no registers.");
  return occupancy_chart("registers a thread", kernel.details->occupancy.by_registers,
                         kernel.slowest->shape.registers, 64);
}

std::string occupancy_by_shared(const Explanation& kernel) {
  const auto& points = kernel.details->occupancy.by_shared_bytes;
  return occupancy_chart("KiB of shared memory a block", points, kernel.slowest->shape.shared.value,
                         std::bit_ceil(points.back().at / 6), 1024);
}

}  // namespace ppt::page

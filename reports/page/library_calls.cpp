#include "reports/page/library_calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "reports/format.hpp"
#include "reports/html.hpp"
#include "reports/page/wide_table.hpp"

namespace ppt::page {
namespace {

struct Shape {
  std::size_t first = 0;  // among the calls, which every GPU has alike
  std::uint64_t count = 0;
  std::vector<double> time_us;  // by GPU
};

const LibraryCall& call_on(const Explained& gpu, std::size_t call) {
  return gpu.prediction->library_calls.at(call);
}

std::vector<Shape> shapes_of(std::span<const Explained> gpus) {
  std::vector<Shape> shapes;
  std::map<std::string_view, std::size_t> index;
  for (std::size_t call = 0; call < gpus.front().prediction->library_calls.size(); ++call) {
    const auto [entry, fresh] = index.try_emplace(call_on(gpus.front(), call).name, shapes.size());
    if (fresh) shapes.push_back({call, 0, std::vector<double>(gpus.size())});
    Shape& shape = shapes[entry->second];
    ++shape.count;
    for (std::size_t gpu = 0; gpu < gpus.size(); ++gpu)
      shape.time_us[gpu] += call_on(gpus[gpu], call).estimate.time_us;
  }
  std::ranges::stable_sort(shapes, std::greater{}, &Shape::time_us);
  return shapes;
}

}  // namespace

std::string library_calls(std::span<const Explained> gpus) {
  if (gpus.front().prediction->library_calls.empty()) return "";
  std::string rows = "<tr><th>call<th>count";
  for (const Explained& gpu : gpus)
    rows += html::element("th", gpu.prediction->gpu + " (us)") + "<th>of peak<th>limit";
  for (const auto& [first, count, time_us] : shapes_of(gpus)) {
    rows += "\n<tr>" + html::element("td", call_on(gpus.front(), first).name) +
            labelled("count", with_commas(count));
    for (std::size_t gpu = 0; gpu < gpus.size(); ++gpu) {
      const CallEstimate& estimate = call_on(gpus[gpu], first).estimate;
      rows += labelled(gpus[gpu].prediction->gpu + " (us)", fmt::format("{:.2f}", time_us[gpu])) +
              labelled("of peak", whole_percent(estimate.share_of_peak())) +
              labelled("limit", kCauseNames[estimate.limit]);
    }
  }
  return html::element("h2", "Calls of libraries (modelled)") +
         html::element("p", "Their times come from their shapes, and add to the kernels'.") +
         wide_table(rows);
}

}  // namespace ppt::page

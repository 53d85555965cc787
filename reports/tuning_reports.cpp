#include "reports/tuning_reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "core/support/text.hpp"
#include "reports/cells.hpp"
#include "reports/format.hpp"
#include "reports/table.hpp"

namespace ppt {
namespace {

constexpr std::size_t kFastestListed = 10;

}  // namespace

std::string describe_variant(const std::vector<std::string>& names, const Variant& variant) {
  std::vector<std::string> parts(names.size());
  std::ranges::transform(
      names, variant.values, parts.begin(),
      [](const std::string& name, const std::string& value) { return name + '=' + value; });
  return fmt::format("{}", fmt::join(parts, " "));
}

std::string tuning_csv(const Tuning& tuning) {
  std::string text = fmt::format(
      "{},time_us,elapsed_us,energy_j,launches,bottleneck,occupancy,registers,shared_bytes,error\n",
      fmt::join(tuning.names, ","));
  for (const Variant& one : tuning.variants) {
    for (const std::string& value : one.values)
      text += (to_integer<std::int64_t>(value) ? value : csv_of_cells(text_cell(value))) + ',';
    const std::string elapsed = one.elapsed_us > 0 ? fmt::to_string(one.elapsed_us) : "";
    text += one.error.empty() ? fmt::format("{},{},{},{},{},{},{},{},\n", one.time_us, elapsed,
                                            one.energy_j, one.launches, kCauseNames[one.bottleneck],
                                            one.occupancy, one.registers, one.shared.value)
                              : ",,,,,,,," + csv_of_cells(text_cell(one.error)) + '\n';
  }
  return text;
}

std::string tuning_summary(const Tuning& tuning) {
  std::vector<Variant> timed;
  std::ranges::copy_if(tuning.variants, std::back_inserter(timed),
                       [](const Variant& one) { return one.error.empty(); });
  if (timed.empty()) return "";
  std::ranges::stable_sort(timed, {}, &Variant::cost_us);
  Table table;
  for (const std::string& name : tuning.names) table.add_column(name);
  for (const char* const title :
       {"kernels (us)", "in all (us)", "launches", "occupancy", "registers"})
    table.add_column(title);
  table.add_column("bottleneck", Table::Align::kLeft);
  for (const Variant& one : std::span(timed).first(std::min(timed.size(), kFastestListed))) {
    std::vector<std::string> row(one.values.size());
    std::ranges::transform(one.values, row.begin(), printable);
    row.insert(row.end(),
               {microseconds(one.time_us), one.elapsed_us > 0 ? microseconds(one.elapsed_us) : "-",
                with_commas(one.launches), whole_percent(one.occupancy),
                std::to_string(one.registers), std::string(kCauseNames[one.bottleneck])});
    table.add_row(std::move(row));
  }
  return fmt::format("{} of {} variants have a time\n\n{}\nThe fastest is {}\n",
                     with_commas(timed.size()), with_commas(tuning.variants.size()), table.text(),
                     printable(describe_variant(tuning.names, timed.front())));
}

}  // namespace ppt

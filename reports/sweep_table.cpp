#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/sweep/design_figures.hpp"
#include "core/support/text.hpp"
#include "reports/sweep_reports.hpp"

namespace ppt {
namespace {

std::vector<std::string> as_cells(std::vector<std::string> names) {
  for (std::string& name : names) name = text_cell(name);
  return names;
}

std::string json_list(const std::vector<std::string>& texts) {
  return fmt::format("[{}]", fmt::join(as_cells(texts), ", "));
}

/// A value with a unit is text as it was typed, and then a number for plotting.
std::string cells_of(const SweepKey& key, std::size_t choice) {
  const std::string& text = key.values[choice];
  if (key.amounts.empty()) return text.empty() ? "null" : text_cell(text);
  if (key.unit.empty()) return fmt::format("{}", key.amounts[choice]);
  return fmt::format("{}\t{}", text_cell(text), key.amounts[choice]);
}

void add_columns_of_design(const SweepSpace& space, std::vector<std::string>& columns) {
  columns.emplace_back("gpu");
  for (const SweepKey& key : space.keys) {
    columns.push_back(key.name);
    if (!key.unit.empty()) columns.push_back(key.name + "." + key.unit);
  }
}

/// Each cell ends with a tab.
std::string cells_of_design(const SweepSpace& space, std::size_t design) {
  std::string cells = text_cell(space.gpus[space.gpu_of(design)]) + '\t';
  for (std::size_t key = 0; key < space.keys.size(); ++key)
    cells += cells_of(space.keys[key], space.choice(design, key)) + '\t';
  return cells;
}

std::string json_object(const std::vector<std::string>& quoted_names, std::string_view cells) {
  std::string text = "{";
  for (const std::string& name : quoted_names) {
    text.append(name).append(": ").append(take_until(cells, '\t'));
    text += cells.empty() ? "}" : ", ";
  }
  return text;
}

std::string number_cell(double number) {
  return std::isfinite(number) ? fmt::format("{}", number) : "null";
}

std::vector<std::string> columns_of_designs(const SweepSpace& space) {
  std::vector<std::string> columns{"design"};
  add_columns_of_design(space, columns);
  columns.insert(columns.end(), space.derived_keys.begin(), space.derived_keys.end());
  for (const DesignColumn& column : kDesignColumns) columns.emplace_back(column.name);
  columns.emplace_back("on_front");
  for (const std::string& app : space.apps) columns.push_back("speedup." + app);
  return columns;
}

/// A design with no time cannot be said to meet a condition.
std::vector<std::string> rows_of_all_designs(const SweepSpace& space, const SweepTotals& totals) {
  const std::vector<DesignFigures> designs = figures_of(totals);
  const auto costs_of = [&](std::size_t design) {
    return std::tuple(designs[design].time_us, designs[design].energy_j, designs[design].area_mm2);
  };
  std::set<std::tuple<double, double, double>> front;
  for (const std::size_t design : front_of(designs)) front.insert(costs_of(design));
  std::vector<std::string> rows;
  for (std::size_t design = 0; design < designs.size(); ++design) {
    if (!space.conditions.empty() && std::isnan(designs[design].time_us)) continue;
    std::string& row =
        rows.emplace_back(fmt::format("{}\t{}", design + 1, cells_of_design(space, design)));
    for (std::size_t key = 0; key < space.derived_keys.size(); ++key) {
      const std::vector<std::string>& values = totals.derived_values[design];
      row += (values.empty() ? "null" : text_cell(values[key])) + '\t';
    }
    for (const DesignColumn& column : kDesignColumns)
      row += number_cell(designs[design].*column.figure) + '\t';
    row +=
        !std::isnan(designs[design].time_us) && front.contains(costs_of(design)) ? "true" : "false";
    for (std::size_t app = 0; app < space.apps.size(); ++app) {
      const double baseline_us = totals.baseline ? totals.baseline->time_us[app].front() : NAN;
      row += '\t' + number_cell(baseline_us / totals.time_us[app][design]);
    }
  }
  return rows;
}

}  // namespace

std::string designs_csv(const SweepSpace& space, const SweepTotals& totals) {
  std::vector<std::string> titles = columns_of_designs(space);
  for (std::string& title : titles) {
    if (title.starts_with("speedup."))
      title = csv_of_cells(text_cell(title));  // It has a user's text.
  }
  std::string text = fmt::format("{}\n", fmt::join(titles, ","));
  for (const std::string& row : rows_of_all_designs(space, totals))
    text += csv_of_cells(row) + '\n';
  return text;
}

std::string designs_json(const SweepSpace& space, const SweepTotals& totals) {
  const std::vector<std::string> names = as_cells(columns_of_designs(space));
  std::vector<std::string> rows = rows_of_all_designs(space, totals);
  for (std::string& row : rows) row = json_object(names, row);
  return fmt::format("[{}]", fmt::join(rows, ",\n "));
}

SweepTable::SweepTable(const SweepSpace& space) : space_(space), columns_{"point", "app"} {
  add_columns_of_design(space, columns_);
  columns_.emplace_back("error");
  columns_.insert(columns_.end(), kernel_columns().begin(), kernel_columns().end());
  quoted_columns_ = as_cells(columns_);
}

std::vector<std::string> SweepTable::rows_of(const SweepPoint& point) const {
  const std::string head =
      fmt::format("{}\t{}\t{}", space_.number_of(point.app, point.design),
                  text_cell(space_.apps[point.app]), cells_of_design(space_, point.design));
  std::vector<std::string> rows;
  for (const SweepRow& row : point.rows) {
    std::string& cells = rows.emplace_back(head);
    if (row.error.empty()) {
      cells.append("null\t").append(row.cells);
      continue;
    }
    cells += text_cell(row.error) + '\t' + (row.kernel ? std::to_string(*row.kernel) : "null");
    for (std::size_t i = 1; i < kernel_columns().size(); ++i) cells += "\tnull";
  }
  return rows;
}

std::string SweepTable::csv_head() const { return fmt::format("{}\n", fmt::join(columns_, ",")); }

std::string SweepTable::csv(const SweepPoint& point) const {
  std::string text;
  for (const std::string& row : rows_of(point)) text += csv_of_cells(row) + '\n';
  return text;
}

std::string SweepTable::json_head() const {
  std::vector<std::string> keys;
  keys.reserve(space_.keys.size());
  for (const SweepKey& key : space_.keys) keys.push_back(key.name);
  return fmt::format(
      "{{\n \"schema\": 1,\n \"granularity\": {},\n \"launch\": \"{}\",\n \"keys\": {},\n "
      "\"rows\": [",
      static_cast<int>(space_.granularity), name_of(space_.launch), json_list(keys));
}

std::string SweepTable::json(const SweepPoint& point) const {
  std::string text;
  for (const std::string& row : rows_of(point)) {
    const bool first = text.empty() && point.is_first;
    text += (first ? "\n  " : ",\n  ") + json_object(quoted_columns_, row);
  }
  return text;
}

std::string SweepTable::json_tail(const SweepTotals& totals) {
  return fmt::format("\n ],\n \"warnings\": {}\n}}\n", json_list(totals.warnings));
}

}  // namespace ppt

#pragma once

#include "core/sweep_results.hpp"
#include "reports/cells.hpp"

namespace ppt {

/// A sweep's rows as CSV and as JSON, a point at a time. Their `cells` are from `kernel_cells`.
class SweepTable {
 public:
  explicit SweepTable(const SweepSpace& space);

  [[nodiscard]] std::string csv_head() const;
  [[nodiscard]] std::string csv(const SweepPoint& point) const;

  [[nodiscard]] std::string json_head() const;
  [[nodiscard]] std::string json(const SweepPoint& point) const;
  [[nodiscard]] static std::string json_tail(const SweepTotals& totals);

 private:
  [[nodiscard]] std::vector<std::string> rows_of(const SweepPoint& point) const;

  const SweepSpace& space_;
  std::vector<std::string> columns_;
  std::vector<std::string> quoted_columns_;
};

/// A row for each design that meets the conditions.
std::string designs_csv(const SweepSpace& space, const SweepTotals& totals);
/// The same rows, as a list of objects.
std::string designs_json(const SweepSpace& space, const SweepTotals& totals);

/// For the terminal: the best designs, and each key's effect.
std::string sweep_summary(const SweepSpace& space, const SweepTotals& totals);

/// The summary as a page that needs no network, with fronts, cycle stacks, curves and heat maps.
std::string sweep_page(const SweepSpace& space, const SweepTotals& totals);

struct FigureFile {
  std::string name;
  std::string svg;
};
/// The page's fronts and cycle stacks, each as a file that stands by itself.
std::vector<FigureFile> sweep_figure_files(const SweepSpace& space, const SweepTotals& totals);
/// All the names that those may have.
std::vector<std::string> names_of_figure_files(std::size_t apps);
/// Whether some sweep's figure may have this name, and whether ppt drew this one.
bool is_name_of_figure(const std::string& name);
bool is_own_figure(std::string_view svg);

}  // namespace ppt

#include "engine/sweep/conditions.hpp"

#include <algorithm>

#include "core/hardware/die_area.hpp"
#include "core/support/text.hpp"
#include "engine/sweep/formulas.hpp"

namespace ppt {
namespace {

/// A figure has its unit under its short name, and is a bare number under that of its column.
const DesignColumn* column_named(const std::string& name) {
  const auto* const column = std::ranges::find_if(kDesignColumns, [&](const DesignColumn& one) {
    return one.name == name || one.short_name == name;
  });
  return column == kDesignColumns.end() ? nullptr : column;
}

bool is_predicted(const std::string& name) {
  const DesignColumn* const column = column_named(name);
  return column != nullptr && column->figure != &DesignFigures::area_mm2;
}

bool is_relative(const std::string& name) {
  const DesignColumn* const column = column_named(name);
  return column != nullptr && column->unit.empty();
}

Quantity value_named(const std::string& name, const Gpu& gpu, const DesignFigures& figures) {
  const DesignColumn* const column = column_named(name);
  if (column == nullptr) return value_of_key(gpu, name);
  const double number = figures.*column->figure;
  return name == column->name ? Quantity{number, {}} : in_unit(number, column->unit);
}

}  // namespace

Conditions::Conditions(const std::vector<Setting>& texts) {
  for (const Setting& text : texts) {
    std::optional<Expression> expression = Expression::parse(text.text);
    if (!expression || !expression->is_condition())
      throw Error(text.place, "found " + quote(text.text) +
                                  ", expected a comparison such as 'area <= 800 mm2'; in a plan's "
                                  "list, one with a comma needs quotes");
    const bool on_results = std::ranges::any_of(expression->names(), is_predicted);
    (on_results ? on_results_ : on_hardware_).push_back({text, std::move(*expression)});
  }
}

void Conditions::check(const Gpu& gpu) const {
  DesignFigures any;
  double number = 1;  // They differ, so that no difference of two is zero.
  for (const DesignColumn& column : kDesignColumns) any.*column.figure = number *= 1.37;
  for (const auto* const conditions : {&on_hardware_, &on_results_})
    excess_in(*conditions, gpu, any);
}

bool Conditions::need_baseline() const {
  return std::ranges::any_of(on_results_, [](const Condition& condition) {
    return std::ranges::any_of(condition.expression.names(), is_relative);
  });
}

double Conditions::excess_of(const Gpu& gpu) const {
  return on_hardware_.empty() ? 0
                              : excess_in(on_hardware_, gpu, {.area_mm2 = die_area(gpu).total()});
}

double Conditions::excess_of(const Gpu& gpu, const DesignFigures& figures) const {
  return excess_in(on_results_, gpu, figures);
}

double Conditions::excess_in(const std::vector<Condition>& conditions, const Gpu& gpu,
                             const DesignFigures& figures) {
  const Expression::Scope scope{
      [&](const std::string& name) { return value_named(name, gpu, figures); }, gpu.clock};
  double sum = 0;
  for (const auto& [text, expression] : conditions) {
    try {
      sum += expression.value(scope).number;
    } catch (const Error& error) {
      throw Error(text.place, quote(text.text) + ": " + error.what());
    }
  }
  return sum;
}

}  // namespace ppt

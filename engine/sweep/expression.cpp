#include "engine/sweep/expression.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace ppt {
namespace {

using Operation = Expression::Operation;
using enum Expression::Operation;

/// A difference of less than this share is left over from converting units.
constexpr double kRounding = 1e-12;

struct Operand {
  Quantity quantity;
  bool is_condition = false;
};

Quantity of_one(Operation operation, Quantity a) {
  if (operation == kNegate) return {-a.number, a.dimension};
  if (a.dimension != Dimension{})
    throw Error("only a number with no unit can be rounded; divide by the unit first");
  const double slack = std::abs(a.number) * kRounding;
  if (operation == kFloor) return {std::floor(a.number + slack), {}};
  return {operation == kCeil ? std::ceil(a.number - slack) : std::round(a.number), {}};
}

double distance_from_holding(Operation relation, double a, double b) {
  const double gap = ratio(std::abs(a - b), std::max(std::abs(a), std::abs(b)));
  const bool are_equal = gap <= kRounding;
  const bool allows_equal = relation == kAtMost || relation == kAtLeast || relation == kEqual;
  const bool allows_less = relation == kLess || relation == kAtMost || relation == kUnequal;
  const bool allows_more = relation == kMore || relation == kAtLeast || relation == kUnequal;
  if (are_equal) return allows_equal ? 0 : kRounding;
  const bool holds = a < b ? allows_less : allows_more;
  return holds ? 0 : gap;
}

Quantity of_two(Operation operation, const Quantity& a, const Quantity& b, Hertz clock) {
  if (operation == kMultiply) return a * b;
  if (operation == kDivide) return a / b;
  const double other = converted(b, a, clock);
  switch (operation) {
    case kAnd:
    case kAdd: return {a.number + other, a.dimension};
    case kSubtract: return {a.number - other, a.dimension};
    case kOr:
    case kMin: return {std::min(a.number, other), a.dimension};
    case kMax: return {std::max(a.number, other), a.dimension};
    default: return {distance_from_holding(operation, a.number, other), {}};
  }
}

}  // namespace

std::vector<std::string> Expression::names() const {
  std::vector<std::string> names;
  for (const Step& step : steps_) {
    if (step.operation == kName) names.push_back(step.name);
  }
  return names;
}

Quantity Expression::value(const Scope& scope) const {
  std::vector<Operand> stack;
  const auto take = [&](Operation operation) {
    const Operand top = stack.back();
    stack.pop_back();
    if (top.is_condition != (operation >= kAnd))
      throw Error("'and' and 'or' join comparisons, and nothing else does");
    return top.quantity;
  };
  for (const auto& [operation, number, name] : steps_) {
    Quantity result = operation == kName ? scope.value_of(name) : number;
    if (operation >= kAdd) {
      const Quantity second = take(operation);
      result = of_two(operation, take(operation), second, scope.clock);
    } else if (operation >= kNegate) {
      result = of_one(operation, take(operation));
    }
    if (!std::isfinite(result.number)) throw Error("it divides by zero, or is too large");
    stack.push_back({result, operation >= kLess});
  }
  return stack.back().quantity;
}

}  // namespace ppt

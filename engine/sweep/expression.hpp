#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engine/sweep/dimensions.hpp"

namespace ppt {

/// Arithmetic on names and on numbers with units, or a condition on such. It can do nothing else.
class Expression {
 public:
  enum class Operation : std::uint8_t {
    kNumber,
    kName,
    kNegate,
    kFloor,
    kCeil,
    kRound,  // these take one operand, and the rest two
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kMin,
    kMax,
    kLess,
    kAtMost,
    kMore,
    kAtLeast,
    kEqual,
    kUnequal,
    kAnd,
    kOr,
  };
  struct Step {
    Operation operation = Operation::kNumber;
    Quantity number;
    std::string name;
  };

  struct Scope {
    std::function<Quantity(const std::string&)> value_of;  ///< throws for an unknown name
    Hertz clock;
  };

  /// Empty if the text is no expression. Letter case does not matter.
  static std::optional<Expression> parse(std::string_view text);

  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] bool is_condition() const { return steps_.back().operation >= Operation::kLess; }
  [[nodiscard]] bool is_lone_term() const { return steps_.size() == 1; }

  /// A condition's value says how far it is from holding: 0 if it holds, and about 0.1 for a budget
  /// that is passed by a tenth. Throws where units do not fit.
  [[nodiscard]] Quantity value(const Scope& scope) const;

 private:
  explicit Expression(std::vector<Step> steps) : steps_(std::move(steps)) {}

  std::vector<Step> steps_;  // each operation follows its operands
};

}  // namespace ppt

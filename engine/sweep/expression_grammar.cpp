// The text of an expression, as a grammar of Boost.Spirit.

#include <boost/spirit/home/x3.hpp>

#include "core/support/limits.hpp"
#include "core/support/text.hpp"
#include "engine/sweep/expression.hpp"

namespace ppt {
namespace {

namespace x3 = boost::spirit::x3;
using Operation = Expression::Operation;
using enum Expression::Operation;

/// This also bounds how deep the parser recurses.
constexpr Limit kLength{1'000, "letters in an expression"};

struct StepsTag;

auto emit(Operation operation) {
  return [operation](auto& context) {
    x3::get<StepsTag>(context).get().push_back({operation, {}, {}});
  };
}

const auto kEmitName = [](auto& context) {
  const auto& letters = x3::_attr(context);
  x3::get<StepsTag>(context).get().push_back({kName, {}, {letters.begin(), letters.end()}});
};
const auto kEmitNumber = [](auto& context) {
  x3::get<StepsTag>(context).get().push_back({kNumber, {x3::_attr(context), {}}, {}});
};
const auto kApplyUnit = [](auto& context) {
  Quantity& number = x3::get<StepsTag>(context).get().back().number;
  number = number * x3::_attr(context);
};

x3::symbols<Quantity> unit_symbols() {
  x3::symbols<Quantity> symbols;  // NOLINT(misc-const-correctness): `add` changes it
  for (const NamedUnit& unit : named_units()) symbols.add(lower_case(unit.name), unit.size);
  return symbols;
}

/// Appends the steps of `text` as the parser meets them. A rule that fails half way leaves text
/// that no other rule takes, so steps that it has appended are never used.
bool parse_steps(const std::string& text, std::vector<Expression::Step>& steps) {
  using x3::lit;
  const auto letter = x3::char_("a-z0-9_.");
  const auto word = [&](const char* spelling) { return x3::lexeme[lit(spelling) >> !letter]; };
  const x3::rule<struct WholeTag> whole;
  const x3::rule<struct FactorTag> factor;

  const auto of_one = [&](const char* name, Operation operation) {
    return (lit(name) >> '(' >> whole >> ')')[emit(operation)];
  };
  const auto of_two = [&](const char* name, Operation operation) {
    return (lit(name) >> '(' >> whole >> ',' >> whole >> ')')[emit(operation)];
  };
  const auto name = x3::raw[x3::lexeme[x3::char_("a-z") >> *letter]][kEmitName];
  const auto number =
      x3::double_[kEmitNumber] >> -x3::lexeme[unit_symbols() >> !letter][kApplyUnit];
  const auto factors = factor = (lit('-') >> factor)[emit(kNegate)] | (lit('(') >> whole >> ')') |
                                of_one("floor", kFloor) | of_one("ceil", kCeil) |
                                of_one("round", kRound) | of_two("min", kMin) |
                                of_two("max", kMax) | name | number;

  const auto product = x3::rule<struct ProductTag>{} =
      factors >> *((lit('*') >> factors)[emit(kMultiply)] | (lit('/') >> factors)[emit(kDivide)]);
  const auto sum = x3::rule<struct SumTag>{} =
      product >> *((lit('+') >> product)[emit(kAdd)] | (lit('-') >> product)[emit(kSubtract)]);
  const auto relation = [&](const char* sign, Operation operation) {
    return (lit(sign) >> sum)[emit(operation)];
  };
  const auto comparison = x3::rule<struct ComparisonTag>{} =
      sum >> -(relation("<=", kAtMost) | relation(">=", kAtLeast) | relation("<", kLess) |
               relation(">", kMore) | relation("==", kEqual) | relation("!=", kUnequal));
  const auto all = comparison >> *((word("and") | "&&") >> comparison)[emit(kAnd)];
  const auto any = whole = all >> *((word("or") | "||") >> all)[emit(kOr)];

  auto first = text.begin();
  return x3::phrase_parse(first, text.end(), x3::with<StepsTag>(std::ref(steps))[any] >> x3::eoi,
                          x3::char_(" \t\r\n"));
}

}  // namespace

std::optional<Expression> Expression::parse(std::string_view text) {
  kLength.check(text.size());
  // These may be bits, and would be bytes once their case is gone.
  if (text.find("Gb/s") != std::string_view::npos || text.find("Tb/s") != std::string_view::npos)
    return std::nullopt;
  std::vector<Step> steps;
  if (!parse_steps(lower_case(text), steps)) return std::nullopt;
  return Expression(std::move(steps));
}

}  // namespace ppt

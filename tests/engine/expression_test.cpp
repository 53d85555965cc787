#include "engine/sweep/expression.hpp"

#include <rapidcheck.h>

#include "engine/sweep/formulas.hpp"
#include "engine/sweep/search.hpp"
#include "tests/support/check.hpp"

namespace ppt::test {
namespace {

/// On a V100 of 80 SMs at 1 GHz, with 6 MiB of L2.
Quantity value_of(const std::string& text) {
  static const Gpu kGpu = load_gpu("V100", {"clock=1 GHz"});
  const std::optional<Expression> expression = Expression::parse(text);
  if (!expression) throw Error("no expression");
  return expression->value(
      {[](const std::string& key) { return value_of_key(kGpu, key); }, kGpu.clock});
}

TEST_CASE("Arithmetic binds as usual, and carries its units") {
  const auto [text, result] = GENERATE(table<std::string, std::string>({
      {"1 + 2 * 3", "7"},
      {"8 - 4 - 2", "2"},
      {"8/4/2", "1"},
      {"-(1 + 2) * -2", "6"},
      {"SMs * 35 B/cycle", "2800 B/cycle"},
      {"l2.size/sms*10", "786432 B"},
      {"sms * 2 B/cycle * clock", "160 GB/s"},
      {"100 cycles + 1us", "1100 cycles"},
      {"min(sms, 3) + max(1, 2)", "5"},
      {"floor(0.3 / 0.1) + ceil(2.5) + round(1.4)", "7"},
      {"2 J / 4 ms", "500 W"},
  }));
  CHECK(text_of(value_of(text)) == result);
}

TEST_CASE("A condition's value is how far it is from holding") {
  const auto [text, distance] = GENERATE(table<std::string, double>({
      {"sms <= 80", 0},
      {"sms <= 60", 0.25},
      {"sms > 100", 0.2},
      {"l2.size == 6144 KB", 0},
      {"100 B/cycle >= 0.1 TB/s", 0},
      {"sms <= 60 and sms >= 100", 0.45},
      {"sms <= 60 || sms >= 100", 0.2},
      {"sms == 80 or sms < 1 and sms > 99", 0},
  }));
  CHECK(value_of(text).number == Approx(distance));
  CHECK(value_of("sms < 80").number > 0);
  CHECK(value_of("sms != 80").number > 0);
}

TEST_CASE("An expression that means nothing says why") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"smss * 2", "did you mean 'sms'"},
      {"l2.size <= 800 W", "found an amount in W, expected an amount in B"},
      {"clock < 2", "found a number with no unit, expected an amount in MHz"},
      {"sm.scheduler * 2", "no amount"},
      {"sms / 0", "divides by zero"},
      {"floor(l2.size)", "divide by the unit"},
      {"sms and sms < 3", "join comparisons"},
      {"(sms < 3) * 2", "join comparisons"},
      {"1 < sms < 3", "no expression"},
      {"sms +", "no expression"},
      {"3 Gb/s", "no expression"},
      {"system('true')", "no expression"},
      {std::string(1001, '('), "limit of 1,000"},
      {std::string(1000, '('), "no expression"},
  }));
  CHECK_THROWS_WITH(value_of(text), mentions(message));
}

TEST_CASE("The front holds exactly the designs that no other matches in all three costs") {
  CHECK(rc::check([](const std::vector<std::array<std::uint8_t, 3>>& costs) {
    std::set<std::array<int, 3>> distinct;
    for (const auto& cost : costs) distinct.insert({cost[0] % 5, cost[1] % 5, cost[2] % 5});
    std::vector<DesignFigures> designs;
    std::set<std::size_t> expected;
    for (const auto& own : distinct) {
      const auto matches = [&](const auto& other) {
        return std::ranges::equal(other, own, std::less_equal{});
      };
      if (std::ranges::count_if(distinct, matches) == 1) expected.insert(designs.size());
      designs.push_back(
          {.time_us = 1.0 * own[0], .energy_j = 1.0 * own[1], .area_mm2 = 1.0 * own[2]});
    }
    const std::vector<std::size_t> front = front_of(designs);
    RC_ASSERT(std::set(front.begin(), front.end()) == expected);
  }));
}

TEST_CASE("A search of 2% of a grid finds the best way to share out a budget") {
  // Time is the sum of 1 / x, 4 / x, ... 25 / x. With 30 to share, 2, 4, ... 10 are best, at 7.5.
  const auto figures_of = [](const Search::Cell& cell) {
    DesignFigures figures{.time_us = 0, .area_mm2 = 0};
    for (std::uint32_t axis = 1; axis <= cell.size(); ++axis) {
      figures.time_us += axis * axis / (cell[axis - 1] + 1.0);
      figures.area_mm2 += cell[axis - 1] + 1;
    }
    figures.energy_j = figures.time_us * figures.area_mm2;
    return figures;
  };
  const std::uint64_t seed = GENERATE(1U, 2U, 3U, 4U, 5U);
  const bool is_known_before = GENERATE(true, false);
  Search search(std::vector<Search::Axis>(5, {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, true}), 2000, seed,
                [&](const Search::Cell& cell) {
                  return is_known_before ? std::max(figures_of(cell).area_mm2 - 30, 0.0) : 0;
                });
  std::vector<DesignFigures> results;
  std::vector<double> excess;
  std::set<Search::Cell> cells;
  for (auto round = search.next_round({}, {}); !round.empty();
       round = search.next_round(results, excess)) {
    for (const Search::Cell& cell : round) {
      cells.insert(cell);
      excess.push_back(std::max(figures_of(cell).area_mm2 - 30, 0.0));
      results.push_back(excess.back() > 0 ? DesignFigures{} : figures_of(cell));
    }
  }
  CHECK((cells.size() == 2000 && results.size() == 2000));
  CHECK(results[fastest_designs(results, 1).at(0)].time_us == within(0.02, 7.5));
}

}  // namespace
}  // namespace ppt::test

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/support/thread_pool.hpp"
#include "engine/sweep/dispatcher.hpp"
#include "engine/sweep/tasks.hpp"
#include "engine/sweep/values.hpp"
#include "engine/sweep/warnings.hpp"
#include "reports/reports.hpp"
#include "reports/sweep_analysis.hpp"
#include "tests/support/apps.hpp"
#include "tests/support/check.hpp"
#include "trace/formats/kept_traces.hpp"
#include "trace/trace.hpp"

namespace ppt::test {
namespace {

Lines expanded(const std::string& list) { return expand_values({"key", list, "here"}); }

TEST_CASE("A range includes its last value, and is in the first unit that it names") {
  CHECK(expanded("64:88:8, 100") == Lines{"64", "72", "80", "88", "100"});
  CHECK(expanded("0.1:0.3:0.1") == Lines{"0.1", "0.2", "0.3"});
  CHECK(expanded("20:65:20 MiB") == Lines{"20 MiB", "40 MiB", "60 MiB"});
  CHECK(expanded("1GHz:1.5GHz:250MHz") == Lines{"1GHz", "1.25GHz", "1.5GHz"});
  CHECK(expanded("512KiB:2MiB:x2") == Lines{"512KiB", "1024KiB", "2048KiB"});
  CHECK(expanded("[0 KiB, 8 KiB],[0 KiB]") == Lines{"[0 KiB, 8 KiB]", "[0 KiB]"});
  CHECK_THROWS_WITH(expanded("10ns:90cycles:10ns"), mentions("units of one kind"));
  CHECK_THROWS_WITH(expanded("0:8:x2"), mentions("rises"));
}

TEST_CASE("Kept traces are opened once, and give each pass what a single one sees") {
  Folder folder;
  // Only a later block has this opcode, so a pass with few SMs must not be told of it.
  const std::string late = GENERATE("FMUL R0 < R1", "FROB R0 < R1");
  write_accelsim(folder, {{.blocks = 9, .warps = 2, .code = [&](std::uint64_t block, unsigned) {
                             return Lines{access("LDG.E R2 < R2", kHeap + (block % 3 * 4096)),
                                          op(block == 5 ? late : "FADD R0 < R2")};
                           }}});
  const App app = open_app(folder.path());
  App counted = app;
  int opened = 0;
  counted.kernels[0].open = [&](ThreadPool& pool) { return ++opened, app.kernels[0].open(pool); };
  const bool whole = GENERATE(true, false);
  const App kept = keep_traces(counted, whole ? Reading::kEveryBlock : Reading::kSamples);
  const PredictOptions options{whole ? Granularity::kEveryBlock : Granularity::kBlockPerSm};
  for (const char* sms : {"sms=8", "sms=2", "sms=3"}) {
    const Gpu gpu = load_gpu("V100", {sms});
    CHECK(json_report(predict(kept, gpu, options)) == json_report(predict(app, gpu, options)));
  }
  CHECK(opened == (whole || late.starts_with("FMUL") ? 1 : 2));
  if (!whole) return;
  folder.write("kernel-1.traceg", "");  // so that reading it again would fail
  CHECK(only(predict(kept, load_gpu("A100"), options)).warp_instructions == 9UL * 2 * 2);
}

/// A team on a simulated clock. A batch ends after 0.1 s, as a real one does.
struct Simulation {
  std::size_t units = 0;
  std::size_t groups = 0;   // of a unit
  std::size_t designs = 0;  // of a group
  double profile_s = 0;
  double timing_s = 0;

  std::size_t profiles = 0;
  std::size_t decodes = 0;
  std::size_t batches = 0;

  /// The time that it takes, over that of one member.
  double run(std::size_t members) {
    std::vector<Dispatcher::Task> tasks(units * groups * designs);
    std::iota(tasks.begin(), tasks.end(), 0);
    Dispatcher dispatcher(tasks,
                          {[&](std::size_t task) { return task / designs / groups; },
                           [&](std::size_t task) { return task / designs; }},
                          members);
    std::vector<std::size_t> held(members, SIZE_MAX - (2 * designs * groups));
    std::vector<std::size_t> idle(members);
    std::iota(idle.begin(), idle.end(), 0);
    std::multimap<double, std::tuple<std::size_t, std::size_t, double>> under_way;
    std::vector<Dispatcher::Task> done;
    for (double now = 0;;) {
      for (; !idle.empty(); idle.pop_back(), ++batches) {
        const auto batch = dispatcher.lend(idle.back());
        if (batch.empty()) break;
        double seconds = 0;
        std::size_t count = 0;
        while (count < batch.size() && seconds < 0.1)
          seconds += work(batch[count++], held[idle.back()]);
        under_way.emplace(now + seconds, std::tuple(idle.back(), count, seconds));
      }
      if (under_way.empty()) {
        std::ranges::sort(done);
        CHECK(done == tasks);
        return now / (static_cast<double>(units * groups) *
                      (profile_s + (static_cast<double>(designs) * timing_s)));
      }
      const auto next = under_way.extract(under_way.begin());
      const auto [member, count, seconds] = next.mapped();
      now = next.key();
      std::ranges::copy(dispatcher.settle(member, count, seconds), std::back_inserter(done));
      idle.push_back(member);
    }
  }

  double work(std::size_t task, std::size_t& previous) {
    const bool fresh = task / designs != previous / designs;
    profiles += fresh ? 1 : 0;
    decodes += task / designs / groups != previous / designs / groups ? 1 : 0;
    previous = task;
    return timing_s + (fresh ? profile_s : 0);
  }
};

TEST_CASE("A journal's record with no row, or fewer than it claims, is refused") {
  CHECK_THROWS_WITH(TaskResult::decode(TaskResult{}.encode()), mentions("damaged"));
  CHECK_THROWS_WITH(TaskResult::decode("\xff\xff\xff\x7f"), mentions("damaged"));
}

TEST_CASE("Costly profiles are made once, and each on a member of its own") {
  Simulation team{1, 4, 24, 10, 0.001};
  CHECK(team.run(GENERATE(4U, 256U)) == Approx(0.25));
  CHECK(team.profiles == 4);
}

TEST_CASE("The timings of one profile spread over a team once they outweigh it") {
  Simulation team{1, 1, 100'000, 0.2, 0.01};
  CHECK(team.run(64) < 1.25 / 64);
}

TEST_CASE("Tiny tasks travel in batches, and a member stays with its trace") {
  Simulation team{20, 2000, 1, 0.001, 0.0001};
  CHECK(team.run(8) < 1.05 / 8);
  CHECK(team.batches < 40'000 / 20);
  CHECK(team.decodes < 2 * team.units);
}

TEST_CASE("Scattered numbers are listed up to a limit, and then counted") {
  NumberRuns points;
  for (const std::size_t number : {1U, 2U, 2U, 3U, 7U}) points.add(number);
  CHECK(points.text("point") == "points 1-3, 7");
  for (std::size_t number = 10; number < 40; number += 2) points.add(number);
  CHECK(points.text("point") == "points 1-3, 7, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28 and 5 more");
}

TEST_CASE(
    "An impossible design biases no effect, and the front holds the designs that none beats") {
  // Time is 12 over the SMs over the clock in GHz, and the fastest design is impossible.
  const SweepSpace space{{"app"},
                         {"gpu"},
                         {{"sms", {"3", "1"}, {3, 1}, ""}, {"clock", {"1", "2"}, {1, 2}, "mhz"}},
                         {0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1, 1}};
  const std::vector<double> times{4, NAN, 12, 6};
  const std::vector<Factor> factors = factors_of(space);
  const std::vector<FactorEffect> effects = effects_in(SweepFit(times, factors));
  CHECK(effects.at(0).time.at(1) == Approx(1.0 / 3).epsilon(1e-3));
  CHECK(effects.at(1).speed_up() == Approx(2).epsilon(1e-3));
  CHECK(pareto_front({2, 3, 1, 2}, times) == std::vector<std::size_t>{2, 0});
}

}  // namespace
}  // namespace ppt::test

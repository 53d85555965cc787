#include "engine/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/support/text.hpp"
#include "engine/packing.hpp"
#include "engine/sweep/study.hpp"
#include "engine/sweep/teamwork.hpp"
#include "engine/together.hpp"

namespace ppt {
namespace {

using OnProgress = std::function<void(double)>;

/// The plan's applications on its baseline alone, which is otherwise its first GPU. No key that the
/// plan sets or varies applies to it.
Plan plan_of_baseline(const Plan& plan) {
  Plan::BaseGpu gpu = plan.baseline.value_or(plan.gpus.front());
  const auto named = std::ranges::find_if(plan.gpus, [&](const Plan::BaseGpu& one) {
    return lower_case(one.label) == lower_case(gpu.label);
  });
  if (named != plan.gpus.end() && gpu.changes.empty()) gpu = *named;
  Plan alone;
  alone.apps = plan.apps;
  alone.gpus = {gpu};
  alone.options = plan.options;
  alone.isa = plan.isa;
  return alone;
}

void add(const SweepTraffic& more, SweepTraffic& sum) {
  sum.batches += more.batches;
  sum.bytes += more.bytes;
  sum.work_s += more.work_s;
  sum.leader_s += more.leader_s;
}

}  // namespace

struct Sweep::State {
  State(Plan of, Render with) : plan(std::move(of)), render(std::move(with)), tasks(plan) {}

  /// The same on all members of a team that see the same inputs.
  [[nodiscard]] std::string description() const {
    return fmt::format("{} {} {}", tasks.designs.fingerprint(), tasks.size(),
                       fingerprint_of_baseline());
  }
  [[nodiscard]] std::uint64_t fingerprint_of_baseline() const {
    return baseline ? baseline->state_->tasks.designs.fingerprint() : 0;
  }

  SweepTraffic predict(SweepWorker& worker, Team& team, const OnProgress& on_progress) {
    const SweepTraffic traffic =
        do_tasks_left(tasks, store ? &*store : nullptr, worker, team, on_progress);
    if (study) study->catch_up();
    return traffic;
  }

  SweepTraffic search(SweepWorker& worker, Team& team, const OnProgress& on_progress) {
    Designs& designs = tasks.designs;
    Search search = designs.start_search();
    SweepTraffic traffic;
    while (true) {
      std::vector<Search::Cell> round;
      together(team, [&] {
        if (study) round = search.next_round(study->figures(), study->excess());
      });
      round = unpacked<std::vector<Search::Cell>>(team.share(packed(round)));
      if (round.empty()) return traffic;
      const auto before = static_cast<double>(designs.space().designs());
      const OnProgress of_round = [&](double share) {
        if (on_progress)
          on_progress(
              ratio(before + (share * static_cast<double>(round.size())), designs.capacity()));
      };
      designs.add(round);
      together(team, [&] { add(predict(worker, team, of_round), traffic); });
    }
  }

  Plan plan;
  Render render;
  SweepTasks tasks;
  std::unique_ptr<Sweep> baseline;
  std::optional<SweepStore> store;  // Only the leader has this and the study.
  std::optional<Study> study;
};

SweepSpace space_of(const Plan& plan) {
  const Designs designs(plan);
  if (plan.baseline) const Designs checked(plan_of_baseline(plan));
  return designs.space();
}

// The baseline's plan has no baseline of its own. NOLINTBEGIN(misc-no-recursion)
Sweep::Sweep(const Plan& plan, Render render)
    : state_(std::make_unique<State>(plan, std::move(render))) {
  if (plan.baseline || state_->tasks.designs.conditions().need_baseline())
    state_->baseline = std::make_unique<Sweep>(plan_of_baseline(plan), state_->render);
}

SweepTraffic Sweep::run(Team& team, const OnProgress& on_progress) {
  State& state = *state_;
  const bool agrees = team.share(state.description()) == state.description();
  together(team, [&] {
    if (!agrees) throw Error("the ranks see different plans, GPUs or traces");
    if (team.leads())
      state.study.emplace(state.tasks,
                          state.store ? *state.store : state.store.emplace(state.tasks));
  });
  if (state.baseline) {
    together(team, [&] {
      state.baseline->run(team);
      if (state.study)
        state.study->set_baseline(state.baseline->space(),
                                  state.baseline->read([](const SweepPoint&) {}));
    });
  }
  SweepWorker worker(state.tasks, state.render);
  return space().searched ? state.search(worker, team, on_progress)
                          : state.predict(worker, team, on_progress);
}
// NOLINTEND(misc-no-recursion)

Sweep::~Sweep() = default;

const SweepSpace& Sweep::space() const { return state_->tasks.designs.space(); }

SweepSize Sweep::size() const {
  SweepSize size{.rows = state_->tasks.rows};
  for (const KernelSet& unit : state_->tasks.units) {
    size.profiles += unit.kernels.kernels.size() * state_->tasks.designs.groups();
  }
  return size;
}

Sweep::Found Sweep::open_journal(const std::filesystem::path& file,
                                 const std::filesystem::path& program) {
  return state_->store
      .emplace(state_->tasks, state_->plan, file, program, state_->fingerprint_of_baseline())
      .found();
}

SweepTotals Sweep::read(const std::function<void(const SweepPoint&)>& on_point) const {
  return state_->study.value().read(on_point);
}

void Sweep::remove_journal() const { state_->store.value().remove(); }

}  // namespace ppt

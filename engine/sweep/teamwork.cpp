#include "engine/sweep/teamwork.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "engine/kernel_steps.hpp"
#include "engine/packing.hpp"
#include "engine/sweep/dispatcher.hpp"

namespace ppt {
namespace {

/// A member reports back after this long. That bounds the work that a kill can lose, and paces the
/// messages.
constexpr double kBatchSeconds = 0.1;

using Task = Dispatcher::Task;

/// What the leader sends a member of the team.
struct Order {
  std::string profiles;  ///< packed; empty unless the leader has those that the tasks need
  std::vector<Task> tasks;
};

/// What the member sends back.
struct Answer {
  std::string failure;  ///< empty unless the sweep must end
  double seconds = 0;
  std::vector<std::string> results;  ///< for as many of the order's first tasks as time allowed
};

Answer carry_out(const std::string& packed_order, SweepWorker& worker) {
  const Stopwatch watch;
  Answer answer;
  try {
    const auto order = unpacked<Order>(packed_order);
    if (!order.profiles.empty()) worker.adopt(order.tasks.front(), unpack_profiles(order.profiles));
    do {
      std::ranges::move(worker.work(std::span(order.tasks).subspan(answer.results.size())),
                        std::back_inserter(answer.results));
    } while (answer.results.size() < order.tasks.size() && watch.seconds() < kBatchSeconds);
  } catch (const std::exception& error) {
    answer.failure = error.what();
  }
  answer.seconds = watch.seconds();
  return answer;
}

/// The tasks that are not done yet. The costliest units go first, so that none is left for the end.
std::vector<Task> tasks_left(const SweepTasks& tasks, const SweepStore& store) {
  std::vector<std::size_t> units(tasks.units.size());
  std::iota(units.begin(), units.end(), 0);
  std::ranges::stable_sort(units, std::greater{},
                           [&](std::size_t u) { return tasks.units[u].cost; });
  std::vector<Task> left;
  for (const std::size_t unit : units) {
    const std::size_t end = tasks.task(unit, tasks.designs.space().designs());
    for (std::size_t task = tasks.task(unit, 0); task < end; ++task) {
      if (!store.has(task)) left.push_back(static_cast<Task>(task));
    }
  }
  return left;
}

/// Under `--launch stream` an application is one unit, so a few long ones would leave a team idle.
/// The whole team then makes their profiles first, kernel by kernel. Returns one task of each such
/// group.
std::vector<Task> groups_to_share(const SweepTasks& tasks, const std::vector<Task>& left,
                                  std::size_t members) {
  std::map<std::size_t, Task> first_of_group;
  for (const Task task : left) {
    first_of_group.try_emplace(tasks.group_of(task), task);
    if (2 * first_of_group.size() > members) return {};
  }
  std::vector<Task> shared;
  for (const auto& [group, task] : first_of_group) {
    if (tasks.units[tasks.unit_of(task)].kernels.kernels.size() >= 2 * first_of_group.size())
      shared.push_back(task);
  }
  return shared;
}

/// The GPU of the first possible design in the task's group, from the task's own design on.
std::optional<Gpu> gpu_of_group(const SweepTasks& tasks, std::size_t task) {
  for (const std::size_t group = tasks.group_of(task); tasks.group_of(task) == group; ++task) {
    try {
      return tasks.gpu_of(task);
    } catch (const Error&) {
      continue;
    }
  }
  return std::nullopt;
}

/// Returns the packed profiles of each group. Only the leader's have contents.
std::map<std::size_t, std::string> profile_together(const SweepTasks& tasks,
                                                    const std::vector<Task>& shared, Team& team) {
  std::map<std::size_t, std::string> profiles;
  for (const Task task : shared) {
    const App& kernels = tasks.units[tasks.unit_of(task)].kernels;
    if (const std::optional<Gpu> gpu = gpu_of_group(tasks, task))
      profiles[tasks.group_of(task)] = pack(profile_app(kernels, *gpu, tasks.options, team));
  }
  return profiles;
}

/// The leader's side of a run.
class Leader {
 public:
  Leader(const SweepTasks& tasks, SweepStore& store, std::vector<Task> left, std::size_t members,
         std::map<std::size_t, std::string> profiles,
         const std::function<void(double)>& on_progress)
      : tasks_(tasks),
        store_(store),
        total_weight_(weight_of(left)),
        dispatcher_(std::move(left),
                    {[&tasks](Task task) { return tasks.unit_of(task); },
                     [&tasks](Task task) { return tasks.group_of(task); }},
                    members),
        profiles_(std::move(profiles)),
        sent_(members, SIZE_MAX),
        on_progress_(on_progress) {}

  std::optional<std::string> order_for(std::size_t member) {
    const Stopwatch watch;
    const std::span<const Task> batch =
        failure_ ? std::span<const Task>{} : dispatcher_.lend(member);
    if (batch.empty()) return std::nullopt;
    const std::size_t group = tasks_.group_of(batch.front());
    const auto profile = profiles_.find(group);
    const bool lacks = std::exchange(sent_[member], group) != group && profile != profiles_.end();
    Order order;
    if (lacks) order.profiles = profile->second;
    for (const Task task : batch) {
      if (!profiles_.empty() && tasks_.group_of(task) != group) break;
      order.tasks.push_back(task);
    }
    std::string bytes = packed(order);
    ++traffic_.batches;
    traffic_.bytes += bytes.size();
    traffic_.leader_s += watch.seconds();
    return bytes;
  }

  void collect(std::size_t member, const std::string& bytes) {
    try {
      const Stopwatch watch;
      const auto [failure, seconds, results] = unpacked<Answer>(bytes);
      if (!failure.empty()) throw Error(failure);
      const std::span<const Task> done = dispatcher_.settle(member, results.size(), seconds);
      for (std::size_t i = 0; i < done.size(); ++i) store_.add(done[i], results[i]);
      store_.flush();
      done_weight_ += weight_of(done);
      traffic_.bytes += bytes.size();
      traffic_.work_s += seconds;
      traffic_.leader_s += watch.seconds();
      if (on_progress_) on_progress_(done_weight_ / total_weight_);
    } catch (...) {  // No more is handed out, and the batches under way are still stored.
      if (!failure_) failure_ = std::current_exception();
    }
  }

  [[nodiscard]] SweepTraffic finish() const {
    if (failure_) std::rethrow_exception(failure_);
    return traffic_;
  }

 private:
  /// A rough cost, in units of one kernel's timing. It only paces the progress bar.
  [[nodiscard]] double weight_of(std::span<const Task> tasks) const {
    constexpr double kProfile = 10;
    constexpr double kBytes = 10'000;
    double sum = 0;
    for (const Task task : tasks) {
      const KernelSet& unit = tasks_.units[tasks_.unit_of(task)];
      const auto rows = static_cast<double>(unit.rows);
      const bool first = task == 0 || tasks_.group_of(task - 1) != tasks_.group_of(task);
      sum += first ? (rows * kProfile) + (static_cast<double>(unit.cost) / kBytes) : rows;
    }
    return sum;
  }

  const SweepTasks& tasks_;
  SweepStore& store_;
  double total_weight_;
  double done_weight_ = 0;
  Dispatcher dispatcher_;
  std::map<std::size_t, std::string> profiles_;
  std::vector<std::size_t> sent_;  // by member, the group of its latest batch
  const std::function<void(double)>& on_progress_;
  SweepTraffic traffic_;
  std::exception_ptr failure_;
};

}  // namespace

SweepTraffic do_tasks_left(const SweepTasks& tasks, SweepStore* store, SweepWorker& worker,
                           Team& team, const std::function<void(double)>& on_progress) {
  std::vector<Task> left = team.leads() ? tasks_left(tasks, *store) : std::vector<Task>{};
  const std::string shared = team.share(packed(groups_to_share(tasks, left, team.size())));
  auto profiles = profile_together(tasks, unpacked<std::vector<Task>>(shared), team);

  std::optional<Leader> leader;
  if (team.leads())
    leader.emplace(tasks, *store, std::move(left), team.size(), std::move(profiles), on_progress);
  team.serve({.next = [&](std::size_t member) { return leader->order_for(member); },
              .work = [&](const std::string& order,
                          const Job::Progress&) { return packed(carry_out(order, worker)); },
              .collect = [&](std::size_t member,
                             const std::string& bytes) { leader->collect(member, bytes); },
              .progress = [](std::size_t, double) {}});
  return leader ? leader->finish() : SweepTraffic{};
}

}  // namespace ppt

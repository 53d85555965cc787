#include "engine/sweep/store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace ppt {
namespace {

namespace fs = std::filesystem;

std::uint64_t hash_of(const std::string& text) { return std::hash<std::string>{}(text); }

/// Hashes a file's name, size and time, since its contents could take longer to read than the sweep
/// does.
std::uint64_t stamp_of(const fs::path& file) {
  std::error_code ignored;
  return hash_of(fmt::format("{} {} {}", file.string(), file_size(file, ignored),
                             last_write_time(file, ignored).time_since_epoch().count()));
}

/// Reports and logs that lie among the traces are no input.
bool is_trace_file(const fs::path& file) {
  constexpr std::string_view kExtensions[] = {".ppttrace", ".trace", ".traceg", ".tracez",
                                              ".xz",       ".mem",   ".sass",   ".ptx"};
  const std::string name = file.filename();
  return name == "app_config.py" || name.starts_with("kernelslist") ||
         std::ranges::count(kExtensions, file.extension().string()) > 0;
}

std::uint64_t stamp_of_app(const fs::path& folder) {
  constexpr int kDeepest = 2;
  constexpr auto kHow = fs::directory_options::follow_directory_symlink |
                        fs::directory_options::skip_permission_denied;
  std::uint64_t sum = 0;
  for (fs::recursive_directory_iterator entry(folder, kHow); entry != end(entry); ++entry) {
    if (entry.depth() == kDeepest) entry.disable_recursion_pending();
    if (is_trace_file(entry->path())) sum += stamp_of(entry->path());
  }
  return sum;
}

std::string text_of_options(const Plan& plan) {
  const PredictOptions& options = plan.options;
  std::string text =
      fmt::format("{} {} {} {}", static_cast<int>(options.granularity), name_of(options.launch),
                  options.strict, plan.isa ? name_of(*plan.isa) : "");
  for (const IdRange range : options.kernels)
    text += fmt::format(" {}-{}", range.first, range.last);
  return text;
}

}  // namespace

SweepStore::SweepStore(const SweepTasks& tasks)
    : tasks_(tasks), inputs_(tasks.units.size()), offsets_(tasks.size()) {
  journal_.emplace(std::nullopt, Journal::Found{});
}

SweepStore::SweepStore(const SweepTasks& tasks, const Plan& plan, const fs::path& file,
                       const fs::path& program, std::uint64_t baseline)
    : tasks_(tasks), offsets_(tasks.size()) {
  std::string common = fmt::format("{} {} {}", stamp_of(program), tasks.designs.fingerprint(),
                                   text_of_options(plan));
  // Which design a search puts at a position depends on all the results before it.
  if (tasks.designs.space().searched) {
    common += fmt::format(" {}", baseline);
    for (const Plan::Application& app : plan.apps)
      common += fmt::format(" {}", stamp_of_app(app.folder));
  }
  std::map<std::uint64_t, std::size_t> unit_of;
  std::string app;
  for (std::size_t unit = 0, first = 0; unit < tasks.units.size(); ++unit) {
    if (const std::size_t index = tasks.units[unit].app;
        unit == 0 || index != tasks.units[first].app) {
      app = fmt::format("{} {}", plan.apps[index].label, stamp_of_app(plan.apps[index].folder));
      first = unit;
    }
    inputs_.push_back(hash_of(fmt::format("{} {} {}", common, app, unit - first)));
    unit_of[inputs_.back()] = unit;
  }
  journal_.emplace(file, [&](Journal::Name name, Journal::Offset offset) {
    const auto unit = unit_of.find(name.inputs);
    if (unit == unit_of.end() || name.position >= tasks.designs.capacity()) {
      ++found_.stale;
    } else if (std::exchange(offsets_.at(tasks.task(unit->second, name.position)), offset) == 0) {
      found_.rows += tasks.units[unit->second].rows;
    }
  });
}

void SweepStore::add(std::size_t task, std::string_view result) {
  offsets_[task] = journal_->add(
      {inputs_[tasks_.unit_of(task)], static_cast<std::uint32_t>(tasks_.position_of(task))},
      result);
}

TaskResult SweepStore::point(std::size_t app, std::size_t design) const {
  TaskResult sum;
  for (const KernelSet& set : std::ranges::equal_range(tasks_.units, app, {}, &KernelSet::app)) {
    const auto unit = static_cast<std::size_t>(&set - tasks_.units.data());
    const std::size_t task = tasks_.task(unit, tasks_.designs.position_of(design));
    TaskResult result = TaskResult::decode(journal_->read(offsets_[task]));
    if (!result.rows.back().kernel) return result;
    std::ranges::move(result.rows, std::back_inserter(sum.rows));
    std::ranges::move(result.warnings, std::back_inserter(sum.warnings));
    sum.area_mm2 = result.area_mm2;
    sum.energy_j += result.energy_j;
    sum.causes.stack_us += result.causes.stack_us;
    sum.causes.limited_us += result.causes.limited_us;
  }
  return sum;
}

}  // namespace ppt

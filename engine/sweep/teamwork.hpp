#pragma once

#include "engine/sweep/store.hpp"
#include "engine/sweep/worker.hpp"

namespace ppt {

/// Shares out the tasks of the designs so far whose results the store lacks. All members call it.
/// Only the leader has a `store`, hears of progress, and throws.
SweepTraffic do_tasks_left(const SweepTasks& tasks, SweepStore* store, SweepWorker& worker,
                           Team& team, const std::function<void(double)>& on_progress);

}  // namespace ppt

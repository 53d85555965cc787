#pragma once

#include "core/sweep_results.hpp"
#include "engine/sweep/plan.hpp"

namespace ppt {

struct SweepSize {
  std::size_t rows = 0;      ///< if every design is possible, and a search spends its budget
  std::size_t profiles = 0;  ///< passes of one kernel through the memory model
};

/// What a run cost the team.
struct SweepTraffic {
  std::size_t batches = 0;  ///< each is one message out and one back
  std::size_t bytes = 0;    ///< in both directions
  double work_s = 0;        ///< of all members, on batches
  double leader_s = 0;      ///< spent on handing batches out and storing their results
};

/// The plan's designs, without a look at its applications. A search has none yet.
SweepSpace space_of(const Plan& plan);

/// Predicts every point of a plan: `open_journal` on the leader, `run` on all members, and `read`
/// on the leader. A point's rows are those of `predict` on its GPU.
class Sweep {
 public:
  /// Turns a kernel into its row's `cells`, on any thread. `kernel_cells` suits the reports.
  using Render = std::function<std::string(const KernelPrediction&)>;

  /// Checks the whole plan, without reading any kernel's trace.
  Sweep(const Plan& plan, Render render);
  Sweep(const Sweep&) = delete;
  Sweep& operator=(const Sweep&) = delete;
  ~Sweep();

  /// A search adds its designs during `run`.
  [[nodiscard]] const SweepSpace& space() const;
  [[nodiscard]] SweepSize size() const;

  struct Found {
    std::size_t rows = 0;   ///< that need no more work
    std::size_t stale = 0;  ///< results from other inputs, which are not used
  };
  /// Results go into `file` as they finish, and those already there are not predicted again.
  /// `program` is the executable that runs the sweep, since results depend on it too. Without this
  /// call, results go into a temporary file.
  Found open_journal(const std::filesystem::path& file, const std::filesystem::path& program);

  /// `on_progress` is called on the leader with the share of this run that is done. If it throws,
  /// the team stops and the exception is passed on.
  SweepTraffic run(Team& team, const std::function<void(double)>& on_progress = {});

  /// Gives in order each point that no condition rules out.
  SweepTotals read(const std::function<void(const SweepPoint&)>& on_point) const;
  void remove_journal() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ppt

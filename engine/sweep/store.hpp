#pragma once

#include "engine/sweep.hpp"
#include "engine/sweep/journal.hpp"
#include "engine/sweep/tasks.hpp"

namespace ppt {

/// The leader's record of which tasks are done, and with what result.
class SweepStore {
 public:
  /// Keeps the results in a temporary file.
  explicit SweepStore(const SweepTasks& tasks);
  /// Keeps the results in `file`, and reuses those that it already holds for the same inputs.
  /// `baseline` is the fingerprint of the baseline's design.
  SweepStore(const SweepTasks& tasks, const Plan& plan, const std::filesystem::path& file,
             const std::filesystem::path& program, std::uint64_t baseline);

  [[nodiscard]] Sweep::Found found() const { return found_; }
  [[nodiscard]] bool has(std::size_t task) const { return offsets_[task] != 0; }
  void add(std::size_t task, std::string_view result);
  void flush() { journal_->flush(); }

  /// The results of all of a point's tasks, as one. An impossible design has a single row.
  [[nodiscard]] TaskResult point(std::size_t app, std::size_t design) const;
  void remove() const { journal_->remove(); }

 private:
  const SweepTasks& tasks_;
  std::vector<std::uint64_t> inputs_;     // by unit
  std::vector<Journal::Offset> offsets_;  // by task
  Sweep::Found found_;
  std::optional<Journal> journal_;
};

}  // namespace ppt

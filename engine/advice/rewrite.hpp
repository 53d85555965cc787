#pragma once

#include "engine/advice/kernel_traits.hpp"

namespace ppt {

std::uint64_t scaled(std::uint64_t whole, double factor);
/// Scales what an instruction asks of memory, and leaves its executions and lanes.
void scale_traffic(Counts& counts, double factor);

/// Removes instructions from a profile's code and paths, and repeats others. The copies of an
/// instruction stand side by side, and do not wait for each other.
class Rewrite {
 public:
  explicit Rewrite(Profile& profile) : profile_(profile), copies_(profile.instructions.size(), 1) {}

  void repeat(const Indices& instructions, unsigned copies);
  void remove(const Indices& instructions) { repeat(instructions, 0); }
  /// Keeps this share of the instructions, evenly spread, and returns those. They take over the
  /// traffic of the others that ran as often.
  Indices thin(const Indices& instructions, double share);

  /// Makes the changes. `runs` is by how much the caller has changed the number of times that the
  /// code runs, through fewer blocks or trips; every count follows it.
  void apply(double runs = 1) const;

 private:
  void rewrite_paths(BlockPaths& block, const std::vector<std::uint32_t>& first) const;
  [[nodiscard]] std::uint64_t length_of(const Run& run,
                                        const std::vector<std::uint32_t>& successor) const;

  Profile& profile_;
  std::vector<unsigned> copies_;
};

}  // namespace ppt

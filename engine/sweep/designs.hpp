#pragma once

#include "core/sweep_results.hpp"
#include "engine/sweep/conditions.hpp"
#include "engine/sweep/formulas.hpp"
#include "engine/sweep/plan.hpp"
#include "engine/sweep/search.hpp"

namespace ppt {

/// A plan's designs. They fall into groups, and the designs of a group can share one profile.
/// Those of a search are added round by round.
class Designs {
 public:
  /// Throws for a key or a value that is wrong in itself, and for a plan that is too large.
  explicit Designs(const Plan& plan);

  [[nodiscard]] const SweepSpace& space() const { return space_; }
  /// Throws if the design's values make no valid GPU.
  [[nodiscard]] Gpu gpu(std::size_t design) const;
  [[nodiscard]] const Conditions& conditions() const { return conditions_; }

  /// How many designs there are, or for a search how many there may come to be.
  [[nodiscard]] std::size_t capacity() const { return group_.size(); }
  /// A search that has chosen nothing yet. It refers to this object.
  [[nodiscard]] Search start_search() const;
  void add(const std::vector<Search::Cell>& cells);

  /// A position counts the designs in the order of work, in which those of a group are neighbours.
  [[nodiscard]] std::size_t design_at(std::size_t position) const { return order_[position]; }
  [[nodiscard]] std::size_t position_of(std::size_t design) const { return position_[design]; }
  /// A group is numbered by its first position.
  [[nodiscard]] std::size_t group_at(std::size_t position) const { return group_[position]; }
  /// Of a search, the most that there may be.
  [[nodiscard]] std::size_t groups() const { return groups_; }

  /// A hash that changes with any setting of any design.
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }

 private:
  struct Base {
    std::string name_or_path;
    Settings settings;
  };

  using Choices = std::vector<std::uint16_t>;

  void load_bases(const Plan& plan);
  void name_keys(const Plan& plan);
  void list_heads(const Plan& plan);
  void list_designs(const Plan& plan);
  void form_groups();
  void check(const Setting& setting) const;
  void check_expressions() const;
  [[nodiscard]] Choices choices_of(const Search::Cell& cell) const;
  [[nodiscard]] Gpu gpu_with(std::span<const std::uint16_t> choices) const;
  [[nodiscard]] std::uint64_t hash_of(const Plan& plan) const;

  SweepSpace space_;
  Formulas formulas_;
  Conditions conditions_;
  std::uint64_t seed_;
  std::uint64_t fingerprint_ = 0;
  std::size_t groups_ = 0;
  std::vector<Base> bases_;
  std::vector<Choices> heads_;  // for each GPU with each listed point, the start of its choices
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> position_;
  std::vector<std::uint32_t> group_;
};

}  // namespace ppt

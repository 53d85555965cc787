#pragma once

#include "memory_model/sampling/wave_group.hpp"

namespace ppt::sampling {

/// A set of similar wave groups. A few of them, its models, are read and stand for the others.
class Kind {
 public:
  /// One model will do if the wave groups are `long_enough`. Otherwise two must agree.
  explicit Kind(bool long_enough) : fewest_models_(long_enough ? 1 : 2) {}

  std::vector<std::size_t> members;  ///< numbers of wave groups, rising
  /// The members that are chosen as models. If this is empty, the first members are the models.
  std::vector<std::size_t> picks;

  /// Picks models from all over the kind if its first members differ from its average. This is for
  /// traces in which only probes show how long blocks are.
  void spread_models(std::span<const WaveGroup> groups);

  /// `l1_had_room` tells of the time before the model was read.
  void add_model(const Tally& tally, std::uint64_t blocks, const RoughTime& cost, bool l1_had_room);
  void keep_latest_model();

  [[nodiscard]] std::size_t fewest_models() const { return fewest_models_; }
  [[nodiscard]] std::size_t models() const { return models_.size(); }
  /// Whether its models agree well enough to stand for the rest.
  [[nodiscard]] bool is_settled() const;
  /// Whether the latest model missed L1 less often than the one before, which found L1 partly
  /// empty. The SMs are then still gathering data that blocks share, and earlier models stand for
  /// nothing.
  [[nodiscard]] bool is_warming_l1() const;

  /// By how much a block's mean load (see `load_of`) may differ from that of the models, with 95%
  /// confidence. This is for traces of which only probes are known.
  [[nodiscard]] double doubt(std::span<const WaveGroup> groups) const;
  /// A block's mean load, as the kind's probes show it.
  [[nodiscard]] double probed_load(std::span<const WaveGroup> groups) const;

 private:
  /// What one model took for each of its blocks.
  struct Model {
    /// Rough times at the SM, L2, DRAM's reads and writes, and atomics. The first is the load.
    std::array<double, 5> times{};
    double l1_misses = 0;  ///< sectors read from L2, as a share of all sectors asked for
    bool l1_had_room = false;
  };
  struct Mean {
    double value = 0;
    double error = 0;  ///< the standard error
  };

  [[nodiscard]] Mean mean_of(std::size_t time) const;

  std::size_t fewest_models_;
  std::vector<Model> models_;
};

}  // namespace ppt::sampling

#include "memory_model/sampling/kind.hpp"

#include <cmath>

#include "core/thresholds.hpp"

namespace ppt::sampling {
namespace {

double mean_load(std::span<const std::size_t> members, std::span<const WaveGroup> groups) {
  double sum = 0;
  for (const std::size_t member : members) sum += groups[member].probe.mean[Trait::kLoad];
  return ratio(sum, members.size());
}

}  // namespace

void Kind::spread_models(std::span<const WaveGroup> groups) {
  if (members.size() < threshold::kMembersToSpreadModels) return;
  const double early = mean_load(std::span(members).first(members.size() / 4), groups);
  const double all = probed_load(groups);
  if (std::abs(early - all) <= threshold::kModelError * all) return;
  const std::size_t count =
      fewest_models_ * (members.size() < threshold::kMembersToDoubleModels ? 1 : 2);
  for (std::size_t i = 0; i < count; ++i)
    picks.push_back(members[((2 * i) + 1) * members.size() / (2 * count)]);
}

void Kind::add_model(const Tally& tally, std::uint64_t blocks, const RoughTime& cost,
                     bool l1_had_room) {
  const std::uint64_t l2_reads =
      tally.total(Count::kL2Sectors) - tally.total(Count::kL2WriteSectors);
  const auto per_block = [&](Count count) { return ratio(tally.total(count), blocks); };
  models_.push_back(
      {{ratio(load_of(tally), blocks), per_block(Count::kL2Sectors) * RoughTime::kL2Sector,
        per_block(Count::kDramSectors) * RoughTime::kDramSector,
        per_block(Count::kDirtied) * RoughTime::kDramSector,
        per_block(Count::kSerialAtomics) * cost.serial_atomic},
       ratio(l2_reads, tally.total(Count::kSectors)),
       l1_had_room});
}

void Kind::keep_latest_model() {
  if (!models_.empty()) models_.erase(models_.begin(), models_.end() - 1);
}

Kind::Mean Kind::mean_of(std::size_t time) const {
  const std::size_t count = models_.size();
  Mean mean;
  for (const Model& model : models_) mean.value += ratio(model.times[time], count);
  double squares = 0;
  for (const Model& model : models_) squares += std::pow(model.times[time] - mean.value, 2);
  mean.error = std::sqrt(ratio(squares, count * (count - 1)));
  return mean;
}

bool Kind::is_settled() const {
  if (!picks.empty()) return models_.size() == picks.size();
  if (models_.size() < fewest_models_) return false;
  Mean most;
  for (std::size_t time = 0; time < Model{}.times.size(); ++time) {
    const Mean mean = mean_of(time);
    most = {std::max(most.value, mean.value), std::max(most.error, mean.error)};
  }
  return most.error <= threshold::kModelError * most.value;
}

bool Kind::is_warming_l1() const {
  if (models_.size() < 2) return false;
  const Model& before = models_[models_.size() - 2];
  return before.l1_had_room &&
         models_.back().l1_misses < (1 - threshold::kGroupTolerance) * before.l1_misses;
}

double Kind::probed_load(std::span<const WaveGroup> groups) const {
  return mean_load(members, groups);
}

double Kind::doubt(std::span<const WaveGroup> groups) const {
  double variance = 0;
  double probes = 0;
  for (const std::size_t member : members) {
    const Probe& probe = groups[member].probe;
    if (!groups[member].is_probed) continue;
    variance += ratio(std::pow(probe.deviation[Trait::kLoad], 2), probe.blocks);
    ++probes;
  }
  const double bias = std::abs(probed_load(groups) - mean_of(0).value);
  return bias + (2 * ratio(std::sqrt(variance), probes));
}

}  // namespace ppt::sampling

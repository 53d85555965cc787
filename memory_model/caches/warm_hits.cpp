#include "memory_model/caches/warm_hits.hpp"

#include <cmath>
#include <numeric>

namespace ppt {
namespace {

std::uint64_t take(std::uint64_t& from, double amount) {
  const std::uint64_t taken = std::min(from, static_cast<std::uint64_t>(std::round(amount)));
  from -= taken;
  return taken;
}

}  // namespace

/// An instruction with no miss of its own waits for those of others, so it gains as `all` do.
void WarmHits::apply(const Saved& saved, const Overall& all, Counts& counts) {
  const double scale = all.scale;
  const std::uint64_t misses = counts[Count::kL2Misses];
  const double share = std::min(1.0, misses == 0 ? all.share : ratio(saved.misses * scale, misses));
  const auto part_of = [&](Count count) { return share * static_cast<double>(counts[count]); };
  take(counts[Count::kL2Misses], saved.misses * scale);
  take(counts[Count::kDramSectors], saved.fetches * scale);
  take(counts[Count::kDramRows], part_of(Count::kDramRows));
  const std::uint64_t requests = take(counts[Count::kDramRequests], part_of(Count::kDramRequests));
  // A sector crosses from the far partition once. The requests that only waited for its fetch find
  // it near, as they do after a far hit within a kernel.
  const double crossing =
      saved.far * scale * ratio(counts[Count::kL2Requests], counts[Count::kL2Sectors]);
  counts[Count::kFarRequests] += static_cast<std::uint64_t>(std::round(
      std::min(crossing, static_cast<double>(requests) * ratio(saved.far, saved.misses))));
}

void WarmHits::apply(Sectors most, Profile& profile) const {
  const double scale = std::min(1.0, ratio(most.value, fetches_));
  const double hits = std::reduce(distances_.begin(), distances_.end());
  const Overall all{scale, ratio(hits * scale, profile.total()[Count::kL2Misses])};
  for (std::size_t i = 0; i < saved_.size(); ++i) apply(saved_[i], all, profile.counts[i]);
  DistanceHistogram& histogram = profile.l2_reuse.distances;
  for (std::size_t bin = 0; bin + 1 < histogram.size(); ++bin) {
    histogram[bin] += take(histogram.back(), distances_[bin] * scale);
  }
}

}  // namespace ppt

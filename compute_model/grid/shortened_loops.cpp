#include "compute_model/grid/shortened_loops.hpp"

#include <algorithm>
#include <cmath>

#include "compute_model/sm/pipeline_plan.hpp"

namespace ppt {
namespace {

/// Timing this many instructions takes about a tenth of a second.
constexpr double kTimedInstructions = 1U << 20U;
/// A shortened loop keeps at least this many trips, and four times as many in the longer profile.
constexpr double kFewestTimedTrips = 4;

/// The trips of a run: its repeats, or else the rounds that it makes among its successors.
struct Trips {
  std::uint64_t count = 0;
  std::uint64_t length = 0;  ///< of one, in instructions
};

Trips trips_of(const Run& run, const std::vector<std::uint32_t>& successor) {
  if (run.repeats > 1) return {run.repeats, run.length};
  std::vector<std::uint32_t> reached_after(successor.size(), UINT32_MAX);
  std::uint32_t at = run.first;
  for (std::uint32_t steps = 0; steps < run.length; ++steps, at = successor[at]) {
    const std::uint32_t before = reached_after[at];
    if (before != UINT32_MAX) return {(run.length - before - 1) / (steps - before), steps - before};
    reached_after[at] = steps;
  }
  return {};
}

/// Returns how many instructions it has removed. It leaves a run with too few trips as it is.
std::uint64_t shorten(Run& run, Trips trips, double share, double fewest_trips) {
  if (static_cast<double>(trips.count) < fewest_trips) return 0;
  const auto dropped =
      static_cast<std::uint64_t>(std::round((1 - share) * static_cast<double>(trips.count)));
  if (run.repeats > 1) {
    run.repeats -= static_cast<std::uint32_t>(dropped);
  } else {
    run.length -= static_cast<std::uint32_t>(dropped * trips.length);
  }
  return dropped * trips.length;
}

class Shortener {
 public:
  explicit Shortener(const Profile& profile) : profile_(profile) {
    each_warp(profile, [&](const BlockClass& of_class, const WarpPath& warp) {
      std::vector<Trips>& own = trips_.emplace_back();
      // A warp's excerpts and pauses stand for its whole length.
      if (!warp.stands_for.empty() || !warp.pauses.empty()) return;
      for (const Run& run : warp.runs) own.push_back(trips_of(run, of_class.paths.successor));
    });
  }

  /// Whether the loops that this share leaves enough trips would still decide the time.
  [[nodiscard]] bool allows(double share) const {
    double most_outside = 0;
    double most_inside = 0;
    auto trips = trips_.begin();
    each_warp(profile_, [&](const BlockClass& of_class, const WarpPath& warp) {
      const double inside = looped(*trips++, kFewestTimedTrips / share);
      most_inside = std::max(most_inside, of_class.scale * inside);
      most_outside =
          std::max(most_outside, of_class.scale * (static_cast<double>(warp.length) - inside));
    });
    return most_outside <= share * most_inside;
  }

  /// Shortens the loops that have at least `fewest_trips`.
  [[nodiscard]] Shortened shortened(double share, double fewest_trips) const {
    Shortened result{profile_};
    double all = 0;
    double removed = 0;
    auto trips = trips_.begin();
    each_warp(result.profile, [&](const BlockClass& of_class, WarpPath& warp) {
      std::uint64_t fewer = 0;
      for (std::size_t i = 0; i < trips->size(); ++i)
        fewer += shorten(warp.runs[i], (*trips)[i], share, fewest_trips);
      all += of_class.blocks * of_class.scale * looped(*trips++, fewest_trips);
      removed += of_class.blocks * of_class.scale * static_cast<double>(fewer);
      warp.cost -=
          static_cast<std::uint64_t>(static_cast<double>(warp.cost) * ratio(fewer, warp.length));
      warp.length -= fewer;
    });
    result.share = 1 - ratio(removed, all);
    return result;
  }

 private:
  template <class Visit>
  static void each_warp(auto& profile, const Visit& visit) {
    for (auto& of_class : profile.classes) {
      for (auto& warp : of_class.paths.warps) visit(of_class, warp);
    }
  }

  /// The instructions in the loops that have at least `fewest_trips`.
  static double looped(const std::vector<Trips>& loops, double fewest_trips) {
    double sum = 0;
    for (const Trips trips : loops) {
      if (static_cast<double>(trips.count) >= fewest_trips)
        sum += static_cast<double>(trips.count * trips.length);
    }
    return sum;
  }

  const Profile& profile_;
  std::vector<std::vector<Trips>> trips_;  // by warp of all classes, and by run
};

}  // namespace

Profile with_fewer_trips(const Profile& profile, double share) {
  return Shortener(profile).shortened(share, 1 / share).profile;
}

std::optional<std::array<Shortened, 2>> with_shortened_loops(const Profile& profile,
                                                             double timed_blocks) {
  // Fewer trips would part a warp's arrivals from the waits for them.
  if (std::ranges::any_of(profile.classes, has_events) || profile.kernel.shape.cluster_blocks > 1)
    return std::nullopt;
  double instructions = 0;
  for (const BlockClass& of_class : profile.classes) {
    const double weight = of_class.scale * ratio(of_class.blocks * timed_blocks, profile.blocks);
    for (const WarpPath& warp : of_class.paths.warps)
      instructions += weight * static_cast<double>(warp.length);
  }
  // The two take five times the smaller share together, which must save at least a third.
  constexpr double kLargerShare = 4;
  constexpr double kMostShare = 1.0 / 7.5;
  double share = ratio(kTimedInstructions / (1 + kLargerShare), instructions);
  if (share == 0 || share > kMostShare) return std::nullopt;
  const Shortener shortener(profile);
  for (; share <= kMostShare; share *= 1.25) {
    if (!shortener.allows(share)) continue;
    const double fewest_trips = kFewestTimedTrips / share;
    return std::array{shortener.shortened(share, fewest_trips),
                      shortener.shortened(share * kLargerShare, fewest_trips)};
  }
  return std::nullopt;
}

}  // namespace ppt

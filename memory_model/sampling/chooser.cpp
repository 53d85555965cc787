#include "memory_model/sampling/chooser.hpp"

#include <cmath>
#include <utility>

#include "core/thresholds.hpp"
#include "memory_model/sampling/kind.hpp"
#include "memory_model/sampling/lead_in.hpp"

namespace ppt::sampling {
namespace {

using Role = GridSample::Role;

/// The timing deals out the blocks of this many last waves one by one. The very last is partial.
constexpr std::uint64_t kLastWaves = threshold::kDealtWaves + 1;

class Chooser {
 public:
  explicit Chooser(const SamplerSetup& setup)
      : plan_(setup.plan),
        replay_(setup.replay),
        l2_(setup.l2),
        insight_(setup.sm.trace.insight()),
        cost_(setup.sm.gpu),
        survey_(setup),
        ledger_(setup),
        lead_in_(setup, survey_, ledger_) {}

  Sample run() {
    for (look_ahead(); next_ < groups_.size(); look_ahead()) {
      const Role role = role_of(next_);
      role == Role::kSkipped ? skip() : read(role);
    }
    Sample sample = ledger_.finish();
    if (insight_ == Insight::kNone && sample.grid.blocks_read() < plan_.blocks)
      sample.grid.confidence = confidence_in(sample.grid);
    return sample;
  }

 private:
  // What is known before a wave group is read.

  void look_ahead() {
    survey_.look_ahead(next_);
    const std::size_t first = kind_of_.size();
    while (kind_of_.size() < groups_.size()) sort(kind_of_.size());
    wanted_.resize(groups_.size());
    if (first == 0 && insight_ == Insight::kNone) {
      for (Kind& kind : kinds_) kind.spread_models(groups_);
    }
    // Whether a model needs a warm-up is known only once the first wave group has been read.
    if (next_ == 0) return;
    for (; planned_ < groups_.size(); ++planned_) want_models(kinds_[kind_of_[planned_]]);
    if (survey_.is_complete() && !lead_in_.lasts() && !std::exchange(end_is_planned_, true))
      want_end();
  }

  void sort(std::size_t place) {
    const WaveGroup& group = groups_[place];
    const auto takes = [&](std::size_t kind) {
      const WaveGroup& first = groups_[kinds_[kind].members.front()];
      return !group.is_on_edge && !first.is_on_edge && survey_.likeness().are_alike(first, group);
    };
    std::size_t kind = kinds_.size() - std::min(kinds_.size(), threshold::kKindsCompared);
    if (place > 0 && takes(kind_of_.back())) kind = kind_of_.back();
    while (kind < kinds_.size() && !takes(kind)) ++kind;
    if (kind == kinds_.size()) kinds_.emplace_back(is_long(group));
    kinds_[kind].members.push_back(place);
    kind_of_.push_back(static_cast<std::uint32_t>(kind));
  }

  [[nodiscard]] static double steps_in(const WaveGroup& group) {
    return group.probe.mean[Trait::kSteps] * static_cast<double>(group.blocks.size());
  }
  [[nodiscard]] bool is_long(const WaveGroup& group) const {
    return plan_.is_long(steps_in(group));
  }
  [[nodiscard]] bool is_last(std::size_t place) const {
    return survey_.is_complete() && place + 1 == groups_.size();
  }

  /// A long wave group that replaces all that L2 holds would gain little from a warm start.
  [[nodiscard]] bool needs_no_warm_up(const WaveGroup& group) const {
    const bool overflows = insight_ == Insight::kSignatures
                               ? group.reuses.lines * kLinesPerMark >= l2_.capacity()
                               : first_overflows_l2_;
    return overflows && is_long(group);
  }

  /// The wave group at which reading must start for the one at `place` to find the caches as it
  /// would in a full pass.
  [[nodiscard]] std::size_t warm_up_of(std::size_t place) const {
    const WaveGroup& group = groups_[place];
    const bool may_be_cold = is_last(place) && group.reuses.reach <= 1 &&
                             (place >= threshold::kGroupsToEndCold || is_long(groups_[place - 1]));
    if (may_be_cold || needs_no_warm_up(group)) return place;
    // One group is always read first, to warm up L1 and any table too small to have a marked line.
    return place - std::min<std::size_t>(place, std::max(group.reuses.reach, 1U));
  }

  // Which wave groups are read.

  void want(std::size_t first, std::size_t last) {
    for (std::size_t place = std::max(first, next_); place <= last; ++place) wanted_[place] = true;
  }

  void want_models(const Kind& kind) {
    if (kind.is_settled()) return;
    const std::vector<std::size_t>& places = kind.picks.empty() ? kind.members : kind.picks;
    std::size_t missing = kind.fewest_models() - std::min(kind.fewest_models() - 1, kind.models());
    if (!kind.picks.empty()) missing = kind.picks.size();
    auto place = std::ranges::lower_bound(places, next_);
    for (; place != places.end() && missing > 0; ++place, --missing)
      want(warm_up_of(*place), *place);
  }

  void want_end() {
    const std::size_t last = groups_.size() - 1;
    const auto want_from = [&](double blocks_before_end) {
      std::size_t first = last;
      while (first > 0 &&
             static_cast<double>(plan_.blocks - groups_[first].blocks.begin) < blocks_before_end)
        --first;
      want(first, last);
    };
    const auto dealt = static_cast<double>(kLastWaves * plan_.wave);
    const auto ending = std::span(groups_).last(std::min(kLastWaves + 1, groups_.size()));
    const bool uneven = std::ranges::any_of(ending, [](const WaveGroup& group) {
      return group.has_block_over(threshold::kUnevenEnding);
    });
    want_from(uneven ? dealt : 0);
    // The next kernel of a stream finds what the last blocks leave, so enough of them are read to
    // fill L2.
    if (plan_.in_stream) want_from(blocks_to_fill_l2_at_end());
  }

  [[nodiscard]] double blocks_to_fill_l2_at_end() const {
    const WaveGroup& late = groups_[groups_.size() - 2];
    const double lines = insight_ == Insight::kSignatures
                             ? late.per_block(late.reuses.lines_brought_in * kLinesPerMark)
                             : latest_lines_per_block_;
    const auto blocks = static_cast<double>(late.blocks.size());
    // A packed loop's instructions are counted all at once, so its cost lies in its accesses and
    // its bytes.
    double effort = steps_in(late);
    if (late.packed_bytes > 0) effort = std::min(effort, late.lines + ratio(late.packed_bytes, 2));
    const double affordable = ratio(plan_.budget, effort + blocks);
    const double groups = std::min(std::ceil(ratio(l2_.capacity(), lines * blocks)), affordable);
    return (std::floor(groups) * blocks) + static_cast<double>(groups_.back().blocks.size());
  }

  /// What the wave group at `place` is for, supposing that all from `next_` up to it are read.
  [[nodiscard]] Role role_of(std::size_t place) const {
    const Kind& kind = kinds_[kind_of_[place]];
    const bool has_model = kind.models() > 0 || !kind.picks.empty();
    if (!wanted_[place] && !lead_in_.lasts() && has_model) return Role::kSkipped;
    if (warm_up_of(place) < read_from_) return Role::kWarmUp;
    if (!kind.picks.empty())
      return std::ranges::binary_search(kind.picks, place) ? Role::kModel : Role::kOwn;
    const bool all_are_read = survey_.is_complete() && kind.members.size() <= kind.fewest_models();
    if (all_are_read || is_last(place)) return Role::kOwn;
    return !kind.is_settled() || is_warming_up() ? Role::kModel : Role::kOwn;
  }

  /// Without signatures, a wave group that finds L2 partly empty cannot be told from a later one
  /// that finds it full, so it may not stay a model.
  [[nodiscard]] bool is_warming_up() const {
    return lead_in_.lasts() && insight_ != Insight::kSignatures;
  }

  // Reading and skipping.

  void read(Role role) {
    const std::size_t first = next_++;
    // Neighbouring groups that count only for themselves are replayed together, so that their
    // blocks overlap as in a full pass.
    while (role == Role::kOwn && first > 0 && !lead_in_.lasts() && next_ < groups_.size() &&
           role_of(next_) == Role::kOwn)
      ++next_;
    const BlockRange blocks{groups_[first].blocks.begin, groups_[next_ - 1].blocks.end};
    const bool l1_had_room = replay_.l1s_have_room();
    const Tally& tally = ledger_.read(blocks);
    latest_lines_per_block_ = ratio(l2_.epoch().brought_in, blocks.size());
    if (first == 0) {
      first_overflows_l2_ = l2_.epoch().brought_in >= l2_.capacity();
      if (!needs_no_warm_up(groups_[0])) role = Role::kOwn;
    }
    const std::uint32_t kind = kind_of_[first];
    const bool warming_up = is_warming_up() && role == Role::kModel;
    if (warming_up) keep_latest_model(kind);
    if (role == Role::kModel) kinds_[kind].add_model(tally, blocks.size(), cost_, l1_had_room);
    ledger_.book(role, kind);
    if (kinds_[kind].is_warming_l1()) keep_latest_model(kind);
    if (lead_in_.lasts()) lead_in_.advance(next_);
    if (warming_up && !lead_in_.lasts() && !kinds_[kind].is_settled()) keep_latest_model(kind);
    for (std::size_t place = first; place < next_; ++place) pass(place);
  }

  void keep_latest_model(std::uint32_t kind) {
    if (!kinds_[kind].picks.empty()) return;
    kinds_[kind].keep_latest_model();
    ledger_.keep_latest_model(kind);
  }

  void skip() {
    const WaveGroup& group = groups_[next_];
    std::optional<double> lines;
    if (insight_ == Insight::kSignatures) lines = group.reuses.lines_brought_in * kLinesPerMark;
    ledger_.skip(group.blocks, kind_of_[next_], lines);
    pass(next_++);
    read_from_ = next_;
  }

  void pass(std::size_t place) {
    const Kind& kind = kinds_[kind_of_[place]];
    want_models(kind);
    if (survey_.is_complete() && kind.members.back() == place) ledger_.close(kind_of_[place]);
  }

  [[nodiscard]] Confidence confidence_in(const GridSample& sample) const {
    std::vector<double> stood_for(kinds_.size());
    for (const GridSample::Part& part : sample.parts)
      stood_for[part.kind] += part.needs_model() ? static_cast<double>(part.blocks.size()) : 0;
    double doubt = 0;
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind)
      doubt += stood_for[kind] * kinds_[kind].doubt(groups_);
    double load = 0;
    for (const WaveGroup& group : groups_)
      load += group.probe.mean[Trait::kLoad] * static_cast<double>(group.blocks.size());
    const auto in_permille = [](double share) { return std::round(share * 1000) / 1000; };
    return {in_permille(ratio(doubt, load)), in_permille(survey_.blind_share())};
  }

  SamplePlan plan_;
  const GridReplay& replay_;
  const L2Cache& l2_;
  Insight insight_;
  RoughTime cost_;
  Survey survey_;
  const std::vector<WaveGroup>& groups_ = survey_.groups();
  Ledger ledger_;
  LeadIn lead_in_;
  std::vector<Kind> kinds_;
  std::vector<std::uint32_t> kind_of_;  // by wave group
  std::vector<bool> wanted_;            // by wave group
  std::size_t next_ = 0;                // to be read or skipped
  std::size_t read_from_ = 0;           // all wave groups from here to `next_` were read
  std::size_t planned_ = 0;             // groups before this have had their models chosen
  bool end_is_planned_ = false;
  bool first_overflows_l2_ = false;
  double latest_lines_per_block_ = 0;  // brought into L2
};

}  // namespace

Sample choose_and_read(const SamplerSetup& setup) { return Chooser(setup).run(); }

}  // namespace ppt::sampling

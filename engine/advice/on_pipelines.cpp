// Advice on loading the next tile while the last one is worked on.

#include "engine/advice/on_pipelines.hpp"

#include <deque>
#include <set>

#include "core/hardware/architecture.hpp"
#include "core/pipeline_events.hpp"
#include "engine/advice/proposals.hpp"

namespace ppt {
namespace {

using enum Advice::Kind;
using threshold::kTripsOfLoop;

/// Four stages cover DRAM's latency in the usual tiles, so a single one lacks this many.
constexpr unsigned kMostFurtherStages = 3;

void propose_async_copies(const KernelTraits& kernel, Proposals& to) {
  const Staging staging = staging_of(kernel);
  if (staging.loads.empty() || !Architecture(kernel.gpu.sm_version).has_async_copies) return;
  const auto change = [=, &kernel](Profile& profile) {
    Rewrite rewrite(profile);
    copy_ahead(kernel, staging, profile, rewrite);
    rewrite.apply();
  };
  to.push_back({kAsyncCopies, staging.loads, change});
}

/// How many further stages of this size fit a block.
unsigned room_for(const KernelTraits& kernel, Bytes stage) {
  const Bytes spare = kernel.gpu.shared.per_block -
                      std::min(kernel.gpu.shared.per_block, kernel.launch.shape.shared);
  return stage == Bytes{}
             ? 0
             : static_cast<unsigned>(std::min<std::uint64_t>(spare / stage, kMostFurtherStages));
}

void propose_more_groups_in_flight(const KernelTraits& kernel, Proposals& to) {
  const auto of_copies = [&](Action action) {
    return kernel.where([&](std::size_t i) {
      return kernel.opcode(i).action == action && kernel.opcode(i).async == Async::kCopies &&
             kernel.trips(i) >= kTripsOfLoop;
    });
  };
  const Indices waits = of_copies(Action::kAsyncWait);
  const double commits_by_blocks =
      kernel.sum(of_copies(Action::kAsyncCommit), Count::kExecutions) / kernel.launch.shape.warps();
  const Bytes stage{
      scaled(1, ratio(kernel.lane_bytes(of_copies(Action::kAsyncCopy)), commits_by_blocks))};
  const unsigned further = std::min(room_for(kernel, stage), 2U);
  if (waits.empty() || further == 0) return;
  const auto change = [=](Profile& profile) {
    for (const std::size_t i : waits) profile.instructions[i].immediate += further;
    profile.kernel.shape.shared += stage * further;
  };
  to.push_back({kDeeperPipeline, waits, change, 1.0 * further});
}

template <class Visit>
void each_warp(auto& profile, const Visit& visit) {
  for (auto& of_class : profile.classes) {
    for (auto& warp : of_class.paths.warps) visit(warp);
    for (auto& partner : of_class.partners) std::ranges::for_each(partner.warps, visit);
  }
}

/// The barriers at which bulk copies arrive, and the most bytes that one of their phases takes.
struct Ring {
  std::set<std::uint32_t> barriers;
  Bytes stage;
};

Ring ring_of(const Profile& profile) {
  using enum PipelineEvent::Kind;
  Ring ring;
  each_warp(profile, [&](const WarpPath& warp) {
    PipelineEvent transfer;
    PipelineEvent last_arrival;
    Bytes in_phase;
    for (EventReader reader(warp.events); const auto event = reader.next();) {
      if (event->kind == kTransfer) transfer = *event;
      if (event->kind != kArrival || transfer.kind != kTransfer ||
          transfer.position != event->position)
        continue;
      if (event->subject != last_arrival.subject || event->value != last_arrival.value)
        in_phase = {};
      last_arrival = *event;
      ring.barriers.insert(event->subject);
      ring.stage = std::max(ring.stage, in_phase += Bytes{transfer.value});
    }
  });
  return ring;
}

/// A ring with further slots starts each copy so many tiles earlier. That takes the same time as
/// this one would, if each warp waited for the copy of so many tiles before.
void wait_for_earlier_copies(WarpPath& warp, const Ring& ring, unsigned further) {
  std::string events;
  EventWriter writer;
  std::deque<PipelineEvent> waits;
  for (EventReader reader(warp.events); auto event = reader.next();) {
    if (event->kind == PipelineEvent::Kind::kWait && ring.barriers.contains(event->subject)) {
      waits.push_back(*event);
      if (waits.size() > further + 1) waits.pop_front();
      event->subject = waits.front().subject;
      event->value = waits.front().value;
    }
    writer.add(*event, events);
  }
  warp.events = std::move(events);
}

void propose_longer_ring(const KernelTraits& kernel, Proposals& to) {
  if (!kernel.costs(Cause::kBulkCopy) && !kernel.costs(Cause::kMbarrier)) return;
  const Ring ring = ring_of(kernel.profile);
  const unsigned further = room_for(kernel, ring.stage);
  if (further == 0) return;
  const auto change = [=](Profile& profile) {
    each_warp(profile, [&](WarpPath& warp) { wait_for_earlier_copies(warp, ring, further); });
    profile.kernel.shape.shared += ring.stage * further;
  };
  const Indices copies = kernel.where([&](std::size_t i) {
    return kernel.opcode(i).async == Async::kBulk && kernel.opcode(i).action == Action::kLoad;
  });
  to.push_back({kDeeperPipeline, copies, change, 1.0 * further});
}

/// Nothing waits for the loads but the first of them, on the next trip. For that they get a
/// scoreboard, or else a register, that no other instruction uses.
void wait_a_trip_later(const Indices& loads, std::vector<Instruction>& code) {
  constexpr std::uint8_t kOwnBoard = Schedule::kScoreboards - 1;
  constexpr std::uint8_t kOtherBoard = kOwnBoard - 1;
  Register own = 0;
  for (Instruction& instruction : code) {
    for (const Register one : instruction.writes) own = std::max(own, one + 1);
    for (const Register one : instruction.reads) own = std::max(own, one + 1);
    if (!instruction.schedule) continue;
    Schedule& schedule = *instruction.schedule;
    for (std::uint8_t* const board : {&schedule.write_scoreboard, &schedule.read_scoreboard})
      *board = *board == kOwnBoard ? kOtherBoard : *board;
    if ((schedule.waits >> kOwnBoard & 1U) != 0)
      schedule.waits =
          static_cast<std::uint8_t>((schedule.waits ^ 1U << kOwnBoard) | 1U << kOtherBoard);
  }
  for (const std::size_t i : loads) {
    code[i].writes = {own};
    std::optional<Schedule>& schedule = code[i].schedule;
    if (schedule) schedule->write_scoreboard = kOwnBoard;
    if (i != loads.front()) continue;
    code[i].reads.push_back(own);
    if (schedule) schedule->waits |= 1U << kOwnBoard;
  }
}

}  // namespace

Staging staging_of(const KernelTraits& kernel) {
  Staging staging;
  std::set<std::size_t> loads;
  for (const std::size_t store : kernel.with_role(Role::kSharedStore, kTripsOfLoop)) {
    const std::vector<Register>& reads = kernel.profile.instructions[store].reads;
    const auto source = reads.empty() ? std::nullopt : kernel.writer_of(reads.back(), store);
    if (!source || kernel.role(*source) != Role::kGlobalLoad || kernel.reads_data(*source))
      continue;
    staging.stores.push_back(store);
    loads.insert(*source);
  }
  staging.loads.assign(loads.begin(), loads.end());
  return staging;
}

void copy_ahead(const KernelTraits& kernel, const Staging& staging, Profile& profile,
                Rewrite& rewrite) {
  rewrite.remove(staging.stores);
  // A copy writes shared memory as the store did.
  const double written =
      ratio(kernel.sum(staging.stores, Count::kSharedWavefronts), kernel.lane_bytes(staging.loads));
  for (const std::size_t i : staging.loads)
    profile.counts[i][Count::kSharedWavefronts] = scaled(1, written * kernel.lane_bytes({i}));
  if (!staging.loads.empty()) wait_a_trip_later(staging.loads, profile.instructions);
  // With two buffers, one barrier a trip both announces the new tile and frees the old one.
  const Indices barriers = kernel.where([&](std::size_t i) {
    return kernel.opcode(i).action == Action::kBarrier && kernel.trips(i) >= kTripsOfLoop;
  });
  rewrite.thin(barriers, 0.5);
  Bytes& shared = profile.kernel.shape.shared;
  shared = std::min(shared * 2, kernel.gpu.shared.per_block);
}

void propose_on_pipelines(const KernelTraits& kernel, Proposals& to) {
  if (kernel.is_rewritable()) propose_async_copies(kernel, to);
  propose_more_groups_in_flight(kernel, to);
  propose_longer_ring(kernel, to);
}

}  // namespace ppt

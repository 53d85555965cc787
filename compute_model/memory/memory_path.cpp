#include "compute_model/memory/memory_path.hpp"

#include <algorithm>

namespace ppt {
namespace {

constexpr auto kLatencyCause = enum_table<Level, Cause>({
    {Level::kShared, Cause::kSharedLatency},
    {Level::kL1, Cause::kL1Latency},
    {Level::kNearL2, Cause::kL2Latency},
    {Level::kFarL2, Cause::kL2Latency},
    {Level::kDram, Cause::kDramLatency},
    {Level::kHost, Cause::kLinkLatency},
});

/// The level that a draw from 0 to 1 picks, or `kCount` if the execution has no active lane.
Level draw_level(const MemoryDemand& demand, double draw, Wave wave) {
  for (const Level level : members<Level>()) {
    draw -= demand.share[level];
    if (level == Level::kNearL2) draw += demand.more_from_dram[wave];
    if (level == Level::kDram) draw -= demand.more_from_dram[wave];
    if (draw < 0) return level;
  }
  return Level::kCount;
}

/// Whether the load reaches one of the SM's ports, as all that goes beyond them must.
bool leaves_sm(const Load& load) {
  bool leaves = false;
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kQueues.size(); ++i)
    leaves = leaves || (!kQueues[i].is_common() && load.queues[i].value > 0);
  return leaves;
}

}  // namespace

/// One access on its way through the queues.
struct MemoryPath::Journey {
  Cycles arrival;  ///< at the next queue
  Wait done;

  /// Adds `service` to a queue, and waits for that only if the queue is `on_its_way`.
  void pass(Cycles& free_at, Cycles service, Cycles credit, Cause cause, bool on_its_way) {
    if (service.value == 0) return;
    // The maximum of two plain numbers is one instruction, and that of two `Cycles` is not.
    const Cycles start{std::max((arrival - credit).value, free_at.value)};
    free_at = start + service;
    if (!on_its_way) return;
    arrival.value = std::max(arrival.value, start.value);
    if (free_at > done.until) {
      done.until = free_at;
      done.queue = cause;
    }
  }
};

MemoryPath::MemoryPath(const Gpu& gpu, double share, unsigned sms)
    : gpu_(gpu),
      sharers_(1 / share),
      sms_(sms),
      shared_wavefront_{kLineBytes / gpu.shared.bandwidth.value},
      l1_wavefront_{kLineBytes / gpu.l1.bandwidth.value},
      latency_(enum_table<Level, Cycles>({{Level::kShared, gpu.shared.latency},
                                          {Level::kL1, gpu.l1.latency},
                                          {Level::kNearL2, gpu.l2.latency},
                                          {Level::kFarL2, gpu.l2.far_latency},
                                          {Level::kDram, gpu.l2.far_latency + gpu.dram.latency},
                                          {Level::kHost, gpu.host.access_latency}})),
      common_(std::make_shared<Common>(Common{DramLatency(gpu), {}})) {
  for (std::size_t i = 0; i < kQueues.size(); ++i) burst_credits_[i] = kQueues[i].burst_credit(gpu);
}

Wait MemoryPath::turn(const MemoryDemand& demand, Cycles time) const {
  const Cycles start = std::max(time, l1_free_at_);
  return {.until = start,
          .queue = demand.load.l1_cause(),
          .queued = static_cast<float>((start - time).value)};
}

// This runs for every timed access. Once the loop is unrolled, the rows' fields are constants.
inline void MemoryPath::pass_queues(const Load& load, Level level, Issue issue, Journey& journey,
                                    CycleStack& busy) {
  const bool reaches_l2 = level >= Level::kNearL2;
  // A store needs room in L2, so it waits for write-backs.
  const bool reaches_dram = level == Level::kDram || (reaches_l2 && !issue.returns_data);
  Common& common = *common_;
  Cycles longest;  // Queues with one cause work at the same time, so the longest service counts.
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kQueues.size(); ++i) {
    const Queue& queue = kQueues[i];
    Cycles service = queue.is_common() ? load.queues[i] * sharers_ : load.queues[i];
    const bool is_dram = queue.resource == Resource::kDram;
    journey.pass((queue.is_common() ? common.free_at : free_at_)[i], service, burst_credits_[i],
                 queue.cause, is_dram ? reaches_dram : reaches_l2);
    if (is_dram) common.dram.load(issue.time, service);
    if (queue.is_common()) service = service * sms_;  // `busy` is one SM's
    const bool opens_cause = i == 0 || kQueues[i - 1].cause != queue.cause;
    longest = opens_cause ? service : Cycles{std::max(longest.value, service.value)};
    if (i + 1 == kQueues.size() || kQueues[i + 1].cause != queue.cause)
      busy[queue.cause] += longest;
  }
}

// Every access puts its instruction's average load on all queues, and waits for those on its way.
Wait MemoryPath::access(const MemoryDemand& demand, Issue issue, CycleStack& busy) {
  const Level level = draw_level(demand, issue.draw, issue.wave);
  if (level == Level::kCount) return {issue.time};
  const Load& load = demand.load;
  const Cycles first_wavefront = level == Level::kShared ? shared_wavefront_ : l1_wavefront_;
  Journey journey{issue.time, {issue.time + first_wavefront, kLatencyCause[level]}};
  journey.pass(l1_free_at_, load.shared + load.l1, {}, load.l1_cause(), true);
  busy[Cause::kSharedBandwidth] += load.shared;
  busy[Cause::kL1Bandwidth] += load.l1;
  if (leaves_sm(load)) pass_queues(load, level, issue, journey, busy);

  Wait& done = journey.done;
  Cycles latency = latency_[level];
  if (level >= Level::kNearL2) latency += demand.added_latency;
  if (level == Level::kDram && issue.returns_data) {
    const DramLatency::Delay delay = common_->dram.draw(demand.mixture);
    done.at_least({issue.time + delay.queued, done.cause, Cause::kDramBandwidth});
    latency += delay.scatter;
  }
  done.queued = static_cast<float>((done.until - issue.time - first_wavefront).value);
  if (issue.returns_data) done.until += latency - first_wavefront;
  return done;
}

Wait MemoryPath::copy_in_bulk(const MemoryDemand& demand, double sectors, Issue issue,
                              CycleStack& busy) {
  const Cycles requests = gpu_.tma.line_interval * (demand.lines * sectors);
  const Cycles service = std::max(gpu_.tma.copy_interval, requests);
  issue.time = std::max(issue.time, tma_free_at_);
  tma_free_at_ = issue.time + service;
  busy[Cause::kBulkCopy] += service;
  MemoryDemand whole = demand;
  for (Cycles& time : whole.load.queues) time = time * sectors;
  Wait done = access(whole, issue, busy);
  // The unit makes its requests while the first of them already pass the queues.
  if (const Cycles queued{done.queued}; requests > queued) {
    done.until += requests - queued;
    done.queued = 0;
  }
  done.until += gpu_.tma.latency;
  done.cause = Cause::kBulkCopy;
  return done;
}

Wait MemoryPath::receive(double bytes, Cycles time) {
  Cycles& free_at = free_at_[kPortFromCrossbar];
  free_at = std::max(free_at, time) + to_move(bytes, gpu_.l2.sm_bandwidth);
  return {free_at + gpu_.l2.latency, Cause::kBulkCopy, Cause::kPortBandwidth,
          static_cast<float>((free_at - time).value)};
}

Wait MemoryPath::cross_cluster(double bytes, Cycles time, CycleStack& busy) {
  const Cycles service = to_move(bytes, gpu_.cluster.bandwidth);
  cluster_free_at_ = std::max(cluster_free_at_, time) + service;
  busy[Cause::kCluster] += service;
  return {cluster_free_at_ + gpu_.cluster.latency, Cause::kCluster};
}

}  // namespace ppt

#include "compute_model/memory/memory_demand.hpp"

#include <algorithm>

#include "core/hardware/occupancy.hpp"

namespace ppt {
namespace {

double real(std::uint64_t count) { return static_cast<double>(count); }

/// Dirty lines that earlier kernels left are taken to be written in full, and in their order.
Cycles write_back_time(const Profile& profile, const Counts& total, const Gpu::Dram& dram) {
  const std::uint64_t own = std::min(profile.written_back.value, total[Count::kDirtied]);
  const double own_share = ratio(own, total[Count::kDirtied]);
  const double inherited = real(profile.written_back.value - own) * kSectorBytes;
  const double filled_rows = real(total[Count::kPartialRows]) *
                             ratio(profile.fill_reads.value, total[Count::kPartialsOpened]);
  const double lines = (real(total[Count::kDirtiedLines]) * own_share) + (inherited / kLineBytes);
  const double rows =
      (real(total[Count::kDirtiedRows]) * own_share) + (inherited / real(dram.row_size.value));
  // Lines leave L2 one by one, and each takes a turn of its own however few sectors it has.
  const Cycles turns = to_move(lines * real(dram.line_write_size.value), dram.bandwidth) +
                       dram_time(0, filled_rows, dram);
  return std::max(turns, dram_time(real((profile.written_back + profile.fill_reads).value),
                                   rows + filled_rows, dram));
}

/// L1 takes requests in order, so those behind a store wait until its last flit has
/// left the SM. This is how long that takes beyond the store's own wavefronts.
Cycles held_by_stores(const Counts& counts, const Gpu& gpu) {
  if (counts[Count::kL2WriteSectors] == 0) return {};
  const Cycles flits{real(counts[Count::kL2Lines] + counts[Count::kL2WriteSectors])};
  const Cycles own = to_move(real(counts[Count::kL1Wavefronts]) * kLineBytes, gpu.l1.bandwidth);
  return std::max(flits - own, Cycles{});
}

/// Where many requests wait for each fetch, blocks share lines, and those that start later find
/// them in L2. So such waits go to the first wave, which is `first_wave` of the grid, as far as
/// they fit.
void favour_late_waves(const Counts& counts, double first_wave, MemoryDemand& demand) {
  const double dram = demand.share[Level::kDram];
  if (dram == 0 || first_wave == 0 || first_wave == 1) return;
  const double hits = demand.share[Level::kNearL2] + demand.share[Level::kFarL2];
  const double fetching = ratio(counts[Count::kL2Misses], counts[Count::kL2Sectors]);
  const double waiting = ratio(counts[Count::kDramRequests], counts[Count::kL2Requests]);
  const double following = dram * (1 - std::min(ratio(fetching, waiting), 1.0));
  const double moved = std::min(following * (1 - first_wave), hits * first_wave);
  demand.more_from_dram[Wave::kFirst] = moved / first_wave;
  demand.more_from_dram[Wave::kLater] = -moved / (1 - first_wave);
}

double mixture(Sectors read, Sectors written) {
  const double share = ratio(written.value, (read + written).value);
  return 4 * share * (1 - share);
}

}  // namespace

MemoryDemands::MemoryDemands(const Profile& profile, const Gpu& gpu)
    : profile_(profile),
      gpu_(gpu),
      total_(profile.total()),
      reads_(profile.total([](const Opcode& opcode) { return opcode.action != Action::kStore; })),
      write_backs_(write_back_time(profile, total_, gpu.dram)),
      first_wave_(std::min(
          ratio(std::uint64_t{gpu.sms} * occupancy_of(profile.kernel.shape, gpu).blocks_per_sm,
                profile.blocks),
          1.0)),
      mixture_(mixture(Sectors{total_[Count::kDramSectors]} + profile.fill_reads,
                       profile.written_back)) {
  for (std::size_t i = 0; i < profile.counts.size(); ++i) {
    if (profile.counts[i][Count::kRecords] > 0) recorded_.push_back(i);
  }
}

Load MemoryDemands::load_of(const Counts& counts, std::uint64_t bulk_reads) const {
  // Write-backs fall on whatever brings sectors in, since that is what evicts.
  const auto brought_in = [](const Counts& by) {
    return by[Count::kDramSectors] + by[Count::kDirtied];
  };
  const double evicts = ratio(brought_in(counts), brought_in(total_));
  const Traffic traffic{
      .counts = counts,
      .written_back = evicts * real((profile_.written_back + profile_.fill_reads).value),
      .write_back_time = write_backs_ * evicts,
      .mixture = mixture_,
      .bulk_reads = real(bulk_reads)};
  Load load{
      .shared = to_move(traffic[Count::kSharedWavefronts] * kLineBytes, gpu_.shared.bandwidth),
      .l1 = to_move(traffic[Count::kL1Wavefronts] * kLineBytes, gpu_.l1.bandwidth),
      .queues = {}};
  for (std::size_t i = 0; i < kQueues.size(); ++i)
    load.queues[i] = kQueues[i].service(traffic, gpu_);
  return load;
}

Load MemoryDemands::total() const {
  const Counts bulk_reads = profile_.total([](const Opcode& opcode) {
    return opcode.async == Async::kBulk && opcode.action == Action::kLoad;
  });
  Load load = load_of(total_, bulk_reads[Count::kL2Sectors]);
  for (std::size_t i = 0; i < profile_.counts.size(); ++i) {
    if (profile_.instructions[i].opcode.async != Async::kBulk)
      load.l1 += held_by_stores(profile_.counts[i], gpu_);
  }
  return load;
}

MemoryDemand MemoryDemands::demand_of(const Counts& counts, std::uint64_t executions) const {
  const double requests = real(counts[Count::kRequests]);
  // A copy is both kinds of request, and a generic access may be.
  const double active = std::min(real(executions), requests + real(counts[Count::kSharedRequests]));
  MemoryDemand demand;
  demand.mixture = mixture_;
  if (active == 0) return demand;

  // A pending hit waits as long as the miss that it follows.
  const Counts& misses = counts[Count::kL2Requests] > 0 ? counts : reads_;
  const double beyond_l1 = real(counts[Count::kL2Requests] + counts[Count::kPendingRequests]);
  const double dram = beyond_l1 * ratio(misses[Count::kDramRequests], misses[Count::kL2Requests]);
  const double far = beyond_l1 * ratio(misses[Count::kFarRequests], misses[Count::kL2Requests]);
  const double host = beyond_l1 * ratio(misses[Count::kHostRequests], misses[Count::kL2Requests]);
  demand.share = {
      {active - requests, requests - beyond_l1, beyond_l1 - far - dram - host, far, dram, host}};
  // A texture fetch may make several requests, of which one then stands for all.
  for (double& share : demand.share.values)
    share = std::max(share, 0.0) / std::max(real(executions), requests);

  favour_late_waves(misses, first_wave_, demand);
  demand.added_latency = added_latency(misses, gpu_);

  const Load all = load_of(counts);
  const double each = 1 / active;
  demand.load = {all.shared * each, (all.l1 + held_by_stores(counts, gpu_)) * each, all.queues};
  for (Cycles& service : demand.load.queues) service = service * each;
  return demand;
}

MemoryDemand MemoryDemands::demand_of_sector(const Counts& counts, bool reads) const {
  MemoryDemand demand = demand_of(counts, counts[Count::kRequests]);
  const double each = ratio(1, counts[Count::kSectors]);
  demand.load = {{}, {}, load_of(counts, reads ? counts[Count::kL2Sectors] : 0).queues};
  for (Cycles& service : demand.load.queues) service = service * each;
  demand.lines = real(counts[Count::kL2Lines]) * each;
  return demand;
}

/// PPT-GPU's memory records carry no PC, so an instruction takes the counts of all records with its
/// opcode. Failing those, it takes the records with its action and space, or just its action.
Counts MemoryDemands::records_like(const Opcode& opcode) const {
  Counts same_text;
  Counts same_space;
  Counts same_action;
  for (const std::size_t i : recorded_) {
    const Opcode& other = profile_.instructions[i].opcode;
    if (other.action != opcode.action) continue;
    same_action += profile_.counts[i];
    if (other.space == opcode.space) same_space += profile_.counts[i];
    if (other.text == opcode.text) same_text += profile_.counts[i];
  }
  for (const Counts& counts : {same_text, same_space, same_action}) {
    if (counts[Count::kRecords] > 0) return counts;
  }
  Counts one_hit;
  one_hit[Count::kRecords] = one_hit[Count::kRequests] = one_hit[Count::kL1Wavefronts] = 1;
  return one_hit;
}

MemoryDemand MemoryDemands::of(std::size_t instruction) const {
  const Counts& own = profile_.counts[instruction];
  if (const Opcode& opcode = profile_.instructions[instruction].opcode;
      opcode.async == Async::kBulk)
    return demand_of_sector(own, opcode.action == Action::kLoad);
  if (profile_.kernel.listing == Listing::kEveryWarp || own[Count::kSharedRequests] > 0) {
    return demand_of(own, own[Count::kExecutions]);
  }
  const Counts records = records_like(profile_.instructions[instruction].opcode);
  MemoryDemand demand = demand_of(records, records[Count::kRecords]);
  demand.pooled = true;
  return demand;
}

}  // namespace ppt

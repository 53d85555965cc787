#pragma once

#include <algorithm>
#include <array>

#include "core/cause.hpp"
#include "core/command.hpp"
#include "core/counts.hpp"
#include "core/hardware/gpu.hpp"
#include "core/hardware/l2_slices.hpp"

// The queues and bandwidths between an SM and DRAM or the host. A row of `kQueues` is all that the
// timing of an access, the bound on a kernel's time and the sharing between streams know of one.
namespace ppt {

inline Cycles to_move(double bytes, Bandwidth bandwidth) { return {bytes / bandwidth.value}; }

/// DRAM moves bytes and opens rows at the same time, so the slower of the two counts.
inline Cycles dram_time(double sectors, double rows, const Gpu::Dram& dram) {
  return std::max(to_move(sectors * kSectorBytes, dram.bandwidth * dram.efficiency),
                  to_move(rows * static_cast<double>(dram.access_size.value),
                          dram.bandwidth * dram.scattered_efficiency));
}

/// Some of a kernel's accesses, with their share of the write-backs that the kernel causes.
struct Traffic {
  const Counts& counts;
  double written_back = 0;  ///< sectors, with those that are read to complete them
  Cycles write_back_time;   ///< of DRAM
  double mixture = 0;       ///< as in `MemoryDemand`
  double bulk_reads = 0;    ///< the sectors that the TMA unit reads

  [[nodiscard]] double operator[](Count count) const { return static_cast<double>(counts[count]); }
  [[nodiscard]] double share_of_requests(Count count) const {
    return ratio(counts[count], counts[Count::kL2Requests]);
  }
  /// The crossbar carries to L2 a header for each line, read or written, and each written sector.
  [[nodiscard]] double flits() const {
    return (*this)[Count::kL2Lines] + (*this)[Count::kL2WriteSectors];
  }
};

/// Each line of a request crosses the link to the host as one packet. A copy's bandwidth is that of
/// full packets.
inline Cycles link_time(double lines, double sectors, const Gpu::Host& host) {
  const auto header = static_cast<double>(host.packet_header.value);
  return to_move((sectors * kSectorBytes) + (lines * header),
                 host.pinned_bandwidth * (1 + (header / kLineBytes)));
}
inline Cycles link_reads(const Traffic& traffic, const Gpu& gpu) {
  return link_time(traffic[Count::kHostReadLines], traffic[Count::kHostReadSectors], gpu.host);
}
inline Cycles link_writes(const Traffic& traffic, const Gpu& gpu) {
  return link_time(traffic[Count::kHostWriteLines], traffic[Count::kHostWriteSectors], gpu.host);
}

/// What translation and the link between dies add to the latency of a request to L2, on average.
inline Cycles added_latency(const Counts& counts, const Gpu& gpu) {
  const auto share = [&](Count count) { return ratio(counts[count], counts[Count::kL2Requests]); };
  return (gpu.dies.latency * share(Count::kOtherDieRequests)) +
         (gpu.tlb.miss_latency * share(Count::kTlbMisses));
}

inline Cycles no_credit(const Gpu&) { return {}; }

struct Queue {
  Cause cause;        ///< that a wait in it is charged to. Rows with the same cause stand together
  Resource resource;  ///< that it is a part of. With `Resource::kSms`, each SM has one of its own
  /// For how long the traffic occupies it.
  Cycles (*service)(const Traffic&, const Gpu&);
  /// An SM is not held to its share of a common queue from cycle to cycle. While it was idle the
  /// others used more, so it may catch up on this much.
  Cycles (*burst_credit)(const Gpu&) = no_credit;

  [[nodiscard]] constexpr bool is_common() const { return resource != Resource::kSms; }
};

/// In the order in which an access passes them. g++ 12 would not fold the fields into constants
/// if the type were deduced as `std::array kQueues{...}`.
inline constexpr auto kQueues = std::to_array<Queue>({
    // An SM's port to the crossbar takes one flit a cycle.
    {.cause = Cause::kPortBandwidth,
     .resource = Resource::kSms,
     .service = [](const Traffic& traffic, const Gpu&) { return Cycles{traffic.flits()}; }},

    // An SM's port from the crossbar.
    {.cause = Cause::kPortBandwidth,
     .resource = Resource::kSms,
     .service =
         [](const Traffic& traffic, const Gpu& gpu) {
           const double sectors = traffic[Count::kL2Sectors] - traffic[Count::kL2WriteSectors];
           const Cycles miss_penalty = gpu.l2.far_latency + gpu.dram.latency - gpu.l2.latency;
           const Cycles latency = gpu.l2.latency +
                                  (miss_penalty * traffic.share_of_requests(Count::kDramRequests)) +
                                  ((gpu.host.access_latency - gpu.l2.latency) *
                                   traffic.share_of_requests(Count::kHostRequests)) +
                                  added_latency(traffic.counts, gpu);
           // By Little's law, a limit on sectors in flight is one on their rate. The TMA unit
           // needs no room in L1 for its own.
           return std::max(to_move(sectors * kSectorBytes, gpu.l2.sm_bandwidth),
                           latency * ((sectors - traffic.bulk_reads) / gpu.l1.misses_in_flight));
         }},

    // The crossbar from all SMs to L2.
    {.cause = Cause::kL2Bandwidth,
     .resource = Resource::kL2,
     .service =
         [](const Traffic& traffic, const Gpu& gpu) {
           // A slice corrects errors, so it must read a sector to write a part of it.
           const double turns = traffic.flits() +
                                (gpu.l2.partial_write_cost * traffic[Count::kL2PartialWrites]) +
                                (gpu.l2.partial_update_cost * traffic[Count::kL2PartialUpdates]);
           return to_move(turns * kLineBytes / (1 + kSectorsPerLine),
                          gpu.l2.bandwidth * gpu.l2.write_share);
         },
     .burst_credit = [](const Gpu& gpu) { return gpu.l2.burst_credit; }},

    // L2's slices.
    {.cause = Cause::kL2Bandwidth,
     .resource = Resource::kL2,
     .service =
         [](const Traffic& traffic, const Gpu& gpu) {
           // A far hit or a miss on a line of another partition passes a slice of both. Requests
           // that only wait for a fetch under way do not repeat it.
           const double read = traffic[Count::kL2Sectors] - traffic[Count::kL2WriteSectors];
           const double beyond_near = (read * traffic.share_of_requests(Count::kFarRequests)) +
                                      std::min(read, traffic[Count::kL2Misses]);
           const double twice = beyond_near * (1 - (1.0 / gpu.l2.partitions));
           // What comes from DRAM or goes there is both written to a slice and read from it.
           const double for_dram = 2 * (traffic[Count::kDramSectors] + traffic.written_back);
           const double sectors = std::max(traffic[Count::kL2Occupied] + twice, for_dram);
           return to_move(sectors * kSectorBytes, gpu.l2.bandwidth);
         },
     .burst_credit = [](const Gpu& gpu) { return gpu.l2.burst_credit; }},

    // The slice that holds the busiest line, or in a divided L2 one such slice in each partition.
    {.cause = Cause::kL2Bandwidth,
     .resource = Resource::kL2,
     .service =
         [](const Traffic& traffic, const Gpu& gpu) {
           const Bandwidth of_slice = gpu.l2.bandwidth * (1 / slices_of(gpu.l2));
           return to_move(traffic[Count::kL2BusiestLine] * kSectorBytes,
                          of_slice * gpu.l2.partitions);
         },
     .burst_credit = [](const Gpu& gpu) { return gpu.dram.burst_credit; }},

    // The links between the dies, all together.
    {.cause = Cause::kDieBandwidth,
     .resource = Resource::kL2,
     .service =
         [](const Traffic& traffic, const Gpu& gpu) {
           return to_move(traffic[Count::kOtherDieSectors] * kSectorBytes, gpu.dies.bandwidth);
         },
     .burst_credit = [](const Gpu& gpu) { return gpu.l2.burst_credit; }},

    // The slices' atomic units.
    {.cause = Cause::kAtomics,
     .resource = Resource::kL2,
     .service =
         [](const Traffic& traffic, const Gpu& gpu) {
           const double in_busiest_slice = std::max(traffic[Count::kSerialAtomics],
                                                    traffic[Count::kAtomics] / slices_of(gpu.l2));
           const double doubles = ratio(traffic[Count::kDoubleAtomics], traffic[Count::kAtomics]);
           // A chain's operations are on one word each, where the width makes no difference.
           const double wide =
               doubles * std::max(in_busiest_slice - traffic[Count::kChainedAtomics], 0.0);
           const double turns = in_busiest_slice + (wide * (gpu.l2.double_atomic_cost - 1));
           return std::max(gpu.l2.atomic_interval * turns,
                           gpu.l2.float_atomic_interval * traffic[Count::kChainedAtomics]);
         },
     .burst_credit = [](const Gpu& gpu) { return gpu.dram.burst_credit; }},

    // DRAM's channels.
    {.cause = Cause::kDramBandwidth,
     .resource = Resource::kDram,
     .service =
         [](const Traffic& traffic, const Gpu& gpu) {
           const Cycles reads =
               dram_time(traffic[Count::kDramSectors], traffic[Count::kDramRows], gpu.dram);
           return (reads + traffic.write_back_time) * (1 + (gpu.dram.turnaround * traffic.mixture));
         },
     .burst_credit = [](const Gpu& gpu) { return gpu.dram.burst_credit; }},

    // The link to the host: each direction, and the two together.
    {.cause = Cause::kLinkBandwidth,
     .resource = Resource::kLinkToDevice,
     .service = link_reads,
     .burst_credit = [](const Gpu& gpu) { return gpu.host.access_latency; }},
    {.cause = Cause::kLinkBandwidth,
     .resource = Resource::kLinkToHost,
     .service = link_writes,
     .burst_credit = [](const Gpu& gpu) { return gpu.host.access_latency; }},
    {.cause = Cause::kLinkBandwidth,
     .resource = Resource::kLinkBothWays,
     .service =
         [](const Traffic& traffic, const Gpu& gpu) {
           return (link_reads(traffic, gpu) + link_writes(traffic, gpu)) * (0.5 / gpu.host.duplex);
         },
     .burst_credit = [](const Gpu& gpu) { return gpu.host.access_latency; }},
});

inline constexpr std::size_t kPortFromCrossbar = 1;  ///< its row

/// A time for each row of `kQueues`.
using QueueTimes = std::array<Cycles, kQueues.size()>;

}  // namespace ppt

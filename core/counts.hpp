#pragma once

#include <array>
#include <cstdint>

#include "core/support/enum_array.hpp"

namespace ppt {

/// What is counted for each static instruction.
enum class Count : std::uint8_t {
  kExecutions,  ///< by a warp, with any number of active lanes
  kLanes,       ///< active ones, summed over the executions
  kRecords,     ///< memory records that a trace lists separately (see Listing)

  kRequests,  ///< to global or local memory
  kSectors,
  kL1Hits,  ///< sectors
  kL1Wavefronts,
  kLocalRequests,  ///< the local part of kRequests, and so on
  kLocalSectors,
  kLocalL1Hits,
  kLocalL2Sectors,

  kPendingRequests,  ///< hit in L1, on a sector that is still on its way there
  kL2Requests,       ///< requests that reach L2
  kFarRequests,      ///< L2 requests that the far partition serves
  kDramRequests,     ///< L2 requests that wait for DRAM: for their own fetch or one under way
  kTlbMisses,        ///< L2 requests that wait for a translation

  kL2Sectors,
  kL2Lines,           ///< each is a packet to one slice
  kL2Occupied,        ///< sectors read, with those that share an access of L2 with one
  kL2BusiestLine,     ///< sectors occupied in the line that has most, summed over the waves
  kL2WriteSectors,    ///< the part of kL2Sectors that stores and atomics send
  kL2PartialWrites,   ///< written sectors that a store covers only in part
  kL2PartialUpdates,  ///< the part of kL2PartialWrites whose sectors L2 holds
  kL2Misses,          ///< sectors
  kFirstReads,        ///< sectors fetched at their first use, even if earlier work left them in L2
  kDramSectors,       ///< read, with those that share a DRAM access with a miss
  kDramRows,          ///< rows opened for kDramSectors
  kDirtied,           ///< clean sectors made dirty, each of which is written back once
  kDirtiedLines,
  kDirtiedRows,     ///< DRAM rows that writing them back would open
  kPartialsOpened,  ///< absent sectors written in part
  kPartialsClosed,  ///< the part of kPartialsOpened that is later completed or read
  kPartialRows,     ///< DRAM rows that reading all of kPartialsOpened would open
  kAtomics,         ///< operations, each on one sector
  kDoubleAtomics,   ///< the part of kAtomics in double precision
  kSerialAtomics,   ///< those in the slice that takes most, summed over the waves
  kChainedAtomics,  ///< dependent floating-point atomics on the busiest line

  kOtherDieRequests,  ///< of kL2Requests, those that another die serves
  kOtherDieSectors,   ///< read or written

  kHostRequests,   ///< of kL2Requests, those that go on to the host's memory
  kHostReadLines,  ///< an atomic counts both as a read and as a write
  kHostReadSectors,
  kHostWriteLines,
  kHostWriteSectors,

  kSharedRequests,
  kSharedWavefronts,
  kSharedConflicts,  ///< wavefronts beyond those that the access's width needs

  kConstantRequests,  ///< loads from constant memory whose addresses a register gives
  kConstantWords,     ///< distinct ones in each request
  kConstantMisses,    ///< lines of the constant cache

  kAddresses,  ///< global ones, as the trace gives them
  kDroppedAddresses,
  kZeroAddresses,
  kCount
};

using Counts = EnumArray<Count, std::uint64_t>;

/// Sector reads by reuse distance in lines. Bin n holds the distances below 2^n that no earlier bin
/// holds; the last bin holds first uses and distances beyond the horizon.
using DistanceHistogram = std::array<std::uint64_t, 33>;

}  // namespace ppt

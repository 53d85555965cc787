#include "engine/advice/floor.hpp"

#include "compute_model/memory/queues.hpp"

namespace ppt {

// Each sector that the kernel uses must pass L2 once. It must pass DRAM once too, unless earlier
// work has left it in L2, or it is still there at the end.
Floor floor_of(const KernelPrediction& launch, const Gpu& gpu) {
  const Profile& profile = launch.kept->profile;
  const Counts all = profile.total();
  // No more sectors are needed than the lanes' bytes fill, however strided those are now.
  const auto needed = [&](Count sectors, Action other_way) {
    std::uint64_t bytes = 0;
    for (std::size_t i = 0; i < profile.counts.size(); ++i) {
      const Opcode& opcode = profile.instructions[i].opcode;
      const Counts& counts = profile.counts[i];
      const bool has_lanes = opcode.async != Async::kBulk && opcode.type != OpcodeType::kTexture;
      if (counts[Count::kSectors] > 0 && counts[Count::kLocalRequests] == 0 &&
          opcode.action != other_way)
        bytes +=
            has_lanes ? counts[Count::kAddresses] * opcode.width : counts[sectors] * kSectorBytes;
    }
    return std::min(all[sectors], bytes / kSectorBytes);
  };
  const std::uint64_t read = needed(Count::kFirstReads, Action::kStore);
  const std::uint64_t written = needed(Count::kDirtied, Action::kLoad);
  const std::uint64_t left_dirty =
      all[Count::kDirtied] - std::min(all[Count::kDirtied], profile.written_back.value);
  const std::uint64_t through_l2 = std::max(read, written);
  const std::uint64_t through_dram =
      std::min(read, all[Count::kDramSectors]) + (written - std::min(written, left_dirty));

  const std::uint64_t of_launch = launch.timing.stack[Cause::kLaunch];
  Floor floor;
  Cycles longest;
  const auto consider = [&](Floor::Limit limit, Cycles time) {
    if (time <= longest) return;
    longest = time;
    if (time.value > static_cast<double>(of_launch)) floor.limit = limit;
  };
  consider(Floor::Limit::kArithmetic, {launch.workload.arithmetic_us * launch.clock.value / 1e6});
  consider(Floor::Limit::kL2,
           to_move(static_cast<double>(through_l2) * kSectorBytes, gpu.l2.bandwidth));
  consider(Floor::Limit::kDram, dram_time(static_cast<double>(through_dram), 0, gpu.dram));
  floor.cycles =
      std::min(of_launch + static_cast<std::uint64_t>(longest.value), launch.timing.cycles);
  return floor;
}

}  // namespace ppt

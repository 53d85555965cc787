#include "device/launch_checks.hpp"

#include <fmt/format.h>

#include "core/hardware/occupancy.hpp"
#include "device/failure.hpp"
#include "emulator/launch_shape.hpp"

namespace ppt::device {
namespace {

using emulator::Dim3;

bool is_within(Dim3 size, Dim3 most) {
  return size.x <= most.x && size.y <= most.y && size.z <= most.z;
}

void check_sizes(const emulator::Launch& launch, const Function& function, const Gpu& gpu) {
  const Dim3 block = launch.block;
  const unsigned most = gpu.sm.threads_per_block;
  if (!is_within(launch.grid, kMostBlocks)) {
    throw Failure(Problem::kInvalidConfiguration,
                  fmt::format("its grid is {}, and the largest is {}", text_of(launch.grid),
                              text_of(kMostBlocks)));
  }
  if (!is_within(block, {most, most, kMostBlockDepth}) || block.volume() > most) {
    throw Failure(Problem::kInvalidConfiguration,
                  fmt::format("its block is {}, and {} takes {} threads, at most {} deep",
                              text_of(block), gpu.name, most, kMostBlockDepth));
  }
  const emulator::Kernel& kernel = *function.kernel;
  if (kernel.most_threads && block.volume() > kernel.most_threads->volume()) {
    throw Failure(Problem::kInvalidValue,
                  fmt::format("its block has {} threads, and its launch bounds allow {}",
                              block.volume(), kernel.most_threads->volume()));
  }
  if (kernel.exact_threads && block != *kernel.exact_threads) {
    throw Failure(Problem::kInvalidValue,
                  fmt::format("its block is {}, and must be {}", text_of(block),
                              text_of(*kernel.exact_threads)));
  }
  if (const Bytes limit = function.most_dynamic_shared(gpu); launch.dynamic_shared > limit) {
    throw Failure(
        Problem::kInvalidValue,
        fmt::format("it asks for {} B of dynamic shared memory, and may have {} B; "
                    "cudaFuncSetAttribute raises that to {} B with the static part",
                    launch.dynamic_shared.value, limit.value, gpu.shared.per_block.value));
  }
}

/// Runs a check of clusters, and turns its error into a Failure.
template <class Check>
auto checking_clusters(const Check& check) {
  try {
    return check();
  } catch (const emulator::InvalidCluster& error) {
    throw Failure(Problem::kInvalidCluster, error.what());
  }
}

}  // namespace

emulator::Launch unchecked_launch(const Function& function, const LaunchRequest& request) {
  emulator::Launch launch;
  launch.grid = request.grid;
  launch.block = request.block;
  count_in_blocks(*function.kernel, launch);
  launch.dynamic_shared = request.dynamic_shared;
  launch.cooperative = request.cooperative;
  launch.registers = function.registers;
  launch.static_shared = function.static_shared;
  launch.sm_version = function.sm_version;
  launch.carveout = request.carveout;
  launch.l2_policy.window = request.l2_window;
  return launch;
}

std::optional<Dim3> cluster_of(const Function& function, const LaunchRequest& request,
                               const Gpu& gpu) {
  return checking_clusters(
      [&] { return emulator::cluster_of(function.clusters, request.cluster, gpu); });
}

emulator::Launch checked_launch(const Function& function, const LaunchRequest& request,
                                const Gpu& gpu) {
  emulator::Launch launch = unchecked_launch(function, request);
  check_sizes(launch, function, gpu);
  launch.cluster = cluster_of(function, request, gpu);
  checking_clusters([&] { require_whole_clusters(launch); });
  launch.gpu = &gpu;
  launch.sms = gpu.sms;

  const LaunchShape shape = shape_of(*function.kernel, launch);
  launch.resident_blocks = resident_clusters(shape, gpu) * shape.cluster_blocks;
  if (launch.resident_blocks == 0) {
    throw Failure(launch.cooperative ? Problem::kCooperativeGridTooLarge : Problem::kOutOfResources,
                  why_it_cannot_launch(shape, gpu));
  }
  if (launch.cooperative && shape.blocks > launch.resident_blocks) {
    throw Failure(Problem::kCooperativeGridTooLarge,
                  fmt::format("it has {} cooperating blocks, and {} holds {} at once", shape.blocks,
                              gpu.name, launch.resident_blocks));
  }
  return launch;
}

}  // namespace ppt::device

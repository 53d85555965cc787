// Launches of kernels.

#include "drivers/cuda/api/configuration.hpp"

namespace ppt::cuda {
namespace {

using emulator::Dim3;

/// The configurations between `<<<...>>>` and their launch. They form a stack, since a launch's
/// arguments may launch kernels themselves.
struct PendingConfigurations {
  std::array<Configuration, 16> stack;
  std::size_t depth = 0;
};
thread_local PendingConfigurations pending;

void launch(Context& context, const void* host, const Configuration& configuration,
            Arguments arguments, bool cooperative) {
  context.streams.at(configuration.stream);
  try {
    context.streams.submit(configuration.stream,
                           prepare_launch(context, host, configuration, arguments, cooperative));
  } catch (const Error&) {
    context.streams.spoil_own_capture(configuration.stream);
    throw;
  }
}

}  // namespace

/// Returns 0 if the launch is to go ahead.
PPT_API unsigned __cudaPushCallConfiguration(Dim3 grid, Dim3 block, std::size_t dynamic_shared,
                                             StreamHandle stream) {
  if (pending.depth == pending.stack.size()) {
    return static_cast<unsigned>(call([](Context&) {
      throw Refusal(Status::kInvalidConfiguration, "launches nest too deeply in their arguments");
    }));
  }
  pending.stack[pending.depth++] = {grid, block, dynamic_shared, stream};
  return 0;
}

PPT_API Status __cudaPopCallConfiguration(Dim3* grid, Dim3* block, std::size_t* dynamic_shared,
                                          StreamHandle* stream) {
  if (pending.depth == 0) return last_error() = Status::kMissingConfiguration;
  const Configuration& top = pending.stack[--pending.depth];
  *grid = top.grid;
  *block = top.block;
  *dynamic_shared = top.dynamic_shared;
  *stream = top.stream;
  return Status::kSuccess;
}

// The runtimes of CUDA 12 and 13 export these three under their own names.

PPT_API Status pptLaunchKernel(const void* host, Dim3 grid, Dim3 block, void** arguments,
                               std::size_t dynamic_shared, StreamHandle stream) {
  const auto body = [&](Context& context) {
    launch(context, host, {grid, block, dynamic_shared, stream}, {arguments}, false);
  };
  return call(body, "cudaLaunchKernel");
}
PPT_PER_THREAD(pptLaunchKernel, _ptsz, 6)

PPT_API Status pptLaunchCooperativeKernel(const void* host, Dim3 grid, Dim3 block, void** arguments,
                                          std::size_t dynamic_shared, StreamHandle stream) {
  const auto body = [&](Context& context) {
    launch(context, host, {grid, block, dynamic_shared, stream}, {arguments}, true);
  };
  return call(body, "cudaLaunchCooperativeKernel");
}
PPT_PER_THREAD(pptLaunchCooperativeKernel, _ptsz, 6)

PPT_API Status pptLaunchKernelExC(const Configuration* configuration, const void* host,
                                  void** arguments) {
  const auto body = [&](Context& context) {
    launch(context, host, pointee(configuration), {arguments}, false);
  };
  return call(body, "cudaLaunchKernelExC");
}
PPT_PER_THREAD(pptLaunchKernelExC, _ptsz, 3)

/// CUDA 13 reports a bad grid or block as the driver does, and CUDA 12 by an error of its own.
PPT_API Status pptLaunchStatus(Status status, int version) {
  constexpr int kFirstWithDriversError = 13000;
  if (status != Status::kInvalidConfiguration || version < kFirstWithDriversError) return status;
  return last_error() = Status::kInvalidValue;
}

PPT_API Status cuLaunchKernelEx(const DriverConfiguration* given, const void* function,
                                void** arguments, void** extra) {
  return driver_call([&](Context& context) {
    launch(context, function, pointee(given).for_runtime(), {arguments, extra}, false);
  });
}
PPT_PER_THREAD(cuLaunchKernelEx, _ptsz, 4)

PPT_API Status cuLaunchKernel(const void* function, unsigned grid_x, unsigned grid_y,
                              unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                              unsigned dynamic_shared, StreamHandle stream, void** arguments,
                              void** extra) {
  return driver_call([&](Context& context) {
    launch(context, function,
           {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, dynamic_shared, stream},
           {arguments, extra}, false);
  });
}
PPT_PER_THREAD(cuLaunchKernel, _ptsz, 11)

PPT_API Status cuLaunchCooperativeKernel(const void* function, unsigned grid_x, unsigned grid_y,
                                         unsigned grid_z, unsigned block_x, unsigned block_y,
                                         unsigned block_z, unsigned dynamic_shared,
                                         StreamHandle stream, void** arguments) {
  const DriverCall scope(__func__);
  return pptLaunchCooperativeKernel(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z},
                                    arguments, dynamic_shared, stream);
}
PPT_PER_THREAD(cuLaunchCooperativeKernel, _ptsz, 10)

}  // namespace ppt::cuda

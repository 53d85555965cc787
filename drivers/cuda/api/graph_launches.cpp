// The executable forms of graphs: making, updating and launching them.

#include "drivers/cuda/api/graphs.hpp"

namespace ppt::cuda {

using device::Executable;
using device::UpdateResult;

namespace {

/// `cudaGraphInstantiateParams`.
struct Instantiation {
  enum Result : int { kSuccess, kError, kInvalidStructure };

  std::uint64_t flags;
  StreamHandle upload_stream;
  NodeHandle wrong_node;
  Result result;
};

ExecutableHandle instantiate(Context& context, GraphHandle graph, std::uint64_t flags) {
  constexpr std::uint64_t kExclusive = Executable::kFreeOnLaunch | Executable::kDeviceLaunch;
  require(flags < std::uint64_t{2} * Executable::kPriorities && (flags & kExclusive) != kExclusive);
  context.streams.forbid_unsafe_call();
  return context.graphs.instantiate(graph, flags & ~std::uint64_t{Executable::kUpload});
}

}  // namespace

PPT_API Status cudaGraphInstantiate(ExecutableHandle* executable, GraphHandle graph,
                                    std::uint64_t flags) {
  return call([&](Context& context) {
    require(executable != nullptr && (flags & Executable::kUpload) == 0);
    *executable = instantiate(context, graph, flags);
  });
}
PPT_ALIAS(cudaGraphInstantiate, WithFlags);
PPT_DRIVER_FORM(cuGraphInstantiateWithFlags, cudaGraphInstantiate, 3)

PPT_API Status cudaGraphInstantiateWithParams(ExecutableHandle* executable, GraphHandle graph,
                                              Instantiation* parameters) {
  return call([&](Context& context) {
    auto& [flags, upload_stream, wrong_node, result] = pointee(parameters);
    wrong_node = {};
    result = Instantiation::kError;
    require(executable != nullptr);
    if ((flags & Executable::kUpload) != 0) context.streams.at(upload_stream);
    if (const std::optional<NodeHandle> node = node_in_cycle(context.graphs.at(graph))) {
      wrong_node = *node;
      result = Instantiation::kInvalidStructure;
    }
    *executable = instantiate(context, graph, flags);
    result = Instantiation::kSuccess;
  });
}
PPT_PER_THREAD(cudaGraphInstantiateWithParams, _ptsz, 3)
PPT_DRIVER_FORM(cuGraphInstantiateWithParams, cudaGraphInstantiateWithParams, 3)
PPT_PER_THREAD(cuGraphInstantiateWithParams, _ptsz, 3)

PPT_API Status cudaGraphExecGetFlags(ExecutableHandle executable, std::uint64_t* flags) {
  return call(
      [&](Context& context) { pointee(flags) = context.graphs.executable(executable).flags(); });
}
PPT_DRIVER_FORM(cuGraphExecGetFlags, cudaGraphExecGetFlags, 2)

PPT_API Status cudaGraphExecUpdate(ExecutableHandle executable, GraphHandle graph,
                                   UpdateResult* result) {
  return releasing_call([&](Context& context) {
    if (result != nullptr) *result = {UpdateResult::kError};
    const UpdateResult outcome =
        context.graphs.executable(executable).update(context.graphs.at(graph), context.memory);
    if (result != nullptr) *result = outcome;
    require(outcome.kind == UpdateResult::kUpdated, Status::kGraphExecUpdateFailure);
  });
}
PPT_DRIVER_FORM(cuGraphExecUpdate_v2, cudaGraphExecUpdate, 3)

PPT_API Status cudaGraphNodeSetEnabled(ExecutableHandle executable, NodeHandle node,
                                       unsigned enabled) {
  return call([&](Context& context) {
    context.graphs.executable(executable).set_enabled(node, enabled != 0);
  });
}
PPT_DRIVER_FORM(cuGraphNodeSetEnabled, cudaGraphNodeSetEnabled, 3)

PPT_API Status cudaGraphNodeGetEnabled(ExecutableHandle executable, NodeHandle node,
                                       unsigned* enabled) {
  return call([&](Context& context) {
    pointee(enabled) = context.graphs.executable(executable).is_enabled(node) ? 1 : 0;
  });
}
PPT_DRIVER_FORM(cuGraphNodeGetEnabled, cudaGraphNodeGetEnabled, 3)

PPT_API Status cudaGraphLaunch(ExecutableHandle executable, StreamHandle stream) {
  return releasing_call([&](Context& context) { context.launch_graph(executable, stream); });
}
PPT_PER_THREAD(cudaGraphLaunch, _ptsz, 2)
PPT_DRIVER_FORM(cuGraphLaunch, cudaGraphLaunch, 2)
PPT_PER_THREAD(cuGraphLaunch, _ptsz, 2)

PPT_API Status cudaGraphUpload(ExecutableHandle executable, StreamHandle stream) {
  return call([&](Context& context) {
    context.graphs.executable(executable);
    context.streams.at(stream);
  });
}
PPT_PER_THREAD(cudaGraphUpload, _ptsz, 2)
PPT_DRIVER_FORM(cuGraphUpload, cudaGraphUpload, 2)
PPT_PER_THREAD(cuGraphUpload, _ptsz, 2)

PPT_API Status cudaGraphExecDestroy(ExecutableHandle executable) {
  return releasing_call([&](Context& context) {
    context.streams.forbid_unsafe_call();
    context.graphs.destroy(executable);
  });
}
PPT_DRIVER_FORM(cuGraphExecDestroy, cudaGraphExecDestroy, 1)

}  // namespace ppt::cuda

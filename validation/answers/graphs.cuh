// Graphs that are built node by node.
#pragma once

#include "launches.cuh"
#include "memory.cuh"

inline cudaGraph_t new_graph() {
  cudaGraph_t graph = nullptr;
  cudaGraphCreate(&graph, 0);
  return graph;
}

template <class Kernel>
cudaError_t add_kernel(cudaGraph_t graph, Kernel kernel, dim3 grid, dim3 block,
                       unsigned shared = 0) {
  const cudaKernelNodeParams parameters{reinterpret_cast<void*>(kernel), grid, block, shared};
  cudaGraphNode_t node;
  return cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters);
}

inline cudaError_t add_fill(cudaGraph_t graph, const cudaMemsetParams& fill) {
  cudaGraphNode_t node;
  return cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill);
}

/// What becomes of an update from the graph that `before` fills to the one that `after` fills.
template <class Before, class After>
std::string update(const Before& before, const After& after) {
  const cudaGraph_t first = new_graph(), second = new_graph();
  before(first);
  after(second);
  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiate(&executable, first);
  cudaGraphExecUpdateResultInfo info{};
  const cudaError_t error = cudaGraphExecUpdate(executable, second, &info);
  return all_of(error, info.result, info.errorNode != nullptr);
}

#define UPDATE(before, after) \
  tell(#before " to " #after, update([&](cudaGraph_t g) { before; }, [&](cudaGraph_t g) { after; }))

TOPIC(graphs) {
  char *const device = on_device(64), *const locked = pinned(64);
  cudaGraph_t graph = nullptr;
  ASK(cudaGraphCreate(&graph, 1));
  graph = new_graph();
  ASK(add_kernel(graph, nothing, 0, 1));
  ASK(add_kernel(graph, nothing, 1, 1025));
  ASK(add_kernel(graph, nothing, 1, 1, 49 * kKiB));
  ASK(add_kernel(graph, bounded, 1, 129));
  ASK(add_kernel(graph, put, 1, 1));
  ASK(add_fill(graph, {device, 0, 0, 3, 4, 1}));
  ASK(add_fill(graph, {device, 0, 0, 1, 0, 1}));
  ASK(add_fill(graph, {device, 0, 0, 1, 4, 0}));
  ASK(add_fill(graph, {device, 0, 0, 1, 65, 1}));
  ASK(add_fill(graph, {device, 0, 256, 1, 4, 1}));
  ASK(add_fill(graph, {device, 2, 0, 1, 4, 2}));
  cudaGraphNode_t a = nullptr, b = nullptr, node = nullptr;
  const auto add_copy = [&](cudaGraph_t to_graph, void* to, void* from, size_t size) {
    return cudaGraphAddMemcpyNode1D(&node, to_graph, nullptr, 0, to, from, size, cudaMemcpyDefault);
  };
  ASK(add_copy(graph, device, locked, 0));

  graph = new_graph();
  cudaGraphExec_t executable = nullptr;
  ASK(cudaGraphInstantiate(&executable, graph));
  ASK(cudaGraphLaunch(executable, nullptr));
  cudaGraphAddEmptyNode(&a, graph, nullptr, 0);
  const cudaGraphNode_t twice[] = {a, a};
  ASK(cudaGraphAddEmptyNode(&b, graph, twice, 2));
  ASK(cudaGraphAddEmptyNode(&b, graph, nullptr, 1));
  cudaGraphAddEmptyNode(&b, graph, nullptr, 0);
  ASK(cudaGraphAddDependencies(graph, &a, &a, nullptr, 1));
  ASK(cudaGraphAddDependencies(graph, nullptr, nullptr, nullptr, 0));
  ASK(cudaGraphRemoveDependencies(graph, &a, &b, nullptr, 1));
  const cudaGraphEdgeData early{0, 0, cudaGraphDependencyTypeProgrammatic};
  ASK(cudaGraphAddDependencies(graph, &a, &b, &early, 1));
  ASK(cudaGraphNodeFindInClone(&node, a, new_graph()));
  size_t count = 0;
  GET(count, cudaGraphGetNodes(graph, &node, &(count = 0)));
  GET(count, cudaGraphGetNodes(graph, &node, &(count = 1)));
  for (const unsigned flags : {1, 2, 4, 8, 16}) {
    subject = "flags " + text_of(flags);
    const cudaGraph_t single = new_graph();
    add_kernel(single, nothing, 1, 1);
    ASK(cudaGraphInstantiate(&executable, single, flags));
  }
  subject.clear();
  cudaGraphInstantiate(&executable, graph);
  ASK(cudaGraphNodeSetEnabled(executable, a, 0));
  ASK(cudaGraphUpload(executable, nullptr));
  ASK(cudaGraphLaunch(nullptr, nullptr));
  ASK(cudaGraphExecDestroy(nullptr));
  ASK(cudaGraphDestroyNode(nullptr));

  UPDATE(add_kernel(g, nothing, 1, 1), add_kernel(g, bounded, 2, 32));
  UPDATE(add_kernel(g, nothing, 2, 1), add_kernel(g, in_pairs, 2, 1));
  UPDATE(add_kernel(g, nothing, 1, 1), (void)g);
  UPDATE(add_kernel(g, nothing, 1, 1), add_copy(g, device, locked, 4));
  UPDATE(add_copy(g, device, locked, 4), add_copy(g, device, locked, 8));
  UPDATE(add_copy(g, device, locked, 4), add_copy(g, locked, device, 4));
  UPDATE(add_copy(g, device, locked, 4), add_copy(g, device, device + 8, 4));
  UPDATE(add_fill(g, {device, 0, 0, 1, 4, 1}), add_fill(g, {device, 0, 1, 4, 8, 1}));
  UPDATE(add_fill(g, {device, 8, 0, 1, 4, 2}), add_fill(g, {device, 8, 1, 1, 4, 2}));
  UPDATE(add_fill(g, {device, 8, 0, 1, 4, 2}), add_fill(g, {device, 8, 0, 1, 4, 3}));
  UPDATE(add_fill(g, {device, 8, 0, 1, 4, 1}), add_fill(g, {device, 8, 0, 1, 4, 2}));
  ASK(cudaDeviceSynchronize());
}

TOPIC(graph_memory) {
  const cudaStream_t stream = new_stream();
  const auto used_and_reserved = [&](auto) {
    uint64_t used = 0, reserved = 0;
    cudaStreamSynchronize(stream);
    cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &used);
    cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &reserved);
    return all_of(used, reserved);
  };
  void* kept = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&kept, 40 * kMiB, stream);
  cudaStreamEndCapture(stream, &graph);
  ASK(used_and_reserved(cudaGraphInstantiate(&executable, graph)));
  ASK(used_and_reserved(cudaGraphLaunch(executable, stream)));
  ASK(used_and_reserved(cudaFreeAsync(kept, stream)));
  ASK(used_and_reserved(cudaDeviceGraphMemTrim(0)));
}

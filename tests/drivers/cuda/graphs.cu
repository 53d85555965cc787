// Graphs that are built node by node, and captures that meet them.

#include <cuda.h>

#include <cstdint>
#include <fstream>
#include <iterator>
#include <vector>

#include "cases.cuh"

// CUDA 13 gave these calls an array with the data of edges.
#if CUDART_VERSION >= 13000
#define NO_EDGES nullptr,
#else
#define NO_EDGES
#endif

using Nodes = std::vector<cudaGraphNode_t>;

/// Appends a decimal digit, so that the value shows the order of the kernels.
__global__ void append(int* value, int digit) { *value = *value * 10 + digit; }

__global__ void busy(float* value) {
  for (int i = 0; i < 5000; ++i) *value = __sinf(*value);
}

__device__ int symbol;

struct Append {
  int* value;
  int digit;
  void* arguments[2] = {&value, &digit};
  cudaKernelNodeParams parameters{reinterpret_cast<void*>(append), 1, 1, 0, arguments};
};

cudaGraph_t new_graph() {
  cudaGraph_t graph;
  OK(cudaGraphCreate(&graph, 0));
  return graph;
}

cudaStream_t new_stream() {
  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  return stream;
}

cudaGraphNode_t add(cudaGraph_t graph, int* value, int digit, const Nodes& after = {}) {
  const Append kernel{value, digit};
  cudaGraphNode_t node;
  OK(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &kernel.parameters));
  return node;
}

Nodes nodes_of(cudaGraph_t graph) {
  size_t count = 0;
  OK(cudaGraphGetNodes(graph, nullptr, &count));
  Nodes nodes(count);
  OK(cudaGraphGetNodes(graph, nodes.data(), &count));
  return nodes;
}

cudaGraphExec_t instance_of(cudaGraph_t graph, unsigned flags = 0) {
  cudaGraphExec_t executable;
  OK(cudaGraphInstantiate(&executable, graph, flags));
  return executable;
}

/// What a launch leaves in a value that starts as zero.
int result_of(cudaGraphExec_t executable, int* value) {
  OK(cudaMemset(value, 0, sizeof *value));
  OK(cudaGraphLaunch(executable, nullptr));
  return fetch(value);
}

CASE(nodes_run_in_the_order_of_their_edges) {
  int* const value = on_device<int>(1);
  const cudaGraph_t graph = new_graph();
  cudaGraphNode_t last = add(graph, value, 3), first = add(graph, value, 1);
  cudaGraphNode_t middle = add(graph, value, 2, {first}), found[3];
  OK(cudaGraphAddDependencies(graph, &middle, &last, NO_EDGES 1));
  FAILS(cudaErrorInvalidValue, cudaGraphAddDependencies(graph, &middle, &last, NO_EDGES 1));
  CHECK(result_of(instance_of(graph), value) == 123);

  size_t count = 3;
  OK(cudaGraphGetRootNodes(graph, found, &count));
  CHECK(count == 1 && found[0] == first && found[1] == nullptr);
  OK(cudaGraphNodeGetDependencies(last, found, NO_EDGES & count));
  CHECK(found[0] == middle);
  OK(cudaGraphNodeGetDependentNodes(first, found, NO_EDGES & count));
  CHECK(found[0] == middle);
  OK(cudaGraphGetEdges(graph, nullptr, nullptr, NO_EDGES & count));
  CHECK(count == 2);

  OK(cudaGraphAddDependencies(graph, &last, &first, NO_EDGES 1));
  cudaGraphExec_t executable;
  cudaGraphInstantiateParams how{};
  FAILS(cudaErrorInvalidValue, cudaGraphInstantiateWithParams(&executable, graph, &how));
  CHECK(how.result_out == cudaGraphInstantiateInvalidStructure && how.errNode_out != nullptr);
  OK(cudaGraphRemoveDependencies(graph, &middle, &last, NO_EDGES 1));
  CHECK(result_of(instance_of(graph), value) == 312);
  OK(cudaGraphDestroyNode(middle));
  CHECK(result_of(instance_of(graph), value) == 31);
  FAILS(cudaErrorInvalidValue, cudaGraphDestroyNode(middle));
  FAILS(cudaErrorInvalidValue, cudaGraphAddEmptyNode(found, new_graph(), &first, 1));
}

CASE(fills_copies_and_host_functions_are_nodes) {
  int* const values = on_device<int>(4);
  static int on_host[2], seen;
  const cudaGraph_t graph = new_graph();
  cudaGraphNode_t fill, to_symbol, box, host;
  cudaMemsetParams filled{values, 0, 0x01020304, 4, 4, 1};
  OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &filled));
  OK(cudaGraphAddMemcpyNodeToSymbol(&to_symbol, graph, &fill, 1, symbol, values, 4, 0,
                                    cudaMemcpyDeviceToDevice));
  cudaGraphNodeParams any{cudaGraphNodeTypeMemcpy};
  cudaMemcpy3DParms& copy = any.memcpy.copyParams;
  copy.srcPtr = {values, 16, 16, 1};
  copy.srcPos.x = 8;
  copy.dstPtr = {on_host, 8, 8, 1};
  copy.extent = {8, 1, 1};
  copy.kind = cudaMemcpyDeviceToHost;
  OK(cudaGraphAddNode(&box, graph, &fill, NO_EDGES 1, &any));
  cudaHostNodeParams function{[](void* from) { seen = *static_cast<int*>(from); }, on_host + 1};
  OK(cudaGraphAddHostNode(&host, graph, &box, 1, &function));
  const cudaGraphExec_t executable = instance_of(graph);
  OK(cudaGraphLaunch(executable, nullptr));
  OK(cudaMemcpyFromSymbol(on_host, symbol, 4));
  CHECK(seen == 0x01020304 && on_host[0] == seen);

  copy = {}, filled = {}, function = {};
  OK(cudaGraphMemcpyNodeGetParams(box, &copy));
  OK(cudaGraphMemsetNodeGetParams(fill, &filled));
  OK(cudaGraphHostNodeGetParams(host, &function));
  CHECK(copy.srcPos.x == 8 && filled.width == 4 && function.userData == on_host + 1);
  FAILS(cudaErrorInvalidValue, cudaGraphMemsetNodeGetParams(box, &filled));
  FAILS(cudaErrorInvalidValue, cudaGraphMemsetNodeSetParams(box, &filled));
  FAILS(cudaErrorInvalidValue,
        cudaGraphAddMemcpyNode1D(&box, graph, nullptr, 0, values, values, 17, cudaMemcpyDefault));
  FAILS(cudaErrorInvalidValue,
        cudaGraphExecMemcpyNodeSetParams1D(executable, box, on_host, &seen, 4, cudaMemcpyDefault));
  filled.value = 9;
  OK(cudaGraphExecMemsetNodeSetParams(executable, fill, &filled));
  CHECK(result_of(executable, values) == 9 && seen == 9);
}

CASE(a_graph_its_clone_and_its_executable_form_change_apart) {
  int* const value = on_device<int>(1);
  cudaGraph_t graph = new_graph(), clone;
  cudaGraphNode_t first = add(graph, value, 1), second = add(graph, value, 2, {first}), twin;
  const cudaGraphExec_t executable = instance_of(graph);
  OK(cudaGraphClone(&clone, graph));
  OK(cudaGraphNodeFindInClone(&twin, second, clone));
  const Append five{value, 5}, six{value, 6}, seven{value, 7};
  OK(cudaGraphKernelNodeSetParams(second, &five.parameters));
  OK(cudaGraphKernelNodeSetParams(twin, &six.parameters));
  CHECK(result_of(executable, value) == 12);
  OK(cudaGraphExecKernelNodeSetParams(executable, second, &seven.parameters));
  FAILS(cudaErrorInvalidValue, cudaGraphExecKernelNodeSetParams(executable, twin, &six.parameters));
  CHECK(result_of(instance_of(graph), value) == 15 && result_of(instance_of(clone), value) == 16);
  CHECK(result_of(executable, value) == 17);
  OK(cudaGraphNodeSetEnabled(executable, first, 0));
  CHECK(result_of(executable, value) == 7);
  OK(cudaGraphNodeSetEnabled(executable, first, 1));
  CHECK(result_of(executable, value) == 17);
}

CASE(an_update_needs_the_same_edges_kinds_and_cooperation) {
  int* const value = on_device<int>(1);
  const auto pair_of = [&](int digit) {
    const cudaGraph_t graph = new_graph();
    add(graph, value, digit, {add(graph, value, 1)});
    return graph;
  };
  const cudaGraphExec_t executable = instance_of(pair_of(2));
  cudaGraphExecUpdateResultInfo info;
  const auto refuses = [&](cudaGraph_t graph, cudaGraphExecUpdateResult result) {
    FAILS(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(executable, graph, &info));
    return info.result == result && result_of(executable, value) == 12;
  };
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t node = add(graph, value, 3);
  add(graph, value, 4);
  CHECK(refuses(graph, cudaGraphExecUpdateErrorTopologyChanged));
  graph = new_graph();
  const cudaGraphNode_t root = add(graph, value, 3);
  OK(cudaGraphAddEmptyNode(&node, graph, &root, 1));
  CHECK(refuses(graph, cudaGraphExecUpdateErrorNodeTypeChanged) && info.errorNode == node);
  graph = pair_of(5);
  cudaKernelNodeAttrValue attribute{};
  attribute.cooperative = 1;
  OK(cudaGraphKernelNodeSetAttribute(nodes_of(graph)[1], cudaLaunchAttributeCooperative,
                                     &attribute));
  CHECK(refuses(graph, cudaGraphExecUpdateErrorAttributesChanged));
  OK(cudaGraphExecUpdate(executable, pair_of(8), &info));
  CHECK(result_of(executable, value) == 18);
}

CASE(a_child_graph_is_a_clone_that_runs_in_its_nodes_place) {
  int* const value = on_device<int>(1);
  cudaGraph_t graph = new_graph(), child = new_graph(), held;
  add(child, value, 3, {add(child, value, 2)});
  cudaGraphNode_t first = add(graph, value, 1), node;
  OK(cudaGraphAddChildGraphNode(&node, graph, &first, 1, child));
  add(graph, value, 4, {node});
  const Append nine{value, 9};
  OK(cudaGraphKernelNodeSetParams(nodes_of(child)[0], &nine.parameters));
  const cudaGraphExec_t executable = instance_of(graph);
  CHECK(result_of(executable, value) == 1234);
  OK(cudaGraphExecChildGraphNodeSetParams(executable, node, child));
  CHECK(result_of(executable, value) == 1934);
  OK(cudaGraphChildGraphNodeGetGraph(node, &held));
  OK(cudaGraphKernelNodeSetParams(nodes_of(held)[1], &nine.parameters));
  CHECK(result_of(instance_of(graph), value) == 1294);
  FAILS(cudaErrorInvalidValue, cudaGraphDestroy(held));

  OK(cudaGraphDebugDotPrint(graph, "graph.dot", cudaGraphDebugDotFlagsVerbose));
  std::ifstream file("graph.dot");
  const std::string text(std::istreambuf_iterator<char>(file), {});
  CHECK(text.find("digraph") == 0 && text.find("append") != text.npos &&
        text.find(" -> ") != text.npos);
  FAILS(cudaErrorOperatingSystem, cudaGraphDebugDotPrint(graph, "no/such/folder", 0));
}

CASE(a_capture_and_nodes_added_by_hand_share_a_graph) {
  int* const value = on_device<int>(1);
  const cudaStream_t stream = new_stream();
  cudaGraph_t graph = new_graph(), captured;
  const cudaGraphNode_t first = add(graph, value, 1), *after = nullptr;
  OK(cudaStreamBeginCaptureToGraph(stream, graph, &first, nullptr, 1, cudaStreamCaptureModeGlobal));
  append<<<1, 1, 0, stream>>>(value, 2);
  cudaStreamCaptureStatus status;
  unsigned long long id = 0;
  size_t count = 0;
  OK(cudaStreamGetCaptureInfo(stream, &status, &id, &captured, &after, NO_EDGES & count));
  CHECK(status == cudaStreamCaptureStatusActive && id > 0 && captured == graph && count == 1);
  cudaKernelNodeParams parameters;
  OK(cudaGraphKernelNodeGetParams(*after, &parameters));
  CHECK(parameters.func == append && *static_cast<int*>(parameters.kernelParams[1]) == 2);
  cudaGraphNode_t third = add(graph, value, 3, {*after});
  OK(cudaStreamUpdateCaptureDependencies(stream, &third, NO_EDGES 1,
                                         cudaStreamSetCaptureDependencies));
  append<<<1, 1, 0, stream>>>(value, 4);
  FAILS(cudaErrorIllegalState, cudaGraphDestroy(graph));
  OK(cudaStreamEndCapture(stream, &captured));
  OK(cudaGraphNodeGetDependencies(nodes_of(graph)[3], &third, NO_EDGES & count));
  CHECK(third == nodes_of(graph)[2] && result_of(instance_of(captured), value) == 1234);
}

uint64_t graph_memory(cudaGraphMemAttributeType which) {
  uint64_t bytes = 1;
  OK(cudaDeviceGetGraphMemAttribute(0, which, &bytes));
  return bytes;
}

CASE(a_captured_allocation_takes_room_from_its_launch_until_it_is_freed) {
  constexpr size_t kSize = 30ULL << 30U;  // the GPU has room for one
  const cudaStream_t stream = new_stream();
  int *const outside = on_device<int>(1), *scratch = nullptr, *kept = nullptr;
  cudaGraph_t graph, clone;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  FAILS(cudaErrorInvalidValue, cudaFreeAsync(outside, stream));
  OK(cudaMallocAsync(&scratch, kSize, stream));
  OK(cudaMemsetAsync(scratch, 0, 4, stream));
  append<<<1, 1, 0, stream>>>(scratch, 7);
  OK(cudaMemcpyAsync(outside, scratch, 4, cudaMemcpyDefault, stream));
  OK(cudaFreeAsync(scratch, stream));
  OK(cudaMallocAsync(&kept, kSize, stream));
  OK(cudaMemcpyAsync(kept, outside, 4, cudaMemcpyDefault, stream));
  OK(cudaStreamEndCapture(stream, &graph));
  CHECK(graph_memory(cudaGraphMemAttrUsedMemHigh) == 0);

  cudaGraphExec_t executable = instance_of(graph), second;
  FAILS(cudaErrorNotSupported, cudaGraphInstantiate(&second, graph));
  FAILS(cudaErrorNotSupported, cudaGraphClone(&clone, graph));
  OK(cudaGraphLaunch(executable, stream));
  CHECK(fetch(kept) == 7 && graph_memory(cudaGraphMemAttrUsedMemHigh) == kSize);
  FAILS(cudaErrorInvalidValue, cudaGraphLaunch(executable, stream));
  OK(cudaFreeAsync(kept, stream));
  CHECK(graph_memory(cudaGraphMemAttrUsedMemCurrent) == kSize);
  CHECK(graph_memory(cudaGraphMemAttrReservedMemCurrent) == kSize);
  OK(cudaMalloc(&scratch, kSize));
  FAILS(cudaErrorMemoryAllocation, cudaGraphLaunch(executable, stream));
  OK(cudaFree(scratch));

  OK(cudaGraphExecDestroy(executable));
  executable = instance_of(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  for (int i = 0; i < 2; ++i) OK(cudaGraphLaunch(executable, stream));
  OK(cudaGraphExecDestroy(executable));
  OK(cudaGraphDestroy(graph));
  CHECK(fetch(kept) == 7);
  OK(cudaDeviceReset());
  CHECK(graph_memory(cudaGraphMemAttrReservedMemCurrent) == 0);
}

CASE(one_graph_frees_what_another_allocates) {
  cudaGraph_t maker = new_graph(), user = new_graph();
  cudaMemAllocNodeParams wanted{};
  wanted.poolProps.allocType = cudaMemAllocationTypePinned;
  wanted.poolProps.location = {cudaMemLocationTypeDevice, 0};
  wanted.bytesize = 64;
  cudaGraphNode_t allocation, release;
  OK(cudaGraphAddMemAllocNode(&allocation, maker, nullptr, 0, &wanted));
  OK(cudaGraphAddMemFreeNode(&release, user, nullptr, 0, wanted.dptr));
  FAILS(cudaErrorInvalidValue,
        cudaGraphAddMemFreeNode(&release, maker, &allocation, 1, wanted.dptr));
  const cudaGraphExec_t allocates = instance_of(maker), frees = instance_of(user);
  FAILS(cudaErrorInvalidValue, cudaGraphLaunch(frees, nullptr));
  for (const cudaGraphExec_t one : {allocates, frees, allocates}) OK(cudaGraphLaunch(one, nullptr));
  CHECK(graph_memory(cudaGraphMemAttrUsedMemCurrent) == 32 << 20);  // a whole chunk
}

CASE(a_user_object_lasts_as_long_as_any_graph_that_holds_it) {
  int destroyed = 0;
  cudaUserObject_t object;
  const cudaHostFn_t destroy = [](void* count) { ++*static_cast<int*>(count); };
  OK(cudaUserObjectCreate(&object, &destroyed, destroy, 2, cudaUserObjectNoDestructorSync));
  const cudaGraph_t graph = new_graph();
  OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  FAILS(cudaErrorInvalidValue, cudaUserObjectRelease(object, 2));  // undefined on a card
  OK(cudaUserObjectRelease(object));
  const cudaGraphExec_t executable = instance_of(graph);
  OK(cudaGraphLaunch(executable, nullptr));
  OK(cudaGraphDestroy(graph));
  CHECK(destroyed == 0);
  OK(cudaGraphExecDestroy(executable));
  CHECK(destroyed == 1);
}

CASE(the_driver_builds_the_same_graphs) {
  int *const value = on_device<int>(1), on_host = 0;
  CUgraph graph;
  CUgraphNode fill, kernel, copy;
  DONE(cuGraphCreate(&graph, 0));
  const CUDA_MEMSET_NODE_PARAMS filled{CUdeviceptr(value), 0, 4, 4, 1, 1};
  DONE(cuGraphAddMemsetNode(&fill, graph, nullptr, 0, &filled, nullptr));
  Append two{value, 2};
  CUgraphNodeParams any{CU_GRAPH_NODE_TYPE_KERNEL};
  any.kernel = {nullptr, 1, 1, 1, 1, 1, 1, 0, two.arguments};
  OK(cudaGetKernel(&any.kernel.kern, append));
  const CUgraphEdgeData early{CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC, 0,
                              CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
  GIVES(CUDA_ERROR_INVALID_VALUE, cuGraphAddNode_v2(&kernel, graph, &fill, &early, 1, &any));
  const CUgraphNode first = add(graph, on_device<int>(1), 1, {fill});
  DONE(cuGraphAddNode_v2(&kernel, graph, &first, &early, 1, &any));
  size_t count = 1;
  GIVES(CUDA_ERROR_LOSSY_QUERY, cuGraphNodeGetDependencies_v2(kernel, &copy, nullptr, &count));
  OK(cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, &on_host, value, 4, cudaMemcpyDefault));
  CUDA_MEMCPY3D box;
  DONE(cuGraphMemcpyNodeGetParams(copy, &box));
  CHECK(box.dstDevice == CUdeviceptr(&on_host) && box.srcMemoryType == CU_MEMORYTYPE_UNIFIED);
  DONE(cuGraphMemcpyNodeSetParams(copy, &box));
  GIVES(CUDA_ERROR_INVALID_VALUE, cuGraphMemsetNodeSetParams(copy, &filled));
  OK(cudaGetLastError());
  CUgraphExec executable;
  DONE(cuGraphInstantiate(&executable, graph, 0));
  DONE(cuGraphLaunch(executable, nullptr));
  CHECK(fetch(value) == 42 && on_host == 42);
}

float time_of(cudaGraph_t graph) {
  cudaEvent_t start, end;
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  OK(cudaDeviceSynchronize());
  OK(cudaEventRecord(start));
  OK(cudaGraphLaunch(instance_of(graph), nullptr));
  OK(cudaEventRecord(end));
  OK(cudaEventSynchronize(end));
  float milliseconds = 0;
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  return milliseconds;
}

CASE(only_edges_order_nodes_in_time) {
  float* value = on_device<float>(1);
  void* arguments[] = {&value};
  const cudaKernelNodeParams kernel{reinterpret_cast<void*>(busy), 1, 1, 0, arguments};
  const auto add_busy = [&](cudaGraph_t graph, const Nodes& after = {}) {
    cudaGraphNode_t node;
    OK(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &kernel));
    return node;
  };
  cudaGraph_t one = new_graph(), diamond = new_graph(), captured;
  add_busy(one);
  time_of(one);  // which fills the caches
  const cudaStream_t stream = new_stream();
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  busy<<<1, 1, 0, stream>>>(value);
  OK(cudaStreamEndCapture(stream, &captured));
  const float alone = time_of(one);
  CHECK(std::abs(time_of(captured) / alone - 1) < 1e-4);

  cudaEvent_t events[2];
  for (cudaEvent_t& event : events) OK(cudaEventCreate(&event));
  cudaGraphNode_t top = add_busy(diamond), before, joined, after;
  OK(cudaGraphAddEventRecordNode(&before, diamond, &top, 1, events[0]));
  const Nodes middle{add_busy(diamond, {before}), add_busy(diamond, {before}),
                     add_busy(diamond, {before})};
  OK(cudaGraphAddEmptyNode(&joined, diamond, middle.data(), middle.size()));
  OK(cudaGraphAddEventRecordNode(&after, diamond, &joined, 1, events[1]));
  add_busy(diamond, {after});
  CHECK(std::abs(time_of(diamond) / alone - 3) < 0.25);
  float between = 0;
  OK(cudaEventElapsedTime(&between, events[0], events[1]));
  CHECK(std::abs(between / alone - 1) < 0.15);
}

CASE(a_node_makes_a_captured_event_usable_again) {
  const cudaStream_t stream = new_stream();
  cudaEvent_t event;
  cudaGraph_t graph;
  OK(cudaEventCreate(&event));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaEventRecord(event, stream));
  OK(cudaStreamEndCapture(stream, &graph));
  FAILS(cudaErrorInvalidValue, cudaEventSynchronize(event));
  cudaGraphNode_t node;
  cudaGraphExec_t executable;
  OK(cudaGraphAddEventRecordNode(&node, graph, nullptr, 0, event));
  OK(cudaGraphInstantiate(&executable, graph, 0));
  OK(cudaGraphLaunch(executable, stream));
  OK(cudaStreamWaitEvent(stream, event));
  OK(cudaEventSynchronize(event));
}

// What each call does to a capture.
#pragma once

#include "memory.cuh"

/// The call's status, that of the capture's end, and the graph's nodes.
template <class Call>
std::string captured(cudaStream_t stream, cudaStreamCaptureMode mode, const Call& call) {
  cudaStreamBeginCapture(stream, mode);
  const std::string answer = text_of(call());
  cudaGraph_t graph = nullptr;
  size_t nodes = 0;
  const cudaError_t end = cudaStreamEndCapture(stream, &graph);
  if (end == cudaSuccess) cudaGraphGetNodes(graph, nullptr, &nodes);
  return all_of(answer, end == cudaSuccess ? text_of(nodes) : text_of(end));
}

#define CAPTURE(...) tell(#__VA_ARGS__, captured(stream, mode, [&] { return __VA_ARGS__; }))

inline void ask_in_captures(cudaStreamCaptureMode mode) {
  const cudaStream_t stream = new_stream(cudaStreamNonBlocking), other = new_stream();
  const cudaEvent_t done = new_event(), inside = new_event();
  cudaEventRecord(done, other);
  char *const device = on_device(64), *const host = pageable(4096), *const locked = pinned(64);
  char *const unified = managed(64), *const spare = on_device(64), *const lent = pooled(64);
  char *const spare_locked = pinned(64), *const spare_registered = registered(4096);
  nothing<<<1, 1>>>();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamBeginCapture(stream, mode);
  nothing<<<1, 1, 0, stream>>>();
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph);
  cudaMemPool_t pool = nullptr;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  cudaDeviceSynchronize();
  void* p = nullptr;
  size_t size = 0;
  float time = 0;
  int number = 0;
  unsigned flags = 0;
  unsigned long long id = 0;
  cudaStreamAttrValue attribute{};
  CAPTURE(cudaMalloc(&p, 4));
  CAPTURE(cudaMalloc(&p, 0));
  CAPTURE(cudaMallocHost(&p, 4));
  CAPTURE(cudaMallocManaged(&p, 4));
  CAPTURE(cudaHostRegister(pageable(4096), 4096, 0));
  CAPTURE(cudaHostUnregister(spare_registered));
  CAPTURE(cudaFree(nullptr));
  CAPTURE(cudaFree(spare));
  CAPTURE(cudaFreeHost(spare_locked));
  CAPTURE(cudaMallocAsync(&p, 4, other));
  CAPTURE(cudaFreeAsync(lent, stream));
  CAPTURE(cudaFreeAsync(lent, other));
  CAPTURE(cudaMemPoolTrimTo(pool, 0));
  CAPTURE(cudaMemGetInfo(&size, &size));
  CAPTURE(cudaMemcpy(device, host, 4, cudaMemcpyDefault));
  CAPTURE(cudaMemset(device, 0, 4));
  CAPTURE(cudaMemcpyAsync(device, host, 4, cudaMemcpyDefault, stream));
  CAPTURE(cudaMemcpyAsync(host, device, 4, cudaMemcpyDefault, stream));
  CAPTURE(cudaMemcpyAsync(host, locked, 4, cudaMemcpyDefault, stream));
  CAPTURE(cudaMemcpyAsync(device, host, 0, cudaMemcpyDefault, stream));
  CAPTURE(cudaMemcpyAsync(device, host, 65, cudaMemcpyDefault, stream));
  CAPTURE(cudaMemsetAsync(device, 0, 0, stream));
  CAPTURE(cudaMemsetAsync(device, 0, 65, stream));
  CAPTURE(cudaMemPrefetchAsync(unified, 4, kGpu, 0, stream));
  CAPTURE(cudaMemAdvise(unified, 4, cudaMemAdviseSetReadMostly, kGpu));
  CAPTURE(cudaStreamAttachMemAsync(stream, unified));
  CAPTURE(cudaLaunchKernel(nothing, 0, 1, nullptr, 0, stream) != cudaSuccess);
  CAPTURE(cudaLaunchKernel(nothing, 1, 1, nullptr, 49 * kKiB, stream));
  CAPTURE(cudaLaunchKernel(nothing, 1, 1, nullptr, 49 * kKiB, other));
  CAPTURE(cudaLaunchCooperativeKernel(nothing, 1, 1, nullptr, 0, stream));
  CAPTURE(cudaLaunchHostFunc(stream, [](void*) {}, nullptr));
  CAPTURE(cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0));
  CAPTURE(cudaDeviceSynchronize());
  CAPTURE(cudaStreamQuery(stream));
  CAPTURE(cudaStreamQuery(other));
  CAPTURE(cudaStreamSynchronize(other));
  CAPTURE(cudaStreamSynchronize(nullptr));
  CAPTURE(cudaStreamGetFlags(stream, &flags));
  CAPTURE(cudaStreamGetPriority(stream, &number));
  CAPTURE(cudaStreamGetId(stream, &id));
  CAPTURE(cudaStreamGetDevice(stream, &number));
  CAPTURE(cudaStreamGetId(other, &id));
  CAPTURE(cudaStreamGetAttribute(stream, cudaStreamAttributePriority, &attribute));
  CAPTURE(cudaStreamDestroy(new_stream()));
  CAPTURE(cudaStreamBeginCapture(stream, mode));
  CAPTURE(cudaStreamWaitEvent(stream, done));
  CAPTURE(cudaStreamWaitEvent(stream, new_event()));
  CAPTURE(cudaStreamWaitEvent(stream, done, cudaEventWaitExternal));
  CAPTURE(cudaEventQuery(done));
  CAPTURE(cudaEventQuery(new_event()));
  CAPTURE(cudaEventSynchronize(done));
  CAPTURE(cudaEventElapsedTime(&time, done, done));
  CAPTURE(cudaEventRecordWithFlags(inside, stream, cudaEventRecordExternal));
  CAPTURE((cudaEventRecord(inside, stream), cudaEventSynchronize(inside)));
  CAPTURE((cudaEventRecord(inside, stream), cudaEventElapsedTime(&time, done, inside)));
  CAPTURE((cudaEventRecord(inside, stream), cudaStreamWaitEvent(nullptr, inside)));
  CAPTURE((cudaEventRecord(inside, stream), cudaStreamWaitEvent(other, inside)));
  CAPTURE(cudaEventRecord(inside, stream));
  ASK(cudaEventQuery(inside));
  ASK(cudaEventSynchronize(inside));
  ASK(cudaEventElapsedTime(&time, done, inside));
  ASK(cudaStreamWaitEvent(other, inside));
  CAPTURE(cudaStreamWaitEvent(stream, inside));
  CAPTURE(cudaGraphLaunch(executable, stream));
  CAPTURE(cudaGraphLaunch(executable, other));
  cudaDeviceSynchronize();
  cudaGraphExec_t second = nullptr;
  CAPTURE(cudaGraphInstantiate(&second, graph));
  CAPTURE(cudaGraphExecDestroy(executable));
  CAPTURE(cudaGraphDestroy(graph));
  CAPTURE(cudaDeviceSetLimit(cudaLimitStackSize, 1024));
  CAPTURE((cudaStreamQuery(stream), cudaMemsetAsync(device, 0, 4, stream)));
  CAPTURE((cudaStreamQuery(stream), cudaEventRecord(inside, stream)));
  CAPTURE((cudaStreamQuery(stream), cudaStreamSynchronize(stream)));
  ASK(cudaStreamEndCapture(stream, &graph));
  ASK(cudaStreamBeginCapture(stream, cudaStreamCaptureMode(3)));
}

TOPIC(global_captures) { ask_in_captures(cudaStreamCaptureModeGlobal); }
TOPIC(relaxed_captures) { ask_in_captures(cudaStreamCaptureModeRelaxed); }

// Streams and events.
#pragma once

#include "asking.cuh"

TOPIC(streams) {
  cudaStream_t stream = nullptr;
  unsigned flags = 0;
  int priority = 0;
  ASK(cudaStreamCreateWithFlags(&stream, 2));
  ASK(cudaStreamCreate(nullptr));
  for (const cudaStream_t special : {cudaStream_t{}, cudaStreamLegacy, cudaStreamPerThread}) {
    subject = "stream " + text_of(address(special));
    GET(flags, cudaStreamGetFlags(special, &flags));
    GET(priority, cudaStreamGetPriority(special, &priority));
    ASK(cudaStreamDestroy(special));
  }
  subject.clear();
  cudaStreamCreateWithPriority(&stream, 0, 7);
  GET(priority, cudaStreamGetPriority(stream, &priority));
  for (int id = 0; id <= 17; ++id) {
    cudaStreamAttrValue value{};
    const cudaError_t error = cudaStreamGetAttribute(stream, cudaStreamAttrID(id), &value);
    tell("attribute " + text_of(id), all_of(error, value.priority, value.memSyncDomainMap.remote));
  }
  const auto set = [&](cudaStreamAttrID id, int number) {
    cudaStreamAttrValue value{};
    value.priority = number;
    return cudaStreamSetAttribute(stream, id, &value);
  };
  ASK(set(cudaStreamAttributeSynchronizationPolicy, 0));
  ASK(set(cudaStreamAttributeSynchronizationPolicy, 5));
  ASK(set(cudaStreamAttributeMemSyncDomain, 1));
  ASK(set(cudaStreamAttributeMemSyncDomain, 2));
  ASK(set(cudaStreamAttributeMemSyncDomainMap, 3));
  ASK(set(cudaStreamAttributeMemSyncDomainMap, 4));
  ASK(set(cudaStreamAttributePriority, -100));
  GET(priority, cudaStreamGetPriority(stream, &priority));
  const auto window = [&](float ratio, cudaAccessProperty miss) {
    cudaStreamAttrValue value{};
    value.accessPolicyWindow = {on_device(4096), 4096, ratio, cudaAccessPropertyPersisting, miss};
    return cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value);
  };
  ASK(window(-1, cudaAccessPropertyNormal));
  ASK(window(1, cudaAccessPropertyPersisting));
  ASK(cudaStreamAddCallback(stream, nullptr, nullptr, 0));
  ASK(cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 1));
  ASK(cudaStreamWaitEvent(stream, nullptr));
  ASK(cudaStreamWaitEvent(stream, new_event()));
  ASK(cudaStreamWaitEvent(stream, new_event(), cudaEventWaitExternal));
  ASK(cudaStreamWaitEvent(stream, new_event(), 2));

  cudaEvent_t event = nullptr;
  float time = 0;
  ASK(cudaEventCreateWithFlags(&event, 8));
  ASK(cudaEventQuery(new_event()));
  ASK(cudaEventSynchronize(new_event()));
  ASK(cudaEventQuery(nullptr));
  ASK(cudaEventRecord(nullptr));
  ASK(cudaEventSynchronize(nullptr));
  ASK(cudaEventDestroy(nullptr));
  ASK(cudaEventRecordWithFlags(new_event(), stream, cudaEventRecordExternal));
  ASK(cudaEventRecordWithFlags(new_event(), stream, 2));
  const cudaEvent_t start = new_event(), end = new_event();
  cudaEventRecord(start);
  nothing<<<1, 1>>>();
  cudaEventRecord(end);
  cudaDeviceSynchronize();
  GET(time < 0, cudaEventElapsedTime(&time, end, start));
  GET(time == 0, cudaEventElapsedTime(&time, end, end));
  ASK(cudaEventElapsedTime(nullptr, start, end));
  ASK(cudaEventElapsedTime(&time, start, new_event()));
  ASK(cudaEventElapsedTime(&time, start, nullptr));

  ASK(cudaLaunchHostFunc(stream, nullptr, nullptr));
}

TOPIC(host_functions) {
  static const cudaStream_t stream = new_stream(), idle = new_stream();
  static const cudaEvent_t event = new_event();
  static char* const device = on_device(4);
  const auto ask = [](void*) {
    void* p = nullptr;
    int number = 0;
    CUcontext context = nullptr;
    cudaPointerAttributes attributes;
    ASK(cudaGetLastError());
    ASK(cudaGetDevice(&number));
    ASK(cudaSetDevice(0));
    ASK(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
    ASK(cuCtxGetCurrent(&context));
    ASK(cudaPointerGetAttributes(&attributes, device));
    ASK(cudaMalloc(&p, 4));
    ASK(cudaFree(device));
    ASK(cudaStreamQuery(idle));
    ASK(cudaEventQuery(event));
    ASK(cudaEventRecord(event, idle));
    ASK(cudaEventDestroy(event));
    LAUNCH(nothing<<<1, 1, 0, idle>>>());
  };
  cudaLaunchHostFunc(stream, ask, nullptr);
  ASK(cudaStreamSynchronize(stream));
  ASK(cudaGetLastError());
}

// Kernels that go wrong, and what the calls after them return. Each needs a process of its own.
#pragma once

#include <cassert>

#include "memory.cuh"

/// `zero` hides the fault from the compiler.
#define FAULT(name, ...)                                               \
  __global__ void name##_kernel(int* words, int zero) { __VA_ARGS__; } \
  TOPIC(name) {                                                        \
    name##_kernel<<<1, 1>>>(on_device<int>(4), 0);                     \
    ASK(cudaDeviceSynchronize());                                      \
  }

__constant__ int few_constants[4];

__device__ __noinline__ int recurse(volatile int* above, int left) {
  volatile int own[8] = {*above};
  return left > 0 ? recurse(own, left - 1) + own[1] : 0;
}

FAULT(fault_null, *reinterpret_cast<int*>(size_t(zero)) = 1)
FAULT(fault_misaligned, *reinterpret_cast<int*>(reinterpret_cast<char*>(words) + zero + 1) = 1)
FAULT(fault_shared_far, __shared__ volatile int own[4]; own[zero + 100'000] = 1)
FAULT(fault_shared_near, __shared__ volatile int own[4]; own[zero + 5] = 1)
FAULT(fault_shared_misaligned, __shared__ volatile int own[4];
      *reinterpret_cast<volatile int*>(reinterpret_cast<volatile char*>(own) + zero + 1) = own[0])
FAULT(fault_local_far, volatile int own[4]; own[zero + 100'000] = 1; *words = own[zero])
FAULT(fault_constant_far, *words = few_constants[zero + 10'000])
FAULT(fault_local_atomic, int own[4] = {}; atomicAdd(zero == 0 ? own : words, 1);
      *words = own[zero])
FAULT(fault_stack, *words = recurse(words, zero + 100'000))
FAULT(fault_trap, __trap())
FAULT(fault_assert, assert(zero == 1))

TOPIC(after_a_fault) {
  char* const device = on_device(4);
  char* const locked = pinned(4);
  const cudaStream_t stream = new_stream(cudaStreamNonBlocking);
  const cudaEvent_t event = new_event();
  cudaEventRecord(event);
  nothing<<<1, 1>>>();
  put<<<1, 1>>>(nullptr, 1);
  ASK(cudaDeviceSynchronize());
  ASK(cudaGetLastError());
  ASK(cudaGetLastError());
  ASK(cudaPeekAtLastError());
  void* p = nullptr;
  int number = 0;
  unsigned flags = 0;
  size_t size = 0;
  cudaDeviceProp properties;
  cudaPointerAttributes attributes;
  cudaFuncAttributes of_kernel;
  cudaStreamCaptureStatus capture;
  cudaStream_t another;
  cudaGraph_t graph;
  CUcontext context;
  LAUNCH(nothing<<<1, 1>>>());
  ASK(cudaGetDevice(&number));
  ASK(cudaSetDevice(0));
  ASK(cudaGetDeviceCount(&number));
  ASK(cudaGetDeviceFlags(&flags));
  ASK(cudaGetDeviceProperties(&properties, 0));
  ASK(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
  ASK(cudaDeviceGetLimit(&size, cudaLimitStackSize));
  ASK(cudaMalloc(&p, 4));
  ASK(cudaMallocHost(&p, 4));
  ASK(cudaMemGetInfo(&size, &size));
  ASK(cudaPointerGetAttributes(&attributes, device));
  ASK(cudaFuncGetAttributes(&of_kernel, nothing));
  ASK(cudaStreamCreate(&another));
  ASK(cudaStreamQuery(stream));
  ASK(cudaStreamIsCapturing(stream, &capture));
  ASK(cudaEventQuery(event));
  ASK(cudaGraphCreate(&graph, 0));
  ASK(cudaEventDestroy(event));
  ASK(cudaStreamDestroy(stream));
  ASK(cudaFree(nullptr));
  ASK(cudaFree(device));
  ASK(cudaFreeHost(locked));
  ASK(cuCtxGetCurrent(&context));
  ASK(cuCtxGetDevice(&number));
  ASK(cuCtxSynchronize());
  subject = "after a reset";
  ASK(cudaDeviceReset());
  ASK(cudaGetLastError());
  ASK(cudaMalloc(&p, 4));
  LAUNCH(nothing<<<1, 1>>>());
  ASK(cudaDeviceSynchronize());
}

// The device's attributes, limits and settings.
#pragma once

#include "asking.cuh"

TOPIC(attributes) {
  cuInit(0);
  for (int attribute = 0; attribute <= 150; ++attribute) {
    int value = 0, drivers = 0;
    const cudaError_t error = cudaDeviceGetAttribute(&value, cudaDeviceAttr(attribute), 0);
    const CUresult result = cuDeviceGetAttribute(&drivers, CUdevice_attribute(attribute), 0);
    const std::string answer = error == cudaSuccess ? text_of(value) : text_of(error);
    const bool agree = int{error} == int{result} && value == drivers;
    tell(text_of(attribute), agree ? answer : all_of(answer, result, drivers));
  }
}

/// Word by word, since CUDA 12 and 13 have other fields. The name and the UUID come before them.
TOPIC(properties) {
  cudaDeviceProp properties{};
  cudaGetDeviceProperties(&properties, 0);
  ASK(std::string(properties.name));
  ASK(properties.totalGlobalMem);
  const char* const bytes = reinterpret_cast<char*>(&properties);
  for (size_t at = offsetof(cudaDeviceProp, sharedMemPerBlock);
       at < offsetof(cudaDeviceProp, reserved); at += sizeof(int)) {
    tell("byte " + text_of(at), text_of(*reinterpret_cast<const int*>(bytes + at)));
  }
}

__global__ void use_heap_and_printf() { printf("%s", (free(malloc(8)), "")); }

TOPIC(limits) {
  size_t value = 0;
  for (int limit = 0; limit <= 7; ++limit) {
    subject = "limit " + text_of(limit);
    GET(value, cudaDeviceGetLimit(&value, cudaLimit(limit)));
    for (const size_t wanted : {0, 1, 33, 100, 129, 5000, 100'000, 5'000'000}) {
      if (limit == cudaLimitDevRuntimePendingLaunchCount && wanted > 5000) continue;
      if (limit == cudaLimitStackSize && wanted == 100'000) continue;
      const cudaError_t error = cudaDeviceSetLimit(cudaLimit(limit), wanted);
      cudaDeviceGetLimit(&value, cudaLimit(limit));
      tell("set to " + text_of(wanted), error == cudaSuccess ? text_of(value) : text_of(error));
    }
  }
  subject.clear();
  ASK(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 32'768'001));
  ASK(cudaDeviceSetLimit(cudaLimitStackSize, kMiB));
  subject = "after use";
  use_heap_and_printf<<<1, 1>>>();
  ASK(cudaDeviceSynchronize());
  ASK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 * kMiB));
  ASK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 16 * kMiB));
  ASK(cudaDeviceSetLimit(cudaLimitStackSize, 2 * kKiB));
}

TOPIC(settings) {
  int value = 0, other = 0;
  unsigned flags = 0;
  char text[32] = "";
  GET(flags, cudaGetDeviceFlags(&flags));
  for (const unsigned wanted : {1, 2, 3, 4, 7, 8, 16, 32, 64, 128, 256, 0}) {
    const cudaError_t error = cudaSetDeviceFlags(wanted);
    cudaGetDeviceFlags(&flags);
    tell("cudaSetDeviceFlags " + text_of(wanted), all_of(error, flags));
  }
  ASK(cudaSetDevice(-1));
  ASK(cudaSetDevice(1));
  ASK(cudaInitDevice(1, 0, 0));
  ASK(cudaInitDevice(0, 0, 2));
  ASK(cudaGetDevice(nullptr));
  ASK(cudaGetDeviceCount(nullptr));
  ASK(cudaGetDeviceProperties(nullptr, 0));
  ASK(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 1));
  ASK(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
  GET(value, cudaDriverGetVersion(&value));
  GET(all_of(value, other), cudaDeviceGetStreamPriorityRange(&value, &other));
  ASK(cudaDeviceGetStreamPriorityRange(nullptr, nullptr));
  GET(value, cudaDeviceCanAccessPeer(&value, 0, 0));
  ASK(cudaDeviceCanAccessPeer(&value, 0, 1));
  ASK(cudaDeviceEnablePeerAccess(0, 0));
  ASK(cudaDeviceEnablePeerAccess(1, 0));
  ASK(cudaDeviceDisablePeerAccess(0));
  ASK(cudaDeviceGetP2PAttribute(&value, cudaDevP2PAttrAccessSupported, 0, 0));
  ASK(cudaDeviceGetPCIBusId(text, 4, 0));
  ASK(cudaDeviceGetByPCIBusId(&value, "words"));
  cudaFuncCache cache{};
  GET(cache, cudaDeviceGetCacheConfig(&cache));
  ASK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  GET(cache, cudaDeviceGetCacheConfig(&cache));
  ASK(cudaDeviceSetCacheConfig(cudaFuncCache(4)));
  ASK(cudaCtxResetPersistingL2Cache());
  ASK(std::string(cudaGetErrorName(cudaError_t(12345))));
  ASK(std::string(cudaGetErrorString(cudaError_t(12345))));

  subject = "after a reset";
  cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
  cudaSetDevice(1);
  cudaDeviceReset();
  ASK(cudaGetLastError());
  GET(flags, cudaGetDeviceFlags(&flags));
  GET(cache, cudaDeviceGetCacheConfig(&cache));
}

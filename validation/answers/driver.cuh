// The driver's contexts and modules.
#pragma once

#include "asking.cuh"

inline void ask_with_no_context() {
  int number = 0;
  size_t size = 0;
  CUcontext context = nullptr;
  CUdeviceptr memory = 0;
  CUstream stream = nullptr;
  CUevent event = nullptr;
  CUgraph graph = nullptr;
  ASK(cuDriverGetVersion(&number));
  ASK(cuDeviceGetCount(&number));
  ASK(cuDeviceGet(&number, 0));
  ASK(cuDeviceTotalMem(&size, 0));
  ASK(cuCtxGetCurrent(&context));
  ASK(cuCtxGetDevice(&number));
  ASK(cuCtxPopCurrent(&context));
  ASK(cuCtxSynchronize());
  ASK(cuMemAlloc(&memory, 4));
  ASK(cuMemGetInfo(&size, &size));
  ASK(cuStreamCreate(&stream, 0));
  ASK(cuStreamSynchronize(nullptr));
  ASK(cuEventCreate(&event, 0));
  ASK(cuGraphCreate(&graph, 0));
}

TOPIC(contexts) {
  subject = "before cuInit";
  ask_with_no_context();
  subject.clear();
  ASK(cuInit(1));
  ASK(cuInit(0));
  subject = "with no context";
  ask_with_no_context();
  subject.clear();
  CUcontext context = nullptr, primary = nullptr;
  unsigned flags = 0;
  int is_active = 0;
  const auto state = [&](auto) {
    cuDevicePrimaryCtxGetState(0, &flags, &is_active);
    cuCtxGetCurrent(&context);
    return all_of(flags, is_active, context != nullptr);
  };
  ASK(cuDevicePrimaryCtxRelease(0));
  ASK(state(cudaGetDeviceCount(&is_active)));
  ASK(state(cudaGetDevice(&is_active)));
  ASK(state(cudaGetLastError()));
  ASK(state(cuDevicePrimaryCtxRetain(&primary, 0)));
  ASK(state(cudaSetDevice(0)));
  ASK(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_YIELD));
  GET(flags, cuCtxGetFlags(&flags));
  GET(flags, cuCtxGetApiVersion(primary, &flags));
  ASK(cuCtxDestroy(nullptr));
  ASK(cuCtxPushCurrent(nullptr));
  ASK(cuCtxCreate(&context, nullptr, 0, 1));
  ASK(cuCtxCreate(&context, nullptr, 3, 0));
  ASK(state(cudaDeviceReset()));
}

/// A module with one kernel, `k`.
inline std::string ptx(const std::string& version, const std::string& target,
                       const std::string& body = "") {
  return ".version " + version + "\n.target " + target +
         "\n.address_size 64\n.visible .entry k() {\n" + body + "\nret;\n}\n";
}

TOPIC(modules) {
  cudaFree(nullptr);
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  const auto load = [&](const std::string& text) {
    const CUresult loaded = cuModuleLoadData(&module, text.c_str());
    if (loaded != CUDA_SUCCESS) return text_of(loaded);
    return all_of(loaded, cuModuleGetFunction(&function, module, "k"));
  };
  ASK(load(""));
  ASK(load("some words"));
  ASK(load(ptx("8.0", "sm_80", "nonsense;")));
  ASK(load(ptx("8.0", "sm_80", "mov.u32 %r1, 0;")));
  ASK(load(ptx("99.0", "sm_80")));
  ASK(load(ptx("8.7", "sm_100")));
  ASK(load(ptx("8.0", "sm_90a")));
  ASK(load(ptx("8.0", "sm_80")));
  ASK(cuModuleLoadData(&module, nullptr));
  ASK(cuModuleGetFunction(&function, nullptr, "k"));
  ASK(cuModuleUnload(nullptr));
  CUmoduleLoadingMode mode{};
  GET(mode, cuModuleGetLoadingMode(&mode));

  void* found = nullptr;
  CUdriverProcAddressQueryResult why{};
  const auto find = [&](const char* name, int version) {
    const CUresult result = cuGetProcAddress(name, &(found = nullptr), version, 0, &why);
    return result == CUDA_SUCCESS ? all_of(found != nullptr, why) : text_of(result);
  };
  ASK(find("cuAbsent", 12000));
  ASK(find("cuMemAlloc_v2", 12000));
  ASK(find("cuMemAllocAsync", 11000));
  ASK(find("cuMemAlloc", 99000));
}

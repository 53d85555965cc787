// The driver API, alone and mixed with the runtime's calls.

#include <cuda.h>

#include <cstring>
#include <thread>

#include "cases.cuh"

// Each thread stores `value + offset`.
static const char kPtx[] = R"(
.version 8.0
.target sm_80
.address_size 64
.visible .global .u32 offset = 100;
.visible .entry store(.param .u32 value, .param .u64 to) {
  .reg .b32 %r<4>;
  .reg .b64 %a<3>;
  ld.param.u32 %r0, [value];
  ld.param.u64 %a0, [to];
  ld.global.u32 %r1, [offset];
  add.u32 %r2, %r0, %r1;
  mov.u32 %r3, %tid.x;
  mad.wide.u32 %a1, %r3, 4, %a0;
  st.global.u32 [%a1], %r2;
  ret;
})";

__global__ void twice(int* values) { values[threadIdx.x] *= 2; }

static CUcontext current() {
  CUcontext context = nullptr;
  DONE(cuCtxGetCurrent(&context));
  return context;
}

static size_t free_bytes() {
  size_t available = 0, total = 0;
  DONE(cuMemGetInfo(&available, &total));
  return available;
}

static CUcontext new_context() {
  CUcontext context = nullptr;
#if CUDA_VERSION >= 13000
  DONE(cuCtxCreate(&context, nullptr, 0, 0));
#else
  DONE(cuCtxCreate(&context, 0, 0));
#endif
  return context;
}

CASE(each_thread_has_a_stack_of_contexts_and_the_runtime_uses_the_primary_one) {
  DONE(cuInit(0));
  CUdevice device = -1;
  unsigned flags = 0;
  int is_active = -1;
  GIVES(CUDA_ERROR_INVALID_CONTEXT, cuCtxGetDevice(&device));
  DONE(cuDevicePrimaryCtxGetState(0, &flags, &is_active));
  CHECK(current() == nullptr && is_active == 0);
  OK(cudaFree(nullptr));
  CUcontext primary = nullptr, popped = nullptr;
  DONE(cuDevicePrimaryCtxRetain(&primary, 0));
  CHECK(current() == primary);
  const CUcontext own = new_context();
  CHECK(current() == own && own != primary);
  std::thread([] { CHECK(current() == nullptr); }).join();
  DONE(cuCtxPopCurrent(&popped));
  CHECK(popped == own && current() == primary);
  DONE(cuCtxDestroy(own));
  GIVES(CUDA_ERROR_INVALID_CONTEXT, cuCtxSetCurrent(own));  // undefined on a card
}

CASE(memory_lasts_until_the_last_context_goes) {
  DONE(cuInit(0));
  const CUcontext first = new_context();
  const size_t all = free_bytes();
  CUdeviceptr memory = 0;
  DONE(cuMemAlloc(&memory, 2 << 20));
  DONE(cuCtxDestroy(new_context()));
  CHECK(free_bytes() == all - (2 << 20));
  DONE(cuCtxDestroy(first));
  new_context();
  CHECK(free_bytes() == all);
}

CASE(a_module_of_ptx_runs_on_the_runtimes_memory_with_arguments_in_either_form) {
  int* const values = on_device<int>(32);
  std::string text = kPtx;
  CUmodule module = nullptr;
  CUfunction store = nullptr;
  DONE(cuModuleLoadData(&module, text.c_str()));
  text.assign(text.size(), 'x');  // The driver keeps a copy of its own.
  GIVES(CUDA_ERROR_NOT_FOUND, cuModuleGetFunction(&store, module, "absent"));
  DONE(cuModuleGetFunction(&store, module, "store"));

  struct {
    int value;
    int* to;
  } packed{5, values};
  void* pointers[] = {&packed.value, &packed.to};
  DONE(cuLaunchKernel(store, 1, 1, 1, 32, 1, 1, 0, nullptr, pointers, nullptr));
  twice<<<1, 32>>>(values);
  CHECK(fetch(values + 31) == 210);

  CUdeviceptr offset = 0;
  size_t size = 0;
  GIVES(CUDA_ERROR_NOT_FOUND, cuModuleGetGlobal(&offset, &size, module, "absent"));
  DONE(cuModuleGetGlobal(&offset, &size, module, "offset"));
  OK(cudaMemset(reinterpret_cast<void*>(offset), 0, size));
  size = sizeof packed;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  DONE(cuLaunchKernel(store, 1, 1, 1, 32, 1, 1, 0, nullptr, nullptr, extra));
  CHECK(fetch(values + 31) == 5);

  DONE(cuModuleUnload(module));
  GIVES(CUDA_ERROR_INVALID_HANDLE, cuFuncSetCacheConfig(store, CU_FUNC_CACHE_PREFER_L1));
  GIVES(CUDA_ERROR_INVALID_HANDLE, cuModuleUnload(module));
  OK(cudaGetLastError());  // The driver's errors are not the runtime's.
}

CASE(a_librarys_kernel_is_launched_by_the_runtime_and_the_runtimes_by_the_driver) {
  int* values = on_device<int>(32);
  CUlinkState link = nullptr;
  void* image = nullptr;
  size_t size = 0;
  DONE(cuLinkCreate(0, nullptr, nullptr, &link));
  DONE(cuLinkAddData(link, CU_JIT_INPUT_PTX, const_cast<char*>(kPtx), sizeof kPtx, "", 0, 0, 0));
  DONE(cuLinkComplete(link, &image, &size));
  CUlibrary library = nullptr;
  DONE(cuLibraryLoadData(&library, image, nullptr, nullptr, 0, nullptr, nullptr, 0));
  DONE(cuLinkDestroy(link));
  CUkernel store = nullptr;
  DONE(cuLibraryEnumerateKernels(&store, 1, library));
  int value = 1;
  void* arguments[] = {&value, &values};
  OK(cudaLaunchKernel(static_cast<const void*>(store), 1, 32, arguments, 0, nullptr));

  CUfunction function = nullptr;
  OK(cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(twice)));
  CUlaunchConfig configuration;
  std::memset(&configuration, 0xFF, sizeof configuration);  // Its padding may hold anything.
  configuration.gridDimX = configuration.gridDimY = configuration.gridDimZ = 1;
  configuration.blockDimX = 32;
  configuration.blockDimY = configuration.blockDimZ = 1;
  configuration.sharedMemBytes = configuration.numAttrs = 0;
  configuration.hStream = nullptr;
  DONE(cuLaunchKernelEx(&configuration, function, arguments + 1, nullptr));
  CHECK(fetch(values + 31) == 202);
}

CASE(what_is_no_code_is_refused_when_it_is_loaded) {
  OK(cudaFree(nullptr));
  CUmodule module = nullptr;
  GIVES(CUDA_ERROR_INVALID_IMAGE, cuModuleLoadData(&module, "some words"));
  GIVES(CUDA_ERROR_INVALID_PTX, cuModuleLoadData(&module, (kPtx + std::string("}")).c_str()));
  GIVES(CUDA_ERROR_FILE_NOT_FOUND, cuModuleLoad(&module, "absent.cubin"));
}

CASE(both_apis_say_the_same_of_the_device_and_of_a_kernel) {
  cudaDeviceProp properties{};
  OK(cudaGetDeviceProperties(&properties, 0));
  char name[256], bus[16];
  CUuuid uuid{};
  size_t total = 0;
  CUdevice device = -1;
  DONE(cuDeviceGetName(name, sizeof name, 0));
  DONE(cuDeviceGetUuid(&uuid, 0));
  DONE(cuDeviceTotalMem(&total, 0));
  CHECK(std::strcmp(name, properties.name) == 0 && total == properties.totalGlobalMem);
  CHECK(std::memcmp(&uuid, &properties.uuid, sizeof uuid) == 0);
  DONE(cuDeviceGetPCIBusId(bus, sizeof bus, 0));
  DONE(cuDeviceGetByPCIBusId(&device, bus));
  GIVES(CUDA_ERROR_INVALID_DEVICE, cuDeviceGetByPCIBusId(&device, "0000:11:00.0"));
  GIVES(CUDA_ERROR_INVALID_DEVICE, cuDeviceGet(&device, 1));

  CUfunction function = nullptr;
  cudaFuncAttributes attributes{};
  int registers = 0, grids[2], blocks[2];
  OK(cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(twice)));
  OK(cudaFuncGetAttributes(&attributes, twice));
  DONE(cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function));
  CHECK(registers == attributes.numRegs);
  // The runtime's form is NVIDIA's own code, in a header.
  OK(cudaOccupancyMaxPotentialBlockSize(&grids[0], &blocks[0], twice, 30000, 700));
  DONE(cuOccupancyMaxPotentialBlockSize(&grids[1], &blocks[1], function, nullptr, 30000, 700));
  CHECK(grids[0] == grids[1] && blocks[0] == blocks[1]);
}

CASE(a_function_is_found_in_the_form_of_the_version_that_is_asked_for) {
  const auto found = [](const char* name, int version, cuuint64_t flags = 0) {
    void* function = nullptr;
    CUdriverProcAddressQueryResult result{};
    DONE(cuGetProcAddress(name, &function, version, flags, &result));
    CHECK((function == nullptr) == (result == CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND));
    return function;
  };
  CHECK(found("cuMemAlloc", 12000) == reinterpret_cast<void*>(cuMemAlloc));
  CHECK(found("cuCtxCreate", 12000) != found("cuCtxCreate", 13000));
  CHECK(found("cuMemcpyHtoD", 12000) !=
        found("cuMemcpyHtoD", 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM));
  CHECK(found("cuFromTheFuture", 12000) == nullptr && found("cudaMalloc", 12000) == nullptr);
  void* function = nullptr;
  OK(cudaGetDriverEntryPointByVersion("cuInit", &function, 12000, cudaEnableDefault));
  CHECK(function == reinterpret_cast<void*>(cuInit));
}

CASE(errors_have_the_drivers_numbers_and_names) {
  CUfunction function = nullptr;
  OK(cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(twice)));
  const CUresult empty = cuLaunchKernel(function, 0, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
  const char* name = nullptr;
  DONE(cuGetErrorName(empty, &name));
  CHECK(name == std::string("CUDA_ERROR_INVALID_VALUE"));
  GIVES(CUDA_ERROR_INVALID_VALUE, cuGetErrorString(static_cast<CUresult>(9), &name));
  CHECK(name == nullptr);
}

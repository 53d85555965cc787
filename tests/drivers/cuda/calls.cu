// The runtime's calls, through the real headers. Each case checks itself, on an A100.

#include <cfenv>
#include <cstring>
#include <numeric>
#include <thread>
#include <vector>

#include "cases.cuh"

__device__ int counter = 5;
__constant__ int table[4];
__managed__ int shared_total = 7;

__global__ void add(int* to, int amount) { to[(blockIdx.x * blockDim.x) + threadIdx.x] += amount; }
__global__ void add_table() { counter += table[3]; }
__global__ void add_to_total() { shared_total += 1; }
__global__ void __launch_bounds__(128) bounded(int* to) { *to = 1; }
__device__ void* taken;
__global__ void take_heap(int* granted, size_t size) {
  *granted += (taken = malloc(size)) != nullptr;
}
__global__ void sum_floats(float* values) { values[0] = values[1] + values[2]; }

__global__ void through_shared(int* to, int last) {
  __shared__ int fixed[256];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = dynamic[last - threadIdx.x] = threadIdx.x + 1;
  __syncthreads();
  *to = fixed[1] + dynamic[last];
}

struct Mixed {
  char tag;
  double weight;
};
__global__ void mix(char a, Mixed b, short c, double* to) { *to = a + b.tag + b.weight + c; }

CASE(properties_describe_the_chosen_gpu) {
  struct {
    cudaDeviceProp p;
    int after = 42;
  } guarded;
  cudaDeviceProp& p = guarded.p;
  std::memset(&p, 0xFF, sizeof p);
  OK(cudaGetDeviceProperties(&p, 0));
  CHECK(guarded.after == 42 && std::end(p.reserved)[-1] == 0);
  CHECK(std::strstr(p.name, "A100") && p.major == 8 && p.minor == 0);
  CHECK(p.multiProcessorCount == 108 && p.totalGlobalMem == 40ULL << 30);
  CHECK(p.sharedMemPerBlock == 48 << 10 && p.sharedMemPerBlockOptin == 163 << 10);
  CHECK(p.l2CacheSize == 40 << 20 && p.maxThreadsPerMultiProcessor == 2048);
  CHECK(p.maxGridSize[0] == 0x7FFFFFFF && p.maxThreadsDim[2] == 64 && p.memoryBusWidth == 5120);
  const auto attribute = [](cudaDeviceAttr which) {
    int value = -7;
    OK(cudaDeviceGetAttribute(&value, which, 0));
    return value;
  };
#define SAME(field, name) CHECK(static_cast<int>(p.field) == attribute(cudaDevAttr##name))
  SAME(regsPerBlock, MaxRegistersPerBlock);
  SAME(warpSize, WarpSize);
  SAME(memPitch, MaxPitch);
  SAME(maxThreadsPerBlock, MaxThreadsPerBlock);
  SAME(maxGridSize[1], MaxGridDimY);
  SAME(totalConstMem, TotalConstantMemory);
  SAME(major, ComputeCapabilityMajor);
  SAME(texturePitchAlignment, TexturePitchAlignment);
  SAME(multiProcessorCount, MultiProcessorCount);
  SAME(canMapHostMemory, CanMapHostMemory);
  SAME(maxTexture2DLinear[2], MaxTexture2DLinearPitch);
  SAME(maxSurfaceCubemapLayered[1], MaxSurfaceCubemapLayeredLayers);
  SAME(asyncEngineCount, AsyncEngineCount);
  SAME(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor);
  SAME(regsPerMultiprocessor, MaxRegistersPerMultiprocessor);
  SAME(managedMemory, ManagedMemory);
  SAME(pageableMemoryAccess, PageableMemoryAccess);
  SAME(cooperativeLaunch, CooperativeLaunch);
  SAME(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor);
  SAME(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock);
  SAME(memoryPoolsSupported, MemoryPoolsSupported);
  SAME(clusterLaunch, ClusterLaunch);
#if CUDART_VERSION < 13000
  SAME(clockRate, ClockRate);
  SAME(memoryClockRate, MemoryClockRate);
  SAME(singleToDoublePrecisionPerfRatio, SingleToDoublePrecisionPerfRatio);
#else
  SAME(deviceNumaId, NumaId);
#endif
  CHECK(attribute(cudaDevAttrClockRate) == 1410000);
  // 1555 GB/s over 640 bytes, twice a cycle.
  CHECK(attribute(cudaDevAttrMemoryClockRate) / 1000 == 1214);
  int value = 0;
  OK(cudaRuntimeGetVersion(&value));
  CHECK(value / 1000 == CUDART_VERSION / 1000);
  OK(cudaGetDeviceCount(&value));
  CHECK(value == 1);
  FAILS(cudaErrorInvalidDevice, cudaSetDevice(1));
  FAILS(cudaErrorInvalidValue, cudaDeviceGetAttribute(&value, cudaDeviceAttr{}, 0));
}

CASE(functions_have_attributes_and_occupancy) {
  cudaFuncAttributes a;
  OK(cudaFuncGetAttributes(&a, through_shared));
  CHECK(a.sharedSizeBytes == 1024 && a.numRegs > 0 && a.numRegs <= 32 && a.ptxVersion == 80);
  CHECK(a.maxThreadsPerBlock == 1024 && a.maxDynamicSharedSizeBytes == 47 << 10);
  CHECK(a.preferredShmemCarveout == -1 && sizeof a == 144);
  OK(cudaFuncGetAttributes(&a, bounded));
  CHECK(a.maxThreadsPerBlock == 128);

  const auto blocks = [](int threads, size_t dynamic) {
    int count = -1;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, through_shared, threads, dynamic));
    return count;
  };
  CHECK(blocks(256, 0) == 2048 / 256 && blocks(32, 0) == 32);
  CHECK(blocks(32, 39 << 10) == 164 / (39 + 1 + 1));  // dynamic, static and reserved KiB
  CHECK(blocks(32, 80 << 10) == 0);
  size_t room = 0;
  OK(cudaOccupancyAvailableDynamicSMemPerBlock(&room, through_shared, 4, 32));
  CHECK(room == 40 << 10);  // as on a card, it overlooks the reserved KiB
  int grid = 0, threads = 0;
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &threads, add));
  CHECK(threads == 1024 && grid == 2 * 108);

  const auto most = cudaFuncAttributeMaxDynamicSharedMemorySize;
  FAILS(cudaErrorInvalidValue, cudaFuncSetAttribute(through_shared, most, 163 << 10));
  OK(cudaFuncSetAttribute(through_shared, most, 80 << 10));
  CHECK(blocks(32, 80 << 10) == 2);
  int* const result = on_device<int>(1);
  through_shared<<<1, 32, 80 << 10>>>(result, (20 << 10) - 1);
  CHECK(fetch(result) == 2 + 1);
}

CASE(every_way_to_launch_passes_its_arguments) {
  double* to = on_device<double>(1);
  mix<<<1, 1>>>(1, {2, 0.5}, 300, to);
  CHECK(fetch(to) == 303.5);

  int* values = on_device<int>(64);
  int amount = 1;
  void* arguments[] = {&values, &amount};
  OK(cudaLaunchKernel(add, 2, 32, arguments));
  OK(cudaLaunchCooperativeKernel(add, 2, 32, arguments));
  cudaLaunchAttribute attributes[2] = {};
  attributes[0].id = cudaLaunchAttributePriority;
  attributes[1].id = cudaLaunchAttributeCooperative;
  attributes[1].val.cooperative = 1;
  const cudaLaunchConfig_t configuration{2, 32, 0, nullptr, attributes, 2};
  OK(cudaLaunchKernelEx(&configuration, add, values, 10));
  add<<<2, 32>>>(values, (add<<<1, 1>>>(values, 1000), 100));
  CHECK(fetch(values + 63) == 112 && fetch(values) == 1112);
}

CASE(copies_of_every_kind_and_shape_move_their_bytes) {
  std::vector<int> host(24), back(24);
  std::iota(host.begin(), host.end(), 0);
  int* const a = on_device<int>(24);
  int* const b = on_device<int>(24);
  OK(cudaMemcpy(a, host.data(), 96, cudaMemcpyDefault));
  OK(cudaMemcpyAsync(b, a, 48, cudaMemcpyDeviceToDevice));
  OK(cudaMemcpyPeer(b + 12, 0, a + 12, 0, 48));
  OK(cudaMemcpy(back.data(), b, 96, cudaMemcpyDefault));
  CHECK(back == host);
  OK(cudaMemcpy(back.data(), &host[5], 4, cudaMemcpyHostToHost));
  CHECK(back[0] == 5);
  OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));

  int* rows = nullptr;
  size_t pitch = 0;
  OK(cudaMallocPitch(&rows, &pitch, 16, 6));
  CHECK(pitch == 512);
  OK(cudaMemcpy2D(rows, pitch, host.data(), 16, 16, 6, cudaMemcpyHostToDevice));
  OK(cudaMemset2D(rows + 1, pitch, 0xFF, 4, 2));
  CHECK(fetch(rows + 128) == 4 && fetch(rows + 129) == -1 && fetch(rows + 257) == 9);
  FAILS(cudaErrorInvalidPitchValue, cudaMemcpy2D(rows, 8, a, 16, 16, 2, cudaMemcpyDefault));

  // The host's box is 4 x 3 x 2; its far 2 x 2 x 2 corner goes to the near one of the device's.
  cudaMemcpy3DParms box = {};
  OK(cudaMalloc3D(&box.dstPtr, make_cudaExtent(16, 3, 2)));
  OK(cudaMemset3D(box.dstPtr, 0xFF, make_cudaExtent(16, 3, 2)));
  box.srcPtr = make_cudaPitchedPtr(host.data(), 16, 16, 3);
  box.srcPos = make_cudaPos(8, 1, 0);
  box.extent = make_cudaExtent(8, 2, 2);
  box.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&box));
  int* const last_row = static_cast<int*>(box.dstPtr.ptr) + ((3 + 1) * 128);
  CHECK(fetch(last_row + 1) == 23 && fetch(last_row + 2) == -1);
  cudaMemcpy3DPeerParms peer = {};
  peer.srcPtr = box.dstPtr;
  peer.dstPtr = make_cudaPitchedPtr(a, 8, 8, 2);
  peer.extent = box.extent;
  OK(cudaMemcpy3DPeer(&peer));
  CHECK(fetch(a + 7) == 23);
}

CASE(bad_copies_are_refused_and_change_nothing) {
  int host[4] = {1, 2, 3, 4};
  int other[4] = {};
  int* const device = on_device<int>(2);
  FAILS(cudaErrorInvalidValue, cudaMemcpy(device, host, 12, cudaMemcpyHostToDevice));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(host, device + 1, 8, cudaMemcpyDeviceToHost));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(host, device, 8, cudaMemcpyHostToDevice));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(host, other, 8, cudaMemcpyDeviceToHost));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(nullptr, device, 8, cudaMemcpyDeviceToHost));
  FAILS(cudaErrorInvalidValue, cudaMemset(host, 0, 8));
  // A card's driver overflows on these two, and the fill faults.
  FAILS(cudaErrorInvalidValue, cudaMemset(device, 1, SIZE_MAX));
  FAILS(cudaErrorInvalidValue, cudaMemset2D(device, 1ULL << 63, 1, 4, 3));
  FAILS(cudaErrorInvalidMemcpyDirection, cudaMemcpy(device, host, 4, cudaMemcpyKind(7)));
  CHECK(host[0] == 1 && fetch(device) == 0);
  FAILS(cudaErrorInvalidValue, cudaFree(device + 1));
  FAILS(cudaErrorInvalidValue, cudaFree(host));
  FAILS(cudaErrorInvalidValue, cudaFreeHost(device));
  OK(cudaFree(device));
  OK(cudaFree(nullptr));
  FAILS(cudaErrorInvalidValue, cudaFree(device));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(device, host, 4, cudaMemcpyDefault));
}

CASE(memory_runs_out_at_the_capacity) {
  size_t available = 0, total = 0;
  void *most = nullptr, *more = &total;
  OK(cudaMalloc(&most, 39ULL << 30));
  OK(cudaMemGetInfo(&available, &total));
  CHECK(available == 1ULL << 30 && total == 40ULL << 30);
  FAILS(cudaErrorMemoryAllocation, cudaMalloc(&more, available + 1));
  CHECK(more == nullptr);
  FAILS(cudaErrorMemoryAllocation, cudaMalloc(&more, SIZE_MAX));
  OK(cudaFree(most));
  OK(cudaMallocAsync(&more, available + 1, nullptr));
  OK(cudaFreeAsync(more, nullptr));
}

CASE(kernels_reach_pinned_registered_and_managed_memory) {
  int *pinned = nullptr, *managed = nullptr, *mapped = nullptr;
  std::vector<int> own(32, 1);
  OK(cudaHostAlloc(&pinned, 128, cudaHostAllocMapped));
  OK(cudaMallocManaged(&managed, 128));
  OK(cudaHostRegister(own.data(), 128, cudaHostRegisterMapped));
  FAILS(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(&own[1], 4, 0));
  OK(cudaHostGetDevicePointer(&mapped, own.data(), 0));
  pinned[31] = managed[31] = 1;
#if CUDART_VERSION < 13000
  const int device = 0;
  OK(cudaMemPrefetchAsync(managed, 128, cudaCpuDeviceId));
#else
  const cudaMemLocation device{cudaMemLocationTypeDevice, 0};
  OK(cudaMemPrefetchAsync(managed, 128, device, 0));
#endif
  OK(cudaMemAdvise(managed, 128, cudaMemAdviseSetPreferredLocation, device));
  FAILS(cudaErrorInvalidValue, cudaMemAdvise(pinned, 128, cudaMemAdviseSetReadMostly, device));
  for (int* values : {pinned, managed, mapped}) add<<<1, 32>>>(values, 2);
  OK(cudaDeviceSynchronize());
  CHECK(pinned[31] == 3 && managed[31] == 3 && own[31] == 3);

  const auto type_of = [](const void* pointer) {
    cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
  };
  CHECK(type_of(pinned + 1) == cudaMemoryTypeHost && type_of(managed) == cudaMemoryTypeManaged);
  CHECK(type_of(on_device<int>(1)) == cudaMemoryTypeDevice);
  OK(cudaHostUnregister(own.data()));
  CHECK(type_of(own.data()) == cudaMemoryTypeUnregistered);
  FAILS(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(own.data()));
  OK(cudaFreeHost(pinned));
  OK(cudaFree(managed));
}

CASE(symbols_hold_their_values_until_a_reset) {
  int value = 10;
  OK(cudaMemcpyToSymbol(table, &value, 4, 12));
  add_table<<<1, 1>>>();
  OK(cudaMemcpyFromSymbol(&value, counter, 4));
  CHECK(value == 15);
  void* address = nullptr;
  size_t size = 0;
  OK(cudaGetSymbolAddress(&address, counter));
  OK(cudaGetSymbolSize(&size, table));
  CHECK(fetch(static_cast<int*>(address)) == 15 && size == 16);
  FAILS(cudaErrorInvalidValue, cudaMemcpyToSymbol(table, &value, 4, 13));
  FAILS(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(size, &value, 4));

  shared_total += 10;
  add_to_total<<<1, 1>>>();
  OK(cudaMemcpyFromSymbol(&value, shared_total, 4));
  CHECK(shared_total == 18 && value == 18);

  int* const old = on_device<int>(1);
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  OK(cudaDeviceReset());
  FAILS(cudaErrorInvalidValue, cudaFree(old));
  OK(cudaMemcpyFromSymbol(&value, counter, 4));
  OK(cudaDeviceGetLimit(&size, cudaLimitStackSize));
  CHECK(value == 5 && size == 1024);
}

CASE(a_reset_empties_the_heap_of_kernels) {
  for (int round = 0; round < 2; ++round) {
    int* const granted = on_device<int>(1);
    for (int i = 0; i < 2; ++i) take_heap<<<1, 1>>>(granted, 5 << 20);  // of 8 MiB
    CHECK(fetch(granted) == 1);
    OK(cudaDeviceReset());
  }
}

CASE(streams_keep_order_and_refuse_stale_handles) {
  cudaStream_t stream;
  int priority = 0;
  OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
  OK(cudaStreamGetPriority(stream, &priority));
  CHECK(priority == -5);
  int* value = nullptr;
  OK(cudaMallocHost(&value, 4));
  *value = 1;
  add<<<1, 1, 0, stream>>>(value, 2);
  OK(cudaLaunchHostFunc(stream, [](void* data) { *static_cast<int*>(data) *= 10; }, value));
  const auto callback = [](cudaStream_t, cudaError_t status, void* data) {
    *static_cast<int*>(data) += status == cudaSuccess ? 4 : 0;
  };
  OK(cudaStreamAddCallback(stream, callback, value, 0));
  OK(cudaStreamSynchronize(stream));
  CHECK(*value == 34);
  OK(cudaStreamQuery(cudaStreamPerThread));
  OK(cudaStreamDestroy(stream));
  FAILS(cudaErrorInvalidResourceHandle, cudaStreamQuery(stream));  // a crash on a card

  cudaEvent_t timed, untimed;
  float time = 0;
  OK(cudaEventCreate(&timed));
  OK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  FAILS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&time, timed, timed));
  OK(cudaEventRecord(timed));
  OK(cudaEventRecord(untimed));
  FAILS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&time, timed, untimed));
  OK(cudaEventDestroy(timed));
  FAILS(cudaErrorInvalidResourceHandle, cudaEventRecord(timed));
}

CASE(a_captured_graph_runs_only_when_launched) {
  int* const value = on_device<int>(2);
  cudaStream_t stream = cudaStreamPerThread, side;
  cudaEvent_t fork, join;
  OK(cudaStreamCreate(&side));
  OK(cudaEventCreate(&fork));
  OK(cudaEventCreate(&join));
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  stream = nullptr;
#else
  FAILS(cudaErrorStreamCaptureUnsupported, cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
#endif
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  add<<<1, 1, 0, stream>>>(value, 1);
  OK(cudaEventRecord(fork, stream));
  OK(cudaStreamWaitEvent(side, fork));
  OK(cudaMemcpyAsync(value + 1, value, 4, cudaMemcpyDefault, side));
  OK(cudaEventRecord(join, side));
  OK(cudaStreamWaitEvent(stream, join));
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&executable, graph));
  OK(cudaGraphDestroy(graph));
  CHECK(fetch(value) == 0);
  for (int i = 0; i < 3; ++i) OK(cudaGraphLaunch(executable, side));
  CHECK(fetch(value + 1) == 3);

  OK(cudaStreamBeginCapture(side, cudaStreamCaptureModeGlobal));
  FAILS(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize(side));
  FAILS(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(side, &graph));
}

CASE(a_capture_is_spoiled_by_what_its_graph_could_not_hold) {
  int* const value = on_device<int>(1);
  void* more = nullptr;
  cudaStream_t stream, side;
  cudaEvent_t outside, inside;
  cudaGraph_t graph;
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamCreate(&side));
  OK(cudaEventCreate(&outside));
  OK(cudaEventCreate(&inside));
  OK(cudaEventRecord(outside, side));
#define SPOILS(error, call)                                        \
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)); \
  OK(cudaEventRecord(inside, stream));                             \
  FAILS(error, call);                                              \
  FAILS(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(stream, &graph))
  SPOILS(cudaErrorStreamCaptureImplicit, cudaMemcpy(&more, value, 4, cudaMemcpyDefault));
  SPOILS(cudaErrorStreamCaptureImplicit, cudaMemsetAsync(value, 1, 4));
  SPOILS(cudaErrorStreamCaptureUnsupported, cudaDeviceSynchronize());
  SPOILS(cudaErrorStreamCaptureUnsupported, cudaMalloc(&more, 4));
  SPOILS(cudaErrorStreamCaptureUnsupported, cudaFree(value));
  SPOILS(cudaErrorStreamCaptureIsolation, cudaStreamWaitEvent(stream, outside));
  SPOILS(cudaErrorCapturedEvent, cudaEventQuery(inside));

  cudaStreamCaptureStatus status;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  FAILS(cudaErrorStreamCaptureImplicit, cudaStreamIsCapturing(nullptr, &status));
  OK(cudaStreamWaitEvent(stream, outside, cudaEventWaitExternal));
  OK(cudaEventRecord(inside, stream));
  OK(cudaStreamWaitEvent(side, inside));
  add<<<1, 1, 0, side>>>(value, 1);
  FAILS(cudaErrorStreamCaptureUnjoined, cudaStreamEndCapture(stream, &graph));
  CHECK(graph == nullptr && fetch(value) == 0);
}

CASE(the_mode_of_a_capture_says_what_threads_may_do) {
  const auto on_another_thread = [](const auto& steps) { std::thread(steps).join(); };
  cudaStream_t stream;
  cudaGraph_t graph;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  CHECK(fetch(on_device<int>(1)) == 0);
  on_another_thread([&] { OK(cudaStreamEndCapture(stream, &graph)); });

  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  on_another_thread([] { on_device<int>(1); });
  cudaStreamCaptureMode own = cudaStreamCaptureModeRelaxed;
  OK(cudaThreadExchangeStreamCaptureMode(&own));
  on_device<int>(1);
  OK(cudaStreamEndCapture(stream, &graph));

  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  on_another_thread([&] {
    void* more = nullptr;
    FAILS(cudaErrorStreamCaptureUnsupported, cudaMalloc(&more, 4));
    FAILS(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(stream, &graph));
  });

  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  on_another_thread(
      [&] { FAILS(cudaErrorStreamCaptureWrongThread, cudaStreamEndCapture(stream, &graph)); });
}

CASE(a_captured_graph_is_updated_by_one_of_the_same_shape) {
  int* const value = on_device<int>(1);
  const cudaStream_t stream = cudaStreamPerThread;
  const auto graph_of = [&](int launches, int amount) {
    cudaGraph_t graph;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < launches; ++i) add<<<1, 1, 0, stream>>>(value, amount);
    OK(cudaStreamEndCapture(stream, &graph));
    return graph;
  };
  cudaGraphExec_t executable;
  cudaGraphExecUpdateResultInfo info;
  OK(cudaGraphInstantiate(&executable, graph_of(1, 1)));
  OK(cudaGraphExecUpdate(executable, graph_of(1, 5), &info));
  FAILS(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(executable, graph_of(2, 7), &info));
  CHECK(info.result == cudaGraphExecUpdateErrorTopologyChanged);
  OK(cudaGraphLaunch(executable, stream));
  CHECK(fetch(value) == 5);
  FAILS(cudaErrorInvalidValue, cudaGraphDestroy(nullptr));
}

CASE(flags_that_do_not_go_together_are_refused) {
  cudaEvent_t event;
  FAILS(cudaErrorInvalidValue, cudaEventCreateWithFlags(&event, cudaEventInterprocess));
  OK(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
  FAILS(cudaErrorInvalidValue, cudaSetDeviceFlags(cudaDeviceScheduleMask));
  OK(cudaSetDeviceFlags(cudaDeviceScheduleYield | cudaDeviceMapHost));
  int* managed = nullptr;
  OK(cudaMallocManaged(&managed, 128));
  FAILS(cudaErrorInvalidValue, cudaStreamAttachMemAsync(cudaStreamPerThread, managed, 0, 3));
  FAILS(cudaErrorInvalidValue, cudaStreamAttachMemAsync(cudaStreamPerThread, managed, 64));
  OK(cudaStreamAttachMemAsync(cudaStreamPerThread, managed, 128));
}

CASE(threads_call_at_once_and_keep_their_own_errors) {
  CHECK(cudaSetDevice(3) == cudaErrorInvalidDevice);
  std::vector<std::thread> threads;
  for (int t = 1; t <= 4; ++t) {
    threads.emplace_back([t] {
      int* const value = on_device<int>(32 * t);
      for (int i = 0; i < 20; ++i) add<<<t, 32, 0, cudaStreamPerThread>>>(value, t);
      CHECK(fetch(value + (32 * t) - 1) == 20 * t);
      OK(cudaFree(value));
      OK(cudaGetLastError());
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(cudaPeekAtLastError() == cudaErrorInvalidDevice);
  CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
  OK(cudaGetLastError());
}

CASE(the_hosts_rounding_mode_does_not_reach_kernels) {
  const float host[3] = {0, 1, 1e-10F};
  float* const values = on_device<float>(3);
  OK(cudaMemcpy(values, host, sizeof host, cudaMemcpyDefault));
  std::fesetround(FE_UPWARD);
  sum_floats<<<1, 1>>>(values);
  CHECK(fetch(values) == 1 && std::fegetround() == FE_UPWARD);
}

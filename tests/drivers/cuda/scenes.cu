// Cases whose effects on ppt's reports, messages and exit status are checked from outside.

#include <cassert>
#include <vector>

#include "cases.cuh"

constexpr int kMiB = 1 << 20;

__global__ void add(int* to, int amount) { to[(blockIdx.x * blockDim.x) + threadIdx.x] += amount; }
__global__ void count(int* total) { atomicExch(total + 1, atomicAdd(total, 1)); }
__global__ void greet() { printf("thread %d\n", threadIdx.x); }
__global__ void insist(int value) { assert(value == 1); }
__global__ void __launch_bounds__(128) bounded() {}

__global__ void store(int* to) {
  if (blockIdx.x == 1 && threadIdx.x == 5) *to = 1;  // the faulting line
}

/// Only the blocks in the middle of the grid work.
__global__ void hump(int* to) {
  if (blockIdx.x < gridDim.x / 2 || blockIdx.x > gridDim.x / 4 * 3) return;
  for (int i = 0; i < 100; ++i) to[blockIdx.x] = (to[blockIdx.x] * 3) ^ i;
}

template <class Action>
void print_time(const char* label, const Action& action) {
  cudaEvent_t start, end;
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  OK(cudaEventRecord(start));
  action();
  OK(cudaEventRecord(end));
  OK(cudaEventSynchronize(end));
  float milliseconds = 0;
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  std::printf("%s %.9g\n", label, milliseconds * 1e3);
}

CASE(timed) {
  std::vector<char> pageable(kMiB);
  char* pinned = nullptr;
  OK(cudaMallocHost(&pinned, kMiB));
  int* const a = on_device<int>(kMiB / 4);
  int* const b = on_device<int>(kMiB / 4);
  print_time("pageable", [&] { OK(cudaMemcpy(a, pageable.data(), kMiB, cudaMemcpyDefault)); });
  print_time("pinned", [&] { OK(cudaMemcpyAsync(pinned, a, kMiB, cudaMemcpyDefault)); });
  print_time("device", [&] { OK(cudaMemcpy(b, a, kMiB, cudaMemcpyDefault)); });
  print_time("fill", [&] { OK(cudaMemset(b, 0, kMiB)); });
  print_time("kernels", [&] {
    add<<<64, 256>>>(a, 1);
    add<<<128, 256>>>(b, 1);
  });
  print_time("nothing", [] {});
}

CASE(illegal_address) {
  int untouched = 0;
  int* const value = on_device<int>(1);
  int* pinned = nullptr;
  OK(cudaMallocHost(&pinned, 4));
  add<<<1, 1>>>(value, 1);
  store<<<2, 32>>>(&untouched);
  OK(cudaGetLastError());
  add<<<1, 1>>>(pinned, 1);
  FAILS(cudaErrorIllegalAddress, cudaDeviceSynchronize());
  CHECK(untouched == 0 && *pinned == 0);
  void* more = nullptr;
  FAILS(cudaErrorIllegalAddress, cudaMalloc(&more, 4));
  FAILS(cudaErrorIllegalAddress, cudaMemcpy(&untouched, value, 4, cudaMemcpyDefault));
  OK(cudaDeviceReset());
  int* const fresh = on_device<int>(1);
  add<<<1, 1>>>(fresh, 1);
  CHECK(fetch(fresh) == 1);
}

CASE(misaligned_address) {
  store<<<2, 32>>>(reinterpret_cast<int*>(on_device<char>(8) + 1));
  FAILS(cudaErrorMisalignedAddress, cudaStreamSynchronize(nullptr));
}

CASE(failed_assertion) {
  insist<<<1, 1>>>(2);
  FAILS(cudaErrorAssert, cudaDeviceSynchronize());
}

CASE(small_overrun) {
  store<<<2, 32>>>(on_device<int>(3) + 3);
  OK(cudaDeviceSynchronize());
}

constexpr cudaError_t kBadShape =
    CUDART_VERSION < 13000 ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue;

CASE(bad_launches) {
  int* value = on_device<int>(1);
  add<<<1, 1025>>>(value, 1);
  CHECK(cudaGetLastError() == kBadShape);
  add<<<dim3(1, 65536), 1>>>(value, 1);
  CHECK(cudaGetLastError() == kBadShape);
  add<<<1, 1, 49 << 10>>>(value, 1);
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
  bounded<<<1, 129>>>();
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
  FAILS(cudaErrorCooperativeLaunchTooLarge,
        cudaLaunchCooperativeKernel(bounded, (108 * 16) + 1, 128, nullptr));
  FAILS(cudaErrorInvalidResourceHandle, cudaLaunchKernel(value, 1, 1, nullptr));
  add<<<1, 1>>>(value, 1);
  CHECK(fetch(value) == 1);
}

CASE(empty_grid) {
  add<<<0, 32>>>(nullptr, 1);
  CHECK(cudaGetLastError() == kBadShape);
}

CASE(printing) {
  greet<<<1, 2>>>();
  std::puts("launched");
  OK(cudaDeviceSynchronize());
  std::puts("waited");
  greet<<<1, 1>>>();
}

CASE(crash) {
  add<<<1, 32>>>(on_device<int>(32), 1);
  std::abort();
}

CASE(repeats) {
  int* const values = on_device<int>(1024);
  int* const total = on_device<int>(2);
  for (int i = 0; i < 4; ++i) add<<<4, 256>>>(values, 1);
  add<<<4, 256>>>(values, 10);
  for (int i = 0; i < 4; ++i) count<<<1, 1>>>(total);
  std::printf("%d %d\n", fetch(values), fetch(total));
}

__constant__ int trips;
__global__ void iterate(int* to) {
  for (int i = 0; i < trips; ++i) *to = (*to * 3) ^ i;
}

CASE(changing_symbol) {
  int* const value = on_device<int>(1);
  for (const int count : {1, 1, 1, 1000}) {
    cudaMemcpyToSymbol(trips, &count, sizeof count);
    iterate<<<1, 1>>>(value);
  }
}

CASE(large_grid) {
  constexpr int kBlocks = 20000;
  int* const values = on_device<int>(kBlocks * 32);
  add<<<kBlocks, 32>>>(values, 1);
  std::printf("%d\n", fetch(values + (kBlocks / 2 * 32)));
}

CASE(uneven_grid) { hump<<<8000, 32>>>(on_device<int>(8000)); }

/// Made before the kernels are registered, and destroyed after they are unregistered.
struct Bookends {
  int* value = nullptr;

  Bookends() {
    if (std::getenv("BOOKENDS") != nullptr) value = on_device<int>(1);
  }
  ~Bookends() {
    if (value == nullptr) return;
    add<<<1, 1>>>(value, 2);
    std::printf("at exit %d\n", fetch(value));
    OK(cudaFree(value));
  }
} bookends __attribute__((init_priority(101)));

CASE(between_bookends) { add<<<1, 1>>>(bookends.value, 1); }

CASE(sync_depth) {
  std::puts(cudaGetErrorName(cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 3)));
}

CASE(wordings) {
  for (int number = 0; number < 1000; ++number) {
    const auto error = static_cast<cudaError_t>(number);
    if (cudaGetErrorName(error)[0] != 'c') continue;
    std::printf("%d|%s|%s\n", number, cudaGetErrorName(error), cudaGetErrorString(error));
  }
}

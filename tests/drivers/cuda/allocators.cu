// The driver's allocations, pools and virtual memory.

#include <cuda.h>

#include <cstdint>

#include "cases.cuh"

constexpr size_t kMiB = 1 << 20;
constexpr size_t kPage = 2 * kMiB;
constexpr size_t kChunk = 32 * kMiB;  // of a pool

__global__ void put(int* to, int value) { *to = value; }

int* pointer(CUdeviceptr address) { return reinterpret_cast<int*>(address); }
CUdeviceptr address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

size_t available() {
  size_t left = 0, total = 0;
  OK(cudaMemGetInfo(&left, &total));
  return left;
}

template <class Value>
Value attribute(CUpointer_attribute which, CUdeviceptr of) {
  Value value{};
  DONE(cuPointerGetAttribute(&value, which, of));
  return value;
}

CASE(the_driver_allocates_and_describes_memory) {
  const size_t before = available();
  CUdeviceptr device = 0, rows = 0, managed = 0, begin = 0;
  size_t size = 0;
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemAlloc(&device, 0));
  OK(cudaGetLastError());
  DONE(cuMemAlloc(&device, 1024));
  CHECK(available() == before - kPage);
  DONE(cuMemGetAddressRange(&begin, &size, device + 100));
  CHECK(begin == device && size == 1024);
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemAllocPitch(&rows, &size, 100, 2, 3));
  DONE(cuMemAllocPitch(&rows, &size, 100, 2, 4));
  CHECK(size == 512);
  DONE(cuMemAllocManaged(&managed, 64, CU_MEM_ATTACH_GLOBAL));
  void* pinned = nullptr;
  DONE(cuMemAllocHost(&pinned, 64));

  CHECK(attribute<unsigned>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, device) == CU_MEMORYTYPE_DEVICE);
  CHECK(attribute<unsigned>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address(pinned)) ==
        CU_MEMORYTYPE_HOST);
  CHECK(attribute<CUdeviceptr>(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, device + 4) == device + 4);
  CHECK(attribute<unsigned>(CU_POINTER_ATTRIBUTE_IS_MANAGED, managed) == 1);
  CHECK(attribute<size_t>(CU_POINTER_ATTRIBUTE_RANGE_SIZE, rows) == 1024);
  GIVES(CUDA_ERROR_INVALID_VALUE,
        cuPointerGetAttribute(&begin, CU_POINTER_ATTRIBUTE_HOST_POINTER, device));
  unsigned value = 1;
  DONE(cuPointerSetAttribute(&value, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, device));
  CHECK(attribute<unsigned>(CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, device) == 1);

  // Only the call for several attributes takes a pointer that CUDA does not know.
  CUpointer_attribute type = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  void* values[] = {&value};
  GIVES(CUDA_ERROR_INVALID_VALUE, cuPointerGetAttribute(&value, type, address(&size)));
  DONE(cuPointerGetAttributes(1, &type, values, address(&size)));
  CHECK(value == 0);

  const auto id = attribute<uint64_t>(CU_POINTER_ATTRIBUTE_BUFFER_ID, device);
  OK(cudaFree(pointer(device)));
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemFree(device));
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemFree(address(pinned)));
  DONE(cuMemAlloc(&device, 1024));
  CHECK(attribute<uint64_t>(CU_POINTER_ATTRIBUTE_BUFFER_ID, device) != id);
}

CASE(a_range_has_the_advice_that_all_its_pages_have) {
  char* managed = nullptr;
  OK(cudaMallocManaged(&managed, 2 * kMiB));
  const auto of = [&](cudaMemRangeAttribute which, size_t size) {
    int value = 7;
    OK(cudaMemRangeGetAttribute(&value, sizeof value, which, managed, size));
    return value;
  };
  const CUmemLocation gpu{CU_MEM_LOCATION_TYPE_DEVICE, 0}, host{CU_MEM_LOCATION_TYPE_HOST, 0};
  DONE(cuMemAdvise_v2(address(managed), kMiB, CU_MEM_ADVISE_SET_READ_MOSTLY, gpu));
  DONE(cuMemAdvise_v2(address(managed), kMiB, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, host));
  DONE(cuMemAdvise_v2(address(managed), kMiB, CU_MEM_ADVISE_SET_ACCESSED_BY, gpu));
  DONE(cuMemPrefetchAsync_v2(address(managed), kMiB, gpu, 0, nullptr));
  CHECK(of(cudaMemRangeAttributeReadMostly, kMiB) == 1);
  CHECK(of(cudaMemRangeAttributeReadMostly, 2 * kMiB) == 0);
  CHECK(of(cudaMemRangeAttributePreferredLocation, kMiB) == cudaCpuDeviceId);
  CHECK(of(cudaMemRangeAttributeLastPrefetchLocation, kMiB) == 0);
  CHECK(of(cudaMemRangeAttributeLastPrefetchLocation, 2 * kMiB) == cudaInvalidDeviceId);
#if CUDART_VERSION >= 13000
  void* begin = managed;
  size_t size = kMiB, first = 0;
  cudaMemLocation place{cudaMemLocationTypeHost, 0};
  OK(cudaMemDiscardBatchAsync(&begin, &size, 1, 0, cudaStreamPerThread));
  OK(cudaMemDiscardAndPrefetchBatchAsync(&begin, &size, 1, &place, &first, 1, 0,
                                         cudaStreamPerThread));
  CHECK(of(cudaMemRangeAttributeLastPrefetchLocation, kMiB) == cudaCpuDeviceId);
#endif
  int devices[2] = {7, 7};
  OK(cudaMemRangeGetAttribute(devices, 8, cudaMemRangeAttributeAccessedBy, managed, kMiB));
  CHECK(devices[0] == 0 && devices[1] == cudaInvalidDeviceId);
}

uint64_t amount(cudaMemPool_t pool, cudaMemPoolAttr which) {
  uint64_t value = 1;
  OK(cudaMemPoolGetAttribute(pool, which, &value));
  return value;
}

CASE(a_pool_keeps_freed_pages_up_to_its_threshold) {
  const size_t before = available();
  cudaMemPool_t pool;
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  void *small = nullptr, *large = nullptr;
  OK(cudaMallocAsync(&small, 100, nullptr));
  OK(cudaMallocAsync(&large, 4 * kChunk, nullptr));
  CHECK(amount(pool, cudaMemPoolAttrUsedMemCurrent) == 4 * kChunk + 100);
  CHECK(amount(pool, cudaMemPoolAttrReservedMemCurrent) == 5 * kChunk);
  CHECK(attribute<cudaMemPool_t>(CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, address(large)) == pool);
  OK(cudaFreeAsync(large, nullptr));
  CHECK(available() == before - 5 * kChunk);

  uint64_t value = 3 * kChunk;
  OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &value));
  OK(cudaStreamSynchronize(nullptr));
  CHECK(available() == before - 3 * kChunk);
  OK(cudaMemPoolTrimTo(pool, 0));
  CHECK(amount(pool, cudaMemPoolAttrReservedMemCurrent) == kChunk);
  CHECK(amount(pool, cudaMemPoolAttrReservedMemHigh) == 5 * kChunk);
  FAILS(cudaErrorInvalidValue, cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &value));
  value = 0;
  OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &value));
  CHECK(amount(pool, cudaMemPoolAttrUsedMemHigh) == 100);

  // Spare pages go to an allocation that would otherwise fail.
  OK(cudaFree(small));
  OK(cudaMalloc(&large, before));
  CHECK(amount(pool, cudaMemPoolAttrReservedMemCurrent) == 0);
  FAILS(cudaErrorMemoryAllocation, cudaMallocAsync(&small, 1, nullptr));
  OK(cudaDeviceReset());
  CHECK(available() == before);
}

CASE(a_pool_of_the_programs_has_a_limit_and_outlasts_its_handle) {
  const size_t before = available();
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 0};
  properties.maxSize = 2 * kChunk;
  cudaMemPool_t own, current, first;
  OK(cudaMemPoolCreate(&own, &properties));
  OK(cudaDeviceSetMemPool(0, own));
  int *value = nullptr, *more = nullptr;
  OK(cudaMallocAsync(&value, kChunk + 1, nullptr));
  FAILS(cudaErrorMemoryAllocation, cudaMallocAsync(&more, kChunk, nullptr));
  const cudaMemAccessDesc closed{properties.location, cudaMemAccessFlagsProtNone};
  FAILS(cudaErrorInvalidDevice, cudaMemPoolSetAccess(own, &closed, 1));

  OK(cudaMemPoolDestroy(own));
  OK(cudaDeviceGetMemPool(&current, 0));
  OK(cudaDeviceGetDefaultMemPool(&first, 0));
  CHECK(current == first);
  FAILS(cudaErrorInvalidValue, cudaMemPoolDestroy(first));
  put<<<1, 1>>>(value, 5);
  CHECK(fetch(value) == 5 && available() == before - 2 * kChunk);
  OK(cudaFreeAsync(value, nullptr));
  FAILS(cudaErrorInvalidValue, cudaFreeAsync(value, nullptr));
  OK(cudaDeviceSynchronize());
  CHECK(available() == before);

  properties.location.type = cudaMemLocationTypeHostNuma;
  OK(cudaMemPoolCreate(&own, &properties));
  OK(cudaMallocFromPoolAsync(&value, 4, own, nullptr));
  CHECK(attribute<unsigned>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address(value)) ==
        CU_MEMORYTYPE_HOST);
  CHECK(available() == before);
}

const CUmemAccessDesc kOpen{{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};

CUmemGenericAllocationHandle one_page() {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = kOpen.location;
  size_t granularity = 0;
  DONE(cuMemGetAllocationGranularity(&granularity, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  CHECK(granularity == kPage);
  CUmemGenericAllocationHandle handle;
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemCreate(&handle, kPage / 2, &properties, 0));
  DONE(cuMemCreate(&handle, kPage, &properties, 0));
  return handle;
}

CASE(mapped_memory_keeps_its_bytes_at_any_address) {
  constexpr size_t kReserved = 1ULL << 40U;
  const size_t before = available();
  CUdeviceptr begin = 0, found = 0;
  DONE(cuMemAddressReserve(&begin, kReserved, 0, 0, 0));
  CUmemGenericAllocationHandle first = one_page(), second = one_page(), again;
  DONE(cuMemMap(begin, kPage, 0, first, 0));
  DONE(cuMemMap(begin + 2 * kPage, kPage, 0, first, 0));
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemMap(begin, kPage, 0, second, 0));
  DONE(cuMemMap(begin + kPage, kPage, 0, second, 0));
  FAILS(cudaErrorInvalidValue, cudaMemset(pointer(begin), 0, 4));
  DONE(cuMemSetAccess(begin, 3 * kPage, &kOpen, 1));
  CHECK(available() == before - 2 * kPage);

  OK(cudaMemset(pointer(begin), 1, 2 * kPage));
  put<<<1, 1>>>(pointer(begin + 8), 5);
  CHECK(fetch(pointer(begin + 2 * kPage + 8)) == 5 && fetch(pointer(begin + kPage)) == 0x01010101);
  OK(cudaMemset(pointer(begin + kPage), 0, kPage));
  CHECK(fetch(pointer(begin + kPage)) == 0);
  size_t size = 0;
  DONE(cuMemGetAddressRange(&found, &size, begin + kPage + 4));
  CHECK(found == begin + kPage && size == kPage);
  CHECK(attribute<size_t>(CU_POINTER_ATTRIBUTE_RANGE_SIZE, begin + kPage) == kReserved);
  FAILS(cudaErrorInvalidValue, cudaFree(pointer(begin)));

  DONE(cuMemRelease(first));
  DONE(cuMemRelease(second));
  DONE(cuMemRetainAllocationHandle(&again, pointer(begin + 4)));
  CHECK(again == first);
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemUnmap(begin, kPage / 2));
  DONE(cuMemUnmap(begin + kPage, kPage));
  CHECK(available() == before - kPage && fetch(pointer(begin + 2 * kPage + 8)) == 5);
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemAddressFree(begin, kReserved));
  DONE(cuMemUnmap(begin, kPage));
  DONE(cuMemUnmap(begin + 2 * kPage, kPage));
  DONE(cuMemAddressFree(begin, kReserved));

  DONE(cuMemAddressReserve(&begin, kPage, 0, 0, 0));
  DONE(cuMemMap(begin, kPage, 0, again, 0));
  DONE(cuMemRelease(again));
  DONE(cuMemSetAccess(begin, kPage, &kOpen, 1));
  CHECK(fetch(pointer(begin + 8)) == 5);
  DONE(cuMemUnmap(begin, kPage));
  CHECK(available() == before);
}

CASE(one_call_unmaps_neighbouring_reservations) {
  OK(cudaFree(nullptr));
  CUdeviceptr first = 0, second = 0;
  DONE(cuMemAddressReserve(&first, kPage, 0, 0, 0));
  DONE(cuMemAddressReserve(&second, kPage, 0, first + kPage, 0));
  CHECK(second == first + kPage);  // A card need not follow the hint.
  for (const CUdeviceptr begin : {first, second}) DONE(cuMemMap(begin, kPage, 0, one_page(), 0));
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemUnmap(first, 3 * kPage));
  DONE(cuMemUnmap(first, 2 * kPage));
  for (const CUdeviceptr begin : {first, second}) DONE(cuMemAddressFree(begin, kPage));
}

CASE(failing_kernel_beyond_what_is_mapped) {
  OK(cudaFree(nullptr));
  CUdeviceptr begin = 0;
  DONE(cuMemAddressReserve(&begin, 2 * kPage, 0, 0, 0));
  DONE(cuMemMap(begin, kPage, 0, one_page(), 0));
  DONE(cuMemSetAccess(begin, kPage, &kOpen, 1));
  put<<<1, 1>>>(pointer(begin + kPage), 5);
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

// Allocations, copies, pointers and pools.
#pragma once

#include <cstdlib>
#include <vector>

#include "asking.cuh"

constexpr cudaMemLocation kGpu{cudaMemLocationTypeDevice, 0};
constexpr cudaMemLocation kHost{cudaMemLocationTypeHost, 0};

__device__ int variable[4];
__managed__ int managed_variable;

inline char* pinned(size_t size, unsigned flags = 0) {
  char* bytes = nullptr;
  cudaHostAlloc(&bytes, size, flags);
  return bytes;
}

inline char* managed(size_t size) {
  char* bytes = nullptr;
  cudaMallocManaged(&bytes, size);
  return bytes;
}

inline char* pooled(size_t size) {
  char* bytes = nullptr;
  cudaMallocAsync(&bytes, size, nullptr);
  return bytes;
}

inline char* pageable(size_t size) { return static_cast<char*>(std::aligned_alloc(4096, size)); }

inline char* registered(size_t size) {
  char* const bytes = pageable(size);
  cudaHostRegister(bytes, size, 0);
  return bytes;
}

TOPIC(allocations) {
  void* p = nullptr;
  size_t pitch = 0;
  unsigned flags = 0;
  GET(p == nullptr, cudaMalloc(&(p = &pitch), 0));
  GET(p == nullptr, cudaMallocHost(&(p = &pitch), 0));
  GET(p == nullptr, cudaMallocManaged(&(p = &pitch), 0));
  GET(p == nullptr, cudaMallocAsync(&(p = &pitch), 0, nullptr));
  GET(all_of(p == nullptr, pitch), cudaMallocPitch(&p, &pitch, 0, 4));
  GET(all_of(p == nullptr, pitch), cudaMallocPitch(&p, &pitch, 4, 0));
  GET(pitch, cudaMallocPitch(&p, &pitch, 513, 2));
  ASK(cudaMalloc(static_cast<void**>(nullptr), 4));
  ASK(cudaMalloc(&(p = &pitch), 1ULL << 40));
  ASK(p == nullptr);
  ASK(cudaMalloc(&p, SIZE_MAX));
  ASK(cudaMallocManaged(&p, 4, 0));
  ASK(cudaMallocManaged(&p, 4, cudaMemAttachSingle));
  ASK(cudaHostAlloc(&p, 4, 8));
  size_t low_bits = 0;
  for (int i = 0; i < 8; ++i) low_bits |= address(on_device(1));
  ASK(low_bits & -low_bits);
  ASK(address(on_device(4 * kMiB)) % (2 * kMiB));
  ASK(cudaMemGetInfo(nullptr, nullptr));

  GET(flags, cudaHostGetFlags(&flags, pinned(4)));
  GET(flags, cudaHostGetFlags(&flags, pinned(4, cudaHostAllocPortable)));
  GET(flags, cudaHostGetFlags(&flags, pinned(4, cudaHostAllocWriteCombined)));
  GET(flags, cudaHostGetFlags(&flags, registered(4096)));
  ASK(cudaHostGetFlags(&flags, pageable(4096)));
  ASK(cudaHostGetFlags(&flags, on_device(4)));
  ASK(cudaHostGetDevicePointer(&p, pageable(4096), 0));
  ASK(cudaHostGetDevicePointer(&p, on_device(4), 0));
  ASK(cudaHostGetDevicePointer(&p, managed(4), 0));
  ASK(cudaHostGetDevicePointer(&p, pinned(4), 1));
  ASK(cudaHostRegister(nullptr, 4096, 0));
  ASK(cudaHostRegister(pageable(4096), 0, 0));
  ASK(cudaHostRegister(pageable(4096), 4096, 16));
  ASK(cudaHostRegister(pinned(4096), 4096, 0));
  ASK(cudaHostRegister(managed(4096), 4096, 0));
  ASK(cudaHostRegister(on_device(4096), 4096, 0));
  ASK(cudaHostRegister(registered(8192) + 4096, 4096, 0));
  char* const page = pageable(4096);
  ASK(cudaHostRegister(page, 100, 0));
  ASK(cudaHostRegister(page + 200, 100, 0));
  ASK(cudaHostUnregister(nullptr));
  ASK(cudaHostUnregister(pageable(4096)));
  ASK(cudaHostUnregister(pinned(4)));
  ASK(cudaHostUnregister(registered(4096) + 4));
  ASK(cudaFreeHost(nullptr));
  ASK(cudaFreeAsync(nullptr, nullptr));
  ASK(cuMemFree(0));
  ASK(cuMemFreeHost(nullptr));
  const std::pair<const char*, char* (*)(size_t)> kinds[] = {
      {"device", on_device},  {"pinned", [](size_t size) { return pinned(size); }},
      {"managed", managed},   {"pooled", pooled},
      {"pageable", pageable}, {"registered", registered}};
  for (const auto& kind : kinds) {
    subject = kind.first;
    const auto make = kind.second;
    ASK(cudaFree(make(4096)));
    ASK(cudaFree(make(4096) + 512));
    ASK(cudaFreeHost(make(4096)));
    ASK(cudaFreeAsync(make(4096), nullptr));
  }
}

TOPIC(pointers) {
  void* of_variable = nullptr;
  cudaGetSymbolAddress(&of_variable, variable);
  const std::pair<const char*, void*> kinds[] = {
      {"device", on_device(1000)},      {"pinned", pinned(1000)},     {"managed", managed(1000)},
      {"pooled", pooled(1000)},         {"pageable", pageable(4096)}, {"null", nullptr},
      {"registered", registered(4096)}, {"variable", of_variable}};
  for (const auto& kind : kinds) {
    subject = kind.first;
    void* const p = kind.second;
    const auto place = [&](const void* other) {
      return std::string(other == p ? "same" : other ? "other" : "null");
    };
    cudaPointerAttributes a{};
    GET(all_of(a.type, a.device, place(a.devicePointer), place(a.hostPointer)),
        cudaPointerGetAttributes(&a, p));
    CUdeviceptr begin = 0;
    size_t size = 0;
    GET(size, cuMemGetAddressRange(&begin, &size, address(p)));
    // Of a context, an address, an id or a handle, only whether there is one can be compared.
    for (const int attribute : {1, 2, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17}) {
      const bool varies = attribute == 1 || attribute == 3 || attribute == 4 || attribute == 7 ||
                          attribute == 11 || attribute == 17;
      auto which = CUpointer_attribute(attribute);
      uint64_t one = 0, several = 0;
      void* to = &several;
      const CUresult alone = cuPointerGetAttribute(&one, which, address(p));
      const CUresult listed = cuPointerGetAttributes(1, &which, &to, address(p));
      const auto shown = [&](CUresult result, uint64_t value) {
        return result != CUDA_SUCCESS ? text_of(result) : text_of(varies ? value != 0 : int(value));
      };
      tell("attribute " + text_of(attribute), all_of(shown(alone, one), shown(listed, several)));
    }
  }
}

TOPIC(copies) {
  char *const device = on_device(1000), *const other = on_device(4096),
              *const locked = pinned(1000);
  char *const host = pageable(8192), *const unified = managed(1000);
  const std::pair<const char*, char*> places[] = {
      {"device", device}, {"pinned", locked}, {"pageable", host}, {"managed", unified}};
  for (const auto& to : places) {
    for (const auto& from : places) {
      subject = std::string(from.first) + " to " + to.first;
      const auto copy = [&](int kind) {
        return int{cudaMemcpy(to.second, from.second + 8, 8, cudaMemcpyKind(kind))};
      };
      ASK(all_of(copy(0), copy(1), copy(2), copy(3), copy(4)));
    }
    subject = to.first;
    ASK(cudaMemset(to.second, 0, 8));
    ASK(cudaMemset(to.second, 0, 1001));
    ASK(cudaMemcpy(to.second, other, 1001, cudaMemcpyDefault));
    ASK(cudaMemcpy(other, to.second, 1001, cudaMemcpyDefault));
    ASK(cuMemcpyHtoD(address(other), to.second, 8));
    ASK(cuMemcpyDtoH(to.second, address(other), 8));
    ASK(cuMemcpyDtoD(address(to.second), address(other), 8));
    ASK(cudaMemPrefetchAsync(to.second, 8, kGpu, 0));
    ASK(cudaMemAdvise(to.second, 8, cudaMemAdviseSetReadMostly, kGpu));
    ASK(cudaStreamAttachMemAsync(cudaStreamPerThread, to.second, 0, cudaMemAttachGlobal));
  }
  subject.clear();
  ASK(cudaMemset(nullptr, 0, 0));
  ASK(cudaMemset(nullptr, 0, 4));
  ASK(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
  ASK(cudaMemcpy(device, host, 0, cudaMemcpyKind(7)));
  ASK(cudaMemcpy(device, device + 4, 100, cudaMemcpyDeviceToDevice));
  ASK(cudaMemcpyPeer(device, 0, other, 1, 4));
  ASK(cudaMemcpy2D(device, 8, host, 16, 16, 1, cudaMemcpyDefault));
  ASK(cudaMemcpy2D(device, 8, host, 16, 16, 2, cudaMemcpyDefault));
  ASK(cudaMemcpy2D(device, 16, host, 8, 16, 1, cudaMemcpyDefault));
  ASK(cudaMemcpy2D(device, 8, host, 16, 16, 1, cudaMemcpyHostToDevice));
  ASK(cudaMemcpy2D(device, 0, host, 0, 16, 1, cudaMemcpyDefault));
  ASK(cudaMemcpy2D(device, 8, host, 16, 16, 0, cudaMemcpyDefault));
  ASK(cudaMemcpy2D(device, 1ULL << 32, host, 16, 16, 1, cudaMemcpyDefault));
  ASK(cudaMemcpy2D(device, 100, host, 16, 16, 11, cudaMemcpyDefault));
  ASK(cudaMemcpy2D(device, 123, host, 16, 16, 9, cudaMemcpyDefault));
  ASK(cudaMemset2D(device, 8, 0, 16, 1));
  ASK(cudaMemset2D(device, 8, 0, 16, 2));
  ASK(cudaMemset3D({device, 8, 8, 2}, 0, {16, 2, 2}));
  ASK(cudaMemset3D({device, 16, 16, 2}, 0, {16, 3, 2}));
  const auto box = [&](cudaExtent extent, cudaPos from = {}) {
    const cudaMemcpy3DParms parameters{
        nullptr,          from, {host, 16, 16, 2}, nullptr, {}, {device, 16, 16, 2}, extent,
        cudaMemcpyDefault};
    return cudaMemcpy3D(&parameters);
  };
  ASK(box({17, 2, 2}));
  ASK(box({17, 1, 1}));
  ASK(box({16, 3, 2}));
  ASK(box({16, 3, 1}));
  ASK(box({16, 2, 0}));
  ASK(box({16, 2, 2}, {1, 0, 0}));
  ASK(box({16, 2, 2}, {0, 1, 0}));
  ASK(box({8, 1, 1}, {9, 0, 0}));
  ASK(box({16, 1, 1}, {0, 2, 0}));
  ASK(cudaMemcpy3D(nullptr));
  ASK(cudaMemcpyToSymbol(variable, host, 17));
  ASK(cudaMemcpyToSymbol(variable, host, 0, 17));
  ASK(cudaMemcpyToSymbol(variable, host, 4, 0, cudaMemcpyDeviceToHost));
  ASK(cudaMemcpyToSymbol(variable, host, 4, 0, cudaMemcpyHostToHost));
  ASK(cudaMemcpyFromSymbol(host, variable, 4, 0, cudaMemcpyHostToDevice));
  ASK(cudaMemcpyToSymbol(static_cast<const void*>("variable"), host, 4));
  ASK(cudaMemcpyToSymbol(static_cast<const void*>(nullptr), host, 4));
  ASK(cudaMemcpyToSymbol(managed_variable, host, 4));
  ASK(cudaMemPrefetchAsync(unified, 0, kGpu, 0));
  ASK(cudaMemPrefetchAsync(unified, 1001, kGpu, 0));
  ASK(cudaMemPrefetchAsync(unified, 8, kGpu, 1));
  ASK(cudaMemPrefetchAsync(unified, 8, {cudaMemLocationTypeDevice, 1}, 0));
  ASK(cudaMemAdvise(unified, 0, cudaMemAdviseSetReadMostly, kGpu));
  ASK(cudaMemAdvise(unified, 8, cudaMemAdviseSetReadMostly, {cudaMemLocationTypeDevice, 1}));
  ASK(cudaMemAdvise(unified, 8, cudaMemAdviseSetAccessedBy, {cudaMemLocationTypeDevice, 1}));
  ASK(cudaMemAdvise(unified, 8, cudaMemAdviseSetAccessedBy, kHost));
  ASK(cudaDeviceSynchronize());
}

/// Free memory is the whole card's, so nothing else may run on it.
TOPIC(room) {
  size_t last = 0, total = 0;
  const auto taken_by = [&](const void*) {
    const size_t before = last;
    cudaMemGetInfo(&last, &total);
    return static_cast<long long>(before - last);
  };
  taken_by(on_device(2 * kMiB));
  ASK(taken_by(on_device(1)));
  ASK(taken_by(on_device(1000)));
  ASK(taken_by(on_device(kMiB)));
  ASK(taken_by(on_device(kMiB + 1)));
  ASK(taken_by(on_device(3 * kMiB / 2)));
  ASK(taken_by(on_device(2 * kMiB + 1)));
  ASK(taken_by(on_device(2 * kMiB + 1)));
  ASK(taken_by(on_device(100 * kMiB)));
  ASK(taken_by(pooled(1)));

  cudaMemPool_t pool = nullptr;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  const auto used_and_reserved = [&](auto) {
    uint64_t used = 0, reserved = 0;
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used);
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved);
    return all_of(used, reserved);
  };
  char *first = nullptr, *second = nullptr;
  ASK(used_and_reserved(0));
  ASK(used_and_reserved(first = pooled(20 * kMiB)));
  ASK(used_and_reserved(second = pooled(70 * kMiB)));
  ASK(used_and_reserved(cudaFreeAsync(second, nullptr)));
  ASK(used_and_reserved(cudaDeviceSynchronize()));
  uint64_t threshold = 40 * kMiB;
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold);
  cudaFreeAsync(pooled(200 * kMiB), nullptr);
  ASK(used_and_reserved(cudaStreamSynchronize(nullptr)));
  ASK(used_and_reserved(cudaFree(first)));
  ASK(used_and_reserved(cudaDeviceSynchronize()));
  threshold = UINT64_MAX;
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold);
  cudaFreeAsync(pooled(200 * kMiB), nullptr);
  ASK(used_and_reserved(cudaEventSynchronize(new_event())));
  ASK(used_and_reserved(cudaStreamSynchronize(nullptr)));
  ASK(used_and_reserved(cudaMemPoolTrimTo(pool, 70 * kMiB)));
  ASK(used_and_reserved(cudaMemPoolTrimTo(pool, 0)));
}

TOPIC(pools) {
  cudaMemPool_t pool = nullptr;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  for (int attribute = 0; attribute <= 9; ++attribute) {
    subject = "attribute " + text_of(attribute);
    uint64_t value = 0;
    GET(value, cudaMemPoolGetAttribute(pool, cudaMemPoolAttr(attribute), &value));
    ASK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttr(attribute), &(value = 0)));
  }
  subject.clear();
  cudaMemAccessFlags access{};
  cudaMemLocation place = kGpu;
  GET(access, cudaMemPoolGetAccess(&access, pool, &place));
  ASK(cudaDeviceGetDefaultMemPool(&pool, 1));
  void* p = nullptr;
  ASK(cudaMallocAsync(&p, 1ULL << 40, nullptr));
  cudaMemPoolProps properties{};
  ASK(cudaMemPoolCreate(&pool, &properties));
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 1};
  ASK(cudaMemPoolCreate(&pool, &properties));
  properties.location = kGpu;
  for (const size_t most : {4, 40}) {
    properties.maxSize = most * kMiB;
    cudaMemPoolCreate(&pool, &properties);
    int granted = 0;
    while (granted < 100 && cudaMallocFromPoolAsync(&p, kMiB, pool, 0) == cudaSuccess) ++granted;
    tell("MiB that a pool of at most " + text_of(most) + " gives", text_of(granted));
  }
}

TOPIC(virtual_memory) {
  constexpr size_t kPage = 2 * kMiB;
  cudaFree(nullptr);
  CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED};
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAccessDesc open{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  size_t size = 0;
  GET(size,
      cuMemGetAllocationGranularity(&size, &properties, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED));
  CUdeviceptr begin = 0;
  CUmemGenericAllocationHandle handle = 0;
  ASK(cuMemAddressReserve(&begin, 0, 0, 0, 0));
  ASK(cuMemAddressReserve(&begin, 4096, 0, 0, 0));
  ASK(cuMemAddressReserve(&begin, kPage, 3, 0, 0));
  ASK(cuMemAddressReserve(&begin, 4 * kPage, 0, 0, 0));
  ASK(cuMemCreate(&handle, 0, &properties, 0));
  ASK(cuMemCreate(&handle, 1ULL << 40, &properties, 0));
  ASK(cuMemCreate(&handle, 2 * kPage, &properties, 0));
  ASK(cuMemSetAccess(begin, kPage, &open, 1));
  ASK(cuMemUnmap(begin, kPage));
  ASK(cuMemMap(begin, kPage, kPage, handle, 0));
  ASK(cuMemMap(begin, 3 * kPage, 0, handle, 0));
  ASK(cuMemMap(begin + 4096, 2 * kPage, 0, handle, 0));
  ASK(cuMemMap(begin, 2 * kPage, 0, handle, 0));
  unsigned long long access = 7;
  GET(access, cuMemGetAccess(&access, &open.location, begin));
  ASK(cuMemSetAccess(begin, kPage, &open, 1));
  ASK(cuMemSetAccess(begin, 2 * kPage, &open, 1));
  GET(access, cuMemGetAccess(&access, &open.location, begin));
  ASK(cuMemUnmap(begin, kPage));
  ASK(cuMemSetAccess(begin, 3 * kPage, &open, 1));
  ASK(cuMemUnmap(begin, 4 * kPage));
  ASK(cuMemGetAccess(&access, &open.location, begin));
  ASK(cuMemAddressFree(begin, kPage));
  ASK(cuMemMap(begin, kPage, 0, handle, 0));
}

// Hints about the caches: in kernels, and as attributes of streams and launches.
#include "cases.cuh"

__global__ void every_hint(int* data, unsigned bytes, float share) {
  int* const own = data + 32 * threadIdx.x;
  unsigned long long policy;
  int value;
  asm volatile("prefetch.global.L1 [%0]; prefetch.global.L2::evict_last [%0+1];" ::"l"(own));
  asm volatile("prefetchu.L1 [%0]; prefetch.L2 [%1];" ::"l"(data), "l"(0ULL));
  asm volatile("{.local .b8 own[8]; prefetch.local.L1 [own]; prefetch.local.L2 [own+4096];}");
  asm volatile("applypriority.global.L2::evict_normal [%0], 128;" ::"l"(own));
  asm volatile("discard.global.L2 [%0], 128;" ::"l"(own) : "memory");
  asm volatile("createpolicy.fractional.L2::evict_last.L2::evict_first.b64 %0, %1;"
               : "=l"(policy)
               : "f"(share));
  asm volatile("st.global.L1::no_allocate.L2::cache_hint.u32 [%0], 5, %1;" ::"l"(own), "l"(policy)
               : "memory");
  asm volatile("createpolicy.range.L2::evict_last.b64 %0, [%1], %2, %2;"
               : "=l"(policy)
               : "l"(data), "r"(bytes));
  asm volatile("red.global.add.L2::cache_hint.u32 [%0], 2, %1;" ::"l"(own), "l"(policy) : "memory");
  asm volatile("createpolicy.cvt.L2.b64 %0, %0;" : "+l"(policy));
  asm volatile("ld.global.L1::evict_last.L2::cache_hint.L2::256B.u32 %0, [%1], %2;"
               : "=r"(value)
               : "l"(own), "l"(policy)
               : "memory");
#if __CUDA_ARCH__ >= 900
  asm volatile("prefetch.tensormap [%0]; cp.async.bulk.prefetch.L2.global [%0], 256;" ::"l"(data));
  asm volatile("cp.async.bulk.prefetch.L2.global.L2::cache_hint [%0], %1, %2;" ::"l"(data),
               "r"(bytes), "l"(policy));
  // `data` is no tensor map, which only a card notices.
  asm volatile("cp.async.bulk.prefetch.tensor.1d.L2.global [%0, {%1}];" ::"l"(data), "r"(bytes));
#endif
  own[1] = value;
}

CASE(instructions) {
  int* const data = on_device<int>(1024);
  every_hint<<<1, 32>>>(data, 4096, 0.5F);
  CHECK(fetch(data + 31 * 32 + 1) == 7);
}

/// Each lane prefetches a line by its first byte. The warp then reads the last word of each line.
template <int Level>
__global__ void fetch_ahead(const int* data, int* sum) {
  const int* const own = data + 32 * threadIdx.x;
  if (Level == 1) asm volatile("prefetch.global.L1 [%0];" ::"l"(own) : "memory");
  if (Level == 2) asm volatile("prefetch.global.L2 [%0];" ::"l"(own) : "memory");
  __syncthreads();
  if (own[31] != 0) *sum = 1;
}

CASE(prefetches) {
  int* data = nullptr;
  OK(cudaMalloc(&data, 3 * 4096));
  fetch_ahead<0><<<1, 32>>>(data, data);
  fetch_ahead<1><<<1, 32>>>(data + 1024, data);
  fetch_ahead<2><<<1, 32>>>(data + 2048, data);
  OK(cudaDeviceSynchronize());
}

static cudaStreamAttrValue window_over(void* begin, size_t bytes, float ratio = 1) {
  cudaStreamAttrValue value{};
  value.accessPolicyWindow = {begin, bytes, ratio, cudaAccessPropertyPersisting,
                              cudaAccessPropertyStreaming};
  return value;
}

CASE(attributes) {
  cudaDeviceProp device;
  OK(cudaGetDeviceProperties(&device, 0));
  size_t granted = 0;
  FAILS(cudaErrorInvalidValue,
        cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, device.l2CacheSize));
  OK(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, device.persistingL2CacheMaxSize));
  OK(cudaDeviceGetLimit(&granted, cudaLimitPersistingL2CacheSize));
  CHECK(granted > 0 && granted < device.l2CacheSize && granted == device.persistingL2CacheMaxSize);

  cudaStream_t first, second;
  OK(cudaStreamCreate(&first));
  OK(cudaStreamCreate(&second));
  const auto set = [&](cudaStreamAttrValue value) {
    return cudaStreamSetAttribute(first, cudaStreamAttributeAccessPolicyWindow, &value);
  };
  OK(set(window_over(&granted, device.accessPolicyMaxWindowSize, 0.25F)));
  FAILS(cudaErrorInvalidValue, set(window_over(&granted, device.accessPolicyMaxWindowSize + 1)));
  FAILS(cudaErrorInvalidValue, set(window_over(&granted, 8, 1.5F)));
  cudaStreamAttrValue value{};
  value.priority = -2;
  OK(cudaStreamSetAttribute(first, cudaStreamAttributePriority, &value));
  FAILS(cudaErrorInvalidValue,
        cudaStreamSetAttribute(first, cudaLaunchAttributeCooperative, &value));

  OK(cudaStreamCopyAttributes(second, first));
  int priority = 0;
  OK(cudaStreamGetPriority(second, &priority));
  OK(cudaStreamGetAttribute(second, cudaStreamAttributeAccessPolicyWindow, &value));
  CHECK(priority == -2 && value.accessPolicyWindow.hitRatio == 0.25F);
  OK(cudaStreamGetAttribute(second, cudaStreamAttributeSynchronizationPolicy, &value));
  CHECK(int(value.syncPolicy) == -1);  // none was set
}

/// Reads one word of each line of 2 MiB, and only then of a table of 256 KiB.
__global__ void stream_then_look_up(const int* stream, const int* table, int* sum) {
  int own = 0;
  for (int line = threadIdx.x; line < 16384; line += blockDim.x) own += __ldcg(&stream[32 * line]);
  for (int line = threadIdx.x; line < 2048; line += blockDim.x) own += __ldcg(&table[32 * line]);
  if (own != 0) *sum = own;
}

CASE(windows) {
  int *stream = nullptr, *table = nullptr;
  OK(cudaMalloc(&stream, 2 << 20));
  OK(cudaMalloc(&table, 256 << 10));
  cudaLaunchAttribute attribute{cudaLaunchAttributeAccessPolicyWindow};
  cudaLaunchConfig_t config{1, 256, 0, 0, &attribute, 0};
  const auto twice = [&] {
    for (int i = 0; i < 2; ++i)
      OK(cudaLaunchKernelEx(&config, stream_then_look_up, stream, table, table));
  };
  const cudaStreamAttrValue whole = window_over(table, 256 << 10);
  OK(cudaStreamSetAttribute(0, cudaStreamAttributeAccessPolicyWindow, &whole));
  OK(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 0));
  twice();
  OK(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 256 << 10));
  twice();
  twice();
  OK(cudaCtxResetPersistingL2Cache());
  attribute.val = window_over(table, 256 << 10, 0.5F);
  config.numAttrs = 1;
  twice();
  OK(cudaDeviceSynchronize());
}

CASE(window_with_no_limit) {
  int *stream = nullptr, *table = nullptr;
  OK(cudaMalloc(&stream, 2 << 20));
  OK(cudaMalloc(&table, 256 << 10));
  const cudaStreamAttrValue half = window_over(table, 128 << 10);
  OK(cudaStreamSetAttribute(0, cudaStreamAttributeAccessPolicyWindow, &half));
  for (int i = 0; i < 2; ++i) stream_then_look_up<<<1, 256>>>(stream, table, table);
  OK(cudaDeviceSynchronize());
}

// Latency and interval of wgmma on one SM, and how much other arithmetic runs beside it.
#include <cstdint>

#include "../trips.cuh"
#include "../words.cuh"

constexpr int kGroupThreads = 128;
constexpr int kMostGroups = 3;  // No more have room for the sums of N = 256.

// The PTX registers that hold a thread's sums, for each N. Every list begins with the one before.
#define SUMS_8(d) d "0," d "1," d "2," d "3"
#define SUMS_16(d) SUMS_8(d) "," SUMS_8(d "a")
#define SUMS_32(d) SUMS_16(d) "," SUMS_16(d "b")
#define SUMS_64(d) SUMS_32(d) "," SUMS_32(d "c")
#define SUMS_128(d) SUMS_64(d) "," SUMS_64(d "d")
#define SUMS_256(d) SUMS_128(d) "," SUMS_128(d "e")

struct Factors {
  uint64_t a, b;  // Descriptors of matrices in shared memory.
  uint4 a_registers;
};

#define A_SHARED "%0"
#define A_REGISTERS "{%2,%3,%4,%5}"

// Starts one product, which adds to the sums or replaces them.
#define PRODUCT(n, k_and_types, a_text, modifiers)                                  \
  [] __device__(const Factors& f, int adds) {                                       \
    asm volatile(                                                                   \
        "{ .reg .pred adds; setp.ne.b32 adds, %6, 0; "                              \
        "wgmma.mma_async.sync.aligned.m64n" #n k_and_types                          \
        " {" SUMS_##n("sum") "}, " a_text ", %1, adds" modifiers "; }" ::"l"(f.a),  \
        "l"(f.b), "r"(f.a_registers.x), "r"(f.a_registers.y), "r"(f.a_registers.z), \
        "r"(f.a_registers.w), "r"(adds));                                           \
  }
#define F16_SHARED(n) PRODUCT(n, "k16.f32.f16.f16", A_SHARED, ", 1, 1, 0, 0")
#define F16_REGISTERS(n) PRODUCT(n, "k16.f32.f16.f16", A_REGISTERS, ", 1, 1, 0")

// The bits of a descriptor beside its address, for a K-major matrix with that swizzle.
constexpr uint64_t layout(uint64_t swizzle) {
  const uint64_t mode = swizzle == 128 ? 1 : swizzle == 64 ? 2 : swizzle == 32 ? 3 : 0;
  const uint64_t next_columns = 128, next_rows = 8 * std::max<uint64_t>(swizzle, 32);
  return next_columns / 16 << 16 | next_rows / 16 << 32 | mode << 62;
}

// A trip starts `Products`, runs FFMAs in `Chains`, and waits for all trips but `Pending`.
template <int Products, int Pending, int Chains = 0>
struct Trip {
  int ffmas;
};

// A loop, since the assembler would move straight code in between the products.
template <int Chains>
__device__ void run_ffmas(float* chains, int count) {
  constexpr int kBody = 64;
#pragma unroll 1
  for (; count > 0; count -= kBody) {
#pragma unroll
    for (int i = 0; i < kBody; ++i) {
      asm volatile("fma.rn.f32 %0, %0, 0f3F000000, %0;" : "+f"(chains[i % Chains]));
    }
  }
}

template <class Product, int Products, int Pending, int Chains>
__global__ void __launch_bounds__(kMostGroups* kGroupThreads, 1)
    multiply(Product product, Trip<Products, Pending, Chains> trip, int trips, uint64_t layout,
             uint4* zeros, double* clock_mhz) {
  constexpr int kRowsOfA = 64, kRowsOfB = 256, kRowWords = 128 / sizeof(uint4);
  __shared__ __align__(1024) uint4 rows[(kRowsOfA + kRowsOfB) * kRowWords];
  for (int i = threadIdx.x; i < sizeof(rows) / sizeof(uint4); i += blockDim.x) rows[i] = {};
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  const uint64_t a = layout | __cvta_generic_to_shared(rows) / 16;
  const Factors factors{a, a + kRowsOfA * kRowWords, zeros[threadIdx.x]};
  float chains[8];
  for (int i = 0; i < 8; ++i) chains[i] = threadIdx.x + i;

  asm volatile(".reg .b32 " SUMS_256("sum") "; wgmma.fence.sync.aligned;");
  product(factors, false);
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;");
  const long long start_ns = wall_ns(), start = clock64();
#pragma unroll 1
  do {
    asm volatile("wgmma.fence.sync.aligned;");
#pragma unroll
    for (int i = 0; i < Products; ++i) product(factors, true);
    asm volatile("wgmma.commit_group.sync.aligned;");
    if constexpr (Chains > 0) run_ffmas<Chains>(chains, trip.ffmas);
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending));
  } while (--trips > 0);
  unsigned folded;
  asm volatile("wgmma.wait_group.sync.aligned 0; mov.b32 %0, sum0;" : "=r"(folded));
  *clock_mhz = 1e3 * (clock64() - start) / (wall_ns() - start_ns);
  for (float chain : chains) folded ^= __float_as_uint(chain);
  keep(folded, zeros);
}

// An H100 lowers an SM's clock while it runs products, so the kernel reads its own.
template <class Product, class Trip>
double trip_cycles(Product product, Trip trip, int trips, int groups = 1, int swizzle = 128) {
  const Buffer<uint4> zeros(groups * kGroupThreads);
  const Buffer<double> mhz(1);
  const double ns = ns_per_trip(trips, [&](int count) {
    multiply<<<1, groups * kGroupThreads>>>(product, trip, count, layout(swizzle), zeros.get(),
                                            mhz.get());
  });
  return ns * mhz.read()[0] / 1e3;
}

// One SM multiplies zeros, which is far from any limit on power.
template <class Product>
void clock_during(Product product) {
  const Buffer<uint4> zeros(kGroupThreads);
  const Buffer<double> mhz(1);
  for (int trips : {32, 2048}) {
    const double median = median_of(3, [&] {
      multiply<<<1, kGroupThreads>>>(product, Trip<8, 1>{}, trips, layout(128), zeros.get(),
                                     mhz.get());
      return mhz.read()[0];
    });
    report("wgmma_clock", with("n", 128).with("products", 8 * trips), "sm_clock", median, "MHz");
  }
}

// The interval is that between the SM's products, from whichever warp group.
template <class Product>
void interval(Parameters parameters, int n, Product product, int groups, int swizzle = 128) {
  constexpr int kBatch = 8;
  const int trips = 4096 / std::max(n, 32) / groups;
  report("wgmma", parameters.with("groups", groups).with("swizzle", swizzle), "interval",
         trip_cycles(product, Trip<kBatch, 1>{}, trips, groups, swizzle) / (kBatch * groups),
         "cycles");
}

template <class Product>
void measure(const char* type, const char* a, int n, Product product,
             std::initializer_list<int> group_counts = {1, 2}) {
  const Parameters parameters = with("type", type).with("a", a).with("n", n);
  report("wgmma", parameters, "latency", trip_cycles(product, Trip<1, 0>{}, 256), "cycles");
  for (int groups : group_counts) interval(parameters, n, product, groups);
}

// A chain of 1024 cycles starts once the last product is queued, so the time shows how many
// products the queue holds.
template <int... Products, class Product>
void queue_depth(Product product) {
  (report("wgmma_then_chain", with("n", 128).with("products", Products).with("ffmas", 256), "trip",
          trip_cycles(product, Trip<Products, 0, 1>{256}, 32), "cycles"),
   ...);
}

// Each of two warp groups has four products and so many independent FFMAs in a trip.
template <class Product>
void beside_arithmetic(Product product) {
  for (int ffmas : {64, 128, 256, 512}) {
    report("wgmma_beside_ffma", with("n", 128).with("products", 4).with("ffmas", ffmas), "trip",
           trip_cycles(product, Trip<4, 1, 8>{ffmas}, 48, 2), "cycles");
  }
}

int main() {
  measure("f16", "shared", 8, F16_SHARED(8));
  measure("f16", "shared", 32, F16_SHARED(32));
  measure("f16", "shared", 64, F16_SHARED(64));
  measure("f16", "shared", 128, F16_SHARED(128), {1, 2, 3});
  measure("f16", "shared", 256, F16_SHARED(256));
  measure("f16", "registers", 8, F16_REGISTERS(8));
  measure("f16", "registers", 32, F16_REGISTERS(32));
  measure("f16", "registers", 64, F16_REGISTERS(64));
  measure("f16", "registers", 128, F16_REGISTERS(128));
  measure("f16", "registers", 256, F16_REGISTERS(256));
  measure("bf16", "shared", 128, PRODUCT(128, "k16.f32.bf16.bf16", A_SHARED, ", 1, 1, 0, 0"), {1});
  measure("tf32", "shared", 128, PRODUCT(128, "k8.f32.tf32.tf32", A_SHARED, ", 1, 1"), {1});
  measure("e4m3", "shared", 128, PRODUCT(128, "k32.f32.e4m3.e4m3", A_SHARED, ", 1, 1"), {1});
  measure("s8", "shared", 128, PRODUCT(128, "k32.s32.s8.s8", A_SHARED, ""), {1});
  const auto product = F16_SHARED(128);
  for (int swizzle : {0, 32, 64}) {
    interval(with("type", "f16").with("a", "shared").with("n", 128), 128, product, 1, swizzle);
  }
  clock_during(product);
  queue_depth<1, 2, 4, 8, 16>(product);
  beside_arithmetic(product);
}

// L2's bandwidth when several SMs read the same lines at the same time, as a product's blocks do.
#include "trips.cuh"
#include "words.cuh"

constexpr int kThreads = 1024;
constexpr int kLoads = 8;  // Of 16 bytes, for each thread and trip.
constexpr size_t kRegionBytes = kThreads * kLoads * sizeof(uint4);

// Blocks share a region with their neighbours in the grid, or with blocks that are `regions` apart.
__global__ void __launch_bounds__(kThreads)
    read_region(uint4* data, int sharers, int regions, bool neighbours, int trips) {
  const int region = neighbours ? blockIdx.x / sharers : blockIdx.x % regions;
  const uint4* const first = data + region * kLoads * kThreads + threadIdx.x;
  unsigned folded = 0;
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip) {
    uint4 values[kLoads];
#pragma unroll
    for (int i = 0; i < kLoads; ++i) values[i] = __ldcg(first + (i + trip) % kLoads * kThreads);
#pragma unroll
    for (const uint4& value : values) folded += fold(value);
  }
  keep(folded, data);
}

int main() {
  const int blocks = sm_count();
  const Buffer<uint4> data(blocks * kRegionBytes / sizeof(uint4));
  for (const bool neighbours : {true, false}) {
    for (const int sharers : {1, 2, 4, 8, 16, 32, blocks}) {
      const int regions = (blocks + sharers - 1) / sharers;
      const double ns = ns_per_trip(16, [&](int trips) {
        read_region<<<blocks, kThreads>>>(data.get(), sharers, regions, neighbours, trips);
      });
      report(neighbours ? "shared_by_neighbours" : "shared_apart", with("sharers", sharers),
             "bandwidth", blocks * kRegionBytes / ns, "GB/s");
    }
  }
}

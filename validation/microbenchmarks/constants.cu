// The caches of constant memory: loads whose address a register gives, over footprint and stride,
// and over the number of addresses in a warp.
#include "trips.cuh"
#include "words.cuh"

constexpr unsigned kTableBytes = 64 * kKiB;
constexpr int kLoads = 32;  // In a trip.

// Each word holds the offset of the next, in bytes.
__constant__ unsigned table[kTableBytes / sizeof(unsigned)];

struct Walk {
  unsigned footprint;
  unsigned stride;
  unsigned addresses = 1;  // In a warp.
  unsigned lane_stride = sizeof(unsigned);
};

// Warps start evenly spread over the footprint.
__global__ void chase_constants(Walk walk, int trips, unsigned* sink) {
  const unsigned start = threadIdx.x / kWarp * (walk.footprint / (blockDim.x / kWarp));
  unsigned offset = (start + threadIdx.x % walk.addresses * walk.lane_stride) % walk.footprint;
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip) {
#pragma unroll
    for (int i = 0; i < kLoads; ++i) {
      offset = *reinterpret_cast<const unsigned*>(reinterpret_cast<const char*>(table) + offset);
    }
  }
  keep(offset, sink);
}

// One warp gives the latency, and many give the interval between the SM's requests.
void measure(const Walk& walk, int warps) {
  std::vector<unsigned> next(walk.footprint / sizeof(unsigned));
  for (size_t i = 0; i < next.size(); ++i) {
    next[i] = (i * sizeof(unsigned) + walk.stride) % walk.footprint;
  }
  check(cudaMemcpyToSymbol(table, next.data(), walk.footprint));
  const Buffer<unsigned> sink(1);
  const double cycles = cycles_per_trip(warps == 1 ? 64 : 16, [&](int trips) {
    chase_constants<<<1, warps * kWarp>>>(walk, trips, sink.get());
  });
  report("constant_load",
         with("footprint", walk.footprint)
             .with("stride", walk.stride)
             .with("addresses", walk.addresses)
             .with("lane_stride", walk.lane_stride),
         warps == 1 ? "latency" : "request_interval", cycles / (kLoads * warps), "cycles");
}

int main() {
  for (unsigned footprint : {1024, 2048, 2304, 2560, 4096, 16384, 32768, 49152, 65536}) {
    measure({footprint, 64}, 1);
  }
  for (unsigned stride : {16, 32, 128, 256}) measure({16 * kKiB, stride}, 1);
  for (int warps : {1, 32}) {
    for (unsigned addresses : {1, 2, 4, 16, 32}) measure({kKiB, 128, addresses}, warps);
    measure({kKiB, 128, 16, 64}, warps);
    // Every address misses the first cache.
    for (unsigned addresses : {1, 4, 16}) measure({32 * kKiB, 33 * 64, addresses, 64}, warps);
  }
}

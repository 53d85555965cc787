// Threads that compete: loops of compare-and-swap, and a queue of work. No thread waits for
// another, since some try succeeds in every round.
#include "trips.cuh"
#include "words.cuh"

struct Contest {
  int blocks;
  int threads;
  unsigned addresses;  // A power of two. Consecutive threads take consecutive ones.
};

struct SwapLoop {
  __device__ void operator()(unsigned* word) const {
    unsigned seen = *static_cast<volatile unsigned*>(word), expected;
    do {
      expected = seen;
      seen = atomicCAS(word, expected, expected + 1);
    } while (seen != expected);
  }
};

// In shared memory, the assembler makes a loop of this.
struct AddDouble {
  __device__ void operator()(double* sum) const { atomicAdd(sum, 1.0); }
};

__global__ void update_global(unsigned* words, unsigned addresses, int trips) {
  unsigned* const word = words + (blockIdx.x * blockDim.x + threadIdx.x) % addresses;
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip) SwapLoop{}(word);
}

template <class T, class Update>
__global__ void update_shared(unsigned addresses, int trips, unsigned* updates_lost) {
  __shared__ T slots[1024];
  slots[threadIdx.x] = 0;
  __syncthreads();
  // Each lane must have its own count. Given a plain 0, ptxas keeps one for the whole warp.
  // Lanes then advance it one after another as they leave `AddDouble`'s loop, and skip updates.
  const int zero = threadIdx.x / blockDim.x;
#pragma unroll 1
  for (int trip = zero; trip < trips; ++trip) {
    Update{}(&slots[threadIdx.x % addresses]);
    __syncwarp();
  }
  __syncthreads();
  if (threadIdx.x == 0 && slots[0] != trips * (blockDim.x / addresses)) *updates_lost = 1;
}

// In a trip, every thread makes one update. `alone` is the number of trips without competition.
template <class Launch>
void measure(const char* name, const Contest& contest, int alone, Launch launch) {
  const int rivals = contest.blocks * contest.threads / contest.addresses;
  report(name,
         with("blocks", contest.blocks)
             .with("threads", contest.threads)
             .with("addresses", contest.addresses),
         "trip", cycles_per_trip(std::max(1, alone / rivals), launch), "cycles");
}

void global_loops() {
  const Buffer<unsigned> words(1 << 15);
  for (const Contest& contest : {Contest{1, 1, 1},
                                 {1, 32, 1},
                                 {1, 256, 1},
                                 {128, 1, 1},
                                 {128, 32, 32},
                                 {128, 8, 1},
                                 {128, 256, 1024},
                                 {128, 256, 1 << 15}}) {
    measure("global_swap_loop", contest, 64, [&](int trips) {
      update_global<<<contest.blocks, contest.threads>>>(words.get(), contest.addresses, trips);
    });
  }
}

template <class T, class Update>
void shared_loops(const char* name) {
  const Buffer<unsigned> updates_lost(1);
  for (const Contest& contest : {Contest{1, 32, 32},
                                 {1, 32, 4},
                                 {1, 32, 1},
                                 {1, 256, 256},
                                 {1, 256, 32},
                                 {1, 256, 1},
                                 {1, 1024, 1024},
                                 {1, 1024, 32}}) {
    measure(name, contest, 512, [&](int trips) {
      update_shared<T, Update>
          <<<1, contest.threads>>>(contest.addresses, trips, updates_lost.get());
    });
  }
  if (updates_lost.read()[0] != 0) check(cudaErrorAssert);
}

// Each warp draws items from one counter until none is left. An item is a chain of FFMAs.
template <int Ffmas>
__global__ void drain_queue(unsigned* next, unsigned items) {
  float value = threadIdx.x;
  while (true) {
    const unsigned drawn = threadIdx.x % kWarp == 0 ? atomicAdd(next, 1) : 0;
    if (__shfl_sync(~0u, drawn, 0) >= items) break;
#pragma unroll
    for (int i = 0; i < Ffmas; ++i) value = fmaf(value, 0.5f, 1.0f);
  }
  keep(__float_as_uint(value), next);
}

template <int Ffmas>
void work_queue() {
  const Buffer<unsigned> next(1);
  for (const auto& [blocks, warps] : {std::pair{1, 1}, {128, 1}, {128, 16}}) {
    const dim3 grid(blocks), block(warps * kWarp);
    const double ns = ns_per_trip(std::min(64 * blocks * warps, 32768), [&](int items) {
      check(cudaMemsetAsync(next.get(), 0, sizeof(unsigned)));
      drain_queue<Ffmas><<<grid, block>>>(next.get(), items);
    });
    report("work_queue", with("blocks", blocks).with("warps", warps).with("ffmas", Ffmas),
           "item_interval", ns, "ns");
  }
}

int main() {
  global_loops();
  shared_loops<unsigned, SwapLoop>("shared_swap_loop");
  shared_loops<double, AddDouble>("shared_add_f64");
  work_queue<1>();
  work_queue<256>();
}

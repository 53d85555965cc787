// The board's power and clock under loads that each keep one unit busy, and under some mixtures.
// Usage: power [brief]    `brief` measures nothing, and makes short launches for ppt to predict.
#include <cuda_fp16.h>

#include "power_meter.cuh"

constexpr int kBlock = 256;
constexpr int kBlocksPerSm = 4;
constexpr int kChains = 8;
constexpr int kUnroll = 8;
constexpr unsigned kPiece = kUnroll * kBlock;  // The elements that a block reads in one trip.
constexpr unsigned kPiecesInDram = 64;
constexpr unsigned kNever = 0x7FC12345;

__device__ unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Every kernel takes a mask for its data: all ones for random bits, or 0 for zeros.
__device__ unsigned random_bits(unsigned index, unsigned mask) {
  return scramble(thread_index() * 64 + index + 1) & mask;
}

// Uniform in [-1, 1).
__device__ float random_float(unsigned index, unsigned mask) {
  return static_cast<int>(random_bits(index, mask)) * 0x1p-31f;
}

// Uses a result, so that the compiler keeps what led to it.
__device__ unsigned sink;
__device__ void keep(unsigned bits) {
  if (bits == kNever) sink = bits;
}

// x² - 1.9 is chaotic, so the bits keep changing, and x stays within ±1.9.
template <class T>
struct Square {
  T x, offset;
  __device__ Square(unsigned index, unsigned mask)
      : x(random_float(index, mask)), offset(mask ? -1.9f : 0) {}
  __device__ void step() { x = x * x + offset; }
  __device__ unsigned bits() const { return __float_as_uint(x); }
};

struct SquareHalves {
  __half2 x, offset;
  __device__ SquareHalves(unsigned index, unsigned mask)
      : x(__floats2half2_rn(random_float(index, mask), random_float(index + kChains, mask))),
        offset(__float2half2_rn(mask ? -1.9f : 0)) {}
  __device__ void step() { x = __hfma2(x, x, offset); }
  __device__ unsigned bits() const { return __float_as_uint(__low2float(x) + __high2float(x)); }
};

// A multiply-add and a logical operation.
struct Hash {
  unsigned x, key;
  __device__ Hash(unsigned index, unsigned mask)
      : x(random_bits(index, mask)), key(random_bits(kChains, mask) | 1) {}
  __device__ void step() { x = (x * key + key) ^ key; }
  __device__ unsigned bits() const { return x; }
};

// With the two multiplications that scale its argument.
struct Sine {
  float x;
  __device__ Sine(unsigned index, unsigned mask) : x(random_float(index, mask)) {}
  __device__ void step() { x = __sinf(3 * x); }
  __device__ unsigned bits() const { return __float_as_uint(x); }
};

#if __CUDA_ARCH_LIST__ >= 800
// Each chain has factors of its own, so the tensor core's inputs change with every instruction.
struct Product {
  unsigned a[4], b[2];
  float c[4] = {};
  __device__ Product(unsigned index, unsigned mask) {
    const auto halves = [&](unsigned word) {
      constexpr unsigned kSignAndFraction = 0x87FF87FF, kQuarter = 0x34003400;
      return ((random_bits(6 * index + word, mask) & kSignAndFraction) | kQuarter) & mask;
    };
    for (int i = 0; i < 4; ++i) a[i] = halves(i);
    for (int i = 0; i < 2; ++i) b[i] = halves(4 + i);
  }
  __device__ void step() {
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9},"
        "{%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
  }
  __device__ unsigned bits() const { return __float_as_uint(c[0] + c[1] + c[2] + c[3]); }
};
#endif

template <class Chain, int... Index>
__global__ void compute(int trips, unsigned mask) {
  Chain chains[] = {Chain(Index, mask)...};
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip) {
#pragma unroll
    for (int i = 0; i < 2 * kUnroll; ++i) (chains[Index].step(), ...);
  }
  keep((chains[Index].bits() ^ ...));
}

__device__ unsigned folded(uint4 x) { return x.x ^ x.y ^ x.z ^ x.w; }

__global__ void read_shared(int trips, unsigned mask) {
  __shared__ uint4 table[kUnroll * kBlock];
  for (int i = 0; i < kUnroll; ++i) {
    table[i * kBlock + threadIdx.x] = {random_bits(4 * i, mask), random_bits(4 * i + 1, mask),
                                       random_bits(4 * i + 2, mask), random_bits(4 * i + 3, mask)};
  }
  __syncthreads();
  unsigned bits = 0;
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip) {
#pragma unroll
    for (int i = 0; i < kUnroll; ++i)
      bits ^= folded(table[i * kBlock + (threadIdx.x + trip * kWarp) % kBlock]);
  }
  keep(bits);
}

// Each block goes round `pieces` pieces, a power of two. No other block reads them, since SMs that
// ask for a line together can share one answer, and blocks that drift apart would hit in L2.
__device__ unsigned first_of_trip(int trip, unsigned pieces) {
  return ((trip & (pieces - 1)) * gridDim.x + blockIdx.x) * kPiece + threadIdx.x;
}

// `Steps` multiply-adds follow each load.
template <bool kThroughL1, int Steps = 0>
__global__ void read_global(int trips, const uint4* data, unsigned pieces) {
  unsigned bits = 0;
  Square<float> even(0, ~0u), odd(1, ~0u);
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip) {
    const uint4* const first = data + first_of_trip(trip, pieces);
#pragma unroll
    for (int i = 0; i < kUnroll; ++i) {
      bits ^= folded(kThroughL1 ? __ldca(first + i * kBlock) : __ldcg(first + i * kBlock));
#pragma unroll
      for (int step = 0; step < Steps; ++step) (step % 2 ? odd : even).step();
    }
  }
  keep(bits ^ even.bits() ^ odd.bits());
}

__global__ void copy(int trips, const uint4* __restrict__ from, uint4* __restrict__ to,
                     unsigned pieces) {
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip) {
    const unsigned first = first_of_trip(trip, pieces);
#pragma unroll
    for (int i = 0; i < kUnroll; ++i) to[first + i * kBlock] = __ldcg(from + first + i * kBlock);
  }
}

__global__ void fill_randomly(unsigned* words) { words[thread_index()] = scramble(thread_index()); }

// Calls `load(kernel, parameters, trips, launch)`, where `launch(trips)` takes about 0.1 ms.
template <class Load>
void arithmetic_loads(Load load) {
  const int grid = kBlocksPerSm * sm_count();
  const auto add = [&](const char* name, auto kernel, int trips, int blocks, int block,
                       unsigned mask = ~0u) {
    load(name, with("data", mask ? "random" : "zeros").with("grid", blocks).with("block", block),
         trips, [=](int count) { kernel<<<blocks, block>>>(count, mask); });
  };
  const auto fp32 = compute<Square<float>, 0, 1, 2, 3, 4, 5, 6, 7>;
  add("one_chain", compute<Square<float>, 0>, 2400, 1, kWarp);
  add("one_chain", compute<Square<float>, 0>, 2400, sm_count(), kWarp);
  add("fp32", fp32, 800, sm_count() / 2, kBlock);
  add("fp32", fp32, 200, grid, kBlock, 0);
  add("fp32", fp32, 200, grid, kBlock);
  add("fp64", compute<Square<double>, 0, 1, 2, 3>, 200, grid, kBlock);
  add("fp16", compute<SquareHalves, 0, 1, 2, 3, 4, 5, 6, 7>, 200, grid, kBlock);
  add("int", compute<Hash, 0, 1, 2, 3>, 200, grid, kBlock);
  add("sfu", compute<Sine, 0, 1, 2, 3>, 50, grid, kBlock);
#if __CUDA_ARCH_LIST__ >= 800
  add("tensor", compute<Product, 0, 1, 2, 3>, 64, grid, kBlock, 0);
  add("tensor", compute<Product, 0, 1, 2, 3>, 64, grid, kBlock);
#endif
  add("shared", read_shared, 200, grid, kBlock);
}

template <class Load>
void memory_loads(Load load, const Buffer<uint4>& random, const Buffer<uint4>& zeros) {
  const int grid = kBlocksPerSm * sm_count();
  const auto footprint = [&](unsigned pieces) { return sizeof(uint4) * kPiece * grid * pieces; };
  const auto add = [&](const char* name, auto kernel, int trips, unsigned pieces,
                       const Buffer<uint4>& data) {
    const char* const kind = &data == &zeros ? "zeros" : "random";
    load(name, with("data", kind).with("footprint", footprint(pieces)), trips,
         [&](int count) { kernel<<<grid, kBlock>>>(count, data.get(), pieces); });
  };
  add("l1", read_global<true>, 200, 1, random);
  add("l2", read_global<false>, 48, 1, zeros);
  add("l2", read_global<false>, 48, 1, random);
  add("dram", read_global<false>, 24, kPiecesInDram, zeros);
  add("dram", read_global<false>, 24, kPiecesInDram, random);
  add("l2_and_fp32", read_global<false, 64>, 32, 1, random);
  add("dram_and_fp32", read_global<false, 64>, 24, kPiecesInDram, random);
  // Last, since it overwrites the zeros.
  load("copy", with("data", "random").with("footprint", 2 * footprint(kPiecesInDram)), 24,
       [&](int count) { copy<<<grid, kBlock>>>(count, random.get(), zeros.get(), kPiecesInDram); });
}

int main(int argc, char** argv) {
  const Buffer<uint4> random(size_t{kPiecesInDram} * kPiece * kBlocksPerSm * sm_count()),
      zeros(random.size());
  if (argc > 1 && std::string(argv[1]) == "brief") {
    // The second launch finds L2 as a long one has it.
    const auto load = [](const char* kernel, const Parameters& parameters, int trips, auto launch) {
      observed(kernel, parameters, 2, [&] { launch(trips); });
    };
    arithmetic_loads(load);
    memory_loads(load, random, zeros);
    return 0;
  }
  fill_randomly<<<4 * random.size() / kBlock, kBlock>>>(&random.get()->x);
  finish_launches();
  const PowerMeter meter;
  const auto load = [&](const char* kernel, const Parameters& parameters, int trips, auto launch) {
    constexpr int kLonger = 100;
    meter.measure(kernel, parameters, [&] { launch(kLonger * trips); });
  };
  meter.measure_idle();
  arithmetic_loads(load);
  memory_loads(load, random, zeros);
}

// The instruction caches: cycles per instruction of straight code, and per jump, over a loop's
// size.
#include "trips.cuh"
#include "words.cuh"

constexpr int kInstructionBytes = 16;
constexpr int kChains = 8;

template <int Instructions>
__global__ void long_loop(int trips, unsigned* sink) {
  float chains[kChains];
  for (int i = 0; i < kChains; ++i) chains[i] = threadIdx.x + i;
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip) {
#pragma unroll
    for (int step = 0; step < Instructions / kChains; ++step) {
#pragma unroll
      for (float& chain : chains) chain = fmaf(chain, 0.5f, chain);
    }
  }
  unsigned folded = 0;
  for (float chain : chains) folded ^= __float_as_uint(chain);
  keep(folded, sink);
}

// With four warps each sub-core fetches, and with all SMs they compete for the outer caches.
template <int CodeKib>
void measure() {
  constexpr int kInstructions = CodeKib * kKiB / kInstructionBytes;
  const Buffer<unsigned> sink(1);
  for (const auto& [sms, warps] : {std::pair{1, 1}, {1, kSubCores}, {sm_count(), 1}}) {
    const dim3 grid(sms), block(warps * kWarp);
    const double cycles = cycles_per_trip(std::max(2, 384 / CodeKib), [&](int trips) {
      long_loop<kInstructions><<<grid, block>>>(trips, sink.get());
    });
    report("long_loop", with("code_kib", CodeKib).with("sms", sms).with("warps", warps),
           "per_instruction", cycles / kInstructions, "cycles");
  }
}

// Every branch skips the FFMAs after it, since `runs` is zero, and so lands in another line. Five
// lines from one to the next use all sets of a cache.
template <int Jumps>
__global__ void jumping_loop(int trips, unsigned runs, unsigned* sink) {
  constexpr int kSkipped = 38;
  float value = threadIdx.x;
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip) {
#pragma unroll
    for (int jump = 0; jump < Jumps; ++jump) {
      if (runs != jump + 1) continue;
#pragma unroll
      for (int i = 0; i < kSkipped; ++i) asm volatile("fma.rn.f32 %0, %0, %0, %0;" : "+f"(value));
    }
  }
  keep(__float_as_uint(value), sink);
}

template <int Jumps>
void measure_jumps() {
  const Buffer<unsigned> sink(1);
  const double cycles = cycles_per_trip(
      2048 / Jumps, [&](int trips) { jumping_loop<Jumps><<<1, kWarp>>>(trips, 0, sink.get()); });
  report("jumping_loop", with("jumps", Jumps), "per_jump", cycles / Jumps, "cycles");
}

template <int... CodeKib>
void measure_each() {
  (measure<CodeKib>(), ...);
}

int main() {
  measure_each<4, 16, 28, 36, 48, 64, 96, 120, 160, 256>();
  measure_jumps<16>();
  measure_jumps<128>();
  measure_jumps<512>();
}

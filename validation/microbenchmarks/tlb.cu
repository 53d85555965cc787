// The reach of the TLBs. A fixed amount of data is spread in pieces over more and more addresses,
// so the data caches fare alike in every row.
#include "trips.cuh"
#include "words.cuh"

// `Count` pieces, one in each equal part of a span. All hold zeros.
template <unsigned Count>
struct Pieces {
  const char* start;
  size_t span;
  unsigned bytes;

  // A piece's place in its part varies, so that no stride favours some sets of L2.
  __device__ const char* operator[](unsigned piece) const {
    const unsigned part = span / Count;
    return start + size_t{piece} * part + __umulhi(scramble(piece), part / bytes) * bytes;
  }
};

__device__ unsigned load_past_l1(const char* address) {
  return __ldcg(reinterpret_cast<const unsigned*>(address));
}

constexpr unsigned kChasedLines = 4096;

// Each address waits for the zero that the last load gave.
__global__ void chase_lines(Pieces<kChasedLines> lines, int loads, unsigned* sink) {
  constexpr unsigned kStep = 2531;  // Odd, so it visits all lines, and far from the last few.
  unsigned zero = 0;
#pragma unroll 8
  for (int i = 0; i < loads; ++i) zero = load_past_l1(lines[i * kStep % kChasedLines] + zero);
  keep(zero, sink);
}

constexpr unsigned kGatheredPieces = 32768;
constexpr int kThreads = 256;
constexpr int kLoads = 4;  // Per thread.

// Each lane reads random sectors of random pieces.
__global__ void gather(Pieces<kGatheredPieces> pieces, unsigned* sink) {
  unsigned folded = 0;
#pragma unroll
  for (int i = 0; i < kLoads; ++i) {
    const unsigned random = scramble((blockIdx.x * kLoads + i) * kThreads + threadIdx.x);
    const unsigned offset = random >> 3 & (pieces.bytes - kSector);
    folded ^= load_past_l1(pieces[__umulhi(random, kGatheredPieces)] + offset);
  }
  keep(folded, sink);
}

void measure_gather(const char* level, const Pieces<kGatheredPieces>& pieces, unsigned* sink) {
  const double ns =
      ns_per_trip(1024, [&](int blocks) { gather<<<blocks, kThreads>>>(pieces, sink); });
  report("spread_gather", with("from", level).with("span_mib", pieces.span / kMiB), "bandwidth",
         kThreads * kLoads * kSector / ns, "GB/s");
}

int main() {
  size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total));
  std::vector<size_t> spans;
  for (size_t mib : {8, 32, 64, 128, 256, 512, 1024, 4096, 8192, 16384, 32768, 65536, 73728}) {
    if (mib * kMiB + kGiB < free) spans.push_back(mib * kMiB);
  }
  const Buffer<char> memory(spans.back());
  const Buffer<unsigned> sink(1);
  for (size_t span : spans) {
    const double cycles = cycles_per_trip(kChasedLines, [&](int loads) {
      chase_lines<<<1, 1>>>({memory.get(), span, kLine}, loads, sink.get());
    });
    report("spread_chase", with("span_mib", span / kMiB), "latency", cycles, "cycles");
  }
  for (size_t span : spans) measure_gather("l2", {memory.get(), span, kLine}, sink.get());
  constexpr unsigned kLargePiece = 8 * kKiB;
  for (size_t span : spans) {
    if (span < size_t{kGatheredPieces} * kLargePiece) continue;
    measure_gather("dram", {memory.get(), span, kLargePiece}, sink.get());
  }
}

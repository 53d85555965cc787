// The whole GPU's time for stores that fill only part of a sector or of a line.
#include "trips.cuh"

constexpr int kThreads = 256;
constexpr int kBlockLines = 256;
constexpr int kLineWords = kLine / sizeof(unsigned);

// Neighbouring lanes write `Run` words of every `Stride`. Each lane then writes the words that
// follow, up to `Fields` in all, as it would the members of a struct.
template <int Run, int Stride, int Fields>
__global__ void write_runs(unsigned* data, unsigned distinct_blocks) {
  constexpr int kBlockWords = kBlockLines * kLineWords, kStep = kThreads / Run * Stride;
  unsigned* const first = data + blockIdx.x % distinct_blocks * kBlockWords +
                          threadIdx.x / Run * Stride + threadIdx.x % Run;
#pragma unroll
  for (int word = 0; word < kBlockWords; word += kStep) {
#pragma unroll
    for (int field = 0; field < Fields; ++field) first[word + field] = threadIdx.x + word;
  }
}

template <int Run, int Stride, int Fields = 1>
void measure(unsigned* data) {
  // The small footprint stays in L2. No launch comes to the end of the large one.
  for (const auto& [footprint, blocks] : {std::pair{8 * kMiB, 2048}, {256 * kMiB, 4096}}) {
    const unsigned distinct_blocks = footprint / (kBlockLines * kLine);
    const double ns = ns_per_trip(blocks, [&](int count) {
      write_runs<Run, Stride, Fields><<<count, kThreads>>>(data, distinct_blocks);
    });
    report("write_runs",
           with("run", Run * sizeof(unsigned))
               .with("stride", Stride * sizeof(unsigned))
               .with("fields", Fields)
               .with("footprint_mib", footprint / kMiB),
           "throughput", kBlockLines / ns, "lines/ns");
  }
}

int main() {
  const Buffer<unsigned> data(256 * kMiB / sizeof(unsigned));
  measure<32, 32>(data.get());   // Whole lines.
  measure<16, 32>(data.get());   // Whole sectors: two neighbours,
  measure<8, 16>(data.get());    // every other one,
  measure<8, 32>(data.get());    // and one in each line.
  measure<1, 2>(data.get());     // Part of each sector: every other word,
  measure<4, 8>(data.get());     // one half,
  measure<1, 8>(data.get());     // and one word.
  measure<1, 32>(data.get());    // One word of each line.
  measure<1, 4, 4>(data.get());  // Whole lines, by several stores that each write part.
}

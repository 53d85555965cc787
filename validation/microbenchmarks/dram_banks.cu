// DRAM's bandwidth when lanes walk down the columns of a matrix, one sector each. A pitch that is
// a power of two would load few channels and banks, unless addresses are hashed well. A padded
// pitch touches as many rows of DRAM and as many pages, so the two differ only by that.
#include "trips.cuh"
#include "words.cuh"

constexpr int kThreads = 256;
constexpr int kLoads = 4;      // Per thread.
constexpr int kBlocks = 1024;  // They touch several times as many lines as L2 holds.
constexpr size_t kSpan = 2 * kGiB;
constexpr size_t kColumnStep = 512;

__global__ void walk_columns(const char* matrix, size_t pitch, unsigned rows, unsigned* sink) {
  unsigned folded = 0;
#pragma unroll
  for (int i = 0; i < kLoads; ++i) {
    const unsigned turn = (blockIdx.x * kLoads + i) * kThreads + threadIdx.x;
    const char* const address = matrix + turn % rows * pitch + turn / rows * kColumnStep;
    folded ^= __ldcg(reinterpret_cast<const unsigned*>(address));
  }
  keep(folded, sink);
}

int main() {
  const Buffer<char> matrix(kSpan + kSpan / 16);
  const Buffer<unsigned> sink(1);
  const auto measure = [&](size_t pitch, size_t padding) {
    const double ns = ns_per_trip(kBlocks, [&](int blocks) {
      walk_columns<<<blocks, kThreads>>>(matrix.get(), pitch + padding, kSpan / pitch, sink.get());
    });
    report("column_walk", with("pitch", pitch).with("padding", padding), "bandwidth",
           kThreads * kLoads * kSector / ns, "GB/s");
  };
  for (size_t pitch = kLine; pitch < 4 * kKiB; pitch *= 2) measure(pitch, 0);
  for (size_t pitch = 4 * kKiB; pitch <= 4 * kMiB; pitch *= 4) {
    measure(pitch, 0);
    measure(pitch, kLine);
  }
}

// Latency and interval of the TMA unit's copies, of ranges and of boxes, with data that stays in
// L2.
#include <cuda.h>

#include "barriers.cuh"

constexpr unsigned kFootprint = 2 * kMiB;
constexpr unsigned kPitch = 512;  // Of the matrix that boxes are cut from.
constexpr unsigned kBatch = 16;   // Copies in a trip, where the interval is measured.
constexpr unsigned kStages = 4;   // Such trips in flight.

// All copies of a block use this one buffer, since only their time matters.
extern __shared__ __align__(1024) char buffer[];

struct Range {
  char* data;
  unsigned bytes;

  __device__ char* at(unsigned copy) const { return data + copy * max(bytes, 128u) % kFootprint; }
  __device__ void load(unsigned copy, uint64_t& done) const {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
            "r"(address_of(buffer)),
        "l"(at(copy)), "r"(bytes), "r"(address_of(&done)));
  }
  __device__ void multicast(unsigned copy, uint64_t& done, uint16_t blocks) const {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
        " [%0], [%1], %2, [%3], %4;" ::"r"(address_of(buffer)),
        "l"(at(copy)), "r"(bytes), "r"(address_of(&done)), "h"(blocks));
  }
  __device__ void store(unsigned copy) const {
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(at(copy)),
                 "r"(address_of(buffer)), "r"(bytes));
  }
};

struct Box {
  CUtensorMap map;
  unsigned rows;
  unsigned bytes;

  __device__ unsigned row(unsigned copy) const { return copy * rows % (kFootprint / kPitch); }
  __device__ void load(unsigned copy, uint64_t& done) const {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {0, %2}], [%3];" ::"r"(address_of(buffer)),
        "l"(&map), "r"(row(copy)), "r"(address_of(&done)));
  }
  __device__ void store(unsigned copy) const {
    asm volatile(
        "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {0, %1}], [%2];" ::"l"(&map),
        "r"(row(copy)), "r"(address_of(buffer)));
  }
};

Box box_of(char* data, unsigned row_bytes, unsigned rows) {
  decltype(&cuTensorMapEncodeTiled) encode = nullptr;
  check(cudaGetDriverEntryPointByVersion(
      "cuTensorMapEncodeTiled", reinterpret_cast<void**>(&encode), 12000, cudaEnableDefault));
  const cuuint64_t sizes[] = {kPitch, kFootprint / kPitch}, pitch = kPitch;
  const cuuint32_t box_sizes[] = {row_bytes, rows}, strides[] = {1, 1};
  Box box{{}, rows, row_bytes * rows};
  if (encode(&box.map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 2, data, sizes, &pitch, box_sizes, strides,
             CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
             CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS) {
    check(cudaErrorInvalidValue);
  }
  return box;
}

// One thread starts `Batch` copies in a trip, and keeps `Stages` trips in flight.
template <unsigned Batch, unsigned Stages, class Shape>
__global__ void load(const __grid_constant__ Shape shape, unsigned trips) {
  __shared__ uint64_t done[Stages];
  if (!elected()) return;
  for (uint64_t& barrier : done) init(barrier);
#pragma unroll 1
  for (unsigned trip = 0; trip < trips + Stages; ++trip) {
    uint64_t& barrier = done[trip % Stages];
    if (trip >= Stages) wait_for_end_of(barrier, trip / Stages - 1);
    if (trip >= trips) continue;
    arrive_and_expect(barrier, Batch * shape.bytes);
#pragma unroll
    for (unsigned i = 0; i < Batch; ++i) shape.load(trip * Batch + i, barrier);
  }
}

template <unsigned Batch, unsigned Stages, class Shape>
__global__ void store(const __grid_constant__ Shape shape, unsigned trips) {
  if (!elected()) return;
#pragma unroll 1
  for (unsigned trip = 0; trip < trips; ++trip) {
#pragma unroll
    for (unsigned i = 0; i < Batch; ++i) shape.store(trip * Batch + i);
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group %0;" ::"n"(Stages - 1));
  }
  asm volatile("cp.async.bulk.wait_group 0;");
}

template <class Shape>
void measure(const std::string& name, const Parameters& parameters, const Shape& shape,
             unsigned lines) {
  const auto cycles = [&](auto kernel, int trips) {
    return cycles_per_trip(trips, [&](int n) { kernel<<<1, kWarp, shape.bytes>>>(shape, n); });
  };
  const int trips = std::clamp(1024u / lines, 16u, 128u);
  const std::string loads = name + "_load", stores = name + "_store";
  report(loads.c_str(), parameters, "latency", cycles(load<1, 1, Shape>, 128), "cycles");
  report(loads.c_str(), parameters, "interval",
         cycles(load<kBatch, kStages, Shape>, trips) / kBatch, "cycles");
  report(stores.c_str(), parameters, "latency", cycles(store<1, 1, Shape>, 128), "cycles");
  report(stores.c_str(), parameters, "interval",
         cycles(store<kBatch, kStages, Shape>, trips) / kBatch, "cycles");
}

constexpr unsigned kMostTrips = 16;

// Every block receives `kBatch` copies in a trip, and starts its share of them. Each trip has its
// own barrier, so no block can run a phase ahead of another.
__global__ void multicast(Range range, unsigned trips) {
  __shared__ uint64_t done[kMostTrips];
  const unsigned blocks = __clusterSizeInBlocks();
  if (threadIdx.x < trips) {
    init(done[threadIdx.x]);
    arrive_and_expect(done[threadIdx.x], kBatch * range.bytes);
  }
  sync_cluster();
  if (elected()) {
    const unsigned first = __clusterIdx().x * kBatch;
    for (unsigned i = __clusterRelativeBlockRank(); i < trips * kBatch; i += blocks) {
      range.multicast(first + i, done[i / kBatch], (1 << blocks) - 1);
    }
    for (unsigned trip = 0; trip < trips; ++trip) wait_for_end_of(done[trip], 0);
  }
  sync_cluster();
}

void measure_multicast(const Range& range, unsigned blocks, unsigned cluster_blocks, int trips) {
  const ClusterLaunch launch(blocks, cluster_blocks, kWarp);
  const double cycles = cycles_per_trip(trips, [&](unsigned n) { launch(multicast, range, n); });
  report("multicast",
         with("bytes", range.bytes).with("cluster", cluster_blocks).with("sms", blocks),
         "received_per_sm", kBatch * range.bytes / cycles, "B/cycle");
}

int main() {
  const Buffer<char> data(kFootprint);
  for (unsigned bytes : {16, 256, 1024, 4096, 16384}) {
    measure("range", with("bytes", bytes), Range{data.get(), bytes}, bytes / kLine + 1);
  }
  const auto measure_box = [&](unsigned row_bytes, unsigned rows) {
    measure("box", with("row_bytes", row_bytes).with("rows", rows),
            box_of(data.get(), row_bytes, rows), rows);
  };
  for (unsigned rows : {1, 8}) measure_box(128, rows);
  for (unsigned row_bytes : {16, 32, 64, 128, 256}) measure_box(row_bytes, 64);
  const Range range{data.get(), 8 * kKiB};
  for (unsigned blocks : {1, 2, 4, 8}) measure_multicast(range, blocks, blocks, kMostTrips / 2);
  for (unsigned blocks : {1, 2}) measure_multicast(range, sm_count(), blocks, 4);
}

// Memory that is not simply the device's: managed pages that move, and the host's pinned memory.
#include "host.cuh"

constexpr int kBlock = 256;
constexpr size_t kHostPage = 4 * kKiB;
constexpr size_t kRegion = 2 * kMiB;  // The driver moves pages in blocks of up to this size.
constexpr size_t kSizes[] = {2 * kMiB, 16 * kMiB, 128 * kMiB};

__device__ size_t thread_index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

// The traps never happen; they make the warp wait for the value.
__global__ void read_all(const uint4* zeros) {
  const uint4 x = zeros[thread_index()];
  if (x.x | x.y | x.z | x.w) __trap();
}

__global__ void write_all(uint4* zeros) { zeros[thread_index()] = {}; }

__global__ void add_all(const uint4* a, const uint4* b, uint4* sum) {
  const uint4 x = a[thread_index()], y = b[thread_index()];
  sum[thread_index()] = {x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w};
}

// Each thread reads a word of another line.
__global__ void read_scattered(const unsigned* zeros, unsigned lines) {
  if (zeros[scramble(thread_index()) % lines * (kLine / sizeof(unsigned))]) __trap();
}

// One load at a time, `stride` bytes apart.
__global__ void read_in_turn(const char* zeros, size_t stride, int loads) {
  size_t offset = 0;
  for (int i = 0; i < loads; ++i) offset += stride + zeros[offset];
  if (offset != loads * stride) __trap();
}

unsigned grid_for(size_t size) { return size / sizeof(uint4) / kBlock; }

enum class Place { kNowhere, kHost, kDevice };

// Managed memory that was first touched, and zeroed, in the given place.
class Managed {
 public:
  Managed(size_t size, Place place) : size_(size) {
    check(cudaMallocManaged(&data_, size));
    if (place == Place::kHost) std::memset(data_, 0, size);
    if (place == Place::kDevice) write_all<<<grid_for(size), kBlock>>>(data_);
    finish_launches();
  }
  Managed(const Managed&) = delete;
  Managed& operator=(const Managed&) = delete;
  ~Managed() { cudaFree(data_); }

  uint4* get() const { return data_; }
  char* bytes() const { return reinterpret_cast<char*>(data_); }

  void prefetch(Place to) const {
#if CUDART_VERSION >= 13000
    const auto type = to == Place::kHost ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
    check(cudaMemPrefetchAsync(data_, size_, cudaMemLocation{type, 0}, 0));
#else
    check(cudaMemPrefetchAsync(data_, size_, to == Place::kHost ? cudaCpuDeviceId : 0));
#endif
  }

 private:
  uint4* data_ = nullptr;
  size_t size_;
};

// The time of `work` on new memory. Events enclose the host's part too, since the GPU is idle.
template <class Work>
double fresh_us(size_t size, Place place, Work work) {
  return median_of(5, [&] {
    const Managed memory(size, place);
    return event_us([&] { work(memory); });
  });
}

void read_on_host(const volatile char* bytes, size_t size, size_t stride) {
  for (size_t offset = 0; offset < size; offset += stride) bytes[offset];
}

void whole_arrays(size_t size) {
  const auto measure = [&](const char* kernel, Place place, auto work) {
    report(kernel, with("size", size), "time", fresh_us(size, place, work), "us");
  };
  const unsigned grid = grid_for(size);
  const auto write = [&](const Managed& memory) { write_all<<<grid, kBlock>>>(memory.get()); };
  const auto read = [&](const Managed& memory) { read_all<<<grid, kBlock>>>(memory.get()); };
  measure("gpu_first_touch", Place::kNowhere, write);
  measure("gpu_after_host", Place::kHost, read);
  measure("gpu_resident", Place::kDevice, read);
  measure("host_after_gpu", Place::kDevice,
          [&](const Managed& memory) { read_on_host(memory.bytes(), size, kHostPage); });
  measure("prefetch_to_gpu", Place::kHost,
          [](const Managed& memory) { memory.prefetch(Place::kDevice); });
  measure("prefetch_to_host", Place::kDevice,
          [](const Managed& memory) { memory.prefetch(Place::kHost); });
}

void three_arrays(size_t size) {
  const double us = fresh_us(3 * size, Place::kHost, [&](const Managed& memory) {
    const size_t count = size / sizeof(uint4);
    uint4* const first = memory.get();
    add_all<<<grid_for(size), kBlock>>>(first, first + count, first + 2 * count);
  });
  report("gpu_after_host", with("size", size).with("arrays", 3), "time", us, "us");
}

// One fault at a time, each in a region of its own.
void single_faults() {
  constexpr int kFaults = 32;
  constexpr size_t kSize = kFaults * kRegion;
  const double gpu_us = fresh_us(kSize, Place::kHost, [](const Managed& memory) {
    read_in_turn<<<1, 1>>>(memory.bytes(), kRegion, kFaults);
  });
  const double cpu_us = fresh_us(kSize, Place::kDevice, [](const Managed& memory) {
    read_on_host(memory.bytes(), kSize, kRegion);
  });
  report("single_fault", with("of", "gpu"), "time", gpu_us / kFaults, "us");
  report("single_fault", with("of", "host"), "time", cpu_us / kFaults, "us");
}

void mapped_memory() {
  constexpr size_t kLargest = 32 * kMiB;
  const Pinned<uint4> memory(kLargest / sizeof(uint4));
  for (size_t size : {kMiB, kLargest}) {
    const auto read = [&] { read_all<<<grid_for(size), kBlock>>>(memory.get()); };
    const auto write = [&] { write_all<<<grid_for(size), kBlock>>>(memory.get()); };
    report("mapped_read", with("size", size), "period", queued_us(4, read), "us");
    report("mapped_write", with("size", size), "period", queued_us(4, write), "us");
  }
  constexpr int kScatteredLoads = 32768;
  const double scattered_us = queued_us(4, [&] {
    read_scattered<<<kScatteredLoads / kBlock, kBlock>>>(&memory.get()->x, kLargest / kLine);
  });
  report("mapped_scattered", with("loads", kScatteredLoads), "period", scattered_us, "us");
  constexpr int kLoadsInTurn = 1000;
  const double in_turn_us = queued_us(1, [&] {
    read_in_turn<<<1, 1>>>(reinterpret_cast<char*>(memory.get()), kLine, kLoadsInTurn);
  });
  report("mapped_load", {}, "latency", in_turn_us / kLoadsInTurn, "us");
}

int main() {
  mapped_memory();
  single_faults();
  for (size_t size : kSizes) whole_arrays(size);
  for (size_t size : {2 * kMiB, 16 * kMiB}) three_arrays(size);
}

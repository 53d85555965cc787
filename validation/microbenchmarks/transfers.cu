// Copies between the host and the device, copies on the device, and fills, over their size.
#include "host.cuh"

constexpr size_t kLargestOverLink = 64 * kMiB;
constexpr size_t kLargestOnDevice = 256 * kMiB;
constexpr size_t kSizes[] = {4,    kKiB,     16 * kKiB, 64 * kKiB,       256 * kKiB,
                             kMiB, 4 * kMiB, 16 * kMiB, kLargestOverLink};

int calls_for(size_t size) { return size <= kMiB ? 20 : 2; }

void copy_async(char* to, const char* from, size_t size, cudaStream_t stream = nullptr) {
  check(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream));
}

// The wait counts, since a copy from pageable memory may return before its bytes have arrived.
void copy_and_wait(const char* kernel, const char* direction, char* to, const char* from) {
  for (size_t size : kSizes) {
    const double us = host_us_per_call(calls_for(size), [&] {
      copy_async(to, from, size);
      check(cudaStreamSynchronize(nullptr));
    });
    report(kernel, with("to", direction).with("size", size), "host_time", us, "us");
  }
}

void queued_copies(const char* direction, char* to, const char* from) {
  for (size_t size : kSizes) {
    const double us = queued_us(calls_for(size), [&] { copy_async(to, from, size); });
    report("pinned_queued", with("to", direction).with("size", size), "period", us, "us");
  }
}

void both_directions(char* device, char* pinned) {
  const Stream up, down;
  const Buffer<char> source(kLargestOverLink);
  const Pinned<char> destination(kLargestOverLink);
  for (size_t size : {kMiB, 4 * kMiB, 16 * kMiB, kLargestOverLink}) {
    const double us = queued_us(calls_for(size), [&] {
      copy_async(device, pinned, size, up);
      copy_async(destination.get(), source.get(), size, down);
    });
    report("pinned_both_ways", with("size", size), "period", us, "us");
  }
}

void over_the_link() {
  const Buffer<char> device(kLargestOverLink);
  const Pinned<char> pinned(kLargestOverLink);
  std::vector<char> pageable(kLargestOverLink, 1);
  copy_and_wait("pinned_and_wait", "device", device.get(), pinned.get());
  copy_and_wait("pinned_and_wait", "host", pinned.get(), device.get());
  copy_and_wait("pageable_and_wait", "device", device.get(), pageable.data());
  copy_and_wait("pageable_and_wait", "host", pageable.data(), device.get());
  queued_copies("device", device.get(), pinned.get());
  queued_copies("host", pinned.get(), device.get());
  both_directions(device.get(), pinned.get());
}

void on_the_device() {
  const Buffer<char> from(kLargestOnDevice, 1), to(kLargestOnDevice);
  for (size_t size = kKiB; size <= kLargestOnDevice; size *= size < kMiB ? 32 : 4) {
    const auto copy = [&] { copy_async(to.get(), from.get(), size); };
    const auto fill = [&] { check(cudaMemsetAsync(to.get(), 1, size)); };
    report("device_copy", with("size", size), "period", queued_us(calls_for(size), copy), "us");
    report("fill", with("size", size), "period", queued_us(calls_for(size), fill), "us");
  }
}

int main() {
  over_the_link();
  on_the_device();
}

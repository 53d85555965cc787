// How work in several streams shares the GPU. Each time is that of all the work, queued beforehand.
#include "host.cuh"

constexpr int kBlock = 256;

// Dependent multiply-adds. Four warps on each sub-core keep its lanes busy.
__global__ void compute(int steps, float k) {
  float x = threadIdx.x;
#pragma unroll 64
  for (int step = 0; step < steps; ++step) x = fmaf(x, k, k);
  if (x < 0) __trap();
}

__global__ void scale(const float4* in, float4* out, size_t count) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const float4 x = in[i];
    out[i] = {2 * x.x, 2 * x.y, 2 * x.z, 2 * x.w};
  }
}

// The time of `enqueue`, which makes up to `calls` calls, when the GPU never waits for the host.
template <class Enqueue>
double total_us(int calls, Enqueue enqueue) {
  int call = 0;
  return calls * queued_us(calls, [&] {
           if (call++ % calls == 0) enqueue();
         });
}

// The same launches, dealt out to more and more streams.
void equal_kernels(const char* kernel, int grid, int block, int steps) {
  constexpr int kLaunches = 32;
  for (int count : {1, 2, 4, 8}) {
    const std::vector<Stream> streams(count);
    const double us = total_us(kLaunches, [&] {
      for (int i = 0; i < kLaunches; ++i)
        compute<<<grid, block, 0, streams[i % count]>>>(steps, 0.5f);
    });
    report(kernel, with("grid", grid).with("block", block).with("streams", count), "time", us,
           "us");
  }
}

// One kernel is limited by the lanes and the other by DRAM, and an SM has room for both.
void unlike_kernels() {
  constexpr int kPairs = 8;
  const Buffer<float4> in(64 * kMiB / sizeof(float4)), out(in.size());
  const int sms = sm_count();
  for (int count : {1, 2}) {
    const std::vector<Stream> streams(count);
    const double us = total_us(2 * kPairs, [&] {
      for (int i = 0; i < kPairs; ++i) {
        compute<<<2 * sms, kBlock, 0, streams.front()>>>(16384, 0.5f);
        scale<<<4 * sms, kBlock, 0, streams.back()>>>(in.get(), out.get(), in.size());
      }
    });
    report("unlike_kernels", with("streams", count), "time", us, "us");
  }
}

// Each kernel waits through an event for the one before it, which is in the next stream.
void handovers() {
  constexpr int kLaunches = 32;
  for (int count : {1, 2}) {
    const std::vector<Stream> streams(count);
    const Event event;
    const double us = total_us(3 * kLaunches, [&] {
      for (int i = 0; i < kLaunches; ++i) {
        compute<<<1, kWarp, 0, streams[i % count]>>>(0, 0.5f);
        check(cudaEventRecord(event, streams[i % count]));
        check(cudaStreamWaitEvent(streams[(i + 1) % count], event));
      }
    });
    report("handovers", with("streams", count), "time", us, "us");
  }
}

// Each stream copies its part in, scales it and copies it out. A small grid makes the kernel slow.
void copies_around_kernels(size_t size, int grid) {
  const size_t elements = size / sizeof(float4);
  const Pinned<float4> host_in(elements), host_out(elements);
  const Buffer<float4> in(elements), out(elements);
  for (int count : {1, 4}) {
    const std::vector<Stream> streams(count);
    const size_t part = elements / count;
    const double us = total_us(3 * count, [&] {
      for (int i = 0; i < count; ++i) {
        const size_t first = i * part;
        check(cudaMemcpyAsync(in.get() + first, host_in.get() + first, size / count,
                              cudaMemcpyHostToDevice, streams[i]));
        scale<<<grid, kBlock, 0, streams[i]>>>(in.get() + first, out.get() + first, part);
        check(cudaMemcpyAsync(host_out.get() + first, out.get() + first, size / count,
                              cudaMemcpyDeviceToHost, streams[i]));
      }
    });
    report("copies_around_kernels", with("size", size).with("grid", grid).with("streams", count),
           "time", us, "us");
  }
}

int main() {
  equal_kernels("empty_kernels", 1, kWarp, 0);
  equal_kernels("small_kernels", 16, 128, 8192);
  equal_kernels("wide_kernels", sm_count(), 128, 8192);
  equal_kernels("full_kernels", 12 * sm_count(), kBlock, 1024);
  unlike_kernels();
  handovers();
  for (size_t size : {kMiB, 16 * kMiB}) {
    for (int grid : {8, 1024}) copies_around_kernels(size, grid);
  }
}

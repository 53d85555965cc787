// What the benchmarks of the host's side need: its timer, streams, and pinned memory.
#pragma once

#include <chrono>
#include <cstring>

#include "bench.cuh"

template <class Work>
double host_us(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

// The host's time per call of `work`, in a series that starts on an idle GPU. What the GPU has
// still to do after the last call does not count.
template <class Work>
double host_us_per_call(int calls, Work work) {
  return median_of(5, [&] {
    const double us = host_us([&] {
      for (int call = 0; call < calls; ++call) work();
    });
    finish_launches();
    return us / calls;
  });
}

// A blocking stream, so that events in the default stream enclose its work.
class Stream {
 public:
  Stream() { check(cudaStreamCreate(&stream_)); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(stream_); }

  operator cudaStream_t() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

// An event that only orders work.
class Event {
 public:
  Event() { check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming)); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { cudaEventDestroy(event_); }

  operator cudaEvent_t() const { return event_; }

 private:
  cudaEvent_t event_ = nullptr;
};

// Zeroed memory of the host's, which kernels can address too.
template <class T>
class Pinned {
 public:
  explicit Pinned(size_t count) {
    check(cudaMallocHost(&data_, count * sizeof(T)));
    std::memset(data_, 0, count * sizeof(T));
  }
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned() { cudaFreeHost(data_); }

  T* get() const { return data_; }

 private:
  T* data_ = nullptr;
};

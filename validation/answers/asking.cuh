// A program made of topics, of which its first argument names one. Each line that it prints is a
// question, which is its own source text, then a tab and CUDA's answer.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <cstdio>
#include <map>
#include <string>
#include <type_traits>

constexpr size_t kKiB = 1 << 10;
constexpr size_t kMiB = 1 << 20;

inline std::string text_of(cudaError_t error) { return cudaGetErrorName(error); }

inline std::string text_of(CUresult result) {
  const char* name = "unnamed";
  cuGetErrorName(result, &name);
  return name;
}

inline std::string text_of(const std::string& text) { return text; }

template <class Number, class = std::enable_if_t<std::is_scalar_v<Number>>>
std::string text_of(Number number) {
  return std::to_string(static_cast<long long>(number));
}

/// Several values as one answer.
template <class First, class... Others>
std::string all_of(const First& first, const Others&... others) {
  return (text_of(first) + ... + (" " + text_of(others)));
}

/// Stands before each question, to tell apart those that a loop asks.
inline std::string subject;

inline void tell(const std::string& question, const std::string& answer) {
  std::printf("%s%s%s\t%s\n", subject.c_str(), subject.empty() ? "" : ": ", question.c_str(),
              answer.c_str());
  std::fflush(stdout);
}

/// The answer is the value of an expression, such as a call's status.
#define ASK(...) tell(#__VA_ARGS__, text_of(__VA_ARGS__))
/// The answer is `value` after the call, or the call's error.
#define GET(value, ...)                                                 \
  [&] {                                                                 \
    const auto status = __VA_ARGS__;                                    \
    tell(#__VA_ARGS__, status == 0 ? text_of(value) : text_of(status)); \
  }()
/// The answer is the error of a launch with <<<...>>>.
#define LAUNCH(...) \
  (cudaGetLastError(), __VA_ARGS__, tell(#__VA_ARGS__, text_of(cudaGetLastError())))

inline std::map<std::string, void (*)()>& topics() {
  static std::map<std::string, void (*)()> all;
  return all;
}

#define TOPIC(name)                                                 \
  static void name();                                               \
  static const bool name##_listed = (topics()[#name] = name, true); \
  static void name()

__global__ void nothing() {}
__global__ void put(int* to, int value) { *to = value; }

template <class Value = char>
Value* on_device(size_t count) {
  Value* values = nullptr;
  cudaMalloc(&values, count * sizeof(Value));
  cudaMemset(values, 0, count * sizeof(Value));
  return values;
}

template <class Value>
Value fetch(const Value* from) {
  Value value{};
  cudaMemcpy(&value, from, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

inline CUdeviceptr address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

inline cudaStream_t new_stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}

inline cudaEvent_t new_event(unsigned flags = cudaEventDefault) {
  cudaEvent_t event = nullptr;
  cudaEventCreateWithFlags(&event, flags);
  return event;
}

// CUDA 13's forms of these calls.
#if CUDART_VERSION < 13000
#define cudaMemPrefetchAsync cudaMemPrefetchAsync_v2
#define cudaMemAdvise cudaMemAdvise_v2
#define cudaGraphAddDependencies cudaGraphAddDependencies_v2
#define cudaGraphRemoveDependencies cudaGraphRemoveDependencies_v2
#define cudaGraphGetEdges cudaGraphGetEdges_v2
#undef cuCtxCreate
#define cuCtxCreate cuCtxCreate_v4
#endif

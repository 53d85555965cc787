// Kernels that launch kernels. Build it with -rdc=true.
#include <cstring>

#include "cases.cuh"

/// Appends a decimal digit, so that a number shows the order of its writers.
__global__ void append(long long* log, int digit) { *log = *log * 10 + digit; }

__global__ void note_shape(int* to, char tag, double scale) {
  extern __shared__ int shared[];
  if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z != 0) return;
  shared[15] = tag;
  *to = (gridDim.x * 100 + gridDim.y * 10 + gridDim.z) * 1000 + blockDim.x * 100 + blockDim.y * 10 +
        blockDim.z + int(scale * *static_cast<volatile int*>(&shared[15]));
}

__global__ void launch_shapes(int* to) {
  if (threadIdx.x == 0) {
    note_shape<<<dim3(2, 3, 4), dim3(5, 6, 7), 64>>>(to, 2, 5e5);
    return;
  }
  struct Parameters {
    int* to;
    char tag;
    double scale;
  };
  void* const buffer = cudaGetParameterBuffer(alignof(Parameters), sizeof(Parameters));
  *static_cast<Parameters*>(buffer) = {to + 1, 4, 5e5};
  cudaLaunchDevice((void*)note_shape, buffer, dim3(4, 3, 2), dim3(7, 6, 5), 64, 0);
}

CASE(shapes) {
  int* const to = on_device<int>(2);
  launch_shapes<<<1, 2>>>(to);
  CHECK(fetch(to) == 1'234'567 && fetch(to + 1) == 2'432'765);
}

__global__ void middle(long long* log) {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(log, 3);
  append<<<1, 1>>>(log, 2);
}

/// Pointers to a kernel and to a function, which the compiler cannot see through.
__device__ void (*appender)(long long*, int) = append;
__device__ int four() { return 4; }
__device__ int (*digit_source)() = four;

__global__ void top(long long* log) {
  *log = *log * 10 + 1;
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(log, 5);
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(log, 6);
  middle<<<1, 1>>>(log);
  appender<<<1, 1>>>(log, digit_source());
}

CASE(order) {
  long long* const log = on_device<long long>(1);
  top<<<1, 1>>>(log);
  append<<<1, 1>>>(log, 7);
  CHECK(fetch(log) == 1234567);
}

// On an H100, such a node ends before its children, so their order is lost.
CASE(captured) {
  long long* const log = on_device<long long>(1);
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  top<<<1, 1, 0, cudaStreamPerThread>>>(log);
  OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  OK(cudaGraphInstantiate(&ready, graph, 0));
  for (int i = 0; i < 2; ++i) OK(cudaGraphLaunch(ready, 0));
  CHECK(fetch(log) == 123456123456);
}

__global__ void count_down(int* steps, int left) {
  ++*steps;
  if (left > 1) count_down<<<1, 1, 0, cudaStreamTailLaunch>>>(steps, left - 1);
}

__global__ void descend(int* found) {
  ++found[0];
  descend<<<1, 1>>>(found);
  found[1] = cudaGetLastError();
}

CASE(chains) {
  int* const found = on_device<int>(3);
  OK(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 8));  // which becomes 32
  for (int i = 0; i < 4; ++i) count_down<<<1, 1>>>(found + 2, 10);
  descend<<<1, 1>>>(found);
  CHECK(fetch(found + 2) == 40);
  CHECK(fetch(found) == 33 && fetch(found + 1) == cudaErrorLaunchPendingCountExceeded);
}

__global__ void rest() { __nanosleep(100'000); }

/// Kernels 2 to 7 of its program.
__global__ void in_streams() {
  cudaStream_t first, second;
  cudaEvent_t event;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  rest<<<1, 1, 0, first>>>();
  cudaEventRecord(event, first);
  rest<<<1, 1, 0, cudaStreamFireAndForget>>>();
  rest<<<1, 1, 0, second>>>();
  rest<<<1, 1, 0, first>>>();
  cudaStreamWaitEvent(0, event);
  rest<<<1, 1>>>();
  rest<<<1, 1, 0, cudaStreamTailLaunch>>>();
  cudaEventDestroy(event);
  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
}

CASE(streams) {
  in_streams<<<1, 1>>>();
  rest<<<1, 1>>>();
  OK(cudaDeviceSynchronize());
}

__global__ void release(char* memory) { cudaFree(memory); }

__global__ void move_bytes(char* to) {
  char* own = nullptr;
  cudaMalloc(&own, 12);
  cudaMemsetAsync(own, 'a', 12);
  cudaMemset2DAsync(own, 4, 'b', 1, 3);
  cudaMemcpy2DAsync(to, 2, own, 4, 2, 3, cudaMemcpyDeviceToDevice, cudaStreamTailLaunch);
  cudaMemcpyAsync(to + 6, own + 1, 1, cudaMemcpyDeviceToDevice);
  release<<<1, 1, 0, cudaStreamTailLaunch>>>(own);
}

// On an H100 with CUDA 13.0, a kernel's fills write zeros, whatever their value.
CASE(copies) {
  struct Text {
    char letters[8];
  };
  Text* const text = on_device<Text>(1);
  move_bytes<<<1, 1>>>(text->letters);
  CHECK(std::strcmp(fetch(text).letters, "bababaa") == 0);
}

__global__ void ask(int* answers) {
  if (threadIdx.x == 1) rest<<<1, 2048>>>();
  __syncwarp();
  answers[threadIdx.x] = cudaPeekAtLastError();
  if (threadIdx.x == 0) return;
  printf("%s\n", cudaGetErrorName(cudaGetLastError()));
  answers[2] = cudaGetLastError();
  cudaEvent_t event;
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  answers[3] = cudaEventRecord(event, cudaStreamFireAndForget);
  cudaDeviceGetAttribute(&answers[4], cudaDevAttrWarpSize, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&answers[5], (void*)rest, 512, 0);
}

CASE(errors) {
  int* const answers = on_device<int>(6);
  ask<<<1, 2>>>(answers);
  int blocks = 0;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, rest, 512, 0));
  const int expected[] = {0, cudaErrorInvalidConfiguration, 0, cudaErrorInvalidValue, 32, blocks};
  for (int i = 0; i < 6; ++i) CHECK(fetch(answers + i) == expected[i]);
}

__global__ void launch_faulty(long long* log) {
  append<<<1, 1>>>(nullptr, 1);
  append<<<1, 1>>>(log, 2);
}

CASE(fault) {
  launch_faulty<<<1, 1>>>(on_device<long long>(1));
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

__global__ void fill_box(void* box) { cudaMemset3DAsync({box, 4, 4, 1}, 0, {4, 1, 1}); }

CASE(missing) {
  fill_box<<<1, 1>>>(on_device<int>(1));
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalInstruction);
}

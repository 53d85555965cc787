// A program that the named advice is for or, with a second argument of 1, one that follows it.
#include <cstdlib>
#include <string>

__global__ void add(float* y) { y[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
__global__ void scale(float* y) { y[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }
__global__ void add_and_scale(float* y) {
  float& value = y[blockIdx.x * blockDim.x + threadIdx.x];
  value = (value + 1) * 2;
}
__global__ void iterate(float* y) {
  float& value = y[blockIdx.x * blockDim.x + threadIdx.x];
  for (int i = 0; i < 512; ++i) value = value * value - 1;
}

void launch_often(float* y, bool in_graph) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  if (in_graph) cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < 100; ++i) add<<<4, 256, 0, stream>>>(y);
  if (!in_graph) return;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph);
  cudaGraphLaunch(ready, stream);
}

void launch_pairs(float* y, bool fused) {
  for (int i = 0; i < 4; ++i) {
    (fused ? add_and_scale : add)<<<4, 256>>>(y);
    if (!fused) scale<<<4, 256>>>(y);
  }
}

void copy_there_and_back(float* y, int count, int parts) {
  float* host;
  cudaMallocHost(&host, count * sizeof(float));
  const int part = count / parts;
  for (int first = 0; first < count; first += part) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMemcpyAsync(y + first, host + first, part * sizeof(float), cudaMemcpyHostToDevice, stream);
    iterate<<<part / 256, 256, 0, stream>>>(y + first);
    cudaMemcpyAsync(host + first, y + first, part * sizeof(float), cudaMemcpyDeviceToHost, stream);
  }
}

int main(int, char** argv) {
  constexpr int kCount = 1 << 20;
  const std::string advice = argv[1];
  const bool follows = std::atoi(argv[2]) != 0;
  float* y;
  cudaMalloc(&y, kCount * sizeof(float));
  if (advice == "graph") launch_often(y, follows);
  if (advice == "fuse") launch_pairs(y, follows);
  if (advice == "overlap_copies") copy_there_and_back(y, kCount, follows ? 4 : 1);
  return cudaDeviceSynchronize();
}

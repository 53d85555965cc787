// What it costs to give the GPU work: the host's calls, waits, graphs and dependent launches.
#include "host.cuh"

constexpr int kCalls = 100;
constexpr int kBlock = 256;
constexpr int kMostBlocks = 4096;

template <size_t Bytes>
struct Payload {
  char bytes[Bytes];
};

template <size_t Bytes>
__global__ void take(Payload<Bytes>) {}

__global__ void empty() {}

// The least that a useful kernel does: it loads and stores.
__global__ void scale(const float* in, float* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = 2 * in[i];
}

struct Arrays {
  Buffer<float> in{kMostBlocks * kBlock}, out{kMostBlocks * kBlock};

  // With no blocks, the kernel is the empty one.
  void launch(int blocks, cudaStream_t stream) const {
    if (blocks == 0) return empty<<<1, kWarp, 0, stream>>>();
    scale<<<blocks, kBlock, 0, stream>>>(in.get(), out.get());
  }
};

class Graph {
 public:
  // Holds what `enqueue` puts into the stream.
  template <class Enqueue>
  Graph(cudaStream_t stream, Enqueue enqueue) {
    cudaGraph_t graph;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    enqueue();
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&executable_, graph));
    check(cudaGraphDestroy(graph));
  }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() { cudaGraphExecDestroy(executable_); }

  void launch(cudaStream_t stream = nullptr) const { check(cudaGraphLaunch(executable_, stream)); }

 private:
  cudaGraphExec_t executable_ = nullptr;
};

void calls(const Stream& stream) {
  const auto measure = [](const char* name, auto call) {
    report("call", with("of", name), "host_time", host_us_per_call(kCalls, call), "us");
  };
  const Event event;
  measure("launch_in_default_stream", [] { empty<<<1, kWarp>>>(); });
  measure("launch", [&] { empty<<<1, kWarp, 0, stream>>>(); });
  measure("launch_with_64_bytes", [&] { take<<<1, kWarp, 0, stream>>>(Payload<64>{}); });
  measure("launch_with_4000_bytes", [&] { take<<<1, kWarp, 0, stream>>>(Payload<4000>{}); });
  measure("event_record", [&] { check(cudaEventRecord(event, stream)); });
  measure("idle_synchronize", [] { check(cudaDeviceSynchronize()); });
}

void allocations(const Stream& stream) {
  for (size_t size : {4 * kMiB, 64 * kMiB}) {
    const auto measure = [&](const char* kind, auto allocate, auto release) {
      const double us = host_us_per_call(3, [&] {
        void* memory = nullptr;
        check(allocate(&memory));
        check(release(memory));
      });
      report("allocate_and_free", with("memory", kind).with("size", size), "host_time", us, "us");
    };
    measure("device", [&](void** memory) { return cudaMalloc(memory, size); }, cudaFree);
    measure("pinned", [&](void** memory) { return cudaMallocHost(memory, size); }, cudaFreeHost);
    measure(
        "pool", [&](void** memory) { return cudaMallocAsync(memory, size, stream); },
        [&](void* memory) { return cudaFreeAsync(memory, stream); });
  }
}

// The launches that return at once while a long kernel holds the stream.
void queue_depth(const Stream& stream) {
  constexpr long long kHoldUs = 20'000;
  constexpr int kMostLaunches = 4096;
  const double launches = median_of(1, [&] {
    spin<<<1, 1, 0, stream>>>(kHoldUs * 1000, nullptr);
    const auto launch = [&] { empty<<<1, kWarp, 0, stream>>>(); };
    int count = 0;
    while (count < kMostLaunches && host_us(launch) < kHoldUs / 4) ++count;
    finish_launches();
    return count;
  });
  report("queue", {}, "depth", launches, "launches");
}

// From the first launch until the host knows that the last has ended.
void round_trips(const Arrays& arrays, const Stream& stream) {
  const auto measure = [&](const char* wait_for, int blocks, int launches, auto wait) {
    const double us = host_us_per_call(20, [&] {
      for (int i = 0; i < launches; ++i) arrays.launch(blocks, stream);
      check(wait());
    });
    report("launch_and_wait",
           with("for", wait_for).with("blocks", blocks).with("launches", launches), "host_time", us,
           "us");
  };
  const Event event;
  measure("device", 0, 1, cudaDeviceSynchronize);
  measure("event", 0, 1, [&] {
    check(cudaEventRecord(event, stream));
    return cudaEventSynchronize(event);
  });
  for (int blocks : {0, 16, kMostBlocks}) {
    for (int launches : {1, 4, 16})
      measure("stream", blocks, launches, [&] { return cudaStreamSynchronize(stream); });
  }
}

void queued_launches(const Arrays& arrays, const Stream& stream) {
  for (int blocks : {0, 16, kMostBlocks}) {
    const double us = queued_us(kCalls, [&] { arrays.launch(blocks, stream); });
    report("queued_launch", with("blocks", blocks), "period", us, "us");
  }
}

void graph_chain(const Arrays& arrays, const Stream& stream, int blocks, int nodes) {
  const Graph graph(stream, [&] {
    for (int node = 0; node < nodes; ++node) arrays.launch(blocks, stream);
  });
  const auto launch = [&] { graph.launch(); };
  const auto launch_and_wait = [&] {
    graph.launch(stream);
    check(cudaStreamSynchronize(stream));
  };
  const Parameters parameters = with("blocks", blocks).with("nodes", nodes);
  const int calls = nodes < 100 ? 10 : 2;
  report("graph", parameters, "period", queued_us(calls, launch), "us");
  report("graph_and_wait", parameters, "host_time", host_us_per_call(calls, launch_and_wait), "us");
  if (blocks == 0)
    report("graph_call", parameters, "host_time", host_us_per_call(calls, launch), "us");
}

#if __CUDA_ARCH_LIST__ >= 900
// `steps` dependent multiply-adds come before the wait for the earlier kernel, and as many after.
__global__ void dependent(const float* in, float* out, int steps, bool triggers) {
  if (triggers) cudaTriggerProgrammaticLaunchCompletion();
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = i;
  for (int step = 0; step < steps; ++step) x = fmaf(x, 0.5f, 1);
  cudaGridDependencySynchronize();
  x += in[i];
  for (int step = 0; step < steps; ++step) x = fmaf(x, 0.5f, 1);
  out[i] = x;
}

void dependent_launches(const Arrays& arrays, const Stream& stream, int steps,
                        const std::string& overlap) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = overlap != "none";
  const cudaLaunchConfig_t config{dim3(16), dim3(128), 0, stream, &attribute, 1};
  const auto launch = [&] {
    check(cudaLaunchKernelEx(&config, dependent, arrays.in.get(), arrays.out.get(), steps,
                             overlap == "triggered"));
  };
  const Graph graph(stream, [&] {
    for (int node = 0; node < kCalls; ++node) launch();
  });
  const Parameters parameters = with("overlap", overlap).with("steps", steps);
  report("dependent_launch", parameters, "period", queued_us(kCalls, launch), "us");
  report("dependent_node", parameters, "period", queued_us(2, [&] { graph.launch(); }) / kCalls,
         "us");
}
#endif

int main() {
  const Arrays arrays;
  const Stream stream;
  calls(stream);
  queue_depth(stream);
  round_trips(arrays, stream);
  queued_launches(arrays, stream);
  for (int blocks : {0, 16, kMostBlocks}) {
    for (int nodes : {1, 10, 200}) graph_chain(arrays, stream, blocks, nodes);
  }
#if __CUDA_ARCH_LIST__ >= 900
  for (int steps : {0, 1024}) {
    for (const char* overlap : {"none", "allowed", "triggered"})
      dependent_launches(arrays, stream, steps, overlap);
  }
#endif
  allocations(stream);
}

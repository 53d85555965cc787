// Barriers within and between blocks, distributed shared memory, and how clusters fit the GPCs.
#include <map>
#include <numeric>

#include "../words.cuh"
#include "barriers.cuh"

constexpr int kTrips = 256;

// Players are warps of one block, or blocks. Each waits at its own barrier, and then arrives at the
// next player's. A lone player arrives at its own.
template <bool BetweenBlocks>
__global__ void pass_turn(int trips) {
  __shared__ uint64_t turns[2];
  const unsigned warp = threadIdx.x / kWarp;
  const unsigned player = BetweenBlocks ? blockIdx.x : warp;
  const unsigned next = BetweenBlocks ? in_block(address_of(turns), (player + 1) % gridDim.x)
                                      : address_of(&turns[(warp + 1) % (blockDim.x / kWarp)]);
  if (threadIdx.x < 2) init(turns[threadIdx.x]);
  sync_cluster();
  if (elected()) {
#pragma unroll 1
    for (int trip = 0; trip < trips; ++trip) {
      wait_for_end_of(turns[warp], player == 0 ? trip - 1 : trip);
      if (BetweenBlocks) {
        asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(next) : "memory");
      } else {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(next) : "memory");
      }
    }
  }
  sync_cluster();
}

// An arrival that is not relaxed also releases the thread's writes to the cluster.
template <bool Relaxed>
__global__ void meet(int trips) {
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip) {
    if (Relaxed) {
      asm volatile("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;");
    } else {
      asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;");
    }
  }
}

template <class Kernel, class... Arguments>
double cluster_cycles(unsigned blocks, unsigned threads, Kernel kernel, Arguments... arguments) {
  const ClusterLaunch launch(blocks, blocks, threads);
  return cycles_per_trip(kTrips, [&](int trips) { launch(kernel, trips, arguments...); });
}

void barriers() {
  const auto turn = [](const char* between, double cycles) {
    report("mbarrier", with("to", between), "latency", cycles, "cycles");
  };
  turn("own_thread", cluster_cycles(1, kWarp, pass_turn<false>));
  turn("other_warp", cluster_cycles(1, 2 * kWarp, pass_turn<false>) / 2);
  turn("other_block", cluster_cycles(2, kWarp, pass_turn<true>) / 2);
  for (unsigned blocks : {1, 2, 8, 16}) {
    report("cluster_barrier", with("cluster", blocks).with("arrival", "relaxed"), "latency",
           cluster_cycles(blocks, kWarp, meet<true>), "cycles");
    report("cluster_barrier", with("cluster", blocks).with("arrival", "release"), "latency",
           cluster_cycles(blocks, kWarp, meet<false>), "cycles");
  }
}

// Block 0 follows a pointer to itself in block `target`.
__global__ void chase_remote(int trips, unsigned target, unsigned* sink) {
  __shared__ unsigned self;
  unsigned address = in_block(address_of(&self), target);
  self = address;
  sync_cluster();
  if (blockIdx.x == 0) {
#pragma unroll 16
    for (int trip = 0; trip < trips; ++trip) {
      asm volatile("ld.shared::cluster.u32 %0, [%0];" : "+r"(address)::"memory");
    }
  }
  sync_cluster();
  keep(address, sink);
}

constexpr int kStreamThreads = 1024;

extern __shared__ uint4 dynamic_shared[];

// Each of the first `active` blocks reads or writes the next block's shared memory.
template <class Word, bool Writes>
__global__ void stream_remote(int trips, unsigned active, unsigned* sink) {
  constexpr int kUnroll = 8;
  Word* const words = reinterpret_cast<Word*>(dynamic_shared);
  Word* const remote =
      static_cast<Word*>(__cluster_map_shared_rank(words, (blockIdx.x + 1) % gridDim.x));
  for (int i = 0; i < kUnroll; ++i) words[i * kStreamThreads + threadIdx.x] = {};
  unsigned folded = 0;
  sync_cluster();
#pragma unroll 1
  for (int trip = 0; blockIdx.x < active && trip < trips; trip += kUnroll) {
    // Addresses move, or the assembler would take the loads out of the loop.
    const unsigned first = (threadIdx.x + trip * kWarp) % kStreamThreads;
#pragma unroll
    for (int i = 0; i < kUnroll; ++i) {
      Word& word = remote[i * kStreamThreads + first];
      if (Writes) word = Word{threadIdx.x};
      if (!Writes) folded += fold(word);
    }
    asm volatile("" ::: "memory");
  }
  sync_cluster();
  keep(folded, sink);
}

template <class Word, bool Writes>
void remote_bandwidth(unsigned* sink) {
  for (const auto [blocks, active] : {std::pair{2u, 1u}, {2u, 2u}, {8u, 8u}}) {
    const double cycles =
        cluster_cycles(blocks, kStreamThreads, stream_remote<Word, Writes>, active, sink);
    report(Writes ? "remote_store" : "remote_load",
           with("width", sizeof(Word)).with("cluster", blocks).with("active", active),
           "bandwidth_per_sm", kStreamThreads * sizeof(Word) / cycles, "B/cycle");
  }
}

void distributed_shared_memory() {
  const Buffer<unsigned> sink(1);
  for (unsigned target : {0, 1, 7}) {
    report("remote_load", with("cluster", 8).with("target", target), "latency",
           cluster_cycles(8, 1, chase_remote, target, sink.get()), "cycles");
  }
  remote_bandwidth<unsigned, false>(sink.get());
  remote_bandwidth<uint4, false>(sink.get());
  remote_bandwidth<unsigned, true>(sink.get());
  remote_bandwidth<uint4, true>(sink.get());
}

__global__ void note_sm(unsigned* sms) { asm("mov.u32 %0, %%smid;" : "=r"(sms[blockIdx.x])); }

// SMs that ever share a cluster are in one GPC. A pair that joins no larger cluster counts as one.
void gpc_sizes() {
  std::vector<unsigned> gpc_of(sm_count());
  std::iota(gpc_of.begin(), gpc_of.end(), 0u);
  for (unsigned size = 2; size <= 8; ++size) {
    const Buffer<unsigned> noted(256 * size);
    ClusterLaunch(noted.size(), size, 1)(note_sm, noted.get());
    const std::vector<unsigned> sms = noted.read();
    for (size_t block = 0; block < sms.size(); ++block) {
      const unsigned own = gpc_of.at(sms[block]), first = gpc_of.at(sms[block - block % size]);
      std::replace(gpc_of.begin(), gpc_of.end(), own, first);
    }
  }
  std::map<unsigned, int> sms_in_gpc, gpcs_of_size;
  for (unsigned gpc : gpc_of) ++sms_in_gpc[gpc];
  for (const auto& [gpc, size] : sms_in_gpc) ++gpcs_of_size[size];
  for (const auto& [size, gpcs] : gpcs_of_size) {
    report("gpcs", with("sms", size), "count", gpcs, "gpcs");
  }
}

int main() {
  barriers();
  distributed_shared_memory();
  for (unsigned size : {2, 3, 4, 6, 8, 10, 16}) {
    report("resident_clusters", with("cluster", size), "count",
           ClusterLaunch(size, size, kWarp).resident_clusters(note_sm), "clusters");
  }
  gpc_sizes();
}

#pragma once

#include <list>

#include "device/device.hpp"
#include "device/launch_checks.hpp"
#include "device/limits.hpp"
#include "device/module.hpp"
#include "device/streams.hpp"
#include "device/texture_objects.hpp"
#include "device/virtual_memory.hpp"

namespace ppt::device {

/// What a program can set about its context.
struct Settings {
  explicit Settings(const Gpu& gpu) : limits(gpu) {}

  Limits limits;
  unsigned flags = 0;
  int cache_config = 0;
  std::map<const void*, int> kernels_cache_configs;  ///< by the handles that an API gives kernels
};

/// All that a program holds of a device: modules, memory, streams, events, graphs and settings.
/// Every API is a thin layer over this. Its calls throw a Failure.
class Context {
 public:
  /// `of` must outlive it.
  explicit Context(Device& of) : device(of), memory(of.memory()) {}

  Device& device;
  Memory& memory;
  VirtualMemory virtual_memory{memory};
  Pools pools{memory};
  Graphs graphs{memory, pools};
  Streams streams{device, graphs};
  Arrays arrays{memory};
  TextureObjects textures{device, arrays};
  Settings settings{device.gpu()};

  [[nodiscard]] const Gpu& gpu() const { return device.gpu(); }
  void warn(const std::string& warning) { device.supervisor().warn(warning); }

  /// The module lasts as long as the context.
  Module& load(const CodeImage& image);

  /// Makes the checks of a launch, which `streams` then takes. `arguments` has a pointer to each
  /// parameter's bytes.
  KernelLaunch prepare(const Function& function, const LaunchRequest& request,
                       const void* const* arguments);
  /// The launches of one graph run one after another, even in different streams.
  void launch_graph(ExecutableHandle handle, StreamHandle stream);
  /// In a stream's order. In a capture these become nodes, and the pool only gives the kind.
  void* allocate(StreamHandle stream, PoolHandle pool, Bytes size);
  void release(StreamHandle stream, void* begin);
  /// Whether the allocation that begins there is a pool's or a graph's.
  [[nodiscard]] bool is_stream_ordered(const void* begin) const;
  /// Frees device memory, or any of a pool's, once the work that was submitted has run.
  void release_after_submitted(std::uint64_t stream, void* begin);
  /// The host waits for a copy where CUDA's does: for most that are not `asynchronous`, and for
  /// most that go through pageable memory.
  void copy(StreamHandle stream, const Copy& copy, bool asynchronous);
  /// The host waits for a result that goes to it.
  void call_library(StreamHandle stream, const LibraryWork& work);

  /// The host waits for all work, or that of a stream, or that before an event. The program then
  /// sees its kernels' output and their fault.
  void synchronize();
  void synchronize(StreamHandle stream);
  void synchronize(EventHandle event);
  /// False while a kernel that waits for the host holds up the stream, or the work before the
  /// event. Any other work counts as done, since the host waits for it in no real time.
  bool can_finish(StreamHandle stream);
  bool can_finish(EventHandle event);
  double elapsed_us(EventHandle start, EventHandle end);

  /// The fault that the program has seen. Until a reset, most calls fail with it.
  [[nodiscard]] std::optional<Problem> sticky_error() const { return sticky_; }
  /// Modules stay, with their first values, and kernels keep their attributes.
  void reset();

 private:
  void wait_for(const Frontier& point);
  /// Finishes the stream's part of the backlog first.
  Frontier end_of(StreamHandle stream);

  std::list<Module> modules_;
  std::optional<Problem> sticky_;
};

}  // namespace ppt::device

// Allocating and freeing memory at once, on the device and on the host.

#include "device/shapes.hpp"
#include "drivers/cuda/call.hpp"

namespace ppt::cuda {

using device::Extent;
using device::is_on_host;
using device::Memory;
using device::PitchedPointer;
using device::saturated;

namespace {

using Kind = Memory::Kind;

constexpr std::size_t kPitchUnit = 512;

/// Not in a stream's order, so a capture would miss it.
void* allocate_now(Context& context, Bytes size, Kind kind, unsigned flags = 0) {
  if (size.value > 0) context.streams.forbid_unsafe_call();
  return context.memory.allocate(size, kind, flags);
}

void release_now(Context& context, void* begin, Kind kind) {
  context.streams.forbid_unsafe_call();
  // The program itself must have waited for the users of stream-ordered memory.
  if (context.is_stream_ordered(begin)) {
    require(kind == Kind::kDevice || is_on_host(context.memory.find(begin)));
    return context.release_after_submitted(0, begin);
  }
  context.synchronize();
  if (begin == nullptr) return;
  const bool is_managed = kind == Kind::kDevice && context.memory.is_managed(begin);
  context.memory.require_start(begin, is_managed ? Kind::kManaged : kind);
  context.memory.release(begin);
}

PitchedPointer allocate_rows(Context& context, Extent extent) {
  require(extent.width <= SIZE_MAX - kPitchUnit, Status::kMemoryAllocation);
  const std::size_t pitch = round_up(extent.width, kPitchUnit);
  const Bytes size{saturated(saturated(pitch, extent.height), extent.depth)};
  return {allocate_now(context, size, Kind::kDevice), size.value > 0 ? pitch : 0, extent.width,
          extent.height};
}

/// Unlike the runtime, the driver refuses to allocate nothing.
template <class Allocate>
Status unless_empty(bool is_empty, const Allocate& allocate,
                    const char* name = __builtin_FUNCTION()) {
  const DriverCall scope(name);
  return is_empty ? call([](Context&) { require(false); }) : allocate();
}

}  // namespace

PPT_API Status cudaMalloc(void** pointer, std::size_t size) {
  return call([&](Context& context) {
    pointee(pointer) = nullptr;
    *pointer = allocate_now(context, {size}, Kind::kDevice);
  });
}

PPT_API Status cuMemAlloc_v2(void** pointer, std::size_t size) {
  return unless_empty(size == 0, [&] { return cudaMalloc(pointer, size); });
}

PPT_API Status cudaMallocPitch(void** pointer, std::size_t* pitch, std::size_t width,
                               std::size_t height) {
  return call([&](Context& context) {
    require(pointer != nullptr && pitch != nullptr);
    const PitchedPointer rows = allocate_rows(context, {width, height, 1});
    *pointer = rows.begin;
    *pitch = rows.pitch;
  });
}

PPT_API Status cuMemAllocPitch_v2(void** pointer, std::size_t* pitch, std::size_t width,
                                  std::size_t height, unsigned element_size) {
  const bool has_elements = element_size == 4 || element_size == 8 || element_size == 16;
  return unless_empty(width == 0 || height == 0 || !has_elements,
                      [&] { return cudaMallocPitch(pointer, pitch, width, height); });
}

PPT_API Status cudaMalloc3D(PitchedPointer* pointer, Extent extent) {
  return call([&](Context& context) {
    require(pointer != nullptr);
    *pointer = allocate_rows(context, extent);
  });
}

PPT_API Status cudaMallocManaged(void** pointer, std::size_t size, unsigned flags) {
  return call([&](Context& context) {
    require(pointer != nullptr && (flags == 1 || flags == 2));  // attached globally, or to the host
    *pointer = allocate_now(context, {size}, Kind::kManaged);
  });
}

PPT_API Status cuMemAllocManaged(void** pointer, std::size_t size, unsigned flags) {
  return unless_empty(size == 0, [&] { return cudaMallocManaged(pointer, size, flags); });
}

PPT_API Status cudaFree(void* pointer) {
  return call([&](Context& context) { release_now(context, pointer, Kind::kDevice); });
}
PPT_DRIVER_FORM(cuMemFree_v2, cudaFree, 1)

PPT_API Status cudaMemGetInfo(std::size_t* available, std::size_t* total) {
  return call([&](Context& context) {
    if (available != nullptr) *available = context.memory.available().value;
    if (total != nullptr) *total = context.gpu().dram.size.value;
  });
}
PPT_DRIVER_FORM(cuMemGetInfo_v2, cudaMemGetInfo, 2)

PPT_API Status cudaHostAlloc(void** pointer, std::size_t size, unsigned flags) {
  return call([&](Context& context) {
    require(pointer != nullptr && flags < 8);
    *pointer = allocate_now(context, {size}, Kind::kPinned, flags);
  });
}
PPT_DRIVER_FORM(cuMemHostAlloc, cudaHostAlloc, 3)

PPT_API Status cudaMallocHost(void** pointer, std::size_t size) {
  return cudaHostAlloc(pointer, size, 0);
}
PPT_DRIVER_FORM(cuMemAllocHost_v2, cudaMallocHost, 2)

PPT_API Status cudaFreeHost(void* pointer) {
  return call([&](Context& context) { release_now(context, pointer, Kind::kPinned); });
}
PPT_DRIVER_FORM(cuMemFreeHost, cudaFreeHost, 1)

PPT_API Status cudaHostRegister(void* pointer, std::size_t size, unsigned flags) {
  return call([&](Context& context) {
    require(flags < 16);
    context.streams.forbid_unsafe_call();
    const Memory::Allocation* const found = context.memory.find(pointer);
    require(found == nullptr || found->kind == Kind::kRegistered);
    context.memory.adopt(pointer, {size}, flags);
  });
}
PPT_DRIVER_FORM(cuMemHostRegister_v2, cudaHostRegister, 3)

PPT_API Status cudaHostUnregister(void* pointer) {
  return call([&](Context& context) {
    require(pointer != nullptr);
    context.streams.forbid_unsafe_call();
    context.device.backlog().finish();
    const Memory::Allocation* const found = context.memory.find(pointer);
    require(found != nullptr, Status::kHostMemoryNotRegistered);
    require(found->kind == Kind::kRegistered);
    context.memory.release(pointer);
  });
}
PPT_DRIVER_FORM(cuMemHostUnregister, cudaHostUnregister, 1)

PPT_API Status cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  return call([&](Context& context) {
    require(flags == 0 && is_on_host(context.memory.find(on_host)));
    pointee(on_device) = on_host;
  });
}
PPT_DRIVER_FORM(cuMemHostGetDevicePointer_v2, cudaHostGetDevicePointer, 3)

PPT_API Status cudaHostGetFlags(unsigned* flags, void* pointer) {
  // Where addresses are unified, the driver always reports the second and never the first.
  constexpr unsigned kPortable = 1;
  constexpr unsigned kMapped = 2;
  return call([&](Context& context) {
    const Memory::Allocation* const found = context.memory.find(pointer);
    require(is_on_host(found));
    pointee(flags) = (context.memory.record_of(*found)->flags & ~kPortable) | kMapped;
  });
}
PPT_DRIVER_FORM(cuMemHostGetFlags, cudaHostGetFlags, 2)

}  // namespace ppt::cuda

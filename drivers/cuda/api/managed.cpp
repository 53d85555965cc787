// Moving managed memory, and advice about it.

#include <algorithm>

#include "drivers/cuda/api/location.hpp"
#include "drivers/cuda/call.hpp"

namespace ppt::cuda {

using device::Hint;

namespace {

/// `cudaMemRangeAttribute`.
enum class RangeAttribute : int {
  kReadMostly = 1,
  kPreferredLocation,
  kAccessedBy,
  kLastPrefetch,
  kPreferredLocationType,
  kPreferredLocationId,
  kLastPrefetchType,
  kLastPrefetchId,
};

constexpr int kCpu = -1;
constexpr int kNowhere = -2;

/// Whether it is the GPU. The other types are the host and its NUMA nodes.
bool is_device(Location location) {
  require(location.type >= Location::kDevice && location.type <= Location::kCurrentHostNode);
  if (location.type == Location::kDevice) require_device(location.id);
  return location.type == Location::kDevice;
}

int type_of(int device) {
  if (device == kNowhere) return Location::kNone;
  return location_of(device).type;
}

/// Each attribute is one number, but for the list of the devices that access the range.
std::vector<int> values_of(const device::ManagedMemory& memory, emulator::AddressRange range,
                           RangeAttribute attribute) {
  const auto devices_with = [&](Hint of_device, Hint of_host) {
    std::vector<int> devices;
    if (memory.has_hint(range, of_device)) devices.push_back(0);
    if (memory.has_hint(range, of_host)) devices.push_back(kCpu);
    devices.push_back(kNowhere);
    return devices;
  };
  const int preferred = devices_with(Hint::kPreferDevice, Hint::kPreferHost).front();
  const int last = devices_with(Hint::kLastPrefetchedToDevice, Hint::kLastPrefetchedToHost).front();
  using enum RangeAttribute;
  switch (attribute) {
    case kReadMostly: return {memory.has_hint(range, Hint::kReadMostly) ? 1 : 0};
    case kAccessedBy: return devices_with(Hint::kAccessedByDevice, Hint::kAccessedByHost);
    case kPreferredLocation:
    case kPreferredLocationId: return {preferred};
    case kPreferredLocationType: return {type_of(preferred)};
    case kLastPrefetch:
    case kLastPrefetchId: return {last};
    case kLastPrefetchType: return {type_of(last)};
  }
  throw Refusal(Status::kInvalidValue);
}

void prefetch(Context& context, const void* begin, std::size_t size, Location to,
              StreamHandle stream) {
  context.streams.forbid_own_capture(stream);
  require(size > 0);
  const bool to_device = is_device(to);
  context.memory.require_movable(begin, {size});
  const emulator::AddressRange range = device::range_of(begin, {size});
  context.streams.submit(stream, device::Prefetch{range, to_device});
  context.memory.managed().set_hint(range, Hint::kLastPrefetchedToDevice, to_device);
  context.memory.managed().set_hint(range, Hint::kLastPrefetchedToHost, !to_device);
}

}  // namespace

/// `cudaMemoryAdvise`.
enum class MemoryAdvice : int {
  kSetReadMostly = 1,
  kUnsetReadMostly,
  kSetPreferredLocation,
  kUnsetPreferredLocation,
  kSetAccessedBy,
  kUnsetAccessedBy,
};

PPT_API Status cudaMemPrefetchAsync_v2(const void* begin, std::size_t size, Location to,
                                       unsigned flags, StreamHandle stream) {
  return call([&](Context& context) {
    require(flags == 0);
    prefetch(context, begin, size, to, stream);
  });
}
PPT_PER_THREAD(cudaMemPrefetchAsync_v2, _ptsz, 5)
PPT_DRIVER_FORM(cuMemPrefetchAsync_v2, cudaMemPrefetchAsync_v2, 5)
PPT_PER_THREAD(cuMemPrefetchAsync_v2, _ptsz, 5)

PPT_API Status cuMemPrefetchAsync(const void* begin, std::size_t size, int device,
                                  StreamHandle stream) {
  return cuMemPrefetchAsync_v2(begin, size, location_of(device), 0, stream);
}
PPT_PER_THREAD(cuMemPrefetchAsync, _ptsz, 4)

/// Each of the `places` applies from the range that `firsts` names up to that of the next.
PPT_API Status cudaMemPrefetchBatchAsync(void* const* begins, const std::size_t* sizes,
                                         std::size_t count, const Location* places,
                                         const std::size_t* firsts, std::size_t place_count,
                                         std::uint64_t flags, StreamHandle stream) {
  return call([&](Context& context) {
    require(begins != nullptr && sizes != nullptr && places != nullptr && flags == 0);
    require(place_count > 0 && place_count <= count && pointee(firsts) == 0);
    for (std::size_t i = 0, place = 0; i < count; ++i) {
      if (place + 1 < place_count && firsts[place + 1] == i) ++place;
      prefetch(context, begins[i], sizes[i], places[place], stream);
    }
  });
}
PPT_PER_THREAD(cudaMemPrefetchBatchAsync, _ptsz, 8)
PPT_DRIVER_FORM(cuMemPrefetchBatchAsync, cudaMemPrefetchBatchAsync, 8)
PPT_PER_THREAD(cuMemPrefetchBatchAsync, _ptsz, 8)

// A discard only allows the driver to drop the bytes. Here they stay, and move as any others do.
PPT_API Status cudaMemDiscardBatchAsync(void* const* begins, const std::size_t* sizes,
                                        std::size_t count, std::uint64_t flags,
                                        StreamHandle stream) {
  return call([&](Context& context) {
    context.streams.at(stream);
    require(begins != nullptr && sizes != nullptr && count > 0 && flags == 0);
    for (std::size_t i = 0; i < count; ++i) context.memory.require_movable(begins[i], {sizes[i]});
  });
}
PPT_PER_THREAD(cudaMemDiscardBatchAsync, _ptsz, 5)
PPT_DRIVER_FORM(cuMemDiscardBatchAsync, cudaMemDiscardBatchAsync, 5)
PPT_PER_THREAD(cuMemDiscardBatchAsync, _ptsz, 5)

PPT_API [[gnu::alias("cudaMemPrefetchBatchAsync")]] decltype(cudaMemPrefetchBatchAsync)
    cudaMemDiscardAndPrefetchBatchAsync;
PPT_PER_THREAD(cudaMemDiscardAndPrefetchBatchAsync, _ptsz, 8)
PPT_DRIVER_FORM(cuMemDiscardAndPrefetchBatchAsync, cudaMemPrefetchBatchAsync, 8)
PPT_PER_THREAD(cuMemDiscardAndPrefetchBatchAsync, _ptsz, 8)

PPT_API Status cudaMemAdvise_v2(const void* begin, std::size_t size, MemoryAdvice advice,
                                Location location) {
  using enum MemoryAdvice;
  return call([&](Context& context) {
    require(advice >= kSetReadMostly && advice <= kUnsetAccessedBy && size > 0);
    context.streams.forbid_unsafe_call();
    // The first two and the fourth ignore the location.
    const bool on_device =
        (advice == kSetPreferredLocation || advice >= kSetAccessedBy) && is_device(location);
    context.memory.require_movable(begin, {size});
    context.device.follow_host();
    const auto set = [&](Hint hint, bool value) {
      context.memory.managed().set_hint(device::range_of(begin, {size}), hint, value);
    };
    if (advice <= kUnsetReadMostly) {
      set(Hint::kReadMostly, advice == kSetReadMostly);
    } else if (advice <= kUnsetPreferredLocation) {
      set(Hint::kPreferDevice, on_device);
      set(Hint::kPreferHost, advice == kSetPreferredLocation && !on_device);
    } else {
      set(on_device ? Hint::kAccessedByDevice : Hint::kAccessedByHost, advice == kSetAccessedBy);
    }
  });
}
PPT_DRIVER_FORM(cuMemAdvise_v2, cudaMemAdvise_v2, 4)

PPT_API Status cuMemAdvise(const void* begin, std::size_t size, MemoryAdvice advice, int device) {
  return cuMemAdvise_v2(begin, size, advice, location_of(device));
}

PPT_API Status cudaMemRangeGetAttributes(int* const* values, const std::size_t* sizes,
                                         const RangeAttribute* attributes, std::size_t count,
                                         const void* begin, std::size_t size) {
  return call([&](Context& context) {
    require(values != nullptr && sizes != nullptr && attributes != nullptr && size > 0);
    context.memory.require_managed(begin, {size});
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t room = sizes[i] / sizeof(int);
      require(values[i] != nullptr && sizes[i] % sizeof(int) == 0 && room > 0);
      require(room == 1 || attributes[i] == RangeAttribute::kAccessedBy);
      std::vector<int> found =
          values_of(context.memory.managed(), device::range_of(begin, {size}), attributes[i]);
      found.resize(room, kNowhere);
      std::ranges::copy(found, values[i]);
    }
  });
}
PPT_DRIVER_FORM(cuMemRangeGetAttributes, cudaMemRangeGetAttributes, 6)

PPT_API Status cudaMemRangeGetAttribute(int* value, std::size_t value_size,
                                        RangeAttribute attribute, const void* begin,
                                        std::size_t size) {
  return cudaMemRangeGetAttributes(&value, &value_size, &attribute, 1, begin, size);
}
PPT_DRIVER_FORM(cuMemRangeGetAttribute, cudaMemRangeGetAttribute, 5)

PPT_API Status cudaStreamAttachMemAsync(StreamHandle stream, void* pointer, std::size_t size,
                                        unsigned flags) {
  return call([&](Context& context) {
    context.streams.forbid_own_capture(stream);
    require(flags == 1 || flags == 2 || flags == 4);  // to all streams, the host, or this stream
    context.memory.require_managed(pointer, {size});
    const device::Memory::Allocation& whole = *context.memory.find(pointer);
    require(size == 0 || size == whole.size.value || whole.kind != device::Memory::Kind::kManaged);
  });
}
PPT_PER_THREAD(cudaStreamAttachMemAsync, _ptsz, 4)
PPT_DRIVER_FORM(cuStreamAttachMemAsync, cudaStreamAttachMemAsync, 4)
PPT_PER_THREAD(cuStreamAttachMemAsync, _ptsz, 4)

}  // namespace ppt::cuda

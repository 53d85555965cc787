// The stream-ordered allocator: its pools, and the one of graphs.

#include "drivers/cuda/api/pools.hpp"

namespace ppt::cuda {

using device::Pool;
using device::PoolHandle;
using Kind = device::Memory::Kind;

namespace {

/// `cudaMemPoolAttr`. The first three are the policies of reuse.
enum class PoolAttribute : int {
  kFirstPolicy = 1,
  kThreshold = 4,
  kReserved = 5,
  kMostReserved = 6,
  kUsed = 7,
  kMostUsed = 8,
};

int* policy_of(Pool& pool, PoolAttribute attribute) {
  if (attribute < PoolAttribute::kFirstPolicy || attribute >= PoolAttribute::kThreshold)
    return nullptr;
  return &pool.reuse_policies.at(static_cast<std::size_t>(attribute) - 1);
}

Bytes amount_of(const Pool& pool, PoolAttribute attribute) {
  using enum PoolAttribute;
  switch (attribute) {
    case kThreshold: return pool.threshold;
    case kReserved: return pool.reserved.current;
    case kMostReserved: return pool.reserved.highest;
    case kUsed: return pool.used.current;
    case kMostUsed: return pool.used.highest;
    default: throw Refusal(Status::kInvalidValue);
  }
}

/// A high-water mark can only be set to zero, which makes it the current amount.
void set_amount(Pool& pool, PoolAttribute attribute, Bytes amount) {
  using enum PoolAttribute;
  if (attribute == kThreshold) {
    pool.threshold = amount;
    return;
  }
  require(amount.value == 0 && (attribute == kMostReserved || attribute == kMostUsed));
  device::Gauge& gauge = attribute == kMostUsed ? pool.used : pool.reserved;
  gauge.highest = gauge.current;
}

/// From a `cudaGraphMemAttributeType`. What graphs have reserved counts as used until it is
/// trimmed.
PoolAttribute attribute_of_graphs(int device, unsigned attribute) {
  using enum PoolAttribute;
  constexpr std::array kAttributes{kReserved, kMostReserved, kReserved, kMostReserved};
  require_device(device);
  require(attribute < kAttributes.size());
  return kAttributes.at(attribute);
}

}  // namespace

Kind kind_of(AllocationType type, Location location) {
  require(location.type >= Location::kNone && location.type <= Location::kHostNode);
  require(location.type != Location::kDevice || location.id == 0);
  if (type == AllocationType::kManaged) return Kind::kManaged;
  require(type == AllocationType::kPinned && location.type != Location::kNone);
  return location.type == Location::kDevice ? Kind::kDevice : Kind::kPinned;
}

PPT_API Status cudaMallocFromPoolAsync(void** pointer, std::size_t size, PoolHandle pool,
                                       StreamHandle stream) {
  return call([&](Context& context) {
    pointee(pointer) = nullptr;
    *pointer = context.allocate(stream, pool, {size});
  });
}
PPT_PER_THREAD(cudaMallocFromPoolAsync, _ptsz, 4)
PPT_DRIVER_FORM(cuMemAllocFromPoolAsync, cudaMallocFromPoolAsync, 4)
PPT_PER_THREAD(cuMemAllocFromPoolAsync, _ptsz, 4)

PPT_API Status cudaMallocAsync(void** pointer, std::size_t size, StreamHandle stream) {
  return call([&](Context& context) {
    pointee(pointer) = nullptr;
    *pointer = context.allocate(stream, context.pools.current_of(Kind::kDevice), {size});
  });
}
PPT_PER_THREAD(cudaMallocAsync, _ptsz, 3)
PPT_DRIVER_FORM(cuMemAllocAsync, cudaMallocAsync, 3)
PPT_PER_THREAD(cuMemAllocAsync, _ptsz, 3)

PPT_API Status cudaFreeAsync(void* pointer, StreamHandle stream) {
  return call([&](Context& context) { context.release(stream, pointer); });
}
PPT_PER_THREAD(cudaFreeAsync, _ptsz, 2)
PPT_DRIVER_FORM(cuMemFreeAsync, cudaFreeAsync, 2)
PPT_PER_THREAD(cuMemFreeAsync, _ptsz, 2)

PPT_API Status cudaMemPoolCreate(PoolHandle* pool, const PoolProperties* properties) {
  return call([&](Context& context) {
    require(pool != nullptr && properties != nullptr);
    if (properties->handle_types != 0)
      throw Refusal(Status::kNotSupported, "ppt cannot share a pool with other processes");
    *pool =
        context.pools.create(kind_of(properties->type, properties->location), {properties->limit});
  });
}
PPT_DRIVER_FORM(cuMemPoolCreate, cudaMemPoolCreate, 2)

PPT_API Status cudaMemPoolDestroy(PoolHandle pool) {
  return call([&](Context& context) { context.pools.destroy(pool); });
}
PPT_DRIVER_FORM(cuMemPoolDestroy, cudaMemPoolDestroy, 1)

PPT_API Status cudaMemGetDefaultMemPool(PoolHandle* pool, const Location* location,
                                        AllocationType type) {
  return call([&](Context& context) {
    pointee(pool) = context.pools.default_of(kind_of(type, pointee(location)));
  });
}
PPT_DRIVER_FORM(cuMemGetDefaultMemPool, cudaMemGetDefaultMemPool, 3)

PPT_API Status cudaMemGetMemPool(PoolHandle* pool, const Location* location, AllocationType type) {
  return call([&](Context& context) {
    pointee(pool) = context.pools.current_of(kind_of(type, pointee(location)));
  });
}
PPT_DRIVER_FORM(cuMemGetMemPool, cudaMemGetMemPool, 3)

PPT_API Status cudaMemSetMemPool(const Location* location, AllocationType type, PoolHandle pool) {
  return call([&](Context& context) {
    require(context.pools.at(pool).kind == kind_of(type, pointee(location)));
    context.pools.make_current(pool);
  });
}
PPT_DRIVER_FORM(cuMemSetMemPool, cudaMemSetMemPool, 3)

PPT_API Status cudaDeviceGetDefaultMemPool(PoolHandle* pool, int device) {
  return call([&](Context& context) {
    require_device(device);
    pointee(pool) = context.pools.default_of(Kind::kDevice);
  });
}
PPT_DRIVER_FORM(cuDeviceGetDefaultMemPool, cudaDeviceGetDefaultMemPool, 2)

PPT_API Status cudaDeviceGetMemPool(PoolHandle* pool, int device) {
  return call([&](Context& context) {
    require_device(device);
    pointee(pool) = context.pools.current_of(Kind::kDevice);
  });
}
PPT_DRIVER_FORM(cuDeviceGetMemPool, cudaDeviceGetMemPool, 2)

PPT_API Status cudaDeviceSetMemPool(int device, PoolHandle pool) {
  return call([&](Context& context) {
    require_device(device);
    require(context.pools.at(pool).kind == Kind::kDevice);
    context.pools.make_current(pool);
  });
}
PPT_DRIVER_FORM(cuDeviceSetMemPool, cudaDeviceSetMemPool, 2)

PPT_API Status cudaMemPoolTrimTo(PoolHandle pool, std::size_t kept) {
  return call([&](Context& context) {
    context.streams.forbid_unsafe_call();
    context.pools.trim(context.pools.at(pool), {kept});
  });
}
PPT_DRIVER_FORM(cuMemPoolTrimTo, cudaMemPoolTrimTo, 2)

PPT_API Status cudaMemPoolSetAttribute(PoolHandle handle, PoolAttribute attribute,
                                       const void* value) {
  return call([&](Context& context) {
    Pool& pool = context.pools.at(handle);
    if (int* const policy = policy_of(pool, attribute)) {
      *policy = pointee(static_cast<const int*>(value));
    } else {
      set_amount(pool, attribute, {pointee(static_cast<const std::uint64_t*>(value))});
    }
  });
}
PPT_DRIVER_FORM(cuMemPoolSetAttribute, cudaMemPoolSetAttribute, 3)

PPT_API Status cudaMemPoolGetAttribute(PoolHandle handle, PoolAttribute attribute, void* value) {
  return call([&](Context& context) {
    Pool& pool = context.pools.at(handle);
    if (const int* const policy = policy_of(pool, attribute)) {
      pointee(static_cast<int*>(value)) = *policy;
    } else {
      pointee(static_cast<std::uint64_t*>(value)) = amount_of(pool, attribute).value;
    }
  });
}
PPT_DRIVER_FORM(cuMemPoolGetAttribute, cudaMemPoolGetAttribute, 3)

PPT_API Status cudaMemPoolSetAccess(PoolHandle handle, const Access* accesses, std::size_t count) {
  return call([&](Context& context) {
    Pool& pool = context.pools.at(handle);
    require(count == 0 || accesses != nullptr);
    for (const auto& [by, flags] : std::span(accesses, count)) {
      require(by.type == Location::kDevice &&
              (flags == Access::kNone || flags == Access::kReadWrite));
      // A device always reaches the pools that lie in its own memory.
      require(by.id == 0 && (pool.kind == Kind::kPinned || flags == Access::kReadWrite),
              Status::kInvalidDevice);
      pool.is_open_to_device = flags == Access::kReadWrite;
    }
  });
}
PPT_DRIVER_FORM(cuMemPoolSetAccess, cudaMemPoolSetAccess, 3)

PPT_API Status cudaMemPoolGetAccess(Access::Flags* flags, PoolHandle handle, const Location* by) {
  return call([&](Context& context) {
    const Pool& pool = context.pools.at(handle);
    const bool by_device = kind_of(AllocationType::kPinned, pointee(by)) == Kind::kDevice;
    const bool is_open = by_device ? pool.is_open_to_device : pool.kind != Kind::kDevice;
    pointee(flags) = is_open ? Access::kReadWrite : Access::kNone;
  });
}
PPT_DRIVER_FORM(cuMemPoolGetAccess, cudaMemPoolGetAccess, 3)

PPT_API Status cudaDeviceGraphMemTrim(int device) {
  return call([&](Context& context) {
    require_device(device);
    context.pools.trim(context.pools.of_graphs(), {});
  });
}
PPT_DRIVER_FORM(cuDeviceGraphMemTrim, cudaDeviceGraphMemTrim, 1)

PPT_API Status cudaDeviceGetGraphMemAttribute(int device, unsigned attribute,
                                              std::uint64_t* value) {
  return call([&](Context& context) {
    pointee(value) =
        amount_of(context.pools.of_graphs(), attribute_of_graphs(device, attribute)).value;
  });
}
PPT_DRIVER_FORM(cuDeviceGetGraphMemAttribute, cudaDeviceGetGraphMemAttribute, 3)

PPT_API Status cudaDeviceSetGraphMemAttribute(int device, unsigned attribute,
                                              const std::uint64_t* value) {
  return call([&](Context& context) {
    set_amount(context.pools.of_graphs(), attribute_of_graphs(device, attribute), {pointee(value)});
  });
}
PPT_DRIVER_FORM(cuDeviceSetGraphMemAttribute, cudaDeviceSetGraphMemAttribute, 3)

}  // namespace ppt::cuda

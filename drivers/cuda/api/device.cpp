// The device, its settings, and the versions. There is one device, number 0.

#include <fnmatch.h>

#include <cstdio>

#include "drivers/cuda/call.hpp"
#include "drivers/cuda/context_handles.hpp"
#include "drivers/cuda/properties.hpp"

namespace ppt::cuda {
namespace {

constexpr unsigned kDeviceFlags = 0xFF;
constexpr unsigned kMapHost = 8;       // always set where addresses are unified
constexpr unsigned kCoreDumps = 0x60;  // which are taken, and dropped

/// A query whose answer is fixed.
template <class Value>
Status answer(Value* to, Value value, int device = 0) {
  return call<Needs::kDevice>([&](Context&) {
    require_device(device);
    pointee(to) = value;
  });
}

/// A query of the driver API, which `body(const Gpu&)` answers.
template <class Body>
Status describe(int device, const Body& body, const char* name = __builtin_FUNCTION()) {
  const auto answer_for = [&](Context& context) {
    require_device(device);
    body(context.gpu());
  };
  return driver_call<Needs::kDevice>(answer_for, name);
}

Status refuse(Status status) {
  return call([&](Context&) { throw Refusal(status); });
}

}  // namespace

PPT_API Status pptGiveVersion(int* to, int version) {
  return call<Needs::kNothing>([&](Context*) { pointee(to) = version; });
}

PPT_API Status pptGetDeviceProperties(void* properties, int device, int major) {
  const auto body = [&](Context& context) {
    require_device(device);
    require(properties != nullptr);
    write_properties(context.gpu(), major, properties);
  };
  return call<Needs::kDevice>(body, "cudaGetDeviceProperties");
}

PPT_API Status cudaDriverGetVersion(int* version) {
  return pptGiveVersion(version, kDriverVersion);
}
PPT_API Status cudaGetDeviceCount(int* count) { return answer(count, 1); }
PPT_API Status cudaGetDevice(int* device) { return answer(device, 0); }
PPT_API Status cudaChooseDevice(int* device, const void*) { return answer(device, 0); }

PPT_API Status cudaSetDevice(int device) {
  return call<Needs::kDevice>([&](Context&) {
    require_device(device);
    context_handles().replace_current(ContextHandle::kPrimary);
    context_handles().use_any();
  });
}

PPT_API Status cudaSetValidDevices(const int* devices, int count) {
  return call([&](Context&) {
    require(count == 0 || count == 1);
    if (count == 1) require_device(pointee(devices));
  });
}

PPT_API Status cudaDeviceGetAttribute(int* value, int attribute, int device) {
  return call<Needs::kDevice>([&](Context& context) {
    require_device(device);
    const std::optional<int> found = attribute_of(context.gpu(), attribute);
    require(found.has_value());
    pointee(value) = *found;
  });
}

PPT_API Status cudaDeviceGetPCIBusId(char* text, int length, int device) {
  return call<Needs::kDevice>([&](Context&) {
    require_device(device);
    require(text != nullptr && length > 0);
    require(std::snprintf(text, static_cast<std::size_t>(length), "%s", kBusId) < length);
  });
}

PPT_API Status cudaDeviceGetByPCIBusId(int* device, const char* text) {
  return call<Needs::kDevice>([&](Context&) {
    // The domain and the function may be left out, and numbers may have more leading zeros.
    require(text != nullptr && std::string_view(text).find(':') != std::string_view::npos);
    require(::fnmatch("?(+(0):)*(0)1:+(0)?(.0)", text, FNM_EXTMATCH) == 0, Status::kInvalidDevice);
    pointee(device) = 0;
  });
}

PPT_API Status cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return answer(can, 0, device == 0 ? peer : device);
}
PPT_API Status cudaDeviceEnablePeerAccess(int peer, unsigned) {
  return refuse(peer == 0 ? Status::kPeerAccessUnsupported : Status::kInvalidDevice);
}
PPT_API Status cudaDeviceDisablePeerAccess(int peer) {
  return refuse(peer == 0 ? Status::kPeerAccessNotEnabled : Status::kInvalidDevice);
}
PPT_API Status cudaDeviceGetP2PAttribute(int*, int, int, int) {
  return refuse(Status::kInvalidDevice);
}

PPT_API Status cudaSetDeviceFlags(unsigned flags) {
  return call([&](Context& context) {
    require(flags <= kDeviceFlags && has_one_way_to_wait(flags));
    context.settings.flags = flags & ~kCoreDumps;
  });
}

PPT_API Status cudaGetDeviceFlags(unsigned* flags) {
  return call<Needs::kDevice>(
      [&](Context& context) { pointee(flags) = context.settings.flags | kMapHost; });
}

PPT_API Status cudaInitDevice(int device, unsigned device_flags, unsigned flags_are_valid) {
  const Status status = cudaSetDevice(device);
  return status == Status::kSuccess && flags_are_valid != 0 ? cudaSetDeviceFlags(device_flags)
                                                            : status;
}

PPT_API Status cudaDeviceSetLimit(device::Limit limit, std::size_t value) {
  return call([&](Context& context) {
    require(device::Limits::exists(limit, context.gpu()), Status::kUnsupportedLimit);
    context.streams.forbid_unsafe_call();
    device::Limits& limits = context.settings.limits;
    limits.set(limit, value, context.gpu());
    if (limit == device::Limit::kPersistingL2) context.device.set_aside_l2({limits[limit]});
  });
}

PPT_API Status cudaDeviceGetLimit(std::size_t* value, device::Limit limit) {
  return call([&](Context& context) {
    require(device::Limits::exists(limit, context.gpu()), Status::kUnsupportedLimit);
    pointee(value) = context.settings.limits[limit];
  });
}

PPT_API Status cudaDeviceSetCacheConfig(int config) {
  return call([&](Context& context) {
    require(config >= 0 && config <= 3);
    context.settings.cache_config = config;
  });
}

PPT_API Status cudaDeviceGetCacheConfig(int* config) {
  return call([&](Context& context) { pointee(config) = context.settings.cache_config; });
}

// Banks have been four bytes wide since Maxwell, whatever a program asks for.
PPT_API Status cudaDeviceGetSharedMemConfig(int* config) { return answer(config, 1); }
PPT_API Status cudaDeviceSetSharedMemConfig(int config) {
  return call([&](Context&) { require(config >= 0 && config <= 2); });
}

PPT_API Status cudaDeviceSynchronize() {
  return call([](Context& context) {
    context.streams.forbid_any_capture();
    context.synchronize();
  });
}

PPT_API Status cudaDeviceReset() {
  return call<Needs::kDevice>([](Context& context) {
    context.reset();
    context_handles().deactivate_primary();
  });
}

// As with no profiler attached. `--kernel` chooses what is reported.
PPT_API Status cudaProfilerStart() {
  return call<Needs::kDevice>([](Context&) {});
}
PPT_API Status cudaProfilerStop() { return cudaProfilerStart(); }

PPT_API Status cuInit(unsigned flags) {
  return driver_call<Needs::kDevice>([&](Context&) { require(flags == 0); });
}

PPT_API Status cuDeviceGet(int* device, int ordinal) {
  const DriverCall scope(__func__);
  return answer(device, 0, ordinal);
}

PPT_API Status cuDeviceGetName(char* text, int length, int device) {
  return describe(device, [&](const Gpu& gpu) {
    require(text != nullptr && length > 0);
    std::snprintf(text, static_cast<std::size_t>(length), "%s", gpu.description.c_str());
  });
}

PPT_API Status cuDeviceGetUuid(Uuid* uuid, int device) {
  return describe(device, [&](const Gpu& gpu) { pointee(uuid) = uuid_of(gpu); });
}
PPT_ALIAS(cuDeviceGetUuid, _v2);

PPT_API Status cuDeviceTotalMem_v2(std::size_t* size, int device) {
  return describe(device, [&](const Gpu& gpu) { pointee(size) = gpu.dram.size.value; });
}

PPT_API Status cuDeviceComputeCapability(unsigned* major, unsigned* minor, int device) {
  return describe(device, [&](const Gpu& gpu) {
    pointee(major) = gpu.sm_version / 10;
    pointee(minor) = gpu.sm_version % 10;
  });
}

PPT_DRIVER_FORM(cuDriverGetVersion, cudaDriverGetVersion, 1)
PPT_DRIVER_FORM(cuDeviceGetCount, cudaGetDeviceCount, 1)
PPT_DRIVER_FORM(cuDeviceGetAttribute, cudaDeviceGetAttribute, 3)
PPT_DRIVER_FORM(cuDeviceGetPCIBusId, cudaDeviceGetPCIBusId, 3)
PPT_DRIVER_FORM(cuDeviceGetByPCIBusId, cudaDeviceGetByPCIBusId, 2)
PPT_DRIVER_FORM(cuDeviceCanAccessPeer, cudaDeviceCanAccessPeer, 3)
PPT_DRIVER_FORM(cuDeviceGetP2PAttribute, cudaDeviceGetP2PAttribute, 4)
PPT_DRIVER_FORM(cuCtxEnablePeerAccess, cudaDeviceEnablePeerAccess, 2)
PPT_DRIVER_FORM(cuCtxDisablePeerAccess, cudaDeviceDisablePeerAccess, 1)
PPT_DRIVER_FORM(cuCtxSetFlags, cudaSetDeviceFlags, 1)
PPT_DRIVER_FORM(cuCtxGetFlags, cudaGetDeviceFlags, 1)
PPT_DRIVER_FORM(cuCtxSetLimit, cudaDeviceSetLimit, 2)
PPT_DRIVER_FORM(cuCtxGetLimit, cudaDeviceGetLimit, 2)
PPT_DRIVER_FORM(cuCtxSetCacheConfig, cudaDeviceSetCacheConfig, 1)
PPT_DRIVER_FORM(cuCtxGetCacheConfig, cudaDeviceGetCacheConfig, 1)
PPT_DRIVER_FORM(cuCtxSetSharedMemConfig, cudaDeviceSetSharedMemConfig, 1)
PPT_DRIVER_FORM(cuCtxGetSharedMemConfig, cudaDeviceGetSharedMemConfig, 1)
PPT_DRIVER_FORM(cuCtxSynchronize, cudaDeviceSynchronize, 0)
PPT_DRIVER_FORM(cuCtxSynchronize_v2, cudaDeviceSynchronize, 0)
PPT_DRIVER_FORM(cuProfilerStart, cudaProfilerStart, 0)
PPT_DRIVER_FORM(cuProfilerStop, cudaProfilerStop, 0)

}  // namespace ppt::cuda

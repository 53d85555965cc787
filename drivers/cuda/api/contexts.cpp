// The driver API's contexts. They share the device's memory, streams and modules, which are freed
// when the last context goes.

#include "drivers/cuda/call.hpp"
#include "drivers/cuda/context_handles.hpp"

namespace ppt::cuda {
namespace {

/// Runs `body(ContextHandles&)` as a call that works after a fault too.
template <class Body>
Status with_handles(const Body& body, const char* name = __builtin_FUNCTION()) {
  return driver_call<Needs::kDevice>([&](Context&) { body(context_handles()); }, name);
}

/// As `with_handles`, for a call that may take away the last context.
template <class Body>
Status give_up(const Body& body, const char* name = __builtin_FUNCTION()) {
  const auto then_free = [&](Context& context) {
    body(context_handles());
    if (!context_handles().any()) context.reset();
  };
  return driver_call<Needs::kDevice>(then_free, name);
}

/// A null handle stands for the thread's current context.
ContextHandle resolved(ContextHandle handle) {
  if (handle == ContextHandle::kNone) handle = ContextHandles::current();
  context_handles().require_known(handle);
  return handle;
}

}  // namespace

PPT_API Status cuDevicePrimaryCtxRetain(ContextHandle* context, int device) {
  return with_handles([&](ContextHandles& handles) {
    require_device(device);
    pointee(context) = ContextHandle::kPrimary;
    handles.retain_primary();
  });
}

PPT_API Status cuDevicePrimaryCtxRelease(int device) {
  return give_up([&](ContextHandles& handles) {
    require_device(device);
    handles.release_primary();
  });
}
PPT_ALIAS(cuDevicePrimaryCtxRelease, _v2);

PPT_API Status cuDevicePrimaryCtxReset(int device) {
  return give_up([&](ContextHandles& handles) {
    require_device(device);
    handles.deactivate_primary();
  });
}
PPT_ALIAS(cuDevicePrimaryCtxReset, _v2);

PPT_API Status cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* is_active) {
  return driver_call<Needs::kDevice>([&](Context& context) {
    require_device(device);
    pointee(flags) = context.settings.flags;
    pointee(is_active) = context_handles().is_primary_active() ? 1 : 0;
  });
}

PPT_API Status cuCtxSetFlags(unsigned flags);
PPT_API Status cuDevicePrimaryCtxSetFlags(int device, unsigned flags) {
  return device == 0 ? cuCtxSetFlags(flags) : Status::kInvalidDevice;
}
PPT_ALIAS(cuDevicePrimaryCtxSetFlags, _v2);

PPT_API Status cuCtxCreate_v3(ContextHandle* created, const void* /*affinities*/,
                              int affinity_count, unsigned flags, int device) {
  return driver_call<Needs::kDevice>([&](Context& context) {
    require_device(device);
    require(created != nullptr && has_one_way_to_wait(flags));
    if (affinity_count != 0)
      throw Refusal(Status::kNotSupported, "ppt gives no context a part of the SMs");
    context.settings.flags = flags;
    *created = context_handles().create();
  });
}

PPT_API Status cuCtxCreate_v2(ContextHandle* created, unsigned flags, int device) {
  return cuCtxCreate_v3(created, nullptr, 0, flags, device);
}

/// The start of `CUctxCreateParams`.
struct ContextParameters {
  const void* affinities;
  int affinity_count;
};

PPT_API Status cuCtxCreate_v4(ContextHandle* created, const ContextParameters* parameters,
                              unsigned flags, int device) {
  const int count = parameters == nullptr ? 0 : parameters->affinity_count;
  return cuCtxCreate_v3(created, nullptr, count, flags, device);
}

PPT_API Status cuCtxDestroy_v2(ContextHandle context) {
  return give_up([&](ContextHandles& handles) {
    require(context != ContextHandle::kNone);
    handles.destroy(context);
  });
}

PPT_API Status cuCtxGetCurrent(ContextHandle* context) {
  return with_handles([&](ContextHandles&) { pointee(context) = ContextHandles::current(); });
}

PPT_API Status cuCtxSetCurrent(ContextHandle context) {
  return with_handles([&](ContextHandles& handles) { handles.replace_current(context); });
}

PPT_API Status cuCtxPushCurrent_v2(ContextHandle context) {
  return with_handles([&](ContextHandles& handles) {
    require(context != ContextHandle::kNone);
    handles.push(context);
  });
}

PPT_API Status cuCtxPopCurrent_v2(ContextHandle* context) {
  return with_handles([&](ContextHandles&) {
    const ContextHandle popped = ContextHandles::pop();
    if (context != nullptr) *context = popped;
  });
}

PPT_API Status cuCtxGetDevice_v2(int* device, ContextHandle context) {
  return with_handles([&](ContextHandles&) {
    resolved(context);
    pointee(device) = 0;
  });
}

PPT_API Status cuCtxGetDevice(int* device) {
  return cuCtxGetDevice_v2(device, ContextHandle::kNone);
}

PPT_API Status cuCtxGetId(ContextHandle context, ContextHandle* id) {
  return with_handles([&](ContextHandles&) { pointee(id) = resolved(context); });
}

PPT_API Status cuCtxGetApiVersion(ContextHandle context, unsigned* version) {
  constexpr unsigned kWideAddresses = 3020;  // CUDA 3.2, whose contexts all later versions have
  return with_handles([&](ContextHandles&) {
    resolved(context);
    pointee(version) = kWideAddresses;
  });
}

PPT_API Status cuStreamGetCtx(StreamHandle stream, ContextHandle* owner) {
  return driver_call([&](Context& context) {
    context.streams.at(stream);
    const ContextHandle current = ContextHandles::current();
    pointee(owner) = current == ContextHandle::kNone ? ContextHandle::kPrimary : current;
  });
}
PPT_PER_THREAD(cuStreamGetCtx, _ptsz, 2)

PPT_API Status cuStreamGetCtx_v2(StreamHandle stream, ContextHandle* owner, void** green_context) {
  if (green_context != nullptr) *green_context = nullptr;
  ContextHandle unwanted{};
  return cuStreamGetCtx(stream, owner != nullptr ? owner : &unwanted);
}
PPT_PER_THREAD(cuStreamGetCtx_v2, _ptsz, 3)

PPT_API Status cuStreamGetGreenCtx(StreamHandle stream, void** green_context) {
  return cuStreamGetCtx_v2(stream, nullptr, green_context);
}

}  // namespace ppt::cuda

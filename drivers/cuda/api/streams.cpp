// Streams, and the events and host functions in them.

#include <algorithm>
#include <utility>

#include "drivers/cuda/api/host_call.hpp"

namespace ppt::cuda {
namespace {

constexpr unsigned kNonBlocking = 1;    // of a stream's flags
constexpr unsigned kDisableTiming = 2;  // of an event's

/// Runs `body` unless some of the streams or events are held up. That answer is no error, so
/// `cudaGetLastError` does not return it.
template <class Handle, class Body>
Status when_ready(std::initializer_list<Handle> handles, const Body& body,
                  const char* name = __builtin_FUNCTION()) {
  bool ready = true;
  const Status status = call(
      [&](Context& context) {
        ready = std::ranges::all_of(handles, [&](Handle one) { return context.can_finish(one); });
        if (ready) body(context);
      },
      name);
  return ready ? status : Status::kNotReady;
}

}  // namespace

PPT_API Status cudaStreamCreateWithPriority(StreamHandle* stream, unsigned flags, int priority) {
  return call([&](Context& context) {
    require(stream != nullptr && flags <= kNonBlocking);
    *stream = context.streams.create(flags != kNonBlocking, priority);
  });
}

PPT_API Status cudaStreamCreateWithFlags(StreamHandle* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

PPT_API Status cudaStreamCreate(StreamHandle* stream) {
  return cudaStreamCreateWithPriority(stream, 0, 0);
}

PPT_API Status cudaStreamDestroy(StreamHandle stream) {
  return call([&](Context& context) { context.streams.destroy(stream); });
}

PPT_API Status cudaDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  return call([&](Context&) {
    if (lowest != nullptr) *lowest = 0;
    if (highest != nullptr) *highest = device::Streams::kHighestPriority;
  });
}

PPT_API Status cudaStreamGetPriority(StreamHandle stream, int* priority) {
  return call([&](Context& context) { pointee(priority) = context.streams.at(stream).priority; });
}
PPT_PER_THREAD(cudaStreamGetPriority, _ptsz, 2)

PPT_API Status cudaStreamGetFlags(StreamHandle stream, unsigned* flags) {
  return call([&](Context& context) {
    context.streams.forbid_own_capture(stream);
    pointee(flags) = context.streams.at(stream).blocking ? 0 : kNonBlocking;
  });
}
PPT_PER_THREAD(cudaStreamGetFlags, _ptsz, 2)

PPT_API Status cudaStreamGetDevice(StreamHandle stream, int* device) {
  return call([&](Context& context) {
    context.streams.forbid_own_capture(stream);
    pointee(device) = 0;
  });
}
PPT_PER_THREAD(cudaStreamGetDevice, _ptsz, 2)

PPT_API Status cudaStreamGetId(StreamHandle stream, std::uint64_t* id) {
  return call([&](Context& context) {
    context.streams.forbid_own_capture(stream);
    pointee(id) = static_cast<std::uint64_t>(context.streams.resolve(stream));
  });
}
PPT_PER_THREAD(cudaStreamGetId, _ptsz, 2)

PPT_API Status cudaStreamSynchronize(StreamHandle stream) {
  return call([&](Context& context) { context.synchronize(stream); });
}
PPT_PER_THREAD(cudaStreamSynchronize, _ptsz, 1)

PPT_API Status cudaStreamQuery(StreamHandle stream) {
  return when_ready({stream}, [&](Context& context) { context.synchronize(stream); });
}
PPT_PER_THREAD(cudaStreamQuery, _ptsz, 1)

PPT_API Status cudaLaunchHostFunc(StreamHandle stream, void (*function)(void*), void* data) {
  return call([&](Context& context) {
    require(function != nullptr);
    context.streams.submit(stream, device::HostFunction{HostCall{function, data}});
  });
}
PPT_PER_THREAD(cudaLaunchHostFunc, _ptsz, 3)

/// Unlike a host function, a callback also runs after a fault.
PPT_API Status cudaStreamAddCallback(StreamHandle stream,
                                     void (*callback)(StreamHandle, Status, void*), void* data,
                                     unsigned flags) {
  return call([&](Context& context) {
    require(callback != nullptr && flags == 0);
    context.streams.forbid_capture(stream);
    const auto run = [=, &context] {
      const std::optional<device::Problem> fault = context.device.fault();
      const Status status = fault ? status_of(*fault) : Status::kSuccess;
      run_host_function([&] { callback(stream, status, data); });
    };
    context.streams.submit(stream, device::HostFunction{run, true});
  });
}
PPT_PER_THREAD(cudaStreamAddCallback, _ptsz, 4)

PPT_API Status cudaEventCreateWithFlags(EventHandle* event, unsigned flags) {
  return call([&](Context& context) {
    constexpr unsigned kInterprocess = 4;
    require(event != nullptr && flags < 8);
    require((flags & kInterprocess) == 0 || (flags & kDisableTiming) != 0);
    device::Event made;
    made.is_timed = (flags & kDisableTiming) == 0;
    *event = context.streams.events.add(made);
  });
}

PPT_API Status cudaEventCreate(EventHandle* event) { return cudaEventCreateWithFlags(event, 0); }

PPT_API Status cudaEventDestroy(EventHandle event) {
  return call([&](Context& context) { context.streams.events.remove(event); });
}

PPT_API Status cudaEventRecordWithFlags(EventHandle handle, StreamHandle stream, unsigned flags) {
  return call([&](Context& context) {
    require(flags <= 1);
    context.streams.record(handle, stream, flags == 1);
  });
}
PPT_PER_THREAD(cudaEventRecordWithFlags, _ptsz, 3)

PPT_API Status cudaEventRecord(EventHandle event, StreamHandle stream) {
  return cudaEventRecordWithFlags(event, stream, 0);
}
PPT_PER_THREAD(cudaEventRecord, _ptsz, 2)

PPT_API Status cudaStreamWaitEvent(StreamHandle stream, EventHandle handle, unsigned flags) {
  return call([&](Context& context) {
    require(flags <= 1);
    context.streams.wait(stream, handle, flags == 1);
  });
}
PPT_PER_THREAD(cudaStreamWaitEvent, _ptsz, 3)

PPT_API Status cudaEventSynchronize(EventHandle event) {
  return call([&](Context& context) {
    context.streams.forbid_waiting_for(event);
    context.synchronize(event);
  });
}

PPT_API Status cudaEventQuery(EventHandle event) {
  const bool was_inside = std::exchange(is_in_host_function(), false);  // which may ask this
  const Status status = when_ready({event}, [&](Context& context) {
    context.streams.forbid_waiting_for(event);
    context.synchronize(event);
  });
  is_in_host_function() = was_inside;
  return status;
}

PPT_API Status cudaEventElapsedTime(float* milliseconds, EventHandle start, EventHandle end) {
  return when_ready({start, end}, [&](Context& context) {
    pointee(milliseconds) = static_cast<float>(context.elapsed_us(start, end) / 1e3);
  });
}

PPT_DRIVER_FORM(cuStreamCreate, cudaStreamCreateWithFlags, 2)
PPT_DRIVER_FORM(cuStreamCreateWithPriority, cudaStreamCreateWithPriority, 3)
PPT_DRIVER_FORM(cuStreamDestroy_v2, cudaStreamDestroy, 1)
PPT_DRIVER_FORM(cuCtxGetStreamPriorityRange, cudaDeviceGetStreamPriorityRange, 2)
PPT_DRIVER_FORM(cuStreamGetPriority, cudaStreamGetPriority, 2)
PPT_PER_THREAD(cuStreamGetPriority, _ptsz, 2)
PPT_DRIVER_FORM(cuStreamGetFlags, cudaStreamGetFlags, 2)
PPT_PER_THREAD(cuStreamGetFlags, _ptsz, 2)
PPT_DRIVER_FORM(cuStreamGetDevice, cudaStreamGetDevice, 2)
PPT_PER_THREAD(cuStreamGetDevice, _ptsz, 2)
PPT_DRIVER_FORM(cuStreamGetId, cudaStreamGetId, 2)
PPT_PER_THREAD(cuStreamGetId, _ptsz, 2)
PPT_DRIVER_FORM(cuStreamSynchronize, cudaStreamSynchronize, 1)
PPT_PER_THREAD(cuStreamSynchronize, _ptsz, 1)
PPT_DRIVER_FORM(cuStreamQuery, cudaStreamQuery, 1)
PPT_PER_THREAD(cuStreamQuery, _ptsz, 1)
PPT_DRIVER_FORM(cuLaunchHostFunc, cudaLaunchHostFunc, 3)
PPT_PER_THREAD(cuLaunchHostFunc, _ptsz, 3)
PPT_DRIVER_FORM(cuStreamAddCallback, cudaStreamAddCallback, 4)
PPT_PER_THREAD(cuStreamAddCallback, _ptsz, 4)
PPT_DRIVER_FORM(cuEventRecord, cudaEventRecord, 2)
PPT_PER_THREAD(cuEventRecord, _ptsz, 2)
PPT_DRIVER_FORM(cuEventRecordWithFlags, cudaEventRecordWithFlags, 3)
PPT_PER_THREAD(cuEventRecordWithFlags, _ptsz, 3)
PPT_DRIVER_FORM(cuStreamWaitEvent, cudaStreamWaitEvent, 3)
PPT_PER_THREAD(cuStreamWaitEvent, _ptsz, 3)
PPT_DRIVER_FORM(cuEventCreate, cudaEventCreateWithFlags, 2)
PPT_DRIVER_FORM(cuEventDestroy_v2, cudaEventDestroy, 1)
PPT_DRIVER_FORM(cuEventSynchronize, cudaEventSynchronize, 1)
PPT_DRIVER_FORM(cuEventQuery, cudaEventQuery, 1)
PPT_DRIVER_FORM(cuEventElapsedTime, cudaEventElapsedTime, 3)
PPT_ALIAS(cuEventElapsedTime, _v2);

}  // namespace ppt::cuda

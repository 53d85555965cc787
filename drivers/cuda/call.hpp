#pragma once

#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>

#include "drivers/cuda/export.hpp"
#include "drivers/cuda/registry.hpp"
#include "drivers/cuda/status.hpp"

// The stand-in for CUDA's runtime and driver: the boundary between a program's calls and the one
// device.
namespace ppt::cuda {

using device::Context;
using device::EventHandle;
using device::StreamHandle;

/// The version of the driver that ppt stands in for, which is CUDA 13.0's.
inline constexpr int kDriverVersion = 13000;

/// The calling thread's, as `cudaGetLastError` returns it.
Status& last_error();

/// Only for use inside a call. Unlike the device, it needs no connection to `ppt`.
Registry& registry();

/// Lets other threads make calls while `action`, which is the program's, runs inside one. The
/// program's clocks run meanwhile.
void unlocked(const std::function<void()>& action);

/// Runs a host function or a callback of the program's. On a card that has a thread of its own,
/// with its own last error, and calls of CUDA are not permitted in it.
void run_host_function(const std::function<void()>& function);

/// Whether the calling thread is in such a function.
bool& is_in_host_function();

/// What a call needs before its body may run.
enum class Needs : std::uint8_t {
  kNothing,        ///< the Context is null unless another call has made it
  kDevice,         ///< it works after a fault too
  kWorkingDevice,  ///< it fails with the sticky error
};

/// The boundary with the program: admits one thread at a time, replaces the call's real time with
/// its predicted time, and turns exceptions into errors.
Status enter(const char* name, Needs needs, void (*body)(const void*, Context*),
             const void* closure) noexcept;

/// Runs `body(Context&)` as the call that is named after the caller.
template <Needs Need = Needs::kWorkingDevice, class Body>
Status call(const Body& body, const char* name = __builtin_FUNCTION()) {
  const auto invoke = [](const void* closure, Context* runtime) {
    if constexpr (Need == Needs::kNothing) {
      (*static_cast<const Body*>(closure))(runtime);
    } else {
      (*static_cast<const Body*>(closure))(*runtime);
    }
  };
  return enter(name, Need, invoke, &body);
}

/// While it lasts, the thread's calls count as the driver's call `name`. They return the driver's
/// numbers for errors, and leave the runtime's last error and the current context alone.
class DriverCall {
 public:
  explicit DriverCall(const char* name);
  DriverCall(const DriverCall&) = delete;
  DriverCall& operator=(const DriverCall&) = delete;
  ~DriverCall();

 private:
  const char* outer_;
};

/// As `call`, for a function of the driver API.
template <Needs Need = Needs::kWorkingDevice, class Body>
Status driver_call(const Body& body, const char* name = __builtin_FUNCTION()) {
  const DriverCall scope(name);
  return call<Need>(body, name);
}

inline void require_device(int ordinal) { require(ordinal == 0, Status::kInvalidDevice); }

/// While it lasts, stream 0 means the calling thread's own stream.
class PerThreadDefaultStream {
 public:
  PerThreadDefaultStream() { device::streams_of_thread().default_is_own = true; }
  PerThreadDefaultStream(const PerThreadDefaultStream&) = delete;
  PerThreadDefaultStream& operator=(const PerThreadDefaultStream&) = delete;
  ~PerThreadDefaultStream() { device::streams_of_thread().default_is_own = false; }
};

template <std::size_t Index, class... Parameters>
std::tuple_element_t<Index, std::tuple<Parameters...>> parameter_of(Status (*)(Parameters...));

}  // namespace ppt::cuda

/// Exports the form of a function, with `count` parameters, that programs built with
/// `--default-stream per-thread` call. Its suffix is `_ptds` or `_ptsz`.
#define PPT_PER_THREAD(name, suffix, count)                                \
  PPT_API Status name##suffix(BOOST_PP_ENUM(count, PPT_PARAMETER, name)) { \
    const PerThreadDefaultStream scope;                                    \
    return name(BOOST_PP_ENUM_PARAMS(count, argument));                    \
  }

/// Exports a call of the runtime, with `count` parameters, as the driver's call that has the same.
#define PPT_DRIVER_FORM(name, runtime_name, count)                         \
  PPT_API Status name(BOOST_PP_ENUM(count, PPT_PARAMETER, runtime_name)) { \
    const DriverCall scope(#name);                                         \
    return runtime_name(BOOST_PP_ENUM_PARAMS(count, argument));            \
  }

#define PPT_PARAMETER(unused, index, name) decltype(parameter_of<index>(name)) argument##index

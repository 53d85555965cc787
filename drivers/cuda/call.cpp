#include "drivers/cuda/call.hpp"

#include <pthread.h>

#include <boost/scope_exit.hpp>
#include <cstdio>
#include <mutex>
#include <utility>

#include "core/support/default_floats.hpp"
#include "drivers/cuda/context_handles.hpp"
#include "drivers/cuda/host_time.hpp"
#include "drivers/link/link.hpp"
#include "drivers/link/open_ranges.hpp"

/// A program may call from its last destructor, so no static object of this library is ever
/// destroyed: the linker sends their registrations here.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }

namespace ppt::cuda {
namespace {

std::vector<Gpu> gpus_of(const run::Request& request) {
  std::vector<Gpu> gpus;
  gpus.reserve(request.gpus.size());
  for (const std::string& gpu : request.gpus) gpus.push_back(load_gpu(gpu, request.assignments));
  return gpus;
}

/// The process's one device, and the context that all handles of contexts stand for.
struct Started {
  run::Link link;
  device::Device device{gpus_of(link.request()), link.request().device, link};
  Context context{device};
  HostTime host_time{device};
};

constinit Started* started = nullptr;
constinit bool is_forked = false;  // from a process that had started the device

/// Null in a forked child: as on a GPU, the device, its threads and its files stay the parent's.
Context* own_context() { return is_forked || started == nullptr ? nullptr : &started->context; }

/// For a thread of the device's own.
void locked(const std::function<void()>& action) {
  call<Needs::kNothing>([&](Context*) { action(); });
}

Context& started_context() {
  static bool has_failed = false;
  if (is_forked) {
    throw Refusal(Status::kInitializationError,
                  "the process was forked after its parent had started CUDA, so it has no device");
  }
  if (started != nullptr) return started->context;
  require(!has_failed, Status::kInitializationError);
  try {
    const DefaultFloats floats;
    started = new Started;
    started->device.let_kernels_wait({locked, unlocked});
  } catch (const std::exception& error) {
    has_failed = true;
    throw Refusal(Status::kInitializationError, error.what());
  }
  ::pthread_atfork(nullptr, nullptr, [] { is_forked = true; });
  return started->context;
}

/// Many programs never look at what a call returns, so the user hears of it too.
void tell(const char* name, const char* reason) noexcept {
  if (*reason == '\0') return;
  try {
    if (started != nullptr) return started->link.warn(std::string(name) + " failed: " + reason);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): `ppt` has gone
  }
  std::fprintf(stderr, "ppt: %s failed: %s\n", name, reason);
}

/// Admits one thread at a time to the device. While a thread holds it or waits for it, the
/// program's clocks advance only by predicted time.
class DeviceLock {
 public:
  void lock() {
    host_clock::enter_ppt();
    mutex_.lock();
    run::note_caller();
    if (own_context() != nullptr) started->host_time.begin_call();
  }

  void unlock() {
    if (own_context() != nullptr) started->host_time.end_call();
    mutex_.unlock();
    host_clock::leave_ppt();
  }

 private:
  std::mutex mutex_;
};

constinit DeviceLock mutex;
thread_local const char* driver_call_name = nullptr;  // while the thread is in such a call

/// What the call returns for an error.
Status failed(Status status) {
  return driver_call_name != nullptr ? driver_status_of(status) : last_error() = status;
}

}  // namespace

Status& last_error() {
  thread_local Status status = Status::kSuccess;
  return status;
}

DriverCall::DriverCall(const char* name) : outer_(driver_call_name) {
  if (outer_ == nullptr) driver_call_name = name;
}

DriverCall::~DriverCall() { driver_call_name = outer_; }

Registry& registry() {
  static Registry the_registry;
  return the_registry;
}

void unlocked(const std::function<void()>& action) {
  mutex.unlock();
  try {
    const host_clock::OutsidePpt outside;  // The call may have come through a library's stand-in.
    action();
  } catch (...) {
    mutex.lock();
    throw;
  }
  mutex.lock();
}

bool& is_in_host_function() {
  thread_local bool is_inside = false;
  return is_inside;
}

void run_host_function(const std::function<void()>& function) {
  const Status outer_error = std::exchange(last_error(), Status::kSuccess);
  const char* const outer_call = std::exchange(driver_call_name, nullptr);
  const bool was_inside = std::exchange(is_in_host_function(), true);
  BOOST_SCOPE_EXIT_ALL(&) {
    last_error() = outer_error;
    driver_call_name = outer_call;
    is_in_host_function() = was_inside;
  };
  unlocked(function);
}

Status enter(const char* name, Needs needs, void (*body)(const void*, Context*),
             const void* closure) noexcept {
  const std::scoped_lock lock(mutex);
  if (driver_call_name != nullptr) name = driver_call_name;
  Status status = Status::kUnknown;
  try {
    Context* const context = needs == Needs::kNothing ? own_context() : &started_context();
    if (needs != Needs::kNothing && is_in_host_function())
      throw Refusal(Status::kNotPermitted, "a host function or a callback may not call CUDA");
    if (needs == Needs::kWorkingDevice && context->sticky_error())
      return failed(status_of(*context->sticky_error()));
    if (needs == Needs::kWorkingDevice && driver_call_name == nullptr) context_handles().use_any();
    body(closure, context);
    return Status::kSuccess;
  } catch (const device::Failure& failure) {
    status = status_of(failure.problem());
    tell(name, failure.what());
  } catch (const Refusal& refusal) {
    status = refusal.status();
    tell(name, refusal.what());
  } catch (const std::bad_alloc&) {
    status = Status::kMemoryAllocation;
    tell(name, "the host is out of memory");
  } catch (const std::exception& error) {
    tell(name, error.what());
  } catch (...) {
    tell(name, "a callback threw an exception");
  }
  return failed(status);
}

}  // namespace ppt::cuda

// The last error of each thread, and the words for errors.

#include <utility>

#include "drivers/cuda/call.hpp"
#include "drivers/cuda/wordings.hpp"

namespace ppt::cuda {
namespace {

const char* runtime_words(int status, const char* Wording::* part) {
  const Wording* const found = wording_of(status);
  return found != nullptr && found->runtime_name != nullptr ? found->*part
                                                            : "unrecognized error code";
}

Status driver_words(int status, const char* Wording::* part, const char** words) {
  if (words == nullptr) return Status::kInvalidValue;
  const Wording* const found = wording_of(status);
  *words = found != nullptr && found->driver_name != nullptr ? found->*part : nullptr;
  return *words != nullptr ? Status::kSuccess : Status::kInvalidValue;
}

}  // namespace

PPT_API const char* cudaGetErrorName(int status) {
  return runtime_words(status, &Wording::runtime_name);
}
PPT_API const char* cudaGetErrorString(int status) {
  return runtime_words(status, &Wording::meaning);
}

PPT_API Status cuGetErrorName(int status, const char** name) {
  return driver_words(status, &Wording::driver_name, name);
}
PPT_API Status cuGetErrorString(int status, const char** text) {
  return driver_words(status, &Wording::meaning, text);
}

/// ppt tells the user itself why a call failed, so the log that programs can listen to is empty.
PPT_API Status cudaLogsRegisterCallback(const void* callback, void* /*data*/, const void** handle) {
  if (callback == nullptr) return Status::kInvalidValue;
  if (handle != nullptr) *handle = callback;
  return Status::kSuccess;
}

PPT_API Status cudaLogsUnregisterCallback(const void* /*handle*/) { return Status::kSuccess; }

PPT_DRIVER_FORM(cuLogsRegisterCallback, cudaLogsRegisterCallback, 3)
PPT_DRIVER_FORM(cuLogsUnregisterCallback, cudaLogsUnregisterCallback, 1)

/// A sticky error comes back only with the next call that fails with it. The empty call advances
/// the program's clocks as any other does.
PPT_API Status cudaPeekAtLastError() {
  call<Needs::kNothing>([](const Context*) {});
  return last_error();
}

PPT_API Status cudaGetLastError() {
  cudaPeekAtLastError();
  return std::exchange(last_error(), Status::kSuccess);
}

}  // namespace ppt::cuda

#include "drivers/cudnn/call.hpp"

#include <algorithm>
#include <atomic>

#include "drivers/cuda/library.hpp"
#include "drivers/host_clock/control.hpp"

namespace ppt::cudnn {
namespace {

thread_local const char* current_call = "";

/// By their numbers in `cudnnDataType_t`.
constexpr std::pair<int, Type> kTypes[] = {
    {0, Type::kFloat}, {1, Type::kDouble}, {2, Type::kHalf}, {9, Type::kBfloat}};

Status enter(const std::function<void()>& body, const char* name, bool is_query) noexcept try {
  const host_clock::InsidePpt inside;
  host_clock::advance_by_a_call();
  current_call = name;
  try {
    body();
    return Status::kSuccess;
  } catch (const Refusal& refusal) {
    last_error() = refusal.what();
    // The device has given its own reason for what it refused.
    const bool is_told =
        refusal.status == Status::kExecutionFailed || refusal.status == Status::kNotInitialized;
    if (!is_told && (!is_query || refusal.status != Status::kNotSupported))
      cuda::pptWarn((std::string(name) + " failed: " + last_error()).c_str());
    return refusal.status;
  }
} catch (const std::exception&) {
  return Status::kInternalError;
}

}  // namespace

Status call(const std::function<void()>& body, const char* name) noexcept {
  return enter(body, name, false);
}

Status query(const std::function<void()>& body, const char* name) noexcept {
  return enter(body, name, true);
}

std::string& last_error() {
  // It is never destroyed, since a program may call cuDNN from its last destructor.
  thread_local auto& reason = *new std::string;
  return reason;
}

std::uintptr_t new_handle_number() {
  static constinit std::atomic<std::uintptr_t> last = 0x100;
  return ++last;
}

void Context::submit(const LibraryWork& work) const {
  if (cuda::pptSubmit(current_call, stream, work) != cuda::Status::kSuccess)
    throw Refusal(Status::kExecutionFailed, "the device refused the work");
}

const Gpu& gpu() {
  static const Gpu& seen = *[] {
    auto copy = std::make_unique<Gpu>();
    if (cuda::pptGpu(current_call, *copy) != cuda::Status::kSuccess)
      throw Refusal(Status::kNotInitialized, "the device did not start");
    return copy.release();
  }();
  return seen;
}

Type type_of(int data_type) {
  const auto* const found = std::ranges::find(kTypes, data_type, &std::pair<int, Type>::first);
  require_support(found != std::end(kTypes),
                  "ppt's cuDNN has float, double, half and bfloat16, but not the data type " +
                      std::to_string(data_type));
  return found->second;
}

int data_type_of(Type type) {
  return std::ranges::find(kTypes, type, &std::pair<int, Type>::second)->first;
}

Tensor placed(Tensor tensor, const void* data) {
  require(!tensor.sizes.empty(), "a tensor's descriptor is not set");
  require(data != nullptr, "the pointer to a tensor's data is null");
  tensor.data = static_cast<std::byte*>(const_cast<void*>(data));
  return tensor;
}

}  // namespace ppt::cudnn

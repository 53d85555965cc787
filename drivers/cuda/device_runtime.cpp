// The stand-in for the calls that kernels make, as cuda_device_runtime_api.h declares them.

#include "drivers/cuda/device_runtime.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "core/hardware/occupancy.hpp"
#include "core/support/text.hpp"
#include "device/child_work.hpp"
#include "drivers/cuda/export.hpp"
#include "drivers/cuda/properties.hpp"
#include "drivers/cuda/status.hpp"
#include "emulator/launch_shape.hpp"
#include "emulator/operations/device_runtime.hpp"

namespace ppt::cuda {

PPT_API const char* cudaGetErrorName(int status);
PPT_API const char* cudaGetErrorString(int status);

namespace {

using device::ChildWork;
using device::Limit;
using emulator::RuntimeFunction;
using Call = emulator::DriverCall;
using Buffer = emulator::DeviceMemory::Allocation;

constexpr Bytes kLargestParameters{4096};  // CUDA programming guide, "Parameter Buffer Layout"

/// Serves one run of one grid.
class GridRuntime final : public emulator::DeviceRuntime {
 public:
  GridRuntime(device::Context& context, device::Module& module, const emulator::Kernel& kernel,
              ChildWork& work)
      : context_(context), module_(module), kernel_(kernel), work_(work) {}
  GridRuntime(const GridRuntime&) = delete;
  GridRuntime& operator=(const GridRuntime&) = delete;
  ~GridRuntime() override {
    for (const Address address : allocated_) context_.memory.device().release(address);
  }

  std::uint64_t serve(RuntimeFunction function, const Call& call, bool per_thread) override {
    per_thread_ = per_thread;
    try {
      return answer(function, call);
    } catch (const device::Failure& failure) {
      return failed(function, call, status_of(failure.problem()), failure.what());
    } catch (const Refusal& refusal) {
      return failed(function, call, refusal.status(), refusal.what());
    }
  }

 private:
  /// A launch whose parameters are being written. Only `<<<...>>>` gives its shape in advance.
  struct Pending {
    Buffer buffer;
    std::uint64_t kernel = 0;
    device::LaunchRequest request;
  };

  std::uint64_t failed(RuntimeFunction function, const Call& call, Status status,
                       const std::string& reason) {
    last_errors_[call.thread()] = status;
    if (!reason.empty()) {
      context_.warn(fmt::format("{} got {} from the device runtime: {}", demangled(kernel_.name),
                                cudaGetErrorName(static_cast<int>(status)), reason));
    }
    const bool gives_pointer = function == RuntimeFunction::kGetParameterBuffer ||
                               function == RuntimeFunction::kGetParameterBufferV2;
    return gives_pointer ? 0 : static_cast<std::uint64_t>(status);
  }

  /// The functions that return something else than success.
  std::uint64_t answer(RuntimeFunction function, const Call& call) {
    switch (function) {
      using enum RuntimeFunction;
      case kGetParameterBuffer: return open_launch({call.argument(1)}, 0, {});
      case kGetParameterBufferV2:
        return open_launch({kernel_at(call.argument(0)).kernel->parameter_bytes}, call.argument(0),
                           request_at(call, 1));
      case kGetLastError:
      case kPeekAtLastError: {
        const auto found = last_errors_.find(call.thread());
        if (found == last_errors_.end()) return 0;
        const auto status = static_cast<std::uint64_t>(found->second);
        if (function == kGetLastError) last_errors_.erase(found);
        return status;
      }
      case kGetErrorName: return on_device(cudaGetErrorName(static_cast<int>(call.word(0))));
      case kGetErrorString: return on_device(cudaGetErrorString(static_cast<int>(call.word(0))));
      default: act(function, call); return 0;
    }
  }

  void act(RuntimeFunction function, const Call& call) {
    switch (function) {
      using enum RuntimeFunction;
      case kLaunchDeviceV2: return launch(take_pending(call.argument(0)), stream_at(call, 1));
      case kLaunchDevice: {
        const Buffer buffer =
            call.argument(1) == 0 ? Buffer{} : take_pending(call.argument(1)).buffer;
        return launch({buffer, call.argument(0), request_at(call, 2)}, stream_at(call, 9));
      }
      case kStreamCreateWithFlags:
        if (call.word(1) != 1)
          throw Refusal(Status::kInvalidValue, "a kernel's streams need cudaStreamNonBlocking");
        return give(call, work_.create_stream());
      case kStreamDestroy: return work_.destroy_stream(call.argument(0));
      case kStreamWaitEvent: return work_.wait(stream_at(call, 0), call.argument(1));
      case kEventCreateWithFlags:
        if ((call.word(1) & 2U) == 0)
          throw Refusal(Status::kInvalidValue, "a kernel's events need cudaEventDisableTiming");
        return give(call, work_.create_event());
      case kEventRecord: return work_.record(call.argument(0), stream_at(call, 1));
      case kEventDestroy: return work_.destroy_event(call.argument(0));
      case kMemcpyAsync:
        return copy(call, {rows_at(call, 0, 2), rows_at(call, 1, 2), {call.argument(2), 1, 1}}, 3);
      case kMemcpy2DAsync:
        return copy(call, {rows_at(call, 0, 1), rows_at(call, 2, 3), box_at(call, 4)}, 6);
      case kMemsetAsync:
        return fill(call, {rows_at(call, 0, 2), {}, {call.argument(2), 1, 1}}, call.word(1), 3);
      case kMemset2DAsync:
        return fill(call, {rows_at(call, 0, 1), {}, box_at(call, 3)}, call.word(2), 5);
      case kMalloc: {
        const std::uint64_t address = call.allocate_on_heap({call.argument(1)});
        give(call, address);
        return require(address != 0 || call.argument(1) == 0, Status::kMemoryAllocation);
      }
      case kFree: return require(call.free_on_heap(call.argument(0)));
      default: return describe_device(function, call);
    }
  }

  void describe_device(RuntimeFunction function, const Call& call) {
    switch (function) {
      using enum RuntimeFunction;
      case kGetDevice: return give(call, 0);
      case kGetDeviceCount: return give(call, 1);
      case kDeviceGetCacheConfig: return give(call, context_.settings.cache_config);
      case kDeviceGetLimit: {
        const Limit limit{call.word(1)};
        require(device::Limits::exists(limit, context_.gpu()), Status::kUnsupportedLimit);
        return give(call, context_.settings.limits[limit]);
      }
      case kDeviceGetAttribute: {
        require(call.word(2) == 0, Status::kInvalidDevice);
        const auto value = attribute_of(context_.gpu(), static_cast<int>(call.word(1)));
        require(value.has_value());
        return give(call, *value);
      }
      default: return give(call, blocks_per_sm(call));
    }
  }

  /// Writes a result where the first argument points.
  template <class Value>
  static void give(const Call& call, Value value) {
    require(call.argument(0) != 0);
    call.write(call.argument(0), value);
  }

  [[nodiscard]] ChildWork::Stream stream_at(const Call& call, std::size_t index) const {
    const std::uint64_t handle = call.argument(index);
    return {handle == 0 && per_thread_ ? ChildWork::Stream::kPerThread : handle, call.block(),
            call.thread()};
  }

  static device::LaunchRequest request_at(const Call& call, std::size_t first) {
    device::LaunchRequest request;
    request.grid = call.shape(first);
    request.block = call.shape(first + 3);
    request.dynamic_shared = {call.word(first + 6)};
    return request;
  }

  static device::Rows rows_at(const Call& call, std::size_t pointer, std::size_t pitch) {
    return {device::pointer_to(Address{call.argument(pointer)}), call.argument(pitch), 0};
  }

  static device::Extent box_at(const Call& call, std::size_t width) {
    return {call.argument(width), call.argument(width + 1), 1};
  }

  const device::Function& kernel_at(std::uint64_t address) {
    const auto found = kernel_.launchable.find(address);
    if (found == kernel_.launchable.end())
      throw Refusal(Status::kInvalidDeviceFunction, "the function is no kernel of its module");
    return module_.function(found->second);
  }

  /// Memory that lasts until the grid has run.
  Buffer allocate(Bytes size) {
    const auto buffer = context_.memory.device().allocate(std::max(size, Bytes{1}),
                                                          emulator::DeviceMemory::Kind::kInternal);
    require(buffer.has_value(), Status::kMemoryAllocation);
    allocated_.push_back(buffer->begin);
    return *buffer;
  }

  std::uint64_t on_device(const char* text) {
    if (const auto known = texts_.find(text); known != texts_.end()) return known->second;
    const Buffer buffer = allocate({std::strlen(text) + 1});
    std::memcpy(buffer.host, text, buffer.size.value);
    return texts_[text] = raw(buffer.begin);
  }

  std::uint64_t open_launch(Bytes parameters, std::uint64_t kernel,
                            const device::LaunchRequest& request) {
    require(parameters <= kLargestParameters);
    const Buffer buffer = allocate(parameters);
    pending_[raw(buffer.begin)] = {buffer, kernel, request};
    return raw(buffer.begin);
  }

  Pending take_pending(std::uint64_t buffer) {
    const auto found = pending_.extract(buffer);
    if (!found)
      throw Refusal(Status::kInvalidValue, "the parameters are in no buffer that is still unused");
    return found.mapped();
  }

  void launch(Pending pending, ChildWork::Stream stream) {
    auto& [buffer, address, request] = pending;
    const device::Function& function = kernel_at(address);
    if (request.grid.volume() == 0 || request.block.volume() == 0)
      throw Refusal(Status::kInvalidConfiguration, "a grid or a block is empty");
    check_pending_launches();
    if (function.preferred_carveout >= 0) request.carveout = function.preferred_carveout;
    std::vector<const void*> arguments;
    arguments.reserve(function.kernel->parameters.size());
    for (const auto& [offset, size] : function.kernel->parameters)
      arguments.push_back(offset + size <= buffer.size.value ? buffer.host + offset : nullptr);
    device::KernelLaunch child = context_.prepare(function, request, arguments.data());
    work_.submit(stream, with_device_runtime(std::move(child), context_, function));
  }

  /// On a card, children end while their parent still launches others. So only a launch's own
  /// ancestors are sure to be pending.
  void check_pending_launches() {
    const std::size_t most = context_.settings.limits[Limit::kPendingLaunches];
    if (work_.depth() >= most) {
      throw Refusal(Status::kLaunchPendingCountExceeded,
                    fmt::format("launches nest more than {} deep", most));
    }
    if (work_.size() != most) return;
    context_.warn(fmt::format(
        "{} launches more than {} kernels. All run here, but a card refuses a launch while so many "
        "are pending, unless the program raises cudaLimitDevRuntimePendingLaunchCount",
        demangled(kernel_.name), most));
  }

  /// The stream is the argument after the kind.
  void copy(const Call& call, device::Copy copy, std::size_t kind) {
    constexpr std::uint32_t kDeviceToDevice = 3;
    constexpr std::uint32_t kInferred = 4;
    require(call.word(kind) == kDeviceToDevice || call.word(kind) == kInferred,
            Status::kInvalidMemcpyDirection);
    copy.from_device = true;
    submit(copy, stream_at(call, kind + 1));
  }

  void fill(const Call& call, device::Copy copy, std::uint32_t value, std::size_t stream) {
    copy.value = static_cast<std::uint8_t>(value);
    submit(copy, stream_at(call, stream));
  }

  void submit(const device::Copy& copy, ChildWork::Stream stream) {
    if (copy.empty()) return;
    check(copy, context_.memory);
    work_.submit(stream, copy);
  }

  unsigned blocks_per_sm(const Call& call) {
    const device::Function& function = kernel_at(call.argument(1));
    require(static_cast<int>(call.word(2)) > 0);
    device::LaunchRequest request;
    request.block = {call.word(2)};
    request.dynamic_shared = {call.argument(3)};
    if (request.dynamic_shared > function.most_dynamic_shared(context_.gpu())) return 0;
    const LaunchShape shape = shape_of(*function.kernel, unchecked_launch(function, request));
    return occupancy_of(shape, context_.gpu()).blocks_per_sm;
  }

  device::Context& context_;
  device::Module& module_;
  const emulator::Kernel& kernel_;
  ChildWork& work_;
  bool per_thread_ = false;                      // of the present call
  std::map<std::uint64_t, Status> last_errors_;  // by thread, where it is no success
  std::map<std::uint64_t, Pending> pending_;     // by the address of the buffer
  std::map<std::string, std::uint64_t> texts_;   // their addresses on the device
  std::vector<Address> allocated_;
};

}  // namespace

device::KernelLaunch with_device_runtime(device::KernelLaunch launch, device::Context& context,
                                         const device::Function& function) {
  if (function.kernel->launchable.empty()) return launch;
  launch.make_runtime = [&context, module = function.module,
                         kernel = function.kernel](ChildWork& work) {
    return std::make_shared<GridRuntime>(context, *module, *kernel, work);
  };
  return launch;
}

}  // namespace ppt::cuda

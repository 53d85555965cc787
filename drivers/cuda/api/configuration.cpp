#include "drivers/cuda/api/configuration.hpp"

#include "core/hardware/architecture.hpp"
#include "drivers/cuda/api/stream_attributes.hpp"
#include "drivers/cuda/device_runtime.hpp"

namespace ppt::cuda {

namespace {

bool is_empty(emulator::Dim3 size) { return size.x == 0 || size.y == 0 || size.z == 0; }

std::span<const LaunchAttribute> attributes_of(const Configuration& configuration) {
  require(configuration.attribute_count == 0 || configuration.attributes != nullptr);
  return {configuration.attributes, configuration.attribute_count};
}

/// A kernel's carve-out overrides its `cudaFuncCache`, which overrides the device's.
std::optional<unsigned> preferred_carveout(Context& context, const void* host) {
  if (const int own = registry().function(host, context).preferred_carveout; own >= 0) return own;
  // No preference, shared memory, L1, and equal parts, as cuda_occupancy.h has them.
  constexpr std::array<std::optional<unsigned>, 4> kByCacheConfig{std::nullopt, 100, 0, 50};
  const int config = context.settings.kernels_cache_configs[host];
  return kByCacheConfig.at(
      static_cast<std::size_t>(config != 0 ? config : context.settings.cache_config));
}

/// Where each parameter lies in the buffer that `extra` names.
std::vector<const void*> pointers_into(void* const* extra, const emulator::Kernel& kernel) {
  enum Key : std::uintptr_t { kEnd, kBuffer, kSize };  // CU_LAUNCH_PARAM_...
  const char* buffer = nullptr;
  std::size_t size = 0;
  for (; reinterpret_cast<std::uintptr_t>(extra[0]) != kEnd; extra += 2) {
    const auto key = reinterpret_cast<std::uintptr_t>(extra[0]);
    if (key == kBuffer) buffer = static_cast<const char*>(extra[1]);
    if (key == kSize) size = pointee(static_cast<const std::size_t*>(extra[1]));
  }
  std::vector<const void*> pointers;
  for (const auto& parameter : kernel.parameters) {
    const bool is_there = buffer != nullptr && parameter.offset + parameter.size <= size;
    pointers.push_back(is_there ? buffer + parameter.offset : nullptr);
  }
  return pointers;
}

}  // namespace

device::LaunchRequest request_of(Context& context, const void* host,
                                 const Configuration& configuration) {
  constexpr unsigned kDefaultCarveout = UINT32_MAX;  // cudaSharedmemCarveoutDefault
  device::LaunchRequest request;
  request.grid = configuration.grid;
  request.block = configuration.block;
  request.dynamic_shared = {configuration.dynamic_shared};
  request.carveout = preferred_carveout(context, host);
  for (const auto& [id, value] : attributes_of(configuration)) {
    if (id == LaunchAttribute::kWindow) request.l2_window = l2_window_at(value, context.gpu());
    if (id == LaunchAttribute::kCooperative) request.cooperative = value[0] != 0;
    if (id == LaunchAttribute::kClusterShape) request.cluster = {value[0], value[1], value[2]};
    if (id == LaunchAttribute::kProgrammatic)
      request.is_programmatic =
          value[0] != 0 && Architecture(context.gpu().sm_version).has_clusters;
    if (id == LaunchAttribute::kPriority) request.priority = static_cast<int>(value[0]);
    if (id == LaunchAttribute::kCarveout && value[0] != kDefaultCarveout) {
      if (value[0] > 100)
        throw device::Failure(device::Problem::kInvalidValue,
                              "its carve-out is no percentage from 0 to 100");
      request.carveout = value[0];
    }
    if (id == LaunchAttribute::kProgrammaticEvent || id == LaunchAttribute::kEndEvent) {
      throw device::Failure(device::Problem::kNotSupported,
                            "ppt records no events as launch attributes");
    }
  }
  return request;
}

device::KernelLaunch prepare_launch(Context& context, const void* host,
                                    const Configuration& configuration, Arguments arguments,
                                    bool cooperative) try {
  // Programs with nothing to do often launch this, and ignore the error. No kernel has failed.
  if (is_empty(configuration.grid) || is_empty(configuration.block))
    throw Refusal(Status::kInvalidConfiguration, "a grid or a block is empty");
  device::LaunchRequest request = request_of(context, host, configuration);
  request.cooperative |= cooperative;
  const device::Function& function = registry().function(host, context);
  if (arguments.extra != nullptr && arguments.pointers != nullptr)
    throw device::Failure(device::Problem::kInvalidValue, "its arguments are given in two ways");
  device::KernelLaunch launch =
      arguments.extra == nullptr
          ? context.prepare(function, request, arguments.pointers)
          : context.prepare(function, request,
                            pointers_into(arguments.extra, *function.kernel).data());
  launch.handle = host;
  return with_device_runtime(std::move(launch), context, function);
} catch (const device::Failure& failure) {
  const std::string* const name = registry().name_of(host);
  context.device.refuse(name == nullptr ? "a function" : *name, failure.what());
  throw device::Failure(failure.problem());
}

}  // namespace ppt::cuda

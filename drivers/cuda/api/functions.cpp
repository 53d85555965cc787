// A kernel's name, parameters and attributes. Its function on the host, its `CUfunction` and its
// `CUkernel` are one handle.

#include "drivers/cuda/api/occupancy.hpp"

namespace ppt::cuda {

using device::Function;

namespace {

using emulator::ClusterRules;
using emulator::Dim3;

/// `cudaFuncAttributes`.
struct FunctionAttributes {
  std::size_t shared = 0;
  std::size_t constant = 0;
  std::size_t local = 0;
  unsigned most_threads = 0;
  unsigned registers = 0;
  unsigned ptx_version = 0;
  unsigned sm_version = 0;
  int caches_in_l1 = 0;
  unsigned most_dynamic_shared = 0;
  int preferred_carveout = 0;
  int needs_clusters = 0;
  Dim3 cluster;
  int cluster_policy = 0;
  int allows_non_portable_clusters = 0;
  int reserved[16]{};
};

/// `cudaFuncAttribute`, and those of `CUfunction_attribute` that can be set.
enum class FunctionSetting : int {
  kDynamicShared = 8,
  kCarveout = 9,
  kClusterWidth = 11,
  kClusterHeight = 12,
  kClusterDepth = 13,
  kNonPortableClusters = 14,
  kClusterPolicy = 15,
};

void set_attribute(Function& function, FunctionSetting setting, int value, const Gpu& gpu) {
  const auto up_to = [&](std::int64_t most) {
    require(value >= 0 && value <= most);
    return static_cast<unsigned>(value);
  };
  const ClusterRules& compiled = function.kernel->clusters;
  const auto cluster_side = [&] {
    if (compiled.shape != ClusterRules::kAnyShape)
      throw Refusal(Status::kInvalidValue,
                    "the kernel's cluster size was set when it was compiled");
    return up_to(INT32_MAX);
  };
  ClusterRules& clusters = function.clusters;
  switch (setting) {
    using enum FunctionSetting;
    case kDynamicShared:
      require(function.static_shared + Bytes{up_to(INT32_MAX)} <= gpu.shared.per_block);
      function.opted_dynamic_shared = Bytes{up_to(INT32_MAX)};
      break;
    case kCarveout:
      require(value >= -1 && value <= 100);
      function.preferred_carveout = value;
      break;
    case kClusterWidth: clusters.shape.x = cluster_side(); break;
    case kClusterHeight: clusters.shape.y = cluster_side(); break;
    case kClusterDepth: clusters.shape.z = cluster_side(); break;
    case kNonPortableClusters: clusters.non_portable = up_to(1) == 1; break;
    case kClusterPolicy: function.cluster_policy = static_cast<int>(up_to(2)); break;
    // Triton tries an attribute of a later CUDA, and does without it. That deserves no warning.
    default: throw Refusal(Status::kInvalidValue);
  }
}

/// In the order of `CUfunction_attribute`.
std::array<std::int64_t, 16> listed(const FunctionAttributes& of) {
  const auto size = [](std::size_t bytes) { return static_cast<std::int64_t>(bytes); };
  return {of.most_threads,       size(of.shared),   size(of.constant),
          size(of.local),        of.registers,      of.ptx_version,
          of.sm_version,         of.caches_in_l1,   of.most_dynamic_shared,
          of.preferred_carveout, of.needs_clusters, of.cluster.x,
          of.cluster.y,          of.cluster.z,      of.allows_non_portable_clusters,
          of.cluster_policy};
}

}  // namespace

PPT_API Status cudaFuncGetAttributes(FunctionAttributes* attributes, const void* host) {
  return call([&](Context& context) {
    const Function& function = registry().function(host, context);
    const Bytes dynamic = function.most_dynamic_shared(context.gpu());
    pointee(attributes) = {.shared = function.static_shared.value,
                           .constant = function.constant.value,
                           .local = function.local.value,
                           .most_threads = most_threads(context, host),
                           .registers = function.registers,
                           .ptx_version = function.ptx_version,
                           .sm_version = function.sm_version,
                           .caches_in_l1 = 0,
                           .most_dynamic_shared = static_cast<unsigned>(dynamic.value),
                           .preferred_carveout = function.preferred_carveout,
                           .needs_clusters = function.clusters.required ? 1 : 0,
                           .cluster = function.clusters.shape,
                           .cluster_policy = function.cluster_policy,
                           .allows_non_portable_clusters = function.clusters.non_portable ? 1 : 0,
                           .reserved = {}};
  });
}

PPT_API Status cudaFuncSetAttribute(const void* host, FunctionSetting setting, int value) {
  return call([&](Context& context) {
    set_attribute(registry().function(host, context), setting, value, context.gpu());
  });
}

PPT_API Status cudaFuncSetCacheConfig(const void* host, int config) {
  return call([&](Context& context) {
    registry().known_name_of(host);
    require(config >= 0 && config <= 3);
    context.settings.kernels_cache_configs[host] = config;
  });
}

// Banks have been four bytes wide since Maxwell, whatever a program asks for.
PPT_API Status cudaFuncSetSharedMemConfig(const void* host, int config) {
  return call([&](Context&) {
    registry().known_name_of(host);
    require(config >= 0 && config <= 2);
  });
}

PPT_API Status cudaFuncGetName(const char** name, const void* host) {
  return call([&](Context&) { pointee(name) = registry().known_name_of(host).c_str(); });
}

PPT_API Status cudaFuncGetParamInfo(const void* host, std::size_t index, std::size_t* offset,
                                    std::size_t* size) {
  return call([&](Context& context) {
    const auto& parameters = registry().function(host, context).kernel->parameters;
    require(index < parameters.size());
    pointee(offset) = parameters[index].offset;
    if (size != nullptr) *size = parameters[index].size;
  });
}

PPT_API Status cudaFuncGetParamCount(const void* host, std::size_t* count) {
  return call([&](Context& context) {
    pointee(count) = registry().function(host, context).kernel->parameters.size();
  });
}

PPT_API Status cudaKernelSetAttributeForDevice(const void* kernel, FunctionSetting setting,
                                               int value, int device) {
  return call([&](Context& context) {
    require_device(device);
    set_attribute(registry().function(kernel, context), setting, value, context.gpu());
  });
}

PPT_API Status cuFuncGetAttribute(int* value, unsigned attribute, const void* function) {
  const DriverCall scope(__func__);
  FunctionAttributes attributes;
  if (const Status status = cudaFuncGetAttributes(&attributes, function);
      status != Status::kSuccess)
    return status;
  return call([&](Context&) {
    const auto values = listed(attributes);
    require(attribute < values.size());
    pointee(value) = static_cast<int>(values.at(attribute));
  });
}

PPT_API Status cuKernelGetAttribute(int* value, unsigned attribute, const void* kernel,
                                    int device) {
  return device == 0 ? cuFuncGetAttribute(value, attribute, kernel) : Status::kInvalidDevice;
}

PPT_API Status cuKernelSetAttribute(FunctionSetting setting, int value, const void* kernel,
                                    int device) {
  const DriverCall scope(__func__);
  return cudaKernelSetAttributeForDevice(kernel, setting, value, device);
}

PPT_API Status cuKernelSetCacheConfig(const void* kernel, int config, int device) {
  const DriverCall scope(__func__);
  return device == 0 ? cudaFuncSetCacheConfig(kernel, config) : Status::kInvalidDevice;
}

PPT_API Status cuFuncLoad(const void* function) {
  return driver_call([&](Context& context) { registry().function(function, context); });
}

/// Loading takes no predicted time, so a program gains nothing by telling the two states apart.
PPT_API Status cuFuncIsLoaded(int* is_loaded, const void* function) {
  return driver_call([&](Context&) {
    registry().known_name_of(function);
    pointee(is_loaded) = 1;
  });
}

PPT_DRIVER_FORM(cuFuncSetAttribute, cudaFuncSetAttribute, 3)
PPT_DRIVER_FORM(cuFuncSetCacheConfig, cudaFuncSetCacheConfig, 2)
PPT_DRIVER_FORM(cuFuncSetSharedMemConfig, cudaFuncSetSharedMemConfig, 2)
PPT_DRIVER_FORM(cuFuncGetName, cudaFuncGetName, 2)
PPT_DRIVER_FORM(cuKernelGetName, cudaFuncGetName, 2)
PPT_DRIVER_FORM(cuFuncGetParamInfo, cudaFuncGetParamInfo, 4)
PPT_DRIVER_FORM(cuKernelGetParamInfo, cudaFuncGetParamInfo, 4)
PPT_DRIVER_FORM(cuFuncGetParamCount, cudaFuncGetParamCount, 2)
PPT_DRIVER_FORM(cuKernelGetParamCount, cudaFuncGetParamCount, 2)

}  // namespace ppt::cuda

// The nodes of graphs that launch kernels.

#include <algorithm>
#include <cstring>

#include "drivers/cuda/api/configuration.hpp"
#include "drivers/cuda/api/graph_nodes.hpp"

namespace ppt::cuda {

using device::KernelLaunch;

/// `cudaKernelNodeParams`.
struct KernelParameters {
  const void* function;
  emulator::Dim3 grid;
  emulator::Dim3 block;
  unsigned dynamic_shared;
  Arguments arguments;
};

/// `CUDA_KERNEL_NODE_PARAMS`.
struct DriverKernelParameters {
  KernelParameters common;
  const void* kernel = nullptr;  ///< a `CUkernel`, which counts if there is no function
  const void* context = nullptr;
};

namespace {

using Attributes = std::vector<LaunchAttribute>;
using AttributeValue = decltype(LaunchAttribute::value);

/// The description of a kernel's node.
struct KernelDetails {
  Attributes attributes;
  std::vector<void*> pointers;  ///< to its arguments, as the program last asked for them
};

/// Those of a captured launch are read from the launch itself.
Attributes attributes_of(const NodeWork& work) {
  if (const auto* const details = std::any_cast<KernelDetails>(&work.description))
    return details->attributes;
  const auto* const kernel = work.as<KernelLaunch>();
  if (kernel == nullptr) return {};
  const emulator::Launch& launch = kernel->launch;
  Attributes found{
      {LaunchAttribute::kCooperative, {launch.cooperative ? 1U : 0U}},
      {LaunchAttribute::kPriority, {static_cast<unsigned>(kernel->priority.value_or(0))}}};
  if (const std::optional<emulator::Dim3>& shape = launch.cluster)
    found.push_back({LaunchAttribute::kClusterShape, {shape->x, shape->y, shape->z}});
  if (launch.carveout) found.push_back({LaunchAttribute::kCarveout, {*launch.carveout}});
  if (const std::optional<L2Window>& window = launch.l2_policy.window) {
    found.push_back({LaunchAttribute::kWindow, {}});
    std::memcpy(found.back().value, &*window, sizeof *window);
  }
  return found;
}

NodeWork prepared(Context& context, const KernelParameters& parameters, Attributes attributes) {
  const auto& [function, grid, block, dynamic_shared, arguments] = parameters;
  const Configuration configuration{
      grid, block, dynamic_shared, {}, attributes.data(), static_cast<unsigned>(attributes.size())};
  // Unlike a launch in CUDA 12, a node has no error of its own for a bad grid or block.
  require(grid.volume() > 0 && block.volume() > 0);
  try {
    KernelLaunch launch = prepare_launch(context, function, configuration, arguments);
    return {std::move(launch), KernelDetails{std::move(attributes), {}}};
  } catch (const device::Failure& failure) {
    require(failure.problem() != device::Problem::kInvalidConfiguration);
    throw;
  }
}

/// Its arguments stay the node's own, and are valid until the node changes.
KernelParameters kernel_parameters_of(Context& context, NodeHandle node) {
  operation_of<KernelLaunch>(context, node, NodeKind::kKernel);
  NodeWork& work = context.graphs.node(node).work;
  if (!work.description.has_value()) work.description = KernelDetails{attributes_of(work), {}};
  std::vector<void*>& pointers = std::any_cast<KernelDetails&>(work.description).pointers;
  auto& kernel = std::get<KernelLaunch>(std::get<device::Operation>(work.action));
  emulator::Launch& launch = kernel.launch;
  pointers.clear();
  for (const auto& parameter : kernel.kernel->parameters)
    pointers.push_back(launch.parameters.data() + parameter.offset);
  return {kernel.handle,
          launch.grid,
          launch.block,
          static_cast<unsigned>(launch.dynamic_shared.value),
          {pointers.data(), nullptr}};
}

void set_attributes(Context& context, NodeHandle node, Attributes attributes) {
  const KernelParameters parameters = kernel_parameters_of(context, node);
  context.graphs.set_work(node, prepared(context, parameters, std::move(attributes)));
}

}  // namespace

NodeWork kernel_work(const Site& site, const KernelParameters* parameters) {
  return prepared(site.context, pointee(parameters),
                  site.old == nullptr ? Attributes{} : attributes_of(*site.old));
}

NodeWork driver_kernel_work(const Site& site, const DriverKernelParameters* parameters) {
  KernelParameters common = pointee(parameters).common;
  if (common.function == nullptr) common.function = parameters->kernel;
  return kernel_work(site, &common);
}

PPT_NODE_CALLS(cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams,
               cudaGraphExecKernelNodeSetParams, kernel_work)
PPT_NODE_CALLS(cuGraphAddKernelNode_v2, cuGraphKernelNodeSetParams_v2,
               cuGraphExecKernelNodeSetParams_v2, driver_kernel_work)

PPT_API Status cudaGraphKernelNodeGetParams(NodeHandle node, KernelParameters* parameters) {
  return call([&](Context& context) { pointee(parameters) = kernel_parameters_of(context, node); });
}

PPT_API Status cuGraphKernelNodeGetParams_v2(NodeHandle node, DriverKernelParameters* parameters) {
  return driver_call([&](Context& context) {
    pointee(parameters) = {kernel_parameters_of(context, node), nullptr, nullptr};
  });
}

/// One that was never set is all zeros.
PPT_API Status cudaGraphKernelNodeGetAttribute(NodeHandle node, LaunchAttribute::Id id,
                                               AttributeValue* value) {
  return call([&](Context& context) {
    const Attributes attributes = attributes_of(work_of(context, node, NodeKind::kKernel));
    const auto found = std::ranges::find(attributes, id, &LaunchAttribute::id);
    const LaunchAttribute given = found == attributes.end() ? LaunchAttribute{id, {}} : *found;
    std::ranges::copy(given.value, pointee(value));
  });
}
PPT_DRIVER_FORM(cuGraphKernelNodeGetAttribute, cudaGraphKernelNodeGetAttribute, 3)

PPT_API Status cudaGraphKernelNodeSetAttribute(NodeHandle node, LaunchAttribute::Id id,
                                               const AttributeValue* value) {
  return call([&](Context& context) {
    Attributes attributes = attributes_of(work_of(context, node, NodeKind::kKernel));
    std::erase_if(attributes, [&](const LaunchAttribute& one) { return one.id == id; });
    attributes.push_back({id, {}});
    std::ranges::copy(pointee(value), attributes.back().value);
    set_attributes(context, node, std::move(attributes));
  });
}
PPT_DRIVER_FORM(cuGraphKernelNodeSetAttribute, cudaGraphKernelNodeSetAttribute, 3)

PPT_API Status cudaGraphKernelNodeCopyAttributes(NodeHandle to, NodeHandle from) {
  return call([&](Context& context) {
    set_attributes(context, to, attributes_of(work_of(context, from, NodeKind::kKernel)));
  });
}
PPT_DRIVER_FORM(cuGraphKernelNodeCopyAttributes, cudaGraphKernelNodeCopyAttributes, 2)

}  // namespace ppt::cuda

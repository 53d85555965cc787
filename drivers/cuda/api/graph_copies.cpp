// The nodes of graphs that copy and fill.

#include "drivers/cuda/api/copies.hpp"
#include "drivers/cuda/api/graph_nodes.hpp"

namespace ppt::cuda {

using device::Copy;
using device::Rows;
using std::size_t;

/// `cudaMemsetParams` and `CUDA_MEMSET_NODE_PARAMS`.
struct FillParameters {
  void* begin;
  size_t pitch;
  unsigned value;
  unsigned element_bytes;
  size_t width;  ///< in elements
  size_t height;
};

namespace {

NodeWork checked(const Site& site, const Copy& copy, std::any description = {}) {
  require(!copy.empty());
  check(copy, site.context.memory);
  return {copy, std::move(description)};
}

MakeWork line_work(void* to, const void* from, size_t size, CopyKind kind) {
  return [=](const Site& site) { return checked(site, line(to, from, size, kind)); };
}

MakeWork to_symbol_work(const void* symbol, const void* from, size_t size, size_t offset,
                        CopyKind kind) {
  return [=](const Site& site) {
    return checked(site, copy_to_symbol(site.context, symbol, from, size, offset, kind));
  };
}

MakeWork from_symbol_work(void* to, const void* symbol, size_t size, size_t offset, CopyKind kind) {
  return [=](const Site& site) {
    return checked(site, copy_from_symbol(site.context, to, symbol, size, offset, kind));
  };
}

device::PitchedPointer pointer_of(const Rows& rows, device::Extent box) {
  const bool has_slices = rows.slice_pitch > 0 && rows.pitch > 0;
  return {rows.row(0, 0), rows.pitch, box.width,
          has_slices ? rows.slice_pitch / rows.pitch : box.height};
}

BoxCopy runtime_form_of(const Copy& copy, const device::Memory&) {
  using enum CopyKind;
  const CopyKind from_device = copy.to_device ? kOnDevice : kToHost;
  const CopyKind from_anywhere = copy.to_device ? kToDevice : kDefault;
  return {{{}, {}, pointer_of(*copy.from, copy.box)},
          {{}, {}, pointer_of(copy.to, copy.box)},
          copy.box,
          copy.from_device ? from_device : from_anywhere};
}

DriverBoxCopy driver_form_of(const Copy& copy, const device::Memory& memory) {
  const auto end_of = [&](const Rows& rows) {
    const device::Memory::Allocation* const found = memory.find(rows.begin);
    const bool on_host = found == nullptr || device::is_on_host(found);
    DriverBoxEnd end;
    end.type = on_host ? MemoryType::kHost : MemoryType::kDevice;
    if (!copy.from_device && !copy.to_device) end.type = MemoryType::kUnified;  // cudaMemcpyDefault
    (end.type == MemoryType::kHost ? end.host : end.address) = rows.row(0, 0);
    end.pitch = rows.pitch;
    end.height = pointer_of(rows, copy.box).height;
    return end;
  };
  return {end_of(*copy.from), end_of(copy.to), copy.box};
}

/// As the program gave them, if it did so in this form.
template <class Form>
Form copy_parameters_of(Context& context, NodeHandle node,
                        Form (*form_of)(const Copy&, const device::Memory&)) {
  const Copy& copy = operation_of<Copy>(context, node, NodeKind::kCopy);
  const auto* const given = std::any_cast<Form>(&context.graphs.node(node).work.description);
  return given != nullptr ? *given : form_of(copy, context.memory);
}

}  // namespace

NodeWork copy_work(const Site& site, const BoxCopy* parameters) {
  const BoxCopy& given = pointee(parameters);
  return checked(site, box_copy(site.context, given), given);
}

NodeWork driver_copy_work(const Site& site, const DriverBoxCopy* parameters) {
  const DriverBoxCopy& given = pointee(parameters);
  return checked(site, box_copy(site.context, given), given);
}

NodeWork fill_work(const Site& site, const FillParameters* parameters) {
  const auto& [begin, pitch, value, element_bytes, width, height] = pointee(parameters);
  require(width > 0 && height > 0);
  return checked(site, element_fill(begin, pitch, value, element_bytes, width, height));
}

PPT_NODE_CALLS(cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams,
               cudaGraphExecMemcpyNodeSetParams, copy_work)
PPT_NODE_CALLS(cuGraphAddMemcpyNode, cuGraphMemcpyNodeSetParams, cuGraphExecMemcpyNodeSetParams,
               driver_copy_work)

PPT_API Status cudaGraphMemcpyNodeGetParams(NodeHandle node, BoxCopy* parameters) {
  return call([&](Context& context) {
    pointee(parameters) = copy_parameters_of(context, node, runtime_form_of);
  });
}

PPT_API Status cuGraphMemcpyNodeGetParams(NodeHandle node, DriverBoxCopy* parameters) {
  return driver_call([&](Context& context) {
    pointee(parameters) = copy_parameters_of(context, node, driver_form_of);
  });
}

PPT_API Status cudaGraphAddMemcpyNode1D(NodeHandle* node, GraphHandle graph,
                                        const NodeHandle* after, size_t count, void* to,
                                        const void* from, size_t size, CopyKind kind) {
  return add_node({node, graph, after, count}, line_work(to, from, size, kind));
}
PPT_API Status cudaGraphMemcpyNodeSetParams1D(NodeHandle node, void* to, const void* from,
                                              size_t size, CopyKind kind) {
  return set_node(node, line_work(to, from, size, kind));
}
PPT_API Status cudaGraphExecMemcpyNodeSetParams1D(ExecutableHandle executable, NodeHandle node,
                                                  void* to, const void* from, size_t size,
                                                  CopyKind kind) {
  return set_node(executable, node, line_work(to, from, size, kind));
}

PPT_API Status cudaGraphAddMemcpyNodeToSymbol(NodeHandle* node, GraphHandle graph,
                                              const NodeHandle* after, size_t count,
                                              const void* symbol, const void* from, size_t size,
                                              size_t offset, CopyKind kind) {
  return add_node({node, graph, after, count}, to_symbol_work(symbol, from, size, offset, kind));
}
PPT_API Status cudaGraphMemcpyNodeSetParamsToSymbol(NodeHandle node, const void* symbol,
                                                    const void* from, size_t size, size_t offset,
                                                    CopyKind kind) {
  return set_node(node, to_symbol_work(symbol, from, size, offset, kind));
}
PPT_API Status cudaGraphExecMemcpyNodeSetParamsToSymbol(ExecutableHandle executable,
                                                        NodeHandle node, const void* symbol,
                                                        const void* from, size_t size,
                                                        size_t offset, CopyKind kind) {
  return set_node(executable, node, to_symbol_work(symbol, from, size, offset, kind));
}

PPT_API Status cudaGraphAddMemcpyNodeFromSymbol(NodeHandle* node, GraphHandle graph,
                                                const NodeHandle* after, size_t count, void* to,
                                                const void* symbol, size_t size, size_t offset,
                                                CopyKind kind) {
  return add_node({node, graph, after, count}, from_symbol_work(to, symbol, size, offset, kind));
}
PPT_API Status cudaGraphMemcpyNodeSetParamsFromSymbol(NodeHandle node, void* to, const void* symbol,
                                                      size_t size, size_t offset, CopyKind kind) {
  return set_node(node, from_symbol_work(to, symbol, size, offset, kind));
}
PPT_API Status cudaGraphExecMemcpyNodeSetParamsFromSymbol(ExecutableHandle executable,
                                                          NodeHandle node, void* to,
                                                          const void* symbol, size_t size,
                                                          size_t offset, CopyKind kind) {
  return set_node(executable, node, from_symbol_work(to, symbol, size, offset, kind));
}

PPT_NODE_CALLS(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams,
               cudaGraphExecMemsetNodeSetParams, fill_work)
PPT_NODE_CALLS(cuGraphAddMemsetNode, cuGraphMemsetNodeSetParams, cuGraphExecMemsetNodeSetParams,
               fill_work)

PPT_API Status cudaGraphMemsetNodeGetParams(NodeHandle node, FillParameters* parameters) {
  return call([&](Context& context) {
    const Copy& fill = operation_of<Copy>(context, node, NodeKind::kFill);
    pointee(parameters) = {fill.to.row(0, 0),
                           fill.to.pitch,
                           fill.value,
                           fill.value_bytes,
                           fill.box.width / fill.value_bytes,
                           fill.box.height};
  });
}
PPT_DRIVER_FORM(cuGraphMemsetNodeGetParams, cudaGraphMemsetNodeGetParams, 2)

}  // namespace ppt::cuda

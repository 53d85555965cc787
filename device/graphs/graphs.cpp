#include "device/graphs/graphs.hpp"

#include <algorithm>

namespace ppt::device {
namespace {

void forbid_child(const EditableGraph& graph) {
  if (graph.parent != GraphHandle{})
    throw Failure(Problem::kInvalidValue, "the graph belongs to a node of another");
}

void forbid_capture(const EditableGraph& graph) {
  if (graph.is_being_captured)
    throw Failure(Problem::kIllegalState, "a stream is still capturing the graph");
}

}  // namespace

GraphHandle Graphs::create() {
  const GraphHandle handle = graphs_.add(std::make_shared<EditableGraph>());
  return at(handle).handle = handle;
}

GraphHandle Graphs::clone(const EditableGraph& original) {
  original.forbid_memory_nodes("be cloned");
  EditableGraph& made = at(create());
  made.user_objects = original.user_objects;
  std::map<NodeHandle, NodeHandle> clones;
  for (const auto& [handle, node] : original.nodes) clones[handle] = owners_.add(made.handle);
  for (const auto& [handle, node] : original.nodes) {
    GraphNode& own = made.nodes[clones[handle]] = node;
    own.original = handle;
    for (Dependency& earlier : own.after) earlier.node = clones[earlier.node];
    if (const EditableGraph* const child = node.work.child())
      own.work.action = embed(clone(*child), made.handle);
  }
  return made.handle;
}

void Graphs::destroy(GraphHandle handle) {
  forbid_child(at(handle));
  forbid_capture(at(handle));
  forget(handle);
}

ChildGraph Graphs::embed(GraphHandle child, GraphHandle parent) {
  forbid_child(at(child));
  forbid_capture(at(child));
  for (GraphHandle outer = parent; outer != GraphHandle{}; outer = at(outer).parent) {
    if (outer == child) throw Failure(Problem::kInvalidValue, "a graph cannot hold itself");
  }
  at(child).parent = parent;
  return {graphs_.at(child)};
}

NodeHandle Graphs::add_node(GraphHandle graph, std::vector<Dependency> after, NodeWork work) {
  at(graph).require_own(after);
  for (const Dependency& earlier : after) at(graph).require_fitting_edge(earlier, work);
  const NodeHandle handle = owners_.add(graph);
  at(graph).nodes[handle] = {std::move(work), std::move(after)};
  return handle;
}

void Graphs::set_work(NodeHandle handle, NodeWork work) {
  NodeWork& old = node(handle).work;
  require(old.kind() == work.kind());
  forget_child(old);
  old = std::move(work);
}

void Graphs::remove_node(NodeHandle handle) {
  EditableGraph& graph = owner_of(handle);
  forbid_capture(graph);
  graph.forbid_memory_nodes("lose nodes");
  forget_child(node(handle).work);
  graph.nodes.erase(handle);
  owners_.remove(handle);
  for (auto& [other, later] : graph.nodes)
    std::erase_if(later.after, [&](const Dependency& one) { return one.node == handle; });
}

ExecutableHandle Graphs::instantiate(GraphHandle handle, std::uint64_t flags) {
  const EditableGraph& graph = at(handle);
  if (node_in_cycle(graph)) throw Failure(Problem::kInvalidValue, "the graph has a cycle");
  const auto is_of_graph = [&](const auto& entry) {
    return entry.second->graph().handle == handle;
  };
  if (std::ranges::any_of(executables_.all(), is_of_graph))
    graph.forbid_memory_nodes("have two executable forms at once");
  return executables_.add(std::make_shared<Executable>(graph, flags));
}

void Graphs::clear() {
  executables_.all().clear();
  owners_.all().clear();
  graphs_.all().clear();
  memory.reset();
}

void Graphs::forget(GraphHandle handle) {
  for (const auto& [own, held] : at(handle).nodes) {
    forget_child(held.work);
    owners_.remove(own);
  }
  graphs_.remove(handle);
}

void Graphs::forget_child(const NodeWork& work) {
  if (const EditableGraph* const child = work.child()) forget(child->handle);
}

}  // namespace ppt::device

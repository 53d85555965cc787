#include "device/graphs/editable_graph.hpp"

#include <algorithm>
#include <set>

namespace ppt::device {

NodeKind NodeWork::kind() const {
  using enum NodeKind;
  if (child() != nullptr) return kChild;
  if (const auto* const step = std::get_if<MemoryStep>(&action))
    return step->allocates ? kAllocation : kFree;
  if (const Copy* const copy = as<Copy>()) return copy->from ? kCopy : kFill;
  if (as<HostFunction>() != nullptr) return kHost;
  if (as<EventWait>() != nullptr) return kEventWait;
  if (as<EventRecord>() != nullptr) return kEventRecord;
  return as<Join>() != nullptr ? kEmpty : kKernel;
}

EditableGraph* NodeWork::child() const {
  const auto* const found = std::get_if<ChildGraph>(&action);
  return found == nullptr ? nullptr : found->graph.get();
}

void EditableGraph::require_own(std::span<const Dependency> dependencies) const {
  std::set<NodeHandle> seen;
  for (const auto& [node, data] : dependencies) {
    if (!nodes.contains(node))
      throw Failure(Problem::kInvalidValue, "a dependency is no node of this graph");
    if (!seen.insert(node).second)
      throw Failure(Problem::kInvalidValue, "a dependency is named twice");
  }
}

void EditableGraph::require_fitting_edge(const Dependency& from, const NodeWork& to) const {
  if (!is_programmatic(from.data)) return;
  if (nodes.at(from.node).work.kind() != NodeKind::kKernel || to.kind() != NodeKind::kKernel)
    throw Failure(Problem::kInvalidValue, "a programmatic edge must join two kernels");
}

void EditableGraph::add_edge(const Dependency& from, NodeHandle to) {
  require(nodes.contains(from.node) && nodes.contains(to) && from.node != to);
  require_fitting_edge(from, nodes.at(to).work);
  std::vector<Dependency>& after = nodes.at(to).after;
  if (std::ranges::count(after, from.node, &Dependency::node) > 0)
    throw Failure(Problem::kInvalidValue, "the graph has this edge already");
  after.push_back(from);
}

void EditableGraph::remove_edge(const Dependency& from, NodeHandle to) {
  forbid_memory_nodes("lose edges");
  require(nodes.contains(to) && std::erase(nodes.at(to).after, from) == 1);
}

bool EditableGraph::has_memory_nodes() const {
  return std::ranges::any_of(nodes, [](const auto& entry) {
    const NodeWork& work = entry.second.work;
    return std::holds_alternative<MemoryStep>(work.action) ||
           (work.child() != nullptr && work.child()->has_memory_nodes());
  });
}

void EditableGraph::forbid_memory_nodes(const std::string& what) const {
  if (!has_memory_nodes()) return;
  throw Failure(Problem::kNotSupported, "a graph that allocates or frees memory cannot " + what);
}

std::vector<NodeHandle> EditableGraph::exits() const {
  std::set<NodeHandle> awaited;
  for (const auto& [own, node] : nodes) {
    for (const Dependency& earlier : node.after) awaited.insert(earlier.node);
  }
  std::vector<NodeHandle> found;
  for (const auto& [own, node] : nodes) {
    if (!awaited.contains(own)) found.push_back(own);
  }
  return found;
}

std::vector<NodeHandle> EditableGraph::sorted() const {
  std::map<NodeHandle, std::vector<NodeHandle>> dependents;
  std::map<NodeHandle, std::size_t> waits_left;
  std::set<NodeHandle> ready;
  for (const auto& [own, node] : nodes) {
    for (const Dependency& earlier : node.after) dependents[earlier.node].push_back(own);
    waits_left[own] = node.after.size();
    if (node.after.empty()) ready.insert(own);
  }
  std::vector<NodeHandle> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).value());
    for (const NodeHandle later : dependents[order.back()]) {
      if (--waits_left[later] == 0) ready.insert(later);
    }
  }
  return order;
}

EditableGraph EditableGraph::snapshot() const {
  EditableGraph copy = *this;
  for (auto& [own, node] : copy.nodes) {
    if (const EditableGraph* const child = node.work.child())
      node.work.action = ChildGraph{std::make_shared<EditableGraph>(child->snapshot())};
  }
  return copy;
}

}  // namespace ppt::device

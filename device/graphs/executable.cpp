#include "device/graphs/executable.hpp"

#include <algorithm>
#include <set>

namespace ppt::device {
namespace {

using enum UpdateResult::Kind;

/// The nodes of an executable graph, by those of the graph that updates it.
using Pairing = std::map<NodeHandle, NodeHandle>;

/// As CUDA does, it pairs the exits in the order in which they were added, and from there the
/// dependencies of each pair in theirs.
UpdateResult pair_nodes(const EditableGraph& old, const EditableGraph& now, Pairing& pairing) {
  if (old.nodes.size() != now.nodes.size()) return {kTopologyChanged};
  const std::vector<NodeHandle> old_exits = old.exits();
  std::vector<NodeHandle> unvisited = now.exits();
  if (unvisited.size() != old_exits.size())
    return {kTopologyChanged, unvisited.empty() ? NodeHandle{} : unvisited.back()};
  for (std::size_t i = 0; i < old_exits.size(); ++i) pairing[unvisited[i]] = old_exits[i];
  std::set<NodeHandle> taken(old_exits.begin(), old_exits.end());
  while (!unvisited.empty()) {
    const NodeHandle node = unvisited.back();
    unvisited.pop_back();
    const std::vector<Dependency>& after = now.nodes.at(node).after;
    const std::vector<Dependency>& old_after = old.nodes.at(pairing[node]).after;
    if (after.size() != old_after.size()) return {kTopologyChanged, node};
    for (std::size_t i = 0; i < after.size(); ++i) {
      const auto [pair, is_new] = pairing.emplace(after[i].node, old_after[i].node);
      const bool fits =
          is_new ? taken.insert(pair->second).second : pair->second == old_after[i].node;
      if (!fits) return {kTopologyChanged, node, after[i].node};
      if (is_new) unvisited.push_back(after[i].node);
    }
  }
  return {};
}

bool is_one_row(const Copy& copy) { return copy.box.height == 1 && copy.box.depth == 1; }

/// Gives the nodes of an executable graph the work of others, if CUDA allows that.
struct Updater {
  const Memory& memory;
  bool node_priorities;

  /// Device and pinned memory can take each other's place. Memory that has been freed since could
  /// have lain anywhere.
  [[nodiscard]] bool becomes_pageable(const Rows& old, const Rows& now) const {
    const Memory::Allocation* const before = memory.find(old.begin);
    return before != nullptr && !is_on_host(before) && memory.find(now.begin) == nullptr;
  }

  [[nodiscard]] bool can_replace(const Copy& old, const Copy& now) const {
    if (becomes_pageable(old.to, now.to)) return false;
    if (old.from) return !becomes_pageable(*old.from, *now.from);
    return (is_one_row(old) && is_one_row(now)) ||
           (old.box.width == now.box.width && old.box.height == now.box.height &&
            old.to.pitch == now.to.pitch);
  }

  [[nodiscard]] UpdateResult::Kind objection(const NodeWork& old, const NodeWork& now) const {
    if (old.kind() != now.kind()) return kKindChanged;
    const auto* const kernel = now.as<KernelLaunch>();
    if (const auto* const before = old.as<KernelLaunch>(); before != nullptr && kernel != nullptr) {
      if (before->launch.cooperative != kernel->launch.cooperative) return kAttributesChanged;
      if (node_priorities && before->priority.value_or(0) != kernel->priority.value_or(0))
        return kAttributesChanged;
    }
    const Copy* const copy = now.as<Copy>();
    const Copy* const before = old.as<Copy>();
    if (before == nullptr || copy == nullptr) return kUpdated;
    return can_replace(*before, *copy) ? kUpdated : kParametersChanged;
  }

  UpdateResult update(NodeWork& old, const NodeWork& now, NodeHandle handle) const {
    if (const UpdateResult::Kind kind = objection(old, now); kind != kUpdated)
      return {kind, handle};
    if (old.child() != nullptr) return update(*old.child(), *now.child());
    old = now;
    return {};
  }

  /// If it fails, `old` is left with part of the changes.
  UpdateResult update(EditableGraph& old, const EditableGraph& now) const {
    Pairing pairing;
    if (const UpdateResult result = pair_nodes(old, now, pairing); result.kind != kUpdated)
      return result;
    for (const auto& [handle, old_handle] : pairing) {
      const UpdateResult result =
          update(old.nodes.at(old_handle).work, now.nodes.at(handle).work, handle);
      if (result.kind != kUpdated) return result;
    }
    old.user_objects = now.user_objects;
    return {};
  }
};

GraphNode* find(EditableGraph& graph, NodeHandle handle) {
  if (const auto found = graph.nodes.find(handle); found != graph.nodes.end())
    return &found->second;
  for (const auto& [own, node] : graph.nodes) {
    EditableGraph* const child = node.work.child();
    if (GraphNode* const found = child == nullptr ? nullptr : find(*child, handle)) return found;
  }
  return nullptr;
}

}  // namespace

std::shared_ptr<const Plan> Executable::plan() {
  if (!plan_) plan_ = std::make_shared<const Plan>(plan_of(graph_, (flags_ & kPriorities) != 0));
  return plan_;
}

GraphNode& Executable::node(NodeHandle handle) {
  GraphNode* const found = find(graph_, handle);
  if (found != nullptr) return *found;
  throw Failure(Problem::kInvalidValue,
                "the graph did not have this node when it was instantiated");
}

void Executable::set_work(NodeHandle handle, const NodeWork& work, const Memory& memory) {
  NodeWork& old = node(handle).work;
  const Copy* const copy = work.as<Copy>();
  if (const Copy* const before = old.as<Copy>();
      before != nullptr && copy != nullptr && copy->from) {
    if (!is_one_row(*before) || !is_one_row(*copy) || copy->empty())
      throw Failure(Problem::kInvalidValue, "only a copy of one row can change in this way");
  }
  NodeWork changed = old;
  if (const EditableGraph* const child = old.child())
    changed.action = ChildGraph{std::make_shared<EditableGraph>(child->snapshot())};
  if (Updater{memory, (flags_ & kPriorities) != 0}.update(changed, work, handle).kind != kUpdated)
    throw Failure(Problem::kInvalidValue, "an instantiated node cannot change in this way");
  old = std::move(changed);
  plan_.reset();
}

UpdateResult Executable::update(const EditableGraph& from, const Memory& memory) {
  EditableGraph changed = graph_.snapshot();
  const UpdateResult result = Updater{memory, (flags_ & kPriorities) != 0}.update(changed, from);
  if (result.kind != kUpdated) return result;
  graph_ = std::move(changed);
  plan_.reset();
  return result;
}

GraphNode& Executable::switchable(NodeHandle handle) {
  GraphNode& found = node(handle);
  if (found.work.kind() <= NodeKind::kFill) return found;
  throw Failure(Problem::kInvalidValue, "only kernels, copies and fills can be disabled");
}

void Executable::set_enabled(NodeHandle handle, bool enabled) {
  switchable(handle).is_enabled = enabled;
  plan_.reset();
}

std::optional<NodeHandle> node_in_cycle(const EditableGraph& graph) {
  std::vector<NodeHandle> reached = graph.sorted();
  std::ranges::sort(reached);
  for (const auto& [handle, node] : graph.nodes) {
    if (!std::ranges::binary_search(reached, handle)) return handle;
    const EditableGraph* const child = node.work.child();
    if (const auto found = child == nullptr ? std::nullopt : node_in_cycle(*child)) return found;
  }
  return std::nullopt;
}

}  // namespace ppt::device

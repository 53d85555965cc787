#pragma once

#include <any>

#include "device/graphs/graph_memory.hpp"
#include "device/graphs/user_objects.hpp"
#include "device/operation.hpp"

// A graph as a program builds and inspects it. The device runs a flat form of it, which is a Graph.
namespace ppt::device {

enum class NodeHandle : std::uintptr_t {};

/// Numbered as in CUDA's APIs.
enum class NodeKind : int {  // NOLINT(performance-enum-size): it has the size of CUDA's
  kKernel = 0,
  kCopy = 1,
  kFill = 2,
  kHost = 3,
  kChild = 4,
  kEmpty = 5,
  kEventWait = 6,
  kEventRecord = 7,
  kAllocation = 10,
  kFree = 11,
};

/// `cudaGraphEdgeData`, which is all zeros for an ordinary edge. It starts with the two
/// ports and the type.
using EdgeData = std::array<std::uint8_t, 8>;
inline constexpr EdgeData kProgrammaticEdge{1, 0, 1};
constexpr bool is_programmatic(const EdgeData& edge) { return edge[2] == kProgrammaticEdge[2]; }

struct Dependency {
  NodeHandle node{};
  EdgeData data{};

  friend bool operator==(const Dependency&, const Dependency&) = default;
};

struct EditableGraph;

struct ChildGraph {
  std::shared_ptr<EditableGraph> graph;
};

/// What a node does.
struct NodeWork {
  std::variant<Operation, ChildGraph, MemoryStep> action;
  /// What an API must give back about the node, and the action does not tell.
  std::any description = {};  // NOLINT(readability-redundant-member-init): lets braces omit it

  /// A captured call of a library counts as a kernel, and a prefetch as a copy.
  [[nodiscard]] NodeKind kind() const;
  /// The operation, if it is one of this type.
  template <class Typed>
  [[nodiscard]] const Typed* as() const {
    return std::get_if<Typed>(std::get_if<Operation>(&action));
  }
  /// Null unless it is a child graph.
  [[nodiscard]] EditableGraph* child() const;
};

struct GraphNode {
  NodeWork work;
  std::vector<Dependency> after;  ///< in the order in which they were added
  NodeHandle original{};          ///< that it is a clone of
  bool is_enabled = true;
};

/// Its calls throw a Failure.
struct EditableGraph {
  GraphHandle handle{};
  GraphHandle parent{};  ///< if a node of another graph owns it
  bool is_being_captured = false;
  std::map<NodeHandle, GraphNode> nodes;  ///< in the order in which they were added
  References user_objects;

  /// Refuses nodes of other graphs, and a node that is named twice.
  void require_own(std::span<const Dependency> dependencies) const;
  void require_fitting_edge(const Dependency& from, const NodeWork& to) const;
  void add_edge(const Dependency& from, NodeHandle to);
  void remove_edge(const Dependency& from, NodeHandle to);
  /// Refuses `what` a graph with allocation or free nodes, its children's too, does not allow.
  void forbid_memory_nodes(const std::string& what) const;
  [[nodiscard]] bool has_memory_nodes() const;
  /// The nodes that no other depends on.
  [[nodiscard]] std::vector<NodeHandle> exits() const;
  /// Each node after all that it depends on, and otherwise as they were added. The nodes that lie
  /// on or behind a cycle are left out.
  [[nodiscard]] std::vector<NodeHandle> sorted() const;
  /// With the same handles, and with children of its own.
  [[nodiscard]] EditableGraph snapshot() const;
};

/// In Graphviz's language. `detailed` adds the shapes of kernels and the sizes of the rest.
std::string dot_of(const EditableGraph& graph, bool detailed);

}  // namespace ppt::device

// A task graph: nodes that do work on a GPU, and edges that say which must finish before which starts.
//
// The order of nodes and of edges is part of a graph, because real schedulers depend on it. A graph is immutable once
// built, and copying one copies a pointer.
//
// A child node holds a graph of its own. Schedules, the checker and the simulator work on the *flat* graph, where the
// child node only marks the start of its contents and an added node marks their end:
//
//     A -> G{g1 -> g2} -> J      flattens to      A -> G -> g1 -> g2 -> (end of G) -> J
//
// A node that does no work (empty, disabled, or such a marker) is *silent*. It need not be run, yet passes order on.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace fenceline {

// Nodes count from 0 in creation order.
using NodeId = uint32_t;
using BufferId = uint32_t;
using DeviceId = uint32_t;
inline constexpr NodeId kNoNode = std::numeric_limits<NodeId>::max();

enum class NodeKind : uint8_t {
  kKernel,
  kMemcpy,
  kMemset,
  kHost,
  kEmpty,
  kChild,
  kEventRecord,
  kEventWait,
  kAlloc,
  kFree,
};
inline constexpr int kNodeKindCount = 10;

// The names used in files: "kernel", "event_record" and so on.
std::string_view to_string(NodeKind kind);
std::optional<NodeKind> node_kind_named(std::string_view name);

struct Edge {
  NodeId from;
  NodeId to;
  auto operator<=>(const Edge&) const = default;
};

struct Access {
  BufferId buffer;
  bool reads;
  bool writes;
};

struct Node;

class Graph {
 public:
  // The graph without nodes.
  Graph();

  uint32_t size() const { return static_cast<uint32_t>(data_->traits.size()); }
  // As given, repeats included.
  std::span<const Edge> edges() const { return data_->edges; }
  uint32_t distinct_edge_count() const { return data_->distinct_edge_count; }
  // Both in the order in which the edges were added, without repeats.
  std::span<const NodeId> successors(NodeId node) const { return list(size_t{2} * node); }
  std::span<const NodeId> predecessors(NodeId node) const { return list(size_t{2} * node + 1); }
  // The order that always takes the earliest ready node. In a flat graph, a child's contents stand where it did.
  std::span<const NodeId> topological_order() const { return data_->topological_order; }

  // The id used in files. In a flat graph, an inner node whose id is not unique is named by its path, as in "G/g1".
  std::string_view name(NodeId node) const { return data_->names.at(node); }
  std::string_view label(NodeId node) const { return data_->labels.at(node); }
  NodeKind kind(NodeId node) const { return data_->traits[node].kind; }
  double cost_us(NodeId node) const { return data_->traits[node].cost_us; }
  // In a flat graph, an inner node that is written with device 0 is on the device of the child node that holds it.
  DeviceId device(NodeId node) const { return data_->traits[node].device; }
  bool enabled(NodeId node) const { return data_->traits[node].enabled; }
  bool complete(NodeId node) const { return data_->traits[node].complete; }
  bool silent(NodeId node) const { return data_->traits[node].silent; }
  bool has_silent_nodes() const { return data_->has_silent_nodes; }
  bool is_all_on_device_0() const { return data_->is_all_on_device_0; }

  // One entry for each buffer that the node touches. Allocating or freeing a buffer counts as writing it.
  std::span<const Access> accesses(NodeId node) const;
  uint32_t buffer_count() const { return static_cast<uint32_t>(data_->buffer_names.size()); }
  std::string_view buffer_name(BufferId buffer) const { return data_->buffer_names[buffer]; }

  // The node as it would be given to a builder.
  Node node(NodeId node) const;

  // This graph's own nodes keep their ids in it. Without child nodes, it is this graph.
  const Graph& flat() const { return data_->flat ? *data_->flat : *this; }
  bool has_children() const { return data_->flat != nullptr; }
  // These three take a child node. Node `i` of `child(node).flat()` is node `inner_base(node) + i` of `flat()`.
  const Graph& child(NodeId node) const;
  NodeId inner_base(NodeId node) const;
  NodeId end_marker(NodeId node) const { return inner_base(node) - 1; }
  // These two take any node of `flat()`. The child node that directly holds it, or kNoNode.
  NodeId parent(NodeId flat_node) const { return data_->parents.empty() ? kNoNode : data_->parents[flat_node]; }
  // The node that the user wrote: for an end marker, its child node; otherwise the node itself.
  NodeId written_as(NodeId flat_node) const;

  // Same nodes and same edges, in the same order.
  bool operator==(const Graph& other) const;

 private:
  friend class GraphBuilder;

  struct Traits {
    double cost_us;
    DeviceId device;
    NodeKind kind;
    bool enabled;
    bool complete;
    bool silent;
  };

  // Strings in one block. Those never set are empty and take no room.
  struct Strings {
    std::string text;
    std::vector<size_t> ends;
    void set(NodeId node, std::string_view value);
    std::string_view at(NodeId node) const {
      if (node >= ends.size()) return {};
      const size_t begin = node == 0 ? 0 : ends[node - 1];
      return {text.data() + begin, ends[node] - begin};
    }
  };

  struct Child;

  struct Data {
    Data();
    ~Data();
    std::vector<Traits> traits;
    Strings names;
    Strings labels;
    std::vector<Edge> edges;
    uint32_t distinct_edge_count = 0;
    bool has_silent_nodes = false;
    bool is_all_on_device_0 = true;
    uint32_t nesting = 0;
    // Lists 2v and 2v + 1 are the successors and the predecessors of v.
    std::vector<uint32_t> list_starts;
    std::vector<NodeId> neighbours;
    std::vector<NodeId> topological_order;
    std::vector<std::string> buffer_names;
    std::vector<Access> accesses;
    std::vector<uint32_t> access_ends;
    std::vector<Child> children;
    std::vector<NodeId> parents;
    std::vector<NodeId> written;
    std::unique_ptr<const Graph> flat;
  };

  explicit Graph(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  const Child& child_entry(NodeId node) const;
  std::span<const NodeId> list(size_t index) const {
    const NodeId* first = data_->neighbours.data();
    return {first + data_->list_starts[index], first + data_->list_starts[index + 1]};
  }

  std::shared_ptr<const Data> data_;
};

struct Node {
  std::string id;
  NodeKind kind = NodeKind::kKernel;
  std::string label;
  double cost_us = 1;
  DeviceId device = 0;
  bool enabled = true;
  // Known to have finished. Only requirement pruning looks at it.
  bool complete = false;
  std::vector<std::string> reads;
  std::vector<std::string> writes;
  // The contents of a child node.
  Graph graph;

  bool operator==(const Node&) const = default;
};

struct Graph::Child {
  NodeId node;
  NodeId inner_base;
  Graph graph;
};

class CycleError : public InputError {
 public:
  CycleError(const std::string& message, std::vector<NodeId> nodes) : InputError(message), nodes_(std::move(nodes)) {}
  // Each has an edge to the next, and the last to the first.
  std::span<const NodeId> nodes() const { return nodes_; }

 private:
  std::vector<NodeId> nodes_;
};

// Ids must differ within one graph. Checking that is left to the readers, which know where each was written.
class GraphBuilder {
 public:
  static constexpr uint32_t kMaxNesting = 32;

  GraphBuilder();
  GraphBuilder(GraphBuilder&&) noexcept;
  ~GraphBuilder();
  // Starts with the nodes of `graph` and none of its edges.
  static GraphBuilder with_nodes_of(const Graph& graph);

  void reserve(size_t nodes, size_t edges);
  uint32_t size() const { return static_cast<uint32_t>(data_->traits.size()); }
  // Throws InputError for a child node that names buffers: which of its nodes touch them would be a guess.
  NodeId add_node(const Node& node);
  NodeId add_kernel(std::string_view id, double cost_us = 1);
  // Named "n0", "n1" and so on, by its position.
  NodeId add_numbered_kernel(double cost_us = 1);
  // An edge may be added before its nodes are.
  void add_edge(NodeId from, NodeId to) { data_->edges.push_back({from, to}); }

  // Throws CycleError, or InputError if child graphs nest too deeply.
  Graph build(uint32_t max_nesting = kMaxNesting) &&;

 private:
  struct BufferIndex;

  NodeId add_traits(std::string_view id, const Graph::Traits& traits);
  void add_access(std::string_view buffer, bool writes);
  void link();
  void sort_topologically();
  [[noreturn]] void refuse_cycle(std::span<const uint32_t> unmet) const;
  void flatten();

  std::shared_ptr<Graph::Data> data_;
  std::unique_ptr<BufferIndex> buffers_;
};

// Two launches of `graph`, the second after the first: the child nodes 0 and 1, each holding `graph`.
Graph twice(const Graph& graph);

}  // namespace fenceline

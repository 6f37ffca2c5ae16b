// Builds the flat graph of a graph with child nodes.
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "base/invariant.h"
#include "model/graph.h"

namespace fenceline {
namespace {

// A graph with all that is nested in it, in the order of flat ids.
struct Unfolded {
  std::vector<Node> nodes;
  std::vector<NodeId> parents;
  std::vector<NodeId> written;
  std::vector<Edge> edges;
  std::vector<NodeId> order;

  NodeId add(Node node, NodeId parent) {
    if (parent != kNoNode) {
      node.enabled &= nodes[parent].enabled;
      if (node.device == 0) node.device = nodes[parent].device;
    }
    written.push_back(nodes.size());
    parents.push_back(parent);
    nodes.push_back(std::move(node));
    return written.back();
  }

  // Recurses on nesting, which the builder bounds, and never on depth.
  void unfold(const Graph& graph, NodeId holder, NodeId holder_end) {
    const NodeId base = nodes.size();
    for (NodeId node = 0; node < graph.size(); ++node) add(graph.node(node), holder);
    const auto last_of = [&](NodeId node) {
      return base + (graph.kind(node) == NodeKind::kChild ? graph.end_marker(node) : node);
    };
    for (const auto [from, to] : graph.edges()) edges.push_back({last_of(from), base + to});
    if (holder != kNoNode && graph.size() == 0) edges.push_back({holder, holder_end});
    for (NodeId node = 0; node < graph.size(); ++node) {
      if (holder != kNoNode && graph.predecessors(node).empty()) edges.push_back({holder, base + node});
      if (holder != kNoNode && graph.successors(node).empty()) edges.push_back({last_of(node), holder_end});
      if (graph.kind(node) != NodeKind::kChild) continue;
      const NodeId end = add({.id = nodes[base + node].id + "/@end", .device = graph.device(node)}, holder);
      nodes[end].kind = NodeKind::kEmpty;
      written[end] = base + node;
      unfold(graph.child(node), base + node, end);
    }
  }

  void sort(const Graph& graph, NodeId base) {
    for (const NodeId node : graph.topological_order()) {
      order.push_back(base + node);
      if (graph.kind(node) != NodeKind::kChild) continue;
      sort(graph.child(node), base + graph.inner_base(node));
      order.push_back(base + graph.end_marker(node));
    }
  }

  // The outermost nodes keep their ids, as do inner nodes whose id is used once.
  void make_names_unique(uint32_t outermost) {
    boost::unordered_flat_map<std::string, uint32_t> uses;
    uses.reserve(nodes.size());
    for (const Node& node : nodes) ++uses[node.id];
    boost::unordered_flat_set<std::string> paths;
    paths.reserve(nodes.size() - outermost);
    for (size_t node = outermost; node < nodes.size(); ++node) {
      std::string& id = nodes[node].id;
      if (uses[id] == 1) continue;
      if (parents[node] != kNoNode) id = nodes[parents[node]].id + "/" + id;
      while (uses.contains(id) || !paths.insert(id).second) id += '\'';
    }
  }
};

}  // namespace

void GraphBuilder::flatten() {
  NodeId next = size();
  for (Graph::Child& child : data_->children) {
    child.inner_base = next + 1;
    next = child.inner_base + child.graph.flat().size();
  }

  const Graph nested(data_);
  Unfolded unfolded;
  unfolded.nodes.reserve(next);
  unfolded.unfold(nested, kNoNode, kNoNode);
  unfolded.sort(nested, 0);
  invariant(unfolded.nodes.size() == next, "each child's contents lie where inner_base() says");
  invariant(unfolded.order.size() == next, "the flat order has every node");
  unfolded.make_names_unique(size());

  GraphBuilder flat;
  flat.reserve(next, /*edges=*/0);
  for (Node& node : unfolded.nodes) {
    if (node.kind == NodeKind::kChild) node.kind = NodeKind::kEmpty;
    flat.add_node(node);
  }
  flat.data_->edges = std::move(unfolded.edges);
  flat.link();
  flat.data_->topological_order = std::move(unfolded.order);
  data_->parents = std::move(unfolded.parents);
  data_->written = std::move(unfolded.written);
  data_->flat = std::make_unique<const Graph>(Graph(std::move(flat.data_)));
}

}  // namespace fenceline

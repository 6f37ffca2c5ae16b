#include "sched/paths.h"

namespace fenceline {
namespace {

class Paths {
 public:
  explicit Paths(const Graph& graph) : graph_(graph), previous_(graph.size(), kNoNode), next_(graph.size(), kNoNode) {
    for (const NodeId node : graph.topological_order()) {
      if (const NodeId open = open_predecessor(node); open != kNoNode) link(open, node);
    }
  }

  // One round of searches for augmenting paths, which share their visited set. False if none was found.
  bool join_some() {
    visited_.assign(graph_.size(), false);
    bool joined = false;
    for (NodeId node = 0; node < graph_.size(); ++node) joined |= previous_[node] == kNoNode && augment(node);
    return joined;
  }

  Placement placement() const {
    Placement placement = in_topological_order(graph_);
    StreamId streams = 0;
    for (const NodeId node : placement.order) {
      placement.stream[node] = previous_[node] == kNoNode ? streams++ : placement.stream[previous_[node]];
    }
    return placement;
  }

 private:
  void link(NodeId from, NodeId to) {
    next_[from] = to;
    previous_[to] = from;
  }

  NodeId open_predecessor(NodeId node) const {
    for (const NodeId other : graph_.predecessors(node)) {
      if (next_[other] == kNoNode && graph_.device(other) == graph_.device(node)) return other;
    }
    return kNoNode;
  }

  // Each node on the stack wants the predecessor of the one above it.
  bool augment(NodeId start) {
    NodeId open = open_predecessor(start);
    for (stack_.assign(1, {start, 0}); !stack_.empty() && open == kNoNode;) {
      auto& [node, tried] = stack_.back();
      if (tried == graph_.predecessors(node).size()) {
        stack_.pop_back();
        continue;
      }
      const NodeId wanted = graph_.predecessors(node)[tried++];
      if (visited_[wanted] || graph_.device(wanted) != graph_.device(node) || next_[wanted] == node) continue;
      visited_[wanted] = true;
      open = open_predecessor(next_[wanted]);
      stack_.emplace_back(next_[wanted], 0);
    }
    if (open == kNoNode) return false;
    for (; !stack_.empty(); stack_.pop_back()) {
      const NodeId node = stack_.back().first;
      const NodeId given_up = previous_[node];
      link(open, node);
      open = given_up;
    }
    return true;
  }

  const Graph& graph_;
  std::vector<NodeId> previous_;
  std::vector<NodeId> next_;
  std::vector<bool> visited_;
  std::vector<std::pair<NodeId, uint32_t>> stack_;
};

}  // namespace

Placement place_on_greedy_paths(const Graph& graph) { return Paths(graph).placement(); }

Placement place_on_fewest_paths(const Graph& graph) {
  Paths paths(graph);
  while (paths.join_some()) {
  }
  return paths.placement();
}

}  // namespace fenceline

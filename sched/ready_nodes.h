// Tracks which nodes have had all their predecessors placed, for schedulers that choose their own order.
#pragma once

#include <vector>

#include "model/graph.h"

namespace fenceline {

class ReadyNodes {
 public:
  // Calls `on_ready` with each root.
  ReadyNodes(const Graph& graph, auto on_ready) : graph_(graph), unmet_(graph.size()) {
    for (NodeId node = 0; node < graph.size(); ++node) {
      unmet_[node] = graph.predecessors(node).size();
      if (unmet_[node] == 0) on_ready(node);
    }
  }

  // Calls `on_ready` with each node for which this was the last.
  void place(NodeId node, auto on_ready) {
    for (const NodeId successor : graph_.successors(node)) {
      if (--unmet_[successor] == 0) on_ready(successor);
    }
  }

 private:
  const Graph& graph_;
  std::vector<uint32_t> unmet_;
};

}  // namespace fenceline

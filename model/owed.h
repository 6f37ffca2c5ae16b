// What a graph asks of a schedule. Of each *owed* pair of working nodes, one must finish before the other starts:
//
//   - the ends of each edge, passing through silent nodes;
//   - each two that touch one buffer, one of them writing, in topological order;
//   - with a launch stream, kEntry and each root, and each leaf and kExit. A root has no working ancestor, and
//     a leaf no working descendant.
#pragma once

#include <vector>

#include "model/graph.h"

namespace fenceline {

struct BufferUse {
  NodeId node;
  bool reads;
  bool writes;
};

// For each buffer of a flat graph, the working nodes that touch it, in topological order.
std::vector<std::vector<BufferUse>> buffer_uses(const Graph& flat);

// Owed pairs of one buffer, at most two for each use, that imply all of its others.
std::vector<Edge> buffer_edges(std::span<const BufferUse> uses);

// The buffer_edges of a flat graph that no path of its own edges orders.
std::vector<Edge> conflicts_without_edges(const Graph& flat);

// The flat graph plus the buffer_edges of every buffer. A schedule that keeps its edges keeps every owed pair.
Graph with_buffer_edges(const Graph& graph);

}  // namespace fenceline

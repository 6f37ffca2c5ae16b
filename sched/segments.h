// Pass: cuts a graph into segments, as ROCm's segmented schedulers do. Linear time.
//
// An edge is *glued* if it is the only way out of its source and the only way into its target, both are on one device,
// and neither is a child node. Segments are the longest glued chains. They are numbered as a depth-first walk from the
// roots meets them, which enters a join on its first visit, so their ids are not topological.
#pragma once

#include "model/segments.h"

namespace fenceline {

// A disabled child node counts as an empty one.
inline bool is_live_child(const Graph& graph, NodeId node) {
  return graph.kind(node) == NodeKind::kChild && graph.enabled(node);
}

// Does not look into child nodes: for that, pass `graph.flat()`.
Segments find_segments(const Graph& graph);

}  // namespace fenceline

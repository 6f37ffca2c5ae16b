// Pass: marker insertion. Turns a placement into a correct schedule, with the entry fence and the final join.
//
// Work *covers* all that is certain to have finished before it. A node waits for a predecessor only if nothing else
// covers it: not the node's own stream, nor another predecessor. What is left are the cross-stream edges of the
// transitive reduction of the graph plus stream order, so no wait can be removed.
#pragma once

#include "sched/streams.h"

namespace fenceline {

// `owed` is with_buffer_edges(graph), and `placement` is of its nodes. A node's waits stand in the order in which their
// producers were placed. Takes time in proportion to the edges plus the nodes times the streams.
//
// Past kMaxStreams that would be quadratic, so the reduction is left to sched/prune.h. A silent node then keeps its
// place on its stream, which may order more than is owed.
Schedule insert_markers(const Graph& graph, const Graph& owed, const Placement& placement);

// The plain way, for any number of streams: a wait for each edge between two streams, covered or not. A silent node
// passes order on from its place on its stream.
Schedule insert_a_marker_per_edge(const Graph& graph, const Graph& owed, const Placement& placement);

}  // namespace fenceline

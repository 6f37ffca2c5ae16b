// Pass: stream assignment by paths. Each path of the graph is a stream, so the streams order nothing that the graph
// does not, and there is no limit to their number. A path stays on one device.
#pragma once

#include "sched/streams.h"

namespace fenceline {

// In topological order, each node continues the path of its first predecessor that nothing has continued yet.
Placement place_on_greedy_paths(const Graph& graph);

// The fewest paths, by a maximum matching of nodes with successors.
Placement place_on_fewest_paths(const Graph& graph);

}  // namespace fenceline

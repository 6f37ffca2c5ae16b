// Pass: requirement pruning. Drops edges that others imply, and never changes which nodes reach which.
#pragma once

#include <optional>

#include "model/graph.h"

namespace fenceline {

// Without a depth, the exact transitive reduction. With one, AdaptiveCpp's rule (sched/pruning/requirements.h), which
// is offered each node's incoming edges in order and does not look through `complete` nodes.
//
// Nodes keep their attributes, and child graphs are pruned too. Edges stay in their order, so each node's incoming ones
// stand in the order in which they were kept.
Graph prune(const Graph& graph, std::optional<uint32_t> depth = std::nullopt);

}  // namespace fenceline

// Published stream-assignment policies, to compare with. All are right for every graph: each gets an entry fence and a
// final join, sees buffer conflicts as edges, and keeps devices on separate streams.
#pragma once

#include "model/policy.h"

namespace fenceline {

// One stream, or one for each device.
Schedule schedule_serial(const Graph& graph, const PolicyOptions& options = {});

// Nimble (Kwon et al., 2020): a maximum matching joins the pruned graph into the fewest paths, each a stream. No two
// nodes that could overlap share a stream, and no such assignment has fewer waits.
Schedule schedule_nimble(const Graph& graph, const PolicyOptions& options = {});

// Opara (Chen et al., 2024): a node takes over a predecessor's stream or opens one, and waits on every edge between
// streams. Kernels and other nodes are launched in turn, the cheapest first.
Schedule schedule_opara(const Graph& graph, const PolicyOptions& options = {});

// Taskflow's round-robin capturer: each level's nodes take the streams in turn, and only one stream's waits are pruned
// for each node.
Schedule schedule_taskflow(const Graph& graph, const PolicyOptions& options = {});

}  // namespace fenceline

// Slow and obvious counterparts of what sched/ does quickly.
#pragma once

#include <vector>

#include "model/timing/timing.h"

namespace fenceline {

// By boost::transitive_reduction, sorted.
std::vector<Edge> boost_reduction(const Graph& graph);
// The same from a row of bits for each node, which is quick enough for some 20,000.
std::vector<Edge> reduction_by_closure(const Graph& graph);
// By boost::topological_sort and a pass over the edges.
std::vector<uint32_t> boost_levels(const Graph& graph);
// By boost::edmonds_maximum_cardinality_matching: the most edges of which no two share a source or a target.
uint32_t boost_matching_size(const Graph& graph);

// For each two nodes, whether a path leads from the first to the second.
std::vector<std::vector<bool>> reachability(const Graph& graph);

// Each node's list by AdaptiveCpp's rule as upstream states it, trying every path.
std::vector<std::vector<NodeId>> requirements_by_every_path(const Graph& graph, uint32_t depth);

// The least makespan over every order and every choice of streams, with each wait straight before the node that needs
// it. For some eight kernels on one device.
double brute_force_makespan_us(const Graph& graph, uint32_t streams, const Timing& timing);

// Each node has `parents` edges, drawn from the `window` nodes before it.
Graph window_graph(uint32_t nodes, uint32_t parents, uint32_t window, uint64_t seed = 1);

}  // namespace fenceline

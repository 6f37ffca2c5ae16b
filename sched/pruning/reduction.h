// The transitive reduction: the edges for which the graph has no detour.
//
// The textbook method keeps each node's set of ancestors, which takes quadratic memory. This keeps them for 512 sources
// at a time, as a row of bits for each node, so memory is linear. A *sweep* passes the rows down in topological order.
// What arrives in a predecessor's row has come by a detour, and cancels the direct edge from the same source:
//
//     A>B B>C A>C       node   by edge   by detour   needed
//                       B      A                     A>B
//                       C      A B       A           B>C
//
// Blocks of sources go last first, so that a sweep follows only edges that are known to be needed. It ends at the
// block's farthest edge, so a graph whose edges are short takes linear time. Two things shorten long sweeps, and are
// set up only once sweeping has cost as much as they do: landmarks, which settle most long edges of a deep graph at a
// glance, and sched/pruning/detour_search.h, for a shallow graph with long edges everywhere.
#pragma once

#include <vector>

#include "model/graph.h"

namespace fenceline {

// For each of graph.edges(), 1 if it is needed and 0 if not. Of repeats, only the first can be.
std::vector<uint8_t> needed_edges(const Graph& graph);

}  // namespace fenceline

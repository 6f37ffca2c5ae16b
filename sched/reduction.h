// The transitive reduction: the edges for which the graph has no detour.
//
// Nodes are taken in blocks of 512, last block first. One sweep tells each descendant of a block, as a row of bits,
// which of the block's nodes reach it by a detour. The sweep follows only edges that later blocks have kept, and ends
// at the block's farthest edge, so a graph whose edges are short takes linear time. Memory is always linear.
#pragma once

#include <vector>

#include "model/graph.h"

namespace fenceline {

// For each of graph.edges(), 1 if it is needed and 0 if not. Of repeats, only the first can be.
std::vector<uint8_t> needed_edges(const Graph& graph);

}  // namespace fenceline

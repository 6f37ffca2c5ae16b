// A graph as a native hipGraph, which the runtime schedules as it sees fit.
//
// Event nodes have no packet of their own to be known by, so two streams outside the graph give them away. A probe
// stream waits for each recorded event, and a source stream records each awaited one behind a kernel.
#pragma once

#include <span>

#include "hip_backend/calls/calls.h"

namespace fenceline::hip {

// Builds the graph once, and makes a recording for each number in `launches`: that many launches with no sync between,
// each after a mark, between a kEntry and a kExit kernel. Throws Undecided if the target cannot run the graph.
CallList graph_calls(const Graph& graph, const Target& target, std::span<const uint32_t> launches);

// What a runtime does with an alloc node depends on the state of its memory pools, and changes that state for good.
bool allocates(const Graph& graph);

}  // namespace fenceline::hip

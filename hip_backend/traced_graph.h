#pragma once

#include "model/graph.h"

namespace fenceline::hip {

// `graph` as a runtime was seen to run it. `devices` is as in Trace: nodes move to where they ran, and those that left
// no trace are disabled, so that order is judged through them.
Graph as_traced(const Graph& graph, std::span<const uint32_t> devices);

}  // namespace fenceline::hip

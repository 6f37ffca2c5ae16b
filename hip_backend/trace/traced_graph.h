// A graph as an observer of a runtime saw it.
#pragma once

#include <optional>
#include <span>

#include "model/graph.h"

namespace fenceline::hip {

// The device on which a node ran. Absent for a working node that left nothing to know it by.
using SeenOn = std::optional<DeviceId>;

// `seen` is by node of the flat graph. Nodes that were not seen become disabled, so only the order through them is
// judged.
Graph as_traced(const Graph& graph, std::span<const SeenOn> seen);

}  // namespace fenceline::hip

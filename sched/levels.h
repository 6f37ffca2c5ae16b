// Pass: sorts nodes, or segments, into levels. Linear time.
#pragma once

#include "model/segments.h"

namespace fenceline {

Levels find_levels(const Graph& graph);
// The result's `order` is what ROCm calls the dispatch order.
Levels find_levels(const Segments& segments);

}  // namespace fenceline

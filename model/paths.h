// Whether edges lead from one node to another, for many pairs at once.
#pragma once

#include <span>
#include <vector>

#include "model/graph.h"

namespace fenceline {

// Those of `pairs` between whose ends a flat graph has no path. Each pair's `from` is first in topological order.
std::vector<Edge> pairs_without_a_path(const Graph& flat, std::vector<Edge> pairs);

}  // namespace fenceline

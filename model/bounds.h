// Limits on the makespan that hold for every correct schedule of a graph.
#pragma once

#include "model/graph.h"
#include "model/timing.h"

namespace fenceline {

// The longest chain of owed pairs, at the cost of runs alone.
double critical_path_us(const Graph& graph, const Timing& timing);

// No correct schedule of runs in stream order, on at most `streams` streams, is shorter.
double lower_bound_us(const Graph& graph, uint32_t streams, const Timing& timing);

}  // namespace fenceline

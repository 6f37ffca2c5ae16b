// ROCm's first scheduler covers the graph with depth-first paths, and gives each a stream of its own.
//
// An edge to a node that was already seen gets a wait only while a path is open. So in "A>C B>D B>C", where B's path
// has just ended at D, nothing keeps B before C.
#pragma once

#include <vector>

#include "model/schedule.h"
#include "sched/rocm/release.h"

namespace fenceline::rocm {

struct RunListRules {
  Release release;
  // For each node of the flat graph, whether a kernel has a signal of its own. Empty if none has.
  std::vector<bool> signals;
};

Schedule launch_run_lists(const Graph& graph, const RunListRules& rules);

// Without looking into child graphs.
bool is_one_run_list(const Graph& graph);

}  // namespace fenceline::rocm

// ROCm's first scheduler covers the graph with depth-first paths, and gives each a stream of its own.
//
// An edge to a node that was already seen gets a wait only while a path is open. So in "A>C B>D B>C", where B's path
// has just ended at D, nothing keeps B before C.
#pragma once

#include "model/schedule.h"

namespace fenceline::rocm {

struct RunListRules {
  // Before 6.3, a disabled node drops its waits.
  bool disabled_nodes_wait;
};

Schedule launch_run_lists(const Graph& graph, const RunListRules& rules);

// Without looking into child graphs.
bool is_one_run_list(const Graph& graph);

}  // namespace fenceline::rocm

// What Taskflow's `dump` writes. It names a task by its address, and draws nested work as a cluster in two ways:
//
//     subflow of the task p1    subgraph cluster_p1, with edges back to p1 that picture the join
//     module task               a box3d node, and a top-level cluster that only its label ties to the node
//
// No edge leads into either, so both become child graphs.
#pragma once

#include "formats/dot/outline.h"

namespace fenceline::dot {

bool is_taskflow_dump(const Parsed& parsed);

// Takes the pictures of joins out of `parsed`.
void read_taskflow_dump(Parsed& parsed, Outline& outline);

}  // namespace fenceline::dot

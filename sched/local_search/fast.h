// Our two best policies. Both prune the graph, order it by critical path, put each node where it does best under the
// real cost of waits, and anneal that. The effort depends on the graph alone, never on the clock, so a result repeats.
//
// Both are right for every graph, and no wait of theirs can be removed.
#pragma once

#include "model/policy.h"

namespace fenceline {

// The shortest makespan that it finds.
Schedule schedule_fast(const Graph& graph, const PolicyOptions& options = {});

// The fewest waits that it finds, at no longer a makespan than ROCm's round-robin over segments.
Schedule schedule_lean(const Graph& graph, const PolicyOptions& options = {});

}  // namespace fenceline

// The two textbook list schedulers. Both take nodes by rank, the longest time from a node's start to the graph's end,
// and get the fewest markers that their placement allows.
#pragma once

#include "model/policy.h"
#include "sched/streams.h"

namespace fenceline {

// HEFT (Topcuoglu, Hariri and Wu, 2002): each node goes where it would finish first, into an idle gap if one fits. An
// edge between streams is taken to cost Timing::handover_us().
Schedule schedule_heft(const Graph& graph, const PolicyOptions& options = {});

// Plain critical-path list scheduling: whenever a stream is idle, it takes the ready node of highest rank. It plans as
// if waits were free.
Schedule schedule_critical_path(const Graph& graph, const PolicyOptions& options = {});
// The same as a pass. The order is that of starting.
Placement place_by_critical_path(const Graph& owed, const StreamPool& pool, const Timing& timing);

}  // namespace fenceline

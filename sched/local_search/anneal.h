// Improves a draft by simulated annealing: block by block, and in a long block one stretch at a time, from the front.
//
// What comes before the stretch is settled. The rest of the block is summed up as *tails*: how long the draft took from
// each node to the block's end. So trying a change costs the length of the stretch and not of the graph, and the same
// effort per node does as well on a long graph as on a short one.
#pragma once

#include <limits>

#include "model/random.h"
#include "sched/local_search/draft.h"

namespace fenceline::local_search {

// Lowers each block's time plus its waits at the draft's price, and lets the blocks grow by at most `slack_us` between
// them. `effort` is the share that this call may use of what one schedule is allowed, which depends on the graph's size
// and has a ceiling. Leaves the whole of the changed draft rehearsed.
void anneal(Draft& draft, Rehearsal& rehearsal, Random& random, double effort = 1,
            double slack_us = std::numeric_limits<double>::infinity());

}  // namespace fenceline::local_search

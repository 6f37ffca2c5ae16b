// The plainest right schedule of a placement. Its costs are the most that putting a scheduler right can add.
#pragma once

#include "model/schedule.h"
#include "model/timing/timing.h"

namespace fenceline {

// Keeps each node on its stream and, as far as the graph allows, in its order there. Every marker is replaced by an
// entry fence, a record after each node, a wait for each edge between two streams, and a final join.
// Schedulers fence and join either each stream or each root and leaf, so this does both.
//
// Work on a host thread or a copy engine holds up the stream that handed it over, as it does in a runtime.
Schedule plain_schedule(const Schedule& placed, const Timing& timing = {});

}  // namespace fenceline

// Published stream-assignment policies, to compare with. All are right for every graph.
#pragma once

#include "model/policy.h"

namespace fenceline {

// One stream, or one for each device.
Schedule schedule_serial(const Graph& graph, const PolicyOptions& options = {});

}  // namespace fenceline

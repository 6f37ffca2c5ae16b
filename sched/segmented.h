// `segmented`: ROCm's segment design, made correct. It is the passes of this package, one after the other.
#pragma once

#include "model/policy.h"

namespace fenceline {

// Right for every graph, and no wait can be removed. Linear time.
Schedule schedule_segmented(const Graph& graph, const PolicyOptions& options = {});

}  // namespace fenceline

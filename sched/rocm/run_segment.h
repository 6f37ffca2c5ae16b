// Submits one segment, as both segmented schedulers do.
#pragma once

#include "model/segments.h"
#include "sched/rocm/launch.h"

namespace fenceline::rocm {

// A child graph owns no streams: all of its segments follow on this one, in their own dispatch order.
void run_segment(Launch& launch, StreamId stream, const Nested& nested, std::span<const NodeId> nodes);

}  // namespace fenceline::rocm

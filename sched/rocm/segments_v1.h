// ROCm's first segmented scheduler, as 7.2.4 ships it. Each level's segments take up to Q + 1 streams in turn, and a
// segment waits for every dependency on another stream.
//
// It has no entry fence. Its final join takes a side stream's segment of highest level, and leaves a tie to the order
// of a hash map, which from 14 segments on can pick one that is not the last.
#pragma once

#include "model/schedule.h"
#include "model/segments.h"

namespace fenceline::rocm {

Schedule launch_segments_v1(const Graph& graph, const Segments& segments, uint32_t queues);

}  // namespace fenceline::rocm

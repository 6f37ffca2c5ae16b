// A schedule as HIP streams, events and launches.
//
// A HIP stream belongs to one device, so a stream of the schedule that changes device becomes a chain of HIP streams
// tied by events. A node that cannot be recognised itself is its HIP call followed by a kernel that stands for it.
#pragma once

#include "hip_backend/calls/calls.h"

namespace fenceline::hip {

// Each recording has one launch, after a mark, and between a kEntry and a kExit kernel if there is a launch stream.
// Throws Undecided if the schedule uses signals, or the target cannot run it.
CallList schedule_calls(const Schedule& schedule, const Target& target, uint32_t recordings = 1);

}  // namespace fenceline::hip

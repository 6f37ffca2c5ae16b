// From traces to what the checker takes. All of it is pure, so it is tested on saved traces, with no runtime.
//
//     Trace -> packet_nodes.h: which entry is which node -> packet_schedule.h: queues and signals as streams and events
#pragma once

#include <span>

#include "hip_backend/trace/trace.h"
#include "model/policy.h"

namespace fenceline::hip {

// What a runtime did with a native graph. Takes a trace of one launch and then, unless that is stuck, one of two.
// Throws Undecided if they cannot be judged, and PolicyFailure if a kernel ran on another device than its own.
Plan plan_from_traces(const Graph& graph, std::span<const Trace> traces);

// What it did with one launch of `submitted`. Throws Undecided.
Schedule schedule_from_trace(const Schedule& submitted, const Trace& trace);

// These two look at what was submitted while the device was held.
uint64_t dispatch_count(const Trace& trace);
// If so, the trace may order more than was asked.
bool host_waited(const Trace& trace);

}  // namespace fenceline::hip

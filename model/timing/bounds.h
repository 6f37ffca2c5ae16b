// Limits on the makespan that hold for every correct schedule of a graph.
//
// The lower bound is a longest path whose joins cost extra. It looks at a join's latest ancestors and asks how soon the
// join can start, given that
//
//   - only so much work fits on the streams in any span of time;
//   - an ancestor on another stream takes a signal to arrive, so the latest ones must share the join's stream;
//   - a branch that leaves its fork's stream and comes back takes two signals, and costs that stream a wait.
//
// Large graphs get fewer ancestors for each join, which keeps the time linear.
#pragma once

#include "model/graph.h"
#include "model/timing/timing.h"

namespace fenceline {

// Times that are closer than this are the same sum, taken in another order.
inline constexpr double kTieUs = 1e-7;

// The longest chain of owed pairs, at the cost of runs alone.
double critical_path_us(const Graph& graph, const Timing& timing);

// No correct schedule is shorter that has a launch stream, at most `streams` streams, and only ordinary runs and
// markers.
double lower_bound_us(const Graph& graph, uint32_t streams, const Timing& timing);

// The same for schedules like this one. Host syncs, any-order runs and the lack of a launch stream each weaken it.
double lower_bound_us(const Schedule& schedule, uint32_t streams, const Timing& timing);

}  // namespace fenceline

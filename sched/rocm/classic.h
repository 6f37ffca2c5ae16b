// ROCm's classic scheduler hands a node's stream to its first successor, and the next of Q streams to each further one.
//
// It takes a successor past the Qth to be back on its parent's stream, and drops its wait. That holds for only one
// in Q of them. Child graphs start on stream 0 wherever their node is, and beyond that differ by release:
//
//     6.3        A child neither waits nor can be waited for.
//     6.4        Its node's stream waits on its behalf. Its kernels get no signals of their own.
//     develop    Stream 0 is fenced from that stream too, and the child can be waited for.
//
// develop also moves to the next stream only at a dead end, and submits in Kahn's order and not depth-first.
#pragma once

#include <vector>

#include "model/schedule.h"
#include "sched/rocm/release.h"

namespace fenceline::rocm {

// 6.3 assigns streams, and so gives kernels signals, even where it then launches run lists. For each node of the flat
// graph, whether a successor found it on another stream, or on none yet.
std::vector<bool> signals_from_assignment(const Graph& graph, uint32_t queues);

Schedule launch_classic(const Graph& graph, const Setup& setup);

}  // namespace fenceline::rocm

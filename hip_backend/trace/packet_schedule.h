// Turns a trace into a schedule with exactly the order that AQL guarantees, for the one checker to judge.
//
// A hardware queue is a stream, a completion signal a record, and a barrier's signals waits. The launch stream is 0.
// What no stream orders gets a stream of its own, numbered from kFirstSideStream: a DMA copy, a host callback, and a
// packet without the barrier bit, which only the next packet with that bit waits for.
//
//     #1 dispatch queue 0, runs A                  0: run A
//     #2 barrier  queue 0, signals          ->     0: record e0
//     #3 barrier  queue 1, after #2                1: wait e0
//     #4 dispatch queue 1, runs B                  1: run B
#pragma once

#include <span>

#include "hip_backend/trace/packet_nodes.h"
#include "model/schedule.h"

namespace fenceline::hip {

inline constexpr StreamId kFirstSideStream = 10'000;

// `graph` holds all the trace's launches, and `first_nodes` says where each starts in its flat graph. If it names
// buffers, a packet's acquire and release become ops where they reach further than every node's own.
// Throws Undecided for a trace that no schedule can express.
Schedule packet_schedule(const Trace& trace, const PacketNodes& nodes, const Graph& graph,
                         std::span<const NodeId> first_nodes);

}  // namespace fenceline::hip

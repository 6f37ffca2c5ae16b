// Turns the virtual GPU's log into ops with exactly the order that AQL guarantees, for the one checker to judge.
//
// A hardware queue is a stream, a completion signal a record, and a barrier's signals waits. The launch stream is 0.
// What no stream orders gets a stream of its own, numbered from kFirstSideStream: a DMA copy, a host callback, and a
// packet without the barrier bit, which only the next packet with that bit waits for.
#pragma once

#include "hip_backend/wire.h"
#include "hip_backend/worker/packet_nodes.h"

namespace fenceline::hip {

inline constexpr StreamId kFirstSideStream = 10'000;

// Fills in the ops, their streams' devices and the scopes. With `fences`, a packet's acquire and release become ops
// where they reach further than every node's own. Throws Undecided for a log that no schedule can express.
Trace packet_ops(const virtual_gpu::Log& log, const PacketNodes& nodes, bool fences);

}  // namespace fenceline::hip

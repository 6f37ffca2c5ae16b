// ROCm's classic scheduler hands a node's stream to its first successor, and the next of Q streams to each further one.
//
// It takes a successor past the Qth to be back on its parent's stream, and drops its wait. That holds for only one
// in Q of them.
#pragma once

#include "model/schedule.h"

namespace fenceline::rocm {

struct ClassicRules {
  enum class NextStream : uint8_t {
    kAtEveryEdge,  // Even at an edge to a node that has a stream already.
    kAtDeadEnds,
  };
  enum class Children : uint8_t {
    kIgnoreWaits,  // A child graph neither waits nor can be waited for, and starts on stream 0 wherever its node is.
    kTakeWaits,    // Its node's stream waits on its behalf.
    kOrdered,      // Stream 0 is fenced from that stream too, and the child can be waited for.
  };

  uint32_t queues;
  NextStream next_stream = NextStream::kAtEveryEdge;
  // The order of submission. Otherwise it is Kahn's.
  bool depth_first = true;
  Children children = Children::kTakeWaits;
  // A graph that needs only stream 0 is submitted in Kahn's order, with no marker.
  bool one_stream_shortcut = false;
  // A kernel with one predecessor, of which it is not the first successor, is any-order.
  bool any_order_siblings = false;
};

Schedule launch_classic(const Graph& graph, const ClassicRules& rules);

}  // namespace fenceline::rocm

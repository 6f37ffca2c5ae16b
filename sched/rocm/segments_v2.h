// ROCm's second segmented scheduler, in its development branch. docs/policies.md says which parts a binary has
// confirmed.
//
// It fences roots, joins every leaf, and drops a wait that its stream has made before. A segment's signal rides on its
// last packet, so a segment that ends in empty nodes and has no packet there never signals, and the launch hangs.
#pragma once

#include "model/schedule.h"

namespace fenceline::rocm {

enum class SegmentMode : uint8_t {
  kAuto,  // Round-robin, or one stream for a shallow graph whose overlap would not pay for its markers.
  kRoundRobin,
  kDepthFirst,
};

struct SegmentRules {
  uint32_t queues;
  SegmentMode mode;
  uint32_t min_overlap;
  // A single wait rides on the segment's first packet, and is lost with it if that node is disabled.
  bool extended_dispatch;
};

Schedule launch_segments_v2(const Graph& graph, const SegmentRules& rules);

}  // namespace fenceline::rocm

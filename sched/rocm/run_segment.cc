#include "sched/rocm/run_segment.h"

#include "sched/levels.h"
#include "sched/segments.h"

namespace fenceline::rocm {

void run_segment(Launch& launch, StreamId stream, const Nested& nested, std::span<const NodeId> nodes) {
  if (!nested.is_child(nodes.front())) {
    for (const NodeId node : nodes) launch.submit(stream, nested, node, {});
    return;
  }
  const Nested child = nested.child(nodes.front());
  const Segments segments = find_segments(child.graph);
  const Levels levels = find_levels(segments);
  for (const SegmentId segment : levels.order) run_segment(launch, stream, child, segments.nodes[segment]);
}

}  // namespace fenceline::rocm

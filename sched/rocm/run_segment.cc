#include "sched/rocm/run_segment.h"

#include "sched/levels.h"
#include "sched/segments.h"

namespace fenceline::rocm {

void run_segment(ScheduleWriter& writer, StreamId stream, const Nested& nested, std::span<const NodeId> nodes) {
  if (!nested.is_child(nodes.front())) {
    for (const NodeId node : nodes) writer.run(stream, nested.flat(node));
    return;
  }
  const Nested child = nested.child(nodes.front());
  const Segments segments = find_segments(child.graph);
  const Levels levels = find_levels(segments);
  for (const SegmentId segment : levels.order) run_segment(writer, stream, child, segments.nodes[segment]);
}

}  // namespace fenceline::rocm

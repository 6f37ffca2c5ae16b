#include "sched/segmented.h"

#include "model/owed.h"
#include "sched/levels.h"
#include "sched/markers.h"
#include "sched/segments.h"

namespace fenceline {

Schedule schedule_segmented(const Graph& graph, const PolicyOptions& options) {
  const Graph owed = with_buffer_edges(graph);
  const Segments segments = find_segments(owed);
  const Levels levels = find_levels(segments);
  const std::vector<StreamId> streams = assign_round_robin(owed, segments, levels, options.streams);
  return insert_markers(graph, owed, place_segments(segments, levels, streams));
}

}  // namespace fenceline

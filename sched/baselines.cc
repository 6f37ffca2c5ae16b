#include "sched/baselines.h"

#include "model/owed.h"
#include "sched/markers.h"

namespace fenceline {

Schedule schedule_serial(const Graph& graph, const PolicyOptions& options) {
  const Graph owed = with_buffer_edges(graph);
  const StreamPool pool(owed, options.streams);
  const std::span<const NodeId> order = owed.topological_order();
  Placement placement{.order = {order.begin(), order.end()}, .stream = std::vector<StreamId>(owed.size())};
  for (const NodeId node : order) {
    if (!owed.silent(node)) placement.stream[node] = pool.streams_of(owed.device(node)).first;
  }
  return insert_markers(graph, owed, placement);
}

}  // namespace fenceline

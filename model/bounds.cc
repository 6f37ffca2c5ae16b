#include "model/bounds.h"

#include <algorithm>

#include "model/owed.h"

namespace fenceline {

double critical_path_us(const Graph& graph, const Timing& timing) {
  const Graph owed = with_buffer_edges(graph);
  std::vector<double> finish(owed.size());
  double longest = 0;
  for (const NodeId node : owed.topological_order()) {
    for (const NodeId predecessor : owed.predecessors(node)) finish[node] = std::max(finish[node], finish[predecessor]);
    finish[node] += timing.run_us(owed, node);
    longest = std::max(longest, finish[node]);
  }
  return longest;
}

double lower_bound_us(const Graph& graph, uint32_t streams, const Timing& timing) {
  const Graph& flat = graph.flat();
  double work = 0;
  for (NodeId node = 0; node < flat.size(); ++node) work += timing.run_us(flat, node);
  return std::max(critical_path_us(graph, timing), work / std::max(streams, 1U));
}

}  // namespace fenceline

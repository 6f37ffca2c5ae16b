#include "hip_backend/trace/traced_graph.h"

namespace fenceline::hip {

Graph as_traced(const Graph& graph, std::span<const SeenOn> seen) {
  GraphBuilder builder;
  for (NodeId id = 0; id < graph.size(); ++id) {
    Node node = graph.node(id);
    if (!seen[id]) {
      node.enabled = false;
    } else {
      node.device = *seen[id];
    }
    if (node.kind == NodeKind::kChild) {
      // Each inner node now names its own device, and one on device 0 must not take its holder's.
      node.device = 0;
      node.graph = as_traced(node.graph, seen.subspan(graph.inner_base(id)));
    }
    builder.add_node(node);
  }
  for (const auto [from, to] : graph.edges()) builder.add_edge(from, to);
  return std::move(builder).build();
}

}  // namespace fenceline::hip

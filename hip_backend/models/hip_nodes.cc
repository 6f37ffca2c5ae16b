#include "hip_backend/models/hip_nodes.h"

namespace fenceline {

HipNodes::HipNodes(const Graph& graph) : kinds(graph.flat().size(), NodeKind::kEmpty) {
  const Graph& flat = graph.flat();
  std::map<BufferId, NodeId> live;
  for (const NodeId node : flat.topological_order()) {
    const NodeKind kind = flat.kind(node);
    const bool outermost = node < graph.size();
    if (const NodeId holder = graph.written_as(node); holder != node) {
      if (flat.enabled(holder)) kinds[holder] = NodeKind::kChild;
    } else if (!flat.enabled(node)) {
      if (outermost && (kind == NodeKind::kKernel || kind == NodeKind::kMemcpy || kind == NodeKind::kMemset))
        kinds[node] = kind;
    } else if (kind != NodeKind::kAlloc && kind != NodeKind::kFree) {
      kinds[node] = kind;
    } else if (outermost) {
      const BufferId buffer = flat.accesses(node).empty() ? flat.buffer_count() : flat.accesses(node).front().buffer;
      if (kind == NodeKind::kAlloc) {
        live[buffer] = node;
        kinds[node] = kind;
      } else if (const auto alloc = live.extract(buffer); alloc && alloc.mapped() < node) {
        freed_allocs[node] = alloc.mapped();
        kinds[node] = kind;
      }
    }
  }
}

}  // namespace fenceline

#include "model/owed.h"

#include <algorithm>

namespace fenceline {

std::vector<std::vector<BufferUse>> buffer_uses(const Graph& flat) {
  std::vector<std::vector<BufferUse>> uses(flat.buffer_count());
  if (uses.empty()) return uses;
  for (const NodeId node : flat.topological_order()) {
    if (flat.silent(node)) continue;
    for (const Access& access : flat.accesses(node)) uses[access.buffer].push_back({node, access.reads, access.writes});
  }
  return uses;
}

std::vector<Edge> buffer_edges(std::span<const BufferUse> uses) {
  std::vector<Edge> edges;
  NodeId writer = kNoNode;
  size_t first_reader = 0;
  for (size_t index = 0; index < uses.size(); ++index) {
    const BufferUse& use = uses[index];
    const bool follows_readers = use.writes && first_reader < index;
    if (writer != kNoNode && !follows_readers) edges.push_back({writer, use.node});
    if (!use.writes) continue;
    for (size_t reader = first_reader; reader < index; ++reader) edges.push_back({uses[reader].node, use.node});
    writer = use.node;
    first_reader = index + 1;
  }
  return edges;
}

std::vector<LifetimeFault> lifetime_faults(const Graph& flat, std::span<const std::vector<BufferUse>> uses) {
  std::vector<uint32_t> unnamed_allocs_before(flat.size());
  uint32_t unnamed_allocs = 0;
  for (const NodeId node : flat.topological_order()) {
    unnamed_allocs_before[node] = unnamed_allocs;
    unnamed_allocs += flat.kind(node) == NodeKind::kAlloc && !flat.silent(node) && flat.accesses(node).empty();
  }

  std::vector<LifetimeFault> faults;
  const auto allocates = [&](const BufferUse& use) { return flat.kind(use.node) == NodeKind::kAlloc; };
  for (BufferId buffer = 0; buffer < uses.size(); ++buffer) {
    const auto first_alloc = std::ranges::find_if(uses[buffer], allocates);
    if (first_alloc == uses[buffer].end()) continue;
    for (auto use = uses[buffer].begin(); use != first_alloc; ++use) {
      faults.push_back({.node = use->node, .buffer = buffer, .allocated_by = first_alloc->node});
    }
    NodeId freed_by = kNoNode;
    for (auto use = first_alloc; use != uses[buffer].end(); ++use) {
      const bool is_freed = freed_by != kNoNode && unnamed_allocs_before[freed_by] == unnamed_allocs_before[use->node];
      if (allocates(*use)) {
        freed_by = kNoNode;
      } else if (is_freed) {
        faults.push_back({.node = use->node, .buffer = buffer, .freed_by = freed_by});
      } else if (flat.kind(use->node) == NodeKind::kFree) {
        freed_by = use->node;
      }
    }
  }
  return faults;
}

Graph with_buffer_edges(const Graph& graph) {
  const Graph& flat = graph.flat();
  if (flat.buffer_count() == 0) return flat;
  GraphBuilder builder = GraphBuilder::with_nodes_of(flat);
  for (const auto [from, to] : flat.edges()) builder.add_edge(from, to);
  for (const std::vector<BufferUse>& uses : buffer_uses(flat)) {
    for (const auto [from, to] : buffer_edges(uses)) builder.add_edge(from, to);
  }
  return std::move(builder).build();
}

}  // namespace fenceline

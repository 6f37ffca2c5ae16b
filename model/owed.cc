#include "model/owed.h"

#include <algorithm>

#include "model/paths.h"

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

std::vector<Edge> conflicts_without_edges(const Graph& flat) {
  std::vector<Edge> pairs;
  for (const std::vector<BufferUse>& uses : buffer_uses(flat)) pairs.append_range(buffer_edges(uses));
  return pairs_without_a_path(flat, std::move(pairs));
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

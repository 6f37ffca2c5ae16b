#include "sched/prune.h"

#include <algorithm>
#include <numeric>

#include "model/segments.h"
#include "sched/pruning/reduction.h"
#include "sched/pruning/requirements.h"

namespace fenceline {
namespace {

// For each node, its places in graph.edges() as a target.
IdLists incoming_edges(const Graph& graph) {
  IdLists incoming{.items = std::vector<uint32_t>(graph.edges().size()),
                   .starts = std::vector<uint32_t>(graph.size() + 2)};
  for (const Edge edge : graph.edges()) ++incoming.starts[edge.to + 2];
  std::partial_sum(incoming.starts.begin(), incoming.starts.end(), incoming.starts.begin());
  uint32_t index = 0;
  for (const Edge edge : graph.edges()) incoming.items[incoming.starts[edge.to + 1]++] = index++;
  return incoming;
}

// Only an edge that has a detour can be covered, so the exact answer spares the search for all the others.
void keep_those_uncovered_within(uint32_t depth, const Graph& graph, std::vector<uint8_t>& kept) {
  const IdLists incoming = incoming_edges(graph);
  Requirements requirements(depth, graph.size());
  std::vector<Requirements::Offer> offers;
  for (const NodeId node : graph.topological_order()) {
    offers.clear();
    for (const uint32_t edge : incoming[node]) {
      offers.push_back({.required = graph.edges()[edge].from, .may_be_covered = kept[edge] == 0});
    }
    requirements.add(node, offers);
    for (size_t index = 0; index < offers.size(); ++index) kept[incoming[node][index]] = offers[index].kept;
    if (graph.complete(node)) requirements.flag_complete(node);
  }
}

// Recurses on nesting, which the builder bounds.
GraphBuilder nodes_with_children_pruned(const Graph& graph, std::optional<uint32_t> depth) {
  if (!graph.has_children()) return GraphBuilder::with_nodes_of(graph);
  GraphBuilder builder;
  for (NodeId id = 0; id < graph.size(); ++id) {
    Node node = graph.node(id);
    if (node.kind == NodeKind::kChild) node.graph = prune(node.graph, depth);
    builder.add_node(node);
  }
  return builder;
}

}  // namespace

Graph prune(const Graph& graph, std::optional<uint32_t> depth) {
  std::vector<uint8_t> kept = needed_edges(graph);
  if (depth) keep_those_uncovered_within(*depth, graph, kept);
  const size_t count = std::ranges::count(kept, 1);
  if (count == kept.size() && !graph.has_children()) return graph;

  // Which edges are kept is as good as random, so they are gathered without a branch.
  std::vector<Edge> edges(count + 1);
  for (size_t index = 0, filled = 0; index < kept.size(); filled += kept[index++]) edges[filled] = graph.edges()[index];
  edges.pop_back();
  GraphBuilder builder = nodes_with_children_pruned(graph, depth);
  builder.reserve(0, count);
  for (const auto [from, to] : edges) builder.add_edge(from, to);
  return std::move(builder).build();
}

}  // namespace fenceline

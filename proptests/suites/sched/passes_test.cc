// Each pass meets its definition on random graphs.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "proptests/rapidcheck.h"
#include "proptests/suites/sched/reference.h"
#include "sched/levels.h"
#include "sched/prune.h"
#include "sched/pruning/detour_search.h"
#include "sched/segments.h"

namespace fenceline {
namespace {

using Ids = std::vector<uint32_t>;

constexpr FeatureSet kAll = FeatureSet::all();

Ids ids(std::span<const uint32_t> list) { return {list.begin(), list.end()}; }

std::vector<Edge> sorted_edges(const Graph& graph) {
  std::vector<Edge> edges(graph.edges().begin(), graph.edges().end());
  std::ranges::sort(edges);
  return edges;
}

bool glued(const Graph& graph, NodeId from, NodeId to) {
  return ids(graph.successors(from)) == Ids{to} && ids(graph.predecessors(to)) == Ids{from} &&
         graph.device(from) == graph.device(to) && !is_live_child(graph, from) && !is_live_child(graph, to);
}

template <class Dag>
void expect_levels_of(const Dag& dag) {
  const Levels levels = find_levels(dag);
  Ids fifo;
  Ids met(dag.size());
  for (uint32_t item = 0; item < dag.size(); ++item) {
    if (dag.predecessors(item).empty()) fifo.push_back(item);
  }
  for (size_t at = 0; at < fifo.size(); ++at) {
    for (const uint32_t next : dag.successors(fifo[at])) {
      if (++met[next] == dag.predecessors(next).size()) fifo.push_back(next);
    }
  }
  RC_ASSERT(levels.order == fifo);
  Ids sizes(levels.count() + 1);
  for (const uint32_t item : fifo) {
    uint32_t level = 0;
    for (const uint32_t other : dag.predecessors(item)) level = std::max(level, levels.level[other] + 1);
    RC_ASSERT(levels.level[item] == level);
    RC_ASSERT(levels.position[item] == sizes[level]);
    ++sizes[level];
  }
  RC_ASSERT(levels.width == std::ranges::max(sizes));
}

RC_GTEST_PROP(Levels, MeetTheirDefinitionForNodesAndForSegments, ()) {
  const Graph graph = *gen::graph({.features = kAll});
  expect_levels_of(graph);
  expect_levels_of(find_segments(graph));
  RC_ASSERT(find_levels(graph).level == boost_levels(graph));
}

RC_GTEST_PROP(Segments, AreTheLongestGluedChains, ()) {
  const Graph graph = *gen::graph({.features = kAll});
  const Segments segments = find_segments(graph);
  RC_ASSERT(segments.nodes.items.size() == graph.size());
  for (const auto [from, to] : graph.edges())
    RC_ASSERT(glued(graph, from, to) == (segments.segment_of[from] == segments.segment_of[to]));
  std::vector<Ids> users(segments.size());
  for (SegmentId segment = 0; segment < segments.size(); ++segment) {
    const Ids nodes = ids(segments.nodes[segment]);
    for (size_t at = 0; at < nodes.size(); ++at) {
      RC_ASSERT(segments.segment_of[nodes[at]] == segment);
      if (at > 0) RC_ASSERT(glued(graph, nodes[at - 1], nodes[at]));
    }
    Ids deps;
    for (const NodeId other : graph.predecessors(nodes.front())) deps.push_back(segments.segment_of[other]);
    RC_ASSERT(ids(segments.deps[segment]) == deps);
    for (const SegmentId dep : deps) users[dep].push_back(segment);
  }
  for (SegmentId segment = 0; segment < segments.size(); ++segment)
    RC_ASSERT(ids(segments.users[segment]) == users[segment]);
}

void walk(const Graph& graph, NodeId node, Ids& preorder) {
  if (std::ranges::contains(preorder, node)) return;
  preorder.push_back(node);
  for (const NodeId next : graph.successors(node)) walk(graph, next, preorder);
}

RC_GTEST_PROP(Segments, AreNumberedAsADepthFirstWalkMeetsThem, ()) {
  const Graph graph = *gen::graph({.features = kAll, .max_nodes = 60});
  Ids preorder;
  for (NodeId node = 0; node < graph.size(); ++node) {
    if (graph.predecessors(node).empty()) walk(graph, node, preorder);
  }
  RC_ASSERT(find_segments(graph).nodes.items == preorder);
}

RC_GTEST_PROP(Pruning, EqualsBoostsTransitiveReduction, ()) {
  const Graph graph = *gen::graph({.features = kAll});
  const Graph pruned = prune(graph);
  RC_ASSERT(sorted_edges(pruned) == boost_reduction(graph));
  RC_ASSERT(sorted_edges(prune(graph, graph.size())) == sorted_edges(pruned));
  RC_ASSERT(prune(pruned) == pruned);
}

RC_GTEST_PROP(Pruning, KeepsReachabilityInChildGraphsTooAtAnyDepth, ()) {
  const Graph graph = *gen::graph({.features = kAll, .max_nodes = 40});
  const uint32_t depth = *rc::gen::inRange(0, 5);
  RC_ASSERT(reachability(prune(graph).flat()) == reachability(graph.flat()));
  RC_ASSERT(reachability(prune(graph, depth).flat()) == reachability(graph.flat()));
}

RC_GTEST_PROP(Pruning, WithADepthKeepsWhatTryingEveryPathKeepsInItsOrder, ()) {
  const Graph drawn = *gen::graph({.max_nodes = 40});
  const uint32_t depth = *rc::gen::element(0, 1, 2, 3, 4);
  Random random(*gen::seed());
  GraphBuilder builder;
  for (NodeId node = 0; node < drawn.size(); ++node)
    builder.add_node({.id = std::string(drawn.name(node)), .complete = random.one_in(8)});
  for (const auto [from, to] : drawn.edges()) builder.add_edge(from, to);
  for (size_t repeat = 0; repeat < drawn.edges().size() / 3; ++repeat) {
    const Edge edge = random.pick(drawn.edges());
    builder.add_edge(edge.from, edge.to);
  }
  const Graph graph = std::move(builder).build();
  const Graph pruned = prune(graph, depth);
  const std::vector<Ids> expected = requirements_by_every_path(graph, depth);
  for (NodeId node = 0; node < graph.size(); ++node) RC_ASSERT(ids(pruned.predecessors(node)) == expected[node]);
}

// A few long edges make every block's sweep long, until landmarks take over. Some are needed and some repeated.
Graph with_long_edges(const Graph& graph, uint32_t leaves, Random& random) {
  GraphBuilder builder = GraphBuilder::with_nodes_of(graph);
  for (const auto [from, to] : graph.edges()) builder.add_edge(from, to);
  for (uint32_t leaf = 0; leaf < leaves; ++leaf) {
    const NodeId to = builder.add_numbered_kernel();
    const NodeId from = random.below(graph.size());
    for (const NodeId parent : {from, random.one_in(2) ? from : random.below(graph.size())})
      builder.add_edge(parent, to);
    const NodeId early = random.below(graph.size() / 2);
    builder.add_edge(early, graph.size() - 1 - early);
  }
  return std::move(builder).build();
}

TEST(Pruning, IsExactOnGraphsOfManyBlocks) {
  Random random(1);
  for (const Family family : kFamilies) {
    const Graph graph = with_long_edges(family_graph(family, 1500), 20, random);
    EXPECT_TRUE(sorted_edges(prune(graph)) == boost_reduction(graph)) << to_string(family);
  }
  for (const auto& [parents, window] : {std::pair(2U, 2U), {2U, 6U}, {3U, 40U}}) {
    const Graph graph = with_long_edges(window_graph(24'000, parents, window), 200, random);
    EXPECT_TRUE(sorted_edges(prune(graph)) == reduction_by_closure(graph)) << "window " << window;
  }
}

// Large enough for searches to take turns with sweeps. That is too large for a closure, so searches alone are the peer.
TEST(Pruning, IsExactWhereEdgesComeFromAllEarlierNodes) {
  constexpr uint32_t kNodes = 200'000;
  const Graph graph = window_graph(kNodes, 4, kNodes);
  const Graph pruned = prune(graph);
  EXPECT_EQ(pruned.edges().size(), pruned.distinct_edge_count());
  DetourSearch search(graph);
  size_t wrong = 0;
  for (NodeId from = 0; from < kNodes; ++from) {
    for (const NodeId to : graph.successors(from)) {
      wrong += search.has_detour(from, to) == std::ranges::contains(pruned.predecessors(to), from);
    }
  }
  EXPECT_EQ(wrong, 0);
}

RC_GTEST_PROP(DetourSearch, AgreesWithBoostWhereverItsCutLies, ()) {
  const Graph graph = *gen::graph();
  const std::vector<Edge> needed = boost_reduction(graph);
  std::vector<Rank> rank(graph.size());
  for (Rank at = 0; at < graph.size(); ++at) rank[graph.topological_order()[at]] = at;
  DetourSearch search(graph);
  for (const Edge edge : graph.edges()) {
    RC_ASSERT(search.has_detour(rank[edge.from], rank[edge.to]) != std::ranges::binary_search(needed, edge));
  }
}

}  // namespace
}  // namespace fenceline

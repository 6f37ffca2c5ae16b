// What a graph asks for by its buffers: order between their uses, and that each is used only while it lives.
#include "model/owed.h"

#include <algorithm>
#include <numeric>

#include "model/lifetimes.h"
#include "model/paths.h"
#include "model/random.h"
#include "model/testing.h"

namespace fenceline {
namespace {

std::string text_of(const Graph& graph, std::span<const Edge> pairs) {
  std::string text;
  for (const auto [from, to] : pairs) text.append(graph.name(from)).append(">").append(graph.name(to)).append(" ");
  return text;
}

bool has_path(const Graph& graph, NodeId from, NodeId to) {
  return from == to ||
         std::ranges::any_of(graph.successors(from), [&](NodeId next) { return has_path(graph, next, to); });
}

// Its topological order is not that of its ids.
Graph sparse_graph(std::span<const Node> nodes_in_order, Random& random) {
  std::vector<NodeId> ids(nodes_in_order.size());
  std::ranges::iota(ids, 0);
  random.shuffle(ids);
  GraphBuilder builder;
  for (NodeId id = 0; id < ids.size(); ++id) builder.add_node(nodes_in_order[std::ranges::find(ids, id) - ids.begin()]);
  for (uint32_t to = 1; to < ids.size(); ++to) {
    for (uint32_t count = random.below(4); count > 0; --count) builder.add_edge(ids[random.below(to)], ids[to]);
  }
  return std::move(builder).build();
}

TEST(Paths, AreThoseThatAPlainSearchFindsForAnyNumberOfPairs) {
  Random random(1);
  for (const uint32_t count : {0, 1, 63, 64, 65, 400}) {
    const Graph graph = sparse_graph(std::vector<Node>(40), random);
    std::vector<Edge> pairs;
    while (pairs.size() < count) {
      const uint32_t later = random.between(1, graph.size() - 1);
      pairs.push_back({graph.topological_order()[random.below(later)], graph.topological_order()[later]});
    }
    std::vector<Edge> found = pairs_without_a_path(graph, pairs);
    std::erase_if(pairs, [&](Edge pair) { return has_path(graph, pair.from, pair.to); });
    std::ranges::sort(pairs);
    std::ranges::sort(found);
    EXPECT_EQ(found, pairs) << count << " pairs";
  }
}

TEST(BufferEdges, AreAtMostTwoForEachUse) {
  const Graph graph = graph_of("A?x B!x C?x D?x S:disabled!x E!x F!x");
  EXPECT_EQ(text_of(graph, buffer_edges(buffer_uses(graph).at(0))), "A>B B>C B>D C>E D>E E>F ");
}

TEST(BufferEdges, ThatNoPathOrdersAreConflicts) {
  const Graph graph = graph_of("A!x>E:empty>B?x C?x!y D?y");
  EXPECT_EQ(text_of(graph, conflicts_without_edges(graph)), "A>C C>D ");
}

TEST(BufferEdges, JoinTheGraphsOwn) {
  const Graph owed = with_buffer_edges(graph_of("A!x>B C?x"));
  EXPECT_EQ(text_of(owed, owed.edges()), "A>B A>C ");
}

TEST(Lifetimes, OfManyBuffersAreThoseThatTheSimulatorFinds) {
  Random random(1);
  for (int round = 0; round < 5; ++round) {
    std::vector<Node> nodes;
    for (int index = 0; index < 250; ++index) {
      Node& node = nodes.emplace_back(Node{.id = std::to_string(index)});
      node.kind = random.one_in(4) ? NodeKind::kAlloc : random.one_in(4) ? NodeKind::kFree : NodeKind::kKernel;
      node.enabled = !random.one_in(5);
      if (node.kind != NodeKind::kAlloc || random.one_in(8)) node.writes = {std::to_string(random.below(10))};
    }
    const Schedule schedule{.graph = sparse_graph(nodes, random)};
    std::vector<Finding> seen = simulate_one(schedule, /*seed=*/0).findings;
    std::erase_if(seen, [](const Finding& finding) { return finding.kind != FindingKind::kLifetime; });
    EXPECT_EQ(findings_text(schedule, lifetime_faults(schedule.graph)), findings_text(schedule, seen));
  }
}

TEST(Lifetimes, OnlyAWorkingUnnamedAllocRevives) {
  EXPECT_EQ(verdict(plain("F:free!x>U:alloc:disabled>K?x V:alloc", "run F; run K; run V")), "lifetime K");
  EXPECT_EQ(verdict(plain("F:free!x>U:alloc!y>K?x V:alloc", "run F; run U; run K; run V")), "lifetime K");
  EXPECT_EQ(verdict(plain("F:free!x>U>K?x V:alloc", "run F; run U; run K; run V")), "lifetime K");
}

TEST(Lifetimes, BuffersNeedNotBeFreedInTheOrderOfTheirFirstUses) {
  EXPECT_EQ(verdict(plain("A?x F:free!y>U:alloc>K?y G:free!x L?x", "run A; run F; run U; run K; run G; run L")),
            "lifetime L");
}

TEST(Lifetimes, AFaultNamesItsBufferAndTheNodeThatBoundsItsLife) {
  const std::vector<Finding> expected = {{.kind = FindingKind::kLifetime, .after = 1, .node = 0, .buffer = 1},
                                         {.kind = FindingKind::kLifetime, .before = 2, .node = 3, .buffer = 1}};
  EXPECT_EQ(lifetime_faults(graph_of("A?w?x M:alloc!x F:free!x B?x")), expected);
}

}  // namespace
}  // namespace fenceline

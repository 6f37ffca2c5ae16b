#include "model/graph.h"

#include <gmock/gmock.h>

#include "model/notation.h"

namespace fenceline {
namespace {

using testing::ElementsAre;

std::vector<std::string_view> names(const Graph& graph, std::span<const NodeId> nodes) {
  std::vector<std::string_view> result;
  for (const NodeId node : nodes) result.push_back(graph.name(node));
  return result;
}

TEST(Graph, KeepsEdgeOrderAndListsARepeatOnce) {
  const Graph graph = graph_of("A B C A>C A>B A>C B>C");
  EXPECT_THAT(names(graph, graph.successors(0)), ElementsAre("C", "B"));
  EXPECT_THAT(names(graph, graph.predecessors(2)), ElementsAre("A", "B"));
  EXPECT_EQ(graph.edges().size(), 4U);
  EXPECT_EQ(graph.distinct_edge_count(), 3U);
}

TEST(Graph, TopologicalOrderTakesTheEarliestReadyNode) {
  const Graph graph = graph_of("A B C D E C>B C>A D>E");
  EXPECT_THAT(names(graph, graph.topological_order()), ElementsAre("C", "A", "B", "D", "E"));
}

TEST(Graph, ACycleIsRefusedWithItsNodes) {
  EXPECT_THAT([] { graph_of("T A B C B>T A>B>C>A"); },
              testing::ThrowsMessage<CycleError>(testing::EndsWith("cycle: A -> B -> C -> A")));
  EXPECT_THROW(graph_of("A>A"), CycleError);
}

TEST(Graph, FlatteningPutsAChildsContentsWhereItStood) {
  const Graph graph = graph_of("G{A x} A H{x}");
  const Graph& flat = graph.flat();
  EXPECT_THAT(names(flat, flat.topological_order()),
              ElementsAre("G", "G/A", "G/x", "G/@end", "A", "H", "H/x", "H/@end"));
  EXPECT_EQ(flat.name(graph.inner_base(2)), "H/x");
  EXPECT_EQ(graph.parent(graph.inner_base(2)), 2U);
  EXPECT_EQ(graph.written_as(graph.end_marker(2)), 2U);
}

TEST(Graph, NestingIsBounded) {
  Graph graph;
  const auto wrap = [&] {
    GraphBuilder builder;
    builder.add_node({.id = "G", .kind = NodeKind::kChild, .graph = graph});
    graph = std::move(builder).build();
  };
  for (uint32_t depth = 0; depth < GraphBuilder::kMaxNesting; ++depth) wrap();
  EXPECT_EQ(twice(graph).flat().size(), 2 * graph.flat().size() + 4);
  EXPECT_THROW(wrap(), InputError);
}

}  // namespace
}  // namespace fenceline

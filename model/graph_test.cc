#include "model/graph.h"

#include <gmock/gmock.h>

#include "model/notation.h"
#include "model/segments.h"

namespace fenceline {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::ThrowsMessage;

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
  EXPECT_THAT([] { graph_of("T A B C B>T A>B>C>A"); }, ThrowsMessage<CycleError>(EndsWith("cycle: A -> B -> C -> A")));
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

TEST(Graph, ALongCycleIsToldInPart) {
  const auto cycle_of = [](int length) {
    std::string text = "Outside ";
    for (int node = 0; node < length; ++node) text += std::to_string(node) + ">";
    return [text] { graph_of(text + "0"); };
  };
  EXPECT_THAT(cycle_of(50), ThrowsMessage<CycleError>(EndsWith("48 -> 49 -> 0")));
  EXPECT_THAT(cycle_of(51), ThrowsMessage<CycleError>(EndsWith("48 -> 49 -> (1 more) -> 0")));
}

TEST(Graph, AnEdgePastTheLastNodeIsRefused) {
  for (const Edge edge : {Edge{0, 1}, Edge{1, 0}}) {
    const auto build = [&] {
      GraphBuilder builder;
      builder.add_numbered_kernel();
      builder.add_edge(edge.from, edge.to);
      std::move(builder).build();
    };
    EXPECT_THAT(build, ThrowsMessage<InputError>(EndsWith("node 1, which is past the last")));
  }
}

TEST(Graph, APathThatIsTakenGetsAPrime) {
  const Graph taken = graph_of("G/x x G{x}");
  EXPECT_EQ(taken.flat().name(taken.inner_base(2)), "G/x'");
  const Graph alike = graph_of("G{a/b a{b}} a/b a b");
  EXPECT_EQ(alike.flat().name(alike.inner_base(0)), "G/a/b");
  EXPECT_EQ(alike.flat().name(alike.flat().size() - 1), "G/a/b'");
}

TEST(Graph, OnlyAChildNodeHasContents) {
  const Graph graph = graph_of("A G{g} B");
  EXPECT_TRUE(graph.has_children());
  EXPECT_FALSE(graph.flat().has_children());
  EXPECT_TRUE(graph.silent(1));
  EXPECT_EQ(graph.flat().kind(1), NodeKind::kEmpty);
  EXPECT_THROW(graph.child(0), std::logic_error);
  EXPECT_THROW(graph.child(2), std::logic_error);
}

TEST(Graph, EqualsOnlyTheSameNodesAndEdges) {
  const Graph graph = graph_of("A>G{g}");
  EXPECT_EQ(graph, graph_of("A>G{g}"));
  for (const char* other : {"A G{g}", "A>G{g} B", "A=2>G{g}", "A>G{h}"}) EXPECT_NE(graph, graph_of(other)) << other;
}

TEST(Graph, ListsOneAccessForEachBufferOfANode) {
  const Graph graph = graph_of("A!x B?x!x M:alloc?y F:free?y");
  EXPECT_EQ(graph.buffer_count(), 2U);
  ASSERT_EQ(graph.accesses(1).size(), 1U);
  EXPECT_TRUE(graph.accesses(1)[0].reads && graph.accesses(1)[0].writes);
  EXPECT_THAT(graph.node(2).writes, ElementsAre("y"));
  EXPECT_THAT(graph.node(3).writes, ElementsAre("y"));
}

TEST(GraphBuilder, CanStartWithTheNodesOfAGraph) {
  for (const char* nodes : {"A B@1=2 E:empty", "A!x", "G{g}"}) {
    GraphBuilder builder = GraphBuilder::with_nodes_of(graph_of(nodes));
    const NodeId labelled = builder.add_node({.id = "L", .label = "the label"});
    const Graph graph = std::move(builder).build();
    EXPECT_EQ(graph.label(0), "");
    EXPECT_EQ(graph.label(labelled), "the label");
    EXPECT_EQ(graph.node(0), graph_of(nodes).node(0));

    const Graph copy = GraphBuilder::with_nodes_of(graph).build();
    EXPECT_EQ(copy, graph) << nodes;
    EXPECT_EQ(copy.has_silent_nodes(), graph_of(nodes).has_silent_nodes());
    EXPECT_EQ(copy.is_all_on_device_0(), graph_of(nodes).is_all_on_device_0());
  }
}

TEST(Segments, AndLevelsCountWhatTheyHold) {
  const Segments segments{.nodes = {.items = {0, 2, 1}, .starts = {0, 2, 3}}};
  EXPECT_EQ(segments.size(), 2U);
  EXPECT_THAT(segments.nodes[0], ElementsAre(0, 2));
  EXPECT_EQ(Segments().size(), 0U);
  EXPECT_EQ((Levels{.order = {1, 0}, .level = {1, 0}}).count(), 2U);
  EXPECT_EQ(Levels().count(), 0U);
}

}  // namespace
}  // namespace fenceline

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "model/notation.h"
#include "sched/levels.h"
#include "sched/prune.h"
#include "sched/segmented.h"
#include "sched/segments.h"

namespace fenceline {
namespace {

using ::testing::ElementsAre;

std::string segments_text(const Graph& graph) {
  const Segments segments = find_segments(graph);
  std::string text;
  for (SegmentId segment = 0; segment < segments.size(); ++segment) {
    if (segment > 0) text += ' ';
    for (const NodeId node : segments.nodes[segment]) text += graph.name(node);
  }
  return text;
}

std::string segmented_text(std::string_view graph, uint32_t streams = 4) {
  return ops_text(schedule_segmented(graph_of(graph), {.streams = streams}));
}

TEST(Segments, AForkEndsOneAndAJoinStartsOne) { EXPECT_EQ(segments_text(graph_of("A>B A>C B>D C>D D>E")), "A B DE C"); }

TEST(Segments, AChildNodeOrAnotherDeviceCutsAChain) {
  EXPECT_EQ(segments_text(graph_of("A B C{x} D E@1 F@1 A>B>C>D>E>F")), "AB C D EF");
}

TEST(Levels, DispatchOrderNeedNotBeIdOrder) {
  const Graph graph = graph_of("A B C D E F G A>C B>C A>D C>E D>E C>F B>G");
  EXPECT_EQ(segments_text(graph), "A C E F D B G");
  const Levels levels = find_levels(find_segments(graph));
  EXPECT_THAT(levels.order, ElementsAre(0, 5, 4, 1, 6, 2, 3));
  EXPECT_THAT(levels.level, ElementsAre(0, 1, 2, 2, 1, 0, 1));
  EXPECT_THAT(levels.position, ElementsAre(0, 1, 0, 1, 0, 1, 2));
  EXPECT_EQ(levels.width, 3);
  EXPECT_EQ(levels.count(), 3);
}

TEST(Segmented, TheEmptyGraphHasNoOps) { EXPECT_EQ(segmented_text(""), ""); }

TEST(Segmented, ADiamondNeedsNoEntryFenceAndNoFinalJoin) {
  EXPECT_EQ(segmented_text("A>B>D A>C>D"),
            "0: run A; record e0; run B; 1: wait e0; run C; record e1; 0: wait e1; run D");
}

TEST(Segmented, ASideStreamIsFencedOnceAndJoinedOnce) {
  EXPECT_EQ(segmented_text("A B C D", 2),
            "0: record e0; run A; 1: wait e0; run B; 0: run C; 1: run D; record e1; 0: wait e1");
}

TEST(Segmented, OrderPassesThroughASilentNode) {
  EXPECT_EQ(segmented_text("A B D:disabled C A>D B>D D>C"),
            "0: record e0; run A; 1: wait e0; run B; record e1; 0: wait e1; run C");
}

TEST(Segmented, ABufferConflictCountsAsAnEdge) { EXPECT_EQ(segmented_text("A!x B?x"), "0: run A; run B"); }

TEST(Segmented, EachDeviceHasItsOwnStreamsHoweverFewAreAskedFor) {
  EXPECT_EQ(segmented_text("A B@1 A>B", 2), "0: run A; record e0; 1: wait e0; run B; record e1; 0: wait e1");
  EXPECT_EQ(segmented_text("A B@1 A>B", 1), segmented_text("A B@1 A>B", 2));
}

TEST(Prune, KeepsAttributesAndPrunesInsideChildren) {
  EXPECT_EQ(prune(graph_of("A:host=3!x G{a>b>c a>c} B@1 A>B A>G>B A>G")), graph_of("A:host=3!x G{a>b>c} B@1 A>G>B"));
}

TEST(Prune, DepthOneRemovesTrianglesOnly) {
  const Graph graph = graph_of("A>B>C A>D C>D");
  EXPECT_EQ(prune(graph, 1), graph);
  EXPECT_EQ(prune(graph, 2), graph_of("A>B>C>D"));
}

TEST(Prune, WithADepthTheOrderOfArrivalMatters) {
  EXPECT_EQ(prune(graph_of("A>B>C A>D B>D C>D"), 1), graph_of("A>B>C>D"));
  EXPECT_EQ(prune(graph_of("A>B>C C>D B>D A>D"), 1), graph_of("A>B>C>D A>D"));
}

// A pass that recursed along edges would overflow the stack on either.
TEST(Passes, FinishOnAChainOf200000NodesAndOn50000Diamonds) {
  GraphBuilder chain;
  for (NodeId node = 0; node < 200'000; ++node) {
    if (chain.add_numbered_kernel() > 0) chain.add_edge(node - 1, node);
  }
  GraphBuilder diamonds;
  for (NodeId node = 0; node <= 150'000; ++node) diamonds.add_numbered_kernel();
  for (NodeId fork = 0; fork < 150'000; fork += 3) {
    for (const NodeId side : {fork + 1, fork + 2}) {
      diamonds.add_edge(fork, side);
      diamonds.add_edge(side, fork + 3);
    }
  }
  for (const auto& [graph, markers] :
       {std::pair(std::move(chain).build(), 0), std::pair(std::move(diamonds).build(), 200'000)}) {
    EXPECT_EQ(schedule_segmented(graph).ops.size(), graph.size() + markers);
    EXPECT_EQ(prune(graph).edges().size(), graph.edges().size());
    EXPECT_EQ(prune(graph, 10).edges().size(), graph.edges().size());
  }
}

// There are 2^62 paths from the first to the last.
TEST(Prune, Leaves63EdgesOf64BarriersThatEachDependOnAllBefore) {
  GraphBuilder builder;
  for (NodeId node = 0; node < 64; ++node) {
    builder.add_numbered_kernel();
    for (NodeId earlier = 0; earlier < node; ++earlier) builder.add_edge(earlier, node);
  }
  const Graph graph = std::move(builder).build();
  EXPECT_EQ(prune(graph).edges().size(), 63);
  EXPECT_EQ(prune(graph, 64).edges().size(), 63);
}

}  // namespace
}  // namespace fenceline

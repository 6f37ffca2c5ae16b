#include "proptests/generators.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "model/notation.h"
#include "proptests/real_shapes.h"
#include "proptests/schedules.h"
#include "proptests/shrink.h"

namespace fenceline {
namespace {

// Stored baselines and replay commands name graphs by seed, so every build and release must draw the same ones.
TEST(Seeds, DrawTheGraphsThatTheyAlwaysHave) {
  uint64_t digest = 0;
  for (uint64_t index = 0; index < 500; ++index) {
    const Case drawn = case_at(/*seed=*/1, index, {.features = FeatureSet::all().with(Feature::kConflicts)});
    for (const char letter : graph_text(drawn.graph)) digest = digest * 131 + letter + drawn.streams;
  }
  EXPECT_EQ(digest, 7550727817897199246U);
}

TEST(Shapes, EachFamilyGivesTheSizeAskedForWithEdgesLeadingUp) {
  Random random(1);
  for (const Family family : kFamilies) {
    for (const uint32_t nodes : {0, 1, 2, 3, 4, 5, 7, 30, 3000}) {
      for (int round = 0; round < (nodes < 100 ? 40 : 1); ++round) {
        Shape shape = random_shape(family, nodes, random);
        mutate(shape, round % 4, random);
        ASSERT_EQ(shape.nodes, nodes);
        ASSERT_TRUE(std::ranges::all_of(shape.edges, [&](Edge edge) { return edge.from < edge.to && edge.to < nodes; }))
            << to_string(family) << ' ' << nodes;
      }
      EXPECT_EQ(family_graph(family, nodes).size(), nodes);
    }
  }
}

TEST(Shapes, TheModelGraphsAreCompiledIn) {
  ASSERT_EQ(real_shapes().size(), 8);
  for (const Shape& shape : real_shapes()) {
    EXPECT_GT(shape.nodes, 100);
    EXPECT_GE(shape.edges.size(), shape.nodes - 1);
  }
}

TEST(Generators, ACaseDependsOnlyOnSeedAndIndex) {
  const GeneratorOptions options = {.features = FeatureSet::all()};
  EXPECT_EQ(case_at(7, 100, options).graph, case_at(7, 100, options).graph);
  EXPECT_NE(case_at(7, 100, options).graph, case_at(8, 100, options).graph);
  EXPECT_EQ(case_at(7, 100).graph, case_at(7, 100, {.streams = 2}).graph);
}

TEST(Generators, ARunCrossesTheThresholdsOfRealFaults) {
  std::set<size_t> sizes;
  std::set<size_t> out_degrees;
  std::set<size_t> in_degrees;
  std::set<uint32_t> streams;
  int parents_last = 0;
  for (uint64_t index = 0; index < 2000; ++index) {
    const Case drawn = case_at(1, index);
    sizes.insert(drawn.graph.size());
    streams.insert(drawn.streams);
    parents_last += !std::ranges::is_sorted(drawn.graph.topological_order());
    for (NodeId node = 0; node < drawn.graph.size(); ++node) {
      out_degrees.insert(drawn.graph.successors(node).size());
      in_degrees.insert(drawn.graph.predecessors(node).size());
    }
  }
  for (size_t count = 0; count <= 24; ++count) {
    EXPECT_TRUE(sizes.contains(count) && out_degrees.contains(count) && in_degrees.contains(count)) << count;
  }
  EXPECT_GT(*sizes.rbegin(), 256);
  EXPECT_GT(std::min(*out_degrees.rbegin(), *in_degrees.rbegin()), 64);
  EXPECT_EQ(streams, (std::set<uint32_t>{1, 2, 3, 4, 5, 8, 16}));
  EXPECT_GT(parents_last, 400);
}

TEST(Generators, UseEveryFeatureAllowedAndNoOther) {
  for (const char* names : {"kernel", "kernel,child,disabled", "host,empty", "all", "all,conflicts"}) {
    const FeatureSet allowed = FeatureSet::parse(names);
    std::string seen = "kernel";
    for (uint64_t index = 1; index < 400; ++index) {
      const Graph graph = case_at(2, index, {.features = allowed, .min_nodes = 1, .max_nodes = 40}).graph;
      ASSERT_TRUE(allowed.contains(FeatureSet::of(graph))) << graph_text(graph);
      ASSERT_TRUE(keeps_lifetimes(graph)) << graph_text(graph);
      seen += "," + FeatureSet::of(graph).text();
    }
    EXPECT_TRUE(FeatureSet::parse(seen).contains(allowed)) << names;
  }
}

TEST(FeatureSet, RefusesAnUnknownName) {
  EXPECT_THROW(FeatureSet::parse("kernel,kernal"), InputError);
  EXPECT_THROW(FeatureSet::parse(""), InputError);
  EXPECT_EQ(FeatureSet::parse("Kernel, HOST").text(), "kernel,host");
}

TEST(FeatureSet, TellsOrderedBuffersFromConflicts) {
  EXPECT_EQ(FeatureSet::of(graph_of("A!x B C?x A>B>C")).text(), "kernel,buffers");
  EXPECT_EQ(FeatureSet::of(graph_of("A!x C?x")).text(), "kernel,buffers,conflicts");
  EXPECT_FALSE(keeps_lifetimes(graph_of("M:alloc!x F:free!x A?x M>F>A")));
}

TEST(Generators, ExhaustiveGraphsAllDiffer) {
  ASSERT_EQ(exhaustive_count(4), 1 + 1 + 2 + 8 + 64);
  std::set<std::string> texts;
  for (uint64_t index = 0; index < exhaustive_count(4); ++index) texts.insert(graph_text(exhaustive_graph(index)));
  EXPECT_EQ(texts.size(), exhaustive_count(4));
  EXPECT_EQ(exhaustive_graph(exhaustive_count(4) - 1).edges().size(), 6);
}

TEST(Generators, EveryNumberingGivesRobinsonsCountOfLabelledDags) {
  ASSERT_EQ(exhaustive_count(6, Numbering::kEvery), 1 + 1 + 3 + 25 + 543 + 29'281 + 3'781'503);
  std::set<std::string> texts;
  const uint64_t count = exhaustive_count(5, Numbering::kEvery);
  for (uint64_t index = 0; index < count; ++index) texts.insert(graph_text(exhaustive_graph(index, Numbering::kEvery)));
  EXPECT_EQ(texts.size(), count);
}

TEST(GraphText, ReadsBack) {
  for (uint64_t index = 0; index < 200; ++index) {
    const Graph graph = case_at(3, index, {.features = FeatureSet::all(), .max_nodes = 12}).graph;
    ASSERT_EQ(graph_of(graph_text(graph)), graph) << graph_text(graph);
  }
}

TEST(Cases, ADefaultRunReachesEveryStreamCountAndThousandsOfNodes) {
  for (uint64_t seed = 1; seed <= 3; ++seed) {
    std::set<uint32_t> streams;
    uint32_t most_nodes = 0;
    for (uint64_t index = 0; index < kDefaultCases; ++index) {
      const Case drawn = case_of_run(seed, index);
      streams.insert(drawn.streams);
      most_nodes = std::max(most_nodes, drawn.graph.size());
    }
    EXPECT_EQ(streams.size(), 256);
    EXPECT_GE(most_nodes, kRareMaxNodes / 2);
    EXPECT_LE(case_of_run(seed, 248, {.max_nodes = 50}).graph.size(), 50);
  }
}

TEST(Schedules, UseEveryOpAndSetting) {
  Random random(4);
  std::set<OpKind> kinds;
  int any_order = 0;
  int shared = 0;
  int released = 0;
  for (int round = 0; round < 500; ++round) {
    const Schedule schedule = random_schedule(random);
    for (const Op& op : schedule.ops) {
      kinds.insert(op.kind);
      any_order += op.any_order;
    }
    shared += !schedule.queues.empty();
    released += schedule.release == Scope::kDevice;
    const Schedule plain = random_schedule(random, {.features = ScheduleFeatures::events_only()});
    ASSERT_TRUE(std::ranges::all_of(plain.ops, [](Op op) { return op.kind <= OpKind::kWait && !op.any_order; }));
  }
  EXPECT_EQ(kinds.size(), 9);
  EXPECT_GT(std::min({any_order, shared, released}), 10);
}

bool has_fifth_out_edge(const Graph& graph) {
  return std::ranges::any_of(graph.topological_order(),
                             [&](NodeId node) { return graph.successors(node).size() >= 5; });
}

TEST(Shrink, ReachesTheSmallestGraphFromAnyStart) {
  int shrunk = 0;
  for (uint64_t index = 0; index < 60; ++index) {
    const Graph graph = case_at(5, index, {.features = FeatureSet::all(), .max_nodes = 60}).graph;
    if (!has_fifth_out_edge(graph)) continue;
    ++shrunk;
    EXPECT_EQ(graph_text(renumbered(shrink(graph, has_fifth_out_edge))),
              "n0 n1 n2 n3 n4 n5 n0>n1 n0>n2 n0>n3 n0>n4 n0>n5");
  }
  EXPECT_GT(shrunk, 10);
}

TEST(Shrink, MergesNodesThatCannotBeRemoved) {
  const auto has_two_edges = [](const Graph& graph) { return graph.distinct_edge_count() >= 2; };
  EXPECT_EQ(shrink(graph_of("A>B C>D"), has_two_edges, /*detours=*/0).size(), 3);
}

TEST(Shrink, TriesOtherOrders) {
  const auto fails = [](const Graph& graph) {
    return graph.distinct_edge_count() > 0 && (graph.size() > 2 || graph.edges()[0].from > graph.edges()[0].to);
  };
  EXPECT_EQ(graph_text(renumbered(shrink(graph_of("A>B C"), fails))), "n0 n1 n1>n0");
}

TEST(Shrink, NeverAsksForAnOrderThatNoEdgeGives) {
  const auto touches_twice = [](const Graph& graph) {
    return std::ranges::count_if(graph.topological_order(),
                                 [&](NodeId node) { return !graph.accesses(node).empty(); }) == 2;
  };
  EXPECT_EQ(graph_text(shrink(graph_of("A!x B C!x A>B>C"), touches_twice)), "A!x C!x A>C");
}

}  // namespace
}  // namespace fenceline

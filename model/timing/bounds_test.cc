// How high the bounds are. That no schedule beats them is tested with the schedulers, against a brute-force optimum.
#include "model/timing/bounds.h"

#include "model/random.h"
#include "model/testing.h"

namespace fenceline {
namespace {

constexpr Timing kTiming{.launch_us = 0, .wait_us = 0.5, .signal_us = 2};

double bound_us(std::string_view graph, uint32_t streams) { return lower_bound_us(graph_of(graph), streams, kTiming); }

TEST(CriticalPath, FollowsEdgesSilentNodesAndBuffers) {
  EXPECT_EQ(critical_path_us(graph_of("A=2>E:empty=9>B=3!x C=4?x D=8"), kTiming), 9);
}

TEST(LowerBound, OneStreamDoesAllTheWork) {
  EXPECT_EQ(bound_us("A=2 B=3 C=4", 1), 9);
  EXPECT_EQ(bound_us("A=2 B=3 C=4", 0), 9);
  EXPECT_EQ(bound_us("", 4), 0);
}

TEST(LowerBound, ASideStreamCostsASignalEachWayAndTheLaunchStreamAWait) {
  EXPECT_EQ(bound_us("A=10 B=10", 2), 2 + 10 + 2);
  EXPECT_EQ(bound_us("A=10 B=1", 2), 10 + 0.5);
  EXPECT_EQ(bound_us("A=1 B=1", 2), 1 + 1);
}

TEST(LowerBound, WorkMustEndInTimeForWhatFollowsIt) {
  EXPECT_EQ(lower_bound_us(graph_of("a>J b>J c>J d>K e>K f>K"), 3, Timing::ideal()), 3);
}

TEST(LowerBound, IsWeakerForSchedulesThatGetOrderForLess) {
  const auto of = [](const Schedule& schedule) { return lower_bound_us(schedule, 2, kTiming); };
  const std::string_view graph = "A=10 B=10 C=10 D=10";
  EXPECT_EQ(of(launched(graph, "run A")), 22);
  EXPECT_EQ(of(launched(graph, "run A; sync")), 20);
  EXPECT_EQ(of(plain(graph, "run A")), 20);
  EXPECT_EQ(of(launched(graph, "any A")), 10);
}

TEST(LowerBound, CountsWorkAndPathsFarFromTheExit) {
  EXPECT_EQ(lower_bound_us(in_one_stream(5000, {}).graph, 1, kTiming), 5000);

  GraphBuilder chain;
  chain.add_kernel("A", 100);
  for (NodeId node = 1; node < 5000; ++node) {
    chain.add_edge(node - 1, chain.add_node({.id = std::to_string(node), .kind = NodeKind::kEmpty}));
  }
  EXPECT_EQ(lower_bound_us(std::move(chain).build(), 4, kTiming), 100);
}

// Each node has up to `most_parents` edges, from the `window` nodes before it.
Graph random_graph(uint32_t nodes, uint32_t most_parents, uint32_t window, Random& random) {
  GraphBuilder builder;
  for (NodeId node = 0; node < nodes; ++node) {
    const NodeKind kind = random.one_in(6) ? NodeKind::kEmpty : NodeKind::kKernel;
    builder.add_node({.id = std::to_string(node), .kind = kind, .cost_us = random.between(1, 24) / 2.0});
    for (uint32_t edges = node == 0 ? 0 : random.between(0, most_parents); edges > 0; --edges) {
      builder.add_edge(node - 1 - random.below(std::min(node, window)), node);
    }
  }
  return std::move(builder).build();
}

// The totals are recorded, not derived: a rule that stops working leaves a valid but lower bound, which nothing else
// would show. Raise them with a better rule.
TEST(LowerBound, KeepsItsLeadOverTheCriticalPath) {
  const auto lead_us = [](int graphs, uint32_t nodes, uint32_t most_parents, uint32_t window) {
    Random random(1);
    double total_us = 0;
    for (int index = 0; index < graphs; ++index) {
      const Graph graph = random_graph(nodes, most_parents, window, random);
      total_us += lower_bound_us(graph, random.between(2, 4), kTiming) - critical_path_us(graph, kTiming);
    }
    return total_us;
  };
  EXPECT_NEAR(lead_us(300, 7, 2, 7), 526.292, 1e-3);
  EXPECT_NEAR(lead_us(2000, 12, 3, 12), 6199.25, 1e-3);
  EXPECT_NEAR(lead_us(100, 20, 6, 5), 314, 1e-3);
  EXPECT_NEAR(lead_us(2, 150, 20, 30), 64, 1e-3);
  EXPECT_NEAR(lead_us(1, 5000, 4, 40), 10118.5, 1e-3);
}

}  // namespace
}  // namespace fenceline

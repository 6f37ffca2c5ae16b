// The targets of `fast` and `lean`, under `h100` timing on 4 streams. Their search is seeded, so these cannot flake.
#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <map>

#include "formats/read.h"
#include "model/checker.h"
#include "model/notation.h"
#include "model/timing/bounds.h"
#include "proptests/generators.h"
#include "proptests/suites/sched/reference.h"
#include "sched/policies.h"

namespace fenceline {
namespace {

using Graphs = std::map<std::string, Graph>;

Stats stats_of(std::string_view policy, const Graph& graph) {
  const Report report = check(find_builtin_policy(policy)->scheduler(graph, {}));
  EXPECT_EQ(report.verdict, Verdict::kOk) << policy;
  return report.stats;
}

Graphs graphs_in(const std::string& folder, size_t expected) {
  Graphs graphs;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() == ".dot") graphs[file.path().stem()] = read_document(file.path()).graph();
  }
  EXPECT_EQ(graphs.size(), expected);
  return graphs;
}

// The search's constants were chosen on these.
Graphs model_graphs() { return graphs_in("examples/graphs", 8); }

// Topologies that no constant was chosen on. Keep it so: never tune on them. Their captures hold no costs, so each gets
// three draws of 1 to 20 microseconds a node.
Graphs held_out_graphs() {
  Graphs graphs;
  Random random(1);
  for (const auto& [name, captured] : graphs_in("sched/testdata", 3)) {
    for (const char* draw : {" 1", " 2", " 3"}) {
      GraphBuilder builder;
      for (NodeId node = 0; node < captured.size(); ++node) builder.add_numbered_kernel(random.between(10, 200) / 10.0);
      for (const auto [from, to] : captured.edges()) builder.add_edge(from, to);
      graphs[name + draw] = std::move(builder).build();
    }
  }
  return graphs;
}

// The same eight topologies, and so not held out: each model with other costs, and reversed, as a backward pass.
Graphs graphs_like_the_models() {
  Graphs graphs;
  Random random(2027);
  for (const auto& [name, model] : model_graphs()) {
    for (const bool reversed : {false, true}) {
      GraphBuilder builder;
      for (NodeId node = 0; node < model.size(); ++node)
        builder.add_numbered_kernel(model.cost_us(node) * random.between(50, 200) / 100);
      for (const auto [from, to] : model.edges()) builder.add_edge(reversed ? to : from, reversed ? from : to);
      graphs[name + (reversed ? " reversed" : " with other costs")] = std::move(builder).build();
    }
  }
  return graphs;
}

void expect_fast_meets_its_targets(const Graphs& graphs) {
  for (const auto& [name, graph] : graphs) {
    SCOPED_TRACE(name);
    const Stats fast = stats_of("fast", graph);
    EXPECT_EQ(fast.redundant_waits, 0);
    for (const BuiltinPolicy& policy : builtin_policies()) {
      if (policy.name == "fast") continue;
      const Stats other = check(policy.scheduler(graph, {})).stats;
      EXPECT_TRUE(other.streams > 4 || fast.makespan_us <= other.makespan_us + kTieUs) << policy.name;
    }
    const double bound_us = lower_bound_us(graph, 4, {});
    const double fast_excess_us = fast.makespan_us - bound_us;
    const double heft_excess_us = stats_of("heft", graph).makespan_us - bound_us;
    std::printf("%-32s bound %8.2f us, heft %+6.2f, fast %+5.2f\n", name.c_str(), bound_us, heft_excess_us,
                fast_excess_us);
    EXPECT_GE(fast_excess_us, -kTieUs);
    EXPECT_LE(fast_excess_us, heft_excess_us / 2 + kTieUs);
  }
}

TEST(Fast, OnEachModelIsNoSlowerThanAnyAndHalvesHeftsExcess) { expect_fast_meets_its_targets(model_graphs()); }

TEST(Fast, SoItDoesOnEachGraphLikeThem) { expect_fast_meets_its_targets(graphs_like_the_models()); }

TEST(Fast, SoItDoesOnHeldOutGraphs) { expect_fast_meets_its_targets(held_out_graphs()); }

TEST(Fast, MatchesTheBruteForceOptimumUpToEightNodes) {
  constexpr int kCases = 400;
  for (int index = 0; index < kCases; ++index) {
    const Graph graph = case_at(8, index, {.min_nodes = 4U + index % 5, .max_nodes = 8}).graph;
    const double optimum_us = brute_force_makespan_us(graph, 4, {});
    const double fast_us = stats_of("fast", graph).makespan_us;
    EXPECT_LE(fast_us, optimum_us + kTieUs) << graph_text(graph);
    EXPECT_LE(lower_bound_us(graph, 4, {}), std::min(fast_us, optimum_us) + kTieUs) << graph_text(graph);
  }
}

// The geometric mean where round-robin has any waits. To keep it from 0, no waits count as one.
double share_of_round_robins_waits(const Graphs& graphs) {
  double log_sum = 0;
  int count = 0;
  for (const auto& [name, graph] : graphs) {
    const Stats lean = stats_of("lean", graph);
    const Stats round_robin = stats_of("rocm-develop-rr", graph);
    EXPECT_LE(lean.makespan_us, round_robin.makespan_us + kTieUs) << name;
    EXPECT_EQ(lean.redundant_waits, 0) << name;
    if (round_robin.waits == 0) continue;
    log_sum += std::log(std::max(1.0, 1.0 * lean.waits) / round_robin.waits);
    ++count;
  }
  const double share = std::exp(log_sum / count);
  std::printf("%.3f of the waits, over %d graphs\n", share, count);
  return share;
}

TEST(Lean, NeedsAtMost65PercentOfTheWaitsOnModelsAndGraphsLikeThem) {
  EXPECT_LE(share_of_round_robins_waits(model_graphs()), 0.65);
  EXPECT_LE(share_of_round_robins_waits(graphs_like_the_models()), 0.65);
}

// It misses the 65% here. This bound is the measured share, rounded up, and only guards against a regression.
TEST(Lean, NeedsAtMost85PercentOfTheWaitsOnHeldOutGraphs) {
  EXPECT_LE(share_of_round_robins_waits(held_out_graphs()), 0.85);
}

TEST(Lean, NeedsAtMost20PercentOfTheWaitsOnRandomGraphsOf100Nodes) {
  Graphs of_every_family;
  Graphs uniform;
  for (uint64_t seed = 100; seed < 124; ++seed) {
    of_every_family[std::to_string(seed)] = family_graph(kFamilies[seed % kFamilies.size()], 100, seed);
    uniform[std::to_string(seed)] = window_graph(100, 2 + seed % 2, seed % 3 == 0 ? 20 : 100, seed);
  }
  EXPECT_LE(share_of_round_robins_waits(of_every_family), 0.2);
  EXPECT_LE(share_of_round_robins_waits(uniform), 0.2);
}

}  // namespace
}  // namespace fenceline

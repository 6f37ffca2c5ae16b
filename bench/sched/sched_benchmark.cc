// Each pass, beside Boost.Graph where it has the same algorithm, and each policy on each family of graphs.
#include <benchmark/benchmark.h>

#include <functional>

#include "model/timing/bounds.h"
#include "proptests/generators.h"
#include "proptests/suites/sched/reference.h"
#include "sched/levels.h"
#include "sched/markers.h"
#include "sched/paths.h"
#include "sched/policies.h"
#include "sched/prune.h"
#include "sched/segments.h"

namespace fenceline {
namespace {

// A graph is made only if a benchmark that uses it is run.
struct Input {
  std::string name;
  std::function<Graph()> make;
};

Input windowed(const std::string& shape, uint32_t nodes, uint32_t window) {
  return {shape + "/" + std::to_string(nodes), [=] { return window_graph(nodes, 4, window); }};
}

Input of_family(Family family, uint32_t nodes) {
  return {std::string(to_string(family)) + "/" + std::to_string(nodes), [=] { return family_graph(family, nodes); }};
}

// Each node has `parents` in the layer before its own, so that no edge is redundant.
Input in_layers(uint32_t nodes, uint32_t width, uint32_t parents) {
  return {"layers-of-" + std::to_string(width) + "/" + std::to_string(nodes), [=] {
            Random random(1);
            GraphBuilder builder;
            for (NodeId node = 0; node < nodes; ++node) {
              builder.add_numbered_kernel();
              for (uint32_t edge = 0; edge < parents && node >= width; ++edge)
                builder.add_edge((node / width - 1) * width + random.below(width), node);
            }
            return std::move(builder).build();
          }};
}

// A forward pass whose results the backward pass reads in reverse: long edges from everywhere.
Input forward_and_back(uint32_t nodes) {
  return {"forward-and-back/" + std::to_string(nodes), [=] {
            const Graph narrow = window_graph(nodes, 3, 8);
            GraphBuilder builder = GraphBuilder::with_nodes_of(narrow);
            for (const auto [from, to] : narrow.edges()) builder.add_edge(from, to);
            for (NodeId node = 0; node < nodes / 2; ++node) builder.add_edge(node, nodes - 1 - node);
            return std::move(builder).build();
          }};
}

// `prepare` takes the graph, and returns what is to be timed.
void add_prepared(const std::string& job, const Input& input, auto prepare) {
  benchmark::RegisterBenchmark(job + "/" + input.name, [=](benchmark::State& state) {
    const Graph graph = input.make();
    const auto timed = prepare(graph);
    while (state.KeepRunning()) benchmark::DoNotOptimize(timed());
    state.counters["edges"] = static_cast<double>(graph.edges().size());
  })->Unit(benchmark::kMicrosecond);
}

void add(const std::string& job, const Input& input, auto run) {
  add_prepared(job, input, [=](const Graph& graph) { return [=] { return run(graph); }; });
}

void add_pruning() {
  const auto exact = [](const Graph& graph) { return prune(graph); };
  const auto to_depth_10 = [](const Graph& graph) { return prune(graph, 10); };
  for (const uint32_t nodes : {10'000, 30'000, 100'000, 1'000'000}) {
    for (const Input& input :
         {windowed("last-8", nodes, 8), windowed("last-50", nodes, 50), windowed("last-1000", nodes, 1000),
          windowed("all-earlier", nodes, nodes), in_layers(nodes, 16, 4), in_layers(nodes, 1000, 4),
          forward_and_back(nodes), of_family(Family::kDense, nodes), of_family(Family::kHub, nodes),
          of_family(Family::kReal, nodes)}) {
      add("prune", input, exact);
      add("prune_depth_10", input, to_depth_10);
      // Boost's takes memory for every pair of nodes.
      if (nodes <= 30'000) add("boost_prune", input, boost_reduction);
    }
  }
}

void add_passes(const Input& input) {
  add("levels", input, [](const Graph& graph) { return find_levels(graph); });
  add("boost_levels", input, boost_levels);
  add("segments", input, find_segments);
  add("lower_bound", input, [](const Graph& graph) { return lower_bound_us(graph, 4, {}); });
  add_prepared("round_robin", input, [](const Graph& graph) {
    const Segments segments = find_segments(graph);
    return [=, levels = find_levels(segments)] {
      return place_segments(segments, levels, assign_round_robin(graph, segments, levels, 4));
    };
  });
  for (const uint32_t streams : {4, 64}) {
    add_prepared("markers_on_" + std::to_string(streams), input, [=](const Graph& graph) {
      Placement placement = in_topological_order(graph);
      Random random(1);
      for (StreamId& stream : placement.stream) stream = random.below(streams);
      return [=] { return insert_markers(graph, graph, placement); };
    });
  }
}

void add_all() {
  add_pruning();
  for (const uint32_t nodes : {30, 10'000, 100'000, 1'000'000}) {
    add_passes(windowed("last-50", nodes, 50));
    add_passes(of_family(Family::kReal, nodes));
  }
  add("fewest_paths", windowed("last-50", 10'000, 50), place_on_fewest_paths);
  add("boost_fewest_paths", windowed("last-50", 10'000, 50), boost_matching_size);
  for (const BuiltinPolicy& policy : builtin_policies()) {
    const auto run = [&](const Graph& graph) { return policy.scheduler(graph, {}); };
    const std::string job = "policy/" + std::string(policy.name);
    for (const Family family : kFamilies) {
      for (const uint32_t nodes : {30, 10'000}) add(job, of_family(family, nodes), run);
    }
    for (const uint32_t nodes : {10'000, 100'000, 1'000'000}) add(job, windowed("last-50", nodes, 50), run);
  }
}

}  // namespace
}  // namespace fenceline

int main(int argc, char** argv) {
  fenceline::add_all();
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::RunSpecifiedBenchmarks();
}

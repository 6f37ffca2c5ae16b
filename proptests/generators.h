// Random graphs for property runs. All chance flows from a seed, and a case depends only on the seed and its index, so
// any case can be replayed alone and a run can be split at will.
//
// Each case draws its own mix of shape, size, order, costs and features. A third are plain kernels and a third add
// just one feature, so that a fault in one kind of node leaves cases that can show another.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/graph.h"
#include "model/random.h"
#include "proptests/feature_set.h"
#include "proptests/shapes.h"

namespace fenceline {

// The most that a command lets a run ask for.
inline constexpr uint32_t kMaxGeneratedNodes = 100'000;

inline constexpr uint32_t kUsualMaxNodes = 300;
inline constexpr uint32_t kRareMaxNodes = 3000;
inline constexpr uint64_t kDefaultCases = 2000;

struct GeneratorOptions {
  FeatureSet features = FeatureSet::kernels();
  // Of the outermost graph. Sizes sweep this range, and most are small.
  uint32_t min_nodes = 0;
  // Absent: kUsualMaxNodes, and kRareMaxNodes for a few cases of a run.
  std::optional<uint32_t> max_nodes;
  // Each is swept if it is not given.
  std::optional<Family> family;
  std::optional<uint32_t> streams;
};

// What a policy is asked to schedule.
struct Case {
  Graph graph;
  uint32_t streams = 4;
  // Absent if the graph was not drawn at random.
  std::optional<Family> family;
  // The policy is given the graph a second time, as a scheduler with a cache would meet it, and judged again.
  bool is_asked_twice = false;
  // Of a graph from a file: why that does not tell the whole order.
  std::vector<std::string> doubts;

  // The same question about a simpler graph.
  Case with(Graph other) const {
    return {.graph = std::move(other), .streams = streams, .is_asked_twice = is_asked_twice};
  }
};

// Nodes are named "n0", "n1" and so on, and those inside the child node "n1" are "n1_0", "n1_1".
Case random_case(Random& random, const GeneratorOptions& options = {});
inline Graph random_graph(Random& random, const GeneratorOptions& options = {}) {
  return random_case(random, options).graph;
}

// The first few cases of a run are tiny, so that the plainest faults show at once.
Case case_at(uint64_t seed, uint64_t index, const GeneratorOptions& options = {});

// What `fuzz`, `gate` and assert_correct() draw: case_at(), with what is too costly or too odd for every case spread
// over the run. A default run has eight large graphs, every stream count up to 256, and 250 graphs asked twice.
Case case_of_run(uint64_t seed, uint64_t index, const GeneratorOptions& options = {});

// For benchmarks: exactly `nodes` kernels with varied costs, parents first, and no mutation.
Graph family_graph(Family family, uint32_t nodes, uint64_t seed = 1);

// Schedulers depend on the order in which nodes were created, so one shape is many DAGs.
enum class Numbering : uint8_t { kParentsFirst, kEvery };

// Every DAG of kernels with at most `max_nodes` nodes, smallest first, each with its edges in one order.
inline constexpr uint32_t kMaxExhaustiveNodes = 9;
uint64_t exhaustive_count(uint32_t max_nodes, Numbering numbering = Numbering::kParentsFirst);
Graph exhaustive_graph(uint64_t index, Numbering numbering = Numbering::kParentsFirst);

}  // namespace fenceline

// The shapes of random graphs. Schedulers branch on shape (a fifth out-edge, a sixteenth segment), so each family
// pushes one measure far while a plain random graph keeps them all near their mean.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "model/graph.h"
#include "model/random.h"

namespace fenceline {

enum class Family : uint8_t {
  kSparse,          // Each node has a few parents among the recent ones.
  kLayered,         // Edges run from one layer to the next.
  kSeriesParallel,  // Edges split, again and again, in series or in parallel.
  kForkJoin,        // Forks into chains that join again, end to end.
  kHub,             // A few nodes hold most of the edges.
  kChain,           // A few long chains with rare links.
  kLadder,          // Rails with regular rungs.
  kDense,           // A large share of all pairs.
  kManyRoots,       // Trees that narrow.
  kManyLeaves,      // Trees that widen.
  kDisconnected,    // Small pieces side by side.
  kReal,            // Stretches of real models' operator graphs, with their costs.
};

inline constexpr std::array kFamilies = {Family::kSparse,     Family::kLayered,      Family::kSeriesParallel,
                                         Family::kForkJoin,   Family::kHub,          Family::kChain,
                                         Family::kLadder,     Family::kDense,        Family::kManyRoots,
                                         Family::kManyLeaves, Family::kDisconnected, Family::kReal};

// "sparse", "series-parallel" and so on.
std::string_view to_string(Family family);

// Bare structure. Every edge leads to a higher node.
struct Shape {
  uint32_t nodes = 0;
  std::vector<Edge> edges;
  // One for each node, or none if the family has no costs of its own.
  std::vector<double> costs_us;
};

// Exactly `nodes` nodes, in time and space linear in that.
Shape random_shape(Family family, uint32_t nodes, Random& random);

// Turns one node into a chain that is `more_nodes` longer, so that a long segment stands amid any shape.
void stretch(Shape& shape, uint32_t more_nodes, Random& random);

// Adds, drops or redirects `changes` edges. Many faults hide in a regular shape until one edge is out of place.
void mutate(Shape& shape, uint32_t changes, Random& random);

}  // namespace fenceline

#include "proptests/all_dags.h"

#include <algorithm>
#include <bit>

namespace fenceline {
namespace {

// A DAG falls into layers in exactly one way: its roots, then the roots of the rest, and so on. A node has at least one
// parent in the layer before its own, and any parents in earlier ones.
uint64_t parent_sets(uint32_t in_last_layer, uint32_t earlier) {
  return in_last_layer == 0 ? 1 : ((uint64_t{1} << in_last_layer) - 1) << earlier;
}

uint64_t completions(uint32_t left, uint32_t in_last_layer, uint32_t earlier);

// The ways to finish a DAG once the `width` nodes of its next layer are chosen.
uint64_t completions_by(uint32_t width, uint32_t left, uint32_t in_last_layer, uint32_t earlier) {
  uint64_t count = completions(left - width, width, earlier + in_last_layer);
  for (uint32_t node = 0; node < width; ++node) count *= parent_sets(in_last_layer, earlier);
  return count;
}

uint64_t completions(uint32_t left, uint32_t in_last_layer, uint32_t earlier) {
  uint64_t count = left == 0 ? 1 : 0;
  for (uint64_t width = 1, layers = left; width <= left; layers = layers * (left - width) / (width + 1), ++width) {
    count += layers * completions_by(width, left, in_last_layer, earlier);
  }
  return count;
}

}  // namespace

uint64_t parents_first_dag_count(uint32_t nodes) { return uint64_t{1} << (nodes * (nodes - 1) / 2); }

Shape parents_first_dag_at(uint32_t nodes, uint64_t index) {
  Shape shape{.nodes = nodes};
  for (NodeId to = 1; to < nodes; ++to) {
    for (NodeId from = 0; from < to; ++from, index /= 2) {
      if (index % 2 == 1) shape.edges.push_back({from, to});
    }
  }
  return shape;
}

uint64_t dag_count(uint32_t nodes) { return completions(nodes, 0, 0); }

Shape dag_at(uint32_t nodes, uint64_t index) {
  Shape shape{.nodes = nodes};
  std::vector<NodeId> placed;
  uint32_t earlier = 0;
  for (uint32_t left = (1U << nodes) - 1; left != 0;) {
    const uint32_t in_last_layer = placed.size() - earlier;
    std::vector<uint64_t> by_width(std::popcount(left) + 1);
    for (uint32_t width = 1; width < by_width.size(); ++width) {
      by_width[width] = completions_by(width, std::popcount(left), in_last_layer, earlier);
    }
    uint32_t layer = left;
    for (; index >= by_width[std::popcount(layer)]; layer = (layer - 1) & left) index -= by_width[std::popcount(layer)];

    const uint64_t choices = parent_sets(in_last_layer, earlier);
    const uint32_t candidates = placed.size();
    for (NodeId node = 0; node < nodes; ++node) {
      if ((layer >> node & 1) == 0) continue;
      // Bits stand for the placed nodes. The offset makes sure of one in the last layer.
      const uint64_t parents = index % choices + (uint64_t{1} << earlier);
      index /= choices;
      for (uint32_t bit = 0; bit < candidates; ++bit) {
        if ((parents >> bit & 1) != 0) shape.edges.push_back({placed[bit], node});
      }
      placed.push_back(node);
    }
    earlier = candidates;
    left &= ~layer;
  }
  std::ranges::sort(shape.edges);
  return shape;
}

}  // namespace fenceline

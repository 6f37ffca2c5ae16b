#include "proptests/shapes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "proptests/real_shapes.h"

namespace fenceline {
namespace {

// In [1, most], with each power of two about as likely as the next.
uint32_t any_scale(uint32_t most, Random& random) {
  if (most <= 1) return 1;
  const uint32_t low = 1U << random.below(std::bit_width(most));
  return random.between(low, std::min(2 * low - 1, most));
}

// Joins `to` with `count` different nodes of [first, last), or all of them if they are fewer.
void add_parents(Shape& shape, NodeId to, NodeId first, NodeId last, uint32_t count, Random& random) {
  const uint32_t choices = last - first;
  count = std::min(count, choices);
  // One pick from each of `count` slices gives different nodes without a search.
  for (uint64_t slice = 0; slice < count; ++slice) {
    const uint32_t begin = slice * choices / count;
    const uint32_t end = (slice + 1) * choices / count;
    shape.edges.push_back({first + begin + random.below(end - begin), to});
  }
}

void sparse(Shape& shape, Random& random) {
  const uint32_t window = random.one_in(2) ? shape.nodes : 1 + any_scale(shape.nodes, random);
  const uint32_t most_parents = random.between(1, 4);
  for (NodeId node = 1; node < shape.nodes; ++node) {
    const uint32_t parents = random.one_in(8) ? 0 : random.between(1, most_parents);
    add_parents(shape, node, node - std::min(node, window), node, parents, random);
  }
}

void layered(Shape& shape, Random& random) {
  const uint32_t width = 1 + any_scale(2 * static_cast<uint32_t>(std::sqrt(shape.nodes)) + 2, random);
  const bool even = random.one_in(2);
  const uint32_t most_parents = random.one_in(6) ? 8 : random.between(1, 3);
  for (NodeId previous = 0, first = 0; first < shape.nodes;) {
    const NodeId last = std::min(shape.nodes, first + (even ? width : random.between(1, width)));
    for (NodeId node = first; node < last; ++node) {
      add_parents(shape, node, previous, first, random.between(1, most_parents), random);
    }
    previous = std::exchange(first, last);
  }
}

void series_parallel(Shape& shape, Random& random) {
  if (shape.nodes < 2) return;
  // Two ends, and the nodes that are still to be placed between them.
  struct Branch {
    Edge ends;
    NodeId first;
    NodeId last;
  };
  std::vector<Branch> branches = {{{0, shape.nodes - 1}, 1, shape.nodes - 1}};
  const uint32_t parallel_in_8 = random.between(3, 7);
  while (!branches.empty()) {
    const auto [ends, first, last] = branches.back();
    branches.pop_back();
    if (first == last) {
      shape.edges.push_back(ends);
    } else if (last - first > 1 && random.below(8) < parallel_in_8) {
      const NodeId split = random.between(first + 1, last - 1);
      branches.push_back({ends, split, last});
      branches.push_back({ends, first, split});
    } else {
      const NodeId middle = random.between(first, last - 1);
      branches.push_back({{middle, ends.to}, middle + 1, last});
      branches.push_back({{ends.from, middle}, first, middle});
    }
  }
}

void fork_join(Shape& shape, Random& random) {
  const uint32_t widest = 1 + any_scale(std::min(shape.nodes, 40U), random);
  const uint32_t longest = random.one_in(2) ? 1 : any_scale(std::min(shape.nodes / 2, 40U), random);
  std::vector<NodeId> tails;
  for (NodeId fork = 0, next = 1; next < shape.nodes; fork = next++) {
    tails.clear();
    for (uint32_t left = random.between(widest / 2 + 1, widest); left > 0 && next + 1 < shape.nodes; --left) {
      NodeId tail = fork;
      for (uint32_t length = random.between(1, longest); length > 0 && next + 1 < shape.nodes; --length) {
        shape.edges.push_back({tail, next});
        tail = next++;
      }
      tails.push_back(tail);
    }
    if (tails.empty()) tails.push_back(fork);
    for (const NodeId tail : tails) shape.edges.push_back({tail, next});
  }
}

void hub(Shape& shape, Random& random) {
  if (shape.nodes < 2) return;
  const uint32_t hubs = random.between(1, std::min(3U, shape.nodes / 2));
  const bool fans_out = !random.one_in(3);
  const bool fans_in = !fans_out || random.one_in(3);
  const uint32_t stray_one_in = random.between(2, 8);
  for (NodeId node = 1; node < shape.nodes; ++node) {
    const NodeId source = random.below(std::min(hubs, node));
    if (fans_out) shape.edges.push_back({source, node});
    if (random.one_in(stray_one_in) && node > hubs) shape.edges.push_back({random.between(hubs, node - 1), node});
    const NodeId sink = shape.nodes - 1 - random.below(hubs);
    if (fans_in && node < sink) shape.edges.push_back({node, sink});
  }
}

void chain(Shape& shape, Random& random) {
  std::array<NodeId, 4> tails = {kNoNode, kNoNode, kNoNode, kNoNode};
  const uint32_t chains = random.between(1, tails.size());
  const uint32_t link_one_in = 4 + random.below(2 * shape.nodes);
  for (NodeId node = 0; node < shape.nodes; ++node) {
    const NodeId other = tails[random.below(chains)];
    const NodeId tail = std::exchange(tails[random.below(chains)], node);
    if (tail != kNoNode) shape.edges.push_back({tail, node});
    const bool near_an_end = tail == kNoNode || node + 1 == shape.nodes;
    if (other != kNoNode && other != tail && random.one_in(near_an_end ? 2 : link_one_in)) {
      shape.edges.push_back({other, node});
    }
  }
}

void ladder(Shape& shape, Random& random) {
  const uint32_t rails = random.between(2, 6);
  const uint32_t rung_every = random.between(1, 3);
  const bool crossed = random.one_in(2);
  for (NodeId node = 0; node < shape.nodes; ++node) {
    const uint32_t rail = node % rails;
    if (node >= rails) shape.edges.push_back({node - rails, node});
    if (node / rails % rung_every != 0) continue;
    if (!crossed && rail > 0) shape.edges.push_back({node - 1, node});
    if (crossed && node >= rails) shape.edges.push_back({node - rail - rails + (rail + 1) % rails, node});
  }
}

void dense(Shape& shape, Random& random) {
  // Past this many nodes, density is local: all pairs of a few hundred nodes would take most of a run's time.
  constexpr uint32_t kWindow = 24;
  const uint32_t share_in_8 = random.between(2, 8);
  for (NodeId node = 1; node < shape.nodes; ++node) {
    for (NodeId from = node - std::min(node, kWindow); from < node; ++from) {
      if (random.below(8) < share_in_8) shape.edges.push_back({from, node});
    }
  }
}

void many_leaves(Shape& shape, Random& random) {
  const uint32_t inner = any_scale(shape.nodes / 2, random);
  const uint32_t roots = any_scale(inner, random);
  const uint32_t most_parents = random.between(1, 2);
  for (NodeId node = roots; node < shape.nodes; ++node) {
    add_parents(shape, node, 0, std::min(node, inner), random.between(1, most_parents), random);
  }
}

void many_roots(Shape& shape, Random& random) {
  many_leaves(shape, random);
  for (Edge& edge : shape.edges) edge = {shape.nodes - 1 - edge.to, shape.nodes - 1 - edge.from};
  std::ranges::reverse(shape.edges);
}

void disconnected(Shape& shape, Random& random) {
  constexpr std::array kPieces = {Family::kSparse, Family::kForkJoin, Family::kHub, Family::kChain};
  const uint32_t largest = any_scale(std::min(shape.nodes / 2, 16U), random);
  for (NodeId first = 0; first < shape.nodes;) {
    const uint32_t nodes = std::min(shape.nodes - first, random.between(1, largest));
    if (nodes > 1) {
      const Shape piece = random_shape(random.pick(kPieces), nodes, random);
      for (const auto [from, to] : piece.edges) shape.edges.push_back({first + from, first + to});
    }
    first += nodes;
  }
}

void real(Shape& shape, Random& random) {
  shape.costs_us.reserve(shape.nodes);
  for (NodeId placed = 0; placed < shape.nodes;) {
    const Shape& model = random.pick(real_shapes());
    const uint32_t nodes = std::min(shape.nodes - placed, model.nodes);
    const NodeId first = random.between(0, model.nodes - nodes);
    if (placed > 0) shape.edges.push_back({placed - 1, placed});
    for (auto edge = std::ranges::lower_bound(model.edges, first, {}, &Edge::to);
         edge != model.edges.end() && edge->to < first + nodes; ++edge) {
      if (edge->from >= first) shape.edges.push_back({edge->from - first + placed, edge->to - first + placed});
    }
    shape.costs_us.insert(shape.costs_us.end(), model.costs_us.begin() + first, model.costs_us.begin() + first + nodes);
    placed += nodes;
  }
}

struct Recipe {
  std::string_view name;
  void (*fill)(Shape&, Random&);
};

constexpr std::array<Recipe, kFamilies.size()> kRecipes = {{
    {"sparse", sparse},
    {"layered", layered},
    {"series-parallel", series_parallel},
    {"fork-join", fork_join},
    {"hub", hub},
    {"chain", chain},
    {"ladder", ladder},
    {"dense", dense},
    {"many-roots", many_roots},
    {"many-leaves", many_leaves},
    {"disconnected", disconnected},
    {"real", real},
}};

}  // namespace

std::string_view to_string(Family family) { return kRecipes[static_cast<size_t>(family)].name; }

Shape random_shape(Family family, uint32_t nodes, Random& random) {
  Shape shape{.nodes = nodes};
  shape.edges.reserve(size_t{2} * nodes);
  kRecipes[static_cast<size_t>(family)].fill(shape, random);
  return shape;
}

void stretch(Shape& shape, uint32_t more_nodes, Random& random) {
  const NodeId head = random.below(shape.nodes);
  for (Edge& edge : shape.edges) {
    if (edge.from >= head) edge.from += more_nodes;
    if (edge.to > head) edge.to += more_nodes;
  }
  for (NodeId node = head; node < head + more_nodes; ++node) shape.edges.push_back({node, node + 1});
  if (!shape.costs_us.empty()) shape.costs_us.insert(shape.costs_us.begin() + head, more_nodes, shape.costs_us[head]);
  shape.nodes += more_nodes;
}

void mutate(Shape& shape, uint32_t changes, Random& random) {
  if (shape.nodes < 2) return;
  for (; changes > 0; --changes) {
    const NodeId to = random.between(1, shape.nodes - 1);
    const Edge edge = {to - (random.one_in(2) ? any_scale(to, random) : random.between(1, to)), to};
    const auto place = shape.edges.begin() + random.below(shape.edges.size());
    if (shape.edges.empty() || random.one_in(2)) {
      shape.edges.insert(random.one_in(2) ? place : shape.edges.end(), edge);
    } else if (random.one_in(2)) {
      shape.edges.erase(place);
    } else {
      place->from = random.below(place->to);
    }
  }
}

}  // namespace fenceline

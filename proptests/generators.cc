#include "proptests/generators.h"

#include <algorithm>
#include <numeric>

#include "proptests/all_dags.h"

namespace fenceline {
namespace {

constexpr uint32_t kMaxNesting = 3;

uint32_t most_nodes(const GeneratorOptions& options) {
  return options.max_nodes.value_or(std::max(kUsualMaxNodes, options.min_nodes));
}

uint32_t random_size(const GeneratorOptions& options, Random& random) {
  // Time goes to the large cases and faults show in the small ones, so each band is rarer than the one before.
  constexpr std::array<uint32_t, 32> kBandTops = {6,  6,  6,  12, 12, 12, 12, 12, 12, 20, 20, 20, 20, 20, 20,  20,
                                                  32, 32, 32, 32, 32, 32, 32, 48, 48, 48, 48, 80, 80, 80, 150, 0};
  const uint32_t span = most_nodes(options) - std::min(options.min_nodes, most_nodes(options));
  const uint32_t top = random.pick(kBandTops);
  const uint32_t least = most_nodes(options) - span;
  if (top == 0 || top > span) return least + random.between(0, span);
  return least + random.between(top == kBandTops.front() ? 0 : top / 2, top);
}

uint32_t random_streams(Random& random) {
  constexpr std::array<uint32_t, 16> kCounts = {4, 4, 4, 4, 4, 4, 4, 4, 1, 2, 2, 3, 3, 5, 8, 16};
  return random.pick(kCounts);
}

void draw_costs(Shape& shape, bool may_be_even, Random& random) {
  if (!shape.costs_us.empty()) return;
  shape.costs_us.assign(shape.nodes, 1);
  const uint32_t style = random.between(may_be_even ? 0 : 1, 3);
  if (style == 0) return;
  for (double& cost : shape.costs_us) {
    if (style == 1) cost = random.between(1, 20);
    if (style == 2) {
      const uint32_t eighths = random.between(4, 7);
      cost = eighths * (1U << random.below(8)) / 8.0;
    }
    if (style == 3) cost = random.one_in(8) ? random.between(50, 500) : random.between(may_be_even ? 0 : 1, 3);
  }
}

// Returns where each node of the shape is created, and renumbers and reorders the edges to match.
std::vector<NodeId> draw_orders(Shape& shape, Random& random) {
  std::vector<NodeId> place(shape.nodes);
  std::ranges::iota(place, 0);
  const uint32_t node_order = random.below(8);
  if (node_order == 0) std::ranges::reverse(place);
  if (node_order == 1 || node_order == 2) random.shuffle(place);
  if (node_order <= 2) {
    for (Edge& edge : shape.edges) edge = {place[edge.from], place[edge.to]};
  }
  const uint32_t edge_order = random.below(8);
  if (edge_order == 0) std::ranges::reverse(shape.edges);
  if (edge_order == 1) std::ranges::sort(shape.edges);
  if (edge_order == 2 || edge_order == 3) random.shuffle(shape.edges);
  return place;
}

Graph build_kernels(const Shape& shape) {
  GraphBuilder builder;
  builder.reserve(shape.nodes, shape.edges.size());
  for (const double cost : shape.costs_us) builder.add_numbered_kernel(cost);
  for (const auto [from, to] : shape.edges) builder.add_edge(from, to);
  return std::move(builder).build();
}

// Turns a shape into a graph with the given features.
class FeatureGenerator {
 public:
  FeatureGenerator(Shape shape, FeatureSet features, std::string prefix, uint32_t nesting, Random& random)
      : shape_(std::move(shape)),
        features_(features),
        prefix_(std::move(prefix)),
        nesting_(nesting),
        random_(random),
        nodes_(shape_.nodes),
        successors_(shape_.nodes) {
    for (const auto [from, to] : shape_.edges) successors_[from].push_back(to);
  }

  Graph build() && {
    const std::vector<NodeId> place = draw_orders(shape_, random_);
    for (NodeId node = 0; node < shape_.nodes; ++node) {
      nodes_[node].id = prefix_ + std::to_string(place[node]);
      nodes_[node].cost_us = shape_.costs_us[node];
    }
    draw_kinds();
    draw_buffers();
    std::vector<const Node*> created(shape_.nodes);
    for (NodeId node = 0; node < shape_.nodes; ++node) created[place[node]] = &nodes_[node];
    GraphBuilder builder;
    builder.reserve(shape_.nodes, shape_.edges.size());
    for (const Node* node : created) builder.add_node(*node);
    for (const auto [from, to] : shape_.edges) builder.add_edge(from, to);
    return std::move(builder).build();
  }

 private:
  static bool touches_memory(NodeKind kind) { return kind <= NodeKind::kHost; }

  void draw_kinds() {
    std::vector<NodeKind> kinds;
    for (int index = 0; index < kNodeKindCount; ++index) {
      const auto kind = static_cast<NodeKind>(index);
      // A free node needs an alloc node, so draw_lifetime() places it.
      if (features_.has(kind) && kind != NodeKind::kFree) kinds.push_back(kind);
    }
    if (kinds.empty()) kinds.push_back(NodeKind::kKernel);
    const uint32_t other_one_in = features_.has(NodeKind::kKernel) ? 1U << random_.below(4) : 1;
    const uint32_t disabled_one_in = 2U << random_.below(3);
    for (Node& node : nodes_) {
      if (random_.one_in(other_one_in)) node.kind = random_.pick(kinds);
      if (node.kind == NodeKind::kChild) node.graph = draw_child(node.id);
      // HIP can disable only these three kinds.
      if (features_.has(Feature::kDisabled) && node.kind <= NodeKind::kMemset) {
        node.enabled = !random_.one_in(disabled_one_in);
      }
      if (features_.has(Feature::kDevices) && node.kind <= NodeKind::kMemset) node.device = random_.one_in(3) ? 1 : 0;
    }
  }

  Graph draw_child(const std::string& id) {
    // HIP refuses allocations in a child graph.
    FeatureSet features = features_.without(NodeKind::kAlloc).without(NodeKind::kFree);
    if (nesting_ + 1 >= kMaxNesting || !random_.one_in(3)) features = features.without(NodeKind::kChild);
    const uint32_t nodes = random_.one_in(12) ? 0 : random_.between(1, random_.one_in(12) ? 12 : 3);
    Shape shape = random_shape(random_.pick(kFamilies), nodes, random_);
    draw_costs(shape, /*may_be_even=*/true, random_);
    return FeatureGenerator(std::move(shape), features, id + "_", nesting_ + 1, random_).build();
  }

  void draw_buffers() {
    for (NodeId node = 0; node < shape_.nodes; ++node) {
      if (nodes_[node].kind == NodeKind::kAlloc) draw_lifetime(node);
      if (features_.has(Feature::kBuffers) && random_.one_in(4)) draw_ordered_uses(node);
      if (features_.has(Feature::kConflicts) && random_.one_in(3)) {
        const bool writes = random_.one_in(2);
        touch(node, "shared" + std::to_string(random_.below(1 + shape_.nodes / 8)), writes);
      }
    }
  }

  void touch(NodeId node, const std::string& buffer, bool writes) {
    if (touches_memory(nodes_[node].kind)) (writes ? nodes_[node].writes : nodes_[node].reads).push_back(buffer);
  }

  // Uses `buffer` along a path from `node`, and returns the node after the last use, if there is one.
  NodeId use_along_path(NodeId node, const std::string& buffer) {
    while (!successors_[node].empty()) {
      node = random_.pick(successors_[node]);
      if (random_.one_in(3) || successors_[node].empty()) return node;
      if (features_.has(Feature::kBuffers)) touch(node, buffer, random_.one_in(2));
    }
    return kNoNode;
  }

  void draw_lifetime(NodeId alloc) {
    const std::string buffer = "memory_" + nodes_[alloc].id;
    nodes_[alloc].writes = {buffer};
    const NodeId last = use_along_path(alloc, buffer);
    if (last == kNoNode || !features_.has(NodeKind::kFree)) return;
    Node& node = nodes_[last];
    if (node.kind == NodeKind::kAlloc || node.kind == NodeKind::kFree) return;
    node = {.id = node.id, .kind = NodeKind::kFree, .cost_us = node.cost_us, .writes = {buffer}};
  }

  void draw_ordered_uses(NodeId writer) {
    const std::string buffer = "data_" + nodes_[writer].id;
    touch(writer, buffer, /*writes=*/true);
    if (random_.one_in(2)) {
      use_along_path(writer, buffer);
    } else {
      for (const NodeId reader : successors_[writer]) touch(reader, buffer, /*writes=*/false);
    }
  }

  Shape shape_;
  FeatureSet features_;
  std::string prefix_;
  uint32_t nesting_;
  Random& random_;
  // Both in the shape's numbering.
  std::vector<Node> nodes_;
  std::vector<std::vector<NodeId>> successors_;
};

FeatureSet draw_features(FeatureSet allowed, Random& random) {
  if (!allowed.has(NodeKind::kKernel) || allowed == FeatureSet::kernels()) return allowed;
  const uint32_t mix = random.below(6);
  if (mix < 2) return FeatureSet::kernels();
  if (mix == 2) return allowed;
  uint64_t mask = mix == 3 ? random.next() : 0;
  while (allowed.masked(mask).without(NodeKind::kKernel) == FeatureSet()) mask = 1U << random.below(kFeatureCount);
  const FeatureSet some = allowed.masked(mask).with(feature_of(NodeKind::kKernel));
  const bool frees = some.has(NodeKind::kFree) && allowed.has(NodeKind::kAlloc);
  return frees ? some.with(feature_of(NodeKind::kAlloc)) : some;
}

uint64_t dags_of_size(uint32_t nodes, Numbering numbering) {
  return numbering == Numbering::kEvery ? dag_count(nodes) : parents_first_dag_count(nodes);
}

}  // namespace

Case random_case(Random& random, const GeneratorOptions& options) {
  // Drawn even when given, so that fixing the streams leaves the graphs as they were.
  const uint32_t streams = random_streams(random);
  const Family family = options.family.value_or(random.pick(kFamilies));
  Case drawn{.streams = options.streams.value_or(streams), .family = family};

  const uint32_t nodes = random_size(options, random);
  const uint32_t in_chain = nodes > 8 && random.one_in(6) ? nodes - random.between(4, nodes / 2) : 0;
  Shape shape = random_shape(family, nodes - in_chain, random);
  if (family == Family::kReal || random.one_in(2)) mutate(shape, random.between(1, 2 + shape.nodes / 8), random);
  if (in_chain > 0) stretch(shape, in_chain, random);
  draw_costs(shape, /*may_be_even=*/true, random);
  const FeatureSet features = draw_features(options.features, random);
  if (features == FeatureSet::kernels()) {
    // Costs stay with the place in creation order rather than the node, which is as good a draw.
    draw_orders(shape, random);
    drawn.graph = build_kernels(shape);
  } else {
    drawn.graph = FeatureGenerator(std::move(shape), features, "n", /*nesting=*/0, random).build();
  }
  return drawn;
}

Case case_at(uint64_t seed, uint64_t index, const GeneratorOptions& options) {
  Random random = Random::for_case(seed, index);
  constexpr uint64_t kTinyCases = 16;
  if (index >= kTinyCases) return random_case(random, options);
  GeneratorOptions tiny = options;
  tiny.max_nodes = tiny.min_nodes =
      std::min(std::max<uint32_t>((index + 1) / 2, options.min_nodes), most_nodes(options));
  return random_case(random, tiny);
}

Case case_of_run(uint64_t seed, uint64_t index, const GeneratorOptions& options) {
  constexpr uint64_t kLargeOneIn = 250;
  GeneratorOptions sized = options;
  if (!options.max_nodes && options.min_nodes <= kUsualMaxNodes && index % kLargeOneIn == kLargeOneIn - 2) {
    // Every other one takes the upper half of the range, so that every run has several near its top.
    const bool is_upper = index / kLargeOneIn % 2 == 1;
    const uint32_t top = is_upper ? kRareMaxNodes : kRareMaxNodes / 2;
    sized.max_nodes = sized.min_nodes =
        Random::for_case(~seed, index).between(is_upper ? top / 2 : kUsualMaxNodes + 1, top);
  }
  Case drawn = case_at(seed, index, sized);
  drawn.is_asked_twice = index % 8 == 6;
  if (options.streams || index % 4 != 3) return drawn;

  // Counts go round in turn, so that none is left to chance. The low ones, which real devices have, get half the turns.
  constexpr uint32_t kLowStreams = 32;
  constexpr uint32_t kMostStreams = 256;
  const uint64_t turn = index / 8 + seed;
  drawn.streams = index % 8 == 3 ? 1 + turn % kLowStreams : kLowStreams + 1 + turn % (kMostStreams - kLowStreams);
  return drawn;
}

Graph family_graph(Family family, uint32_t nodes, uint64_t seed) {
  Random random = Random::for_case(seed, nodes);
  Shape shape = random_shape(family, nodes, random);
  draw_costs(shape, /*may_be_even=*/false, random);
  return build_kernels(shape);
}

uint64_t exhaustive_count(uint32_t max_nodes, Numbering numbering) {
  uint64_t count = 0;
  for (uint32_t nodes = 0; nodes <= max_nodes; ++nodes) count += dags_of_size(nodes, numbering);
  return count;
}

Graph exhaustive_graph(uint64_t index, Numbering numbering) {
  uint32_t nodes = 0;
  while (index >= dags_of_size(nodes, numbering)) index -= dags_of_size(nodes++, numbering);
  Shape shape = numbering == Numbering::kEvery ? dag_at(nodes, index) : parents_first_dag_at(nodes, index);
  shape.costs_us.assign(nodes, 1);
  return build_kernels(shape);
}

}  // namespace fenceline

#include "proptests/shrink.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "model/owed.h"
#include "model/random.h"
#include "proptests/feature_set.h"

namespace fenceline {
namespace {

// Steps that number the square of the nodes wait until the graph is this small.
constexpr uint32_t kSmall = 40;

// A graph that can be edited.
struct Editable {
  std::vector<Node> nodes;
  std::vector<Edge> edges;

  explicit Editable(const Graph& graph) : edges(graph.edges().begin(), graph.edges().end()) {
    nodes.reserve(graph.size());
    for (NodeId node = 0; node < graph.size(); ++node) nodes.push_back(graph.node(node));
  }

  void remove(NodeId first, NodeId last) {
    const auto removed = [&](NodeId node) { return first <= node && node < last; };
    const auto moved = [&](NodeId node) { return node < first ? node : node - (last - first); };
    std::erase_if(edges, [&](Edge edge) { return removed(edge.from) || removed(edge.to); });
    for (Edge& edge : edges) edge = {moved(edge.from), moved(edge.to)};
    nodes.erase(nodes.begin() + first, nodes.begin() + last);
  }

  void drop_repeated_edges() {
    std::set<Edge> seen;
    std::erase_if(edges, [&](Edge edge) { return edge.from == edge.to || !seen.insert(edge).second; });
  }

  // Edges into `node` go to each of `heads` instead, and edges out of it leave from each of `tails`.
  void reroute(NodeId node, std::span<const NodeId> heads, std::span<const NodeId> tails) {
    for (const Edge edge : std::exchange(edges, {})) {
      if (edge.to == node) {
        for (const NodeId head : heads) edges.push_back({edge.from, head});
      } else if (edge.from == node) {
        for (const NodeId tail : tails) edges.push_back({tail, edge.to});
      } else {
        edges.push_back(edge);
      }
    }
    drop_repeated_edges();
    remove(node, node + 1);
  }

  void merge(NodeId node, NodeId into) { reroute(node, {&into, 1}, {&into, 1}); }

  void unfold(NodeId node) {
    const Graph child = nodes[node].graph;
    const NodeId base = nodes.size();
    std::vector<NodeId> roots;
    std::vector<NodeId> leaves;
    for (NodeId inner = 0; inner < child.size(); ++inner) {
      Node added = child.node(inner);
      while (std::ranges::contains(nodes, added.id, &Node::id)) added.id += '_';
      nodes.push_back(std::move(added));
      if (child.predecessors(inner).empty()) roots.push_back(base + inner);
      if (child.successors(inner).empty()) leaves.push_back(base + inner);
    }
    for (const auto [from, to] : child.edges()) edges.push_back({base + from, base + to});
    reroute(node, roots, leaves);
  }

  void create_in_order(std::span<const NodeId> order) {
    std::vector<NodeId> place(order.size());
    std::vector<Node> reordered;
    for (const NodeId node : order) {
      place[node] = reordered.size();
      reordered.push_back(std::move(nodes[node]));
    }
    nodes = std::move(reordered);
    for (Edge& edge : edges) edge = {place[edge.from], place[edge.to]};
  }

  std::optional<Graph> build() const {
    GraphBuilder builder;
    builder.reserve(nodes.size(), edges.size());
    for (const Node& node : nodes) builder.add_node(node);
    for (const auto [from, to] : edges) builder.add_edge(from, to);
    try {
      return std::move(builder).build();
    } catch (const CycleError&) {
      return std::nullopt;
    }
  }
};

// Calls `visit(first, last)` for halves of [0, count), then quarters, and so on down to single items.
void for_each_chunk(uint32_t count, const std::function<void(uint32_t, uint32_t)>& visit) {
  for (uint32_t width = std::bit_floor(count); width > 0; width /= 2) {
    for (uint32_t first = 0; first < count; first += width) {
      if (width == 1 || count - first > width / 2) visit(first, std::min(count, first + width));
    }
  }
}

bool changes_lifetime(const Node& node) { return node.kind == NodeKind::kAlloc || node.kind == NodeKind::kFree; }

// Each takes away one thing that makes a node more than a plain kernel.
constexpr std::array<void (*)(Node&), 6> kPlainer = {
    [](Node& node) { node = {.id = node.id}; },
    [](Node& node) {
      if (!changes_lifetime(node)) node.reads = node.writes = {};
    },
    [](Node& node) {
      node.cost_us = 1;
      node.label.clear();
    },
    [](Node& node) { node.device = 0; },
    [](Node& node) { node.enabled = true; },
    [](Node& node) {
      node.kind = NodeKind::kKernel;
      node.graph = {};
    },
};

bool has_conflicts(const Graph& graph) {
  return graph.flat().buffer_count() > 0 && FeatureSet::of(graph).has(Feature::kConflicts);
}

Graph descend(Graph graph, const GraphPredicate& fails, const std::function<bool()>& must_stop) {
  // After a success, going on from the same place in the new list spares retrying the bold steps that just failed.
  Simplifications steps(graph);
  for (size_t index = 0, tried = 0; tried < steps.size() && !must_stop();) {
    index %= steps.size();
    if (const std::optional<Graph> simpler = steps.at(index); simpler && fails(*simpler)) {
      graph = *simpler;
      steps = Simplifications(graph);
      tried = 0;
    } else {
      ++index;
      ++tried;
    }
  }
  return graph;
}

// The same size or one node less, in another order or with an edge moved.
std::optional<Graph> vary(const Graph& graph, Random& random) {
  Editable draft(graph);
  if (random.one_in(2)) {
    const NodeId node = random.below(graph.size());
    const NodeId other = random.below(graph.size());
    if (node == other || random.one_in(2)) {
      draft.remove(node, node + 1);
    } else {
      draft.merge(node, other);
    }
  }
  const uint32_t how = random.between(1, 7);
  if ((how & 1) != 0) random.shuffle(draft.edges);
  if ((how & 2) != 0) {
    std::vector<NodeId> order(draft.nodes.size());
    std::ranges::iota(order, 0);
    random.shuffle(order);
    draft.create_in_order(order);
  }
  if ((how & 4) != 0 && !draft.edges.empty()) {
    Edge& edge = draft.edges[random.below(draft.edges.size())];
    NodeId& end = random.one_in(2) ? edge.from : edge.to;
    end = random.below(draft.nodes.size());
    draft.drop_repeated_edges();
  }
  std::optional<Graph> varied = draft.build();
  return varied && keeps_lifetimes(*varied) && !has_conflicts(*varied) ? varied : std::nullopt;
}

// `buffers` collects the old names, in the order of their new numbers.
Graph with_prefix(const Graph& graph, const std::string& prefix, std::vector<std::string>& buffers) {
  const auto rename = [&](std::string& buffer) {
    if (!std::ranges::contains(buffers, buffer)) buffers.push_back(buffer);
    buffer = "b" + std::to_string(std::ranges::find(buffers, buffer) - buffers.begin());
  };
  Editable draft(graph);
  for (NodeId id = 0; id < graph.size(); ++id) {
    Node& node = draft.nodes[id];
    node.id = prefix + std::to_string(id);
    std::ranges::for_each(node.reads, rename);
    std::ranges::for_each(node.writes, rename);
    if (node.kind == NodeKind::kChild) node.graph = with_prefix(node.graph, node.id + "_", buffers);
  }
  return *draft.build();
}

}  // namespace

struct Simplifications::Draft : Editable {
  using Editable::Editable;
};

Simplifications::Simplifications(const Graph& graph)
    : graph_(graph), has_conflicts_(has_conflicts(graph)), keeps_lifetimes_(keeps_lifetimes(graph)) {
  for (const auto plainer : kPlainer) {
    steps_.emplace_back([=](Draft& draft) { std::ranges::for_each(draft.nodes, plainer); });
  }
  if (graph.has_children() || graph.buffer_count() > 0) {
    // All the order that is owed, spelt out in kernels and edges.
    steps_.emplace_back([graph](Draft& draft) {
      draft = Draft(with_buffer_edges(graph));
      std::ranges::for_each(draft.nodes, kPlainer.front());
    });
  }
  add_removals();
  add_child_steps();
  add_merges();
  add_plainer_nodes();
  add_reorderings();
}

std::optional<Graph> Simplifications::at(size_t index) const {
  Draft draft(graph_);
  steps_[index](draft);
  std::optional<Graph> simpler = draft.build();
  if (!simpler || *simpler == graph_) return std::nullopt;
  if ((keeps_lifetimes_ && !keeps_lifetimes(*simpler)) || (!has_conflicts_ && has_conflicts(*simpler))) {
    return std::nullopt;
  }
  return simpler;
}

void Simplifications::add_removals() {
  for_each_chunk(graph_.size(), [&](NodeId first, NodeId last) {
    steps_.emplace_back([=](Draft& draft) { draft.remove(first, last); });
  });
  for_each_chunk(graph_.edges().size(), [&](uint32_t first, uint32_t last) {
    steps_.emplace_back(
        [=](Draft& draft) { draft.edges.erase(draft.edges.begin() + first, draft.edges.begin() + last); });
  });
  for (NodeId node = 0; node < graph_.size(); ++node) {
    if (graph_.predecessors(node).empty() || graph_.successors(node).empty()) continue;
    steps_.emplace_back([node, graph = graph_](Draft& draft) { draft.reroute(node, graph.successors(node), {}); });
  }
}

void Simplifications::add_child_steps() {
  for (NodeId node = 0; node < graph_.size(); ++node) {
    if (graph_.kind(node) != NodeKind::kChild) continue;
    steps_.emplace_back([node](Draft& draft) { draft = Draft(Graph(draft.nodes[node].graph)); });
    steps_.emplace_back([node](Draft& draft) { draft.unfold(node); });
    const auto inner = std::make_shared<const Simplifications>(graph_.child(node));
    for (size_t index = 0; index < inner->size(); ++index) {
      steps_.emplace_back([=](Draft& draft) {
        if (const std::optional<Graph> simpler = inner->at(index)) draft.nodes[node].graph = *simpler;
      });
    }
  }
}

void Simplifications::add_plainer_nodes() {
  for (NodeId id = 0; id < graph_.size(); ++id) {
    const Node node = graph_.node(id);
    for (const auto plainer : kPlainer) {
      Node changed = node;
      plainer(changed);
      if (changed != node) steps_.emplace_back([=](Draft& draft) { plainer(draft.nodes[id]); });
    }
  }
}

void Simplifications::add_merges() {
  const auto add = [&](NodeId node, NodeId into) {
    steps_.emplace_back([=](Draft& draft) { draft.merge(node, into); });
  };
  if (graph_.size() > kSmall) {
    for (const auto [from, to] : graph_.edges()) add(to, from);
    return;
  }
  for (NodeId node = 0; node < graph_.size(); ++node) {
    for (NodeId into = 0; into < graph_.size(); ++into) {
      // Two nodes without edges merge into what a removal already gives.
      const bool has_edges = !graph_.predecessors(node).empty() || !graph_.successors(node).empty();
      if (node != into && has_edges) add(node, into);
    }
  }
}

// Towards parents first, and then towards sorted edges.
void Simplifications::add_reorderings() {
  if (!std::ranges::is_sorted(graph_.topological_order())) {
    steps_.emplace_back([graph = graph_](Draft& draft) {
      draft.create_in_order(graph.topological_order());
      std::ranges::sort(draft.edges);
    });
    steps_.emplace_back([graph = graph_](Draft& draft) { draft.create_in_order(graph.topological_order()); });
  }
  const std::span<const Edge> edges = graph_.edges();
  if (std::ranges::is_sorted(edges)) return;
  steps_.emplace_back([](Draft& draft) { std::ranges::sort(draft.edges); });
  for (size_t index = 1; index < edges.size() && graph_.size() <= kSmall; ++index) {
    if (edges[index] >= edges[index - 1]) continue;
    steps_.emplace_back([index](Draft& draft) { std::swap(draft.edges[index - 1], draft.edges[index]); });
  }
}

Graph shrink(Graph graph, const GraphPredicate& fails, uint32_t detours, const std::function<bool()>& must_stop) {
  graph = descend(std::move(graph), fails, must_stop);
  Random random(graph.size());
  // A descent that leads nowhere costs many tries, so it counts as many.
  constexpr uint32_t kDescentCost = 25;
  for (uint32_t spent = 0; spent < detours && graph.size() > 1 && graph.size() <= kSmall && !must_stop(); ++spent) {
    const std::optional<Graph> varied = vary(graph, random);
    if (!varied || !fails(*varied)) continue;
    const Graph reached = descend(*varied, fails, must_stop);
    if (is_smaller(reached, graph)) {
      graph = reached;
      spent = 0;
    } else {
      spent += kDescentCost;
    }
  }
  return graph;
}

Graph renumbered(const Graph& graph) {
  std::vector<std::string> buffers;
  return with_prefix(graph, "n", buffers);
}

bool is_smaller(const Graph& graph, const Graph& other) {
  return std::pair(graph.flat().size(), graph.flat().edges().size()) <
         std::pair(other.flat().size(), other.flat().edges().size());
}

}  // namespace fenceline

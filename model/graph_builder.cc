#include <algorithm>
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <charconv>
#include <numeric>
#include <queue>

#include "model/graph.h"

namespace fenceline {

struct GraphBuilder::BufferIndex {
  boost::unordered_flat_map<std::string, BufferId> ids;
  // For each buffer, where its latest access is stored.
  std::vector<size_t> latest_access;
};

GraphBuilder::GraphBuilder() : data_(std::make_shared<Graph::Data>()) {}
GraphBuilder::GraphBuilder(GraphBuilder&&) noexcept = default;
GraphBuilder::~GraphBuilder() = default;

GraphBuilder GraphBuilder::with_nodes_of(const Graph& graph) {
  GraphBuilder builder;
  if (graph.has_children() || graph.buffer_count() > 0) {
    for (NodeId node = 0; node < graph.size(); ++node) builder.add_node(graph.node(node));
  } else {
    builder.data_->traits = graph.data_->traits;
    builder.data_->names = graph.data_->names;
    builder.data_->labels = graph.data_->labels;
    builder.data_->has_silent_nodes = graph.has_silent_nodes();
    builder.data_->is_all_on_device_0 = graph.is_all_on_device_0();
  }
  return builder;
}

void GraphBuilder::reserve(size_t nodes, size_t edges) {
  data_->traits.reserve(nodes);
  data_->names.ends.reserve(nodes);
  data_->names.text.reserve(4 * nodes);
  data_->edges.reserve(edges);
}

NodeId GraphBuilder::add_traits(std::string_view id, const Graph::Traits& traits) {
  const NodeId node = size();
  data_->traits.push_back(traits);
  data_->names.set(node, id);
  data_->has_silent_nodes |= traits.silent;
  data_->is_all_on_device_0 &= traits.device == 0;
  return node;
}

NodeId GraphBuilder::add_kernel(std::string_view id, double cost_us) {
  return add_traits(id, {.cost_us = cost_us, .kind = NodeKind::kKernel, .enabled = true});
}

NodeId GraphBuilder::add_numbered_kernel(double cost_us) {
  std::array<char, 12> id = {'n'};
  return add_kernel({id.data(), std::to_chars(id.data() + 1, id.data() + id.size(), size()).ptr}, cost_us);
}

NodeId GraphBuilder::add_node(const Node& node) {
  const bool silent = !node.enabled || node.kind == NodeKind::kEmpty || node.kind == NodeKind::kChild;
  const NodeId id = add_traits(node.id, {node.cost_us, node.device, node.kind, node.enabled, node.complete, silent});
  data_->labels.set(id, node.label);
  if (!node.reads.empty() || !node.writes.empty()) {
    if (node.kind == NodeKind::kChild) {
      throw InputError("the child node " + node.id + " has reads or writes: put them on the nodes inside it");
    }
    data_->access_ends.resize(id, data_->accesses.size());
    const bool changes_lifetime = node.kind == NodeKind::kAlloc || node.kind == NodeKind::kFree;
    for (const std::string& buffer : node.reads) add_access(buffer, /*writes=*/changes_lifetime);
    for (const std::string& buffer : node.writes) add_access(buffer, /*writes=*/true);
    data_->access_ends.push_back(data_->accesses.size());
  }
  if (node.kind == NodeKind::kChild) {
    data_->children.push_back({.node = id, .graph = node.graph});
    data_->nesting = std::max(data_->nesting, node.graph.data_->nesting + 1);
  }
  return id;
}

void GraphBuilder::add_access(std::string_view buffer, bool writes) {
  if (!buffers_) buffers_ = std::make_unique<BufferIndex>();
  const auto [entry, is_new] = buffers_->ids.try_emplace(std::string(buffer), data_->buffer_names.size());
  if (is_new) {
    data_->buffer_names.emplace_back(buffer);
    buffers_->latest_access.emplace_back();
  }
  size_t& latest = buffers_->latest_access[entry->second];
  const size_t first_of_node = data_->access_ends.empty() ? 0 : data_->access_ends.back();
  if (is_new || latest < first_of_node) {
    latest = data_->accesses.size();
    data_->accesses.push_back({.buffer = entry->second});
  }
  (writes ? data_->accesses[latest].writes : data_->accesses[latest].reads) = true;
}

void GraphBuilder::link() {
  std::vector<uint32_t>& starts = data_->list_starts;
  std::vector<NodeId>& neighbours = data_->neighbours;
  const size_t list_count = size_t{2} * size();
  // Counting two places ahead lets the same array serve as the cursors that fill the lists.
  starts.assign(list_count + 2, 0);
  for (const auto [from, to] : data_->edges) {
    if (from >= size() || to >= size()) {
      throw InputError("an edge names node " + std::to_string(std::max(from, to)) + ", which is past the last");
    }
    ++starts[2 * from + 2];
    ++starts[2 * to + 3];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  neighbours.resize(starts.back());
  for (const auto [from, to] : data_->edges) {
    neighbours[starts[2 * from + 1]++] = to;
    neighbours[starts[2 * to + 2]++] = from;
  }

  // Drop repeats. The order's storage is free until the sort.
  std::vector<uint32_t>& last_listed_in = data_->topological_order;
  last_listed_in.assign(size(), kNoNode);
  uint32_t kept = 0;
  for (uint32_t list = 0, next = 0; list < list_count; ++list) {
    for (; next < starts[list + 1]; ++next) {
      const NodeId neighbour = neighbours[next];
      neighbours[kept] = neighbour;
      kept += std::exchange(last_listed_in[neighbour], list) != list;
    }
    starts[list + 1] = kept;
  }
  neighbours.resize(kept);
  data_->distinct_edge_count = kept / 2;
}

void GraphBuilder::sort_topologically() {
  std::vector<NodeId>& order = data_->topological_order;
  if (std::ranges::all_of(data_->edges, [](Edge edge) { return edge.from < edge.to; })) {
    std::ranges::iota(order, 0);
    return;
  }
  const Graph graph(data_);
  order.clear();
  std::vector<uint32_t> unmet(size());
  for (NodeId node = 0; node < size(); ++node) unmet[node] = graph.predecessors(node).size();
  // A scan takes ready nodes in creation order. Only those that become ready behind it need the heap.
  std::priority_queue<NodeId, std::vector<NodeId>, std::greater<>> behind;
  for (NodeId scan = 0; scan < size(); ++scan) {
    if (unmet[scan] > 0) continue;
    for (NodeId node = scan;;) {
      order.push_back(node);
      for (const NodeId successor : graph.successors(node)) {
        if (--unmet[successor] == 0 && successor < scan) behind.push(successor);
      }
      if (behind.empty()) break;
      node = behind.top();
      behind.pop();
    }
  }
  if (order.size() < size()) refuse_cycle(unmet);
}

void GraphBuilder::refuse_cycle(std::span<const uint32_t> unmet) const {
  const Graph graph(data_);
  // Every unsorted node has an unsorted predecessor, so walking backwards must come round.
  const auto unsorted = [&](NodeId node) { return unmet[node] > 0; };
  std::vector<NodeId> came_from(size(), kNoNode);
  NodeId node = 0;
  while (!unsorted(node)) ++node;
  while (came_from[node] == kNoNode) {
    came_from[node] = *std::ranges::find_if(graph.predecessors(node), unsorted);
    node = came_from[node];
  }
  std::vector<NodeId> cycle = {node};
  for (NodeId back = came_from[node]; back != node; back = came_from[back]) cycle.push_back(back);
  std::ranges::reverse(cycle);
  std::ranges::rotate(cycle, std::ranges::min_element(cycle));

  constexpr size_t kMaxNamed = 50;
  std::string message = "the graph has a cycle: ";
  for (size_t i = 0; i < std::min(cycle.size(), kMaxNamed); ++i) message += std::string(graph.name(cycle[i])) + " -> ";
  if (cycle.size() > kMaxNamed) message += "(" + std::to_string(cycle.size() - kMaxNamed) + " more) -> ";
  message += graph.name(cycle.front());
  throw CycleError(message, std::move(cycle));
}

Graph GraphBuilder::build(uint32_t max_nesting) && {
  if (data_->nesting > max_nesting) {
    throw InputError("child graphs are nested more than " + std::to_string(max_nesting) + " deep");
  }
  link();
  sort_topologically();
  if (!data_->children.empty()) flatten();
  return Graph(std::move(data_));
}

}  // namespace fenceline

#include "model/graph.h"

#include <algorithm>
#include <array>

namespace fenceline {
namespace {

constexpr std::array<std::string_view, kNodeKindCount> kKindNames = {
    "kernel", "memcpy", "memset", "host", "empty", "child", "event_record", "event_wait", "alloc", "free"};

}  // namespace

std::string_view to_string(NodeKind kind) { return kKindNames[static_cast<size_t>(kind)]; }

std::optional<NodeKind> node_kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kKindNames, name);
  if (found == kKindNames.end()) return std::nullopt;
  return static_cast<NodeKind>(found - kKindNames.begin());
}

Graph::Data::Data() = default;
Graph::Data::~Data() = default;

Graph::Graph() {
  static const Data nothing;
  // Owns nothing, so copies of the empty graph count no references.
  data_ = std::shared_ptr<const Data>(std::shared_ptr<void>(), &nothing);
}

void Graph::Strings::set(NodeId node, std::string_view value) {
  if (value.empty()) return;
  if (ends.size() < node) ends.resize(node, text.size());
  text += value;
  ends.push_back(text.size());
}

std::span<const Access> Graph::accesses(NodeId node) const {
  const std::vector<uint32_t>& ends = data_->access_ends;
  if (node >= ends.size()) return {};
  const uint32_t begin = node == 0 ? 0 : ends[node - 1];
  return std::span(data_->accesses).subspan(begin, ends[node] - begin);
}

Node Graph::node(NodeId node) const {
  Node described{.id = std::string(name(node)),
                 .kind = kind(node),
                 .label = std::string(label(node)),
                 .cost_us = cost_us(node),
                 .device = device(node),
                 .enabled = enabled(node),
                 .complete = complete(node)};
  for (const Access& access : accesses(node)) {
    if (access.reads) described.reads.emplace_back(buffer_name(access.buffer));
    if (access.writes) described.writes.emplace_back(buffer_name(access.buffer));
  }
  if (described.kind == NodeKind::kChild) described.graph = child(node);
  return described;
}

const Graph::Child& Graph::child_entry(NodeId node) const {
  const auto found = std::ranges::lower_bound(data_->children, node, {}, &Child::node);
  if (found == data_->children.end() || found->node != node) throw std::logic_error("not a child node");
  return *found;
}

const Graph& Graph::child(NodeId node) const { return child_entry(node).graph; }

NodeId Graph::inner_base(NodeId node) const { return child_entry(node).inner_base; }

NodeId Graph::written_as(NodeId flat_node) const {
  return data_->written.empty() ? flat_node : data_->written[flat_node];
}

bool Graph::operator==(const Graph& other) const {
  if (data_ == other.data_) return true;
  if (size() != other.size() || data_->edges != other.data_->edges) return false;
  for (NodeId id = 0; id < size(); ++id) {
    if (node(id) != other.node(id)) return false;
  }
  return true;
}

Graph twice(const Graph& graph) {
  GraphBuilder builder;
  const NodeId first = builder.add_node({.id = "launch 1", .kind = NodeKind::kChild, .graph = graph});
  const NodeId second = builder.add_node({.id = "launch 2", .kind = NodeKind::kChild, .graph = graph});
  builder.add_edge(first, second);
  return std::move(builder).build(/*max_nesting=*/GraphBuilder::kMaxNesting + 1);
}

}  // namespace fenceline

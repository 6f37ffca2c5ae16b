#include "hip_backend/wire.h"

#include <algorithm>
#include <utility>

namespace fenceline::hip {

WireWriter& WireWriter::operator<<(std::string_view text) {
  std::ranges::replace_copy(text, std::back_inserter(line_), '\n', ' ');
  return *this;
}

WireWriter& WireWriter::operator<<(const Graph& graph) {
  *this << graph.size();
  for (NodeId node = 0; node < graph.size(); ++node) {
    const bool is_plain = graph.kind(node) == NodeKind::kKernel && graph.enabled(node) && graph.device(node) == 0 &&
                          graph.accesses(node).empty();
    *this << is_plain;
    if (is_plain) continue;
    const auto whole_us = static_cast<uint32_t>(std::min(graph.cost_us(node), 1e9));
    *this << graph.kind(node) << graph.enabled(node) << graph.device(node) << whole_us << graph.accesses(node).size();
    // Buffer ids are each graph's own, so an alloc and its free are matched by a hash of the name.
    for (const Access& access : graph.accesses(node))
      *this << std::hash<std::string_view>()(graph.buffer_name(access.buffer));
    if (graph.kind(node) == NodeKind::kChild) *this << graph.child(node);
  }
  *this << graph.edges().size();
  for (const auto [from, to] : graph.edges()) *this << from << to;
  return *this;
}

WireReader& WireReader::operator>>(Graph& graph) {
  GraphBuilder builder;
  for (auto nodes = read<uint32_t>(); nodes > 0; --nodes) {
    const std::string id = std::to_string(position_);
    if (read<bool>()) {
      builder.add_kernel(id);
      continue;
    }
    Node node{.id = id};
    *this >> node.kind >> node.enabled >> node.device;
    node.cost_us = read<uint32_t>();
    for (const uint64_t buffer : read<std::vector<uint64_t>>()) node.writes.push_back(std::to_string(buffer));
    if (node.kind == NodeKind::kChild) *this >> node.graph;
    builder.add_node(node);
  }
  for (auto edges = read<size_t>(); edges > 0; --edges) {
    const auto from = read<NodeId>();
    builder.add_edge(from, read<NodeId>());
  }
  graph = std::move(builder).build(GraphBuilder::kMaxNesting + 1);
  return *this;
}

WireWriter& WireWriter::operator<<(const Op& op) { return *this << op.kind << op.any_order << op.stream << op.target; }
WireReader& WireReader::operator>>(Op& op) { return *this >> op.kind >> op.any_order >> op.stream >> op.target; }

WireWriter& WireWriter::operator<<(const Schedule& schedule) {
  return *this << schedule.graph << schedule.ops << schedule.launch_stream.has_value()
               << schedule.launch_stream.value_or(0);
}

WireReader& WireReader::operator>>(Schedule& schedule) {
  *this >> schedule.graph >> schedule.ops;
  const auto has_launch_stream = read<bool>();
  const auto launch_stream = read<StreamId>();
  if (has_launch_stream) schedule.launch_stream = launch_stream;
  return *this;
}

WireReader& WireReader::operator>>(std::string& text) {
  text = line_.substr(std::exchange(position_, line_.size()));
  return *this;
}

uint64_t WireReader::next_number() {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(line_.data() + position_, line_.data() + line_.size(), number);
  if (error != std::errc() || *end != ' ') throw Undecided("the runtime's worker sent a damaged message");
  position_ = end + 1 - line_.data();
  return number;
}

}  // namespace fenceline::hip

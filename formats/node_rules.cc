#include "formats/node_rules.h"

#include <fmt/format.h>

#include <boost/unordered/unordered_flat_map.hpp>

#include "formats/limits.h"
#include "formats/text.h"

namespace fenceline {

struct NameIndex::Table {
  boost::unordered_flat_map<std::string_view, uint32_t> numbers;
};

NameIndex::NameIndex(size_t expected) : table_(std::make_unique<Table>()) { table_->numbers.reserve(expected); }
NameIndex::NameIndex(NameIndex&&) noexcept = default;
NameIndex::~NameIndex() = default;

uint32_t NameIndex::add(std::string_view name, uint32_t number) {
  return table_->numbers.try_emplace(name, number).first->second;
}

uint32_t NameIndex::find(std::string_view name) const {
  const auto found = table_->numbers.find(name);
  return found == table_->numbers.end() ? kAbsent : found->second;
}

std::optional<std::string> claim_id(NameIndex& ids, std::string_view id, NodeId node) {
  if (id.empty()) return "a node's id must not be empty";
  if (id == "@entry" || id == "@exit") return fmt::format("the id \"{}\" is reserved for the launch stream", id);
  if (ids.add(id, node) != node) return fmt::format("repeated node id {}", in_quotes(id));
  return std::nullopt;
}

std::optional<std::string> add_or_refuse(GraphBuilder& builder, const Node& node) {
  if (node.kind == NodeKind::kChild && node.id.size() > kMaxChildIdBytes) {
    return fmt::format("a child node's id is over the limit of {} bytes", kMaxChildIdBytes);
  }
  try {
    builder.add_node(node);
    return std::nullopt;
  } catch (const InputError& refusal) {
    return printable(refusal.what());
  }
}

std::optional<NodeKind> parse_node_kind(std::string_view name) { return node_kind_named(lower_case(name)); }

std::string unknown_kind_message(std::string_view name) {
  std::string message = fmt::format("unknown kind {}: expected one of", in_quotes(name));
  for (int kind = 0; kind < kNodeKindCount; ++kind) {
    message += fmt::format("{} {}", kind == 0 ? "" : ",", to_string(static_cast<NodeKind>(kind)));
  }
  return message;
}

std::string too_deep_message() {
  return fmt::format("child graphs are nested deeper than the limit of {}", GraphBuilder::kMaxNesting);
}

size_t closing_edge(const CycleError& cycle, std::span<const Edge> edges) {
  const std::span<const NodeId> nodes = cycle.nodes();
  boost::unordered_flat_map<NodeId, NodeId> unseen;
  for (size_t i = 0; i < nodes.size(); ++i) unseen[nodes[i]] = nodes[(i + 1) % nodes.size()];
  for (size_t index = 0;; ++index) {
    const auto found = unseen.find(edges[index].from);
    if (found != unseen.end() && found->second == edges[index].to) unseen.erase(found);
    if (unseen.empty()) return index;
  }
}

}  // namespace fenceline

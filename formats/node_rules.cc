#include "formats/node_rules.h"

#include <fmt/format.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "base/text.h"
#include "formats/limits.h"

namespace fenceline {

// The hash table holds only positions in `entries`, so that for a million names it still fits into the cache.
struct NameIndex::Table {
  struct Entry {
    std::string_view name;
    uint32_t number;
  };

  // Hashes and compares positions and names alike.
  struct ByName {
    using is_transparent = void;
    using is_avalanching = std::true_type;
    const std::vector<Entry>* entries;

    static std::string_view name(std::string_view text) { return text; }
    std::string_view name(uint32_t position) const { return (*entries)[position].name; }
    // The high bits choose the place. Names that differ only in their last byte tend to be used together, so they
    // share one, which spares a large set most of its cache misses.
    size_t operator()(auto key) const {
      const std::string_view text = name(key);
      return text.empty() ? 0 : boost::hash<std::string_view>()(text.substr(0, text.size() - 1)) + text.back();
    }
    bool operator()(auto a, auto b) const { return name(a) == name(b); }
  };

  std::vector<Entry> entries;
  boost::unordered_flat_set<uint32_t, ByName, ByName> positions{0, ByName{&entries}, ByName{&entries}};
};

NameIndex::NameIndex(size_t expected) : table_(std::make_unique<Table>()) {
  table_->entries.reserve(expected);
  table_->positions.reserve(expected);
}
NameIndex::NameIndex(NameIndex&&) noexcept = default;
NameIndex::~NameIndex() = default;

uint32_t NameIndex::add(std::string_view name, uint32_t number) {
  std::vector<Table::Entry>& entries = table_->entries;
  entries.push_back({name, number});
  const auto [position, is_new] = table_->positions.insert(static_cast<uint32_t>(entries.size() - 1));
  if (!is_new) entries.pop_back();
  return entries[*position].number;
}

uint32_t NameIndex::find(std::string_view name) const {
  const auto position = table_->positions.find(name);
  return position == table_->positions.end() ? kAbsent : table_->entries[*position].number;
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

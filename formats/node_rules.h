// What every reader asks of nodes. These say what is wrong; the reader knows where.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "model/graph.h"

namespace fenceline {

// Numbers by name. The names must outlive it.
class NameIndex {
 public:
  static constexpr uint32_t kAbsent = kNoNode;

  explicit NameIndex(size_t expected = 0);
  NameIndex(NameIndex&&) noexcept;
  ~NameIndex();

  // The number that `name` has afterwards: `number`, unless it had one.
  uint32_t add(std::string_view name, uint32_t number);
  uint32_t find(std::string_view name) const;

 private:
  struct Table;
  std::unique_ptr<Table> table_;
};

// Gives `id` the number `node`, or says why a node cannot have that id.
std::optional<std::string> claim_id(NameIndex& ids, std::string_view id, NodeId node);

// Adds the node, or says why it cannot be added.
std::optional<std::string> add_or_refuse(GraphBuilder& builder, const Node& node);

// In any letter case.
std::optional<NodeKind> parse_node_kind(std::string_view name);
std::string unknown_kind_message(std::string_view name);
std::string too_deep_message();

// The edge of the cycle that was written last, and so closed it, as an index into `edges`.
size_t closing_edge(const CycleError& cycle, std::span<const Edge> edges);

}  // namespace fenceline

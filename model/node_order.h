// For each two nodes of a flat graph, whether the first is certain to finish before the second starts.
#pragma once

#include <optional>
#include <vector>

#include "model/schedule.h"

namespace fenceline {

// A bit for each pair, so meant for graphs of up to some thousand nodes. Takes kEntry and kExit too. Nodes that are
// silent, are not run exactly once or can never start are ordered with nothing.
class NodeOrder {
 public:
  explicit NodeOrder(uint32_t nodes)
      : nodes_(nodes), row_words_((nodes + 2 + 63) / 64), bits_(row_words_ * (nodes + 2)) {}

  bool ordered(NodeId before, NodeId after) const {
    return ((bits_[word(before, after)] >> (index(after) % 64)) & 1) != 0;
  }
  void set(NodeId before, NodeId after) { bits_[word(before, after)] |= uint64_t{1} << (index(after) % 64); }

  // A pair that this relation orders and `other` does not.
  std::optional<Edge> first_pair_not_in(const NodeOrder& other) const;
  bool operator==(const NodeOrder&) const = default;

 private:
  size_t index(NodeId node) const { return node < kEntry ? node : nodes_ + (node - kEntry); }
  NodeId node_at(size_t index) const { return index < nodes_ ? index : kEntry + (index - nodes_); }
  size_t word(NodeId before, NodeId after) const { return index(before) * row_words_ + index(after) / 64; }

  uint32_t nodes_;
  size_t row_words_;
  std::vector<uint64_t> bits_;
};

}  // namespace fenceline

// The small random changes that the search tries on a draft.
#pragma once

#include "model/random.h"
#include "sched/local_search/draft.h"

namespace fenceline::local_search {

// Positions in a draft's order, from `begin` up to but not including `end`.
struct Stretch {
  uint32_t begin;
  uint32_t end;

  uint32_t size() const { return end - begin; }
};

// Every change to the draft goes through this, since it keeps track of where each node stands.
class Moves {
 public:
  // A stretch as it was.
  using Snapshot = std::vector<std::pair<NodeId, StreamRule>>;

  Moves(const Graph& graph, Draft& draft, Random& random);

  uint32_t position(NodeId node) const { return position_[node]; }

  // Changes the stretch, or returns false. The order still keeps every edge.
  bool propose(Stretch stretch);
  // The first position that the last proposal touched.
  uint32_t changed_from() const { return changed_from_; }
  void undo() { restore(changed_from_, before_); }

  void save(Stretch stretch, Snapshot& snapshot) const;
  void restore(uint32_t begin, const Snapshot& snapshot);

 private:
  bool change_rule(uint32_t at);
  bool shift(uint32_t from, uint32_t to);

  const Graph& graph_;
  Draft& draft_;
  Random& random_;
  // For each node: its position, and the latest shift to take it along.
  std::vector<uint32_t> position_;
  std::vector<uint32_t> dragged_by_;
  uint32_t shifts_ = 0;
  uint32_t changed_from_ = 0;
  Snapshot before_;
};

}  // namespace fenceline::local_search

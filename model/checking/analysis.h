// What one schedule guarantees: which ops can execute, and which pairs hold in every interleaving.
#pragma once

#include <optional>
#include <vector>

#include "model/checking/demands.h"
#include "model/checking/search.h"

namespace fenceline::checking {

inline constexpr uint32_t kDefaultSearchStates = 200'000;

class Analysis {
 public:
  // Stops judging the nodes that a deadlock keeps from ever starting.
  Analysis(const Schedule& schedule, uint32_t max_search_states);
  Analysis(const Analysis&) = delete;

  const Program& program() const { return program_; }
  const Neighbours& neighbours() const;
  // For ClockSweep.
  std::span<const Tick> order() const { return order_; }
  // Both are null without signals. The first ignores hardware queues, and the second honours them.
  const Search* order_search() const { return order_search_ ? &*order_search_ : nullptr; }
  const Search* progress_search() const { return queue_search_ ? &*queue_search_ : order_search(); }
  bool gave_up() const { return order_search_ && (order_search_->gave_up() || progress_search()->gave_up()); }
  bool can_finish() const { return !order_search_ || progress_search()->completion() != nullptr; }

  // The demanded pairs of judged nodes for which some interleaving breaks the relation.
  std::vector<Edge> broken(const Demands& demands, Relation relation) const;
  std::vector<Edge> broken(std::span<const Edge> pairs, Relation relation) const {
    return pairs.empty() ? std::vector<Edge>() : broken(Demands(program_, pairs), relation);
  }

 private:
  Program program_;
  mutable std::optional<Neighbours> neighbours_;
  std::vector<Tick> order_;
  std::optional<Search> order_search_;
  std::optional<Search> queue_search_;
};

}  // namespace fenceline::checking

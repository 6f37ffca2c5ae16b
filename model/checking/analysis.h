// What one schedule guarantees: which ops can execute, and which pairs hold in every interleaving.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "model/checking/demands.h"
#include "model/checking/interleavings.h"

namespace fenceline::checking {

inline constexpr uint32_t kDefaultSearchStates = 200'000;

class Analysis {
 public:
  // Stops judging the nodes that a deadlock keeps from ever starting.
  Analysis(const Schedule& schedule, uint32_t max_search_states);
  Analysis(const Analysis&) = delete;

  const Program& program() const { return program_; }
  const Neighbours& neighbours() const;
  // For sweep_clocks().
  std::span<const Tick> order() const { return order_; }
  // All are null without signals. The first ignores hardware queues, and the second honours them.
  const Interleavings* order_search(const Route& route = {}) const;
  const Interleavings* progress_search() const { return queue_search_ ? &*queue_search_ : order_search(); }
  // One that has found a deadlock, or null. Shared queues can add one, and never rule one out.
  const Interleavings* deadlock_search() const;
  // Whether any search so far has.
  bool gave_up() const;
  bool can_finish() const { return !program_.has_signals() || progress_search()->completion() != nullptr; }

  // The demanded pairs of judged nodes, sorted, that some interleaving does not put in order with `route` between.
  std::vector<Edge> broken(const Demands& demands, const Route& route = {}) const;
  std::vector<Edge> broken(std::span<const Edge> pairs, const Route& route = {}) const {
    return pairs.empty() ? std::vector<Edge>() : broken(Demands(program_, pairs), route);
  }

 private:
  Program program_;
  uint32_t max_search_states_;
  mutable std::optional<Neighbours> neighbours_;
  std::vector<Tick> order_;
  mutable std::map<Route, Interleavings> order_searches_;
  std::optional<Interleavings> queue_search_;
};

}  // namespace fenceline::checking

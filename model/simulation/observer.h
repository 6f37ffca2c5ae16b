// Watches runs start, and notes each obligation that it sees broken.
//
// What it notes adds up over all the states that it is shown, because some findings take two: a read is stale only if
// no state has it overtake its writer, which would be the plainer fault.
#pragma once

#include <set>
#include <vector>

#include "model/simulation/machine.h"

namespace fenceline::simulation {

class Observer {
 public:
  // Both must outlive it.
  Observer(const Obligations& obligations, const Machine& machine) : obligations_(obligations), machine_(machine) {}

  // False if there is too much to watch. It must then be shown nothing.
  bool can_see_all() const { return obligations_.is_complete() && machine_.caches().is_complete(); }

  // Call with the state in which the op is about to start.
  void see_start(const Machine::State& state, Machine::Index index);

  // What it has seen, and what is wrong before anything runs. Pairs count only if `starts` is set for both their runs.
  std::vector<Finding> findings(const std::vector<bool>& starts) const;

 private:
  const Obligations& obligations_;
  const Machine& machine_;
  std::set<Edge> unordered_;
  std::set<Edge> unfinished_writes_;
  std::set<Edge> unseen_writes_;
  std::set<Edge> unreleased_writes_;
};

}  // namespace fenceline::simulation

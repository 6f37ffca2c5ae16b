// Watches runs start, and notes each owed pair that it sees broken. It lists the owed pairs one by one, straight from
// their definition.
#pragma once

#include <set>
#include <vector>

#include "model/simulation/machine.h"

namespace fenceline::simulation {

class Observer {
 public:
  Observer(const Schedule& schedule, const Machine& machine);

  // False if the owed pairs were too many to list, in which case it sees only some.
  bool knows_all_pairs() const { return knows_all_pairs_; }
  // Machine::kNone for a node that is silent or not run exactly once.
  Machine::Index run_of(NodeId node) const { return runs_[slot(node)]; }

  // Call with the state in which the op is about to start.
  void see_start(const Machine::State& state, Machine::Index index);

  // What it has seen, and what is wrong before anything runs. Pairs count only if `starts` is set for both their runs.
  std::vector<Finding> findings(const std::vector<bool>& starts) const;

 private:
  size_t slot(NodeId node) const { return node < kEntry ? node : flat_.size() + (node - kEntry); }
  void count_runs();
  // The working nodes next to `node` in one direction, passing through silent ones.
  void working_neighbours(NodeId node, std::span<const NodeId> (Graph::*next)(NodeId) const,
                          std::vector<NodeId>& found);
  void list_buffer_pairs(bool needs_fences);
  void check_lifetime(BufferId buffer, std::span<const NodeId> users);
  bool within_budget(size_t work);

  const Graph& flat_;
  const Machine& machine_;
  std::vector<Machine::Index> runs_;
  // By slot: the nodes that must have finished, and those that must have been published. Graphs without buffers need
  // neither.
  std::vector<std::vector<NodeId>> conflicts_;
  std::vector<std::vector<NodeId>> needs_published_;
  std::vector<Finding> static_findings_;
  std::set<Edge> unordered_;
  std::set<Edge> unpublished_;
  std::set<Edge> unfinished_writes_;
  std::vector<NodeId> scratch_;
  size_t work_ = 0;
  bool knows_all_pairs_ = true;
};

}  // namespace fenceline::simulation

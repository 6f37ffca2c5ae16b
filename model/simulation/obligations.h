// What a graph asks of a schedule, worked out for the simulator straight from docs/model.md.
//
// It reads only the graph as the user wrote it, with its child graphs nested, and never Graph::flat() or anything else
// that the checker uses. So a mistake in flattening cannot fool both judges. It lists every pair, one by one.
#pragma once

#include <span>
#include <vector>

#include "model/finding.h"

namespace fenceline::simulation {

// Nodes go by the numbers that ops use.
class Obligations {
 public:
  struct Task {
    bool works = false;
    NodeKind kind = NodeKind::kEmpty;
    DeviceId device = 0;
  };

  explicit Obligations(const Graph& graph);

  // False if the pairs were too many to list. The lists below must not be used then.
  bool is_complete() const { return is_complete_; }
  uint32_t size() const { return tasks_.size(); }
  const Task& task(NodeId node) const { return tasks_[node]; }

  // These two take a working node or kExit. The nodes that must have finished when it starts, which may be kEntry:
  std::span<const NodeId> owed_before(NodeId node) const;
  // and those whose writes it must see.
  std::span<const NodeId> writers_seen_by(NodeId node) const;
  // Every node that leaves data in a buffer.
  std::span<const NodeId> writers() const { return writers_seen_by(kExit); }
  std::span<const Finding> lifetime_faults() const { return lifetime_faults_; }

 private:
  class Derivation;

  size_t slot(NodeId node) const { return node == kExit ? tasks_.size() : node; }

  std::vector<Task> tasks_;
  // The lists of all nodes, end to end, and where each starts.
  std::vector<NodeId> owed_;
  std::vector<size_t> owed_starts_;
  // By slot. Empty without buffers.
  std::vector<std::vector<NodeId>> seen_writers_;
  std::vector<Finding> lifetime_faults_;
  bool is_complete_ = true;
};

}  // namespace fenceline::simulation

// Pairs to be checked, listed under their second node.
#pragma once

#include <vector>

#include "model/checking/program.h"

namespace fenceline::checking {

class Demands {
 public:
  // The given pairs. Either end may be kEntry or kExit.
  Demands(const Program& program, std::span<const Edge> pairs);

  // Owed pairs, linear in number, that imply all the others of the graph's edges, roots and leaves. Where many nodes
  // pass through a silent one, it keeps the last on each lane. Throws Undecided if even those are too many.
  static Demands of_edges(const Program& program);

  std::span<const NodeId> before(NodeId node) const {
    if (!starts_.empty()) {
      const uint32_t slot = Program::slot(node);
      return {nodes_.data() + starts_[slot], nodes_.data() + starts_[slot + 1]};
    }
    if (node >= kEntry) return node == kExit ? std::span(nodes_) : std::span<const NodeId>();
    const std::span<const NodeId> predecessors = program_.flat().predecessors(node);
    return predecessors.empty() ? std::span(&kEntry, 1) : predecessors;
  }

 private:
  explicit Demands(const Program& program) : program_(program) {}

  const Program& program_;
  // Without silent nodes, the graph's own lists serve: `starts_` is empty and `nodes_` holds the leaves.
  std::vector<uint32_t> starts_;
  std::vector<NodeId> nodes_;
};

// Walks back from a node through silent ones.
class SilentWalk {
 public:
  explicit SilentWalk(const Graph& flat) : flat_(flat), towards_(flat.size(), kNoNode) {}

  // The working nodes that are owed before `node` by edges. Valid until the next call.
  std::span<const NodeId> sources_of(NodeId node);
  // After that call, the next node on a shortest way from a source, or a silent node, to `node`.
  NodeId towards(NodeId from) const { return towards_[from]; }
  size_t work() const { return work_; }

 private:
  const Graph& flat_;
  std::vector<NodeId> towards_;
  std::vector<NodeId> silent_;
  std::vector<NodeId> sources_;
  size_t work_ = 0;
};

}  // namespace fenceline::checking

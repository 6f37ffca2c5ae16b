// How files name what a `run` op executes, where a graph has child nodes. In G{g1 -> g2}:
//
//     "g1" or "G/g1"    that inner node
//     "G"               all the working nodes in G, in topological order
//     "G/@start"        only the silent node that opens G, as "G/@end" is the one that closes it
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "model/schedule.h"

namespace fenceline {

// All nodes are those of graph.flat().
class ChildRuns {
 public:
  explicit ChildRuns(const Graph& graph);

  // The working nodes in a child node; none for any other node.
  std::span<const NodeId> contents(NodeId node) const;
  // The child node that `runs` execute exactly, or kNoNode.
  NodeId child_run_by(std::span<const Op> runs) const;
  // The name that executes `node` alone.
  std::string name_alone(NodeId node) const;
  // The names other than flat ones that execute a node alone, or a child node whole.
  struct Alias {
    std::string name;
    NodeId node;
    bool alone;
  };
  std::vector<Alias> aliases() const;

 private:
  void add_paths(const Graph& graph, NodeId base, const std::string& prefix, std::vector<Alias>& aliases) const;

  Graph graph_;
  std::vector<NodeId> working_;
  // Of each node, a range of working_.
  std::vector<std::pair<uint32_t, uint32_t>> ranges_;
};

}  // namespace fenceline

// Requirement lists that prune themselves as they grow, by the rule of AdaptiveCpp's dag_node::add_requirement.
//
// Node a *covers* b if they are the same, or if a path of at most `depth` edges leads from a to b through the lists as
// they are now, and no node on it after a is known to be complete. A new requirement is dropped if a listed one covers
// it. Otherwise it is appended, and pushes out the listed ones that it covers. So the order of arrival matters.
//
// Upstream tries every path, which takes exponential time. A breadth-first search gives the same answers.
#pragma once

#include <span>
#include <vector>

#include "model/graph.h"

namespace fenceline {

class Requirements {
 public:
  static constexpr uint32_t kDefaultDepth = 10;

  struct Offer {
    NodeId required;
    // False if the caller knows that no other requirement leads to it, which saves the searches.
    bool may_be_covered = true;
    // Set by add(): whether this very offer is on the list at the end.
    bool kept = false;
  };

  explicit Requirements(uint32_t depth, uint32_t nodes = 0) : depth_(depth), nodes_(nodes) {}

  // The list is stored as given: not pruned, and with its repeats.
  NodeId add_node(std::span<const NodeId> required = {});
  // Offers each in turn to the list of `node`.
  void add(NodeId node, std::span<Offer> offers);

  std::span<const NodeId> of(NodeId node) const { return nodes_[node].required; }
  bool known_complete(NodeId node) const { return nodes_[node].complete; }
  void flag_complete(NodeId node) { nodes_[node].complete = true; }
  // The node is destroyed. It vanishes from every list, and paths through it with it.
  void expire(NodeId node);

 private:
  static constexpr uint32_t kUnlisted = kNoNode;

  struct Entry {
    std::vector<NodeId> required;
    std::vector<NodeId> users;
    // The latest search to reach it from each end.
    uint64_t seen_from_target = 0;
    uint64_t seen_from_sources = 0;
    // Its place in `open_list_`.
    uint32_t slot = kUnlisted;
    bool complete = false;
  };

  // The nodes at one end of a search that are yet to be expanded, and the edges that this would follow.
  struct Frontier {
    std::vector<NodeId> nodes;
    size_t edges = 0;
  };

  // `source` is a node, or kNoNode for any on the open list.
  bool covers(NodeId source, NodeId target);
  // These two take one step, and say whether the ends have met.
  bool step_from_target(bool sources_are_listed);
  bool step_from_sources(std::span<const NodeId> sources);
  void drop_those_covered_by(NodeId source);
  void drop(NodeId listed);

  uint32_t depth_;
  std::vector<Entry> nodes_;
  // The list that add() is working on, with kNoNode where an entry was dropped.
  std::vector<NodeId> open_list_;
  // Those on it that may be covered.
  std::vector<NodeId> suspects_;
  uint64_t search_ = 0;
  Frontier from_target_;
  Frontier from_sources_;
  Frontier next_;
};

}  // namespace fenceline

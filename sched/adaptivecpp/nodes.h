// The life of a node in AdaptiveCpp's runtime, at commit 49544a4828da.
//
//     created -> submitted ---------------------> known to be complete -> destroyed
//             -> submitted virtually (runs nothing) -^
//             -> cancelled: virtual, and "complete" at once, whatever its ancestors are doing
//
// Whether a node *is* complete is up to the device. That the runtime *knows* is a flag, which pruning and wait elision
// trust to mean that all the node's ancestors are complete too. Cancelling breaks that.
#pragma once

#include <span>
#include <vector>

#include "sched/pruning/requirements.h"

namespace fenceline::acpp {

// Calls out of order, such as a second submission, throw std::logic_error.
class Nodes {
 public:
  explicit Nodes(uint32_t depth = Requirements::kDefaultDepth) : requirements_(depth) {}

  uint32_t size() const { return states_.size(); }
  // The list is stored as given.
  NodeId create(std::span<const NodeId> required = {});
  // Offers each in turn, with pruning.
  void add_requirements(NodeId node, std::span<const NodeId> required);
  std::span<const NodeId> requirements(NodeId node) const { return requirements_.of(node); }
  // What the node really waits for: its requirements, with each virtual one replaced by its own. Nothing, for a node
  // that is known to be complete. Upstream lists a node once for each path; this lists it the first time only.
  std::vector<NodeId> nonvirtual_requirements(NodeId node);
  // How many nodes all such walks have met.
  uint64_t nodes_walked() const { return nodes_walked_; }

  // The node gets an event of its own.
  void submit(NodeId node);
  // Its event is the conjunction of its requirements' events.
  void submit_virtually(NodeId node);
  void cancel(NodeId node);
  // Lists hold weak references, so the node drops out of them. The runtime keeps it alive while it may be running.
  void destroy(NodeId node);

  // The device has finished a node that has an event of its own. The runtime does not know yet.
  void fire(NodeId node) { states_[node].fired = true; }
  // The nodes with events of their own that make up this one's.
  std::vector<NodeId> events_of(NodeId node);
  // Asks the device, and flags this node only.
  bool poll(NodeId node);
  // What follows a wait for the node's event: it is flagged with its ancestors, but not past any that already is.
  void flag_with_ancestors(NodeId node);

  bool submitted(NodeId node) const { return states_[node].submitted; }
  bool is_virtual(NodeId node) const { return states_[node].is_virtual; }
  bool cancelled(NodeId node) const { return states_[node].cancelled; }
  bool fired(NodeId node) const { return states_[node].fired; }
  bool live(NodeId node) const { return !states_[node].destroyed; }
  bool known_complete(NodeId node) const { return requirements_.known_complete(node); }

 private:
  struct State {
    bool submitted = false;
    bool is_virtual = false;
    bool cancelled = false;
    bool fired = false;
    bool destroyed = false;
    // The latest walk to meet it.
    uint64_t walk = 0;
    // Of a virtual node: its requirements when it was submitted.
    std::vector<NodeId> conjunction;
  };

  // In depth-first order from `first`. `behind` gives the list that replaces a virtual node.
  std::vector<NodeId> look_through_virtual(std::span<const NodeId> first, auto behind);

  Requirements requirements_;
  std::vector<State> states_;
  uint64_t walk_ = 0;
  uint64_t nodes_walked_ = 0;
};

}  // namespace fenceline::acpp

// A placement in the form that the search changes: an order, and for each node a rule that picks its stream.
//
// Rules name nodes rather than streams, so when one node moves, the chain that follows it moves too.
#pragma once

#include <vector>

#include "sched/local_search/rehearsal.h"

namespace fenceline::local_search {

struct StreamRule {
  enum class Kind : uint8_t {
    kBest,    // Where it starts first, with waits at the draft's price.
    kFollow,  // The stream of `leader`, if that is placed before it.
    kIdlest,  // The stream that has been free for longest.
    kFirst,   // Its device's first stream, which for the first device is the launch stream.
  };
  Kind kind = Kind::kBest;
  NodeId leader = kNoNode;
  bool operator==(const StreamRule&) const = default;
};

struct Draft {
  std::vector<NodeId> order;
  // For each node.
  std::vector<StreamRule> rules;
  // The time that it is worth to save one wait.
  double wait_price_us = 0;
};

// Rehearses the nodes of `draft` from where `rehearsal` has got to, up to position `end`.
void rehearse(const Draft& draft, size_t end, Rehearsal& rehearsal);

// A draft that repeats what was rehearsed, whatever its price, but for which of two idle streams it takes.
Draft frozen(const Rehearsal& rehearsal);

// A *cut* is a working node that every other precedes or follows, so it stands at one place in every order. The blocks
// between cuts can be improved one by one. Returns the position after each cut, and after the last node.
std::vector<uint32_t> block_ends(const Graph& graph);

}  // namespace fenceline::local_search

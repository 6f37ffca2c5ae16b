// Decides one edge at a time whether it has a detour, by searching from both ends.
//
// Where edges are drawn from far back, a node's descendants multiply with distance, and so do its ancestors. Two
// searches that meet halfway then visit far fewer nodes than one that goes all the way. They meet at a *cut* in the
// topological order: the source's descendants are marked up to it, and the target's ancestors are followed back to it.
//
//     order   A B C | D E       A -> E has a detour if an edge crosses the cut from {A, B} to {D, E},
//     edges   A>B>D>E A>E       other than itself. B -> D does.
//
// Any cut gives the exact answer. It moves to wherever the two sides take the same work.
#pragma once

#include <vector>

#include "model/segments.h"

namespace fenceline {

// A node's index in the topological order.
using Rank = uint32_t;

class DetourSearch {
 public:
  explicit DetourSearch(const Graph& graph);

  // Takes an edge of the graph. Edges of one source share its half of the work if they are asked about in a row.
  bool has_detour(Rank from, Rank to);
  // The work so far, counted in edges followed.
  uint64_t steps() const { return steps_; }

 private:
  void mark_descendants(Rank from);
  bool marked(Rank node) const { return ((marks_[node / 64] >> (node % 64)) & 1) != 0; }
  void flip_if(Rank node, bool flip) { marks_[node / 64] ^= uint64_t{flip} << (node % 64); }

  // By rank. Predecessors descend, so that the one nearest the cut is stacked last and tried first. Successors ascend,
  // so that a list can be left at the cut.
  IdLists predecessors_;
  IdLists successors_;
  Rank source_ = kNoNode;
  Rank cut_ = 0;
  // From a source to its cut.
  uint32_t reach_;
  // A bit for each rank. Up to the cut it marks `descendants_`, and past it `ancestors_`.
  std::vector<uint64_t> marks_;
  // The source comes first.
  std::vector<Rank> descendants_;
  // The ancestors of the present target, and a stack of those that are yet to be followed. Both have room for all
  // nodes.
  std::vector<Rank> ancestors_;
  std::vector<Rank> unexplored_;
  uint64_t steps_ = 0;
  // Of the present source: its forward steps, less its backward ones.
  int64_t imbalance_ = 0;
};

}  // namespace fenceline

#include "sched/pruning/detour_search.h"

#include <algorithm>

namespace fenceline {
namespace {

// Going to a node's list is likely a cache miss, which costs about as much as following this many edges.
constexpr uint32_t kStepsPerNode = 4;

}  // namespace

DetourSearch::DetourSearch(const Graph& graph)
    : reach_(graph.size() / 4),
      marks_(graph.size() / 64 + 1),
      ancestors_(graph.size() + 1),
      unexplored_(graph.size() + 1) {
  const std::span<const NodeId> order = graph.topological_order();
  std::vector<Rank> rank(graph.size());
  for (Rank at = 0; at < graph.size(); ++at) rank[order[at]] = at;
  predecessors_.items.reserve(graph.distinct_edge_count());
  predecessors_.starts = {0};
  successors_.items.resize(graph.distinct_edge_count());
  // Each list's end starts at its beginning, and moves as the list is filled.
  successors_.starts = {0, 0};
  for (Rank at = 0; at < graph.size(); ++at) {
    successors_.starts.push_back(successors_.starts.back() + graph.successors(order[at]).size());
    for (const NodeId predecessor : graph.predecessors(order[at])) {
      predecessors_.items.push_back(rank[predecessor]);
      successors_.items[successors_.starts[rank[predecessor] + 1]++] = at;
    }
    std::sort(predecessors_.items.begin() + predecessors_.starts.back(), predecessors_.items.end(), std::greater());
    predecessors_.starts.push_back(predecessors_.items.size());
  }
  successors_.starts.pop_back();
}

void DetourSearch::mark_descendants(Rank from) {
  // Small moves, since the work grows as a power of the reach and differs much from one source to the next.
  const uint32_t move = reach_ / 64 + 1;
  reach_ = imbalance_ > 0 ? reach_ - std::min(reach_, move) : std::min<size_t>(reach_ + move, ancestors_.size());
  source_ = from;
  cut_ = from + reach_;

  for (const Rank node : descendants_) flip_if(node, true);
  descendants_.assign(1, from);
  flip_if(from, true);
  imbalance_ = 0;
  for (size_t next = 0; next < descendants_.size(); ++next) {
    imbalance_ += kStepsPerNode;
    for (const Rank successor : successors_[descendants_[next]]) {
      if (successor > cut_) break;
      ++imbalance_;
      if (marked(successor)) continue;
      flip_if(successor, true);
      descendants_.push_back(successor);
      __builtin_prefetch(successors_[successor].data());
    }
  }
  steps_ += imbalance_;
}

bool DetourSearch::has_detour(Rank from, Rank to) {
  if (from != source_) mark_descendants(from);
  const Rank cut = cut_;
  bool met = false;
  uint32_t steps = 0;
  size_t found = 0;
  size_t unexplored = 1;
  unexplored_[0] = to;
  for (Rank itself = from; unexplored > 0 && !met; itself = kNoNode) {
    const std::span<const Rank> predecessors = predecessors_[unexplored_[--unexplored]];
    steps += kStepsPerNode + predecessors.size();
    // Which side of the cut a node is on is as good as random, so there is no branch on it.
    for (const Rank predecessor : predecessors) {
      const bool seen = marked(predecessor);
      const bool is_new = !seen & (predecessor > cut);
      met |= seen & (predecessor <= cut) & (predecessor != itself);
      flip_if(predecessor, is_new);
      __builtin_prefetch(predecessors_[is_new ? predecessor : to].data());
      ancestors_[found] = unexplored_[unexplored] = predecessor;
      found += is_new;
      unexplored += is_new;
    }
  }
  for (const Rank ancestor : std::span(ancestors_).first(found)) flip_if(ancestor, true);
  steps_ += steps;
  imbalance_ -= steps;
  return met;
}

}  // namespace fenceline

#include "sched/local_search/moves.h"

#include <algorithm>
#include <utility>

namespace fenceline::local_search {
namespace {

// Percentages, tuned with the passes of anneal.cc. Of changes, those to a rule; of shifts, those that may go far, and
// those that forget the node's rule.
constexpr uint32_t kRule = 15;
constexpr uint32_t kFar = 70;
constexpr uint32_t kThaw = 75;

}  // namespace

Moves::Moves(const Graph& graph, Draft& draft, Random& random)
    : graph_(graph), draft_(draft), random_(random), position_(graph.size()), dragged_by_(graph.size()) {
  for (uint32_t at = 0; at < graph.size(); ++at) position_[draft.order[at]] = at;
}

bool Moves::propose(Stretch stretch) {
  // In places of the order. A short move swaps neighbours, where a far one can undo a whole branch.
  constexpr uint32_t kNearby = 6;
  const uint32_t from = random_.between(stretch.begin, stretch.end - 1);
  if (random_.below(100) < kRule) return change_rule(from);
  const uint32_t reach = random_.below(100) < kFar ? stretch.size() : kNearby;
  return shift(from,
               random_.between(from - std::min(from - stretch.begin, reach), std::min(from + reach, stretch.end - 1)));
}

bool Moves::change_rule(uint32_t at) {
  // A node may follow a predecessor, or one of this many nodes before it, whose streams are the ones still busy.
  constexpr uint32_t kNearby = 8;
  const NodeId node = draft_.order[at];
  if (graph_.silent(node)) return false;
  StreamRule rule;
  if (const uint32_t draw = random_.below(8); draw < 3) {
    rule.kind = draw == 0 ? StreamRule::Kind::kFirst : draw == 1 ? StreamRule::Kind::kIdlest : StreamRule::Kind::kBest;
  } else if (at > 0) {
    const NodeId leader = draw < 6 && !graph_.predecessors(node).empty()
                              ? random_.pick(graph_.predecessors(node))
                              : draft_.order[at - 1 - random_.below(std::min(at, kNearby))];
    if (graph_.silent(leader) || graph_.device(leader) != graph_.device(node)) return false;
    rule = {StreamRule::Kind::kFollow, leader};
  }
  changed_from_ = at;
  save({at, at + 1}, before_);
  return std::exchange(draft_.rules[node], rule) != rule;
}

// The node's ancestors or descendants that are in the way go with it.
bool Moves::shift(uint32_t from, uint32_t to) {
  const bool earlier = to < from;
  const Stretch passed = {std::min(from, to), std::max(from, to) + 1};
  const NodeId shifted = draft_.order[from];
  dragged_by_[shifted] = ++shifts_;
  uint32_t movers = 0;
  for (uint32_t step = 0; step < passed.size(); ++step) {
    const NodeId node = draft_.order[earlier ? from - step : from + step];
    if (dragged_by_[node] != shifts_) continue;
    ++movers;
    for (const NodeId other : earlier ? graph_.predecessors(node) : graph_.successors(node))
      dragged_by_[other] = shifts_;
  }
  if (movers == passed.size()) return false;

  changed_from_ = passed.begin;
  save(passed, before_);
  uint32_t front = passed.begin;
  uint32_t back = earlier ? passed.begin + movers : passed.end - movers;
  for (const auto& [node, rule] : before_) {
    position_[node] = (dragged_by_[node] == shifts_) == earlier ? front++ : back++;
    draft_.order[position_[node]] = node;
  }
  // Its rule was chosen for its old place.
  if (random_.below(100) < kThaw) draft_.rules[shifted] = {};
  return true;
}

void Moves::save(Stretch stretch, Snapshot& snapshot) const {
  snapshot.resize(stretch.size());
  for (uint32_t at = stretch.begin; at < stretch.end; ++at) {
    snapshot[at - stretch.begin] = {draft_.order[at], draft_.rules[draft_.order[at]]};
  }
}

void Moves::restore(uint32_t begin, const Snapshot& snapshot) {
  for (const auto& [node, rule] : snapshot) {
    draft_.rules[node] = rule;
    position_[node] = begin;
    draft_.order[begin++] = node;
  }
}

}  // namespace fenceline::local_search

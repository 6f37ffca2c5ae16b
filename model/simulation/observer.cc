#include "model/simulation/observer.h"

namespace fenceline::simulation {

void Observer::see_start(const Machine::State& state, Machine::Index index) {
  const NodeId node = machine_.op(index).target;
  if (machine_.op(index).kind != OpKind::kRun || node == kEntry || machine_.run_of(node) != index) return;
  const auto is_judged = [&](NodeId other) { return machine_.run_of(other) != Machine::kNone; };
  const auto has_finished = [&](NodeId other) { return Machine::finished(state, machine_.run_of(other)); };

  for (const NodeId before : obligations_.owed_before(node)) {
    if (is_judged(before) && !has_finished(before)) unordered_.insert({before, node});
  }
  for (const NodeId writer : obligations_.writers_seen_by(node)) {
    if (!is_judged(writer)) continue;
    if (!has_finished(writer)) {
      unfinished_writes_.insert({writer, node});
      continue;
    }
    const Caches::Sight sight = machine_.sight(state, writer, node);
    if (sight != Caches::Sight::kSeen) unseen_writes_.insert({writer, node});
    if (sight == Caches::Sight::kNotReleased) unreleased_writes_.insert({writer, node});
  }
}

// One state cannot tell a race from a missing fence. For `A writes x` and `B reads x`:
//
//     some state starts B with A unfinished      unordered, whatever else was seen
//     else, one with A's write not released      stale
//     else, one with it not acquired             stale, lacking only the acquire
//
// A pair that a deadlock on shared queues keeps from starting was seen only with those ignored, and does not count.
std::vector<Finding> Observer::findings(const std::vector<bool>& starts) const {
  std::vector<Finding> all(std::from_range, obligations_.lifetime_faults());
  for (NodeId node = 0; node < obligations_.size(); ++node) {
    const uint32_t runs = machine_.run_count(node);
    if (!obligations_.task(node).works || runs == 1) continue;
    all.push_back({.kind = runs == 0 ? FindingKind::kMissing : FindingKind::kRepeated, .node = node});
  }
  for (const NodeId node : machine_.caches().misplaced())
    all.push_back({.kind = FindingKind::kMisplaced, .node = node});

  const auto counts = [&](Edge pair) { return starts[machine_.run_of(pair.from)] && starts[machine_.run_of(pair.to)]; };
  for (const Edge pair : unordered_) {
    if (counts(pair)) all.push_back({.kind = FindingKind::kUnordered, .before = pair.from, .after = pair.to});
  }
  // A write that lacks its fence for some reader is not reported again for kExit, which sorts last.
  std::set<NodeId> unreleased_writers;
  for (const Edge pair : unseen_writes_) {
    if (!counts(pair) || unfinished_writes_.contains(pair)) continue;
    if (pair.to == kExit && unreleased_writers.contains(pair.from)) continue;
    const bool is_released = !unreleased_writes_.contains(pair);
    if (!is_released) unreleased_writers.insert(pair.from);
    all.push_back(
        {.kind = FindingKind::kStale, .before = pair.from, .after = pair.to, .lacks_only_acquire = is_released});
  }
  return all;
}

}  // namespace fenceline::simulation

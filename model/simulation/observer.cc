#include "model/simulation/observer.h"

#include <algorithm>

namespace fenceline::simulation {
namespace {

constexpr size_t kMaxWork = 20'000'000;

Access access_to(const Graph& flat, NodeId node, BufferId buffer) {
  return *std::ranges::find(flat.accesses(node), buffer, &Access::buffer);
}

}  // namespace

Observer::Observer(const Schedule& schedule, const Machine& machine) : flat_(schedule.graph.flat()), machine_(machine) {
  count_runs();
  if (flat_.buffer_count() > 0) list_buffer_pairs(schedule.release != Scope::kSystem);
}

bool Observer::within_budget(size_t work) {
  work_ += work;
  return knows_all_pairs_ &= work_ <= kMaxWork;
}

void Observer::count_runs() {
  runs_.assign(flat_.size() + 2, Machine::kNone);
  std::vector<uint32_t> counts(runs_.size());
  for (Machine::Index index = 0; index < machine_.size(); ++index) {
    if (machine_.op(index).kind != OpKind::kRun) continue;
    runs_[slot(machine_.op(index).target)] = index;
    ++counts[slot(machine_.op(index).target)];
  }
  for (NodeId node = 0; node < flat_.size(); ++node) {
    if (flat_.silent(node) || counts[node] != 1) runs_[node] = Machine::kNone;
    if (flat_.silent(node) || counts[node] == 1) continue;
    static_findings_.push_back(
        {.kind = counts[node] == 0 ? FindingKind::kMissing : FindingKind::kRepeated, .node = node});
  }
}

void Observer::working_neighbours(NodeId node, std::span<const NodeId> (Graph::*next)(NodeId) const,
                                  std::vector<NodeId>& found) {
  found.assign((flat_.*next)(node).begin(), (flat_.*next)(node).end());
  std::set<NodeId> passed;
  for (size_t at = 0; at < found.size(); ++at) {  // NOLINT(modernize-loop-convert): it grows.
    if (!flat_.silent(found[at]) || !passed.insert(found[at]).second) continue;
    const std::span<const NodeId> further = (flat_.*next)(found[at]);
    if (within_budget(further.size())) found.insert(found.end(), further.begin(), further.end());
  }
  std::erase_if(found, [&](NodeId other) { return flat_.silent(other); });
}

void Observer::list_buffer_pairs(bool needs_fences) {
  conflicts_.resize(runs_.size());
  needs_published_.resize(runs_.size());
  std::vector<std::vector<NodeId>> users(flat_.buffer_count());
  for (const NodeId node : flat_.topological_order()) {
    if (flat_.silent(node)) continue;
    const NodeKind kind = flat_.kind(node);
    for (const Access& access : flat_.accesses(node)) users[access.buffer].push_back(node);
    if (kind != NodeKind::kAlloc || !flat_.accesses(node).empty()) continue;
    // Stands for an alloc that could return any buffer.
    for (size_t buffer = 0; buffer < users.size() && within_budget(1); ++buffer) users[buffer].push_back(kNoNode);
  }

  for (BufferId buffer = 0; buffer < users.size(); ++buffer) {
    std::vector<NodeId>& nodes = users[buffer];
    if (!within_budget(nodes.size() * nodes.size())) return;
    check_lifetime(buffer, nodes);
    std::erase(nodes, kNoNode);
    for (size_t first = 0; first < nodes.size(); ++first) {
      const NodeId earlier = nodes[first];
      const NodeKind kind = flat_.kind(earlier);
      const bool writes = access_to(flat_, earlier, buffer).writes;
      const bool cached =
          needs_fences && writes && kind != NodeKind::kHost && kind != NodeKind::kAlloc && kind != NodeKind::kFree;
      if (cached) needs_published_[slot(kExit)].push_back(earlier);
      for (const NodeId later : std::span(nodes).subspan(first + 1)) {
        const Access access = access_to(flat_, later, buffer);
        const bool elsewhere = flat_.kind(later) == NodeKind::kHost || flat_.device(later) != flat_.device(earlier);
        if (writes || access.writes) conflicts_[later].push_back(earlier);
        if (cached && access.reads && elsewhere) needs_published_[later].push_back(earlier);
      }
    }
  }
}

void Observer::check_lifetime(BufferId buffer, std::span<const NodeId> users) {
  const auto is_alloc = [&](NodeId node) { return node != kNoNode && flat_.kind(node) == NodeKind::kAlloc; };
  if (std::ranges::none_of(users, is_alloc)) return;
  bool ever_allocated = false;
  bool live = false;
  for (const NodeId node : users) {
    ever_allocated |= is_alloc(node);
    if (node == kNoNode || is_alloc(node)) {
      live = ever_allocated;
      continue;
    }
    if (!live) static_findings_.push_back({.kind = FindingKind::kLifetime, .node = node, .buffer = buffer});
    if (flat_.kind(node) == NodeKind::kFree) live = false;
  }
}

void Observer::see_start(const Machine::State& state, Machine::Index index) {
  const NodeId node = machine_.op(index).target;
  if (machine_.op(index).kind != OpKind::kRun || node == kEntry || run_of(node) != index) return;
  const auto unfinished = [&](NodeId other) {
    return run_of(other) != Machine::kNone && !Machine::finished(state, run_of(other));
  };
  const auto require = [&](NodeId before) {
    if (unfinished(before)) unordered_.insert({before, node});
  };

  if (node == kExit) {
    for (NodeId other = 0; other < flat_.size(); ++other) {
      if (!unfinished(other)) continue;
      working_neighbours(other, &Graph::successors, scratch_);
      if (scratch_.empty() && knows_all_pairs_) require(other);
    }
  } else {
    working_neighbours(node, &Graph::predecessors, scratch_);
    if (scratch_.empty() && knows_all_pairs_) require(kEntry);
    for (const NodeId before : scratch_) require(before);
  }
  if (conflicts_.empty()) return;
  for (const NodeId before : conflicts_[slot(node)]) require(before);
  for (const NodeId writer : needs_published_[slot(node)]) {
    if (run_of(writer) == Machine::kNone || state[run_of(writer)] == Machine::kPublished) continue;
    (unfinished(writer) ? unfinished_writes_ : unpublished_).insert({writer, node});
  }
}

std::vector<Finding> Observer::findings(const std::vector<bool>& starts) const {
  std::vector<Finding> all = static_findings_;
  const auto counts = [&](Edge pair) { return starts[run_of(pair.from)] && starts[run_of(pair.to)]; };
  for (const Edge pair : unordered_) {
    if (counts(pair)) all.push_back({.kind = FindingKind::kUnordered, .before = pair.from, .after = pair.to});
  }
  std::set<NodeId> stale_writers;
  for (const Edge pair : unpublished_) {
    if (!counts(pair) || unfinished_writes_.contains(pair)) continue;
    if (!stale_writers.insert(pair.from).second && pair.to == kExit) continue;
    all.push_back({.kind = FindingKind::kStale, .before = pair.from, .after = pair.to});
  }
  return all;
}

}  // namespace fenceline::simulation

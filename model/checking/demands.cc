#include "model/checking/demands.h"

#include <numeric>
#include <ranges>
#include <utility>

namespace fenceline::checking {
namespace {

// The last judged node on each lane among those offered.
class LastOnEachLane {
 public:
  explicit LastOnEachLane(const Program& program) : program_(program), last_(program.lane_count(), kNoNode) {}

  void offer(NodeId node) {
    const Place place = program_.place(node);
    if (place.tick == 0) return;
    NodeId& last = last_[place.lane];
    if (last == kNoNode) lanes_.push_back(place.lane);
    if (last == kNoNode || program_.place(last).tick < place.tick) last = node;
  }

  std::vector<NodeId> take() {
    std::vector<NodeId> nodes;
    nodes.reserve(lanes_.size());
    for (const Lane lane : lanes_) nodes.push_back(std::exchange(last_[lane], kNoNode));
    lanes_.clear();
    return nodes;
  }

 private:
  const Program& program_;
  std::vector<NodeId> last_;
  std::vector<Lane> lanes_;
};

std::vector<Edge> pairs_through_silent_nodes(const Program& program) {
  const Graph& flat = program.flat();
  std::vector<Edge> pairs;
  std::vector<std::vector<NodeId>> passed_on(flat.size());
  std::vector<bool> follows_work(flat.size());
  LastOnEachLane last(program);
  // Each node has at most one source on each lane, so this leaves room for any graph on 256 streams.
  size_t offers_left = 20'000'000 + size_t{256} * flat.edges().size();
  for (const NodeId node : flat.topological_order()) {
    for (const NodeId predecessor : flat.predecessors(node)) {
      if (!flat.silent(predecessor) || follows_work[predecessor]) follows_work[node] = true;
      last.offer(predecessor);
      if (passed_on[predecessor].size() > offers_left) {
        throw Undecided("thousands of streams meet in nodes that do no work, which makes too many owed pairs to judge");
      }
      offers_left -= passed_on[predecessor].size();
      for (const NodeId source : passed_on[predecessor]) last.offer(source);
    }
    std::vector<NodeId> sources = last.take();
    if (flat.silent(node)) {
      passed_on[node] = std::move(sources);
      continue;
    }
    if (!follows_work[node]) sources = {kEntry};
    for (const NodeId source : sources) pairs.push_back({source, node});
  }

  std::vector<bool> precedes_work(flat.size());
  for (const NodeId node : flat.topological_order() | std::views::reverse) {
    for (const NodeId successor : flat.successors(node)) {
      if (!flat.silent(successor) || precedes_work[successor]) precedes_work[node] = true;
    }
    if (!flat.silent(node) && !precedes_work[node]) pairs.push_back({node, kExit});
  }
  return pairs;
}

}  // namespace

Demands::Demands(const Program& program, std::span<const Edge> pairs)
    : program_(program), starts_(program.slot_count() + 2), nodes_(pairs.size()) {
  for (const Edge& pair : pairs) ++starts_[Program::slot(pair.to) + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const Edge& pair : pairs) nodes_[starts_[Program::slot(pair.to) + 1]++] = pair.from;
}

Demands Demands::of_edges(const Program& program) {
  const Graph& flat = program.flat();
  if (flat.has_silent_nodes()) return {program, pairs_through_silent_nodes(program)};
  Demands demands(program);
  demands.nodes_.reserve(32);
  for (NodeId node = 0; node < flat.size(); ++node) {
    if (flat.successors(node).empty()) demands.nodes_.push_back(node);
  }
  return demands;
}

std::span<const NodeId> SilentWalk::sources_of(NodeId node) {
  for (const NodeId seen : silent_) towards_[seen] = kNoNode;
  for (const NodeId seen : sources_) towards_[seen] = kNoNode;
  silent_ = {node};
  sources_.clear();
  for (size_t next = 0; next < silent_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows.
    const NodeId via = silent_[next];
    for (const NodeId predecessor : flat_.predecessors(via)) {
      ++work_;
      if (towards_[predecessor] != kNoNode) continue;
      towards_[predecessor] = via;
      (flat_.silent(predecessor) ? silent_ : sources_).push_back(predecessor);
    }
  }
  return sources_;
}

}  // namespace fenceline::checking

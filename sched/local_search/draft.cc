#include "sched/local_search/draft.h"

#include <algorithm>
#include <ranges>

namespace fenceline::local_search {
namespace {

StreamId stream_by_rule(StreamRule rule, NodeId node, const Rehearsal& rehearsal) {
  using enum StreamRule::Kind;
  if (rule.kind == kBest) return kBestStream;
  if (rule.kind == kFollow) return rehearsal.is_placed(rule.leader) ? rehearsal.stream(rule.leader) : kBestStream;
  const StreamRange range = rehearsal.streams_of(node);
  StreamId stream = range.first;
  for (uint32_t index = 1; index < range.count && rule.kind == kIdlest; ++index) {
    if (rehearsal.clock_us(range[index]) < rehearsal.clock_us(stream)) stream = range[index];
  }
  return stream;
}

// For each node, whether all that come before it in `order` lead to it through `before`.
std::vector<bool> gathers_all(const Graph& graph, auto order, std::span<const NodeId> (Graph::*before)(NodeId) const) {
  std::vector<bool> gathers(graph.size());
  std::vector<bool> leads_on(graph.size());
  uint32_t loose_ends = 0;
  for (const NodeId node : order) {
    for (const NodeId other : (graph.*before)(node)) {
      loose_ends -= !leads_on[other];
      leads_on[other] = true;
    }
    gathers[node] = loose_ends++ == 0;
  }
  return gathers;
}

}  // namespace

void rehearse(const Draft& draft, size_t end, Rehearsal& rehearsal) {
  for (size_t at = rehearsal.placed().size(); at < end; ++at) {
    const NodeId node = draft.order[at];
    rehearsal.place(node, stream_by_rule(draft.rules[node], node, rehearsal), draft.wait_price_us);
  }
}

Draft frozen(const Rehearsal& rehearsal) {
  const Graph& graph = rehearsal.graph();
  Draft draft{.order = {rehearsal.placed().begin(), rehearsal.placed().end()},
              .rules = std::vector<StreamRule>(graph.size())};
  const std::vector<uint32_t> ends = block_ends(graph);
  // Counting from 1. A cut is in the block after it too.
  std::vector<uint32_t> block_of(graph.size());
  for (uint32_t at = 0, block = 1; at < draft.order.size(); ++at) {
    const NodeId node = draft.order[at];
    NodeId leader = graph.silent(node) ? kNoNode : rehearsal.previous(node);
    for (const NodeId other : graph.predecessors(node)) {
      if (leader != kNoNode && !graph.silent(other) && rehearsal.stream(other) == rehearsal.stream(node))
        leader = other;
    }
    if (leader != kNoNode && block_of[leader] == block) {
      draft.rules[node] = {StreamRule::Kind::kFollow, leader};
    } else {
      const bool first = block == 1 && rehearsal.stream(node) == rehearsal.streams_of(node).first;
      draft.rules[node] = {first ? StreamRule::Kind::kFirst : StreamRule::Kind::kIdlest};
    }
    block += at + 1 == ends[block - 1];
    block_of[node] = block;
  }
  return draft;
}

std::vector<uint32_t> block_ends(const Graph& graph) {
  const std::span<const NodeId> order = graph.topological_order();
  const std::vector<bool> follows_all = gathers_all(graph, order, &Graph::predecessors);
  const std::vector<bool> precedes_all = gathers_all(graph, order | std::views::reverse, &Graph::successors);
  std::vector<uint32_t> ends;
  for (uint32_t end = 1; end <= order.size(); ++end) {
    const NodeId node = order[end - 1];
    if (end == order.size() || (follows_all[node] && precedes_all[node] && !graph.silent(node))) ends.push_back(end);
  }
  return ends;
}

}  // namespace fenceline::local_search

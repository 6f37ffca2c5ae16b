#include "sched/segments.h"

#include <ranges>

namespace fenceline {
namespace {

constexpr SegmentId kNoSegment = kNoNode;

// The node that `node` is glued to, or kNoNode.
NodeId glued_successor(const Graph& graph, NodeId node) {
  if (graph.successors(node).size() != 1) return kNoNode;
  const NodeId next = graph.successors(node).front();
  const bool glued = graph.predecessors(next).size() == 1 && graph.device(node) == graph.device(next) &&
                     !is_live_child(graph, node) && !is_live_child(graph, next);
  return glued ? next : kNoNode;
}

void number_segments(const Graph& graph, Segments& segments) {
  segments.segment_of.assign(graph.size(), kNoSegment);
  IdLists& nodes = segments.nodes;
  nodes.items.reserve(graph.size());
  nodes.starts.reserve(graph.size() + 1);
  nodes.starts.push_back(0);
  std::vector<NodeId> stack;
  stack.reserve(graph.distinct_edge_count() + 1);
  for (NodeId root = 0; root < graph.size(); ++root) {
    if (!graph.predecessors(root).empty()) continue;
    for (stack.push_back(root); !stack.empty();) {
      const NodeId first = stack.back();
      stack.pop_back();
      if (segments.segment_of[first] != kNoSegment) continue;
      const SegmentId id = segments.size();
      for (NodeId node = first; node != kNoNode; node = glued_successor(graph, node)) {
        segments.segment_of[node] = id;
        nodes.items.push_back(node);
      }
      nodes.starts.push_back(nodes.items.size());
      for (const NodeId next : graph.successors(nodes.items.back()) | std::views::reverse) stack.push_back(next);
    }
  }
}

// Only a segment's last node has edges out of it, so no list has repeats.
void link_segments(const Graph& graph, Segments& segments) {
  const uint32_t count = segments.size();
  const uint32_t links = graph.distinct_edge_count() - (graph.size() - count);
  IdLists& deps = segments.deps;
  IdLists& users = segments.users;
  deps.starts.resize(count + 1);
  deps.items.resize(links);
  users.starts.resize(count + 1);
  users.items.resize(links);
  // Each list's end starts at its beginning, and moves as the list is filled.
  for (SegmentId id = 1; id < count; ++id) {
    users.starts[id + 1] = users.starts[id] + graph.successors(segments.nodes[id - 1].back()).size();
  }
  uint32_t filled = 0;
  for (SegmentId id = 0; id < count; ++id) {
    for (const NodeId predecessor : graph.predecessors(segments.nodes[id].front())) {
      const SegmentId dep = segments.segment_of[predecessor];
      deps.items[filled++] = dep;
      users.items[users.starts[dep + 1]++] = id;
    }
    deps.starts[id + 1] = filled;
  }
}

}  // namespace

Segments find_segments(const Graph& graph) {
  Segments segments;
  number_segments(graph, segments);
  link_segments(graph, segments);
  return segments;
}

}  // namespace fenceline

#include "sched/sycl/partitions.h"

#include <algorithm>
#include <list>
#include <map>
#include <utility>

#include "sched/paths.h"
#include "sched/schedule_writer.h"
#include "sched/settings.h"

namespace fenceline {
namespace sycl {
namespace {

// Numbers groups of nodes so that each host task comes after its ancestors and before its descendants.
class Grouping {
 public:
  explicit Grouping(const Graph& graph)
      : graph_(graph),
        group_(graph.size(), kUngrouped),
        steps_left_(10'000'000 + int64_t{100} * (graph.size() + graph.distinct_edge_count())),
        place_(graph.size(), pending_.end()) {
    for (NodeId node = 0; node < graph.size(); ++node) {
      if (is_host_task(node)) place_[node] = pending_.insert(pending_.end(), node);
    }
    while (!pending_.empty()) number_next_host_task();
  }

  int64_t operator[](NodeId node) const { return group_[node]; }

 private:
  static constexpr int64_t kUngrouped = -1;

  bool is_host_task(NodeId node) const { return graph_.kind(node) == NodeKind::kHost; }

  void number_next_host_task() {
    const NodeId task = pending_.front();
    pending_.pop_front();
    place_[task] = pending_.end();
    const std::vector<NodeId> ancestors = spread(
        task, &Graph::predecessors, [&](NodeId node) { return !is_host_task(node) && group_[node] == kUngrouped; });
    group_[task] = ++counter_;
    bool any_went_back = false;
    spread(task, &Graph::successors, [&](NodeId node) {
      if (is_host_task(node) && group_[node] != kUngrouped) {
        if (place_[node] != pending_.end()) pending_.erase(place_[node]);
        place_[node] = pending_.insert(pending_.begin(), node);
        any_went_back = true;
      }
      return !is_host_task(node) && group_[node] != counter_;
    });
    if (!any_went_back) return;
    for (const NodeId node : ancestors) group_[node] = group_[pending_.front()] - 1;
  }

  // Gives the next number to all that a depth-first walk from `task` may enter, and returns them.
  std::vector<NodeId> spread(NodeId task, std::span<const NodeId> (Graph::*neighbours)(NodeId) const, auto may_enter) {
    ++counter_;
    std::vector<NodeId> entered;
    const std::span<const NodeId> first = (graph_.*neighbours)(task);
    for (std::vector<NodeId> stack(first.rbegin(), first.rend()); !stack.empty();) {
      if (--steps_left_ < 0) throw PolicyFailure(FindingKind::kTimeout, "host tasks are renumbered again and again");
      const NodeId node = stack.back();
      stack.pop_back();
      if (!may_enter(node)) continue;
      group_[node] = counter_;
      entered.push_back(node);
      const std::span<const NodeId> next = (graph_.*neighbours)(node);
      stack.insert(stack.end(), next.rbegin(), next.rend());
    }
    return entered;
  }

  const Graph& graph_;
  std::vector<int64_t> group_;
  int64_t counter_ = kUngrouped;
  int64_t steps_left_;
  std::list<NodeId> pending_;
  std::vector<std::list<NodeId>::iterator> place_;
};

// Marks the child nodes of the flat graph that hold nothing but such nodes.
bool mark_hollow(const Graph& graph, NodeId base, std::vector<bool>& hollow) {
  bool all = true;
  for (NodeId node = 0; node < graph.size(); ++node) {
    if (graph.kind(node) == NodeKind::kChild) {
      hollow[base + node] = mark_hollow(graph.child(node), base + graph.inner_base(node), hollow);
    }
    all = all && hollow[base + node];
  }
  return all;
}

// The flat graph without the markers of each sub-graph's start and end, whose predecessors lead straight to their
// successors. The markers keep their ids, but no edge.
struct Inlined {
  explicit Inlined(const Graph& nested) : graph(nested.flat()), is_marker(graph.size()) {
    if (!nested.has_children()) return;
    const Graph& flat = nested.flat();
    std::vector<bool> hollow(flat.size());
    mark_hollow(nested, 0, hollow);
    for (NodeId node = 0; node < flat.size(); ++node) {
      if (nested.written_as(node) != node) is_marker[node] = is_marker[nested.written_as(node)] = true;
    }
    GraphBuilder builder = GraphBuilder::with_nodes_of(flat);
    std::vector<NodeId> seen_from(flat.size(), kNoNode);
    // Upstream joins each leaf of a sub-graph to each root of the next, which is quadratic. This is 1,400 of each.
    int64_t steps_left = 2'000'000 + int64_t{20} * flat.distinct_edge_count();
    for (NodeId node = 0; node < flat.size(); ++node) {
      if (is_marker[node]) continue;
      for (std::vector<NodeId> stack(flat.successors(node).rbegin(), flat.successors(node).rend()); !stack.empty();) {
        const NodeId next = stack.back();
        stack.pop_back();
        if (--steps_left < 0)
          throw Undecided("over the sycl-graph model's limit of 2,000,000 edges added between sub-graphs");
        if (hollow[next] || std::exchange(seen_from[next], node) == node) continue;
        if (is_marker[next]) {
          stack.insert(stack.end(), flat.successors(next).rbegin(), flat.successors(next).rend());
        } else {
          builder.add_edge(node, next);
        }
      }
    }
    graph = std::move(builder).build();
  }

  Graph graph;
  std::vector<bool> is_marker;
};

std::vector<Partition> partition(const Inlined& inlined, bool drops_late_nodes) {
  const Graph& graph = inlined.graph;
  const Grouping groups(graph);
  std::map<int64_t, uint32_t> index_of;
  for (NodeId node = 0; node < graph.size(); ++node) {
    if (!inlined.is_marker[node]) index_of[groups[node]];
  }
  uint32_t count = 0;
  for (auto& [group, index] : index_of) index = count++;

  std::vector<Partition> partitions(count);
  std::vector<std::vector<NodeId>> roots(count);
  std::vector<uint32_t> unmet(graph.size());
  for (NodeId node = 0; node < graph.size(); ++node) {
    const std::span<const NodeId> predecessors = graph.predecessors(node);
    const size_t inside = std::ranges::count(predecessors, groups[node], [&](NodeId other) { return groups[other]; });
    unmet[node] = drops_late_nodes ? predecessors.size() : inside;
    if (inside > 0 || inlined.is_marker[node]) continue;
    const uint32_t index = index_of[groups[node]];
    roots[index].push_back(node);
    for (const NodeId other : predecessors) partitions[index].waits.push_back(index_of[groups[other]]);
  }
  for (uint32_t index = 0; index < count; ++index) {
    Partition& part = partitions[index];
    std::ranges::sort(part.waits);
    part.waits.erase(std::ranges::unique(part.waits).begin(), part.waits.end());
    part.in_order = roots[index].size() == 1;
    // Upstream stacks the roots in address order, for which creation order stands here.
    for (std::vector<NodeId>& stack = roots[index]; !stack.empty();) {
      const NodeId node = part.nodes.emplace_back(stack.back());
      stack.pop_back();
      part.in_order &= graph.successors(node).size() < 2;
      for (const NodeId next : graph.successors(node)) {
        if (groups[next] == groups[node] && --unmet[next] == 0) stack.push_back(next);
      }
    }
  }
  return partitions;
}

Graph edges_within(const Graph& graph, std::span<const Partition> partitions) {
  std::vector<const Partition*> holder(graph.size());
  for (const Partition& part : partitions) {
    for (const NodeId node : part.nodes) holder[node] = &part;
  }
  GraphBuilder builder = GraphBuilder::with_nodes_of(graph);
  for (const auto [from, to] : graph.edges()) {
    if (holder[from] == holder[to]) builder.add_edge(from, to);
  }
  return std::move(builder).build();
}

}  // namespace

std::vector<Partition> find_partitions(const Graph& graph, bool drops_late_nodes) {
  return partition(Inlined(graph), drops_late_nodes);
}

}  // namespace sycl

Schedule schedule_sycl_graph(const Graph& graph, const PolicyOptions& options) {
  const sycl::Inlined inlined(graph);
  const std::vector<sycl::Partition> partitions =
      sycl::partition(inlined, number_setting(options, kSyclOldSort, 0) != 0);
  const Graph inner = sycl::edges_within(inlined.graph, partitions);
  const std::vector<StreamId> streams = place_on_greedy_paths(inner).stream;

  ScheduleWriter writer(graph);
  std::vector<Mark> marks(inner.size());
  std::vector<Mark> ends;
  for (const sycl::Partition& partition : partitions) {
    const StreamId base = streams[partition.nodes.front()];
    // A partition that comes later has no event yet.
    const auto waits_end = std::ranges::lower_bound(partition.waits, ends.size());
    if (waits_end == partition.waits.begin()) writer.wait_across(base, ScheduleWriter::kEntryMark);
    for (auto wait = partition.waits.begin(); wait != waits_end; ++wait) writer.wait(base, ends[*wait]);
    const Mark start = writer.mark(base);
    for (const NodeId node : partition.nodes) {
      if (inner.predecessors(node).empty()) writer.wait_across(streams[node], start);
      for (const NodeId other : inner.predecessors(node)) writer.wait_across(streams[node], marks[other]);
      marks[node] = writer.run(streams[node], node);
    }
    for (const NodeId node : partition.nodes) {
      if (inner.successors(node).empty()) writer.wait_across(base, marks[node]);
    }
    ends.push_back(writer.mark(base));
  }
  for (const Mark end : ends) writer.wait_across(kLaunchStream, end);
  return std::move(writer).finish();
}

}  // namespace fenceline

#include "sched/published/baselines.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <queue>

#include "model/owed.h"
#include "sched/levels.h"
#include "sched/markers.h"
#include "sched/paths.h"
#include "sched/prune.h"
#include "sched/ready_nodes.h"
#include "sched/schedule_writer.h"

namespace fenceline {
namespace {

// Opara sorts by profiles that a graph does not hold, so a kernel counts as compute-bound, any other node as
// memory-bound, and cost as demand.
std::vector<NodeId> alternating_order(const Graph& graph) {
  using Demand = std::pair<double, NodeId>;
  std::array<std::priority_queue<Demand, std::vector<Demand>, std::greater<>>, 2> lists;
  const auto enlist = [&](NodeId node) {
    lists[graph.kind(node) != NodeKind::kKernel].emplace(graph.cost_us(node), node);
  };
  ReadyNodes ready(graph, enlist);
  std::vector<NodeId> order;
  for (size_t turn = 0; order.size() < graph.size(); turn ^= 1) {
    if (lists[turn].empty()) turn ^= 1;
    order.push_back(lists[turn].top().second);
    lists[turn].pop();
    ready.place(order.back(), enlist);
  }
  return order;
}

// Level by level, and on each in creation order.
Placement place_nodes_round_robin(const Graph& graph, const StreamPool& pool) {
  const Levels levels = find_levels(graph);
  Placement placement{.order = std::vector<NodeId>(graph.size()), .stream = std::vector<StreamId>(graph.size())};
  std::ranges::iota(placement.order, 0);
  std::ranges::stable_sort(placement.order, {}, [&](NodeId node) { return levels.level[node]; });
  RoundRobin turns(pool);
  for (const NodeId node : placement.order) placement.stream[node] = turns.next(graph.device(node), levels.level[node]);
  return placement;
}

}  // namespace

Schedule schedule_serial(const Graph& graph, const PolicyOptions& options) {
  const Graph owed = with_buffer_edges(graph);
  const StreamPool pool(owed, options.streams);
  Placement placement = in_topological_order(owed);
  for (const NodeId node : placement.order) placement.stream[node] = pool.streams_of(owed.device(node)).first;
  return insert_markers(graph, owed, placement);
}

Schedule schedule_nimble(const Graph& graph, const PolicyOptions& /*options*/) {
  const Graph pruned = prune(with_buffer_edges(graph));
  return insert_a_marker_per_edge(graph, pruned, place_on_fewest_paths(pruned));
}

Schedule schedule_opara(const Graph& graph, const PolicyOptions& /*options*/) {
  const Graph owed = with_buffer_edges(graph);
  Placement placement = place_on_greedy_paths(owed);
  placement.order = alternating_order(owed);
  return insert_a_marker_per_edge(graph, owed, placement);
}

Schedule schedule_taskflow(const Graph& graph, const PolicyOptions& options) {
  const Graph owed = with_buffer_edges(graph);
  const StreamPool pool(owed, options.streams);
  const Placement placement = place_nodes_round_robin(owed, pool);
  ScheduleWriter writer(graph);
  for (StreamId stream = 1; stream < pool.size(); ++stream) writer.wait(stream, ScheduleWriter::kEntryMark);
  // Marks grow in the order of submission.
  std::vector<Mark> marks(owed.size());
  for (const NodeId node : placement.order) {
    const StreamId stream = placement.stream[node];
    Mark latest = ScheduleWriter::kEntryMark;
    for (const NodeId other : owed.predecessors(node)) {
      if (placement.stream[other] != stream) latest = std::max(latest, marks[other]);
    }
    for (const NodeId other : owed.predecessors(node)) {
      const bool pruned = marks[other] != latest && placement.stream[other] == writer.stream_of(latest);
      if (!pruned) writer.wait_across(stream, marks[other]);
    }
    marks[node] = writer.run(stream, node);
  }
  for (StreamId stream = 1; stream < pool.size(); ++stream) writer.wait(kLaunchStream, writer.mark(stream));
  return std::move(writer).finish();
}

}  // namespace fenceline

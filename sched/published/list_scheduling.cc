#include "sched/published/list_scheduling.h"

#include <algorithm>
#include <limits>
#include <map>
#include <queue>
#include <ranges>
#include <set>

#include "model/owed.h"
#include "sched/markers.h"
#include "sched/ready_nodes.h"

namespace fenceline {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

std::vector<double> upward_ranks(const Graph& graph, const Timing& timing, double edge_us) {
  std::vector<double> rank(graph.size());
  for (const NodeId node : graph.topological_order() | std::views::reverse) {
    for (const NodeId next : graph.successors(node)) rank[node] = std::max(rank[node], edge_us + rank[next]);
    rank[node] += timing.run_us(graph, node);
  }
  return rank;
}

// The idle times of one stream.
class Gaps {
 public:
  // Gaps shorter than any node are not worth keeping.
  explicit Gaps(double shortest_us) : shortest_us_(shortest_us) {}

  double earliest_start(double ready_us, double length_us) const {
    for (auto gap = starts_by_end_.lower_bound(ready_us + length_us);; ++gap) {
      const double start = std::max(ready_us, gap->second);
      if (start + length_us <= gap->first) return start;
    }
  }

  void fill(double start_us, double length_us) {
    const auto gap = starts_by_end_.lower_bound(start_us + length_us);
    const auto [end, begin] = *gap;
    starts_by_end_.erase(gap);
    keep(begin, start_us);
    keep(start_us + length_us, end);
  }

 private:
  void keep(double begin, double end) {
    if (end == kNever || (begin < end && begin + shortest_us_ <= end)) starts_by_end_[end] = begin;
  }

  double shortest_us_;
  std::map<double, double> starts_by_end_ = {{kNever, 0}};
};

}  // namespace

Schedule schedule_heft(const Graph& graph, const PolicyOptions& options) {
  const Graph owed = with_buffer_edges(graph);
  const Timing& timing = options.timing;
  const StreamPool pool(owed, options.streams);
  const std::vector<double> rank = upward_ranks(owed, timing, timing.handover_us());
  Placement placement = in_topological_order(owed);
  std::ranges::stable_sort(placement.order, std::greater(), [&](NodeId node) { return rank[node]; });

  double shortest_us = kNever;
  for (const NodeId node : placement.order) {
    if (!owed.silent(node)) shortest_us = std::min(shortest_us, timing.run_us(owed, node));
  }
  std::vector<Gaps> gaps(pool.size(), Gaps(shortest_us));
  std::vector<double> start(owed.size(), kNever);
  for (const NodeId node : placement.order) {
    const StreamRange range = pool.streams_of(owed.device(node));
    const double length = timing.run_us(owed, node);
    for (uint32_t index = 0; index < range.count; ++index) {
      double ready = 0;
      for (const NodeId other : owed.predecessors(node)) {
        const double signal = placement.stream[other] == range[index] ? 0 : timing.handover_us();
        ready = std::max(ready, start[other] + timing.run_us(owed, other) + signal);
      }
      if (!owed.silent(node)) ready = gaps[range[index]].earliest_start(ready, length);
      if (ready >= start[node]) continue;
      start[node] = ready;
      placement.stream[node] = range[index];
    }
    if (length > 0) gaps[placement.stream[node]].fill(start[node], length);
  }
  std::ranges::stable_sort(placement.order, {}, [&](NodeId node) { return start[node]; });
  return insert_markers(graph, owed, placement);
}

Placement place_by_critical_path(const Graph& owed, const StreamPool& pool, const Timing& timing) {
  const std::vector<double> rank = upward_ranks(owed, timing, /*edge_us=*/0);
  Placement placement{.stream = std::vector<StreamId>(owed.size())};

  // Highest rank first, for each device under its first stream.
  std::vector<std::set<std::pair<double, NodeId>>> waiting(pool.size());
  std::vector<std::set<StreamId>> idle(pool.size());
  const auto group_of = [&](NodeId node) { return pool.streams_of(owed.device(node)).first; };
  for (StreamId stream = 0; stream < pool.size(); ++stream) idle[pool.first_of_same_device(stream)].insert(stream);
  using Finish = std::pair<double, NodeId>;
  std::priority_queue<Finish, std::vector<Finish>, std::greater<>> running;
  double now = 0;
  const auto start = [&](NodeId node) {
    placement.order.push_back(node);
    running.emplace(now + timing.run_us(owed, node), node);
  };
  // Only these can start a node now. There may be as many groups as nodes, too many to ask each in turn.
  std::vector<StreamId> changed_groups;
  const auto enlist = [&](NodeId node) {
    if (owed.silent(node)) return start(node);
    waiting[changed_groups.emplace_back(group_of(node))].emplace(-rank[node], node);
  };
  for (ReadyNodes ready(owed, enlist); placement.order.size() < owed.size(); now = running.top().first) {
    while (!running.empty() && running.top().first <= now) {
      const NodeId node = running.top().second;
      running.pop();
      if (!owed.silent(node)) idle[changed_groups.emplace_back(group_of(node))].insert(placement.stream[node]);
      ready.place(node, enlist);
    }
    std::ranges::sort(changed_groups);
    for (const StreamId group : changed_groups) {
      while (!waiting[group].empty() && !idle[group].empty()) {
        const NodeId node = waiting[group].extract(waiting[group].begin()).value().second;
        placement.stream[node] = idle[group].extract(idle[group].begin()).value();
        start(node);
      }
    }
    changed_groups.clear();
    if (running.empty()) break;
  }
  return placement;
}

Schedule schedule_critical_path(const Graph& graph, const PolicyOptions& options) {
  const Graph owed = with_buffer_edges(graph);
  return insert_markers(graph, owed, place_by_critical_path(owed, StreamPool(owed, options.streams), options.timing));
}

}  // namespace fenceline

#include "model/timing/plain_schedule.h"

#include <algorithm>
#include <array>
#include <map>
#include <queue>
#include <ranges>

#include "base/invariant.h"
#include "model/owed.h"

namespace fenceline {
namespace {

struct Place {
  OpId run = kNoOp;
  StreamId stream = 0;
  // The same, unless `stream` is off the GPU.
  StreamId home = 0;
};

// A stream off the GPU is at home where its latest wait leads.
std::vector<Place> places_in(const Schedule& schedule) {
  std::map<StreamId, StreamId> homes;
  for (const auto& [stream, device] : schedule.stream_devices) {
    if (!is_gpu(device)) homes[stream] = schedule.launch_stream.value_or(0);
  }
  std::vector<StreamId> recorded_on(schedule.event_count(), schedule.launch_stream.value_or(0));
  std::vector<Place> places(schedule.graph.flat().size());
  for (OpId id = 0; id < schedule.ops.size(); ++id) {
    const Op& op = schedule.ops[id];
    const auto away = homes.find(op.stream);
    const StreamId home = away == homes.end() ? op.stream : away->second;
    if (op.kind == OpKind::kRecord) recorded_on[op.target] = home;
    if (op.kind == OpKind::kWait && away != homes.end()) away->second = recorded_on[op.target];
    if (op.kind == OpKind::kRun && places[op.target].run == kNoOp) places[op.target] = {id, op.stream, home};
  }
  return places;
}

// A topological order that follows the order of submission, with a node that no op runs as early as it can be.
std::vector<NodeId> order_of(const Graph& owed, std::span<const Place> places) {
  using Ready = std::pair<OpId, NodeId>;
  std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready;
  const auto offer = [&](NodeId node) { ready.emplace(places[node].run == kNoOp ? 0 : places[node].run + 1, node); };
  std::vector<size_t> unmet(owed.size());
  for (NodeId node = 0; node < owed.size(); ++node) {
    unmet[node] = owed.predecessors(node).size();
    if (unmet[node] == 0) offer(node);
  }
  std::vector<NodeId> order;
  while (!ready.empty()) {
    order.push_back(ready.top().second);
    ready.pop();
    for (const NodeId successor : owed.successors(order.back())) {
      if (--unmet[successor] == 0) offer(successor);
    }
  }
  invariant(order.size() == owed.size(), "what is owed has no cycle");
  return order;
}

// Node n records event n. The two events after those serve the entry fence and each handing over.
class PlainWriter {
 public:
  PlainWriter(const Schedule& placed, const Timing& timing)
      : timing_(timing),
        owed_(with_buffer_edges(placed.graph)),
        launch_(placed.launch_stream.value_or(0)),
        places_(places_in(placed)),
        recorded_us_(owed_.size() + 1),
        plain_{.graph = placed.graph,
               .launch_stream = launch_,
               .queues = placed.queues,
               .stream_devices = placed.stream_devices} {}

  Schedule write() && {
    plain_.ops.push_back(Op::record(launch_, entry()));
    clocks_us_[launch_] = 0;
    std::vector<EventId> leaves;
    for (const NodeId node : order_of(owed_, places_)) {
      write_node(node);
      if (owed_.successors(node).empty() && places_[node].home != launch_) leaves.push_back(node);
    }
    wait_for(std::move(leaves), launch_);
    for (const StreamId stream : clocks_us_ | std::views::keys) hand_over(stream, launch_);
    return std::move(plain_);
  }

 private:
  EventId entry() const { return owed_.size(); }

  void hand_over(StreamId from, StreamId to) {
    if (from != to) plain_.ops.append_range(std::array{Op::record(from, entry() + 1), Op::wait(to, entry() + 1)});
  }

  // The latest event comes first. That is the slowest order, since no other wait then hides in the time spent on it,
  // so a scheduler is not blamed for the order that it chose.
  void wait_for(std::vector<EventId> events, StreamId stream) {
    std::ranges::stable_sort(events, std::greater(), [&](EventId event) { return recorded_us_[event]; });
    double& clock_us = clocks_us_[stream];
    for (const EventId event : events) {
      plain_.ops.push_back(Op::wait(stream, event));
      clock_us = timing_.after_wait(clock_us, recorded_us_[event]);
    }
  }

  void write_node(NodeId node) {
    const std::span<const NodeId> predecessors = owed_.predecessors(node);
    Place& place = places_[node];
    if (place.run == kNoOp) place.stream = place.home = predecessors.empty() ? launch_ : places_[predecessors[0]].home;
    std::vector<EventId> awaited;
    if (place.home != launch_ && (predecessors.empty() || !clocks_us_.contains(place.home))) awaited.push_back(entry());
    std::ranges::copy_if(predecessors, std::back_inserter(awaited),
                         [&](NodeId other) { return places_[other].home != place.home; });
    wait_for(std::move(awaited), place.home);
    hand_over(place.home, place.stream);
    plain_.ops.push_back(Op::run(place.stream, node));
    hand_over(place.stream, place.home);
    plain_.ops.push_back(Op::record(place.home, node));
    recorded_us_[node] = clocks_us_[place.home] += timing_.run_us(owed_, node);
  }

  const Timing& timing_;
  Graph owed_;
  StreamId launch_;
  std::vector<Place> places_;
  // Estimates, which decide only the order of waits. A stream has a clock once it has an op.
  std::vector<double> recorded_us_;
  std::map<StreamId, double> clocks_us_;
  Schedule plain_;
};

}  // namespace

Schedule plain_schedule(const Schedule& placed, const Timing& timing) { return PlainWriter(placed, timing).write(); }

}  // namespace fenceline

#include "model/plain_schedule.h"

#include <array>
#include <map>
#include <queue>
#include <set>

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
  return order;
}

}  // namespace

Schedule plain_schedule(const Schedule& placed) {
  const Graph owed = with_buffer_edges(placed.graph);
  const StreamId launch = placed.launch_stream.value_or(0);
  // Node n records event n. The two after those serve the entry fence and each handing over.
  const EventId entry = owed.size();
  const EventId handed_over = entry + 1;
  Schedule plain{.graph = placed.graph,
                 .ops = {Op::record(launch, entry)},
                 .launch_stream = launch,
                 .queues = placed.queues,
                 .stream_devices = placed.stream_devices};
  const auto hand_over = [&](StreamId from, StreamId to) {
    if (from != to) plain.ops.append_range(std::array{Op::record(from, handed_over), Op::wait(to, handed_over)});
  };

  std::vector<Place> places = places_in(placed);
  std::set<StreamId> fenced = {launch};
  for (const NodeId node : order_of(owed, places)) {
    const std::span<const NodeId> predecessors = owed.predecessors(node);
    Place& place = places[node];
    if (place.run == kNoOp) place.stream = place.home = predecessors.empty() ? launch : places[predecessors[0]].home;
    const bool is_first_there = fenced.insert(place.home).second;
    if (is_first_there || (predecessors.empty() && place.home != launch))
      plain.ops.push_back(Op::wait(place.home, entry));
    for (const NodeId predecessor : predecessors) {
      if (places[predecessor].home != place.home) plain.ops.push_back(Op::wait(place.home, predecessor));
    }
    hand_over(place.home, place.stream);
    plain.ops.push_back(Op::run(place.stream, node));
    hand_over(place.stream, place.home);
    plain.ops.push_back(Op::record(place.home, node));
  }
  for (NodeId node = 0; node < owed.size(); ++node) {
    if (owed.successors(node).empty() && places[node].home != launch) plain.ops.push_back(Op::wait(launch, node));
  }
  for (const StreamId stream : fenced) hand_over(stream, launch);
  return plain;
}

}  // namespace fenceline

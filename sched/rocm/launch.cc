#include "sched/rocm/launch.h"

#include <algorithm>

namespace fenceline::rocm {

Launch::Launch(const Graph& graph, const Setup& setup)
    : flat_(graph.flat()), setup_(setup), nodes_(graph), writer_(graph), commands_(flat_.size()) {
  // 6.1 allocates on the host while it makes the commands, and drains the launch stream to do so.
  if (setup.release == Release::k6_1 && std::ranges::contains(nodes_.kinds, NodeKind::kAlloc))
    writer_.sync(kLaunchStream);
}

NodeId& Launch::last_node_on(StreamId stream) {
  if (last_nodes_.size() <= stream) last_nodes_.resize(stream + 1, kNoNode);
  return last_nodes_[stream];
}

bool Launch::has_command(NodeId node) const {
  if (disabled(node)) return setup_.release < Release::k7_2 || kind(node) == NodeKind::kMemset;
  return setup_.release > Release::k6_1 || (kind(node) != NodeKind::kAlloc && kind(node) != NodeKind::kFree);
}

void Launch::stand_for(StreamId stream, NodeId node) {
  last_node_on(stream) = kNoNode;
  commands_[node] = {stream, writer_.mark(stream)};
}

Mark Launch::signal_of(NodeId node) {
  if (commands_[node].signal == kNoMark) stand_for(commands_[node].stream, node);
  return commands_[node].signal;
}

void Launch::wait(StreamId stream, const Extras& extras, size_t room) {
  signals_.clear();
  for (const NodeId node : extras.waits) {
    if (has_command(node)) signals_.push_back(signal_of(node));
  }
  signals_.insert(signals_.end(), extras.fences.begin(), extras.fences.end());
  signals_.resize(std::min(signals_.size(), room));
  for (const Mark signal : signals_) writer_.wait_across(stream, signal);
}

Mark Launch::marker(StreamId stream, std::span<const NodeId> waits) {
  wait(stream, {waits});
  last_node_on(stream) = kNoNode;
  return writer_.mark(stream);
}

void Launch::follow(StreamId stream, StreamId other) {
  const NodeId last = last_node_on(other);
  writer_.wait(stream, last == kNoNode ? writer_.mark(other) : signal_of(last));
  last_node_on(stream) = kNoNode;
}

void Launch::submit(StreamId stream, const Nested& nested, NodeId node, const Extras& extras) {
  using enum NodeKind;
  const NodeId flat = nested.flat(node);
  const NodeKind built = kind(flat);
  const StreamId through = extras.submitted_through.value_or(stream);
  commands_[flat] = {stream, kNoMark};
  if (!has_command(flat)) {
    writer_.run(stream, flat);
    return;
  }
  if (disabled(flat)) {
    // A marker replaces it, but is not what others wait for, and does not always take over its waits.
    marker(through);
    if (setup_.release != Release::k6_1 && built != kMemcpy) wait(through, extras);
    return;
  }

  // A copy that is submitted through another stream is tied to that one on both sides.
  const bool tied = built == kMemcpy && through != stream;
  if (tied) follow(stream, through);
  // An alloc sends no packet. On gfx90a an event record is a barrier-value packet, which holds one signal.
  wait(stream, extras, built == kAlloc ? 0 : built == kEventRecord && setup_.release < Release::k7_2 ? 1 : SIZE_MAX);
  const std::span<const NodeId> before = nested.graph.predecessors(node);
  const bool any_order = setup_.any_order_siblings && built == kKernel && before.size() == 1 &&
                         nested.graph.successors(before.front()).front() != node;
  const Mark end = any_order ? writer_.run_any_order(stream, flat) : writer_.run(stream, flat);
  const bool is_marker = built == kEmpty || built == kHost || built == kEventRecord || built == kEventWait;
  if (is_marker || (built == kKernel && extras.with_signal)) commands_[flat].signal = end;
  last_node_on(stream) = flat;
  if (tied) follow(through, stream);
  // The host unmaps a freed block, once the stream has drained.
  if (built == kFree) writer_.sync(stream);
}

void require_queues(const Graph& graph, uint32_t queues) {
  if (queues == 0 && graph.size() > 0) throw PolicyFailure(FindingKind::kCrash, "no graph queues: division by zero");
}

}  // namespace fenceline::rocm

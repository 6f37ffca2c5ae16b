// What the generations of ROCm's scheduler share: graphs within graphs, and commands that wait for commands.
#pragma once

#include <ranges>
#include <span>
#include <vector>

#include "model/policy.h"
#include "sched/schedule_writer.h"

namespace fenceline::rocm {

inline constexpr StreamId kUnassigned = kNoNode;

// The outermost graph or a child graph. The runtime schedules each on its own, while ops name nodes of the flat graph.
// Functions that take one recurse on nesting, which GraphBuilder bounds.
struct Nested {
  const Graph& graph;
  NodeId base = 0;

  NodeId flat(NodeId node) const { return base + node; }
  bool is_child(NodeId node) const { return graph.kind(node) == NodeKind::kChild; }
  Nested child(NodeId node) const { return {graph.child(node), base + graph.inner_base(node)}; }
};

// A node's command can be waited for only through a signal. If it was submitted without one, the first waiter adds a
// marker to its stream, which stands for all that the stream holds by then. That orders more than the graph asks for,
// and hides some lost edges.
class Launch {
 public:
  explicit Launch(const Graph& graph);

  // These take nodes of the flat graph. Nodes that are carried out by a marker always have a signal.
  void submit(StreamId stream, NodeId node, bool with_signal = false, bool any_order = false);
  // Makes the stream's last command stand for `node`.
  void stand_for(StreamId stream, NodeId node) { commands_[node] = {stream, writer_.mark(stream)}; }
  void wait_for(StreamId stream, std::span<const NodeId> nodes);
  bool disabled(NodeId node) const { return !flat_.enabled(node) && flat_.kind(node) != NodeKind::kEmpty; }

  ScheduleWriter& writer() { return writer_; }
  Schedule finish() && { return std::move(writer_).finish(); }

 private:
  struct Command {
    StreamId stream;
    Mark signal;
  };

  const Graph& flat_;
  ScheduleWriter writer_;
  std::vector<Command> commands_;
};

// The runtime takes stream numbers modulo Q. Throws PolicyFailure if that would divide by zero.
void require_queues(const Graph& graph, uint32_t queues);

// Walks depth-first from `start` over what is unassigned, and moves to the next of `count` streams at each dead end.
// Returns the stream that would come next. `dag` is a Graph or Segments.
template <class Dag>
StreamId assign_until_dead_ends(const Dag& dag, uint32_t start, StreamId stream, uint32_t count,
                                std::span<StreamId> assigned) {
  for (std::vector<uint32_t> stack = {start}; !stack.empty();) {
    const uint32_t item = stack.back();
    stack.pop_back();
    if (assigned[item] != kUnassigned) continue;
    assigned[item] = stream;
    const size_t before = stack.size();
    for (const uint32_t next : dag.successors(item) | std::views::reverse) {
      if (assigned[next] == kUnassigned) stack.push_back(next);
    }
    if (stack.size() == before) stream = (stream + 1) % count;
  }
  return stream;
}

}  // namespace fenceline::rocm

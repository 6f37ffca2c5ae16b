// What the generations of ROCm's scheduler share: graphs within graphs, and commands that wait for commands.
#pragma once

#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "hip_backend/models/hip_nodes.h"
#include "model/policy.h"
#include "sched/rocm/release.h"
#include "sched/schedule_writer.h"
#include "sched/segments.h"

namespace fenceline::rocm {

inline constexpr StreamId kUnassigned = kNoNode;

// The outermost graph or a child graph. The runtime schedules each on its own, while ops name nodes of the flat graph.
// Functions that take one recurse on nesting, which GraphBuilder bounds.
struct Nested {
  const Graph& graph;
  NodeId base = 0;

  NodeId flat(NodeId node) const { return base + node; }
  bool is_child(NodeId node) const { return is_live_child(graph, node); }
  Nested child(NodeId node) const { return {graph.child(node), base + graph.inner_base(node)}; }
};

// A node's command can be waited for only through a signal. If it was submitted without one, the first waiter adds a
// marker to its stream, which stands for all that the stream holds by then. That orders more than the graph asks for,
// and hides some lost edges.
class Launch {
 public:
  // What a node's command is given besides its stream.
  struct Extras {
    // Nodes of the flat graph, and then markers.
    std::span<const NodeId> waits;
    std::span<const Mark> fences;
    // Only a kernel can be given a signal. Nodes that are carried out by a marker always have one.
    bool with_signal = false;
    // Run lists submit a node through the stream of the launch, or of the child node that holds it, and not its own.
    std::optional<StreamId> submitted_through;
  };

  Launch(const Graph& graph, const Setup& setup);

  void submit(StreamId stream, const Nested& nested, NodeId node, const Extras& extras);
  // Submits a marker that waits for those of these nodes that have a command, and returns its signal.
  Mark marker(StreamId stream, std::span<const NodeId> waits = {});
  // Makes `stream` wait for the last command of `other`.
  void follow(StreamId stream, StreamId other);

  // These two take a node of the flat graph.
  NodeKind kind(NodeId node) const { return nodes_.kinds[node]; }
  // Makes a new marker on the stream stand for the node.
  void stand_for(StreamId stream, NodeId node);

  ScheduleWriter& writer() { return writer_; }
  Schedule finish() && { return std::move(writer_).finish(); }

 private:
  struct Command {
    StreamId stream;
    Mark signal;
  };

  bool disabled(NodeId node) const { return !flat_.enabled(node) && kind(node) != NodeKind::kEmpty; }
  bool has_command(NodeId node) const;
  Mark signal_of(NodeId node);
  // At most `room` of them get into packets.
  void wait(StreamId stream, const Extras& extras, size_t room = SIZE_MAX);
  // kNoNode if its last command is a marker.
  NodeId& last_node_on(StreamId stream);

  const Graph& flat_;
  Setup setup_;
  HipNodes nodes_;
  ScheduleWriter writer_;
  std::vector<Command> commands_;
  std::vector<NodeId> last_nodes_;
  std::vector<Mark> signals_;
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

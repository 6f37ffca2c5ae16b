// Builds a Graph through the calls of sycl_ext_oneapi_graph, with the edges that DPC++ gives them. It rests on reading
// the extension and its implementation.
//
//     sycl::Builder builder;
//     const sycl::Handle a = builder.add({.node = {.id = "A"}});
//     builder.add({.node = {.id = "B"}}, {.depends_on = {a}});
//     const Graph graph = builder.finalize();
//
// Each accessor is also declared on its node, so the checker knows of a conflict even where DPC++ adds no edge.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/graph.h"

namespace fenceline::sycl {

// Where SYCL throws `errc::invalid`. The builder is then as it was before the call.
class Invalid : public InputError {
 public:
  using InputError::InputError;
};

class Builder;

// A node, or the event of the submission that recorded it.
struct Handle {
  const Builder* builder = nullptr;
  NodeId id = kNoNode;
};

enum class Mode : uint8_t { kRead, kWrite, kReadWrite, kDiscardWrite, kDiscardReadWrite, kAtomic };

struct Accessor {
  std::string buffer;
  Mode mode;
  // Whether the buffer would copy its data back to the host when destroyed.
  bool writes_back = false;
};

struct CommandGroup {
  // A sub-graph is a node of kind `child`, and a host task one of kind `host`.
  Node node;
  std::vector<Accessor> accessors;
  // What the group gives to handler::depends_on.
  std::vector<Handle> depends_on;
  // It is a barrier, with `depends_on` as its wait list.
  bool barrier = false;
};

struct NodeProperties {
  std::vector<Handle> depends_on;
  bool depends_on_all_leaves = false;
};

struct GraphProperties {
  bool no_cycle_check = false;
  bool assume_buffer_outlives_graph = false;
  // The extension promises an edge for every hazard. DPC++ orders only a read after a write.
  bool order_every_hazard = false;
  uint32_t device = 0;
};

struct QueueProperties {
  bool in_order = false;
  uint32_t device = 0;
};

using QueueId = uint32_t;

class Builder {
 public:
  explicit Builder(const GraphProperties& properties = {}) : properties_(properties) {}
  // Handles point to it.
  Builder(const Builder&) = delete;

  Handle add(const CommandGroup& group, const NodeProperties& properties = {});
  // Repeating an edge does nothing.
  void make_edge(Handle from, Handle to);
  // The linear `submit` that was proposed for the extension: `add`, plus an edge from the previous `submit`. The
  // proposal leaves open whether the edge starts there or at all leaves.
  void submit(const CommandGroup& group);

  QueueId make_queue(const QueueProperties& properties = {});
  void begin_recording(QueueId queue);
  void end_recording(QueueId queue) { queues_[queue].recording = false; }
  bool recording(QueueId queue) const { return queues_[queue].recording; }
  // Submits to a queue. It starts to record if the group depends on a recorded event. If it is still not recording, the
  // group runs at once and has no node.
  std::optional<Handle> record(QueueId queue, const CommandGroup& group);
  // Neither is allowed while it would wait for recorded work.
  void wait(QueueId queue) const;
  void wait(Handle event) const;

  // Throws CycleError if `no_cycle_check` let a cycle in.
  Graph finalize() const;

 private:
  struct Entry {
    Node node;
    std::vector<NodeId> successors;
    std::optional<QueueId> queue;
  };

  struct Queue {
    QueueProperties properties;
    bool recording = false;
    // What its next node depends on: the last node of an in-order queue, the last barrier of another.
    NodeId anchor = kNoNode;
  };

  struct Use {
    NodeId node;
    bool writes;
  };

  void refuse_while_recording() const;
  void refuse_other_device(QueueId queue) const;
  std::vector<NodeId> own(std::span<const Handle> handles) const;
  std::vector<NodeId> leaves() const;
  bool reaches(NodeId from, NodeId to) const;
  void add_hazards(const Accessor& accessor, std::vector<NodeId>& predecessors) const;
  Handle insert(const CommandGroup& group, std::vector<NodeId> predecessors);
  void link(NodeId from, NodeId to);

  GraphProperties properties_;
  std::vector<Entry> entries_;
  std::vector<Edge> edges_;
  std::vector<Queue> queues_;
  std::map<std::string, std::vector<Use>> uses_;
  std::optional<Handle> last_submit_;
};

}  // namespace fenceline::sycl

#include "sched/sycl/builder.h"

#include <algorithm>
#include <ranges>

namespace fenceline::sycl {
namespace {

bool reads(Mode mode) { return mode == Mode::kRead || mode == Mode::kReadWrite || mode == Mode::kAtomic; }
bool writes(Mode mode) { return mode != Mode::kRead; }

}  // namespace

void Builder::refuse_while_recording() const {
  if (std::ranges::any_of(queues_, &Queue::recording)) throw Invalid("a queue is recording to this graph");
}

void Builder::refuse_other_device(QueueId queue) const {
  if (queues_[queue].properties.device != properties_.device) throw Invalid("the queue is on another device");
}

std::vector<NodeId> Builder::own(std::span<const Handle> handles) const {
  std::vector<NodeId> ids;
  for (const Handle handle : handles) {
    if (handle.builder != this) throw Invalid("a node or event is not from this graph");
    ids.push_back(handle.id);
  }
  return ids;
}

std::vector<NodeId> Builder::leaves() const {
  std::vector<NodeId> found;
  for (NodeId node = 0; node < entries_.size(); ++node) {
    if (entries_[node].successors.empty()) found.push_back(node);
  }
  return found;
}

bool Builder::reaches(NodeId from, NodeId to) const {
  std::vector<bool> seen(entries_.size());
  for (std::vector<NodeId> stack = {from}; !stack.empty();) {
    const NodeId node = stack.back();
    stack.pop_back();
    if (node == to) return true;
    if (seen[node]) continue;
    seen[node] = true;
    std::ranges::copy(entries_[node].successors, std::back_inserter(stack));
  }
  return false;
}

void Builder::link(NodeId from, NodeId to) {
  if (std::ranges::contains(entries_[from].successors, to)) return;
  entries_[from].successors.push_back(to);
  edges_.push_back({from, to});
}

void Builder::add_hazards(const Accessor& accessor, std::vector<NodeId>& predecessors) const {
  const auto found = uses_.find(accessor.buffer);
  if (found == uses_.end()) return;
  if (properties_.order_every_hazard) {
    for (const Use& use : found->second | std::views::reverse) {
      if (use.writes || writes(accessor.mode)) predecessors.push_back(use.node);
      if (use.writes) break;
    }
  } else if (reads(accessor.mode)) {
    std::vector<NodeId> writers;
    for (const Use& use : found->second) {
      if (use.writes) writers.push_back(use.node);
    }
    const auto is_writer = [&](NodeId node) { return std::ranges::binary_search(writers, node); };
    for (const NodeId writer : writers) {
      if (std::ranges::none_of(entries_[writer].successors, is_writer)) predecessors.push_back(writer);
    }
  }
}

Handle Builder::insert(const CommandGroup& group, std::vector<NodeId> predecessors) {
  std::ranges::copy(own(group.depends_on), std::back_inserter(predecessors));
  for (const Accessor& accessor : group.accessors) {
    if (!properties_.assume_buffer_outlives_graph) throw Invalid("buffers need assume_buffer_outlives_graph");
    if (accessor.writes_back) throw Invalid("the buffer " + accessor.buffer + " must have write-back turned off");
    add_hazards(accessor, predecessors);
  }
  const NodeId id = entries_.size();
  Node& node = entries_.emplace_back(group.node).node;
  if (group.barrier) node.kind = NodeKind::kEmpty;
  for (const Accessor& accessor : group.accessors) {
    if (reads(accessor.mode)) node.reads.push_back(accessor.buffer);
    if (writes(accessor.mode)) node.writes.push_back(accessor.buffer);
    uses_[accessor.buffer].push_back({id, writes(accessor.mode)});
  }
  for (const NodeId predecessor : predecessors) link(predecessor, id);
  return {this, id};
}

Handle Builder::add(const CommandGroup& group, const NodeProperties& properties) {
  refuse_while_recording();
  if (group.barrier) throw Invalid("a barrier cannot be added: add an empty node that depends on all leaves");
  const Handle added = insert(group, own(properties.depends_on));
  if (properties.depends_on_all_leaves) {
    for (const NodeId leaf : leaves()) {
      if (leaf != added.id) link(leaf, added.id);
    }
  }
  return added;
}

void Builder::make_edge(Handle from, Handle to) {
  refuse_while_recording();
  own({{from, to}});
  if (from.id == to.id) throw Invalid("an edge cannot lead from a node to itself");
  if (!properties_.no_cycle_check && reaches(to.id, from.id)) {
    throw Invalid("the edge " + entries_[from.id].node.id + " -> " + entries_[to.id].node.id + " would close a cycle");
  }
  link(from.id, to.id);
}

void Builder::submit(const CommandGroup& group) {
  NodeProperties properties;
  if (last_submit_) properties.depends_on.push_back(*last_submit_);
  last_submit_ = add(group, properties);
}

QueueId Builder::make_queue(const QueueProperties& properties) {
  queues_.push_back({properties});
  return queues_.size() - 1;
}

void Builder::begin_recording(QueueId queue) {
  if (recording(queue)) throw Invalid("the queue is already recording");
  refuse_other_device(queue);
  queues_[queue].recording = true;
}

std::optional<Handle> Builder::record(QueueId queue, const CommandGroup& group) {
  if (!recording(queue) && !std::ranges::contains(group.depends_on, this, &Handle::builder)) return std::nullopt;
  refuse_other_device(queue);
  Queue& state = queues_[queue];
  std::vector<NodeId> predecessors;
  if (group.barrier && group.depends_on.empty()) {
    // A node with a successor on another queue is no leaf, so the barrier does not wait for it.
    predecessors = leaves();
    std::erase_if(predecessors, [&](NodeId leaf) { return entries_[leaf].queue != queue; });
  }
  if (state.anchor != kNoNode) predecessors.push_back(state.anchor);
  const Handle recorded = insert(group, std::move(predecessors));
  entries_[recorded.id].queue = queue;
  state.recording = true;
  if (state.properties.in_order || group.barrier) state.anchor = recorded.id;
  return recorded;
}

void Builder::wait(QueueId queue) const {
  if (recording(queue)) throw Invalid("a queue cannot be waited for while it is recording");
}

void Builder::wait(Handle event) const {
  if (event.builder == this) throw Invalid("a recorded event cannot be waited for");
}

Graph Builder::finalize() const {
  GraphBuilder graph;
  for (const Entry& entry : entries_) graph.add_node(entry.node);
  for (const auto [from, to] : edges_) graph.add_edge(from, to);
  return std::move(graph).build();
}

}  // namespace fenceline::sycl

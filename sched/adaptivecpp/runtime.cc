#include "sched/adaptivecpp/runtime.h"

#include <utility>

#include "sched/schedule_writer.h"
#include "sched/settings.h"

namespace fenceline {
namespace acpp {

void Runtime::submit_accesses(NodeId operation) {
  for (const NodeId required : nodes_.requirements(operation)) {
    if (nodes_.submitted(required)) continue;
    if (!builder_.is_access(required)) throw std::logic_error("an operation is submitted before one that it requires");
    nodes_.submit_virtually(required);
  }
}

const Dispatch& Runtime::dispatch(NodeId operation, const Target& target) {
  submit_accesses(operation);
  std::vector<NodeId> required = nodes_.nonvirtual_requirements(operation);
  std::erase_if(required, [&](NodeId node) { return nodes_.known_complete(node); });
  Dispatch dispatch = lanes_.place(operation, target, required);
  if (last_on_lane_.size() <= dispatch.lane) last_on_lane_.push_back(kNoStep);
  step_of_.resize(nodes_.size(), kNoStep);
  step_of_[operation] = steps_.size();
  const uint32_t before = std::exchange(last_on_lane_[dispatch.lane], steps_.size());
  return steps_.emplace_back(operation, std::move(dispatch), before).dispatch;
}

Dispatch Runtime::submit(NodeId operation, const Target& target) {
  const Dispatch& placed = dispatch(operation, target);
  nodes_.submit(operation);
  return placed;
}

void Runtime::submit_and_fail(NodeId operation, const Target& target) {
  dispatch(operation, target);
  nodes_.cancel(operation);
}

void Runtime::submit_empty(NodeId operation) {
  submit_accesses(operation);
  nodes_.submit_virtually(operation);
}

void Runtime::finish(NodeId node) {
  if (!nodes_.submitted(node)) throw std::logic_error("a node that is not submitted would never finish");
  std::vector<uint32_t> stack;
  for (const NodeId event : nodes_.events_of(node)) stack.push_back(step_of_[event]);
  while (!stack.empty()) {
    Step& step = steps_[stack.back()];
    stack.pop_back();
    if (std::exchange(step.finished, true)) continue;
    if (!nodes_.cancelled(step.operation)) nodes_.fire(step.operation);
    if (step.before_on_lane != kNoStep) stack.push_back(step.before_on_lane);
    for (const NodeId waited : step.dispatch.waits) stack.push_back(step_of_[waited]);
  }
}

bool Runtime::poll(NodeId node) {
  if (nodes_.known_complete(node)) return true;
  if (!nodes_.poll(node)) return false;
  steps_.push_back({.operation = kNoNode, .dispatch = {.waits = nodes_.events_of(node)}});
  return true;
}

void Runtime::wait(NodeId node) {
  if (nodes_.known_complete(node)) return;
  finish(node);
  steps_.push_back({.operation = kNoNode, .dispatch = {.waits = nodes_.events_of(node)}});
  nodes_.flag_with_ancestors(node);
}

Schedule Runtime::schedule(const Graph& graph, const std::function<NodeId(NodeId)>& node_of) const {
  ScheduleWriter writer(graph);
  // The host waits for an event by syncing with a stream that holds nothing else.
  const StreamId host = last_on_lane_.size() + 1;
  std::vector<Mark> events(nodes_.size());
  for (const Step& step : steps_) {
    const bool on_host = step.operation == kNoNode;
    const StreamId stream = on_host ? host : step.dispatch.lane;
    if (!on_host && step.before_on_lane == kNoStep) writer.wait_across(stream, ScheduleWriter::kEntryMark);
    for (const NodeId waited : step.dispatch.waits) writer.wait(stream, events[waited]);
    if (on_host) {
      writer.sync(host);
    } else if (!nodes_.cancelled(step.operation)) {
      events[step.operation] = writer.run(stream, node_of(step.operation));
    }
  }
  for (StreamId lane = 1; lane < last_on_lane_.size(); ++lane) writer.wait(kLaunchStream, writer.mark(lane));
  return std::move(writer).finish();
}

}  // namespace acpp

namespace {

// Upstream compares each reader of a buffer with all the earlier ones, and looks through an empty node again for each
// of its successors. Both are quadratic. The allowance is some 7,000 such readers, or 5,000 nodes on each side of an
// empty one, and grows with the graph so that size alone never reaches it.
void give_up_if_quadratic(acpp::Runtime& runtime, const Graph& flat) {
  const uint64_t allowance = 25'000'000 + uint64_t{20} * (runtime.nodes().size() + flat.distinct_edge_count());
  if (runtime.builder().comparisons() + runtime.nodes().nodes_walked() <= allowance) return;
  throw Undecided(
      "over the adaptivecpp model's limit of 25,000,000 steps: as upstream does, it takes quadratic time where "
      "thousands "
      "of nodes read one buffer or meet in one empty node");
}

}  // namespace

Schedule schedule_adaptivecpp(const Graph& graph, const PolicyOptions& options) {
  const acpp::LaneOptions defaults;
  acpp::Runtime runtime(number_setting(options, kAcppDepth, Requirements::kDefaultDepth),
                        {.affinity = number_setting(options, kAcppAffinity, 0) != 0,
                         .history = number_setting(options, kAcppHistory, defaults.history),
                         .decay_s = static_cast<double>(number_setting(options, kAcppDecay, defaults.decay_s))});
  const Graph& flat = graph.flat();
  std::vector<NodeId> operation_of(flat.size());
  std::vector<NodeId> node_of;
  std::vector<acpp::Accessor> accessors;
  std::vector<NodeId> depends_on;
  for (const NodeId node : flat.topological_order()) {
    give_up_if_quadratic(runtime, flat);
    accessors.clear();
    depends_on.clear();
    if (!flat.silent(node)) {
      for (const Access& access : flat.accesses(node)) accessors.push_back({access.buffer, access.writes});
    }
    for (const NodeId predecessor : flat.predecessors(node)) depends_on.push_back(operation_of[predecessor]);
    const NodeId operation = operation_of[node] = runtime.builder().add_command_group(accessors, depends_on);
    node_of.resize(operation + 1, node);
    if (flat.silent(node)) {
      runtime.submit_empty(operation);
      continue;
    }
    acpp::Target target{.device = flat.device(node)};
    if (flat.kind(node) == NodeKind::kMemcpy) target.group = acpp::LaneGroup::kCopy;
    if (flat.kind(node) == NodeKind::kHost) target.group = acpp::LaneGroup::kHost;
    runtime.submit(operation, target);
  }
  return runtime.schedule(graph, [&](NodeId operation) { return node_of[operation]; });
}

}  // namespace fenceline

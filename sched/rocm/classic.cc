#include "sched/rocm/classic.h"

#include <algorithm>
#include <utility>

#include "sched/levels.h"
#include "sched/rocm/launch.h"

namespace fenceline::rocm {
namespace {

// The successors that a depth-first walk has yet to try, at each depth.
using Stack = std::vector<std::span<const NodeId>>;

NodeId take_first(std::span<const NodeId>& nodes) {
  const NodeId first = nodes.front();
  nodes = nodes.subspan(1);
  return first;
}

void assign_at_every_edge(const Graph& graph, NodeId start, StreamId stream, uint32_t queues,
                          std::span<StreamId> assigned) {
  struct Frame {
    std::span<const NodeId> untried;
    StreamId next_stream;
  };
  for (std::vector<Frame> stack = {{{&start, 1}, stream}}; !stack.empty();) {
    Frame& frame = stack.back();
    if (frame.untried.empty()) {
      stack.pop_back();
      continue;
    }
    const NodeId node = take_first(frame.untried);
    const StreamId offered = std::exchange(frame.next_stream, (frame.next_stream + 1) % queues);
    if (assigned[node] != kUnassigned) continue;
    assigned[node] = offered;
    stack.push_back({graph.successors(node), offered});
  }
}

// Each node is submitted as soon as its last predecessor has been.
std::vector<NodeId> depth_first_order(const Graph& graph) {
  constexpr uint32_t kSubmitted = kNoNode;
  std::vector<NodeId> order;
  std::vector<uint32_t> unmet(graph.size());
  for (NodeId node = 0; node < graph.size(); ++node) unmet[node] = graph.predecessors(node).size();
  Stack stack;
  for (NodeId start = 0; start < graph.size(); ++start) {
    for (stack.emplace_back(&start, 1); !stack.empty();) {
      if (stack.back().empty()) {
        stack.pop_back();
      } else if (const NodeId node = take_first(stack.back()); unmet[node] == 0) {
        unmet[node] = kSubmitted;
        order.push_back(node);
        for (const NodeId successor : graph.successors(node)) --unmet[successor];
        stack.push_back(graph.successors(node));
      }
    }
  }
  return order;
}

class ClassicLauncher {
 public:
  ClassicLauncher(const Graph& graph, const ClassicRules& rules)
      : rules_(rules),
        launch_(graph),
        streams_(graph.flat().size()),
        positions_(graph.flat().size()),
        submitted_at_(graph.flat().size()) {}

  Schedule launch(const Graph& graph) && {
    assign({graph});
    if (rules_.one_stream_shortcut && std::ranges::count(streams_, kLaunchStream) == std::ssize(streams_)) {
      rules_.depth_first = false;
    }
    run({graph}, kLaunchStream);
    return std::move(launch_).finish();
  }

 private:
  bool children_ordered() const { return rules_.children == ClassicRules::Children::kOrdered; }

  // A child graph counts from stream 0 again.
  void assign(const Nested& nested) {
    const Graph& graph = nested.graph;
    const std::span<StreamId> assigned = std::span(streams_).subspan(nested.base, graph.size());
    std::ranges::fill(assigned, kUnassigned);
    StreamId next = kLaunchStream;
    for (NodeId node = 0; node < graph.size(); ++node) {
      if (nested.is_child(node)) assign(nested.child(node));
      uint32_t position = 0;
      for (const NodeId successor : graph.successors(node)) {
        if (graph.predecessors(successor).size() == 1) positions_[nested.flat(successor)] = position;
        ++position;
      }
      if (assigned[node] != kUnassigned) continue;
      if (rules_.next_stream == ClassicRules::NextStream::kAtEveryEdge) {
        assign_at_every_edge(graph, node, next, rules_.queues, assigned);
      } else {
        assign_until_dead_ends(graph, node, next, rules_.queues, assigned);
      }
      next = (next + 1) % rules_.queues;
    }
  }

  void fence_roots(const Nested& nested, StreamId base) {
    std::vector<StreamId> fenced;
    for (NodeId node = 0; node < nested.graph.size(); ++node) {
      const StreamId stream = streams_[nested.flat(node)];
      if (nested.graph.predecessors(node).empty() && (stream != kLaunchStream || children_ordered())) {
        fenced.push_back(stream);
      }
    }
    std::ranges::sort(fenced);
    fenced.erase(std::ranges::unique(fenced).begin(), fenced.end());
    const Mark last_command = launch_.writer().mark(base);
    for (const StreamId stream : fenced) launch_.writer().wait_across(stream, last_command);
  }

  // Of `candidates`, waits for the last submitted on each other stream.
  void wait_for_latest(const Nested& nested, StreamId stream, std::span<const NodeId> candidates) {
    waits_.clear();
    for (const NodeId node : candidates) {
      if (streams_[nested.flat(node)] != stream) waits_.push_back(nested.flat(node));
    }
    std::ranges::sort(waits_, {}, [&](NodeId node) { return std::pair(streams_[node], ~submitted_at_[node]); });
    waits_.erase(std::ranges::unique(waits_, {}, [&](NodeId node) { return streams_[node]; }).begin(), waits_.end());
    if (!children_ordered()) std::erase_if(waits_, [&](NodeId node) { return nested.is_child(node - nested.base); });
    launch_.wait_for(stream, waits_);
  }

  void run_node(const Nested& nested, NodeId node) {
    const NodeId flat = nested.flat(node);
    const StreamId stream = streams_[flat];
    const bool keeps_waits = nested.is_child(node) ? rules_.children != ClassicRules::Children::kIgnoreWaits
                                                   : positions_[flat] < rules_.queues;
    if (keeps_waits) wait_for_latest(nested, stream, nested.graph.predecessors(node));
    if (nested.is_child(node)) {
      run(nested.child(node), stream);
      launch_.stand_for(stream, flat);
    } else {
      const bool crosses = std::ranges::any_of(nested.graph.successors(node),
                                               [&](NodeId next) { return streams_[nested.flat(next)] != stream; });
      launch_.submit(stream, flat, /*with_signal=*/crosses, rules_.any_order_siblings && positions_[flat] > 0);
    }
    submitted_at_[flat] = submissions_++;
  }

  void run(const Nested& nested, StreamId base) {
    fence_roots(nested, base);
    std::vector<NodeId> leaves;
    for (const NodeId node : rules_.depth_first ? depth_first_order(nested.graph) : find_levels(nested.graph).order) {
      run_node(nested, node);
      if (nested.graph.successors(node).empty()) leaves.push_back(node);
    }
    wait_for_latest(nested, base, leaves);
  }

  ClassicRules rules_;
  Launch launch_;
  // These three are for each node of the flat graph.
  std::vector<StreamId> streams_;
  // Its place among the successors of its only predecessor, or 0.
  std::vector<uint32_t> positions_;
  std::vector<uint32_t> submitted_at_;
  uint32_t submissions_ = 0;
  std::vector<NodeId> waits_;
};

}  // namespace

Schedule launch_classic(const Graph& graph, const ClassicRules& rules) {
  require_queues(graph, rules.queues);
  return ClassicLauncher(graph, rules).launch(graph);
}

}  // namespace fenceline::rocm

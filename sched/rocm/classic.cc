#include "sched/rocm/classic.h"

#include <algorithm>
#include <set>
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

// For each node of the flat graph.
struct Assignment {
  Assignment(const Graph& graph, const Setup& setup)
      : streams(graph.flat().size(), kLaunchStream), met_elsewhere(streams.size()) {
    assign({graph}, setup);
  }

  std::vector<StreamId> streams;
  // A successor that was given its stream found this node on another, or on none yet.
  std::vector<bool> met_elsewhere;

 private:
  // A child graph counts from stream 0 again.
  void assign(const Nested& nested, const Setup& setup) {
    const std::span<StreamId> assigned = std::span(streams).subspan(nested.base, nested.graph.size());
    std::ranges::fill(assigned, kUnassigned);
    StreamId next = kLaunchStream;
    for (NodeId node = 0; node < nested.graph.size(); ++node) {
      if (nested.is_child(node)) assign(nested.child(node), setup);
      if (assigned[node] != kUnassigned) continue;
      if (setup.release < Release::kDevelop) {
        assign_at_every_edge(nested, node, next, setup.queues);
      } else {
        assign_until_dead_ends(nested.graph, node, next, setup.queues, assigned);
      }
      next = (next + 1) % setup.queues;
    }
  }

  void assign_at_every_edge(const Nested& nested, NodeId start, StreamId stream, uint32_t queues) {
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
      if (streams[nested.flat(node)] != kUnassigned) continue;
      streams[nested.flat(node)] = offered;
      for (const NodeId other : nested.graph.predecessors(node)) {
        if (streams[nested.flat(other)] != offered) met_elsewhere[nested.flat(other)] = true;
      }
      stack.push_back({nested.graph.successors(node), offered});
    }
  }
};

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
  ClassicLauncher(const Graph& graph, const Setup& setup)
      : setup_(setup),
        launch_(graph, setup),
        streams_(Assignment(graph, setup).streams),
        positions_(graph.flat().size()),
        submitted_at_(graph.flat().size()) {}

  Schedule launch(const Graph& graph) && {
    const std::set<StreamId> used(streams_.begin(), streams_.end());
    // 7.2 makes as many streams as there are numbers in use, and then indexes them by number.
    if (setup_.release == Release::k7_2 && !used.empty() && *used.rbegin() >= used.size()) {
      throw PolicyFailure(FindingKind::kCrash, "the assignment skips a stream, so the last one is never made");
    }
    // In 6.4, a graph that needs only stream 0 takes a shortcut.
    depth_first_ = setup_.release != Release::kDevelop && (setup_.release != Release::k6_4 || used.size() > 1);
    run({graph}, kLaunchStream);
    return std::move(launch_).finish();
  }

 private:
  bool children_ordered() const { return setup_.release == Release::kDevelop; }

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
    std::erase(fenced, base);
    for (const StreamId stream : fenced) launch_.follow(stream, base);
  }

  // Of `candidates`, the last submitted on each other stream.
  std::span<const NodeId> latest_elsewhere(const Nested& nested, StreamId stream, std::span<const NodeId> candidates) {
    waits_.clear();
    for (const NodeId node : candidates) {
      if (streams_[nested.flat(node)] != stream) waits_.push_back(nested.flat(node));
    }
    std::ranges::sort(waits_, {}, [&](NodeId node) { return std::pair(streams_[node], ~submitted_at_[node]); });
    waits_.erase(std::ranges::unique(waits_, {}, [&](NodeId node) { return streams_[node]; }).begin(), waits_.end());
    if (!children_ordered()) std::erase_if(waits_, [&](NodeId node) { return nested.is_child(node - nested.base); });
    return waits_;
  }

  void run_node(const Nested& nested, NodeId node) {
    const NodeId flat = nested.flat(node);
    const StreamId stream = streams_[flat];
    const bool keeps_waits = nested.is_child(node) ? setup_.release > Release::k6_3 : positions_[flat] < setup_.queues;
    const std::span<const NodeId> waits =
        latest_elsewhere(nested, stream, keeps_waits ? nested.graph.predecessors(node) : std::span<const NodeId>());
    bool crosses = false;
    uint32_t position = 0;
    for (const NodeId next : nested.graph.successors(node)) {
      crosses |= streams_[nested.flat(next)] != stream;
      if (nested.graph.predecessors(next).size() == 1) positions_[nested.flat(next)] = position;
      ++position;
    }
    if (nested.is_child(node)) {
      if (keeps_waits) launch_.marker(stream, waits);
      run(nested.child(node), stream);
      if (children_ordered()) launch_.stand_for(stream, flat);
    } else {
      const bool signals = crosses && (nested.base == 0 || setup_.release != Release::k6_4);
      launch_.submit(stream, nested, node, {.waits = waits, .with_signal = signals});
    }
    submitted_at_[flat] = submissions_++;
  }

  void run(const Nested& nested, StreamId base) {
    fence_roots(nested, base);
    std::vector<NodeId> leaves;
    for (const NodeId node : depth_first_ ? depth_first_order(nested.graph) : find_levels(nested.graph).order) {
      run_node(nested, node);
      if (nested.graph.successors(node).empty()) leaves.push_back(node);
    }
    const std::span<const NodeId> joins = latest_elsewhere(nested, base, leaves);
    if (!joins.empty()) launch_.marker(base, joins);
  }

  Setup setup_;
  Launch launch_;
  bool depth_first_ = false;
  // These three are for each node of the flat graph.
  std::vector<StreamId> streams_;
  // Its place among the successors of its only predecessor, or 0.
  std::vector<uint32_t> positions_;
  std::vector<uint32_t> submitted_at_;
  uint32_t submissions_ = 0;
  std::vector<NodeId> waits_;
};

}  // namespace

std::vector<bool> signals_from_assignment(const Graph& graph, uint32_t queues) {
  return Assignment(graph, {Release::k6_3, queues}).met_elsewhere;
}

Schedule launch_classic(const Graph& graph, const Setup& setup) {
  require_queues(graph, setup.queues);
  return ClassicLauncher(graph, setup).launch(graph);
}

}  // namespace fenceline::rocm

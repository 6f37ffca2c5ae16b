#include "sched/rocm/run_lists.h"

#include <algorithm>

#include "sched/levels.h"
#include "sched/rocm/launch.h"

namespace fenceline::rocm {
namespace {

struct RunLists {
  explicit RunLists(const Graph& graph);

  uint32_t count = 0;
  // For each node.
  std::vector<uint32_t> list_of;
  // In the order found. Some stay within a list.
  std::vector<Edge> waits;
  // The last node of list 0, which is all that a wait for the graph as a child waits for.
  NodeId end_of_first = kNoNode;

 private:
  void meet_again(Edge edge);
  void close_into(uint32_t list);

  std::vector<NodeId> open_;
  std::vector<bool> starts_list_;
};

RunLists::RunLists(const Graph& graph) : list_of(graph.size()), starts_list_(graph.size()) {
  struct Frame {
    NodeId node;
    uint32_t next_edge;
  };
  std::vector<Frame> stack;
  std::vector<bool> seen(graph.size());
  const auto enter = [&](NodeId node) {
    seen[node] = true;
    open_.push_back(node);
    stack.push_back({node, 0});
  };
  for (NodeId start = 0; start < graph.size(); ++start) {
    if (!seen[start]) enter(start);
    while (!stack.empty()) {
      Frame& frame = stack.back();
      if (frame.next_edge == graph.successors(frame.node).size()) {
        if (!open_.empty()) close_into(count++);
        stack.pop_back();
        continue;
      }
      const Edge edge = {frame.node, graph.successors(frame.node)[frame.next_edge++]};
      if (seen[edge.to]) {
        meet_again(edge);
      } else {
        if (open_.empty()) waits.push_back(edge);
        enter(edge.to);
      }
    }
  }
}

void RunLists::meet_again(Edge edge) {
  if (open_.empty()) return;
  if (starts_list_[edge.to]) {
    starts_list_[edge.to] = false;
    close_into(list_of[edge.to]);
  } else {
    waits.push_back(edge);
  }
}

// Puts the open path at the front of `list`.
void RunLists::close_into(uint32_t list) {
  for (const NodeId node : open_) list_of[node] = list;
  starts_list_[open_.front()] = true;
  if (end_of_first == kNoNode) end_of_first = open_.back();
  open_.clear();
}

// The runtime first makes every command with its wait list, in child graphs too, and then submits them all.
class RunListLauncher {
 public:
  RunListLauncher(const Graph& graph, const RunListRules& rules)
      : rules_(rules), launch_(graph, {rules.release}), nodes_(graph.flat().size() + 1) {}

  Schedule launch(const Graph& graph) && {
    // The spare entry stands for the outermost graph, as a child node's does for its contents.
    Planned& whole = nodes_.back();
    plan({graph}, whole, /*prebuilt_above=*/0);
    // Each takes one from the count of streams to make, which has one to spare.
    if (empty_children_ > 1) throw PolicyFailure(FindingKind::kCrash, "empty child graphs leave too few streams");
    submit({graph}, whole, rules_.release == Release::k6_1 ? std::optional(kLaunchStream) : std::nullopt);
    return std::move(launch_).finish();
  }

 private:
  struct Planned {
    StreamId stream = kLaunchStream;
    std::vector<NodeId> waits;
    // The graphs whose start marker it waits for.
    std::vector<const Planned*> fences;
    // The node whose command a wait for this one binds to.
    NodeId command = kNoNode;
    // The rest is for child nodes. One without a start marker has nowhere to put its waits.
    bool has_start_marker = false;
    Mark start_marker = kNoMark;
    std::vector<NodeId> order;
    std::vector<NodeId> joins;
  };

  NodeId command_of(NodeId flat_node) const {
    if (nodes_[flat_node].command == kNoNode) {
      throw PolicyFailure(FindingKind::kCrash, "a wait for an empty child graph reads its first run list");
    }
    return nodes_[flat_node].command;
  }

  // 6.3 prebuilds the packets of a graph with one list, and of such children in it. `prebuilt_above` counts the graphs
  // around this one if all of them are so built, and is negative otherwise.
  void plan(const Nested& nested, Planned& holder, int prebuilt_above) {
    const Graph& graph = nested.graph;
    const RunLists lists(graph);
    if (rules_.release == Release::k6_3 && prebuilt_above > 1 && lists.count > 1) {
      throw PolicyFailure(FindingKind::kCrash, "a graph inside a prebuilt child graph asks a null pointer for streams");
    }
    const StreamId before_first = last_stream_;
    if (lists.count > 0) last_stream_ += lists.count - 1;
    holder.order = find_levels(graph).order;
    for (NodeId node = 0; node < graph.size(); ++node) {
      Planned& planned = nodes_[nested.flat(node)];
      planned.stream = lists.list_of[node] == 0 ? holder.stream : before_first + lists.list_of[node];
      if (nested.is_child(node)) {
        plan(nested.child(node), planned, prebuilt_above >= 0 && lists.count == 1 ? prebuilt_above + 1 : -1);
        empty_children_ += graph.child(node).size() == 0;
      } else {
        planned.command = nested.flat(node);
      }
    }
    if (lists.count > 0) holder.command = nodes_[nested.flat(lists.end_of_first)].command;
    for (const Edge edge : lists.waits)
      nodes_[nested.flat(edge.to)].waits.push_back(command_of(nested.flat(edge.from)));
    for (NodeId node = 0; node < graph.size(); ++node) {
      if (lists.list_of[node] == 0) continue;
      if (graph.predecessors(node).empty()) {
        holder.has_start_marker = true;
        nodes_[command_of(nested.flat(node))].fences.push_back(&holder);
      }
      if (graph.successors(node).empty()) holder.joins.push_back(command_of(nested.flat(node)));
    }
  }

  void submit(const Nested& nested, Planned& holder, std::optional<StreamId> through) {
    if (holder.has_start_marker) holder.start_marker = launch_.marker(holder.stream, holder.waits);
    for (const NodeId node : holder.order) {
      Planned& planned = nodes_[nested.flat(node)];
      if (nested.is_child(node)) {
        submit(nested.child(node), planned, through.value_or(planned.stream));
        continue;
      }
      std::vector<Mark> fences(planned.fences.size());
      std::ranges::transform(planned.fences, fences.begin(), &Planned::start_marker);
      const bool signals = !rules_.signals.empty() && rules_.signals[nested.flat(node)];
      launch_.submit(planned.stream, nested, node, {planned.waits, fences, signals, through});
    }
    if (!holder.joins.empty()) launch_.marker(holder.stream, holder.joins);
  }

  const RunListRules& rules_;
  Launch launch_;
  std::vector<Planned> nodes_;
  StreamId last_stream_ = kLaunchStream;
  uint32_t empty_children_ = 0;
};

}  // namespace

Schedule launch_run_lists(const Graph& graph, const RunListRules& rules) {
  return RunListLauncher(graph, rules).launch(graph);
}

bool is_one_run_list(const Graph& graph) { return RunLists(graph).count == 1; }

}  // namespace fenceline::rocm

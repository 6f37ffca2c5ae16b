#include "proptests/differential.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "proptests/judge.h"

namespace fenceline {
namespace {

struct Answer {
  std::string_view name;
  Plan plan;
  std::optional<Finding> failure;
  // For each node of the flat graph.
  std::vector<uint32_t> runs;
  std::vector<StreamId> stream;
  std::vector<bool> any_order;

  Answer(const Contestant& contestant, const Graph& graph, const PolicyOptions& options)
      : name(contestant.name), runs(graph.flat().size()), stream(runs.size()), any_order(runs.size()) {
    try {
      plan = vetted_plan(contestant.policy, graph, options);
    } catch (const PolicyFailure& failed) {
      failure = failed.finding();
    }
    for (const Op& op : plan.schedule.ops) {
      if (op.kind != OpKind::kRun) continue;
      ++runs[op.target];
      stream[op.target] = op.stream;
      any_order[op.target] = op.any_order;
    }
  }

  bool shows(NodeId node) const { return !plan.schedule.graph.flat().silent(node); }
  std::string outcome() const {
    if (!failure) return fmt::format("{} gives a schedule", name);
    return fmt::format("{} fails with {} ({})", name, to_string(failure->kind),
                       failure->detail.substr(0, failure->detail.find('\n')));
  }
  // What follows the first line of its failure, such as a backtrace.
  std::string last_words() const {
    return failure && failure->detail.contains('\n') ? failure->detail.substr(failure->detail.find('\n')) : "";
  }
};

class Comparison {
 public:
  Comparison(const Answer& first, const Answer& second, Report& report)
      : first_(first), second_(second), report_(report) {
    for (NodeId node = 0; node < first.runs.size(); ++node) {
      if (first.shows(node) && second.shows(node)) shown_.push_back(node);
    }
  }

  bool runs_agree() {
    const auto node = std::ranges::find_if(shown_, [&](NodeId id) { return first_.runs[id] != second_.runs[id]; });
    if (node == shown_.end()) return true;
    report_.add({.kind = FindingKind::kMismatch,
                 .node = *node,
                 .detail = fmt::format("{} has {} runs of {}, and {} has {}", first_.name, first_.runs[*node],
                                       name(*node), second_.name, second_.runs[*node])});
    return false;
  }

  // Whether all that `joins` has on one stream, `splits` has too.
  bool keeps_together(const Answer& joins, const Answer& splits, bool skips_off_stream_kinds) {
    std::map<StreamId, NodeId> first_on;
    for (const NodeId node : shown_) {
      const NodeKind kind = report_.schedule.graph.flat().kind(node);
      if (joins.runs[node] != 1) continue;
      if (skips_off_stream_kinds && (kind == NodeKind::kHost || kind == NodeKind::kMemcpy)) continue;
      if (skips_off_stream_kinds && (joins.any_order[node] || splits.any_order[node])) continue;
      const NodeId other = first_on.try_emplace(joins.stream[node], node).first->second;
      if (splits.stream[other] == splits.stream[node]) continue;
      report_.add({.kind = FindingKind::kMismatch,
                   .node = node,
                   .detail = fmt::format("{} puts {} on the stream of {}, and {} does not", joins.name, name(node),
                                         name(other), splits.name)});
      return false;
    }
    return true;
  }

  void compare_order() {
    const NodeOrder first = happens_before(first_.plan.schedule);
    const NodeOrder second = happens_before(second_.plan.schedule);
    if (first == second) return;
    std::vector<NodeId> nodes = shown_;
    nodes.insert(nodes.end(), {kEntry, kExit});
    for (const NodeId before : nodes) {
      for (const NodeId after : nodes) {
        const bool by_first = first.ordered(before, after);
        if (by_first == second.ordered(before, after)) continue;
        report_.add(
            {.kind = FindingKind::kMismatch,
             .before = before,
             .after = after,
             .detail = fmt::format("{} orders {} before {}, and {} does not", (by_first ? first_ : second_).name,
                                   name(before), name(after), (by_first ? second_ : first_).name)});
        return;
      }
    }
  }

 private:
  std::string_view name(NodeId node) const { return report_.schedule.node_name(node); }

  const Answer& first_;
  const Answer& second_;
  Report& report_;
  // The nodes that leave a trace on both sides.
  std::vector<NodeId> shown_;
};

void count_ops(const Schedule& schedule, Stats& stats) {
  std::set<StreamId> streams;
  for (const Op& op : schedule.ops) {
    streams.insert(op.stream);
    stats.waits += op.kind == OpKind::kWait;
  }
  stats.streams = streams.size();
}

}  // namespace

Report judge_against(const Contestant& first, const Contestant& second, const Graph& graph,
                     const PolicyOptions& options) {
  Report report = report_without_schedule(graph);
  try {
    const Answer left(first, graph, options);
    const Answer right(second, graph, options);
    report.stats.packets = left.plan.packets + right.plan.packets;
    for (const Answer* answer : {&left, &right}) {
      for (const std::string& doubt : answer->plan.doubts) report.leave_undecided(doubt);
    }
    if (left.failure || right.failure) {
      if (left.failure && right.failure && left.failure->kind == right.failure->kind) return report;
      report.add({.kind = FindingKind::kMismatch,
                  .detail = left.outcome() + ", and " + right.outcome() + left.last_words() + right.last_words()});
      return report;
    }
    report.schedule = left.plan.schedule;
    count_ops(report.schedule, report.stats);
    Comparison comparison(left, right, report);
    if (!comparison.runs_agree()) return report;
    const bool is_real = first.is_real_runtime || second.is_real_runtime;
    // Other streams mostly bring another order with them, which would be the same mismatch told twice.
    if (comparison.keeps_together(left, right, is_real) && comparison.keeps_together(right, left, is_real)) {
      comparison.compare_order();
    }
  } catch (const Undecided& undecided) {
    report.leave_undecided(undecided.what());
  }
  return report;
}

}  // namespace fenceline

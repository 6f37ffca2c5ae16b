#include "proptests/judge.h"

#include <fmt/format.h>

#include <algorithm>

namespace fenceline {

Plan vetted_plan(Policy& policy, const Graph& graph, const PolicyOptions& options) {
  Plan plan = policy.plan(graph, options);
  Schedule& schedule = plan.schedule;
  const Graph& asked = graph.flat();
  // A real runtime's copy differs only in the nodes that it shows as disabled. Any other copy, such as a pruned one,
  // could owe less than the user's graph does.
  if (!plan.is_traced) schedule.graph = graph;
  const auto stray = std::ranges::find_if(
      schedule.ops, [&](const Op& op) { return op.kind == OpKind::kRun && op.target >= asked.size(); });
  if (stray != schedule.ops.end()) {
    throw PolicyFailure(FindingKind::kRejected, fmt::format("op {} runs node {}, but the graph has only {} nodes",
                                                            stray - schedule.ops.begin(), stray->target, asked.size()));
  }
  return plan;
}

Report report_without_schedule(const Graph& graph) {
  return {.schedule = {.graph = graph}, .stats = {.nodes = graph.size(), .edges = graph.distinct_edge_count()}};
}

Report judge(Policy& policy, const Graph& graph, const PolicyOptions& options, CheckOptions check,
             std::span<Backend* const> backends) {
  Plan plan;
  try {
    plan = vetted_plan(policy, graph, options);
  } catch (const PolicyFailure& failure) {
    Report report = report_without_schedule(graph);
    report.add(failure.finding());
    return report;
  } catch (const Undecided& undecided) {
    Report report = report_without_schedule(graph);
    report.leave_undecided(undecided.what());
    return report;
  }
  check.timing = options.timing;
  Report report =
      check_with_relaunch(std::move(plan.schedule), check, plan.both_launches ? &*plan.both_launches : nullptr);
  report.stats.packets += plan.packets;
  report.notes.insert(report.notes.end(), plan.notes.begin(), plan.notes.end());
  for (Backend* backend : backends) backend->confirm(report);
  return report;
}

}  // namespace fenceline

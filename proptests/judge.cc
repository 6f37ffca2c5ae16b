#include "proptests/judge.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/invariant.h"
#include "model/lifetimes.h"
#include "model/owed.h"

namespace fenceline {
namespace {

// A real runtime's copy of the graph shows a node that left no trace as disabled, so its buffers count for nothing
// there. That is harmless where edges order its uses, since order through it is judged.
bool hides_a_conflict(const Graph& asked, const Graph& traced) {
  if (asked.buffer_count() == 0 || !traced.has_silent_nodes()) return false;
  return std::ranges::any_of(conflicts_without_edges(asked),
                             [&](Edge pair) { return traced.silent(pair.from) || traced.silent(pair.to); });
}

Report check_plan(Plan& plan, const Graph& graph, const CheckOptions& check) {
  if (std::vector<Finding> faults = plan.is_traced ? lifetime_faults(graph.flat()) : std::vector<Finding>();
      !faults.empty()) {
    Report report = fenceline::check(std::move(plan.schedule), check);
    std::erase_if(report.findings, [](const Finding& finding) { return finding.kind == FindingKind::kLifetime; });
    for (Finding& fault : faults) report.add(std::move(fault));
    return report;
  }
  Report report =
      check_with_relaunch(std::move(plan.schedule), check, plan.both_launches ? &*plan.both_launches : nullptr);
  if (!plan.restated || (report.verdict == Verdict::kFault && !check.looks_behind_faults)) return report;

  Report restated = check_with_relaunch(*std::move(plan.restated), check);
  if (restated.verdict != Verdict::kFault) {
    plan.doubts.append_range(restated.doubts);
  } else if (report.verdict == Verdict::kFault) {
    report.masked.push_back(std::move(restated));
  } else {
    restated.notes.emplace_back("the faults are in the graph as the policy's answer restated it");
    plan.doubts.append_range(report.doubts);
    return restated;
  }
  return report;
}

// Doubts come last, since a backend compares less with a report that has any.
void conclude(Report& report, std::span<const std::string> doubts, std::span<Backend* const> backends) {
  for (Backend* backend : backends) report = confirmed(*backend, std::move(report));
  for (const std::string& doubt : doubts) report.leave_undecided(doubt);
}

Report judge_one_answer(Policy& policy, const Case& tried, const PolicyOptions& options, CheckOptions check,
                        std::span<Backend* const> backends) {
  const auto without_schedule = [&] {
    Report report = report_without_schedule(tried.graph);
    conclude(report, tried.doubts, /*backends=*/{});
    return report;
  };
  Plan plan;
  try {
    plan = vetted_plan(policy, tried.graph, options);
  } catch (const PolicyFailure& failure) {
    Report report = without_schedule();
    report.add(failure.finding());
    return report;
  } catch (const Undecided& undecided) {
    Report report = without_schedule();
    report.leave_undecided(undecided.what());
    return report;
  }
  if (options.limits_streams && !plan.has_own_stream_count) check.max_streams_per_device = options.streams;
  Report report = check_plan(plan, tried.graph, check);
  report.stats.packets += plan.packets;
  report.notes.append_range(plan.notes);
  plan.doubts.append_range(tried.doubts);
  conclude(report, plan.doubts, backends);
  return report;
}

}  // namespace

Plan vetted_plan(Policy& policy, const Graph& graph, const PolicyOptions& options) {
  Plan plan = policy.plan(graph, options);
  Schedule& schedule = plan.schedule;
  const Graph& asked = graph.flat();
  // A real runtime's copy differs only in the nodes that it shows as disabled. Any other copy, such as a pruned one,
  // could owe less than the user's graph does.
  if (!plan.is_traced) {
    schedule.graph = graph;
  } else if (hides_a_conflict(asked, schedule.graph.flat())) {
    plan.doubts.emplace_back("a node that left no trace shares a buffer with one that no edge orders it with");
  }
  // Without one, neither an entry fence nor a join would be owed.
  for (std::optional<Schedule>* other : {&plan.both_launches, &plan.restated}) {
    if (*other) (*other)->launch_stream = (*other)->launch_stream.value_or(0);
  }
  schedule.launch_stream = schedule.launch_stream.value_or(0);

  const auto stray = std::ranges::find_if(
      schedule.ops, [&](const Op& op) { return op.kind == OpKind::kRun && op.target >= asked.size(); });
  if (stray != schedule.ops.end()) {
    throw PolicyFailure(FindingKind::kRejected, fmt::format("op {} runs node {}, but the graph has only {} nodes",
                                                            stray - schedule.ops.begin(), stray->target, asked.size()));
  }
  return plan;
}

std::vector<std::string> doubts_of_a_copy(const Plan& plan, const Graph& graph) {
  std::vector<std::string> doubts = plan.doubts;
  if (plan.restated) doubts.emplace_back("the policy's answer had nodes of its own, which this schedule lacks");
  if (plan.is_traced && !lifetime_faults(graph.flat()).empty()) {
    doubts.emplace_back("the graph uses a buffer outside its lifetime, which a runtime's packets do not show");
  }
  return doubts;
}

Report report_without_schedule(const Graph& graph) {
  return {.schedule = {.graph = graph}, .stats = {.nodes = graph.size(), .edges = graph.distinct_edge_count()}};
}

Report judge(Policy& policy, const Case& tried, PolicyOptions options, CheckOptions check,
             std::span<Backend* const> backends) {
  options.streams = tried.streams;
  check.timing = options.timing;
  invariant(tried.streams > 0, "a policy is given a stream");
  Report first = judge_one_answer(policy, tried, options, check, backends);
  if (!tried.is_asked_twice || first.verdict != Verdict::kOk) return first;
  Report second = judge_one_answer(policy, tried, options, check, backends);
  return second.verdict == Verdict::kOk ? std::move(first) : std::move(second);
}

Report judge(Schedule schedule, std::span<const std::string> doubts, const CheckOptions& check,
             std::span<Backend* const> backends) {
  Report report = fenceline::check(std::move(schedule), check);
  conclude(report, doubts, backends);
  return report;
}

}  // namespace fenceline

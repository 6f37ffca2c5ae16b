#include "model/masked_faults.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace fenceline {
namespace {

// Each round is a whole check, and frees one chain of blocked ops.
constexpr int kMaxUnblockingRounds = 64;

using Sight = std::tuple<FindingKind, NodeId, NodeId, NodeId>;

std::set<Sight> sights_of(const Report& report) {
  std::set<Sight> sights;
  for (const Finding& finding : report.findings)
    sights.emplace(finding.kind, finding.node, finding.before, finding.after);
  return sights;
}

const Finding* certain_deadlock(const Report& report) {
  const auto found = std::ranges::find_if(report.findings, &Finding::certain);
  return found == report.findings.end() ? nullptr : &*found;
}

std::vector<OpId> awaits_of_unset_signals(const Schedule& schedule) {
  std::vector<bool> is_set(schedule.signal_count());
  for (const Op& op : schedule.ops) {
    if (op.kind == OpKind::kSet) is_set[op.target] = true;
  }
  std::vector<OpId> awaits;
  for (OpId id = 0; id < schedule.ops.size(); ++id) {
    if (schedule.ops[id].kind == OpKind::kAwait && !is_set[schedule.ops[id].target]) awaits.push_back(id);
  }
  return awaits;
}

// Events bind only to earlier records, so every deadlock goes through an await.
Report check_unblocked(const Schedule& schedule, CheckOptions options) {
  options.explain = true;
  Report report = check(without_ops(schedule, awaits_of_unset_signals(schedule)), options);
  for (int round = 0; const Finding* deadlock = certain_deadlock(report); ++round) {
    std::vector<OpId> stuck;
    for (const auto [op, behind] : deadlock->blocked) {
      if (op < kEntry && report.schedule.ops[op].kind == OpKind::kAwait) stuck.push_back(op);
    }
    if (stuck.empty() || round == kMaxUnblockingRounds) {
      report.leave_undecided("the order behind the deadlock cannot be judged");
      break;
    }
    report = check(without_ops(report.schedule, stuck), options);
  }
  return report;
}

bool follows_from(const std::set<Sight>& of_one_launch, const Graph& both, const Finding& finding) {
  const auto launch_of = [&](NodeId node) -> NodeId { return node < both.end_marker(1) ? 0 : 1; };
  const auto own = [&](NodeId node) { return node >= kEntry ? node : node - both.inner_base(launch_of(node)); };
  const auto has = [&](NodeId before, NodeId after) {
    return of_one_launch.contains({FindingKind::kUnordered, kNoNode, before, after}) ||
           of_one_launch.contains({finding.relaunch_kind, own(finding.node), before, after});
  };
  const NodeId before = own(finding.before);
  const NodeId after = own(finding.after);
  if (before >= kEntry || after >= kEntry || launch_of(finding.before) == launch_of(finding.after)) {
    return has(before, after);
  }
  if (finding.owed_by == OwedBy::kEdge) return has(before, kExit) || has(kEntry, after);
  // Order and visibility between two launches pass through many pairs, and the loss of any may be the cause.
  return std::ranges::any_of(of_one_launch,
                             [](const Sight& sight) { return std::get<0>(sight) != FindingKind::kLifetime; });
}

}  // namespace

std::vector<Report> masked_faults(const Report& first, const Schedule* both_launches, CheckOptions options) {
  options.measure = options.name_redundant_waits = false;
  const std::set<Sight> seen = sights_of(first);
  std::vector<Report> reports;
  if (certain_deadlock(first) != nullptr) {
    std::erase_if(reports.emplace_back(check_unblocked(first.schedule, options)).findings, [&](const Finding& finding) {
      return seen.contains({finding.kind, finding.node, finding.before, finding.after});
    });
  } else if (both_launches != nullptr || !repeats_alike(first)) {
    Report& relaunch = reports.emplace_back(
        check_relaunch(both_launches != nullptr ? *both_launches : twice(first.schedule), options));
    std::erase_if(relaunch.findings,
                  [&](const Finding& finding) { return follows_from(seen, relaunch.subject().graph, finding); });
  }
  std::erase_if(reports, [](const Report& report) { return report.findings.empty() && report.doubts.empty(); });
  return reports;
}

}  // namespace fenceline

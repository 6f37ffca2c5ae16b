#include "model/backend.h"

#include <algorithm>

#include "model/simulator.h"

namespace fenceline {
namespace {

constexpr size_t kReplayedWitnesses = 4;

FindingKind cause(const Finding& finding) {
  return finding.kind == FindingKind::kRelaunch ? finding.relaunch_kind : finding.kind;
}

bool has_like(std::span<const Finding> findings, const Finding& wanted) {
  return std::ranges::any_of(findings, [&](const Finding& other) {
    if (cause(other) != cause(wanted) || other.node != wanted.node) return false;
    return cause(wanted) == FindingKind::kLifetime || (other.before == wanted.before && other.after == wanted.after);
  });
}

Finding mismatch(const Finding& about, std::string detail) {
  return {.kind = FindingKind::kMismatch, .before = about.before, .after = about.after, .detail = std::move(detail)};
}

std::optional<Finding> unreplayable_witness(const Report& report) {
  size_t replayed = 0;
  for (const Finding& finding : report.findings) {
    if (finding.witness.empty()) continue;
    if (++replayed > kReplayedWitnesses) break;
    const Simulation run = replay(report.subject(), finding.witness);
    // A write that is stale for kExit is reported under the first reader that the same run finds it stale for.
    const bool shown =
        has_like(run.findings, finding) || (cause(finding) == FindingKind::kStale && finding.after == kExit);
    if (!run.complete || !shown) return mismatch(finding, "the simulator cannot replay the checker's witness");
  }
  return std::nullopt;
}

}  // namespace

Confirmation SimulatorBackend::confirm(const Report& report) {
  const Simulation run = simulate_one(report.subject(), /*seed=*/report.subject().ops.size());
  if (!run.complete)
    return {.notes = {"the owed pairs are too many for the simulator: only the checker judged them all"}};
  if (std::optional<Finding> finding = unreplayable_witness(report)) return {.findings = {*std::move(finding)}};

  // One run cannot tell a stale read from a race that happened to go well, and a long list may have been cut short.
  constexpr size_t kMaxCompared = 1000;
  const bool is_whole = report.doubts.empty() && report.findings.size() <= kMaxCompared;
  const bool is_relaunch = report.both_launches.has_value();
  for (const Finding& seen : run.findings) {
    if (is_relaunch && seen.kind == FindingKind::kLifetime) continue;
    const bool comparable = is_whole && (report.findings.empty() || seen.kind != FindingKind::kStale);
    if (!comparable || has_like(report.findings, seen)) continue;
    Finding finding =
        mismatch(seen, "the simulator saw a fault that the checker did not: " + std::string(to_string(seen.kind)));
    finding.witness = run.steps;
    return {.findings = {std::move(finding)}};
  }
  return {};
}

Report confirmed(Backend& backend, Report report) {
  Confirmation confirmation = backend.confirm(report);
  for (Finding& finding : confirmation.findings) report.add(std::move(finding));
  for (std::string& doubt : confirmation.doubts) report.leave_undecided(std::move(doubt));
  report.notes.append_range(confirmation.notes);
  report.stats.packets += confirmation.packets;
  return report;
}

}  // namespace fenceline

// The checker against the reference simulator, on right and damaged schedules with every kind of op.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <map>

#include "model/backend.h"
#include "model/checker.h"
#include "model/notation.h"
#include "model/simulator.h"
#include "proptests/rapidcheck.h"

namespace fenceline {
namespace {

constexpr uint32_t kMaxStates = 30'000;

bool has_pair(const Report& report, const Finding& wanted) {
  return std::ranges::any_of(report.findings, [&](const Finding& found) {
    return found.kind == wanted.kind && found.before == wanted.before && found.after == wanted.after;
  });
}

// Random damage seldom makes signals race, so these schedules are little else.
Schedule signal_soup(Random& random) {
  Schedule schedule{.graph = graph_of(random.pick(std::array{"A>B>C", "A>C B>C", "A!x>B@1?x C?x", "A!x B:host?x"}))};
  if (random.one_in(2)) schedule.launch_stream = 0;
  if (random.one_in(2)) schedule.release = Scope::kDevice;
  for (NodeId node = 0; node < schedule.graph.size(); ++node) schedule.ops.push_back(Op::run(random.below(3), node));
  for (uint32_t count = random.between(3, 10); count > 0; --count) {
    const StreamId stream = random.below(3);
    const SignalId signal = random.below(2);
    const std::array choices = {Op::set(stream, signal),   Op::set(stream, signal),
                                Op::await(stream, signal), Op::await(stream, signal),
                                Op::reset(stream, signal), Op::fence(stream, Scope::kSystem)};
    const Op op = random.pick(choices);
    schedule.ops.insert(schedule.ops.begin() + random.below(schedule.ops.size() + 1), op);
  }
  if (random.one_in(6)) schedule.queues = {{1, 0}};
  return schedule;
}

rc::Gen<Schedule> any_schedule() {
  return rc::gen::oneOf(gen::schedule(), rc::gen::map(gen::seed(), [](uint64_t seed) {
                          Random random(seed);
                          return signal_soup(random);
                        }));
}

RC_GTEST_PROP(Judges, CheckerFindsExactlyWhatSomeInterleavingShows, ()) {
  const Schedule schedule = *any_schedule();
  const Simulation all = simulate_all(schedule, kMaxStates);
  RC_PRE(all.complete);
  RC_ASSERT(findings_text(check(schedule)) == findings_text(schedule, all.findings));
}

// Asked for the verdict alone, the checker tries a quick proof first. Most of these schedules are plain enough for it.
TEST(Judges, TheVerdictAloneIsThatOfTheFullReport) {
  const ScheduleFeatures near_plain = {.signals = false, .resets = false, .fences = false, .syncs = false};
  std::map<Verdict, int> seen;
  for (uint64_t index = 0; index < 60'000; ++index) {
    Random random = Random::for_case(1, index);
    const ScheduleOptions plain = {.max_nodes = 9,
                                   .max_streams = random.between(2, 9),
                                   .graph_features = FeatureSet::kernels(),
                                   .features = near_plain};
    const Report full = check(random_schedule(random, index % 8 == 0 ? ScheduleOptions() : plain));
    const Report quick = check(full.schedule, CheckOptions::verdict_only());
    ASSERT_EQ(std::tuple(findings_text(quick), quick.stats.streams, quick.stats.waits),
              std::tuple(findings_text(full), full.stats.streams, full.stats.waits))
        << "case " << index << " of seed 1";
    ++seen[full.verdict];
  }
  EXPECT_GT(std::min(seen[Verdict::kOk], seen[Verdict::kFault]), 10'000);
}

RC_GTEST_PROP(Judges, TheyAgreeOnTheWholeRelationOfLargerSchedules, ()) {
  const Schedule schedule = *gen::schedule({.max_nodes = 40, .max_streams = 9, .features = {.resets = false}});
  const NodeOrder checked = happens_before(schedule);
  RC_ASSERT(checked == simulated_order(schedule));
}

RC_GTEST_PROP(Judges, EveryWitnessReplaysToItsFinding, ()) {
  const Schedule schedule = *any_schedule();
  for (const Finding& finding : check(schedule).findings) {
    const bool is_pair =
        finding.kind == FindingKind::kUnordered || (finding.kind == FindingKind::kStale && finding.after != kExit);
    if (!is_pair && finding.kind != FindingKind::kDeadlock) continue;
    const Simulation run = replay(schedule, finding.witness);
    RC_ASSERT(run.complete);
    RC_ASSERT(has_pair({.findings = run.findings}, finding));
    RC_ASSERT(is_pair || !finding.blocked.empty());
  }
}

RC_GTEST_PROP(Judges, NoStepOfAWitnessCanBeLeftOut, ()) {
  const Schedule schedule = *gen::schedule({.features = {.resets = false}});
  for (const Finding& finding : check(schedule).findings) {
    if (finding.kind != FindingKind::kUnordered) continue;
    for (size_t step = 0; step < finding.witness.size(); ++step) {
      std::vector<Step> shorter = finding.witness;
      shorter.erase(shorter.begin() + step);
      RC_ASSERT(!has_pair({.findings = replay(schedule, shorter).findings}, finding));
    }
  }
}

RC_GTEST_PROP(Judges, TheSimulatorBackendRaisesNoFalseAlarm, ()) {
  Report report = check_with_relaunch(*any_schedule());
  SimulatorBackend().confirm(report);
  RC_ASSERT(!std::ranges::contains(report.findings, FindingKind::kMismatch, &Finding::kind));
}

RC_GTEST_PROP(Findings, ARepairPutsItsPairRightAndBlocksNothing, ()) {
  const Schedule schedule =
      *gen::schedule({.max_nodes = 8, .features = {.signals = false, .syncs = false, .queues = false}});
  for (const Finding& finding : check(schedule).findings) {
    if (!finding.repair) continue;
    const Report after = check(repaired(schedule, *finding.repair));
    RC_ASSERT(!has_pair(after, finding));
    RC_ASSERT(!std::ranges::contains(after.findings, FindingKind::kDeadlock, &Finding::kind));
  }
}

RC_GTEST_PROP(RedundantWaits, AllCanGoTogetherAndThenNoOtherCan, ()) {
  const Report report = check(*gen::schedule({.max_nodes = 14, .max_streams = 5}));
  const Schedule lean = without_ops(report.schedule, report.redundant_waits);
  RC_ASSERT(findings_text(check(lean)) == findings_text(report));
  if (report.verdict != Verdict::kOk) return;
  for (OpId op = 0; op < lean.ops.size(); ++op) {
    if (lean.ops[op].kind == OpKind::kWait) RC_ASSERT(check(without_ops(lean, {&op, 1})).verdict == Verdict::kFault);
  }
}

RC_GTEST_PROP(Relaunch, TheShortCutForEventsLosesNothing, ()) {
  const Schedule schedule = *gen::schedule({.max_nodes = 8});
  const Schedule both = twice(schedule);
  RC_ASSERT(findings_text(check_with_relaunch(schedule)) == findings_text(check_with_relaunch(schedule, {}, &both)));
}

TEST(Judges, TheSchedulesReachEveryKindOfFinding) {
  std::map<std::string, int> seen;
  for (uint64_t index = 0; index < 3000; ++index) {
    Random random = Random::for_case(1, index);
    const Report report = check_with_relaunch(index % 2 == 0 ? random_schedule(random) : signal_soup(random));
    ++seen[std::string(to_string(report.verdict))];
    for (const Finding& finding : report.findings)
      ++seen[std::string(to_string(finding.kind)) + (finding.certain ? "!" : "")];
  }
  for (const char* kind : {"ok", "unordered", "stale", "deadlock", "deadlock!", "missing", "repeated", "relaunch"}) {
    EXPECT_GE(seen[kind], 10) << kind;
  }
}

}  // namespace
}  // namespace fenceline

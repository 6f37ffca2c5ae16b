// The checker against the reference simulator, on right and damaged schedules with every kind of op.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <map>

#include "model/backend.h"
#include "model/checker.h"
#include "model/notation.h"
#include "model/simulator.h"
#include "model/testing.h"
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
  if (random.one_in(3)) schedule.acquire = Scope::kDevice;
  for (NodeId node = 0; node < schedule.graph.size(); ++node) schedule.ops.push_back(Op::run(random.below(3), node));
  for (uint32_t count = random.between(3, 10); count > 0; --count) {
    const StreamId stream = random.below(3);
    const SignalId signal = random.below(2);
    const std::array choices = {Op::set(stream, signal),
                                Op::set(stream, signal),
                                Op::await(stream, signal),
                                Op::await(stream, signal),
                                Op::reset(stream, signal),
                                Op::fence(stream, Scope::kSystem),
                                Op::acquire(stream, Scope::kSystem)};
    const Op op = random.pick(choices);
    schedule.ops.insert(schedule.ops.begin() + random.below(schedule.ops.size() + 1), op);
  }
  if (random.one_in(6)) schedule.queues = {{1, 0}};
  return schedule;
}

// One order of ops that keeps the graph's, with fences and acquires of every scope strewn over devices and engines.
Schedule fence_soup(Random& random) {
  const Graph graph = graph_of(random.pick(
      std::array{"A!x>B@1?x", "A!x>B?x!y>C@1?x?y", "A:host!x>B@1?x>C?x", "A@1!x>B:memcpy?x!y>C?y", "A!x B@1!x C:host?x",
                 "G@1{a!x b@2?x}>C?x", "A!x>B:memset@1!x>C@1?x", "M:alloc!x>A!x>F:free!x U:alloc>K@1?x"}));
  Schedule schedule = right_schedule(graph, /*streams=*/3, random, /*signals=*/random.one_in(3));
  const auto any_scope = [&] { return static_cast<Scope>(std::min(random.below(4), 2U)); };
  schedule.release = static_cast<Scope>(random.below(3));
  schedule.acquire = any_scope();
  if (random.one_in(4))
    schedule.stream_devices[random.below(3)] = random.pick(std::array{0U, 1U, kCopyEngine, kHostThread});
  for (uint32_t count = random.below(6); count > 0; --count) {
    const OpId at = random.below(schedule.ops.size());
    const auto make = random.one_in(2) ? Op::fence : Op::acquire;
    const Op op = make(schedule.ops[at].stream, any_scope());
    schedule.ops.insert(schedule.ops.begin() + at + random.below(2), op);
  }
  return random.one_in(3) ? damaged(schedule, random) : schedule;
}

rc::Gen<Schedule> drawn_by(Schedule (*draw)(Random&)) {
  return rc::gen::map(gen::seed(), [draw](uint64_t seed) {
    Random random(seed);
    return draw(random);
  });
}

rc::Gen<Schedule> any_schedule() {
  return rc::gen::oneOf(gen::schedule(), drawn_by(signal_soup), drawn_by(fence_soup));
}

RC_GTEST_PROP(Judges, CheckerFindsExactlyWhatSomeInterleavingShows, ()) {
  const Schedule schedule = *any_schedule();
  const Simulation all = simulate_all(schedule, kMaxStates);
  RC_PRE(all.complete);
  RC_ASSERT(findings_text(check(schedule)) == findings_text(schedule, all.findings));
}

RC_GTEST_PROP(Judges, TheVerdictAloneIsThatOfTheFullReport, ()) {
  const Report full = check(*any_schedule());
  RC_ASSERT(findings_text(check(full.schedule, CheckOptions::verdict_only())) == findings_text(full));
}

// Past 4 and past 128 streams, the checker keeps its clocks in other ways.
RC_GTEST_PROP(Judges, IdleStreamsChangeNothing, ()) {
  const Report report = check(*rc::gen::oneOf(any_schedule(), gen::schedule({.max_nodes = 25, .max_streams = 7})));
  Schedule wide = report.schedule;
  // Streams are numbered in the order of their first ops, so these move the others about.
  const uint32_t idle = *rc::gen::element(5U, 140U, 254U);
  for (StreamId stream = 0; stream < idle; ++stream)
    wide.ops.insert(wide.ops.begin(), Op::fence(100 + stream, Scope::kNone));
  Report widened = check(wide);
  RC_PRE(widened.doubts.empty() && widened.notes.empty());
  RC_ASSERT(findings_text(widened) == findings_text(report));
  for (OpId& wait : widened.redundant_waits) wait -= idle;
  RC_ASSERT(widened.redundant_waits == report.redundant_waits);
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
  report = simulated(std::move(report));
  RC_ASSERT(!std::ranges::contains(report.findings, FindingKind::kMismatch, &Finding::kind));
}

RC_GTEST_PROP(Findings, ARepairPutsItsPairRightAndBlocksNothing, ()) {
  const Schedule schedule =
      *rc::gen::oneOf(gen::schedule({.max_nodes = 8, .features = {.signals = false, .syncs = false, .queues = false}}),
                      rc::gen::suchThat(drawn_by(fence_soup), [](const Schedule& drawn) {
                        return drawn.signal_count() == 0 && drawn.queues.empty() &&
                               !std::ranges::contains(drawn.ops, OpKind::kSync, &Op::kind);
                      }));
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
  const std::vector<OpId> early_waits = check(lean).early_waits;
  for (OpId op = 0; op < lean.ops.size(); ++op) {
    if (lean.ops[op].kind != OpKind::kWait || std::ranges::contains(early_waits, op)) continue;
    RC_ASSERT(check(without_ops(lean, {&op, 1})).verdict == Verdict::kFault);
  }
}

RC_GTEST_PROP(Relaunch, TheShortCutForEventsLosesNothing, ()) {
  const Schedule schedule = *rc::gen::oneOf(gen::schedule({.max_nodes = 8}), drawn_by(fence_soup));
  const Schedule both = twice(schedule);
  RC_ASSERT(findings_text(check_with_relaunch(schedule)) == findings_text(check_with_relaunch(schedule, {}, &both)));
}

TEST(Judges, TheSchedulesReachEveryKindOfFinding) {
  std::map<std::string, int> seen;
  for (uint64_t index = 0; index < 3000; ++index) {
    Random random = Random::for_case(1, index);
    const Report report = check_with_relaunch(index % 3 == 0   ? random_schedule(random)
                                              : index % 3 == 1 ? signal_soup(random)
                                                               : fence_soup(random));
    ++seen[std::string(to_string(report.verdict))];
    for (const Finding& finding : report.findings)
      ++seen[std::string(to_string(finding.kind)) + (finding.certain ? "!" : "")];
  }
  for (const char* kind : {"ok", "unordered", "stale", "deadlock", "deadlock!", "missing", "repeated", "relaunch",
                           "misplaced", "lifetime"}) {
    EXPECT_GE(seen[kind], 10) << kind;
  }
}

}  // namespace
}  // namespace fenceline

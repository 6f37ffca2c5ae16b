// Property runs against schedulers whose faults are known.
#include "workflows/fuzz/fuzz.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "model/notation.h"
#include "proptests/differential.h"
#include "proptests/judge.h"
#include "proptests/property.h"
#include "proptests/shrink.h"
#include "proptests/suites/jobs/broken_schedulers.h"
#include "proptests/symptom.h"

namespace fenceline {
namespace {

using enum Flaw;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

FuzzOptions default_run() { return {.cases = {.generator = kEveryFeature}}; }

// A second device brings more streams, and so a smaller graph for a fault that counts those.
FuzzOptions on_one_device() {
  return {.cases = {.generator = {.features = kEveryFeature.features.without(Feature::kDevices)}}};
}

FuzzResult run(const TrialMaker& make, const FuzzOptions& options = default_run(), uint32_t jobs = 1) {
  TrialPool trials(make, jobs);
  return fuzz(options, trials);
}

std::vector<std::string> summaries(std::span<const Failure> failures) {
  std::vector<std::string> lines;
  for (const Failure& failure : failures) lines.push_back(failure.title() + ": " + graph_text(failure.smallest.graph));
  return lines;
}

TEST(BrokenSchedulers, EachIsCaughtByADefaultRunOnEachOfTwentySeeds) {
  ASSERT_GE(broken_schedulers().size(), 25);
  for (const BrokenScheduler& broken : broken_schedulers()) {
    for (uint64_t seed = 1; seed <= 20; ++seed)
      EXPECT_GT(cases_to_catch(broken, seed), 0) << broken.name << ", seed " << seed;
  }
}

TEST(BrokenSchedulers, WithoutAFlawTheSameCodePasses) {
  const FuzzResult result = run(flawed_trials({}));
  EXPECT_EQ(result.verdict(), Verdict::kOk);
  EXPECT_EQ(result.tally.coverage.cases, 2000);
  EXPECT_THAT(result.tally.coverage.weaknesses(), IsEmpty());
  EXPECT_THAT(result.tally.coverage.families, testing::Each(testing::Gt(100)));
  EXPECT_THAT(result.tally.coverage.features, testing::Each(testing::Gt(50)));
}

TEST(Fuzz, ACommonFaultDoesNotHideARareOne) {
  const FuzzResult result = run(flawed_trials({kNoEntryFence, kFourteenSegments}));
  ASSERT_GE(result.failures.size(), 2) << testing::PrintToString(summaries(result.failures));
  EXPECT_EQ(summaries(result.failures)[0], "unordered entry: n0 n1");
  EXPECT_EQ(summaries(result.failures)[1], "unordered exit: n0 n1 n2 n3 n4 n5 n6 n7 n8 n9 n10 n11 n12 n13");
  EXPECT_GT(result.failures[0].cases, 10 * result.failures[1].cases);
  EXPECT_EQ(Symptom::of(result.failures[1].report.findings.front()).text(), "unordered exit");
}

TEST(Fuzz, OneSymptomWithThreeCausesGivesThreeFailures) {
  const FuzzResult result = run(flawed_trials({kSixthWait, kChildNotAwaited, kDisabledCutsChain}), on_one_device());
  std::vector<std::string> needs;
  for (const Failure& failure : result.failures) {
    if (failure.symptoms.front().text() == "unordered edge") needs.push_back(failure.needs.text());
  }
  EXPECT_THAT(needs, ElementsAre("", "child", "disabled")) << testing::PrintToString(summaries(result.failures));
}

TEST(Fuzz, EveryFaultyCaseIsCountedUnderAFailure) {
  const FuzzResult result = run(flawed_trials({kNoEntryFence, kChildNotAwaited, kDisabledCutsChain}));
  const Trial trial = flawed_trials({kNoEntryFence, kChildNotAwaited, kDisabledCutsChain})();
  const Symptom entry = Symptom::named("unordered entry").value();
  uint64_t shown = 0;
  for (uint64_t index = 0; index < kDefaultCases; ++index)
    shown += shows(trial(default_run().cases.at(index), {}), entry);
  uint64_t counted = 0;
  uint64_t in_all = 0;
  for (const Failure& failure : result.failures) {
    in_all += failure.cases;
    if (shows(failure.report, entry)) counted += failure.cases;
  }
  EXPECT_GE(counted, shown);
  EXPECT_GE(in_all, result.tally.faulty_cases);
  const FuzzResult alone = run(flawed_trials({kNoEntryFence}), /*options=*/{});
  ASSERT_EQ(alone.failures.size(), 1);
  EXPECT_EQ(alone.failures[0].cases, alone.tally.faulty_cases);
}

TEST(Fuzz, NoSimplificationOfAReportedGraphStillFails) {
  for (const Flaw flaw : {kLateOutEdge, kLongSegment, kReaderDisplaced, kSignalsStaySet, kNestedChildTwice}) {
    const Trial trial = flawed_trials({flaw})();
    FuzzOptions options = default_run();
    // Signals need a search, which is slow on large graphs.
    if (flaw == kSignalsStaySet) options.cases.generator.max_nodes = 6;
    const FuzzResult result = run(flawed_trials({flaw}), options);
    ASSERT_THAT(result.failures, testing::Not(IsEmpty()));
    const Failure& failure = result.failures.front();
    const Simplifications steps(failure.smallest.graph);
    for (size_t step = 0; step < steps.size(); ++step) {
      const std::optional<Graph> simpler = steps.at(step);
      if (!simpler) continue;
      EXPECT_FALSE(shows(trial(failure.smallest.with(*simpler), CheckOptions::verdict_only()), failure.symptoms[0]))
          << graph_text(*simpler);
    }
  }
}

TEST(Fuzz, AFaultOfOtherStreamCountsKeepsItsCount) {
  const FuzzResult result = run(flawed_trials({kNinthStream}), on_one_device());
  ASSERT_EQ(result.failures.size(), 1);
  EXPECT_GE(result.failures[0].smallest.streams, 9);
  EXPECT_EQ(result.failures[0].smallest.graph.size(), 9);
}

TEST(Fuzz, ThreadsAndShardsChangeNothing) {
  const TrialMaker make = flawed_trials({kLateOutEdge, kChildNotAwaited, kEmptyGraph});
  FuzzOptions options = default_run();
  options.cases.count = 400;
  const FuzzResult whole = run(make, options);
  const FuzzResult threaded = run(make, options, /*jobs=*/5);
  EXPECT_EQ(threaded.tally, whole.tally);
  EXPECT_EQ(summaries(threaded.failures), summaries(whole.failures));

  TrialPool trials(make, 2);
  Tally merged;
  for (const uint64_t index : {2, 0, 1}) {
    options.shard = {index, 3};
    JsonWriter json;
    run_cases(options, trials).write(json);
    merged.merge(Tally::read(JsonDocument(Source("shard", std::move(json).finish())).root()));
  }
  EXPECT_EQ(merged, whole.tally);
}

TEST(Fuzz, SaysWhenItProvedLittle) {
  const FuzzResult result = run(flawed_trials({kAllOnOneStream}));
  EXPECT_EQ(result.verdict(), Verdict::kOk);
  EXPECT_THAT(result.tally.coverage.weaknesses(), ElementsAre(HasSubstr("everything on one stream")));
}

// Judges each case by `scheduler` and the checker alone.
TrialMaker trials_of(const Scheduler& scheduler) {
  return [=] {
    return [=](const Case& tried, const CheckOptions& options) {
      SchedulerPolicy policy(scheduler);
      return judge(policy, tried, {}, options, {});
    };
  };
}

Schedule right(const Graph& graph, const PolicyOptions& options) {
  return make_flawed_policy({})->plan(graph, options).schedule;
}

TEST(Fuzz, OneCaseThatCannotBeJudgedMakesTheRunInconclusive) {
  const FuzzResult result = run(trials_of([](const Graph& graph, const PolicyOptions& options) {
    if (graph.size() == 17) throw Undecided("cannot tell");
    return right(graph, options);
  }));
  EXPECT_EQ(result.verdict(), Verdict::kInconclusive);
  EXPECT_EQ(result.tally.inconclusive.first.seen, "cannot tell");
}

TEST(Fuzz, AFailureThatDoesNotRecurIsStillReported) {
  int calls = 0;
  const FuzzResult result = run(trials_of([&](const Graph& graph, const PolicyOptions& options) {
    if (++calls == 4) throw PolicyFailure(FindingKind::kCrash, "the fourth call");
    return right(graph, options);
  }));
  ASSERT_EQ(result.failures.size(), 1);
  EXPECT_EQ(result.failures[0].title(), "crash (did not recur)");
  EXPECT_EQ(result.failures[0].smallest.graph, default_run().cases.at(3).graph);
  EXPECT_EQ(result.failures[0].report.findings[0].detail, "the fourth call");
}

TEST(Judge, HoldsAScheduleToTheGraphThatWasAskedAbout) {
  SchedulerPolicy forgetful(
      [](const Graph&, const PolicyOptions&) { return schedule_of(graph_of("A B"), "0: run B; run A"); });
  EXPECT_EQ(findings_text(judge(forgetful, {graph_of("A>B")}, {}, {}, {})), "unordered A>B");
  EXPECT_EQ(judge(forgetful, {graph_of("A")}, {}, {}, {}).findings.at(0).kind, FindingKind::kRejected);
}

std::string differences(std::string_view nodes, const std::string& first, const std::string& second,
                        bool is_real = false) {
  const auto policy_of = [](const std::string& ops) {
    return SchedulerPolicy([=](const Graph& graph, const PolicyOptions&) {
      if (ops == "crash") throw PolicyFailure(FindingKind::kCrash, "died");
      return schedule_of(graph, ops);
    });
  };
  SchedulerPolicy left = policy_of(first);
  SchedulerPolicy right = policy_of(second);
  const Report report = judge_against({"P", left}, {"Q", right, is_real}, graph_of(nodes), {});
  return report.verdict == Verdict::kOk ? "ok" : report.findings.at(0).detail;
}

TEST(Differential, ComparesStreamsUpToRenamingAndThenOrder) {
  EXPECT_EQ(differences("A>B", "0: run A; 1: run B", "0: run A; 7: run B"), "ok");
  EXPECT_EQ(differences("A>B", "0: run A; 1: run B", "0: run A; run B"), "Q puts B on the stream of A, and P does not");
  EXPECT_EQ(differences("A>B", "0: run A; record a; 1: wait a; run B", "0: run A; 1: run B"),
            "P orders A before B, and Q does not");
  EXPECT_EQ(differences("A", "1: run A", "1: run A; record a; 0: wait a"), "Q orders A before @exit, and P does not");
  EXPECT_EQ(differences("A B", "0: run A", "0: run A; run B"), "P has 0 runs of B, and Q has 1");
}

TEST(Differential, AHostNodeMayLeaveItsStreamOnlyInARealRuntime) {
  const std::string off_stream = "0: run A; record a; 1: wait a; run H; record h; 0: wait h";
  EXPECT_EQ(differences("A H:host A>H", "0: run A; run H", off_stream, /*is_real=*/true), "ok");
  EXPECT_NE(differences("A H:host A>H", "0: run A; run H", off_stream), "ok");
}

TEST(Differential, FailingAlikeIsAgreement) {
  EXPECT_EQ(differences("A", "crash", "crash"), "ok");
  EXPECT_EQ(differences("A", "0: run A", "crash"), "P gives a schedule, and Q fails with crash (died)");
}

// RapidCheck prints its verdict to standard error.
std::string rapidcheck_output(const Scheduler& scheduler) {
  testing::internal::CaptureStderr();
  rc::check([&] { assert_correct(scheduler); });
  return testing::internal::GetCapturedStderr();
}

TEST(Property, PassesARightSchedulerAndShrinksAWrongOnesGraph) {
  EXPECT_THAT(rapidcheck_output(right), HasSubstr("OK, passed 100 tests"));
  const std::string output = rapidcheck_output([](const Graph& graph, const PolicyOptions& options) {
    return make_flawed_policy({kNoEntryFence})->plan(graph, options).schedule;
  });
  EXPECT_THAT(output, testing::ContainsRegex("\"n[0-9]+ n[0-9]+\" on [0-9]+ streams"));
  EXPECT_THAT(output, HasSubstr("unordered @entry>n"));
  EXPECT_THAT(
      rapidcheck_output([](const Graph&, const PolicyOptions&) -> Schedule { throw std::out_of_range("oops"); }),
      HasSubstr("crash\noops"));
}

}  // namespace
}  // namespace fenceline

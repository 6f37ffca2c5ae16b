#include "model/checker.h"

#include <gtest/gtest.h>

#include "model/backend.h"
#include "model/notation.h"
#include "model/simulator.h"
#include "model/timeline.h"

namespace fenceline {
namespace {

Schedule launched(std::string_view graph, std::string_view ops) { return schedule_of(graph_of(graph), ops); }

Schedule plain(std::string_view graph, std::string_view ops) {
  Schedule schedule = launched(graph, ops);
  schedule.launch_stream.reset();
  return schedule;
}

std::string verdict(const Schedule& schedule) {
  const std::string text = findings_text(check(schedule));
  EXPECT_EQ(text, findings_text(schedule, simulate_all(schedule).findings)) << "the simulator disagrees";
  EXPECT_EQ(text, findings_text(check(schedule, CheckOptions::verdict_only())));
  return text;
}

TEST(Events, AWaitBindsToTheLatestEarlierRecordOrToNothing) {
  EXPECT_EQ(verdict(plain("A>B", "1: wait a; run B; 0: run A; record a")), "unordered A>B");
  EXPECT_EQ(verdict(plain("A>B", "run A; record a; 2: record a; 1: wait a; run B")), "unordered A>B");
  EXPECT_EQ(verdict(plain("A>B", "run A; record a; 1: wait a; 2: record a; 1: run B")), "ok");
}

TEST(Events, OrderMayComeThroughAThirdStream) {
  EXPECT_EQ(verdict(plain("A>B", "run A; record a; 7: wait a; record t; 4000000000: wait t; run B")), "ok");
}

TEST(Nodes, EachWorkingNodeRunsOnce) {
  EXPECT_EQ(verdict(launched("A>B>C E:empty", "run A; run A; run C; run E; run E")), "missing B, repeated A");
}

TEST(Nodes, RootsAndLeavesAreFoundThroughSilentNodes) {
  EXPECT_EQ(verdict(launched("E:empty>A>D:disabled", "1: run A")), "unordered @entry>A, unordered A>@exit");
}

TEST(Nodes, EveryPairThroughASilentNodeIsReported) {
  EXPECT_EQ(verdict(plain("A>E:empty>C B>E>D", "run A; run B; 1: run C; run D")),
            "unordered A>C, unordered A>D, unordered B>C, unordered B>D");
}

TEST(Nodes, AnEmptyChildGraphPassesOrderOnAndADisabledOneNeedNotRun) {
  EXPECT_EQ(verdict(plain("A>G{}>B", "run A; 1: run B")), "unordered A>B");
  EXPECT_EQ(verdict(plain("A>G:disabled{g}>B", "run A; run B")), "ok");
}

TEST(Nodes, BuffersAreSharedAcrossChildGraphs) {
  EXPECT_EQ(verdict(plain("G{g!x} B?x", "run g; 1: run B")), "unordered g>B");
  EXPECT_THROW(graph_of("G!x{g}"), InputError);
}

TEST(AnyOrder, PassesNoWaitAndTheNextOrdinaryOpCoversIt) {
  EXPECT_EQ(verdict(plain("A>C B", "1: run A; record a; 0: wait a; run B; any C")), "ok");
  EXPECT_EQ(verdict(plain("A>C B>C", "run A; any B; record b; 1: wait b; run C")), "ok");
  EXPECT_EQ(verdict(launched("A", "any A")), "unordered @entry>A");
}

TEST(Sync, OrdersWhatIsSubmittedLaterAndNothingEarlier) {
  EXPECT_EQ(verdict(plain("A>B", "run A; sync; 1: run B")), "ok");
  EXPECT_EQ(verdict(plain("A>B", "run A; 1: run B; 0: sync")), "unordered A>B");
  EXPECT_EQ(verdict(plain("", "await g; sync; 1: set g")), "deadlock certain");
}

TEST(Queues, NeverProveOrder) {
  Schedule schedule = plain("A>B", "run A; 1: run B");
  schedule.queues = {{1, 0}};
  EXPECT_EQ(verdict(schedule), "unordered A>B");
  EXPECT_DOUBLE_EQ(check(schedule).stats.makespan_us, 5.6);
}

TEST(Signals, AResetThatRacesWithAnAwaitIsAPossibleDeadlock) {
  EXPECT_EQ(verdict(plain("A>B", "run A; set g; reset g; 1: await g; run B")), "deadlock possible");
}

TEST(Signals, EitherOfTwoSetsMayReleaseAnAwait) {
  EXPECT_EQ(verdict(plain("A>C B", "run A; set g; 1: run B; set g; 2: await g; run C")), "unordered A>C");
  EXPECT_EQ(verdict(plain("A>C", "run A; record a; set g; 1: wait a; set g; 2: await g; run C")), "ok");
}

// Each stream toggles a signal that another awaits, in no order.
Schedule unruly_signals(uint32_t streams) {
  Schedule schedule;
  for (StreamId stream = 0; stream < streams; ++stream) {
    for (const Op& op : {Op::set(stream, stream), Op::reset(stream, stream), Op::set(stream, stream),
                         Op::await(stream, (stream + 1) % streams)}) {
      schedule.ops.push_back(op);
    }
  }
  return schedule;
}

TEST(Signals, PastTheSearchBoundIsInconclusiveAndNeverOk) {
  EXPECT_EQ(check(unruly_signals(4)).verdict, Verdict::kOk);
  const Report report = check(unruly_signals(4), {.max_search_states = 50});
  EXPECT_EQ(report.verdict, Verdict::kInconclusive);
  EXPECT_EQ(report.notes.size(), 1U);
}

TEST(Signals, AwaitsOfASignalThatStaysSetAddNothingToTheSearch) {
  const auto with_many_awaits = [](std::string ops) {
    for (int stream = 2; stream < 40; ++stream) ops += "; " + std::to_string(stream) + ": await g";
    return check(plain("A>B", ops + "; run B"), {.max_search_states = 5});
  };
  EXPECT_EQ(with_many_awaits("run A; record a; set g; 1: wait a; set g").verdict, Verdict::kOk);
  EXPECT_EQ(findings_text(with_many_awaits("run A; set g; 1: set g")), "unordered A>B");
}

TEST(Signals, OrderedResetsNeedNoSearchAtAnySize) {
  constexpr uint32_t kStreams = 200;
  GraphBuilder builder;
  Schedule schedule{.launch_stream = 0};
  for (StreamId stream = 1; stream <= kStreams; ++stream) {
    schedule.ops.insert(schedule.ops.end(),
                        {Op::set(0, stream), Op::await(stream, stream), Op::reset(stream, stream),
                         Op::run(stream, builder.add_numbered_kernel()), Op::record(stream, stream)});
  }
  for (StreamId stream = 1; stream <= kStreams; ++stream) schedule.ops.push_back(Op::wait(0, stream));
  schedule.graph = std::move(builder).build();
  EXPECT_EQ(check_with_relaunch(schedule, {.max_search_states = 1}).verdict, Verdict::kOk);
}

TEST(Visibility, TheFenceMustLieBetweenWriterAndReader) {
  const auto released_to_device = [](Schedule schedule) {
    schedule.release = Scope::kDevice;
    return verdict(schedule);
  };
  EXPECT_EQ(released_to_device(plain("W!x>R@1?x", "run W; fence device; run R")), "stale W>R");
  EXPECT_EQ(released_to_device(plain("W!x>R@1?x", "fence system; run W; run R; fence system")), "stale W>R");
  EXPECT_EQ(released_to_device(plain("W!x>R@1?x", "run W; record w; 1: wait w; fence system; run R")), "ok");
  EXPECT_EQ(released_to_device(launched("W!x", "run W")), "stale W>@exit");
  EXPECT_EQ(released_to_device(launched("W:host!x>R?x", "run W; run R")), "ok");
}

TEST(Lifetimes, AUseOutsideItsAllocationIsAFaultOfTheGraph) {
  EXPECT_EQ(verdict(plain("M:alloc!x>F:free!x>K?x", "run M; run F; run K")), "lifetime K");
  EXPECT_EQ(verdict(plain("K?x>M:alloc!x", "run K; run M")), "lifetime K");
  EXPECT_EQ(verdict(plain("M:alloc!x>F:free!x>G:free!x", "run M; run F; run G")), "lifetime G");
  EXPECT_EQ(verdict(plain("M:alloc!x>F:free!x>N:alloc!x>K?x", "run M; run F; run N; run K")), "ok");
}

TEST(Explanation, TheWitnessRunsOnlyWhatTheSecondNodeNeeds) {
  const Report report = check(plain("A>C B>C X", "run A; run X; 1: run B; record b; 2: wait b; run C"));
  const Finding& finding = report.findings.at(0);
  EXPECT_EQ(finding.witness, (std::vector<Step>{{2}, {2, true}, {3}, {4}, {5}}));
  EXPECT_EQ(finding.repair, (Repair{Repair::Kind::kWait, 0, 5}));
}

TEST(Explanation, NoWaitRepairsAnInvertedPair) {
  EXPECT_FALSE(check(plain("A>B", "run B; run A")).findings.at(0).repair);
  EXPECT_EQ(check(plain("A>B", "run B; 1: run A")).findings.at(0).repair->kind, Repair::Kind::kWaitAndSubmit);
}

TEST(Explanation, AChainThroughSilentNodesNamesEachOfItsEdges) {
  const Report report = check(plain("A>G{H{}}>D:disabled>B", "run A; 1: run B"));
  EXPECT_EQ(report.findings.at(0).edges, (std::vector<Edge>{{0, 1}, {1, 2}, {2, 3}}));
}

TEST(RedundantWaits, OfTwoThatCoverEachOtherOneStays) {
  EXPECT_EQ(check(plain("A>B", "run A; record a; record b; 1: wait a; wait b; run B")).redundant_waits,
            std::vector<OpId>{4});
}

TEST(RedundantWaits, OneThatOrdersNoOwedPairIsNamed) {
  EXPECT_EQ(check(plain("A B", "run A; record a; 1: wait a; run B")).redundant_waits, std::vector<OpId>{2});
}

TEST(RedundantWaits, OneThatHoldsBackAnAnyOrderRunIsNeeded) {
  EXPECT_TRUE(check(plain("A>B", "run A; wait nothing; any B")).redundant_waits.empty());
}

TEST(Time, FollowsTheRules) {
  const Schedule schedule = launched("A=5>B=2", "run A; record a; 1: wait a; run B; record b; 0: wait b; wait b");
  const Report report = check(schedule);
  EXPECT_DOUBLE_EQ(report.stats.makespan_us, 6.8 + 1.2 + 3.8 + 1.2 + 0.2);
  EXPECT_DOUBLE_EQ(report.stats.critical_path_us, 6.8 + 3.8);
  EXPECT_DOUBLE_EQ(report.stats.stream_use, 10.6 / (2 * 13.2));
  EXPECT_EQ(timeline(schedule, Timing()).critical_ops(), (std::vector<OpId>{0, 1, 2, 3, 4, 5, 6}));
}

TEST(Time, AnyOrderRunsOverlapAndASyncHoldsTheHost) {
  EXPECT_EQ(timeline(plain("A=5 B=3 C", "run A; any B; sync; 1: run C"), Timing::ideal()).makespan_us, 6);
}

TEST(Scale, ManyStreamsAreCheckedInBands) {
  constexpr uint32_t kNodes = 1000;
  GraphBuilder builder;
  Schedule schedule;
  for (NodeId node = 0; node < kNodes; ++node) {
    builder.add_numbered_kernel();
    if (node > 0) builder.add_edge(node - 1, node);
    if (node > 0 && node != 700) schedule.ops.push_back(Op::wait(node, node - 1));
    schedule.ops.insert(schedule.ops.end(), {Op::run(node, node), Op::record(node, node)});
  }
  builder.add_edge(3, 650);
  builder.add_edge(300, 900);
  schedule.graph = std::move(builder).build();
  EXPECT_EQ(findings_text(check(schedule)), "unordered n300>n900, unordered n699>n700");
}

TEST(Scale, QuadraticallyManyOwedPairsAreNotListed) {
  constexpr uint32_t kSide = 100'000;
  GraphBuilder builder;
  Schedule schedule{.launch_stream = 0};
  const NodeId barrier = builder.add_node({.id = "barrier", .kind = NodeKind::kEmpty});
  for (uint32_t count = 0; count < 2 * kSide; ++count) {
    const NodeId node = builder.add_node({.id = std::to_string(count), .writes = {"x"}});
    count < kSide ? builder.add_edge(node, barrier) : builder.add_edge(barrier, node);
    schedule.ops.push_back(Op::run(0, node));
  }
  schedule.graph = std::move(builder).build();
  EXPECT_EQ(check(schedule).verdict, Verdict::kOk);
  schedule.ops.back().stream = 1;
  const Report report = check(schedule, {.max_findings = 1000});
  EXPECT_EQ(report.findings.size(), 1000U);
  EXPECT_EQ(report.notes.at(0), "there are more findings than are listed");
}

TEST(SimulatorBackend, CatchesAWrongOkAndAWrongWitness) {
  Report wrongly_ok{.schedule = plain("A>B", "run B; run A")};
  SimulatorBackend().confirm(wrongly_ok);
  EXPECT_EQ(findings_text(wrongly_ok), "mismatch A>B");

  Report false_alarm = check(plain("A>B", "run A; record a; 1: run B"));
  false_alarm.schedule = plain("A>B", "run A; record a; run B");
  SimulatorBackend().confirm(false_alarm);
  EXPECT_EQ(findings_text(false_alarm), "mismatch A>B, unordered A>B");
}

}  // namespace
}  // namespace fenceline

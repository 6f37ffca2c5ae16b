#include "model/checker.h"

#include <gtest/gtest.h>

#include "model/backend.h"
#include "model/testing.h"
#include "model/timing/timeline.h"

namespace fenceline {
namespace {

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
  EXPECT_EQ(report.doubts.size(), 1U);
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

TEST(Queues, NeverRuleOutADeadlock) {
  Schedule schedule = plain("", "set g; 1: await g; 0: reset g");
  schedule.queues = {{1, 0}};
  EXPECT_EQ(verdict(schedule), "deadlock possible");
  EXPECT_EQ(check(schedule).findings.at(0).blocked, (std::vector<Blocked>{{1, kNoOp}}));
}

TEST(Devices, KernelsOfTwoMayNotShareAStream) {
  EXPECT_EQ(verdict(plain("A>B@1>C@1", "run A; run B; run C")), "misplaced B");
  EXPECT_EQ(verdict(plain("A:memcpy>B@1>H:host>D:disabled", "run A; run B; run H; run D")), "ok");
  Schedule stated = plain("A", "run A");
  stated.stream_devices = {{0, 1}};
  EXPECT_EQ(verdict(stated), "misplaced A");
  stated.stream_devices = {{0, kHostThread}};
  EXPECT_EQ(verdict(stated), "misplaced A");
}

TEST(Devices, InnerNodesTakeTheirChildNodesDevice) {
  EXPECT_EQ(verdict(plain("G@1{H{a}}>B", "run a; run B")), "misplaced B");
  EXPECT_EQ(verdict(plain("G@1{a@2}>B@2", "run a; run B")), "ok");
}

TEST(Devices, EachMayHaveOnlySoManyStreams) {
  const auto with_limit_of_2 = [](const Schedule& schedule) {
    return findings_text(check(schedule, {.max_streams_per_device = 2}));
  };
  EXPECT_EQ(with_limit_of_2(plain("A B C", "run A; 1: run B; 2: run C")), "misplaced");
  EXPECT_EQ(with_limit_of_2(plain("A B", "run A; 1: run B; 2: record a")), "misplaced");
  EXPECT_EQ(with_limit_of_2(plain("A B C@1 D@1", "run A; 1: run B; 2: run C; 3: run D; 4: record a")), "ok");
  EXPECT_EQ(with_limit_of_2(plain("A B@1 C@1 D@1", "run A; 1: run B; 2: run C; 3: run D")), "misplaced");
  // The launch stream is the caller's, unless the policy runs a node on it.
  const std::string sides = "record in; 1: wait in; run A; record a; 2: wait in; run B; record b; 0: wait a; wait b";
  EXPECT_EQ(with_limit_of_2(launched("A B", sides)), "ok");
  EXPECT_EQ(with_limit_of_2(launched("A B C", sides + "; run C")), "misplaced");
}

TEST(Visibility, TheFenceMustLieBetweenWriterAndReaderOnTheWritersDevice) {
  const auto handed_over = [](const std::string& on_0, const std::string& on_1) {
    return verdict(cached(plain("W!x>R@1?x", on_0 + "; record w; 1: wait w;" + on_1), Scope::kDevice));
  };
  EXPECT_EQ(handed_over("run W; fence system", "run R"), "ok");
  EXPECT_EQ(handed_over("run W; fence device", "run R"), "stale W>R");
  EXPECT_EQ(handed_over("fence system; run W", "run R; 0: fence system"), "stale W>R");
  EXPECT_EQ(handed_over("run W", "fence system; run R"), "stale W>R");
  EXPECT_EQ(handed_over("run W", "2: wait w; fence system; record f; 1: wait f; run R"), "ok");
  EXPECT_EQ(verdict(cached(launched("W!x", "run W"), Scope::kDevice)), "stale W>@exit");
  EXPECT_EQ(verdict(cached(launched("W:host!x>R?x", "run W; run R"), Scope::kDevice)), "ok");
  EXPECT_EQ(verdict(cached(plain("G@1{a!x}>B?x", "run a; record a; 1: wait a; run B"), Scope::kDevice)), "stale a>B");
}

TEST(Visibility, AnAcquireIsOwedOnTheReadersDeviceAfterTheRelease) {
  const auto judged = [](std::string_view graph, std::string_view ops) {
    return verdict(cached(plain(graph, ops), Scope::kDevice, Scope::kDevice));
  };
  EXPECT_EQ(judged("H:host!x>R?x", "run H; run R"), "stale H>R unacquired");
  EXPECT_EQ(judged("H:host!x>R?x", "run H; acquire device; run R"), "stale H>R unacquired");
  EXPECT_EQ(judged("H:host!x>R?x", "run H; acquire system; run R"), "ok");
  const std::string graph = "W!x>R@1?x";
  EXPECT_EQ(judged(graph, "run W; fence system; record w; 1: wait w; acquire system; run R"), "ok");
  EXPECT_EQ(judged(graph, "run W; fence system; acquire system; record w; 1: wait w; run R"), "stale W>R unacquired");
  EXPECT_EQ(judged(graph, "run W; record w; fence system; record f; 1: wait w; acquire system; wait f; run R"),
            "stale W>R unacquired");
}

TEST(Visibility, WithScopeNoneEvenOneDeviceOwesBothFences) {
  const auto judged = [](std::string_view ops) {
    return verdict(cached(plain("W!x>R?x", ops), Scope::kNone, Scope::kNone));
  };
  EXPECT_EQ(judged("run W; acquire device; run R"), "stale W>R");
  EXPECT_EQ(judged("run W; fence device; run R"), "stale W>R unacquired");
  EXPECT_EQ(judged("run W; fence device; acquire device; run R"), "ok");
}

TEST(Visibility, ACopyEngineIsOutsideItsDevicesCaches) {
  const auto judged = [](const std::string& release, const std::string& acquire) {
    Schedule schedule =
        plain("W!x>C:memcpy?x!y>R?y",
              "run W;" + release + "; record w; 9: wait w; run C; record c; 0: wait c;" + acquire + "; run R");
    schedule.stream_devices = {{9, kCopyEngine}};
    return verdict(cached(schedule, Scope::kDevice, Scope::kDevice));
  };
  EXPECT_EQ(judged("", ""), "stale C>R unacquired, stale W>C");
  EXPECT_EQ(judged("fence system", "acquire system"), "ok");
}

TEST(Visibility, ASecondLaunchMustAcquireWhatTheFirstWrote) {
  const Schedule schedule = cached(launched("R?x>H:host!x", "run R; run H"), Scope::kSystem, Scope::kDevice);
  EXPECT_EQ(findings_text(check_with_relaunch(schedule)), "relaunch stale launch 1/H>launch 2/R unacquired");
}

TEST(Visibility, PastItsLimitOfDevicesIsInconclusive) {
  GraphBuilder builder;
  Schedule schedule{.release = Scope::kDevice};
  for (DeviceId device = 0; device <= 128; ++device) {
    const std::string name = std::to_string(device);
    schedule.ops.push_back(Op::run(device, builder.add_node({.id = name, .device = device, .writes = {name}})));
  }
  schedule.graph = std::move(builder).build();
  EXPECT_EQ(check(schedule).verdict, Verdict::kInconclusive);
}

TEST(Lifetimes, AUseOutsideItsAllocationIsAFaultOfTheGraph) {
  EXPECT_EQ(verdict(plain("M:alloc!x>F:free!x>K?x", "run M; run F; run K")), "lifetime K");
  EXPECT_EQ(verdict(plain("F:free!x>K?x", "run F; run K")), "lifetime K");
  EXPECT_EQ(verdict(plain("K?x>F:free!x", "run K; run F")), "ok");
  EXPECT_EQ(verdict(plain("K?x>M:alloc!x", "run K; run M")), "lifetime K");
  EXPECT_EQ(verdict(plain("M:alloc!x>F:free!x>G:free!x", "run M; run F; run G")), "lifetime G");
  EXPECT_EQ(verdict(plain("M:alloc!x>F:free!x>N:alloc!x>K?x", "run M; run F; run N; run K")), "ok");
}

TEST(Lifetimes, AnUnnamedAllocRevivesOnlyWhatEdgesPutItBetween) {
  const auto with_edges = [](const std::string& edges) {
    return verdict(plain("F:free!x U:alloc K?x F>K " + edges, "run F; run U; run K"));
  };
  EXPECT_EQ(with_edges(""), "lifetime K");
  EXPECT_EQ(with_edges("F>U"), "lifetime K");
  EXPECT_EQ(with_edges("U>K"), "lifetime K");
  EXPECT_EQ(with_edges("F>U>K"), "ok");
}

TEST(Lifetimes, AreNotJudgedAcrossLaunches) {
  EXPECT_EQ(findings_text(check_with_relaunch(plain("K?x>F:free!x", "run K; run F"))), "ok");
}

TEST(Explanation, FencesGoNextToTheirNodes) {
  const auto repair_of = [](const std::string& on_0, const std::string& on_1) {
    const Schedule schedule = plain("W!x>R@1?x", "run W;" + on_0 + "; record w; 1: wait w;" + on_1 + "; run R");
    const Report report = check(cached(schedule, Scope::kDevice, Scope::kDevice));
    return ops_text(repaired(report.schedule, report.findings.at(0).repair.value()));
  };
  const std::string right = "0: run W; fence system; record w; 1: wait w; acquire system; run R";
  EXPECT_EQ(repair_of("", ""), right);
  EXPECT_EQ(repair_of("fence system", ""), right);
  EXPECT_EQ(repair_of("", "acquire system"), right);
}

TEST(Explanation, AWaitThatMissesItsRecordIsNamedAndNotCalledRedundant) {
  const Report early = check(plain("A>B", "1: wait a; 0: run A; record a; 1: run B"));
  EXPECT_EQ(early.findings.at(0).misbound_wait, (MisboundWait{.wait = 0, .meant = 2, .bound = kNoOp}));
  EXPECT_EQ(early.early_waits, std::vector<OpId>{0});
  EXPECT_TRUE(early.redundant_waits.empty());

  const Report again = check(plain("A>B", "run A; record a; 1: record a; wait a; run B"));
  EXPECT_EQ(again.findings.at(0).misbound_wait, (MisboundWait{.wait = 3, .meant = 1, .bound = 2}));
  EXPECT_TRUE(again.redundant_waits.empty());

  EXPECT_FALSE(
      check(plain("A>B X", "run A; run X; record a; 1: record a; wait a; run B")).findings.at(0).misbound_wait);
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

TEST(Time, RecordsInARowAndSyncsCost) {
  const Timing timing{.launch_us = 0, .wait_us = 0, .signal_us = 0, .record_us = 2, .sync_us = 10};
  const Report records = check(plain("A", "run A; record a; record b; set g"), {.timing = timing});
  EXPECT_EQ(std::tuple(records.stats.makespan_us, records.stats.records), std::tuple(5, 3));
  const Report syncs = check(plain("A B C", "run A; 1: run B; sync; 0: sync; 2: run C"), {.timing = timing});
  EXPECT_EQ(std::tuple(syncs.stats.makespan_us, syncs.stats.syncs), std::tuple(12, 2));
}

TEST(Scale, AThousandStreamsAreChecked) {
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
  EXPECT_EQ(report.doubts.at(0), "there are more findings than are listed");
}

TEST(SimulatorBackend, CatchesAWrongOkAndAWrongWitness) {
  Report wrongly_ok{.schedule = plain("A>B", "run B; run A")};
  wrongly_ok = simulated(std::move(wrongly_ok));
  EXPECT_EQ(findings_text(wrongly_ok), "mismatch A>B");

  Report false_alarm = check(plain("A>B", "run A; record a; 1: run B"));
  false_alarm.schedule = plain("A>B", "run A; record a; run B");
  false_alarm = simulated(std::move(false_alarm));
  EXPECT_EQ(findings_text(false_alarm), "mismatch A>B, unordered A>B");
}

}  // namespace
}  // namespace fenceline

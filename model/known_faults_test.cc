// Faults that real schedulers have shipped, each cut down from a public report to a small schedule, with its repair.
// The schedules are reconstructions and the costs are made up. F17 and F18 are about passes, and are tested with those.
#include <gtest/gtest.h>

#include "model/backend.h"
#include "model/checker.h"
#include "model/notation.h"
#include "model/simulator.h"
#include "model/testing.h"

namespace fenceline {
namespace {

// The checker's findings, which every interleaving of the simulator and a replay of the witnesses must bear out.
std::string confirmed_verdict(const Schedule& schedule) {
  Report report = check(schedule);
  const Simulation all = simulate_all(schedule);
  EXPECT_TRUE(all.complete);
  EXPECT_EQ(findings_text(report), findings_text(schedule, all.findings));
  report = simulated(std::move(report));
  return findings_text(report);
}

std::string confirmed_verdict(std::string_view graph, std::string_view ops) {
  return confirmed_verdict(schedule_of(graph_of(graph), ops));
}

Schedule plain_streams(std::string_view graph, std::string_view ops) {
  Schedule schedule = schedule_of(graph_of(graph), ops);
  schedule.launch_stream.reset();
  return schedule;
}

Report ideally_timed(std::string_view graph, std::string_view ops) {
  return check(schedule_of(graph_of(graph), ops), {.timing = Timing::ideal()});
}

// ROCm/rocm-systems issue 11499.
TEST(KnownFaults, F01LateOutEdgeOfAFanOutLosesItsWait) {
  const std::string fan = "P>c0 P>c1 P>c2 P>c3";
  const auto around = [](const std::string& side) {
    return "run P; record p; run c0; run c2; 1: " + side + "; record z; 0: wait z";
  };
  EXPECT_EQ(confirmed_verdict(fan + " c3>c1", around("run c3; wait p; run c1")), "unordered P>c3");
  EXPECT_EQ(confirmed_verdict(fan + " c3>c1", around("wait p; run c3; run c1")), "ok");
  EXPECT_EQ(confirmed_verdict(fan, around("wait p; run c1; run c3")), "ok");
}

// ROCm/hrx-system pull 569.
TEST(KnownFaults, F02EdgeAddedAfterItsNodesIsIgnored) {
  EXPECT_EQ(confirmed_verdict("A B A>B", "record in; run A; 1: wait in; run B; record b; 0: wait b"), "unordered A>B");
  EXPECT_EQ(confirmed_verdict("A B A>B", "run A; run B"), "ok");
}

// ROCm/hrx-system pull 259.
TEST(KnownFaults, F03BarrierIsMissingInsideOneCommandBuffer) {
  EXPECT_EQ(confirmed_verdict("A>B>C", "run A; any B; run C"), "unordered A>B");
  EXPECT_EQ(confirmed_verdict("A>B>C", "run A; run B; run C"), "ok");
}

// ROCm/rocm-systems pull 11403. Stream 9 is the copy engine.
TEST(KnownFaults, F04CopyEngineIsTakenToBeOrderedByItsStream) {
  EXPECT_EQ(confirmed_verdict("K>M:memcpy", "run K; 9: run M; record m; 0: wait m"), "unordered K>M");
  EXPECT_EQ(confirmed_verdict("K>M:memcpy", "run K; record k; 9: wait k; run M; record m; 0: wait m"), "ok");
}

// ROCm/rocm-systems pull 3131.
TEST(KnownFaults, F05RootOnASideStreamHasNoEntryFence) {
  EXPECT_EQ(confirmed_verdict("A>J B>J", "run A; 1: run B; record b; 0: wait b; run J"), "unordered @entry>B");
  EXPECT_EQ(confirmed_verdict("A>J B>J", "record in; run A; 1: wait in; run B; record b; 0: wait b; run J"), "ok");
}

// ROCm/rocm-systems pull 3867.
TEST(KnownFaults, F06LeafAboveTheDeepestLevelIsNotJoined) {
  const std::string ops = "record in; run A; run B; run C; 1: wait in; run H";
  EXPECT_EQ(confirmed_verdict("A H:host A>C B>C", ops), "unordered H>@exit");
  EXPECT_EQ(confirmed_verdict("A H:host A>C B>C", ops + "; record h; 0: wait h"), "ok");
}

// ROCm/rocm-systems pull 5687.
TEST(KnownFaults, F07NothingWaitsForAChildGraph) {
  const Graph graph = graph_of("A G{g1>g2} J A>J G>J");
  const Schedule faulty = schedule_of(graph, "record in; run A; run J; 1: wait in; run g1; run g2");
  EXPECT_EQ(confirmed_verdict(faulty), "unordered g2>J");
  EXPECT_EQ(check(faulty).findings.at(0).edges, (std::vector<Edge>{{1, 2}})) << "the user wrote G>J";
  EXPECT_EQ(
      confirmed_verdict(schedule_of(graph, "record in; run A; 1: wait in; run g1; run g2; record g; 0: wait g; run J")),
      "ok");
}

// ROCm/rocm-systems issue 11359.
TEST(KnownFaults, F08DisabledNodeCutsTheChainThroughIt) {
  const std::string graph = "S W D:disabled R S>R W>D>R";
  EXPECT_EQ(confirmed_verdict(graph, "record in; run S; run R; 1: wait in; run W"), "unordered W>R");
  EXPECT_EQ(confirmed_verdict(graph, "record in; run S; 1: wait in; run W; record d; 0: wait d; run R"), "ok");
}

// ROCm/rocm-systems pull 10752.
TEST(KnownFaults, F09EmptyLeafSegmentNeverSignals) {
  EXPECT_EQ(confirmed_verdict("A E:empty", "record in; run A; await e; 1: wait in"), "deadlock certain");
  EXPECT_EQ(confirmed_verdict("A E:empty", "record in; run A; await e; 1: wait in; set e"), "ok");
}

// oneapi-src/unified-runtime pull 965.
TEST(KnownFaults, F10SignalsStaySetAfterTheFirstLaunch) {
  const auto two_launches = [](const std::string& between) {
    return "run A1; set g; 1: await g; run B1; record d1; 0: wait d1;" + between +
           "; record in2; run A2; set g; 1: wait in2; await g; run B2; record d2; 0: wait d2";
  };
  EXPECT_EQ(confirmed_verdict("A1>B1>A2>B2", two_launches("")), "unordered A2>B2");
  EXPECT_EQ(confirmed_verdict("A1>B1>A2>B2", two_launches("reset g")), "ok");

  const std::string one_launch = "record in; run A; set g; 1: wait in; await g; run B; record d; 0: wait d";
  EXPECT_EQ(confirmed_verdict("A>B", one_launch), "ok");
  EXPECT_EQ(findings_text(check_with_relaunch(schedule_of(graph_of("A>B"), one_launch))),
            "relaunch unordered launch 2/A>launch 2/B");
  EXPECT_EQ(findings_text(check_with_relaunch(schedule_of(graph_of("A>B"), one_launch + "; reset g"))), "ok");
}

// ROCm/hrx-system pull 44.
TEST(KnownFaults, F11LaunchChainsOnFinishedAndNotSubmittedWork) {
  const auto second_waits_for = [](const std::string& value) {
    return "record t0; 1: wait t0; run K1; record t1; 2: wait " + value + "; run K2; record t2; 0: wait t1; wait t2";
  };
  EXPECT_EQ(confirmed_verdict("K1>K2", second_waits_for("t0")), "unordered K1>K2");
  EXPECT_EQ(confirmed_verdict("K1>K2", second_waits_for("t1")), "ok");
}

// ROCm/rocm-systems pull 9249.
TEST(KnownFaults, F12WaitBlocksTheQueueThatHoldsItsOwnSignal) {
  Schedule schedule = plain_streams("W>C", "await m; run C; 1: run W; set m");
  EXPECT_EQ(confirmed_verdict(schedule), "ok");
  schedule.queues = {{1, 0}};
  EXPECT_EQ(confirmed_verdict(schedule), "deadlock certain");
  EXPECT_EQ(check(schedule).findings.at(0).blocked, (std::vector<Blocked>{{0, 2}, {2, 0}}));
}

// ROCm/rocm-systems pull 8057.
TEST(KnownFaults, F13HostNodeIsOrderedButReadsStaleData) {
  const auto released_to_device = [](Schedule schedule) {
    schedule.release = Scope::kDevice;
    return confirmed_verdict(schedule);
  };
  const Graph graph = graph_of("P!x>H:host?x");
  EXPECT_EQ(released_to_device(schedule_of(graph, "run P; fence none; run H")), "stale P>H");
  EXPECT_EQ(released_to_device(schedule_of(graph, "run P; fence system; run H")), "ok");
  EXPECT_EQ(released_to_device(plain_streams("P!x>K?x", "run P; fence none; run K")), "ok");
}

// AdaptiveCpp/AdaptiveCpp pull 1376.
TEST(KnownFaults, F14LaterReaderDisplacesAnEarlierOne) {
  const std::string graph = "R1?x R2?x W!x R2>W";
  EXPECT_EQ(confirmed_verdict(plain_streams(graph, "run R2; run W; 1: run R1")), "unordered R1>W");
  EXPECT_EQ(confirmed_verdict(plain_streams(graph, "1: run R1; record r; 0: run R2; wait r; run W")), "ok");
  EXPECT_EQ(confirmed_verdict(plain_streams("R1 R2>W", "run R2; run W; 1: run R1")), "ok")
      << "the pruned edges alone hide it";
}

// pytorch/pytorch pull 178549.
TEST(KnownFaults, F15StorageIsReusedAcrossStreams) {
  const std::string edges = " R>A>B>J R>C>J";
  const std::string side = "run R; record r; 1: wait r; run A; run B; record b; ";
  EXPECT_EQ(confirmed_verdict("R A!a B?a C!a" + edges, side + "0: run C; wait b; run J"),
            "unordered A>C, unordered B>C");
  EXPECT_EQ(confirmed_verdict("R A!a B?a C!a" + edges, side + "0: wait b; run C; run J"), "ok");
  EXPECT_EQ(confirmed_verdict("R A!a B?a C!c" + edges, side + "0: run C; wait b; run J"), "ok");
}

// kokkos/kokkos pull 9433.
TEST(KnownFaults, F16FreeIsNotOrderedAfterAUseOnAnotherStream) {
  const std::string graph = "M:alloc!x K!x F:free!x N:alloc Z!x M>K M>F>N>Z";
  const std::string use = "run M; record m; 1: wait m; run K; ";
  EXPECT_EQ(confirmed_verdict(plain_streams(graph, use + "0: run F; run N; run Z")), "unordered K>F, unordered K>Z");
  EXPECT_EQ(confirmed_verdict(plain_streams(graph, use + "record k; 0: wait k; run F; run N; run Z")), "ok");
}

// ROCm/rocm-systems pull 9363.
TEST(KnownFaults, F19EveryBranchLandsOnOneStream) {
  const std::string graph = "A>B1=10 A>B2=10 A>B3=10 A>B4=10";
  const Report faulty = ideally_timed(graph, "run A; run B1; run B2; run B3; run B4");
  const Report repaired =
      ideally_timed(graph,
                    "run A; record a; run B1; 1: wait a; run B2; record b2; 2: wait a; run B3; record b3;"
                    "3: wait a; run B4; record b4; 0: wait b2; wait b3; wait b4");
  EXPECT_EQ(confirmed_verdict(faulty.schedule) + confirmed_verdict(repaired.schedule), "okok");
  EXPECT_EQ(std::tuple(faulty.stats.makespan_us, faulty.stats.waits, faulty.stats.streams), std::tuple(41, 0, 1));
  EXPECT_EQ(std::tuple(repaired.stats.makespan_us, repaired.stats.waits, repaired.stats.streams), std::tuple(11, 6, 4));
}

// ROCm/rocm-systems pull 2823.
TEST(KnownFaults, F20FinalJoinRepeatsAWait) {
  const std::string ops = "run A; record a; run B; 1: wait a; run C; record c; 0: wait c; run J";
  const Report faulty = ideally_timed("A>B>J A>C>J", ops + "; wait c");
  const Report repaired = ideally_timed("A>B>J A>C>J", ops);
  EXPECT_EQ(confirmed_verdict(faulty.schedule) + confirmed_verdict(repaired.schedule), "okok");
  EXPECT_EQ(std::tuple(faulty.stats.makespan_us, faulty.stats.waits), std::tuple(3, 3));
  EXPECT_EQ(std::tuple(repaired.stats.makespan_us, repaired.stats.waits), std::tuple(3, 2));
  EXPECT_EQ(faulty.redundant_waits, std::vector<OpId>{8});
  EXPECT_TRUE(repaired.redundant_waits.empty());
  EXPECT_EQ(confirmed_verdict(without_ops(faulty.schedule, std::vector<OpId>{3})), "unordered A>C");
  EXPECT_EQ(confirmed_verdict(without_ops(faulty.schedule, std::vector<OpId>{6})), "unordered C>J");
}

}  // namespace
}  // namespace fenceline

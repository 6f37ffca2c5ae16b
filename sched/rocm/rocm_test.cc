#include "sched/rocm/rocm.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "model/checker.h"
#include "model/notation.h"

namespace fenceline {
namespace {

constexpr std::string_view kDiamond = "A B C D E A>B A>C B>D C>D D>E";
constexpr std::string_view kTwoRoots = "A B C D E F G A>C B>C A>D C>E D>E C>F B>G";

PolicyOptions with(std::string_view setting, uint32_t value, uint32_t streams = 4) {
  return {.streams = streams, .settings = {{std::string(setting), std::to_string(value)}}};
}

std::string unconnected(int nodes) {
  std::string text;
  for (int node = 0; node < nodes; ++node) text += " n" + std::to_string(node);
  return text;
}

// Each stream's runs, with a dot for each wait, as in "AB.D/.C".
std::string layout(const Scheduler& scheduler, std::string_view graph, const PolicyOptions& options = {}) {
  const Schedule schedule = scheduler(graph_of(graph), options);
  std::map<StreamId, std::string> streams;
  for (const Op op : schedule.ops) {
    if (op.kind == OpKind::kRun) streams[op.stream] += schedule.node_name(op.target);
    if (op.kind == OpKind::kWait) streams[op.stream] += '.';
  }
  std::string text;
  for (const auto& [stream, ops] : streams) text += (text.empty() ? "" : "/") + ops;
  return text;
}

std::string verdict(const Scheduler& scheduler, std::string_view graph, const PolicyOptions& options = {}) {
  try {
    return findings_text(check_with_relaunch(scheduler(graph_of(graph), options)));
  } catch (const PolicyFailure& failure) {
    return std::string(to_string(failure.finding().kind));
  }
}

TEST(RunLists, EachPathIsAStream) {
  EXPECT_EQ(layout(schedule_rocm_6_1, kDiamond), "AB.DE/.C");
  EXPECT_EQ(layout(schedule_rocm_6_1, kTwoRoots), "A.C.E../.F/.D/.BG");
}

TEST(RunLists, AnEdgeMetWithNoPathOpenIsLost) {
  EXPECT_EQ(verdict(schedule_rocm_6_1, "A B C D A>C B>D B>C"), "unordered B>C");
  EXPECT_EQ(verdict(schedule_rocm_6_1, "A B C D A>C B>C B>D"), "ok");
  EXPECT_EQ(verdict(schedule_rocm_6_3, "A B C D A>C B>D B>C", with(kGraphQueues, 0)), "unordered B>C");
}

TEST(RunLists, ADisabledNodeDropsItsWaits) {
  EXPECT_EQ(verdict(schedule_rocm_6_1, "A B:disabled C B>C"), "unordered @entry>C");
  EXPECT_EQ(verdict(schedule_rocm_6_1, "A B C:disabled A>C B>C"), "unordered B>@exit");
}

TEST(Classic, EachFurtherEdgeTakesTheNextStream) {
  for (const Scheduler scheduler : {schedule_rocm_6_3, schedule_rocm_6_4}) {
    EXPECT_EQ(layout(scheduler, kDiamond), "AB.DE/.C");
    EXPECT_EQ(layout(scheduler, kTwoRoots), "A.C.E../..DB.F/.G");
  }
  EXPECT_EQ(layout(schedule_rocm_develop, kTwoRoots, with(kClassicPath, 1)), "A.C.E./.BG.F/.D");
}

TEST(Classic, TheFifthSuccessorLosesItsWaitButASiblingMayCoverIt) {
  const std::string fan = "R a b c d e f R>a R>b R>c R>d R>e R>f";
  EXPECT_EQ(verdict(schedule_rocm_6_3, fan), "ok");
  EXPECT_EQ(verdict(schedule_rocm_6_3, fan + " a>b"), "unordered R>f");
  EXPECT_EQ(verdict(schedule_rocm_6_3, fan + " a>b", {.streams = 8}), "ok");
  EXPECT_EQ(verdict(schedule_rocm_6_3, fan + " a>b", with(kGraphQueues, 4, /*streams=*/8)), "unordered R>f");
  EXPECT_EQ(verdict(schedule_rocm_develop, fan + " a>b", with(kClassicPath, 1)), "unordered R>e");
}

TEST(Classic, Only63SavesAChainThatWasCreatedBackwards) {
  EXPECT_EQ(layout(schedule_rocm_6_3, "C B A A>B>C"), "ABC");
  EXPECT_EQ(layout(schedule_rocm_6_4, "C B A A>B>C"), ".C/.B/.A");
}

TEST(Classic, ChildGraphsAreOrderedOnlyOnTheNewestPath) {
  for (const char* graph : {"A{a} B C A>B A>C", "A B C{c} B>C", "A G{a b}"}) {
    EXPECT_NE(verdict(schedule_rocm_6_3, graph), "ok") << graph;
    EXPECT_EQ(verdict(schedule_rocm_develop, graph, with(kClassicPath, 1)), "ok") << graph;
  }
}

TEST(Classic, AnAsyncQueueLetsASiblingOvertake) {
  const std::string graph = "A B C D A>B A>C B>D";
  EXPECT_EQ(ops_text(schedule_rocm_6_4(graph_of(graph), with(kAsyncQueue, 1, /*streams=*/1))),
            "0: run A; run B; any C; run D");
  EXPECT_EQ(schedule_rocm_6_4(graph_of(graph), with(kAsyncQueue, 1)), schedule_rocm_6_4(graph_of(graph)));
}

TEST(Commands, AnEventRecordKeepsOneWaitAndAnAllocOrADisabledCopyNone) {
  EXPECT_EQ(verdict(schedule_rocm_6_4, "R:event_record A B A>R B>R"), "unordered B>R");
  EXPECT_EQ(verdict(schedule_rocm_6_4, "M:alloc A A>M"), "unordered A>M");
  EXPECT_EQ(verdict(schedule_rocm_6_4, "C:memcpy:disabled A A>C"), "unordered A>@exit");
  EXPECT_EQ(verdict(schedule_rocm_6_4, "K:disabled A A>K"), "ok");
}

TEST(Classic, In72ASkippedStreamCrashes) {
  EXPECT_EQ(verdict(schedule_rocm_7_2, "A B C D B>D B>A B>C", with(kSegmentScheduling, 0)), "crash");
  EXPECT_EQ(verdict(schedule_rocm_7_2, "A B C D B>D B>C B>A", with(kSegmentScheduling, 0)), "ok");
}

TEST(SegmentsV1, DealsEachLevelOutWithNoEntryFence) {
  EXPECT_EQ(layout(schedule_rocm_7_2, kDiamond), "AB.DE./.C");
  EXPECT_EQ(layout(schedule_rocm_7_2, kTwoRoots), "AD.E../B.CF/.G");
  EXPECT_EQ(verdict(schedule_rocm_7_2, "A B"), "unordered @entry>B");
  EXPECT_EQ(layout(schedule_rocm_7_2, "A B C D E F"), "AF..../B/C/D/E");
}

TEST(SegmentsV1, TheFinalJoinFailsFrom14Segments) {
  const auto not_joined = [](int nodes) {
    std::vector<NodeId> leaves;
    for (const Finding& finding : check(schedule_rocm_7_2(graph_of(unconnected(nodes)))).findings) {
      if (finding.after == kExit) leaves.push_back(finding.before);
    }
    std::ranges::sort(leaves);
    return leaves;
  };
  EXPECT_EQ(not_joined(13), std::vector<NodeId>());
  EXPECT_EQ(not_joined(14), std::vector<NodeId>({6, 7, 9, 11, 12}));
}

TEST(SegmentsV1, SixteenShortSegmentsFallBackUnlessForbidden) {
  const Graph graph = graph_of(unconnected(16));
  EXPECT_EQ(schedule_rocm_7_2(graph), schedule_rocm_6_4(graph));
  EXPECT_EQ(check(schedule_rocm_7_2(graph, with(kSegmentScheduling, 2))).stats.streams, 5);
  EXPECT_EQ(verdict(schedule_rocm_7_2, unconnected(15) + " G{a}"), "crash");
  EXPECT_NE(verdict(schedule_rocm_7_2, unconnected(14) + " G{a}"), "crash");
}

TEST(SegmentsV2, RoundRobinAndDepthFirst) {
  EXPECT_EQ(layout(schedule_rocm_develop_rr, kDiamond), "AB.DE/.C");
  EXPECT_EQ(layout(schedule_rocm_develop_rr, kTwoRoots), "AD.E../.B.CF/.G");
  EXPECT_EQ(layout(schedule_rocm_develop_dfs, kTwoRoots), "A.C.E../.BG.F/.D");
  EXPECT_EQ(layout(schedule_rocm_develop, kTwoRoots, with(kSegmentScheduling, 2)), "A.C.E../.BG.F/.D");
  EXPECT_EQ(layout(schedule_rocm_develop, kTwoRoots, with(kSegmentScheduling, 7)), "AD.E../.B.CF/.G");
}

TEST(SegmentsV2, DepthFirstStepsTwiceBetweenWalks) {
  EXPECT_EQ(layout(schedule_rocm_develop_dfs, "A B"), "AB");
  EXPECT_EQ(layout(schedule_rocm_develop_dfs, "A B C D"), "AC../..BD");
}

TEST(SegmentsV2, AShallowGraphCollapsesUnlessOverlapPaysForItsMarkers) {
  EXPECT_EQ(layout(schedule_rocm_develop, kDiamond), "ABCDE");
  EXPECT_EQ(layout(schedule_rocm_develop, kTwoRoots), "ABDCGEF");
  EXPECT_EQ(layout(schedule_rocm_develop, kDiamond, with(kMinOverlap, 0)), "AB.DE/.C");
  // Two leaves cost two signals, so the shorter chain must hold four nodes.
  EXPECT_EQ(layout(schedule_rocm_develop, "A>B>C>D a>b>c"), "ABCDabc");
  EXPECT_EQ(layout(schedule_rocm_develop, "A>B>C>D a>b>c>d"), "ABCD./.abcd");
}

TEST(SegmentsV2, OnlyAWaitThatTheStreamHasMadeIsPruned) {
  EXPECT_EQ(layout(schedule_rocm_develop_rr, "R>a R>b R>c R>d", {.streams = 2}), "Rac../.bd");
  EXPECT_EQ(layout(schedule_rocm_develop_rr, "a b c d a>J b>J c>J d>J", {.streams = 2}), "ac..J/..bd");
}

TEST(SegmentsV2, ASegmentWithNoPacketNeverSignals) {
  EXPECT_EQ(verdict(schedule_rocm_develop_rr, "A E:empty"), "deadlock certain");
  EXPECT_EQ(verdict(schedule_rocm_develop_rr, "E:empty E>B E>C"), "deadlock certain");
  EXPECT_EQ(verdict(schedule_rocm_develop_rr, "A H:host E:empty H>E"), "deadlock certain");
  EXPECT_EQ(verdict(schedule_rocm_develop_rr, "A B E:empty B>E"), "ok");
  EXPECT_EQ(verdict(schedule_rocm_develop_rr, "A B E:empty A>B A>E"), "ok");
  EXPECT_EQ(verdict(schedule_rocm_develop, "A E:empty"), "ok");
}

TEST(SegmentsV2, AWaitThatRidesOnADisabledNodeIsLost) {
  const std::string graph = "A B C:disabled D A>B A>C>D";
  EXPECT_EQ(verdict(schedule_rocm_develop_rr, graph), "ok");
  EXPECT_EQ(verdict(schedule_rocm_develop_rr, graph, with(kExtendedDispatch, 1)), "unordered A>D");
}

TEST(SegmentsV2, RefusesSeveralDevices) { EXPECT_EQ(verdict(schedule_rocm_develop, "A G{b@1}"), "rejected"); }

TEST(Settings, AValueThatIsNoNumberIsRefused) {
  for (const char* value : {"", "four", "-1", "4x", "4294967296"}) {
    EXPECT_THROW(schedule_rocm_6_4(graph_of("A"), {.settings = {{std::string(kGraphQueues), value}}}), InputError)
        << value;
  }
}

}  // namespace
}  // namespace fenceline

// What a report holds beside its verdict: counts, times, details and redundant waits.
#include "model/testing.h"
#include "model/timing/timeline.h"

namespace fenceline {
namespace {

using Ops = std::vector<OpId>;

TEST(Stats, CountEachKindOfOp) {
  const Stats stats =
      check(plain("A>B", "run A; record a; set g; fence system; sync; 1: await g; wait a; run B")).stats;
  EXPECT_EQ(std::tuple(stats.nodes, stats.edges, stats.streams), std::tuple(2, 1, 2));
  EXPECT_EQ(std::tuple(stats.records, stats.syncs, stats.awaits, stats.waits, stats.redundant_waits),
            std::tuple(2, 1, 1, 1, 1));
}

TEST(Stats, CrossStreamEdgesJoinWorkingNodes) {
  EXPECT_EQ(check(plain("A>B>C>E:empty>D", "run A; 1: run B; run C; run D")).stats.cross_stream_edges, 1U);
}

TEST(Stats, HaveTimesOnlyOnRequestAndIfTheScheduleCanFinish) {
  EXPECT_EQ(check(launched("A=2 B=3", "run A; run B"), {.timing = Timing::ideal()}).stats.lower_bound_us, 5);
  EXPECT_EQ(check(plain("A", "run A"), {.measure = false}).stats.makespan_us, 0);
  EXPECT_EQ(check(plain("A", "run A; await g")).stats.critical_path_us, 0);
  EXPECT_EQ(check(plain("", "record a")).stats.stream_use, 0);
}

TEST(Report, ADoubtLeavesAFaultStandingAndComesBeforeNotes) {
  Report report = check(plain("A>B", "run B; run A"));
  EXPECT_TRUE(report.remarks().empty());
  report.notes.emplace_back("note");
  report.leave_undecided("doubt");
  EXPECT_EQ(report.verdict, Verdict::kFault);
  EXPECT_EQ(report.remarks(), (std::vector<std::string>{"doubt", "note"}));
}

TEST(Report, AfterACleanRelaunchIsThatOfOneLaunch) {
  const Schedule schedule = plain("A", "wait a; run A; record a; wait a");
  const Report report = check_with_relaunch(schedule);
  EXPECT_EQ(report.schedule, schedule);
  EXPECT_EQ(report.stats.nodes, 1U);
  EXPECT_EQ(report.early_waits, Ops{0});
  EXPECT_EQ(report.redundant_waits, Ops{3});
}

TEST(Misplaced, NamesBothDevices) {
  const auto detail_on = [](DeviceId device) {
    Schedule schedule = plain("A@1", "run A");
    schedule.stream_devices = {{0, device}};
    return check(schedule).findings.at(0).detail;
  };
  EXPECT_EQ(detail_on(2), "is a kernel of device 1, on a stream of device 2");
  EXPECT_EQ(detail_on(kHostThread), "is a kernel of device 1, on a stream of the host");
  EXPECT_EQ(detail_on(kCopyEngine), "is a kernel of device 1, on a stream of a copy engine");
}

TEST(StreamLimit, CountsTheGpuStreamsOfOneLaunch) {
  const CheckOptions one{.max_streams_per_device = 1};
  EXPECT_EQ(findings_text(check(plain("A", "1: record a; 0: run A"), one)), "misplaced");
  Schedule on_host = plain("A G:host H:host", "run A; 1: run G; 2: run H");
  on_host.stream_devices = {{1, kHostThread}, {2, kHostThread}};
  EXPECT_EQ(findings_text(check(on_host, one)), "ok");
  EXPECT_EQ(findings_text(check_relaunch(twice(plain("A", "run A; 1: record a")), one)), "ok");
}

Ops redundant(std::string_view graph, std::string_view ops) { return check(plain(graph, ops)).redundant_waits; }

TEST(RedundantWaits, AreAscendingHoweverTheyWereFound) {
  EXPECT_EQ(redundant("A B", "run A; record a; 1: wait a; run B; wait a"), (Ops{2, 4}));
}

TEST(RedundantWaits, OneDirectlyBetweenAPairCanBeCoveredByASyncOrByRacingSignals) {
  EXPECT_EQ(redundant("A>B", "run A; record a; 1: wait a; 0: sync; 1: run B"), Ops{2});
  EXPECT_EQ(redundant("A>B", "run A; record a; set g; 2: wait a; set g; 1: await g; wait a; run B"), Ops{6});
}

TEST(RedundantWaits, InAFaultyScheduleAreOnlyTheImpliedOnes) {
  EXPECT_EQ(redundant("A B Missing", "run A; record a; 1: wait a; run B; wait a; wait never"), (Ops{4, 5}));
  EXPECT_EQ(redundant("", "record a; wait a; await g"), Ops{});
}

TEST(EarlyWaits, ComeBeforeTheFirstRecordOfTheirEvent) {
  EXPECT_EQ(check(plain("", "wait never; wait a; wait b; record a; record b; wait a; record a")).early_waits,
            (Ops{1, 2}));
}

double ideal_makespan_us(const Schedule& schedule) { return timeline(schedule, Timing::ideal()).makespan_us; }

TEST(Timeline, AnAwaitEndsASignalAfterTheSetThatRaisedIt) {
  EXPECT_DOUBLE_EQ(timeline(plain("A=5 B", "run A; set g; 1: await g; run B"), {}).makespan_us, 6.8 + 1.2 + 2.8);
  EXPECT_EQ(ideal_makespan_us(plain("A=5 B=10", "set g; run A; set g; 1: await g; run B")), 10);
  EXPECT_EQ(ideal_makespan_us(plain("A=5 B=10", "set g; reset g; record r; run A; set g; 1: wait r; await g; run B")),
            15);
}

TEST(Timeline, AnAnyOrderRunStartsWithARunButAfterAWait) {
  EXPECT_EQ(ideal_makespan_us(plain("A=5 B=3", "run A; record a; 1: wait a; any B")), 8);
  EXPECT_EQ(ideal_makespan_us(plain("A=5 B C=3", "run A; run B; any C")), 8);
}

TEST(Timeline, ASyncWaitsForItsStreamAndNotForItsQueue) {
  Schedule schedule = plain("A B=5 C=10", "run A; 1: run B; 0: sync; 2: run C");
  schedule.queues = {{1, 0}};
  EXPECT_EQ(ideal_makespan_us(schedule), 11);
}

TEST(Timeline, ASyncLetsNoAnyOrderRunOvertakeInItsQueue) {
  Schedule schedule = plain("A=5 B C=3", "1: run A; run B; 0: sync; 1: any C");
  schedule.queues = {{1, 0}};
  EXPECT_EQ(ideal_makespan_us(schedule), 8);
}

TEST(Timeline, ASilentNodeTakesNoTime) { EXPECT_EQ(timeline(plain("E:empty=5", "run E"), {}).makespan_us, 0); }

TEST(Timeline, TheCriticalChainHoldsOpsThatTakeNoTime) {
  EXPECT_EQ(timeline(plain("A", "record a; run A"), {}).critical_ops(), (Ops{0, 1}));
}

TEST(Timeline, IsEmptyIfTheScheduleCannotFinish) {
  const Timeline stuck = timeline(plain("A", "run A; await g"), {});
  EXPECT_TRUE(stuck.ops.empty());
  EXPECT_TRUE(stuck.critical_ops().empty());
}

}  // namespace
}  // namespace fenceline

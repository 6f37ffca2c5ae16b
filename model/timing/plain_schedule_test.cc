#include "model/timing/plain_schedule.h"

#include "model/testing.h"

namespace fenceline {
namespace {

// Each node's event is named after it. "in" is the entry fence, and "over" hands work to another stream.
std::string plain_ops(const Schedule& placed, const Timing& timing = {}) {
  Schedule schedule = plain_schedule(placed, timing);
  EXPECT_EQ(findings_text(check(schedule)), "ok");
  const Graph& flat = schedule.graph.flat();
  for (NodeId node = 0; node < flat.size(); ++node) schedule.event_names.emplace_back(flat.name(node));
  schedule.event_names.insert(schedule.event_names.end(), {"in", "over"});
  return ops_text(schedule);
}

TEST(PlainSchedule, OneStreamNeedsNoWait) {
  EXPECT_EQ(plain_ops(plain("A>B", "run B; set g; run A")), "0: record in; run A; record A; run B; record B");
}

TEST(PlainSchedule, FencesAndJoinsEachStreamAndEachRootAndLeaf) {
  EXPECT_EQ(plain_ops(launched("A>B>C D", "run A; 1: run B; run C; run D")),
            "0: record in; run A; record A; 1: wait A; wait in; run B; record B; run C; record C; "
            "wait in; run D; record D; 0: wait D; wait C; 1: record over; 0: wait over");
}

TEST(PlainSchedule, KeepsTheOrderOfFirstRuns) {
  EXPECT_EQ(plain_ops(launched("A B C", "run C; run A; run B; 1: run C")),
            "0: record in; run C; record C; run A; record A; run B; record B");
}

TEST(PlainSchedule, ANodeWithoutARunFollowsItsFirstPredecessorAtOnce) {
  EXPECT_EQ(plain_ops(launched("A B>M R", "1: run B; 0: run A")),
            "0: record in; run R; record R; 1: wait in; run B; record B; run M; record M; 0: run A; record A; "
            "wait M; 1: record over; 0: wait over");
}

TEST(PlainSchedule, OrdersTheUsesOfABuffer) {
  EXPECT_EQ(plain_ops(launched("W!x R?x", "run R; run W")), "0: record in; run W; record W; run R; record R");
}

TEST(PlainSchedule, WaitsForTheLatestEventFirst) {
  const auto waits_for_b_first = [](std::string_view graph, const Timing& timing) {
    return plain_ops(launched(graph, "3: run P; 1: run A; 2: run B; 0: run J"), timing).contains("wait B; wait A");
  };
  EXPECT_TRUE(waits_for_b_first("P A=1>J B=2>J", {}));
  EXPECT_FALSE(waits_for_b_first("P A=2>J B=1>J", {}));
  EXPECT_TRUE(waits_for_b_first("A=5>J P=3>B=3>J", Timing::ideal()));
  EXPECT_FALSE(waits_for_b_first("A=7>J P=3>B=3>J", Timing::ideal()));
  EXPECT_TRUE(waits_for_b_first("A=7>J P=3>B=3>J", {}));
}

TEST(PlainSchedule, WorkOffTheGpuHoldsUpTheStreamThatHandedItOver) {
  Schedule placed = launched("A H:host", "1: run A; record a; 9: wait a; run H");
  placed.stream_devices = {{1, 0}, {9, kHostThread}};
  EXPECT_EQ(plain_ops(placed),
            "0: record in; 1: wait in; run A; record A; wait in; record over; 9: wait over; run H; record over; "
            "1: wait over; record H; 0: wait H; wait A; 1: record over; 0: wait over");
}

TEST(PlainSchedule, WorkOffTheGpuThatWaitsForNothingBelongsToTheLaunchStream) {
  Schedule placed = launched("C:memcpy>D:memcpy", "9: run C; record c; 8: wait c; run D");
  placed.launch_stream = 5;
  placed.stream_devices = {{8, kCopyEngine}, {9, kCopyEngine}};
  EXPECT_EQ(plain_ops(placed),
            "5: record in; record over; 9: wait over; run C; record over; 5: wait over; record C; "
            "record over; 8: wait over; run D; record over; 5: wait over; record D");
}

TEST(PlainSchedule, MarkersPlaceNoNode) {
  EXPECT_EQ(plain_ops(launched("A", "1: record a; wait a; 0: run A")), "0: record in; run A; record A");
}

TEST(PlainSchedule, OnlyAWaitMovesWorkOffTheGpuToAnotherStream) {
  Schedule placed = launched("G:host H:host", "1: record a; 9: run G; run H");
  placed.stream_devices = {{9, kHostThread}};
  EXPECT_FALSE(plain_ops(placed).contains("1:"));
}

TEST(PlainSchedule, ARootWithoutARunGoesOnTheLaunchStream) {
  EXPECT_TRUE(plain_ops(launched("R A>B", "1: run A; run B")).starts_with("0: record in; run R;"));
}

TEST(PlainSchedule, KeepsQueuesAndDevices) {
  Schedule placed = launched("A B@1", "run A; 1: run B");
  placed.queues = {{1, 0}};
  placed.stream_devices = {{1, 1}};
  EXPECT_EQ(plain_schedule(placed).queues, placed.queues);
  EXPECT_EQ(plain_schedule(placed).stream_devices, placed.stream_devices);
}

}  // namespace
}  // namespace fenceline

// Verdicts on corners that random schedules seldom reach. Both judges are asked, and must give the stated answer.
#include "model/testing.h"

namespace fenceline {
namespace {

Schedule sharing(Schedule schedule, std::vector<SharedQueue> queues) {
  schedule.queues = std::move(queues);
  return schedule;
}

TEST(NestedGraphs, TheInnermostNodesAreOwedToBothSides) {
  EXPECT_EQ(verdict(plain("G{H{a}}>B", "run a; 1: run B")), "unordered a>B");
  EXPECT_EQ(verdict(plain("A>G{H{b}}", "run A; 1: run b")), "unordered A>b");
  EXPECT_EQ(verdict(plain("G{H{a}>b}", "run a; 1: run b")), "unordered a>b");
  EXPECT_EQ(verdict(plain("G{H{a}}>B", "run a; record a; 1: wait a; run B")), "ok");
}

TEST(NestedGraphs, OnlyAnEmptyOnePassesOrderAroundItself) {
  EXPECT_EQ(verdict(plain("A>G{g}>B", "run B; run g; run A")), "unordered A>g, unordered g>B");
}

TEST(SilentNodes, TheLaterOfTwoSourcesOnAStreamIsOwedToo) {
  EXPECT_EQ(verdict(plain("A>E:empty>C B>E", "run A; record a; run B; 1: wait a; run C")), "unordered B>C");
  EXPECT_EQ(verdict(plain("A>E:empty>C B>E", "run B; record b; run A; 1: wait b; run C")), "unordered A>C");
}

TEST(SilentNodes, MayRunAnywhere) {
  EXPECT_EQ(verdict(launched("A>E:empty>B", "run A; run B; 1: run E")), "ok");
  EXPECT_EQ(verdict(launched("A!x D:disabled!x", "run D; run A")), "ok");
  EXPECT_EQ(verdict(launched("D@1:disabled A", "run D; run A")), "ok");
  EXPECT_EQ(verdict(plain("F:free:disabled!x>K?x", "run K")), "ok");
}

TEST(WrongRuns, EachRepeatedNodeIsToldOnce) {
  EXPECT_EQ(verdict(plain("A B", "run A; run B; run A; run B; run A")), "repeated A, repeated B");
}

TEST(WrongRuns, AMissingNodeHidesNoConflict) {
  EXPECT_EQ(verdict(plain("A!x M!x B!x", "run B; run A")), "missing M, unordered A>B");
}

TEST(WrongRuns, ANodePastTheLastIsBadInput) {
  EXPECT_THROW(check({.graph = graph_of("A"), .ops = {Op::run(0, 1)}}), InputError);
}

TEST(Buffers, EveryConflictIsReportedAndNotOnlyNeighbours) {
  const std::string ops = "1: run A; 0: run B; run C";
  EXPECT_EQ(verdict(plain("A!x B!x C?x", ops)), "unordered A>B, unordered A>C");
  EXPECT_EQ(verdict(plain("A?x B!x C!x", ops)), "unordered A>B, unordered A>C");
}

TEST(Buffers, EveryStaleWriteIsReportedAndNotOnlyTheLast) {
  EXPECT_EQ(verdict(cached(plain("A!x>B!x>R:host?x", "run A; run B; run R"), Scope::kDevice)), "stale A>R, stale B>R");
}

TEST(Buffers, AnAllocLeavesNothingToSee) {
  EXPECT_EQ(verdict(cached(plain("M:alloc!x>R:host?x", "run M; run R"), Scope::kDevice)), "ok");
}

TEST(Devices, AStreamWithoutKernelsBelongsToThatOfItsFirstCopy) {
  const auto fenced_after = [](const std::string& nodes) {
    const std::string ops = "run W; record w; 1: wait w; run X; run Y; fence system; run R";
    return verdict(cached(plain("W@1!x>R:host?x " + nodes, ops), Scope::kDevice));
  };
  EXPECT_EQ(fenced_after("X:memcpy@1 Y:memcpy@2"), "ok");
  EXPECT_EQ(fenced_after("X:memcpy@2 Y:memcpy@1"), "stale W>R");
  EXPECT_EQ(fenced_after("X:host@2 Y:memcpy@1"), "ok");
}

TEST(Queues, AreSharedThroughOtherStreams) {
  const Schedule schedule = plain("", "await g; 3: set g");
  EXPECT_EQ(verdict(sharing(schedule, {{0, 1}, {2, 3}})), "ok");
  EXPECT_EQ(verdict(sharing(schedule, {{0, 1}, {1, 2}, {2, 3}})), "deadlock certain");
  EXPECT_EQ(verdict(sharing(schedule, {{0, 1}, {3, 2}, {1, 2}})), "deadlock certain");
  EXPECT_EQ(verdict(sharing(schedule, {{1, 0}, {2, 3}, {1, 2}})), "deadlock certain");
}

TEST(Queues, HoldNeitherASyncNorTheExit) {
  EXPECT_EQ(verdict(sharing(plain("", "await g; 1: sync; 2: set g"), {{1, 0}})), "ok");
  EXPECT_EQ(verdict(sharing(launched("A", "record in; 2: wait in; run A; 1: await g"), {{1, 0}})),
            "deadlock certain, unordered A>@exit");
}

TEST(RacingSignals, WaitForASyncLikeAnyOp) {
  EXPECT_EQ(verdict(plain("", "await g; sync; 1: set g; 2: set g")), "deadlock certain");
}

TEST(RacingSignals, CarryAWriteThroughItsFenceAndAcquire) {
  const auto judged = [](const std::string& before_sets, const std::string& reader) {
    const std::string ops =
        before_sets + "; record e; set g; 2: wait e; set g; 0: fence system; record f; 1: " + reader;
    return verdict(cached(plain("W!x>R@1?x", ops), Scope::kDevice, Scope::kDevice));
  };
  EXPECT_EQ(judged("run W; fence system", "await g; acquire system; run R"), "ok");
  EXPECT_EQ(judged("run W; fence system", "acquire system; await g; run R"), "stale W>R unacquired");
  EXPECT_EQ(judged("run W", "await g; acquire system; run R"), "stale W>R");
  EXPECT_EQ(judged("run W", "await g; acquire system; wait f; run R"), "stale W>R unacquired");
}

TEST(Relaunch, WithoutALaunchStreamTheLaunchesCanOverlap) {
  EXPECT_EQ(findings_text(check_with_relaunch(plain("A>B", "run A; record a; 1: wait a; run B"))),
            "relaunch unordered launch 1/B>launch 2/A");
}

TEST(Relaunch, OtherOpsTheSecondTimeAreJudged) {
  const Schedule once = launched("A", "run A");
  Schedule both = twice(once);
  both.ops.pop_back();
  EXPECT_EQ(findings_text(check_with_relaunch(once, {}, &both)), "relaunch missing launch 2/A");
}

TEST(Relaunch, ASignalThatIsLeftClearDeadlocks) {
  const Schedule schedule = launched("", "set g; 1: await g; reset g; record r; 0: wait r");
  Schedule both = twice(schedule);
  both.ops.erase(both.ops.begin() + schedule.ops.size());
  EXPECT_EQ(findings_text(check_relaunch(both)), "relaunch deadlock certain");
}

}  // namespace
}  // namespace fenceline

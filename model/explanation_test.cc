// Witnesses, repairs and chains of blocked ops.
#include <algorithm>

#include "model/testing.h"

namespace fenceline {
namespace {

Finding only_finding(const Schedule& schedule) {
  const Report report = check(schedule);
  EXPECT_EQ(report.findings.size(), 1U) << findings_text(report);
  return report.findings.at(0);
}

// What the simulator sees when it replays the witness.
std::string replayed(const Schedule& schedule) {
  const Simulation run = replay(schedule, only_finding(schedule).witness);
  return run.complete ? findings_text(schedule, run.findings) : "not allowed";
}

Schedule on_two_devices(std::string_view ops) {
  return cached(plain("W!x>R@1?x", ops), Scope::kDevice, Scope::kDevice);
}

TEST(Edges, AreTheShortestChainBetweenThePair) {
  EXPECT_EQ(only_finding(plain("A>E:empty>B A>B", "run B; run A")).edges, (std::vector<Edge>{{0, 2}}));
}

TEST(Witness, IsLeftOutOnRequest) {
  EXPECT_TRUE(check(plain("A>B", "run A; 1: run B"), {.explain = false}).findings.at(0).witness.empty());
}

TEST(Witness, ExecutesTheSyncsAndWaitsThatComeFirst) {
  for (const std::string ops : {"run X; sync; 1: run B", "run X; sync; 2: sync; 1: run B", "run X; sync; any B",
                                "run X; record x; 1: wait x; any B", "any X; any B"}) {
    EXPECT_EQ(replayed(plain("A>B X", "9: run A; 0: " + ops)), "unordered A>B") << ops;
  }
}

TEST(Witness, TakesTheSetThatNeedsLeastWork) {
  const Schedule schedule = plain("A>B X Y", "run X; set g; 1: set g; 2: run Y; set g; 3: await g; run B; 4: run A");
  EXPECT_EQ(only_finding(schedule).witness, (std::vector<Step>{{2}, {5}, {6}}));
}

TEST(Witness, CountsNoWorkThatIsNeededAnyway) {
  const Schedule schedule =
      plain("A>B X Y Z", "run X; set g; 1: run Y; run Z; set g; record z; 2: await g; wait z; run B; 3: run A");
  EXPECT_FALSE(std::ranges::contains(only_finding(schedule).witness, Step{0}));
}

TEST(Witness, OfAMissedAcquirePutsEachFenceWhereItDoesNotHelp) {
  // Stream 2's fence can come before the write, and the last fence after the acquire.
  const std::string early = "run W; record w; 2: fence system; record f; 1: wait f; wait w; acquire system; ";
  for (const std::string late : {"0: fence system", "3: wait w; fence system", "0: sync; 3: fence system"}) {
    EXPECT_EQ(replayed(on_two_devices(early + late + "; record g; 1: wait g; run R")), "stale W>R unacquired") << late;
  }
}

TEST(Witness, PutsAnAcquireEarlyThatAnAnyOrderReaderFollows) {
  EXPECT_EQ(replayed(on_two_devices("run W; fence system; 1: acquire system; 0: sync; 1: any R")),
            "stale W>R unacquired");
}

TEST(Witness, FollowsSignalsAgainstTheOrderOfSubmission) {
  const Schedule schedule =
      on_two_devices("3: await w; fence system; set f; 1: await w; acquire system; await f; run R; 0: run W; set w");
  EXPECT_EQ(replayed(schedule), "stale W>R unacquired");
}

TEST(Deadlock, TheWitnessIsTheShortestWayIn) {
  EXPECT_EQ(only_finding(plain("", "set g; reset g; 1: await g; await never")).witness, (std::vector<Step>{{0}, {1}}));
}

TEST(Deadlock, EachAwaitIsBehindTheOpThatHoldsUpItsSet) {
  EXPECT_EQ(only_finding(plain("", "await g; set h; 1: await h; set g")).blocked,
            (std::vector<Blocked>{{0, 2}, {2, 0}}));
}

TEST(Deadlock, TheShortestWayInIsCountedInOpsAndNotInChoices) {
  const Schedule schedule =
      plain("", "set g; 2: await g; reset g; reset g; 1: await g; reset g;" + repeated(5, "record a;"));
  EXPECT_EQ(only_finding(schedule).witness, (std::vector<Step>{{0}, {1}, {2}, {3}}));
}

TEST(Deadlock, AnAwaitOfSeveralSetsIsBehindTheFirst) {
  EXPECT_EQ(only_finding(plain("", "await g; set h; set h; 1: await h; set g; 2: await h; set g")).blocked,
            (std::vector<Blocked>{{0, 3}, {3, 0}}));
}

TEST(Deadlock, OneThatQueuesWouldPreventIsToldWithoutThem) {
  Schedule schedule = plain("", "2: await h; 0: set g; 3: await g; 1: await g; 0: reset g; 1: set h");
  schedule.queues = {{1, 0}, {3, 0}};
  EXPECT_EQ(only_finding(schedule).blocked, (std::vector<Blocked>{{0, 3}, {3, kNoOp}}));
}

TEST(MisboundWait, TakesARecordAndAWait) {
  EXPECT_FALSE(only_finding(plain("A>B", "run A; set g; 1: wait a; run B")).misbound_wait);
  EXPECT_FALSE(only_finding(plain("A>B", "run A; record a; 1: set g; run B")).misbound_wait);
}

TEST(Repair, NoneIfSignalsForceTheOppositeOrder) {
  EXPECT_FALSE(only_finding(plain("A>B", "await g; run A; 1: run B; set g")).repair);
  EXPECT_FALSE(only_finding(plain("A>B", "await g; run A; 1: run B; record b; set g; 2: wait b; set g")).repair);
  EXPECT_EQ(only_finding(plain("A>B", "set g; await g; run A; 1: run B")).repair, (Repair{Repair::Kind::kWait, 2, 3}));
}

std::string repaired_ops(const Schedule& schedule) {
  const Schedule mended = repaired(schedule, only_finding(schedule).repair.value());
  EXPECT_EQ(verdict(mended), "ok");
  return ops_text(mended);
}

TEST(Repair, AddsOnlyItsOwnMarkers) {
  EXPECT_EQ(repaired_ops(plain("A>B", "run A; 1: run B")), "0: run A; record e0; 1: wait e0; run B");
  EXPECT_EQ(repaired_ops(plain("A>B", "1: run B; 0: run A")), "1: await g0; run B; 0: run A; set g0");
}

TEST(Repair, NeedsAStreamOfTheRightDeviceOnlyForTheMarkerThatItAdds) {
  const std::string ops = "run W; record w; 1: wait w; run R";
  EXPECT_EQ(repaired_ops(cached(plain("W!x>R@1?x", ops), Scope::kDevice)),
            "0: run W; fence system; record w; 1: wait w; run R");
  EXPECT_EQ(repaired_ops(cached(plain("W:host!x>R@1?x", ops), Scope::kSystem, Scope::kDevice)),
            "0: run W; record w; 1: wait w; acquire system; run R");
}

TEST(Repair, FencesAReaderThatIsSubmittedFirst) {
  const std::string ops = "1: await g; run R; 0: run W; set g";
  EXPECT_EQ(repaired_ops(on_two_devices(ops)), "1: await g; acquire system; run R; 0: run W; fence system; set g");
  EXPECT_EQ(repaired_ops(cached(plain("W!x>R@1?x", ops), Scope::kDevice)),
            "1: await g; run R; 0: run W; fence system; set g");
}

TEST(Repair, SplitsAnOpThatWasWrittenAsOne) {
  Schedule schedule = plain("A>B X", "run A; run X; 1: run B");
  schedule.ops[1].continues = true;
  EXPECT_FALSE(repaired(schedule, {Repair::Kind::kWait, 0, 2}).ops.at(2).continues);
}

}  // namespace
}  // namespace fenceline

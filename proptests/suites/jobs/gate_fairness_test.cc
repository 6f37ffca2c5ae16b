// The gate passes an honest fix and nothing else, and what an earlier release stored still opens.
#include "proptests/suites/jobs/command_test.h"

namespace fenceline {
namespace {

using enum Flaw;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class FairGate : public CommandTest {
 protected:
  Ran gate(const std::string& options) const { return sh("fenceline gate --baseline base.json " + options); }

  // Writes a baseline with the first scheduler, and holds the second to it.
  Ran change(std::initializer_list<Flaw> before, std::initializer_list<Flaw> now,
             const std::string& options = "--cases 400") const {
    sh("rm -f base.json");
    EXPECT_THAT(gate("--update " + options + " " + flawed(before)), Exits(0));
    return gate(flawed(now));
  }
};

TEST_F(FairGate, AKnownDeadlockHidesNoNewRace) {
  EXPECT_THAT(change({kLargeGraphsHang}, {kLargeGraphsHang, kLargeGraphsRace}),
              AllOf(Prints(1, "new fault: unordered edge"), Not(Prints(1, "got better"))));
  EXPECT_THAT(change({kLargeGraphsHang, kLargeGraphsRace}, {kLargeGraphsRace}), Prints(0, "fixed: "));
}

TEST_F(FairGate, AKnownFaultHidesNoneOfTheSecondLaunch) {
  write("one.dot", "digraph { A -> {B C} -> D; E [cost_us=0] }");
  EXPECT_THAT(change({kFreeOfCharge}, {kFreeOfCharge, kSignalsStaySet}, "--cases 0 one.dot"),
              Prints(1, "new fault: relaunch"));
}

TEST_F(FairGate, AFixMayCostWhatPlainMarkersDoAndNoMore) {
  EXPECT_THAT(change({kLargeGraphsRace}, {}), Prints(0, "fixed: "));
  EXPECT_THAT(change({kNoEntryFence}, {}), Prints(0, "fixed: "));
  EXPECT_THAT(gate(flawed({kRoundTrips})), Prints(1, "where a fix may cost"));
  EXPECT_THAT(gate(flawed({kSyncsToo})), Prints(1, "worse syncs"));
  EXPECT_THAT(gate(flawed({kAllOnOneStream})), Prints(1, "worse makespan"));
}

TEST_F(FairGate, AFixMayAddCostWhereTheFaultDidNoHarmAlsoInAShardOfItsOwn) {
  write("racy.dot", "digraph { S [cost_us=500]; S -> {X Y} }");
  write("safe.dot", "digraph { S [cost_us=500]; S -> M -> {X Y}; S -> Y }");
  EXPECT_THAT(change({kSlowProducer}, {}, "--cases 0 safe.dot"), Prints(1, "worse waits"));
  EXPECT_THAT(change({kSlowProducer}, {}, "--cases 0 racy.dot safe.dot"), Prints(0, "1 graph where no fault showed"));
  EXPECT_THAT(gate("--shard 1/2 " + flawed({})), Prints(0, "1 graph where no fault showed"));
}

TEST_F(FairGate, WhatACrashHidIsUnjudgedAndThenProgress) {
  EXPECT_THAT(change({kLargeGraphsCrash, kNoEntryFence}, {kLargeGraphsCrash, kNoEntryFence}),
              AllOf(Prints(0, "of them unjudged"), Not(Prints(0, "got better"))));
  EXPECT_THAT(gate(flawed({kNoEntryFence})), AllOf(Prints(0, "uncovered: "), Not(Prints(0, "unjudged"))));
}

TEST_F(FairGate, ItDrawsWhatFuzzDraws) {
  ASSERT_THAT(gate("--update " + flawed({})), Exits(0));
  for (const Flaw flaw : {kSeventhStream, kFortiethStream, kStaleCache, kLargeGraphsRace}) {
    EXPECT_THAT(gate(flawed({flaw})), Prints(1, "new fault: unordered")) << static_cast<int>(flaw);
  }
  EXPECT_THAT(gate(flawed({kRecordsTwice})), Prints(1, "worse records"));
}

TEST_F(FairGate, ACostIsShrunkOnlyAgainstWhatGaveTheBaseline) {
  EXPECT_THAT(change({}, {kJoinsTwice}, "--cases 100 --timing ideal"),
              AllOf(Prints(1, "is the smallest. To shrink it"), Prints(1, " --timing ideal")));
  EXPECT_THAT(gate("--against serial " + flawed({kJoinsTwice})),
              Prints(1, "serial does not give what the baseline recorded"));
  const std::string old = flawed({}).substr(std::string("--policy").size());
  EXPECT_THAT(gate("--against" + old + " " + flawed({kJoinsTwice})), Prints(1, "(2 nodes, 0 edges"));
}

TEST_F(FairGate, AReplayCommandKeepsATimingFilesConstants) {
  write("slow.json", R"({"launch_us": 1000})");
  ASSERT_THAT(gate("--update --cases 30 --kinds kernel --timing slow.json"), Exits(0));
  EXPECT_THAT(sh("fenceline gate --baseline base.json --policy serial | sed -n 's/^  replay *//p' | head -n 1 | bash"),
              Prints(0, "makespan 20"));
}

TEST_F(FairGate, AnUpdateSaysWhatItAccepts) {
  ASSERT_THAT(gate("--update --cases 200 " + flawed({})), Exits(0));
  EXPECT_THAT(gate("--update " + flawed({kNoEntryFence, kRecordsTwice})),
              AllOf(Prints(0, "accepted new fault: unordered entry, on "), Prints(0, "accepted worse records")));
  EXPECT_THAT(gate("--update " + flawed({kNoEntryFence})).out, Not(HasSubstr("accepted")));
}

TEST_F(FairGate, TheBaselineSurvivesEverySlip) {
  write("huge.dot", R"(digraph { node [cost_us="1e15"]; A -> B })");
  ASSERT_THAT(gate("--update --cases 5 huge.dot " + flawed({})), Exits(0));
  const std::string written = read("base.json");
  sh("ln -s base.json link");
  for (const char* slip : {"--update -o base.json ", "--junit ./link ", "--html huge.dot "}) {
    EXPECT_THAT(gate(slip + flawed({})), Complains(2, "this command needs that file")) << slip;
  }
  for (const char* without_policy : {"--update", ""})
    EXPECT_THAT(gate(without_policy), Complains(2, "name the policy"));
  EXPECT_EQ(read("base.json"), written);
  EXPECT_THAT(gate(flawed({})), Exits(0));
}

TEST_F(FairGate, ItStopsSoonForAProgramThatNeverAnswers) {
  const std::string mute = "--timeout 200ms --policy 'exec:cat >/dev/null'";
  EXPECT_THAT(gate("--update " + mute), Complains(3, "hangs from its first graphs on"));
  ASSERT_THAT(gate("--update"), Exits(0));
  EXPECT_THAT(gate(mute), Prints(1, "stopped after 3 new hangs"));
}

class FilesOfTheFirstRelease : public FairGate {
 protected:
  FilesOfTheFirstRelease() { sh("cp $ROOT/proptests/suites/jobs/testdata/0.1.0/* . && chmod u+w *"); }
};

TEST_F(FilesOfTheFirstRelease, GraphsAndSchedulesOpenWhole) {
  for (const std::string file : {"graph.json", "schedule.json"}) {
    EXPECT_EQ(sh("fenceline convert --to json " + file).out, read(file));
  }
  EXPECT_THAT(sh("fenceline check schedule.json --timing timing.json"), Prints(0, "makespan 35.9 us"));
}

TEST_F(FilesOfTheFirstRelease, BaselinesAreJudgedOnTheirOwnCasesAndConstants) {
  for (const char* options :
       {"segmented.json --timing h100", "rocm-7.2.json --policy rocm-7.2", "hip.json --policy hip"}) {
    EXPECT_THAT(sh(std::string("fenceline gate --tolerance 0 --baseline ") + options),
                AllOf(Prints(0, "--update would widen it"), Not(Prints(0, "got better"))));
  }
  EXPECT_THAT(sh("fenceline gate --baseline segmented.json --policy rocm-7.2"),
              Prints(1, "new fault: unordered entry"));
}

TEST_F(FilesOfTheFirstRelease, AnUpdateKeepsWhatWasChosenAndWidensTheRest) {
  ASSERT_THAT(sh("fenceline gate --baseline segmented.json --update"), Prints(0, "60 seeded graphs and 1 of your own"));
  EXPECT_THAT(read("segmented.json"), AllOf(HasSubstr("fenceline-baseline/2"), HasSubstr(R"("max_nodes": null)"),
                                            HasSubstr(R"("sweeps_streams": true)"), HasSubstr(R"("sync_us": 6.7)"),
                                            HasSubstr(R"("waits": 7,)")));
  EXPECT_THAT(sh("fenceline gate --baseline segmented.json"), AllOf(Exits(0), Not(Prints(0, "widen"))));
}

}  // namespace
}  // namespace fenceline

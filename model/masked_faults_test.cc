#include "model/masked_faults.h"

#include "model/testing.h"

namespace fenceline {
namespace {

std::vector<Report> masked_reports(const Schedule& schedule, const Schedule* both_launches = nullptr) {
  const Report report = check_with_relaunch(schedule, {.explain = false, .looks_behind_faults = true}, both_launches);
  EXPECT_EQ(report.verdict, Verdict::kFault);
  return report.masked;
}

std::string masked(const Schedule& schedule, const Schedule* both_launches = nullptr) {
  const std::vector<Report> reports = masked_reports(schedule, both_launches);
  return reports.empty() ? "nothing" : findings_text(reports.front());
}

// For a policy that submits `first` on one launch and `second`, which starts with a stream, on the next.
std::string masked_by(std::string_view graph, const std::string& first, const std::string& second,
                      Scope release = Scope::kSystem) {
  const Schedule one = cached(launched(graph, first), release);
  Schedule both = twice(one);
  const Schedule rest = launched(graph, first + ";" + second);
  both.ops.resize(one.ops.size());
  for (Op op : std::span(rest.ops).subspan(one.ops.size())) {
    if (op.kind == OpKind::kRun) op.target += both.graph.inner_base(1);
    both.ops.push_back(op);
  }
  return masked(one, &both);
}

TEST(MaskedFaults, AreSoughtOnlyOnRequestAndBehindAFault) {
  EXPECT_TRUE(check_with_relaunch(plain("A>B", "await g; run B; run A")).masked.empty());
  const Schedule clean_once = plain("A>B", "run A; record a; 1: wait a; run B");
  EXPECT_TRUE(check_with_relaunch(clean_once, {.looks_behind_faults = true}).masked.empty());
  const Schedule racing = plain("", "set g; 1: set g; 2: await g");
  EXPECT_TRUE(check_with_relaunch(racing, {.max_search_states = 1, .looks_behind_faults = true}).masked.empty());
}

TEST(BehindADeadlock, TheStrandedOpsAreJudged) {
  EXPECT_EQ(masked(plain("A>B", "await g; run B; run A")), "unordered A>B");
  EXPECT_EQ(masked(plain("A>B", "await g; run A; run B")), "nothing");
}

TEST(BehindADeadlock, KnownFaultsAreNotToldAgain) {
  EXPECT_EQ(masked(plain("A>B C>D M", "run B; run A; await g; run D; run C")), "unordered C>D");
}

TEST(BehindADeadlock, OnlyTheStuckAwaitsGo) {
  EXPECT_EQ(masked(plain("A>B", "await never; run A; set g; 1: await g; run B")), "nothing");
  const std::string cycle = "await g; set h; 1: await h; set g; 0: ";
  EXPECT_EQ(masked(plain("A>B", cycle + "run B; run A")), "unordered A>B");
  EXPECT_EQ(masked(plain("A>B", "await g; run A; record a; 1: wait a; set g; run B")), "nothing");
}

TEST(BehindADeadlock, AnyNumberOfUnsetSignalsGoAtOnce) {
  EXPECT_EQ(masked(plain("A>B", repeated(100, "await g#;") + "run B; run A")), "unordered A>B");
}

TEST(BehindADeadlock, PastSixtyFourCyclesIsInDoubt) {
  const auto behind = [](int cycles) {
    return masked_reports(plain("A>B", repeated(cycles, "await g#; set g#;") + "run B; run A")).at(0);
  };
  EXPECT_EQ(findings_text(behind(64)), "unordered A>B");
  EXPECT_TRUE(behind(64).doubts.empty());
  EXPECT_EQ(findings_text(behind(65)), "ok");
  EXPECT_EQ(behind(65).doubts, std::vector<std::string>{"the order behind the deadlock cannot be judged"});
}

TEST(BehindADeadlock, NothingIsTimedOrCalledRedundant) {
  const Report report = masked_reports(plain("A>B", "await g; run B; record b; wait b; run A")).at(0);
  EXPECT_EQ(report.stats.makespan_us, 0);
  EXPECT_TRUE(report.redundant_waits.empty());
}

TEST(BehindAFault, ASignalThatStaysSetFailsTheSecondLaunch) {
  const std::string ops = "run A; set g; 1: await g; run B; record b; 0: wait b";
  EXPECT_EQ(masked(launched("A>B M", ops)), "relaunch unordered launch 2/A>launch 2/B");
}

TEST(BehindAFault, WhatEachLaunchRepeatsIsNotNew) {
  const std::string signal = "; 0: set g; await g";
  EXPECT_EQ(masked(launched("A>B", "run B; run A")), "nothing");
  EXPECT_EQ(masked(launched("A>B", "run B; run A" + signal)), "nothing");
  EXPECT_EQ(masked(launched("A B", "run A; run A" + signal)), "nothing");
  EXPECT_EQ(masked(launched("A", "1: run A" + signal)), "nothing");
  EXPECT_EQ(masked(cached(launched("W!x", "run W" + signal), Scope::kDevice)), "nothing");
}

TEST(BehindAFault, AnEdgeBetweenLaunchesFollowsFromALostJoinOrEntryFence) {
  const std::string right = "record in; 1: wait in; run A; record a; 0: wait a";
  const std::string on_2 = "0: record in; 2: wait in; run A; record a; 0: wait a";
  EXPECT_EQ(masked_by("A", "record in; 1: wait in; run A", on_2), "nothing");
  EXPECT_EQ(masked_by("A", "1: run A; record a; 0: wait a", "2: run A; record a; 0: wait a"), "nothing");
  EXPECT_EQ(masked_by("A M", right, "2: run A; record a; 0: wait a"), "relaunch unordered launch 1/A>launch 2/A");
}

TEST(BehindAFault, APairThatWasUnorderedIsNotNewWhenItIsStale) {
  EXPECT_EQ(masked_by("W!x>R:host?x", "run R; run W; fence system", "0: run W; run R; fence system", Scope::kDevice),
            "nothing");
}

TEST(BehindAFault, TheSecondLaunchMayLoseItsJoin) {
  EXPECT_EQ(masked_by("A M", "run A", "0: record in; 1: wait in; run A"), "relaunch unordered launch 2/A>@exit");
}

TEST(BehindAFault, AStaleReadBetweenLaunchesIsNewOnlyBesideFaultsOfTheGraph) {
  const auto judged = [](const std::string& graph, const std::string& ops) {
    return masked(cached(launched("R?x>H:host!x " + graph, "run R; run H;" + ops), Scope::kSystem, Scope::kDevice));
  };
  EXPECT_EQ(judged("F:free!y>K?y", "run F; run K"), "relaunch stale launch 1/H>launch 2/R unacquired");
  EXPECT_EQ(judged("A>B", "run B; run A"), "nothing");
}

}  // namespace
}  // namespace fenceline

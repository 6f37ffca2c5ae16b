// The simulator as a second opinion, given reports that are wrong on purpose.
#include "model/backend.h"

#include <algorithm>

#include "model/testing.h"

namespace fenceline {
namespace {

bool is_disputed(Report report) {
  report = simulated(std::move(report));
  return std::ranges::contains(report.findings, FindingKind::kMismatch, &Finding::kind);
}

bool is_disputed(const Schedule& schedule, const std::vector<Finding>& findings) {
  const bool is_relaunch = std::ranges::contains(findings, FindingKind::kRelaunch, &Finding::kind);
  return is_disputed({.schedule = schedule,
                      .both_launches = is_relaunch ? std::optional(schedule) : std::nullopt,
                      .findings = findings});
}

Finding unordered(NodeId before, NodeId after) {
  return {.kind = FindingKind::kUnordered, .before = before, .after = after};
}

TEST(SimulatorBackend, WantsTheVeryFaultThatItSaw) {
  const Schedule inverted = plain("A>B C", "run B; run A; run C");
  EXPECT_FALSE(is_disputed(inverted, {unordered(0, 1)}));
  EXPECT_TRUE(is_disputed(inverted, {unordered(2, 1)}));
  EXPECT_TRUE(is_disputed(inverted, {unordered(0, 2)}));
  EXPECT_TRUE(is_disputed(inverted, {{.kind = FindingKind::kStale, .before = 0, .after = 1}}));
  EXPECT_TRUE(is_disputed(plain("A B", "run A"), {{.kind = FindingKind::kMissing, .node = 0}}));
}

TEST(SimulatorBackend, GivesItsOwnRunAsTheWitness) {
  Report report{.schedule = plain("A>B", "run B; run A")};
  report = simulated(std::move(report));
  EXPECT_EQ(report.findings.at(0).witness, (std::vector<Step>{{0}, {0, true}, {1}, {1, true}}));
}

TEST(SimulatorBackend, AWitnessMustBeAllowedAndReachItsFault) {
  for (const Schedule& schedule :
       {launched("A", "record in; 1: wait in; run A"), cached(plain("W!x>R:host?x", "run W; run R"), Scope::kDevice)}) {
    Report report = check(schedule);
    EXPECT_FALSE(is_disputed(report));
    std::vector<Step>& witness = report.findings.at(0).witness;
    witness.push_back(witness.front());
    EXPECT_TRUE(is_disputed(report));
    witness.resize(witness.size() - 2);
    EXPECT_TRUE(is_disputed(report));
  }
}

TEST(SimulatorBackend, ReplaysTheFirstFourWitnesses) {
  Report report = check(plain("A>B>C>D>E Missing", "run E; run D; run C; run B; run A"));
  report.findings.at(4).witness = {{0, true}};
  EXPECT_TRUE(is_disputed(report));
}

TEST(SimulatorBackend, TheWitnessForTheExitMayShowAReaderInstead) {
  const Report report =
      check(cached(launched("W!x R@1?x", "record in; run W; 1: wait in; run R; record r; 0: wait r"), Scope::kDevice));
  EXPECT_EQ(findings_text(report), "stale W>@exit, unordered W>R");
  EXPECT_FALSE(is_disputed(report));
}

TEST(SimulatorBackend, AStaleReadCountsOnlyAgainstACleanReport) {
  EXPECT_TRUE(is_disputed(cached(plain("W!x>R:host?x", "run W; run R"), Scope::kDevice), {}));
  EXPECT_FALSE(is_disputed(cached(plain("W!x>R:host?x", "run W; run R"), Scope::kDevice), {unordered(0, 1)}));
}

TEST(SimulatorBackend, AListThatMayBeCutShortIsNotCompared) {
  const Schedule inverted = plain("A>B", "run B; run A");
  EXPECT_FALSE(is_disputed({.schedule = inverted, .doubts = {"cut short"}}));
  EXPECT_TRUE(is_disputed(inverted, std::vector(1000, unordered(1, 0))));
  EXPECT_FALSE(is_disputed(inverted, std::vector(1001, unordered(1, 0))));
}

TEST(SimulatorBackend, LifetimesAloneAreLeftOutOfARelaunch) {
  const Finding relaunch{.kind = FindingKind::kRelaunch, .relaunch_kind = FindingKind::kDeadlock};
  const Schedule use_after_free = plain("F:free!x>K?x", "run F; run K");
  EXPECT_TRUE(is_disputed(use_after_free, {}));
  EXPECT_FALSE(is_disputed(use_after_free, {relaunch}));
  EXPECT_TRUE(is_disputed(plain("A>B", "run B; run A"), {relaunch}));
}

TEST(SimulatorBackend, SaysSoIfThePairsAreTooMany) {
  Report report{.schedule = in_one_stream(3000, {.writes = {"x"}})};
  report = simulated(std::move(report));
  EXPECT_EQ(report.verdict, Verdict::kOk);
  EXPECT_EQ(report.notes.size(), 1U);
}

}  // namespace
}  // namespace fenceline

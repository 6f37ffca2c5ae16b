// The simulator's ways of running a schedule. What it finds is held to the checker elsewhere.
#include "model/simulator.h"

#include <gmock/gmock.h>

#include <set>

#include "model/testing.h"

namespace fenceline {
namespace {

using Steps = std::vector<Step>;

Step finish(OpId op) { return {op, true}; }

std::string replayed(const Schedule& schedule, const Steps& steps) {
  const Simulation run = replay(schedule, steps);
  return run.complete ? findings_text(schedule, run.findings) : "stops after " + std::to_string(run.steps.size());
}

TEST(OneInterleaving, ListsItsSteps) {
  EXPECT_EQ(simulate_one(launched("A", "run A; record a"), 1).steps,
            (Steps{{kEntry}, finish(kEntry), {0}, finish(0), {1}, {kExit}, finish(kExit)}));
  EXPECT_EQ(simulate_one(plain("A", "run A; record a"), 1).steps, (Steps{{0}, finish(0), {1}}));
}

TEST(OneInterleaving, DependsOnItsSeedAndReplays) {
  const Schedule schedule = plain("A>B", "run A; 1: run B");
  std::set<std::string> seen;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const Simulation run = simulate_one(schedule, seed);
    seen.insert(findings_text(schedule, run.findings));
    EXPECT_EQ(replay(schedule, run.steps).findings, run.findings);
  }
  EXPECT_THAT(seen, testing::ElementsAre("ok", "unordered A>B"));
}

TEST(Simulations, SortTheirFindingsByKind) {
  const Schedule schedule = plain("A>B Missing", "run B; run A; await g");
  const Simulation one = simulate_one(schedule, 1);
  for (const Simulation& run : {one, simulate_all(schedule), replay(schedule, one.steps)}) {
    std::string kinds;
    for (const Finding& finding : run.findings) kinds.append(to_string(finding.kind)).append(" ");
    EXPECT_EQ(kinds, "unordered deadlock missing ");
  }
}

TEST(Simulations, AreIncompleteWithTooMuchToWatch) {
  Schedule many_fences = cached(plain(repeated(200, "W#!x# "), repeated(200, "run W#;")), Scope::kDevice);
  many_fences.ops.resize(21'000, Op::fence(0, Scope::kSystem));
  for (const Schedule& schedule : {in_one_stream(3000, {.writes = {"x"}}), many_fences}) {
    EXPECT_FALSE(simulate_one(schedule, 1).complete);
    EXPECT_FALSE(simulate_all(schedule).complete);
    EXPECT_FALSE(replay(schedule, {}).complete);
  }
}

TEST(Simulations, CountThePairsOfAllBuffersTogether) {
  EXPECT_TRUE(replay(in_one_stream(2100, {.reads = {"x"}}), {}).complete);
  EXPECT_FALSE(replay(in_one_stream(2100, {.reads = {"x", "y"}}), {}).complete);
}

TEST(AllInterleavings, PastTheLimitOfStatesAreIncompleteAndProveNoDeadlockCertain) {
  Schedule schedule = plain("", "1: await g;" + repeated(50, "record a;") + "0: set g; reset g");
  EXPECT_TRUE(simulate_all(schedule).complete);
  const Simulation cut_short = simulate_all(schedule, /*max_states=*/10);
  EXPECT_FALSE(cut_short.complete);
  EXPECT_EQ(findings_text(schedule, cut_short.findings), "deadlock possible");

  // The queue blocks at once, but order is judged without it.
  schedule.queues = {{1, 0}};
  EXPECT_FALSE(simulate_all(schedule, /*max_states=*/10).complete);
}

TEST(Replay, StopsAtAStepThatIsNotAllowed) {
  EXPECT_EQ(replayed(plain("A B", "run A; run B"), {{0}, {1}}), "stops after 1");
  EXPECT_EQ(replayed(plain("A", "run A"), {{0}, finish(0), {1}}), "stops after 2");
  EXPECT_EQ(replayed(launched("", ""), {{kEntry}, finish(kEntry), {0}}), "stops after 2");
}

TEST(Replay, EndsInADeadlockOnlyIfNothingCanMove) {
  const Schedule schedule = plain("A", "run A; await g");
  EXPECT_EQ(replayed(schedule, {}), "ok");
  EXPECT_EQ(replayed(schedule, {{0}}), "ok");
  EXPECT_EQ(replayed(schedule, {{0}, finish(0)}), "deadlock possible");
}

TEST(Replay, ThatOvertakesInAQueueIsJudgedWithoutIt) {
  Schedule schedule = plain("", "await g; 1: record a; 2: set g");
  schedule.queues = {{1, 0}, {2, 0}};
  EXPECT_EQ(replayed(schedule, {}), "deadlock possible");
  schedule = plain("", "await g; 1: record a; 0: record b; 2: await h; 3: set g");
  schedule.queues = {{1, 0}, {3, 2}};
  EXPECT_EQ(replayed(schedule, {{1}}), "ok");
}

size_t allowed(const Schedule& schedule, const Steps& steps) { return allowed_run_steps(schedule, steps); }

TEST(RunSteps, OtherOpsExecuteAsSoonAsTheyCan) {
  const Schedule schedule = plain("A B E:empty", "1: await g; run B; 0: run A; run E; record a; 2: wait a; set g");
  EXPECT_EQ(allowed(schedule, {{2}, finish(2), {1}, finish(1)}), 4U);
  EXPECT_EQ(allowed(schedule, {{2}, {1}}), 1U);
  EXPECT_EQ(allowed(schedule, {{1}}), 0U);
  EXPECT_EQ(allowed(schedule, {finish(2)}), 0U);
  EXPECT_EQ(allowed(schedule, {{2}, {99}}), 1U);
}

TEST(WholeOrder, IsTheSameByBothJudges) {
  const Schedule schedule = launched("A B C", "run A; record a; run B; 1: wait a; run C");
  NodeOrder expected(3);
  for (const NodeId node : {0U, 1U, 2U, kExit}) expected.set(kEntry, node);
  for (const NodeId node : {1U, 2U, kExit}) expected.set(0, node);
  expected.set(1, kExit);
  EXPECT_EQ(simulated_order(schedule), expected);
  EXPECT_EQ(happens_before(schedule), expected);
  EXPECT_TRUE(expected.ordered(0, 2));
  EXPECT_FALSE(expected.ordered(2, 0));
}

TEST(WholeOrder, NamesAPairThatAnotherLacks) {
  for (const Edge pair : {Edge{3, 70}, Edge{kEntry, 99}, Edge{99, kExit}}) {
    NodeOrder less(100);
    less.set(0, 1);
    NodeOrder more = less;
    more.set(pair.from, pair.to);
    EXPECT_EQ(more.first_pair_not_in(less), pair);
    EXPECT_EQ(less.first_pair_not_in(more), std::nullopt);
  }
}

}  // namespace
}  // namespace fenceline

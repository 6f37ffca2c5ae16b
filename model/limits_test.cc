// At each of the checker's limits, what it says stays true, and it says what it left out.
#include <gmock/gmock.h>

#include <algorithm>

#include "model/testing.h"

namespace fenceline {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Findings, PastTheirLimitAreSaidToBeMore) {
  const Schedule three_missing = plain("A B C", "");
  EXPECT_THAT(check(three_missing, {.max_findings = 3}).doubts, IsEmpty());
  EXPECT_THAT(check(three_missing, {.max_findings = 2}).doubts, ElementsAre("there are more findings than are listed"));
  EXPECT_THAT(check_relaunch(twice(three_missing), {.max_findings = 2}).doubts,
              ElementsAre("on relaunch, there are more findings than are listed"));
}

// Each buffer has a stray writer on a stream of its own, a second writer, and then readers.
Report with_stray_writers(std::initializer_list<uint32_t> uses_by_buffer) {
  GraphBuilder builder;
  Schedule schedule;
  for (const uint32_t uses : uses_by_buffer) {
    const std::string buffer = std::to_string(builder.size());
    for (uint32_t use = 0; use < uses; ++use) {
      Node node{.id = std::to_string(builder.size())};
      (use < 2 ? node.writes : node.reads).push_back(buffer);
      schedule.ops.push_back(Op::run(use == 0 ? 1 : 0, builder.add_node(node)));
    }
  }
  schedule.graph = std::move(builder).build();
  return check(schedule, CheckOptions::verdict_only());
}

TEST(Findings, AreListedAroundTwoMillionPairsInAll) {
  const Report shared = with_stray_writers({2000, 5});
  EXPECT_EQ(shared.findings.size(), 1999U + 1);
  EXPECT_THAT(shared.doubts, ElementsAre("there are more findings than are listed"));
  EXPECT_EQ(with_stray_writers({2001, 5}).findings.size(), 1U + 4);
}

TEST(Findings, ThroughASilentNodeAreListedUpToTheSameLimit) {
  constexpr uint32_t kSide = 1500;
  Schedule schedule = in_one_stream(2 * kSide, {});
  GraphBuilder builder = GraphBuilder::with_nodes_of(schedule.graph);
  const NodeId barrier = builder.add_node({.id = "barrier", .kind = NodeKind::kEmpty});
  for (NodeId node = 0; node < kSide; ++node) {
    builder.add_edge(node, barrier);
    builder.add_edge(barrier, kSide + node);
  }
  schedule.graph = std::move(builder).build();
  schedule.ops[0].stream = schedule.ops[1].stream = 1;
  const Report report = check(schedule, CheckOptions::verdict_only());
  EXPECT_GT(report.findings.size(), kSide);
  EXPECT_LT(report.findings.size(), 2 * kSide);
  EXPECT_THAT(report.doubts, ElementsAre("there are more findings than are listed"));
}

TEST(Witnesses, PastTheirLimitGoOnlyToTheFirstFindingOfEachSort) {
  Schedule schedule = in_one_stream(400, {});
  GraphBuilder builder = GraphBuilder::with_nodes_of(schedule.graph);
  for (NodeId node = 1; node < builder.size(); ++node) builder.add_edge(node, node - 1);
  schedule.graph = std::move(builder).build();
  schedule.launch_stream = 1;
  const Report report = check(schedule);
  const auto bare = std::ranges::count_if(report.findings, [](const Finding& one) { return one.witness.empty(); });
  EXPECT_GT(bare, 0);
  EXPECT_THAT(report.notes, ElementsAre(std::to_string(bare) + " findings are given no witness or repair"));
  EXPECT_EQ(report.findings.back().owed_by, OwedBy::kExit);
  EXPECT_FALSE(report.findings.back().witness.empty());
}

TEST(Search, ADeadlockIsNotCalledCertainIfItStoppedEarly) {
  const Schedule schedule = plain("", "set g; reset g; 1: await g;" + repeated(20, "reset g; set g;"));
  const Report report = check(schedule, {.max_search_states = 10});
  EXPECT_EQ(findings_text(report), "deadlock possible");
  EXPECT_THAT(report.doubts, ElementsAre(HasSubstr("too many interleavings")));
}

TEST(Search, NoReadIsCalledStaleBecauseItStoppedEarly) {
  const std::string ops = "run W; fence system; record f; set g; 2: wait f; set g; 1: await g; run R; 3: wait f;";
  const Schedule schedule = cached(plain("W!x>R@1?x", ops + repeated(20, "set g; reset g;") + "set g"), Scope::kDevice);
  EXPECT_EQ(check(schedule).verdict, Verdict::kOk);
  EXPECT_EQ(check(schedule, {.max_search_states = 30}).verdict, Verdict::kInconclusive);
}

TEST(Search, OrderedSignalsBesideRacingOnesCostNoStates) {
  const Schedule schedule = plain("", "set g; 1: set g; 2: await g; 3: " + repeated(20, "set h; await h; reset h;"));
  EXPECT_EQ(check(schedule, {.max_search_states = 5}).verdict, Verdict::kOk);
}

TEST(Search, RacingSignalsOnOverTenThousandStreamsAreInconclusive) {
  Schedule schedule = plain("A>B", "run A; record a; set g; 1: wait a; set g; 2: await g; run B");
  for (StreamId stream = 3; stream <= 10'000; ++stream) schedule.ops.push_back(Op::fence(stream, Scope::kNone));
  EXPECT_EQ(check(schedule, CheckOptions::verdict_only()).verdict, Verdict::kInconclusive);
  EXPECT_THROW(happens_before(schedule), Undecided);
}

TEST(Visibility, IsJudgedOn128Devices) {
  const Schedule schedule = plain(repeated(128, "W#@#!x# "), repeated(128, "#: run W#;"));
  EXPECT_EQ(check(cached(schedule, Scope::kDevice)).verdict, Verdict::kOk);
}

TEST(Visibility, HasNoLimitOfDevicesWhereOrderImpliesIt) {
  EXPECT_EQ(check(plain(repeated(129, "W#@#!x# "), repeated(129, "#: run W#;"))).verdict, Verdict::kOk);
}

TEST(SilentNodes, WhereThousandsOfStreamsMeetAreInconclusive) {
  constexpr uint32_t kStreams = 5000;
  constexpr uint32_t kSilent = 100;
  Schedule schedule = in_one_stream(kStreams, {});
  GraphBuilder builder = GraphBuilder::with_nodes_of(schedule.graph);
  for (Op& op : schedule.ops) builder.add_edge(op.stream = op.target, kStreams);
  while (builder.size() < kStreams + kSilent) {
    const NodeId node = builder.add_node({.id = std::to_string(builder.size()), .kind = NodeKind::kEmpty});
    for (NodeId earlier = kStreams; earlier < node; ++earlier) builder.add_edge(earlier, node);
  }
  schedule.graph = std::move(builder).build();
  const Report report = check(schedule, CheckOptions::verdict_only());
  EXPECT_EQ(report.verdict, Verdict::kInconclusive);
  EXPECT_THAT(report.doubts, ElementsAre(HasSubstr("too many owed pairs")));
}

// Nodes like `node` take turns on two streams, and each waits for the one before it.
Schedule ping_pong(uint32_t count, const Node& node) {
  Schedule schedule{.graph = in_one_stream(count, node).graph};
  for (NodeId id = 0; id < count; ++id) {
    if (id > 0) schedule.ops.push_back(Op::wait(id % 2, id - 1));
    schedule.ops.insert(schedule.ops.end(), {Op::run(id % 2, id), Op::record(id % 2, id)});
  }
  return schedule;
}

TEST(RedundantWaits, ThoseDirectlyBetweenAnOwedPairNeedNoTrial) {
  Schedule by_edges = ping_pong(4000, {});
  GraphBuilder builder = GraphBuilder::with_nodes_of(by_edges.graph);
  for (NodeId node = 1; node < builder.size(); ++node) builder.add_edge(node - 1, node);
  by_edges.graph = std::move(builder).build();
  for (const Schedule& schedule : {by_edges, ping_pong(2000, {.writes = {"x", "y"}})}) {
    const Report report = check(schedule);
    EXPECT_THAT(report.redundant_waits, IsEmpty());
    EXPECT_THAT(report.notes, IsEmpty());
  }
}

TEST(RedundantWaits, ThoseLeftUntriedAreCounted) {
  const Report report = check_with_relaunch(ping_pong(1200, {.reads = {"x"}}));
  EXPECT_GT(report.stats.redundant_waits, 0U);
  const uint32_t untried = report.stats.waits - report.stats.redundant_waits;
  EXPECT_THAT(report.notes, ElementsAre(std::to_string(untried) + " more waits may be redundant: they were not tried"));
}

// One stream gathers the even streams, and another the odd ones. Each stream then waits for both, which gives it a
// clock that shares nothing with any other. Those fill the memory allowed, so the checker takes the streams in bands.
TEST(Clocks, ThatShareNothingAreJudgedInBands) {
  constexpr uint32_t kStreams = 4500;
  constexpr uint32_t kBusy = 9;
  constexpr uint32_t kApart = kStreams / kBusy + 1;
  Schedule schedule = plain(repeated(kBusy, "A# ") + repeated(kBusy, "B# A0>B# A#>B0 ") + "B1>B8 B7>B2", "");
  const auto add = [&](std::initializer_list<Op> ops) { schedule.ops.append_range(ops); };
  for (StreamId stream = 0; stream < kStreams; ++stream) {
    add({stream % kApart == 0 ? Op::run(stream, stream / kApart) : Op::fence(stream, Scope::kNone)});
  }
  for (StreamId stream = 0; stream < kStreams; ++stream)
    add({Op::record(stream, 2), Op::wait(kStreams + stream % 2, 2)});
  add({Op::record(kStreams, 0), Op::record(kStreams + 1, 1)});
  for (StreamId stream = 0; stream < kStreams; ++stream) add({Op::wait(stream, 0), Op::wait(stream, 1)});
  for (StreamId stream = 0; stream < kStreams; ++stream) {
    add({stream % kApart == 0 ? Op::run(stream, kBusy + stream / kApart) : Op::fence(stream, Scope::kNone)});
  }
  const Report report = check(schedule);
  EXPECT_EQ(findings_text(report), "unordered B1>B8, unordered B7>B2");
  EXPECT_THAT(report.redundant_waits, IsEmpty());
  EXPECT_EQ(happens_before(schedule), simulated_order(schedule));
}

}  // namespace
}  // namespace fenceline

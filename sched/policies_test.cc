#include "sched/policies.h"

#include <gtest/gtest.h>

#include "model/checker.h"
#include "model/notation.h"
#include "model/timing/bounds.h"
#include "sched/relay.h"

namespace fenceline {
namespace {

Schedule schedule_by(std::string_view policy, std::string_view graph, const PolicyOptions& options = {}) {
  return find_builtin_policy(policy)->scheduler(graph_of(graph), options);
}

std::string runs_of(const Schedule& schedule) {
  std::string text;
  for (const Op op : schedule.ops) {
    if (op.kind == OpKind::kRun) text.append(schedule.node_name(op.target)).append(std::to_string(op.stream));
  }
  return text;
}

TEST(Registry, StartsWithTheDefaultAndKnowsNoOtherNames) {
  EXPECT_EQ(builtin_policies().front().name, "segmented");
  EXPECT_EQ(find_builtin_policy("rocm"), nullptr);
  for (const BuiltinPolicy& policy : builtin_policies()) EXPECT_EQ(find_builtin_policy(policy.name), &policy);
}

TEST(Registry, EveryListedSettingIsRead) {
  for (const BuiltinPolicy& policy : builtin_policies()) {
    for (const std::string_view setting : policy.settings) {
      const PolicyOptions options{.settings = {{std::string(setting), "many"}}};
      EXPECT_THROW(schedule_by(policy.name, "A B C D E F G H I J K L M N O P", options), InputError)
          << policy.name << " " << setting;
    }
  }
}

TEST(Nimble, MatchesWhereTheGreedyChoiceOpensAThirdStream) {
  const std::string graph = "A B C D A>C B>C A>D";
  EXPECT_EQ(runs_of(schedule_by("nimble", graph)), "A0B1C1D0");
  EXPECT_EQ(runs_of(schedule_by("opara", graph)), "A0B1C0D2");
}

TEST(Opara, AlternatesKernelsWithCopiesAndTakesTheCheapestFirst) {
  EXPECT_EQ(runs_of(schedule_by("opara", "A=5 B=2 C=3 M:memcpy")), "B1M3C2A0");
}

TEST(Taskflow, PrunesTheWaitsOfOneStreamOnly) {
  const Report report = check(schedule_by("taskflow", "a b c d e f g a>J b>J c>J d>J e>J f>J g>J"));
  // J waits for b, d, f and g, though f implies b. The fork and the join take three each.
  EXPECT_EQ(report.stats.waits, 4 + 3 + 3);
  EXPECT_EQ(runs_of(report.schedule), "a0b1c2d3e0f1g2J0");
}

TEST(Heft, FillsAGapThatItLeftEarlier) {
  const PolicyOptions options{.streams = 2, .timing = Timing::ideal()};
  EXPECT_EQ(runs_of(schedule_by("heft", "A=5 B=9 C=8 x=4 A>B A>C", options)), "A0x1B0C1");
}

// As in "a0!x a1!x ".
std::string numbered(const std::string& before, int count, const std::string& after) {
  std::string text;
  for (int number = 0; number < count; ++number) text.append(before).append(std::to_string(number)).append(after + " ");
  return text;
}

TEST(QuadraticModels, AnswerUpToTheirLimitsAndGiveUpPastThem) {
  const auto readers = [](int count) { return numbered("r", count, "?x"); };
  const auto hourglass = [](int count) { return "E:empty " + numbered("a", count, ">E") + numbered("E>b", count, ""); };
  const auto children = [](int count) {
    return "G{" + numbered("g", count, "") + "} H{" + numbered("h", count, "") + "} G>H";
  };
  EXPECT_EQ(findings_text(check(schedule_by("adaptivecpp", readers(7'000)))), "ok");
  EXPECT_THROW(schedule_by("adaptivecpp", readers(8'000)), Undecided);
  EXPECT_EQ(findings_text(check(schedule_by("adaptivecpp", hourglass(500)))), "ok");
  EXPECT_THROW(schedule_by("adaptivecpp", hourglass(6'000)), Undecided);
  EXPECT_EQ(findings_text(check(schedule_by("sycl-graph", children(30)))), "ok");
  EXPECT_THROW(schedule_by("sycl-graph", children(2'000)), Undecided);
}

TEST(Relay, AStreamWithTimeToSpareGathersWaits) {
  const Graph graph = graph_of("A=20 B C J A>J B>J C>J");
  const std::string fork = "0: record e0; 1: wait e0; run B; record e1; 2: wait e0; run C; ";
  const Schedule direct = schedule_of(graph, fork + "record e2; 0: run A; wait e1; wait e2; run J");
  Schedule listed = direct;
  listed.ops[listed.ops.size() - 2].continues = true;
  EXPECT_EQ(ops_text(relay_waits(listed, {})), fork + "wait e1; record e2; 0: run A; wait e2; run J");
  EXPECT_EQ(relay_waits(listed, Timing::ideal()), listed);
}

TEST(LowerBound, ChargesAForkForWhatItsBranchesMustPay) {
  const auto excess_us = [](std::string_view text) {
    const Graph graph = graph_of(text);
    return lower_bound_us(graph, 4, {}) - critical_path_us(graph, {});
  };
  EXPECT_NEAR(excess_us("A>B>C A>C"), 0, kTieUs);
  // A wait; a change of stream at each join; a round trip; and five equal branches on four streams.
  EXPECT_NEAR(excess_us("F a=20 b J F>a>J F>b>J"), 0.2, kTieUs);
  EXPECT_NEAR(excess_us("F>a>J F>b>J J>c>K J>d>K K>e>L K>f>L"), 3 * 1.2, kTieUs);
  EXPECT_NEAR(excess_us("F a=20 b=20 c=20 J F>a>J F>b>J F>c>J"), 2.4, kTieUs);
  EXPECT_GT(excess_us("F a=20 b=20 c=20 d=20 e=20 J F>a>J F>b>J F>c>J F>d>J F>e>J"), 21.8 / 4);
}

}  // namespace
}  // namespace fenceline

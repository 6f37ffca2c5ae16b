// `fenceline gate`, on changes to a scheduler that are known to be good or bad.
#include "proptests/suites/jobs/command_test.h"

namespace fenceline {
namespace {

using enum Flaw;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class GateCommand : public CommandTest {
 protected:
  Ran gate(const std::string& options) const { return sh("fenceline gate --baseline base.json " + options); }

  static std::vector<std::string> regressions_in(const Ran& ran) {
    std::vector<std::string> kinds;
    for (const JsonValue regression : ran.json().at("regressions").items()) {
      kinds.emplace_back(regression.find("symptom").value_or(regression.at("kind")).string());
    }
    return kinds;
  }
  static size_t shrunk_nodes(const Ran& ran) {
    return (*ran.json().at("regressions").items().begin()).at("graph").at("nodes").size();
  }
};

TEST_F(GateCommand, ABaselineIsSmallAndStableAndItsWriterPassesIt) {
  ASSERT_THAT(gate("--update --jobs 1"), Prints(0, "2000 seeded graphs"));
  const std::string first = read("base.json");
  EXPECT_LT(first.size(), 250'000);
  ASSERT_THAT(gate("--update --jobs 5"), Exits(0));
  EXPECT_EQ(read("base.json"), first);
  EXPECT_THAT(gate(""), Prints(0, "ok: no regression on 2000 graphs"));
}

TEST_F(GateCommand, ANewFaultIsNamedAndShrunk) {
  ASSERT_THAT(gate("--update " + flawed({})), Exits(0));
  const Ran ran = gate("--json " + flawed({kNoEntryFence}));
  ASSERT_THAT(ran, Prints(1, "\"shrunk_from\": \"case "));
  EXPECT_THAT(regressions_in(ran), ElementsAre("unordered entry"));
  EXPECT_EQ(shrunk_nodes(ran), 2);
}

TEST_F(GateCommand, KnownFaultsAreToleratedAndHideNoNewOneOfTheSameKind) {
  ASSERT_THAT(gate("--update " + flawed({kEdgeToEarlierNode})), Exits(0));
  EXPECT_THAT(gate(flawed({kEdgeToEarlierNode})), Prints(0, "tolerated: "));
  const Ran ran = gate("--json " + flawed({kEdgeToEarlierNode, kSixthWait}));
  ASSERT_THAT(ran, Exits(1));
  EXPECT_THAT(regressions_in(ran), testing::Contains("unordered edge"));

  // With the old scheduler at hand, shrinking cannot slip into its fault, which needs only three nodes.
  const std::string old = flawed({kEdgeToEarlierNode}).substr(std::string("--policy").size());
  const Ran exact = gate("--json --against" + old + " " + flawed({kEdgeToEarlierNode, kSixthWait}));
  ASSERT_THAT(exact, Prints(1, "shrunk_against"));
  EXPECT_GE(shrunk_nodes(exact), 7);
}

TEST_F(GateCommand, AFixIsReportedAndMayCostAWait) {
  ASSERT_THAT(gate("--update " + flawed({kNoEntryFence})), Exits(0));
  EXPECT_THAT(gate(flawed({})), Prints(0, "fixed: "));
  EXPECT_THAT(gate(flawed({kEmptyGraph, kNoEntryFence})),
              testing::AllOf(Prints(1, "new fault: crash"), Not(Prints(1, "fixed: "))));
}

TEST_F(GateCommand, EverythingOnOneStreamRegressesThoughWaitsImprove) {
  ASSERT_THAT(gate("--update --policy segmented --kinds kernel --streams 4"), Exits(0));
  const Ran ran = gate("--policy serial --json");
  ASSERT_THAT(ran, Prints(1, "\"shrunk_against\": \"segmented\""));
  EXPECT_THAT(regressions_in(ran), ElementsAre("makespan", "streams"));
  EXPECT_EQ(shrunk_nodes(ran), 2);
  EXPECT_THAT(gate("--policy serial --tolerance makespan=400"), Exits(0));
  EXPECT_THAT(gate("--streams 1"), Prints(1, "worse makespan"));
}

TEST_F(GateCommand, ARepeatedJoinRegressesUnlessItIsWithinTheTolerance) {
  ASSERT_THAT(gate("--update --timing ideal " + flawed({})), Exits(0));
  const Ran ran = gate("--json " + flawed({kJoinsTwice}));
  ASSERT_THAT(ran, Exits(1));
  EXPECT_THAT(regressions_in(ran), ElementsAre("waits"));
  EXPECT_THAT(gate("--tolerance waits=100% " + flawed({kJoinsTwice})), Exits(0));
  EXPECT_THAT(gate("--tolerance 10 " + flawed({kJoinsTwice})), Exits(1));
  EXPECT_THAT(gate("--tolerance wait=1 " + flawed({})), Complains(2, "--tolerance"));
}

TEST_F(GateCommand, TheUsersGraphsAreCoveredWhetherOrNotTheyAreNamedAgain) {
  write("<fan> & 'co'.dot", "digraph { A -> {B C D E F} }");
  ASSERT_THAT(gate("--update --cases 0 *.dot"), Exits(0));
  EXPECT_THAT(sh("mkdir elsewhere; cd elsewhere; fenceline gate --baseline ../base.json --policy serial"),
              Prints(1, "<fan> & 'co'.dot: makespan"));
  ASSERT_THAT(gate("--policy serial --junit out.xml --markdown out.md --html out.html *.dot"), Prints(1, "(2 nodes"));
  EXPECT_THAT(read("out.xml"), HasSubstr(R"(tests="1" failures="1")"));
  EXPECT_THAT(read("out.md"), HasSubstr("### worse makespan"));
  EXPECT_THAT(read("out.html"), HasSubstr("makespan (us)"));
  for (const char* markup : {"out.xml", "out.html"}) EXPECT_THAT(read(markup), Not(HasSubstr("<fan>")));

  write("<fan> & 'co'.dot", "digraph { A -> B }");
  EXPECT_THAT(gate(""), Complains(2, "is not the graph that base.json recorded"));
  sh("rm *.dot");
  EXPECT_THAT(gate(""), Complains(2, "which is missing"));
}

TEST_F(GateCommand, ADamagedBaselineIsRefusedAndLeftAsItIs) {
  EXPECT_THAT(gate(""), Complains(2, "no such baseline"));
  ASSERT_THAT(sh("fenceline gate --baseline whole.json --update --cases 20"), Exits(0));
  for (const char* damage :
       {"head -c 900", "sed '/\"case\": 7,/d'", "sed 's/\"waits\": 0/\"waits\": -1/'",
        "sed 's/\"streams\": 4,/\"streams\": 0,/'", "sed '3i <<<<<<< HEAD'", "sed s/baseline/graph/"}) {
    sh(std::string(damage) + " whole.json >base.json");
    const std::string damaged = read("base.json");
    EXPECT_THAT(gate(""), Complains(2, "left as it is")) << damage;
    EXPECT_THAT(gate("--update"), Complains(2, "left as it is")) << damage;
    EXPECT_EQ(read("base.json"), damaged);
  }
  sh("sed 's/\"seed\": 1/\"seed\": 2/' whole.json >base.json");
  EXPECT_THAT(gate(""), Complains(2, "its seeded graphs are not those"));
  EXPECT_THAT(sh("fenceline gate --baseline whole.json --seed 3"), Complains(2, "another --seed"));
}

TEST_F(GateCommand, NeverRunsTheCommandThatABaselineNames) {
  write("spy.sh", "touch ran; exec $ROOT/examples/exec/scheduler");
  ASSERT_THAT(gate("--update --cases 50 --policy 'exec:sh spy.sh' && rm ran"), Exits(0));
  EXPECT_THAT(gate("--policy serial"), Exits(1));
  EXPECT_THAT(sh("test -e ran"), Exits(1));
}

TEST_F(GateCommand, AProgramIsHeldToThePlainGraphsOfAnotherPolicysBaseline) {
  ASSERT_THAT(gate("--update"), Exits(0));
  const std::string lenient = "--tolerance 1e9 " + flawed({kChildNotAwaited});
  EXPECT_THAT(gate(lenient).out, testing::AllOf(HasSubstr("seeded graphs are left out"), Not(HasSubstr("new fault"))));
  EXPECT_THAT(gate(lenient + " --kinds all"), Prints(1, "new fault: unordered edge"));
}

TEST_F(GateCommand, MergedShardsGiveTheSameBytes) {
  ASSERT_THAT(gate("--update --cases 100"), Exits(0));
  const std::string run = "fenceline gate --baseline base.json --policy rocm-7.2 --json ";
  const Ran whole = sh(run + "--jobs 3");
  ASSERT_THAT(whole, Exits(1));
  EXPECT_EQ(sh("for i in 0 1; do " + run + "--shard $i/2 -o $i.json; done; " + run + "--merge ?.json").out, whole.out);
}

}  // namespace
}  // namespace fenceline

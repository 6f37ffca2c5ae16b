// `fenceline fuzz` on users' programs, and split over threads and shards.
#include "proptests/suites/jobs/command_test.h"

namespace fenceline {
namespace {

using enum Flaw;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

using FuzzCommand = CommandTest;

const std::string kFuzz = "fenceline fuzz ";
const std::string kOnSim = kFuzz + "--on sim ";

TEST_F(FuzzCommand, TheExampleProgramPassesUntilItForgetsTheJoin) {
  EXPECT_THAT(sh(kFuzz + "--cases 300 --policy exec:$ROOT/examples/exec/scheduler"),
              Prints(0, "ok: no failure in 300 cases"));
  EXPECT_THAT(sh(kOnSim + "--cases 300 --kinds all --policy exec:$ROOT/examples/exec/scheduler"), Exits(0));
  EXPECT_THAT(sh(kOnSim + "--cases 300 --policy \"exec:$ROOT/examples/exec/scheduler --forget-join\""),
              Prints(1, "graph     n0 n1 (2 nodes"));
}

TEST_F(FuzzCommand, AProgramIsStartedOnceAndGetsPlainKernels) {
  write("spy.sh", "echo started >>starts; tee -a requests | $ROOT/examples/exec/scheduler");
  ASSERT_THAT(sh(kOnSim + "--cases 200 --jobs 1 --policy 'exec:sh spy.sh'"), Exits(0));
  EXPECT_EQ(read("starts"), "started\n");
  EXPECT_THAT(sh("wc -l <requests; grep -c kind requests"), Prints(1, "225\n0\n"));
  EXPECT_THAT(sh("sed -n 2p requests").out,
              testing::MatchesRegex(
                  R"(\{"nodes": \[\{"id": "n0", "cost_us": [0-9.]+\}\], "edges": \[\], "streams": [0-9]+\}.)"));
}

TEST_F(FuzzCommand, ACrashAHangAndNonsenseAreFindingsAndTheRunGoesOn) {
  const Ran ran = sh(kOnSim + "--cases 150 --max-nodes 60 --timeout 1s --json " +
                     flawed({kEmptyGraph, kExponentialTime, kOneStream, kNoEntryFence}));
  ASSERT_THAT(ran, Exits(1));
  EXPECT_EQ(ran.json().at("cases").uint32(), 150);
  EXPECT_THAT(causes_in(ran.json()), UnorderedElementsAre("crash", "timeout", "rejected", "unordered entry"));
  EXPECT_THAT(ran.out, HasSubstr("no first node"));
  EXPECT_THAT(ran.out, HasSubstr("the line was: nonsense"));
}

TEST_F(FuzzCommand, EachWayToAnswerWronglyIsCaught) {
  write("g.dot", "digraph { A -> B }");
  const auto findings_for = [&](const std::string& answer) {
    write("answer", answer + "\n");
    return findings_in(
        sh("fenceline check g.dot --json --policy 'exec:while read -r line; do cat answer; done'").json());
  };
  const std::string right = R"({"ops": [{"stream": 0, "run": "A"}, {"stream": 0, "run": "B"}]})";
  EXPECT_THAT(findings_for(right), ElementsAre());
  for (const std::string& wrong : {std::string(), std::string("[]"), std::string("{}"), right + "\n" + right,
                                   std::string(R"({"ops": [{"stream": 0, "run": "Z"}]})"), std::string("\xff\xfe")}) {
    EXPECT_THAT(findings_for(wrong), ElementsAre("rejected")) << wrong;
  }
  // The launch stream is 0 if the answer names none, and the answer cannot bring a graph of its own.
  EXPECT_THAT(findings_for(R"({"edges": [], "ops": [{"stream": 0, "run": "A"}, {"stream": 1, "run": "B"}]})"),
              ElementsAre("unordered A>B", "unordered B>@exit"));
  EXPECT_THAT(sh("fenceline schedule g.dot --policy 'exec:exit 4'"), Complains(1, "exited with status 4"));
  EXPECT_THAT(sh(kOnSim + "--policy exec:./absent"), Complains(2, "cannot run the policy"));
}

TEST_F(FuzzCommand, ThePrintedCommandsReplayTheFailure) {
  ASSERT_THAT(sh(kOnSim + flawed({kNinthStream}) + " --seed 9 --cases 300 -o report"), Exits(1));
  EXPECT_THAT(sh("eval \"$(sed -n 's/^  replay //p' report)\""), Prints(1, "1 failure in 1 of 1 case"));
  EXPECT_THAT(sh("eval \"$(sed -n 's/^  or just //p' report)\""), Prints(1, "@exit"));
}

TEST_F(FuzzCommand, KeepsEachFailureAsFiles) {
  ASSERT_THAT(sh(kOnSim + "--cases 100 --out kept/here " + flawed({kNoEntryFence})), Exits(1));
  EXPECT_THAT(sh("cd kept/here/* && ls"), Prints(0, "graph.json\nreport.txt\nrepro.cpp\nschedule.json\n"));
  EXPECT_THAT(sh("fenceline check kept/here/*/schedule.json"), Prints(1, "@entry"));
  EXPECT_THAT(sh("fenceline check kept/here/*/graph.json " + flawed({kNoEntryFence})), Prints(1, "@entry"));
}

TEST_F(FuzzCommand, ExhaustiveRunsFindWhatOnlyANodeOrderShows) {
  const std::string exhaustive = kOnSim + "--exhaustive 3 " + flawed({kEdgeToEarlierNode});
  EXPECT_THAT(sh(exhaustive + " --parents-first"), Prints(0, "in 12 cases"));
  EXPECT_THAT(sh(exhaustive), Prints(1, "of 30 cases"));
}

TEST_F(FuzzCommand, SaysThatASerialPolicyProvesLittle) {
  EXPECT_THAT(sh(kOnSim + "--policy serial"), Prints(0, "proved little: the policy put everything on one stream"));
  EXPECT_THAT(sh(kOnSim + "--policy serial --json"), Prints(0, "\"proved_little\": true"));
  EXPECT_THAT(sh(kOnSim + "--json"), Prints(0, "\"proved_little\": false"));
}

TEST_F(FuzzCommand, JobsAndMergedShardsGiveTheSameBytes) {
  const std::string run = kOnSim + "--policy rocm-6.3 --cases 500 --seed 4 --json ";
  const Ran whole = sh(run + "--jobs 1");
  ASSERT_THAT(whole, Exits(1));
  EXPECT_EQ(sh(run + "--jobs 7").out, whole.out);
  sh("for i in 1 2 3; do " + run + "--shard $i/3 -o $i.json; done");
  const Ran merged = sh(run + "--merge 2.json 3.json 1.json");
  EXPECT_THAT(merged, Exits(1));
  EXPECT_EQ(merged.out, whole.out);

  EXPECT_THAT(sh(run + "--merge 1.json 3.json"), Complains(2, "shard 2/3 is missing"));
  EXPECT_THAT(sh(run + "--merge 1.json 1.json 2.json 3.json"), Complains(2, "is also in"));
  EXPECT_THAT(sh(run + "--kinds kernel --merge ?.json"), Complains(2, "of another run"));
}

TEST_F(FuzzCommand, ATimeLimitEndsAnEndlessRun) {
  const Ran ran = sh(kOnSim + "--time 500ms --json");
  ASSERT_THAT(ran, Prints(0, "the time ran out"));
  EXPECT_GT(ran.json().at("cases").uint64(), 0);
}

TEST_F(FuzzCommand, AnInterruptKeepsWhatWasFound) {
  const auto interrupted = [&](const std::string& options) {
    write("spy.sh", "tee requests | $ROOT/examples/exec/scheduler " + options);
    return sh(": >requests; " + kOnSim + "--policy 'exec:sh spy.sh' --jobs 1 --time 1h --json --out kept &\n" +
              "until (($(wc -l <requests) > 100)); do sleep 0.05; done; kill -INT $!; wait $!");
  };
  EXPECT_THAT(interrupted(""), Prints(3, "\"verdict\": \"inconclusive\""));
  const Ran faulty = interrupted("--forget-join");
  ASSERT_THAT(faulty, Prints(1, "\"interrupted\": true"));
  EXPECT_THAT(causes_in(faulty.json()), ElementsAre("unordered exit"));
  EXPECT_THAT(sh("fenceline check kept/*/schedule.json"), Exits(1));
}

TEST_F(FuzzCommand, ADifferentialRunReportsOnlyMismatches) {
  EXPECT_THAT(sh(kFuzz + "--policy rocm-6.3 --against rocm-6.3 --cases 300"), Exits(0));
  const Ran ran = sh(kFuzz + "--policy segmented --against serial --kinds kernel --cases 300 --json");
  ASSERT_THAT(ran, Exits(1));
  const JsonValue failure = *ran.json().at("failures").items().begin();
  EXPECT_THAT(findings_in(failure), ElementsAre("mismatch"));
  EXPECT_EQ(failure.at("graph").at("nodes").size(), 2);
}

}  // namespace
}  // namespace fenceline

// The commands that take a file, and what every command shares.
#include "proptests/suites/jobs/command_test.h"

namespace fenceline {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class FileCommands : public CommandTest {
 protected:
  FileCommands() {
    write("diamond.dot", "digraph { A -> B -> D; A -> C -> D; A -> D; B [cost_us=10]; C [cost_us=10] }");
    write("race.json", R"({"nodes": [{"id": "A"}, {"id": "B"}], "edges": [["A", "B"]],
                           "ops": [{"stream": 0, "run": "A"}, {"stream": 1, "run": "B"}]})");
  }
};

TEST_F(FileCommands, AScheduleThatIsPrintedPassesItsCheck) {
  const Ran ran = sh("fenceline schedule diamond.dot --policy segmented | fenceline check - --json --timing ideal");
  ASSERT_THAT(ran, Exits(0));
  EXPECT_EQ(ran.json().at("verdict").string(), "ok");
  const JsonValue stats = ran.json().at("stats");
  EXPECT_EQ(stats.at("nodes").uint32(), 4);
  EXPECT_EQ(stats.at("edges").uint32(), 5);
  EXPECT_EQ(stats.at("streams").uint32(), 2);
  EXPECT_EQ(stats.at("waits").uint32(), 2);
  EXPECT_EQ(stats.at("redundant_waits").uint32(), 0);
  EXPECT_EQ(stats.at("makespan_us").number(), 12);
  EXPECT_THAT(sh("fenceline check diamond.dot --streams 1 --timing ideal --json"), Prints(0, "\"makespan_us\": 22"));
}

TEST_F(FileCommands, ARaceIsAFaultAndAPolicyReplacesTheFilesOps) {
  const Ran ran = sh("fenceline check race.json --json");
  ASSERT_THAT(ran, Exits(1));
  EXPECT_THAT(findings_in(ran.json()), ElementsAre("unordered A>B"));
  EXPECT_THAT(sh("fenceline check race.json -o report.txt"), Exits(1));
  EXPECT_THAT(read("report.txt"), HasSubstr("unordered"));
  EXPECT_THAT(sh("fenceline check race.json --policy serial"), Exits(0));
}

TEST_F(FileCommands, PrunesExactlyOrToADepth) {
  write("far.dot", "digraph { A -> B -> C -> D -> E; A -> E }");
  const auto edges_after = [&](const std::string& arguments) {
    return sh("fenceline prune " + arguments).json().at("edges").size();
  };
  EXPECT_EQ(edges_after("diamond.dot"), 4);
  EXPECT_EQ(edges_after("far.dot --json"), 4);
  EXPECT_EQ(edges_after("far.dot --depth 1"), 5);
  EXPECT_EQ(edges_after("far.dot --depth 10"), 4);
}

TEST_F(FileCommands, BadInputIsNamedAndLeavesTheOutputAlone) {
  write("kept.json", "precious");
  write("cycle.dot", "digraph { A -> B -> C -> A }");
  write("unknown.json", R"({"nodes": [{"id": "A"}], "edges": [["A", "Z"]]})");
  write("twice.json", R"({"nodes": [{"id": "A"}, {"id": "A"}], "edges": []})");
  write("negative.json", R"({"nodes": [{"id": "A", "cost_us": -1}], "edges": []})");
  write("cut.json", "{\"nodes\": [\n{\"id\": ");
  EXPECT_THAT(sh("fenceline prune cycle.dot -o kept.json"), Complains(2, "A -> B -> C -> A"));
  EXPECT_THAT(sh("fenceline schedule unknown.json -o kept.json"), Complains(2, "unknown.json:1:"));
  EXPECT_THAT(sh("fenceline check twice.json"), Complains(2, "twice.json:1:"));
  EXPECT_THAT(sh("fenceline check negative.json"), Complains(2, "cost_us"));
  EXPECT_THAT(sh("fenceline check cut.json"), Complains(2, "cut.json:2:"));
  EXPECT_THAT(sh("fenceline check absent.json"), Complains(2, "absent.json"));
  EXPECT_EQ(read("kept.json"), "precious");
}

TEST_F(FileCommands, BadUsageExitsWithTwo) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "Examples"},
      {"chek x", "did you mean check?"},
      {"check", "FILE is required"},
      {"check diamond.dot --policy segmentd", "did you mean segmented?"},
      {"check diamond.dot --streams 0", "--streams"},
      {"check diamond.dot --on moon", "--on"},
      {"check diamond.dot --timing absent.json", "absent.json"},
      {"check diamond.dot --set QUEUES", "NAME=VALUE"},
      {"convert diamond.dot --to png", "--to"},
      {"fuzz --kinds kernal", "unknown kind"},
      {"fuzz --cases 0", "--cases"},
      {"fuzz --cases -5", "--cases"},
      {"fuzz --time soon", "--time"},
      {"fuzz --shard 3/2", "--shard"},
      {"fuzz --exhaustive 3 --kinds host", "plain kernels"},
      {"fuzz -o absent/result.txt", "no folder absent"},
      {"runtimes fetch 1.0", "unknown runtime"},
  };
  for (const auto& [arguments, message] : cases)
    EXPECT_THAT(sh(std::string("fenceline ") + arguments), Complains(2, message));
}

TEST_F(FileCommands, EveryCommandHasHelpWithExamples) {
  EXPECT_THAT(sh("fenceline --version"), Prints(0, "fenceline 0.1.0\n"));
  for (const std::string name :
       {"schedule", "check", "prune", "convert", "view", "fuzz", "compare", "gate", "policies", "runtimes"}) {
    EXPECT_THAT(sh("fenceline --help"), Prints(0, "\n  " + name + " "));
    EXPECT_THAT(sh("fenceline " + name + " --help"), Prints(0, "Examples:\n  fenceline " + name));
  }
}

TEST_F(FileCommands, UnderBazelRunPathsAreThoseOfTheUsersDirectory) {
  EXPECT_THAT(sh("mkdir -p fenceline.runfiles/main other; export BUILD_WORKING_DIRECTORY=$PWD\n"
                 "cd fenceline.runfiles/main && fenceline check diamond.dot"),
              Exits(0));
  EXPECT_THAT(sh("export BUILD_WORKING_DIRECTORY=$PWD; cd other && fenceline check ../diamond.dot"), Exits(0));
}

TEST_F(FileCommands, SettingsReachThePolicy) {
  const std::string check = "fenceline check diamond.dot --json --policy rocm-6.3";
  EXPECT_THAT(sh(check), Prints(0, "\"streams\": 2"));
  EXPECT_THAT(sh(check + " --set DEBUG_HIP_FORCE_GRAPH_QUEUES=1"), Prints(0, "\"streams\": 1"));
  EXPECT_THAT(sh(check + " --set DEBUG_HIP_FORCE_GRAPH_QUEUE=1").err, HasSubstr("no policy here reads"));
}

TEST_F(FileCommands, ConvertsToEachForm) {
  EXPECT_THAT(sh("fenceline convert diamond.dot --to json | fenceline convert - --to dot | fenceline prune -"),
              Prints(0, "fenceline-graph/1"));
  EXPECT_THAT(sh("fenceline convert race.json --to json"), Prints(0, "fenceline-schedule/1"));
  EXPECT_THAT(sh("fenceline convert diamond.dot --policy serial --to json"), Prints(0, "fenceline-schedule/1"));
  EXPECT_THAT(sh("fenceline convert diamond.dot --to perfetto"), Prints(0, "traceEvents"));
  EXPECT_THAT(sh("fenceline convert race.json --to promela"), Prints(0, "proctype"));
  EXPECT_THAT(sh("fenceline convert race.json --to hip"), Prints(0, "hipStreamCreate"));
  EXPECT_THAT(sh("fenceline convert diamond.dot --to hip"), Prints(0, "hipGraphLaunch"));
  EXPECT_THAT(sh("fenceline view race.json -o page.html"), Exits(0));
  EXPECT_THAT(read("page.html"), HasSubstr("unordered"));
}

TEST_F(FileCommands, ComparesPoliciesInEachForm) {
  const std::string compare = "fenceline compare --policy serial diamond.dot --policy segmented --timing ideal";
  const Ran ran = sh(compare + " --json --html plots.html");
  ASSERT_THAT(ran, Exits(0));
  std::vector<double> ratios;
  for (const JsonValue row : ran.json().at("rows").items())
    ratios.push_back(row.at("makespan_us").number() / row.at("lower_bound_us").number());
  EXPECT_THAT(ratios, ElementsAre(22.0 / 12, 1));
  EXPECT_THAT(read("plots.html"), HasSubstr("lower bound"));
  EXPECT_THAT(sh(compare + " --csv"), Prints(0, "\ndiamond.dot,serial,ok,22,12,"));
  EXPECT_THAT(sh(compare).out, testing::ContainsRegex("segmented +ok +12.0 +12.0 +1.000 +2 +0 +2 "));
  write("=two,\"roots\".dot", "digraph { A; B }");
  EXPECT_THAT(sh("fenceline compare =two* --policy rocm-7.2 --csv"),
              Prints(1, "\"'=two,\"\"roots\"\".dot\",rocm-7.2,fault,"));
}

TEST_F(FileCommands, ListsPoliciesAndRuntimes) {
  for (const char* name : {"segmented", "lean", "rocm-7.2", "hip", "exec:COMMAND"}) {
    EXPECT_THAT("\n" + sh("fenceline policies").out, HasSubstr(std::string("\n") + name + " "));
  }
  EXPECT_GT(sh("fenceline policies --json").json().at("policies").size(), 15);
  EXPECT_TRUE(has_runtime("6.3.3"));
  EXPECT_THAT(sh("fenceline runtimes fetch 6.3.3"), Prints(0, "libamdhip64"));
}

}  // namespace
}  // namespace fenceline

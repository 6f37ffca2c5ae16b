// The commands on real HIP runtimes, on the virtual GPU.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "formats/exporters/hip_program.h"
#include "formats/exporters/hip_program_text.h"
#include "model/checker.h"
#include "model/notation.h"
#include "proptests/suites/hip/each_runtime.h"
#include "proptests/suites/jobs/command_test.h"

namespace fenceline {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;

using RuntimeCommands = CommandTest;

TEST_F(RuntimeCommands, TheDefaultRunPassesWithEveryKindOfNode) {
  const Ran ran = sh("fenceline fuzz --json");
  ASSERT_THAT(ran, Exits(0));
  EXPECT_THAT(ran.err, HasSubstr("1000 of 2000 cases"));
  EXPECT_EQ(ran.json().at("cases").uint32(), 2000);
  const JsonValue coverage = ran.json().at("coverage");
  for (const char* count : {"cross_stream_edges", "waits", "packets"}) EXPECT_GT(coverage.at(count).uint64(), 10'000);
  for (const auto [kind, cases] : coverage.at("kinds").members()) EXPECT_GT(cases.uint64(), 50) << kind;
}

TEST_F(RuntimeCommands, WhichWorkerServedACaseDoesNotShowInTheResult) {
  for (const std::string run : {"fenceline fuzz --json", "fenceline fuzz --json --policy hip --kinds kernel",
                                "fenceline fuzz --json --policy hip --kinds kernel,alloc,free --cases 300"}) {
    EXPECT_EQ(sh(run + " --jobs 1").out, sh(run + " --jobs 3").out);
  }
}

TEST_F(RuntimeCommands, FindsTheLostEdgeOfThePinnedRuntime) {
  const Ran ran = sh("fenceline fuzz --policy hip --kinds kernel | tee report; exit ${PIPESTATUS[0]}");
  ASSERT_THAT(ran, Prints(1, "Failure 1 of 1: unordered edge"));
  EXPECT_THAT(ran.out, ContainsRegex(R"(\([67] nodes, )"));
  EXPECT_THAT(ran.out, ContainsRegex("n[0-6] -> n[0-6]"));
  EXPECT_THAT(ran.out, ContainsRegex("witness[^~]* start n[0-6]"));
  EXPECT_THAT(sh("eval \"$(sed -n 's/^  replay //p' report)\""), Prints(1, "unordered edge"));
}

TEST_F(RuntimeCommands, FindsItsChildGraphFaultsAsSeparateFailures) {
  const Ran ran = sh("fenceline fuzz --policy hip --json --cases 600");
  ASSERT_THAT(ran, Exits(1));
  const std::vector<std::string> causes = causes_in(ran.json());
  EXPECT_THAT(causes, Contains(testing::MatchesRegex("unordered edge[a-z, ]*")));
  EXPECT_THAT(causes, Contains(ContainsRegex(R"(unordered edge.*\(needs child\))")));
  EXPECT_THAT(causes, Contains(ContainsRegex(R"(unordered exit.*\(needs child\))")));
}

TEST_F(RuntimeCommands, CheckGivesTheRecordedPairs) {
  std::ifstream lines("sched/testdata/rocm-recorded.jsonl");
  int checked = 0;
  for (std::string line; std::getline(lines, line);) {
    const JsonDocument recorded(Source("recorded", line));
    if (recorded.root().at("release").string() != "6.3.3") continue;
    std::string dot = "digraph {";
    for (uint32_t node = 0; node < recorded.root().at("nodes").uint32(); ++node) dot += fmt::format(" n{};", node);
    for (const JsonValue edge : recorded.root().at("edges").items()) {
      dot += fmt::format(" {} -> {};", edge.two_strings()[0], edge.two_strings()[1]);
    }
    std::set<std::string> expected;
    for (const JsonValue pair : recorded.root().at("unordered").items()) {
      expected.insert(fmt::format("unordered {}>{}", pair.two_strings()[0], pair.two_strings()[1]));
    }
    write("graph.dot", dot + "}");
    const Ran ran = sh("fenceline check graph.dot --policy hip --json");
    ASSERT_THAT(ran, Exits(expected.empty() ? 0 : 1)) << line;
    EXPECT_EQ(findings_in(ran.json()), expected) << line;
    ++checked;
  }
  EXPECT_EQ(checked, 56);
}

TEST_F(RuntimeCommands, TheModelGraphsPassThroughTheRuntime) {
  const Ran ran =
      sh("for graph in $ROOT/examples/graphs/*.dot; do\n"
         "  fenceline check $graph --policy segmented --on virtual --json >out || exit\n"
         "  grep -c '\"packets\": [1-9]' out\n"
         "done");
  EXPECT_THAT(ran, Prints(0, "1\n1\n1\n1\n1\n1\n1\n1\n"));
}

TEST_F(RuntimeCommands, ADifferentialRunTellsTheRightModelFromAWrongOne) {
  const std::string against = "fenceline fuzz --against hip --kinds kernel --cases 300 --policy ";
  EXPECT_THAT(sh(against + "rocm-6.3"), Exits(0));
  EXPECT_THAT(sh(against + "rocm-6.1"), Prints(1, "mismatch"));
}

TEST_F(RuntimeCommands, TheExampleTestsARuntimeByItsPath) {
  const std::string example = "$ROOT/examples/runtime/test_my_runtime.sh ";
  const std::string path = "\"$(fenceline runtimes | awk '$1 == \"6.3.3\" { print $3 }')\"";
  ASSERT_THAT(sh(example + path + " kept --kinds kernel --cases 400"), Prints(1, "unordered edge"));
  EXPECT_THAT(sh("cat kept/*/repro.cpp"), Prints(0, "hipGraphLaunch"));
  EXPECT_THAT(sh(example + "/absent/libamdhip64.so kept"), Complains(3, "no runtime at /absent"));
}

TEST_F(RuntimeCommands, TheProgramsThatAreKeptCompileAndRunOnTheVirtualGpu) {
  sh("mkdir hip; cp $ROOT/proptests/suites/jobs/hip_headers.h hip/hip_runtime_api.h; : >hip/hiprtc.h");
  // One hands the runtime a graph, and the other streams and events.
  for (const std::string policy : {"hip", "rocm-6.3"}) {
    ASSERT_THAT(sh("fenceline fuzz --on sim --kinds kernel --cases 300 --out " + policy + " --policy " + policy),
                Exits(1));
    ASSERT_THAT(sh("$COMPILER -I. -I$ROOT " + policy + "/seed*/repro.cpp -o repro -lamdhip64 -lhiprtc"), Exits(0));
    EXPECT_THAT(sh("ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 "
                   "LD_PRELOAD=$ROOT/hip_backend/virtual_gpu/libhsa-runtime64.so ./repro 2>&1"),
                Prints(3, "every HIP call succeeded"));
  }
}

// Between them, these two call every helper that a program can have.
class ProgramsOfEveryKind : public CommandTest {
 protected:
  ProgramsOfEveryKind() {
    const Graph graph =
        graph_of("K>S:memset>C:memcpy>H:host>E:empty>R:event_record>W:event_wait>G{g}>D:disabled>M:alloc!x>F:free!x");
    write("graph.cpp", to_hip(graph, {.launches = 2}));
    write("schedule.cpp", to_hip(schedule_of(graph_of("K A S:memset C:memcpy H:host"),
                                             "run K; any A; record a; set s; 1: wait a; await s; reset s; "
                                             "run S; run C; run H; fence system; sync")));
  }

  Ran compile(const std::string& flags) const {
    return sh("$COMPILER -fsyntax-only -Wall -Wextra -Werror graph.cpp schedule.cpp " + flags);
  }
};

TEST_F(ProgramsOfEveryKind, HaveEveryHelper) {
  for (const hip_program::Helper& helper : hip_program::kHelpers) {
    EXPECT_THAT(read("graph.cpp") + read("schedule.cpp"), HasSubstr(helper.text));
  }
}

TEST_F(ProgramsOfEveryKind, CompileAgainstCuda) {
  const std::string headers = "${CUDA_PATH:-/usr/local/cuda}/include";
  if (sh("test -e " + headers + "/nvrtc.h").status != 0) GTEST_SKIP() << "SKIPPED: needs CUDA's headers at CUDA_PATH";
  EXPECT_THAT(compile("-D__NVCC__ -isystem " + headers), Exits(0));
}

class ProgramsOnARelease : public ProgramsOfEveryKind, public testing::WithParamInterface<RuntimeInfo> {};

TEST_P(ProgramsOnARelease, CompileAgainstItsHeaders) {
  const auto& [version, source, runtime] = GetParam();
  if (!runtime) GTEST_SKIP() << "SKIPPED: run `fenceline runtimes fetch " << version << "` first";
  if (!runtime->headers) GTEST_SKIP() << "SKIPPED: " << version << " comes without headers";
  for (const char* standard : {"", " -std=c++17", " -std=c++23"}) {
    EXPECT_THAT(compile("-idirafter " + runtime->headers->string() + standard), Exits(0));
  }
}

FOR_EACH_RUNTIME(ProgramsOnARelease);

class StandIn : public EachRuntime {};

TEST_P(StandIn, TheCodeForARealGpuStartsAndStampsARun) {
  const auto backend = make_hip_backend({.runtime = release(), .device = HipDevice::kStandIn});
  Report report = check(schedule_of(graph_of("A>B"), "run A; record a; 1: wait a; run B; record b; 0: wait b"));
  report = confirmed(*backend, std::move(report));
  EXPECT_EQ(report.verdict, Verdict::kOk) << testing::PrintToString(report.notes);
}

FOR_EACH_RUNTIME(StandIn);

const std::string kUpgrade = "$ROOT/examples/gate/rocm_upgrade.sh ";

TEST_F(RuntimeCommands, ThePinnedRuntimePassesItsOwnGate) {
  EXPECT_THAT(sh(kUpgrade + "6.3.3 6.3.3"), Prints(0, "tolerated: "));
}

TEST_F(RuntimeCommands, TheOldestRuntimePassesItsOwnGate) {
  if (!has_runtime("6.1.0")) GTEST_SKIP() << "needs `fenceline runtimes fetch 6.1.0`";
  EXPECT_THAT(sh(kUpgrade + "6.1.0 6.1.0 --cases 200"), Prints(0, "tolerated: "));
}

TEST_F(RuntimeCommands, TheGateWouldHaveStoppedTheLossOfTheEntryFence) {
  if (!has_runtime("6.4.3") || !has_runtime("7.2.4"))
    GTEST_SKIP() << "needs `fenceline runtimes fetch` of 6.4.3 and 7.2.4";
  const Ran ran = sh(kUpgrade + "6.4.3 7.2.4 --cases 200");
  ASSERT_THAT(ran, Prints(1, "new fault: unordered entry"));
  EXPECT_THAT(ran.out,
              ContainsRegex("against hip \\(ROCm 6.4.3\\), to:\n  graph +n[0-9]+ n[0-9]+ \\(2 nodes, 0 edges"));
  EXPECT_THAT(sh(kUpgrade + "6.4.3 6.4.3 --cases 200"), Exits(0));
  EXPECT_THAT(sh(kUpgrade + "7.2.4 7.2.4 --cases 200"), Exits(0));
}

TEST_F(RuntimeCommands, TheMissingEntryFenceDoesNotHideTheJoinOfFourteenNodes) {
  if (!has_runtime("7.2.4")) GTEST_SKIP() << "needs `fenceline runtimes fetch 7.2.4`";
  const Ran ran = sh("fenceline fuzz --policy hip --runtime 7.2.4 --kinds kernel");
  EXPECT_THAT(ran, Prints(1, "unordered entry, in "));
  EXPECT_THAT(ran.out, ContainsRegex("unordered exit, in [0-9]+ cases\n  graph [^\n]*\\(14 nodes"));
}

}  // namespace
}  // namespace fenceline

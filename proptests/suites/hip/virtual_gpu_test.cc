// Real runtimes on the virtual GPU: what their packets show, and what happens when a runtime misbehaves.
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cstdlib>

#include "base/process.h"
#include "model/notation.h"
#include "proptests/generators.h"
#include "proptests/judge.h"
#include "proptests/rapidcheck.h"
#include "proptests/suites/hip/each_runtime.h"
#include "sched/prune.h"
#include "sched/segmented.h"

namespace fenceline {
namespace {

using testing::HasSubstr;

constexpr std::string_view kLostEdge = "a b c d e R R>b R>e R>d R>a R>c";

Report judged(Policy& policy, std::string_view graph, const PolicyOptions& options = {}) {
  return judge(policy, {graph_of(graph), options.streams}, options, {}, {});
}

Report confirmed(Backend& backend, const Schedule& schedule) { return fenceline::confirmed(backend, check(schedule)); }

class Runtime : public EachRuntime {};

// The backend holds the packets' whole relation against the simulator's, so a faulty schedule tests it as well.
TEST_P(Runtime, PacketsOrderWhatTheSimulatorOrders) {
  const auto backend = make_hip_backend(options());
  EXPECT_TRUE(rc::check([&] {
    const Schedule schedule =
        *gen::schedule({.max_nodes = 16, .max_streams = 6, .features = {.signals = false, .resets = false}});
    const Report report = confirmed(*backend, schedule);
    RC_ASSERT(findings_text(report) == findings_text(check(schedule)));
    RC_ASSERT(report.verdict != Verdict::kInconclusive);
  }));
}

TEST_P(Runtime, APrunedAndScheduledGraphKeepsEveryEdgeOfTheUnprunedOne) {
  const auto backend = make_hip_backend(options());
  EXPECT_TRUE(rc::check([&] {
    const Graph graph = *gen::graph({.max_nodes = 60});
    Schedule schedule = schedule_segmented(prune(graph));
    schedule.graph = graph;
    const Report report = confirmed(*backend, schedule);
    RC_ASSERT(report.verdict == Verdict::kOk);
    RC_ASSERT(report.stats.packets >= graph.size());
  }));
}

TEST_P(Runtime, EveryKindOfNodeIsRecognisedInANativeGraph) {
  const Report report = judged(*make_hip_policy(options()),
                               "K>S:memset>C:memcpy>U:memcpy=20>H:host>E:empty>R:event_record>W:event_wait>G{g}>L");
  EXPECT_EQ(findings_text(report), "ok");
  std::string runs;
  for (const Op& op : report.schedule.ops) runs += op.kind == OpKind::kRun ? report.schedule.node_name(op.target) : "";
  EXPECT_EQ(runs, "KSCUHRWgL");
}

TEST_P(Runtime, ManyAllocationsDoNotOverlap) {
  std::string graph = "K";
  for (int node = 0; node < 300; ++node) graph += ">m" + std::to_string(node) + ":alloc";
  EXPECT_EQ(findings_text(judged(*make_hip_policy(options()), graph)), "ok");
}

TEST_P(Runtime, AGraphOnTwoDevicesIsNeverOkByAccident) {
  const auto policy = make_hip_policy(options());
  const Report report = judged(*policy, "A>B@1");
  EXPECT_EQ(report.verdict, release() < "7" ? Verdict::kInconclusive : Verdict::kFault);
  EXPECT_EQ(findings_text(judged(*policy, "A@1>B@1")), "ok");
}

TEST_P(Runtime, FenceScopesAreReadFromPacketHeaders) {
  EXPECT_EQ(findings_text(judged(*make_hip_policy(options()), "P!x>H:host?x")), release() < "7" ? "ok" : "stale P>H");
}

TEST_P(Runtime, AHostWaitUnderAHoldReturnsAndOrders) {
  const Schedule schedule = schedule_of(graph_of("A>B"), "record in; 1: wait in; run A; sync; 0: run B");
  EXPECT_EQ(confirmed(*make_hip_backend(options()), schedule).verdict, Verdict::kOk);
}

TEST_P(Runtime, OurDeclarationsAgreeWithItsHeaders) {
  const auto& headers = GetParam().runtime->headers;
  if (!headers) GTEST_SKIP() << "SKIPPED: " << release() << " comes without headers";
  const std::string program = testing::TempDir() + "/headers_check";
  EXPECT_NO_THROW({
    output_of({{getenv("COMPILER"), "-std=c++23", "-I.", "-D__HIP_PLATFORM_AMD__", "-idirafter", *headers, "-O1",
                "hip_backend/api/headers_check.cc", "-o", program}});
    output_of({{program}});
  });
}

TEST_P(Runtime, OtherArchitecturesOrderWhatTheSimulatorOrders) {
  for (const char* architecture : {"gfx942", "gfx1100"}) {
    const HipOptions chosen = {.runtime = release(), .architecture = architecture};
    const auto backend = make_hip_backend(chosen);
    for (uint32_t nodes = 2; nodes <= 40; ++nodes) {
      const Report report = confirmed(*backend, schedule_segmented(family_graph(Family::kLayered, nodes)));
      EXPECT_EQ(report.verdict, Verdict::kOk) << architecture << ", " << nodes << " nodes";
    }
    const Schedule racy = schedule_of(graph_of("A>B"), "record s; run A; 1: wait s; run B; record b; 0: wait b");
    EXPECT_EQ(findings_text(confirmed(*backend, racy)), "unordered A>B") << architecture;
    EXPECT_EQ(findings_text(judged(*make_hip_policy(chosen), "K>S:memset>C:memcpy>U:memcpy=20>H:host>L")), "ok");
  }
}

FOR_EACH_RUNTIME(Runtime);

// With no barrier-value packet, an event record keeps all its waits.
TEST(VirtualGpu, TheArchitectureDecidesWhichFaultsARuntimeHas) {
  constexpr std::string_view kGraph = "r:event_record a b c a>r b>r c>r";
  EXPECT_EQ(judged(*make_hip_policy(), kGraph).verdict, Verdict::kFault);
  EXPECT_EQ(judged(*make_hip_policy({.architecture = "gfx942"}), kGraph).verdict, Verdict::kFault);
  EXPECT_EQ(judged(*make_hip_policy({.architecture = "gfx1100"}), kGraph).verdict, Verdict::kOk);
  EXPECT_THROW(make_hip_policy({.architecture = "gfx1"}), InputError);
}

TEST(VirtualGpu, TheUsersEnvironmentCannotHideAFault) {
  setenv("GPU_MAX_HW_QUEUES", "1", /*overwrite=*/1);
  const auto policy = make_hip_policy();
  EXPECT_EQ(findings_text(judged(*policy, kLostEdge)), "unordered R>c");
  EXPECT_EQ(findings_text(judged(*policy, kLostEdge, {.settings = {{"GPU_MAX_HW_QUEUES", "1"}}})), "ok");
  unsetenv("GPU_MAX_HW_QUEUES");
}

TEST(VirtualGpu, ASignalOpIsInconclusive) {
  const Schedule schedule = schedule_of(graph_of("A"), "set g; await g; run A");
  EXPECT_EQ(confirmed(*make_hip_backend(), schedule).verdict, Verdict::kInconclusive);
}

const HipOptions kFlawed = {.runtime = "proptests/suites/hip/libflawed.so", .timeout = std::chrono::seconds(2)};

TEST(FlawedRuntime, ItsFailureIsAFindingAndTheRunGoesOn) {
  const auto policy = make_hip_policy(kFlawed);
  for (const auto& [flaw, finding] : {std::pair("crash", "crash"), {"hang", "timeout"}, {"refuse", "rejected"}}) {
    const PolicyOptions options = {.settings = {{"FLAW", flaw}}};
    EXPECT_EQ(findings_text(judged(*policy, "E:empty", options)), finding);
    EXPECT_EQ(findings_text(judged(*policy, kLostEdge, options)), "unordered R>c");
  }
}

TEST(FlawedRuntime, ARunThatCannotBeJudgedIsInconclusive) {
  const auto policy = make_hip_policy(kFlawed);
  for (const auto& [flaw, reason] : {std::pair("sleep", "cannot see"),
                                     {"lacking", "needs hsa_amd_queue_cu_set_mask"},
                                     {"crash_when_lacking", "needs hsa_amd_queue_cu_set_mask"},
                                     {"needs_attribute", "needs attribute 0x999 of hsa_system_get_info"}}) {
    const Report report = judged(*policy, "E:empty", {.settings = {{"FLAW", flaw}}});
    EXPECT_EQ(report.verdict, Verdict::kInconclusive);
    EXPECT_THAT(report.doubts, testing::Contains(HasSubstr(reason)));
  }
}

TEST(FlawedRuntime, ACallThatTheVirtualGpuHasNeverHeardOfMattersOnlyIfItIsCalled) {
  const auto policy = make_hip_policy({.runtime = "proptests/suites/hip/libnewer.so"});
  EXPECT_EQ(findings_text(judged(*policy, kLostEdge)), "unordered R>c");
  const Report report = judged(*policy, "E:empty", {.settings = {{"FLAW", "future"}}});
  EXPECT_EQ(report.verdict, Verdict::kInconclusive);
  EXPECT_THAT(report.doubts, testing::Contains(HasSubstr("needs hsa_amd_another_call_of_the_future,")));
}

TEST(FlawedRuntime, AnUnknownAttributeThatItDoesWithoutChangesNothing) {
  EXPECT_EQ(judged(*make_hip_policy(kFlawed), "E:empty", {.settings = {{"FLAW", "new_attribute"}}}).verdict,
            Verdict::kOk);
}

TEST(FlawedRuntime, ALostWaitIsAMismatch) {
  HipOptions options = kFlawed;
  options.settings["FLAW"] = "no_waits";
  const auto backend = make_hip_backend(options);
  Schedule schedule = schedule_of(graph_of("A B"), "run A; record a; 1: wait a; run B");
  schedule.launch_stream.reset();
  EXPECT_EQ(findings_text(confirmed(*backend, schedule)), "mismatch A>B") << "though the pair is not even owed";
}

}  // namespace
}  // namespace fenceline

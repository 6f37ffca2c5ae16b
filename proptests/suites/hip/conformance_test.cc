// One suite for every backend. An absent backend skips aloud, and a broken one fails.
#include <gmock/gmock.h>

#include "hip_backend/gpu/calibration.h"
#include "hip_backend/gpu/gpu_judges.h"
#include "hip_backend/hip_backend.h"
#include "model/checker.h"
#include "model/notation.h"
#include "model/timing/timeline.h"
#include "proptests/generators.h"
#include "proptests/schedules.h"
#include "sched/segmented.h"

namespace fenceline {
namespace {

class Conformance : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "simulator") {
      backend_ = std::make_unique<SimulatorBackend>();
    } else if (GetParam() != "real_gpu") {
      backend_ = make_hip_backend({.device = GetParam() == "virtual_gpu" ? HipDevice::kVirtual : HipDevice::kStandIn});
    } else {
      try {
        backend_ = make_hip_backend({.device = HipDevice::kGpu});
      } catch (const Undecided& absent) {
        GTEST_SKIP() << "SKIPPED: " << absent.what();
      }
    }
  }

  Report confirmed(Report report) {
    report = fenceline::confirmed(*backend_, std::move(report));
    EXPECT_NE(report.verdict, Verdict::kInconclusive);
    return report;
  }

  std::unique_ptr<Backend> backend_;
};

TEST_P(Conformance, RightSchedulesOfEveryKindOfNodePass) {
  for (uint64_t index = 0; index < 100; ++index) {
    const Graph graph = case_at(/*seed=*/1, index, {.features = FeatureSet::all(), .max_nodes = 30}).graph;
    EXPECT_EQ(findings_text(confirmed(check(schedule_segmented(graph)))), "ok") << "case " << index << " of seed 1";
  }
}

TEST_P(Conformance, DamagedSchedulesShowOnlyWhatTheCheckerFound) {
  for (uint64_t index = 0; index < 100; ++index) {
    Random random = Random::for_case(/*seed=*/1, index);
    const Report report =
        check(random_schedule(random, {.max_nodes = 10, .features = {.signals = false, .resets = false}}));
    EXPECT_EQ(findings_text(confirmed(report)), findings_text(report)) << "case " << index << " of seed 1";
  }
}

TEST_P(Conformance, OpsKeepTheirMeaning) {
  for (const char* ops : {"run A; record e; 1: wait e; 0: record e; 1: run B; record b; 0: wait b",
                          "wait never; run A; fence system; run B", "run A; sync; 1: run B; sync"}) {
    EXPECT_EQ(findings_text(confirmed(check(schedule_of(graph_of("A=50>B"), ops)))), "ok") << ops;
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Conformance,
                         testing::Values("simulator", "virtual_gpu", "amd_path_on_virtual_gpu", "real_gpu"),
                         [](const auto& test) { return test.param; });

// The counts of kEntry, kExit, A and B.
Observation seen(std::vector<hip::Stamp> stamps) { return Observation(std::move(stamps)); }

TEST(Stamps, ARunThatTheSimulatorForbidsIsAMismatch) {
  const Schedule schedule = schedule_of(graph_of("A>B"), "run A; record a; 1: wait a; run B; record b; 0: wait b");
  EXPECT_FALSE(hip::disallowed(schedule, seen({{1, 2}, {7, 8}, {3, 4}, {5, 6}})));
  EXPECT_THAT(hip::disallowed(schedule, seen({{1, 2}, {7, 8}, {3, 5}, {4, 6}})).value().detail,
              testing::HasSubstr("B started"));
  EXPECT_THAT(hip::disallowed(schedule, seen({{1, 2}, {7, 8}, {3, 4}, {}})).value().detail,
              testing::HasSubstr("B never ran"));
}

TEST(Stamps, AnObservedRunBecomesAScheduleWithJustItsOrder) {
  const auto verdict = [](const Observation& run) {
    return findings_text(check(hip::as_observed(graph_of("A>B"), run)));
  };
  EXPECT_EQ(verdict(seen({{1, 2}, {7, 8}, {3, 4}, {5, 6}})), "ok");
  EXPECT_EQ(verdict(seen({{1, 2}, {7, 8}, {3, 5}, {4, 6}})), "unordered A>B");
  EXPECT_EQ(verdict(seen({{1, 3}, {6, 8}, {2, 4}, {5, 7}})), "unordered @entry>A, unordered B>@exit");
}

TEST(Stamps, ANativeGraphThatShowsNothingIsNotProved) {
  const Plan plan = make_hip_policy({.device = HipDevice::kStandIn})->plan(graph_of("A>M:memset>B"), {});
  EXPECT_EQ(findings_text(check(plan.schedule)), "ok");
  EXPECT_THAT(plan.notes, testing::Contains(testing::HasSubstr("does not prove")));
}

TEST(Calibration, RecoversTheConstantsThatMadeItsMeasurements) {
  const Timing truth = {.launch_us = 2.6, .wait_us = 0.4, .signal_us = 1.9};
  std::vector<TimedSchedule> measured;
  for (const Schedule& schedule : calibration_schedules())
    measured.push_back({schedule, timeline(schedule, truth).makespan_us});
  const Timing fitted = fitted_timing(measured);
  EXPECT_NEAR(fitted.launch_us, truth.launch_us, 0.05);
  EXPECT_NEAR(fitted.wait_us, truth.wait_us, 0.1);
  EXPECT_NEAR(fitted.signal_us, truth.signal_us, 0.1);
}

}  // namespace
}  // namespace fenceline

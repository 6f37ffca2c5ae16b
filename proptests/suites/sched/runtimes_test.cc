// Our ROCm models against the real runtimes on the virtual GPU. A release that has not been fetched is skipped.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "hip_backend/hip_backend.h"
#include "model/notation.h"
#include "proptests/differential.h"
#include "proptests/generators.h"
#include "sched/levels.h"
#include "sched/policies.h"
#include "sched/rocm/rocm.h"
#include "sched/segments.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

bool fetched(std::string_view version) {
  return std::ranges::any_of(list_runtimes(),
                             [&](const RuntimeInfo& info) { return info.version == version && info.runtime; });
}

class Release : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!fetched(GetParam())) GTEST_SKIP() << "run `fenceline runtimes fetch " << GetParam() << "` first";
    runtime_ = make_hip_policy({.runtime = GetParam()});
  }

  void expect_agreement(int cases, const GeneratorOptions& graphs, const PolicyOptions& options = {}) {
    const std::string name = "rocm-" + GetParam().substr(0, 3);
    SchedulerPolicy model(find_builtin_policy(name)->scheduler);
    int judged = 0;
    for (int index = 0; index < cases; ++index) {
      const Graph graph = case_at(/*seed=*/1, index, graphs).graph;
      const Report report = judge_against({name, model}, {"hip", *runtime_, /*is_real_runtime=*/true}, graph, options);
      ASSERT_NE(report.verdict, Verdict::kFault) << report.findings[0].detail << " in " << graph_text(graph);
      judged += report.verdict == Verdict::kOk;
    }
    // On a loaded machine, a run now and then is unfit to judge.
    EXPECT_GE(judged, cases * 9 / 10);
  }

 private:
  std::unique_ptr<Policy> runtime_;
};

INSTANTIATE_TEST_SUITE_P(, Release, testing::Values("6.1.0", "6.3.3", "6.4.3", "7.2.4"), [](const auto& release) {
  std::string name = release.param;
  std::ranges::replace(name, '.', '_');
  return name;
});

TEST_P(Release, HasItsModelsStreamsAndOrderOnKernels) {
  expect_agreement(1000, {.max_nodes = 50});
  expect_agreement(100, {.max_nodes = 30}, {.streams = 2});
}

// After a free, order depends on timing. An event record after a copy depends on the engine that made the copy.
TEST_P(Release, SoItDoesWithOtherKindsOfNode) {
  const FeatureSet steady = FeatureSet::all().without(Feature::kDevices).without(NodeKind::kFree);
  expect_agreement(300,
                   {.features = steady.without(NodeKind::kEventRecord).without(NodeKind::kAlloc), .max_nodes = 24});
  expect_agreement(100, {.features = steady.without(NodeKind::kMemcpy), .max_nodes = 10});
}

TEST_P(Release, SoItDoesUnderOtherSettings) {
  const auto under = [&](uint32_t streams, std::initializer_list<std::pair<std::string_view, const char*>> settings) {
    expect_agreement(40, {.max_nodes = 20}, {.streams = streams, .settings = {settings.begin(), settings.end()}});
  };
  if (GetParam() == "6.3.3") under(4, {{kGraphQueues, "0"}});
  if (GetParam() == "7.2.4") {
    under(4, {{kSegmentScheduling, "0"}});
    under(4, {{kSegmentScheduling, "2"}});
    under(1, {{kSegmentScheduling, "0"}, {kAsyncQueue, "1"}});
  } else {
    under(1, {{kAsyncQueue, "1"}});
  }
}

// The numbers that follow `key` in a dump, which has one for each node.
std::vector<uint32_t> numbers_in_dump(const fs::path& path, std::string_view key) {
  std::vector<uint32_t> numbers;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) numbers.push_back(std::stoul(line.substr(key.size())));
  }
  return numbers;
}

// Each value becomes the index of its first occurrence.
std::vector<uint32_t> as_partition(const std::vector<uint32_t>& values) {
  std::vector<uint32_t> firsts;
  firsts.reserve(values.size());
  for (const uint32_t value : values) firsts.push_back(std::ranges::find(values, value) - values.begin());
  return firsts;
}

// The dump has no levels. With a stream for every position on a level, though, its streams show those positions.
TEST(Rocm724, DumpsOurSegmentsAndTheirPositionsOnTheirLevels) {
  if (!fetched("7.2.4")) GTEST_SKIP() << "run `fenceline runtimes fetch 7.2.4` first";
  // The runtime writes into its working directory.
  const fs::path folder = fs::path(testing::TempDir()) / "dumps";
  fs::create_directories(folder);
  const fs::path before = fs::current_path();
  fs::current_path(folder);
  const std::unique_ptr<Policy> runtime = make_hip_policy({.runtime = "7.2.4"});
  const PolicyOptions options{.streams = 40,
                              .settings = {{"DEBUG_HIP_GRAPH_DOT_PRINT", "1"}, {std::string(kSegmentScheduling), "2"}}};
  for (int index = 0; index < 300; ++index) {
    const Graph graph = case_at(/*seed=*/2, index, {.min_nodes = 1, .max_nodes = 40}).graph;
    for (const auto& old : fs::directory_iterator(folder)) fs::remove(old);
    runtime->plan(graph, options);
    const Segments segments = find_segments(graph);
    const Levels levels = find_levels(segments);
    std::vector<uint32_t> positions = segments.segment_of;
    for (uint32_t& position : positions) position = levels.position[position];
    fs::directory_iterator dump(folder);
    while (dump != fs::directory_iterator() && !dump->path().string().ends_with("launch_1")) ++dump;
    ASSERT_NE(dump, fs::directory_iterator());
    EXPECT_EQ(numbers_in_dump(*dump, "SegmentId:"), segments.segment_of) << graph_text(graph);
    EXPECT_EQ(as_partition(numbers_in_dump(*dump, "StreamId:")), as_partition(positions)) << graph_text(graph);
  }
  fs::current_path(before);
}

}  // namespace
}  // namespace fenceline

// Spin, searching our Promela, reaches the checker's verdict for the checker's reasons. Needs Debian's spin and gcc.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/file.h"
#include "formats/exporters/promela.h"
#include "formats/json/json.h"
#include "model/checker.h"
#include "proptests/generators.h"
#include "proptests/schedules.h"
#include "proptests/suites/formats/shell.h"

namespace fenceline {
namespace {

constexpr uint64_t kSeed = 1;
constexpr size_t kSchedules = 200;
constexpr uint32_t kMaxStreams = 4;
// Compiling a verifier is most of the time, so one holds as many models as Spin's 255 process types allow.
constexpr size_t kModelsPerVerifier = 25;

// A quarter are right as they come, and the rest are damaged. All have an await.
Schedule schedule_at(uint64_t index) {
  Random random = Random::for_case(kSeed, index);
  for (;;) {
    const GeneratorOptions options{
        .features = FeatureSet::all().with(Feature::kConflicts), .min_nodes = 2, .max_nodes = 6};
    const uint32_t streams = random.between(2, kMaxStreams);
    Schedule schedule = right_schedule(random_graph(random, options), streams, random, /*signals=*/true);
    for (uint64_t changes = index % 4; changes > 0; --changes) schedule = damaged(schedule, random);
    if (schedule.ops.size() <= 32 && std::ranges::contains(schedule.ops, OpKind::kAwait, &Op::kind)) return schedule;
  }
}

// The models as written, kept apart by the preprocessor. The environment variable MODEL chooses one.
std::string combined(std::span<const Schedule> schedules) {
  std::vector<std::string> names = {"finished",    "started",      "published",        "signal", "runs",
                                    "queues_bind", "streams_left", "overlapping_runs", "placed"};
  for (uint32_t stream = 0; stream <= 2 * kMaxStreams; ++stream) names.push_back(fmt::format("stream_{}", stream));
  std::string text;
  std::string choices;
  for (size_t model = 0; model < schedules.size(); ++model) {
    for (const std::string& name : names) text += fmt::format("#undef {0}\n#define {0} m{1}_{0}\n", name, model);
    text += fmt::format("#define init proctype model_{}()\n{}#undef init\n", model, to_promela(schedules[model]));
    choices += fmt::format(":: chosen == {0} -> run model_{0}()\n", model);
  }
  return text + "byte chosen;\ninit {\nc_code { now.chosen = atoi(getenv(\"MODEL\")); };\nif\n" + choices + "fi\n}\n";
}

using Kinds = std::set<std::string_view>;

Kinds kinds_by_spin(const std::string& output) {
  Kinds kinds;
  for (const auto range : std::views::split(output, '\n')) {
    const std::string_view line(range);
    EXPECT_FALSE(line.contains("too small") || line.contains("invalid end state (") || line.contains("invalid array"))
        << line;
    if (!line.contains("assertion violated")) continue;
    kinds.insert(line.contains("published")      ? "stale"
                 : line.contains("finished")     ? "unordered"
                 : line.contains("runs")         ? "wrong runs"
                 : line.contains("placed")       ? "misplaced"
                 : line.contains("streams_left") ? "deadlock"
                                                 : "unknown");
  }
  EXPECT_EQ(kinds.empty(), output.contains("errors: 0")) << output;
  return kinds;
}

Kinds kinds_by_checker(const Report& report) {
  Kinds kinds;
  for (const Finding& finding : report.findings) {
    const bool is_wrong_run = finding.kind == FindingKind::kMissing || finding.kind == FindingKind::kRepeated;
    kinds.insert(is_wrong_run ? "wrong runs" : to_string(finding.kind));
  }
  return kinds;
}

// The checker judges no pair of a node that is not run once or that a deadlock strands, and calls a read stale only if
// it is ordered. So beside a graver fault the two may differ on a lesser one.
std::string_view gravest(const Kinds& kinds) {
  for (const std::string_view kind :
       {"unknown", "lifetime", "deadlock", "misplaced", "wrong runs", "unordered", "stale"}) {
    if (kinds.contains(kind)) return kind;
  }
  return "ok";
}

TEST(Spin, AgreesWithTheCheckerOnSchedulesWithSignals) {
  const std::string folder = testing::TempDir();
  std::map<std::string_view, int> seen;
  for (size_t first = 0; first < kSchedules; first += kModelsPerVerifier) {
    std::vector<Schedule> schedules;
    for (size_t index = first; index < std::min(first + kModelsPerVerifier, kSchedules); ++index) {
      schedules.push_back(schedule_at(index));
    }
    write_file(folder + "/models.pml", combined(schedules));
    shell(folder, "spin -a models.pml && gcc -w -O0 -DSAFETY -DVECTORSZ=8192 -o pan pan.c");
    for (size_t model = 0; model < schedules.size(); ++model) {
      const Report report = check(schedules[model]);
      ASSERT_NE(report.verdict, Verdict::kInconclusive);
      const std::string_view by_spin =
          gravest(kinds_by_spin(shell(folder, fmt::format("MODEL={} ./pan -c0 -n -w18", model))));
      EXPECT_EQ(by_spin, gravest(kinds_by_checker(report))) << "schedule_at(" << first + model << ")\n"
                                                            << to_json(schedules[model]);
      ++seen[by_spin];
    }
  }
  for (const auto& [kind, count] : seen) fmt::print("{}: {}\n", kind, count);
  EXPECT_GE(seen["ok"], 50);
  for (const std::string_view kind : {"deadlock", "wrong runs", "unordered", "stale"}) EXPECT_GE(seen[kind], 1) << kind;
}

TEST(Spin, TakesAModelWithTheCommandInItsHeader) {
  const std::string folder = testing::TempDir();
  const std::string command = "spin -run -m100000 -DVECTORSZ=65536";
  const std::string model = to_promela(Schedule());
  ASSERT_THAT(model, testing::HasSubstr(command));
  write_file(folder + "/empty.pml", model);
  EXPECT_THAT(shell(folder, command + " empty.pml"), testing::HasSubstr("errors: 0"));
}

}  // namespace
}  // namespace fenceline

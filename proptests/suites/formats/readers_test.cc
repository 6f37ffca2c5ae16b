// Writers and readers agree on random schedules, and no damage to a file makes a reader do anything but read or refuse.
// FENCELINE_MUTATIONS sets how many damaged files are tried.
#include <gmock/gmock.h>

#include <cstdlib>
#include <set>

#include "base/text.h"
#include "formats/convert.h"
#include "formats/dot/dot.h"
#include "formats/json/json.h"
#include "formats/read.h"
#include "model/checker.h"
#include "proptests/generators.h"
#include "proptests/schedules.h"
#include "report/json.h"
#include "report/text.h"
#include "report/view.h"
#include "sched/levels.h"
#include "sched/segments.h"

namespace fenceline {
namespace {

constexpr uint64_t kSeed = 1;

Schedule schedule_at(uint64_t index) {
  Random random = Random::for_case(kSeed, index);
  return random_schedule(random, {.max_nodes = 12, .max_streams = 4});
}

TEST(RoundTrip, JsonKeepsTheScheduleAndDotTheGraph) {
  for (uint64_t index = 0; index < 1000; ++index) {
    const Schedule schedule = schedule_at(index);
    const std::string json = to_json(schedule, index % 2 == 0 ? JsonLayout::kLines : JsonLayout::kOneLine);
    ASSERT_EQ(parse_document(json).schedule, schedule) << "schedule_at(" << index << ")\n" << json;
    ASSERT_EQ(parse_document(to_dot(schedule)).graph(), schedule.graph) << "schedule_at(" << index << ")\n" << json;
  }
}

TEST(Reports, EveryFindingHasWordsAndAPlaceOnThePage) {
  std::set<FindingKind> kinds;
  for (uint64_t index = 0; index < 1000; ++index) {
    SCOPED_TRACE("schedule_at(" + std::to_string(index) + ")");
    const Report report = check_with_relaunch(schedule_at(index));
    ASSERT_EQ(JsonDocument(Source("", report_json(report))).root().at("findings").size(), report.findings.size());
    const Segments segments = find_segments(report.subject().graph.flat());
    const std::string page = view_html({.report = report, .segments = segments, .levels = find_levels(segments)});
    ASSERT_FALSE(page.contains("nan\"") || page.contains("nan ") || page.contains("inf\"") || page.contains("inf "));
    for (const Finding& finding : report.findings) kinds.insert(finding.kind);
    if (report.findings.empty()) continue;
    ASSERT_THAT(report_text(report), testing::HasSubstr(finding_text(report, report.findings[0])));
    ASSERT_THAT(page, testing::HasSubstr("class=\"finding f0\""));
  }
  using enum FindingKind;
  EXPECT_THAT(kinds, testing::IsSupersetOf({kUnordered, kStale, kDeadlock, kMissing, kRepeated, kRelaunch}));
}

TEST(Reports, APageShowsAKernelByItsFunctionName) {
  GraphBuilder builder;
  builder.add_node({.id = "a", .label = "_ZN5cudnn4gemmIffEEvT0_"});
  builder.add_node({.id = "b", .label = "void at::(anonymous namespace)::pool<float>(int)"});
  const Report report{.schedule = {.graph = std::move(builder).build()}};
  const Segments segments = find_segments(report.subject().graph);
  EXPECT_THAT(view_html({.report = report, .has_ops = false, .segments = segments, .levels = find_levels(segments)}),
              testing::AllOf(testing::HasSubstr(">gemm</text>"), testing::HasSubstr(">pool</text>")));
}

std::vector<std::string> corpus() {
  std::vector<std::string> files = {
      R"({"task_graph": {"tasks": [{"name": "a", "cost": 1}, {"name": "b", "cost": 2}],
          "dependencies": [{"source": "a", "target": "b"}]}})",
      R"({"traceEvents": [{"cat": "kernel", "name": "a", "ts": 1, "dur": 2, "args": {"correlation": 1, "stream": 7}},
          {"cat": "cuda_event", "args": {"correlation": 2, "stream": 7, "device": 0}},
          {"cat": "cuda_sync", "name": "Stream Wait Event", "args": {"correlation": 3, "stream": 8,
           "wait_on_stream": 7, "wait_on_cuda_event_record_corr_id": 2}},
          {"cat": "cuda_sync", "name": "Stream Sync", "args": {"correlation": 4, "stream": 8}},
          {"cat": "cuda_runtime", "name": "cudaStreamSynchronize", "args": {"correlation": 4}},
          {"cat": "gpu_memset", "name": "b", "ts": 5, "dur": 1, "args": {"correlation": 5, "stream": 9}}]})",
      "digraph dot {\n\"0x1\" [label=\"ID = 0x1\\nTYPE = CGExecKernel \\nNAME = k\\n\"];\n"
      "\"0x2\" [label=\"ID = 0x2\\nTYPE = CGFillUSM \\nPattern: \"\\n\"];\n  \"0x1\" -> \"0x2\"\n}\n",
      R"(digraph Taskflow { subgraph cluster_a { label="main"; p1[label="a" shape=diamond]; p1 -> p2;
         p2[shape=box3d, label="b [m1]"]; } subgraph cluster_b { label="m1"; p3[label="c"]; } })",
  };
  for (const char* name : {"hip-6.3.3-mixed.dot", "hip-6.3.3-mixed-verbose.dot", "all_node_types.verbose.dot",
                           "taskflow-3.11.0-subflow.dot", "taskflow-4.1.0-subflow.dot", "taskflow-4.1.0-module.dot"}) {
    files.push_back(Source::read(std::string("formats/testdata/") + name).text());
  }
  for (uint64_t index = 0; index < 12; ++index) {
    files.push_back(index % 3 == 0 ? to_dot(schedule_at(index)) : to_json(schedule_at(index)));
  }
  return files;
}

void mutate(std::string& text, Random& random, const std::vector<std::string>& files) {
  constexpr std::string_view kPieces[] = {
      "\"",    "\\",         "{",    "}",    "[", "]",  ",", ":",      "->",    "\n",      "-1",
      "1e999", "4294967295", "null", "\xff", "<", "/*", "%", "@entry", "child", "\\u0000", std::string_view("\0", 1)};
  const size_t at = random.below(text.size() + 1);
  const std::string& donor = random.one_in(2) ? text : random.pick(files);
  switch (random.below(7)) {
    case 0:
      text.erase(at, random.between(1, 30));
      break;
    case 1: {
      const size_t length = random.below(3);
      text.replace(at, length, random.pick(kPieces));
    } break;
    case 2: {
      const size_t from = random.below(donor.size() + 1);
      text.insert(at, donor.substr(from, random.between(1, 80)));
    } break;
    case 3:
      text.replace(at, 1, 1, static_cast<char>(random.below(256)));
      break;
    case 4: {  // A whole line moves, which often keeps the syntax.
      const size_t start = text.rfind('\n', at) + 1;
      const std::string line = text.substr(start, text.find('\n', start) + 1 - start);
      if (random.one_in(2)) text.erase(start, line.size());
      text.insert(text.rfind('\n', random.below(text.size() + 1)) + 1, line);
      break;
    }
    default:  // So does another digit, which makes cycles, repeats and unknown nodes.
      if (const size_t digit = text.find_first_of("0123456789", at); digit != std::string::npos) {
        text[digit] = static_cast<char>('0' + random.below(10));
      }
  }
}

TEST(Mutations, AreReadWholeOrRefusedInOneCleanLine) {
  const char* setting = std::getenv("FENCELINE_MUTATIONS");
  const uint64_t count = setting == nullptr ? 15'000 : std::stoull(setting);
  const std::vector<std::string> files = corpus();
  uint64_t accepted = 0;
  for (uint64_t index = 0; index < count; ++index) {
    Random random = Random::for_case(kSeed, index);
    std::string text = random.pick(files);
    for (uint32_t left = random.between(1, 3); left > 0; --left) mutate(text, random, files);
    Document document;
    try {
      document = parse_document(text, "f");
    } catch (const InputError& error) {
      const std::string message = error.what();
      ASSERT_TRUE(message.starts_with("f:") && message == printable(message))
          << "mutation " << index << ": " << message;
      // A message of simdjson's own has no place in it.
      ASSERT_FALSE(message.contains("_ERROR")) << "mutation " << index << ": " << message << "\n" << text;
      continue;
    }
    ++accepted;
    const std::string json = to_json(document);
    ASSERT_EQ(to_json(parse_document(json)), json) << "mutation " << index << "\n" << text;
    ASSERT_EQ(parse_document(convert(document, "dot")).graph().edges().size(), document.graph().edges().size())
        << "mutation " << index << "\n"
        << text;
    if (document.format.starts_with("PyTorch")) {
      ASSERT_EQ(check(document.schedule).verdict, Verdict::kOk) << "mutation " << index << "\n" << text;
    }
  }
  EXPECT_GT(accepted, count / 10);
  EXPECT_LT(accepted, count * 9 / 10);
}

}  // namespace
}  // namespace fenceline

#include "formats/json/json.h"

#include <gmock/gmock.h>

#include "formats/testing.h"
#include "model/notation.h"

namespace fenceline {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string with_node(const std::string& fields) {
  return R"({"nodes": [{"id": "A", )" + fields + R"(}], "edges": []})";
}

// The graph is A, G{g1 -> g2 -> H{A}}.
std::string with_ops(const std::string& ops, const std::string& fields = "") {
  return R"({"nodes": [{"id": "A"}, {"id": "G", "kind": "child", "graph": {
    "nodes": [{"id": "g2"}, {"id": "g1"}, {"id": "H", "graph": {"nodes": [{"id": "A"}]}}],
    "edges": [["g1", "g2"], ["g2", "H"]]}}], "edges": [], )" +
         fields + R"("ops": [)" + ops + "]}";
}

TEST(Json, ReadsEveryField) {
  const Document document = parse_document(R"({
    "nodes": [{"id": "A", "kind": "MemCpy", "label": "up", "cost_us": 2.5, "device": 1, "enabled": false,
               "complete": true, "reads": ["x"], "writes": ["y"]}, {"id": "B"}],
    "edges": [["A", "B"], ["A", "B"]], "launch_stream": 3, "queues": {"1": 0}, "release": "device",
    "ops": [{"stream": 0, "run": "A", "any_order": true}, {"stream": 0, "record": "a"}, {"stream": 1, "wait": ["a", "b"]},
            {"stream": 1, "set": "s"}, {"stream": 1, "reset": "s"}, {"stream": 2, "await": "s"},
            {"stream": 2, "fence": "system"}, {"sync": 2, "comment": "passed over"}]})");
  const Schedule& schedule = document.schedule;
  EXPECT_EQ(schedule.graph.node(0), (Node{"A", NodeKind::kMemcpy, "up", 2.5, 1, false, true, {"x"}, {"y"}}));
  EXPECT_EQ(schedule.graph.node(1), Node{.id = "B"});
  EXPECT_EQ(schedule.graph.edges().size(), 2);
  EXPECT_EQ(schedule.launch_stream, 3);
  EXPECT_THAT(schedule.queues, ElementsAre(SharedQueue{1, 0}));
  EXPECT_EQ(schedule.release, Scope::kDevice);
  const Op second_wait{.kind = OpKind::kWait, .continues = true, .stream = 1, .target = 1};
  EXPECT_THAT(schedule.ops,
              ElementsAre(Op::run_any_order(0, 0), Op::record(0, 0), Op::wait(1, 0), second_wait, Op::set(1, 0),
                          Op::reset(1, 0), Op::await(2, 0), Op::fence(2, Scope::kSystem), Op::sync(2)));
  EXPECT_EQ(parse_document(to_json(schedule)).schedule, schedule);
}

TEST(Json, AGraphHasNoOpsButAnEmptyScheduleHas) {
  EXPECT_FALSE(parse_document(R"({"nodes": []})").has_ops);
  EXPECT_TRUE(parse_document(R"({"nodes": [], "ops": [], "launch_stream": null})").has_ops);
}

TEST(Json, WritesOneNodeEdgeOrOpOnEachLine) {
  EXPECT_EQ(to_json(schedule_of(graph_of("A=0.1>B"), "0: run A; record a; 1: wait a")), R"({
  "format": "fenceline-schedule/1",
  "nodes": [
    {"id": "A", "cost_us": 0.1},
    {"id": "B", "cost_us": 1}
  ],
  "edges": [
    ["A", "B"]
  ],
  "launch_stream": 0,
  "ops": [
    {"stream": 0, "run": "A"},
    {"stream": 0, "record": "a"},
    {"stream": 1, "wait": ["a"]}
  ]
}
)");
  EXPECT_EQ(to_json(graph_of("A"), JsonLayout::kOneLine),
            R"({"format": "fenceline-graph/1", "nodes": [{"id": "A", "cost_us": 1}], "edges": []})"
            "\n");
}

TEST(Json, OpsAloneAreReadAgainstAKnownGraph) {
  const Schedule schedule = schedule_of(graph_of("A>G{g}"), "0: run A; record a; 1: wait a; run g");
  JsonWriter json(JsonLayout::kOneLine);
  write_ops_fields(json.begin_object(), schedule);
  const JsonDocument line(Source("line", std::move(json.end()).finish()));
  EXPECT_EQ(plan_from_json(line.root(), schedule.graph).schedule, schedule);
}

TEST(Json, AnEmptyWaitListSurvives) {
  EXPECT_THAT(to_json(parse_document(with_ops(R"({"stream": 0, "wait": []})"))), HasSubstr(R"("wait": [])"));
}

TEST(Json, AHugeEventNumberIsJustAName) {
  EXPECT_EQ(parse_document(with_ops(R"({"stream": 0, "record": "e4000000000"})")).schedule.event_count(), 1);
}

TEST(Json, RunningAChildRunsItsNodesInTopologicalOrder) {
  const Document document = parse_document(with_ops(R"({"stream": 0, "run": "G"})"));
  EXPECT_EQ(ops_text(document.schedule), "0: run g1; run g2; run H/A");
  EXPECT_THAT(to_json(document), HasSubstr(R"({"stream": 0, "run": "G"})"));
}

TEST(Json, AnInnerNodeAnswersToItsFlatNameAndItsPath) {
  const auto run = [](const std::string& name) {
    return parse_document(with_ops(R"({"stream": 0, "run": ")" + name + "\"}")).schedule;
  };
  EXPECT_EQ(run("G/g1"), run("g1"));
  EXPECT_EQ(run("G/H/A"), run("H/A"));
  EXPECT_NE(run("H/A"), run("A"));
  EXPECT_THAT(run("G/@start").ops, ElementsAre(Op::run(0, 1)));
  EXPECT_EQ(parse_document(to_json(run("G/@start"))).schedule, run("G/@start"));
}

TEST(Json, AnErrorGivesLineColumnAndPath) {
  EXPECT_EQ(refusal_of("{\"nodes\": [\n  {\"id\": \"\u00e9\", \"cost_us\": -1}]}"),
            "f:2:26: nodes[0].cost_us: must not be negative, found -1");
  EXPECT_EQ(refusal_of(R"({"nodes": [{"id": "A"}, {"id": "B"}], "edges": [["A", "B"], ["B", "A"], ["A", "B"]]})"),
            "f:1:61: edges[1]: the graph has a cycle: A -> B -> A");
}

TEST(Json, RefusesWithTheCause) {
  const std::pair<std::string, std::string> cases[] = {
      {" \n", "f: the file is empty"},
      {"hello", "f:1:1: expected JSON"},
      {std::string("\xff\xfe{\0", 4), "save it as UTF-8"},
      {"[]", "expected an object"},
      {"{}", "\"nodes\" is missing"},
      {R"({"nodes": [)", "f:1:12: the text ends early"},
      {R"({"nodes": [],})", "f:1:14: JSON allows no comma"},
      {R"({"nodes": []} {})", "f:1:15: more text follows"},
      {R"({'nodes': []})", "f:1:2: expected a key in double quotes"},
      {"// remark\n{}", "f:1:1: JSON has no comments"},
      {R"({"nodes": [{"id": "A}]})", "f:1:19: this string is not closed"},
      {R"({"nodes": [{"id": "C:\dir"}]})", "f:1:22: not a JSON escape"},
      {R"({"nodes": [{"id": "\ud800"}]})", "f:1:20: half of a surrogate pair"},
      {"{\"nodes\": [{\"id\": \"\xe9\"}]}", "f:1:20: not UTF-8"},
      {R"({"nodes": [{"id": "A"}, {"id": "A"}]})", "nodes[1].id: repeated node id \"A\""},
      {R"({"nodes": [{"id": "@exit"}]})", "reserved"},
      {R"({"nodes": [{"id": ""}]})", "must not be empty"},
      {R"({"nodes": [{"id": 7}]})", "expected a string, found 7"},
      {R"({"nodes": [{}]})", "\"id\" is missing"},
      {R"({"nodes": [{"id": "A"}], "edges": [["A", "\u001b"]]})", R"(edges[0]: unknown node "\x1b")"},
      {R"({"nodes": [{"id": "A"}], "edges": [["A"]]})", "two strings"},
      {R"({"nodes": [{"id": "A"}], "edges": [["A", "A"]]})", "cycle: A -> A"},
      {R"({"nodes": [], "links": [["A", "B"]]})", "has no \"edges\""},
      {R"({"nodes": [], "edges": [], "edges": []})", "given twice"},
      {R"({"nodes": [], "format": "fenceline-graph/2"})", "unknown format"},
      {R"({"nodes": [], "format": "fenceline-schedule/1"})", "needs \"ops\""},
      {with_node(R"("cost_us": NaN)"), "NaN is not a finite number"},
      {with_node(R"("cost_us": 1e999)"), "too large"},
      {with_node(R"("cost_us": 1e300)"), "above the limit"},
      {with_node(R"("cost_us": "5")"), "expected a number"},
      {with_node(R"("device": 1.5)"), "whole number"},
      {with_node(R"("enabled": 0)"), "true or false"},
      {with_node(R"("kind": "kernal")"), "unknown kind"},
      {with_node(R"("kind": "child")"), "needs a \"graph\""},
      {with_node(R"("kind": "host", "graph": {"nodes": []})"), "only a node of kind"},
      {with_node(R"("graph": {"nodes": []}, "writes": ["x"])"), "f:1:12: nodes[0]: "},
      {with_node(R"("write": ["x"])"), "did you mean \"writes\""},
      {with_node(R"("Reads": ["x"])"), "did you mean \"reads\""},
      {with_ops("", R"("launchStream": 0, )"), "did you mean \"launch_stream\""},
      {with_ops("", R"("queues": {"one": 0}, )"), "a stream's number"},
      {with_ops("", R"("queues": {"1": 0, "1": 2}, )"), "given twice"},
      {with_ops(R"({"stream": 0, "run": "A", "anyorder": true})"), "did you mean \"any_order\""},
      {with_ops(R"({"stream": 0, "run": "A", "barrier": false})"), "unknown key \"barrier\""},
      {with_ops(R"({"stream": 0, "run": "A", "record": "a"})"), "both \"run\" and \"record\""},
      {with_ops(R"({"stream": 0, "record": "a", "any_order": true})"), "only a run"},
      {with_ops(R"({"stream": 0})"), "needs one of"},
      {with_ops(R"({"run": "A"})"), "\"stream\" is missing"},
      {with_ops(R"({"stream": -1, "run": "A"})"), "whole number"},
      {with_ops(R"({"stream": 1, "sync": 0})"), "different streams"},
      {with_ops(R"({"stream": 0, "fence": "agent"})"), "unknown scope"},
      {with_ops(R"({"stream": 0, "record": ""})"), "must not be empty"},
      {with_ops(R"({"stream": 0, "run": "Z"})"), "ops[0].run: unknown node \"Z\""},
      {with_ops(R"({"stream": 0, "run": "G", "any_order": true})"), "ambiguous"},
      {with_ops(R"({"stream": 0, "run": "G"}, {"stream": 0, "run": "A", "any_order": true})"), "ambiguous"},
  };
  for (const auto& [text, cause] : cases) EXPECT_THAT(refusal_of(text), HasSubstr(cause)) << text;
}

TEST(Json, WarnsOfKeysThatItPassesOver) {
  EXPECT_THAT(parse_document(with_node(R"("kernels": 3)")).warnings, ElementsAre(HasSubstr("\"kernels\"")));
}

TEST(Json, RefusesPastTheNestingLimits) {
  const auto nested = [](size_t depth) {
    return repeat(R"({"nodes": [{"id": "G", "graph": )", depth) + R"({"nodes": []})" + repeat("}]}", depth);
  };
  EXPECT_EQ(refusal_of(nested(GraphBuilder::kMaxNesting)), "accepted");
  EXPECT_THAT(refusal_of(nested(GraphBuilder::kMaxNesting + 1)), HasSubstr("limit of 32"));
  EXPECT_THAT(refusal_of(repeat("[", 1'000'000)), HasSubstr("f:1:257: nested deeper than the limit of 256"));
}

TEST(Json, AByteOrderMarkAndCarriageReturnsChangeNothing) {
  const std::string text = to_json(graph_of("A>B"));
  EXPECT_EQ(parse_document("\xef\xbb\xbf" + replaced(text, "\n", "\r\n")).graph(), graph_of("A>B"));
}

TEST(JsonWriter, EscapesAnyText) {
  const std::string text = std::move(JsonWriter().value(std::string_view("\"\\\n\0\x1f\xff\u00e9", 8))).finish();
  EXPECT_EQ(JsonDocument(Source("", text)).root().string(), std::string_view("\"\\\n\0\x1f\uFFFD\u00e9", 10));
}

TEST(Timing, ReadsBackAndRefusesWhatIsNoTimingFile) {
  const auto read = [](const std::string& text) { return timing_from_json(JsonDocument(Source("t", text)).root()); };
  EXPECT_EQ(read(to_json(Timing{0.1, 2, 3e-7})), (Timing{0.1, 2, 3e-7}));
  EXPECT_EQ(read(R"({"wait_us": 5, "device": "H100"})"), (Timing{.wait_us = 5, .record_us = 0, .sync_us = 0}));
  EXPECT_THROW(read(R"({"wait_us": 5, "launch_ms": 1})"), InputError);
  EXPECT_THROW(read(R"({"wait_us": -5})"), InputError);
  EXPECT_THROW(read(R"({"nodes": []})"), InputError);
  EXPECT_EQ(read_timing("ideal"), Timing::ideal());
}

}  // namespace
}  // namespace fenceline

// DOT, and the files that other tools write.
#include "formats/read.h"

#include <gmock/gmock.h>

#include "formats/dot.h"
#include "formats/json.h"
#include "formats/limits.h"
#include "formats/testing.h"
#include "model/checker.h"
#include "model/notation.h"

namespace fenceline {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string captured(const std::string& name) { return Source::read("formats/testdata/" + name).text(); }

// As in "memset kernel:add child{kernel:scale}".
std::string outline(const Graph& graph) {
  std::string text;
  for (NodeId node = 0; node < graph.size(); ++node) {
    text += (node == 0 ? "" : " ") + std::string(to_string(graph.kind(node)));
    if (graph.kind(node) == NodeKind::kKernel) text += ":" + std::string(graph.label(node));
    if (graph.kind(node) == NodeKind::kChild) text += "{" + outline(graph.child(node)) + "}";
  }
  return text;
}

std::string numbered(std::string_view before, size_t count, std::string_view after) {
  std::string text;
  for (size_t number = 0; number < count; ++number) (text += before).append(std::to_string(number)).append(after);
  return text;
}

TEST(Dot, KeepsTheOrderOfNodesAndEdges) {
  EXPECT_EQ(parse_document("digraph { c; b -> a; c -> a; b -> c; b -> a; {a b} -> d }").graph(),
            graph_of("c b a b>a c>a b>c b>a b>d a>d"));
}

TEST(Dot, ReadsEveryAttribute) {
  const Graph graph = parse_document(R"(/* a remark */ DiGraph g {
    node [device=1]
    A [kind=MemCpy, label="two\nlines", cost_us="2.5e0", enabled=false, complete=true, reads="x, y", writes="[\"z w\"]"]
    G [kind=child]  subgraph cluster_G { "%1" -> "G/A"; "G/A" [local_id=A] }
  })")
                          .graph();
  EXPECT_EQ(graph.node(0), (Node{"A", NodeKind::kMemcpy, "two\nlines", 2.5, 1, false, true, {"x", "y"}, {"z w"}}));
  EXPECT_EQ(graph.child(1), graph_of("%1@1 A@1 %1>A"));
}

TEST(Dot, RefusesWithPlaceAndCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"digraph {\n a -> b\n b -> c\n c -> a }", "f:4:2: the graph has a cycle: a -> b -> c -> a"},
      {"digraph {\n a -> b\n b [cost_us=-2] }", "f:3:13: cost_us of node \"b\": must not be negative"},
      {"digraph { node [cost_us=nan]; a }", "f:1:25: cost_us of node \"a\": nan is not a finite number"},
      {"digraph { a [cost_us=\"3 us\"] }", "expected a number"},
      {"digraph {\n a [cost_us=1e3] }", "f:2: syntax ambiguity"},
      {"digraph { a [kind=kernal] }", "unknown kind"},
      {"digraph { a [enabled=maybe] }", "true or false"},
      {"digraph { a [device=-1] }", "whole number"},
      {"digraph { a [write=x] }", "did you mean writes?"},
      {"digraph { \"@entry\" }", "reserved"},
      {"digraph { \"\xe9\" }", "not UTF-8"},
      {"digraph { a; b [local_id=a] }", "repeated node id"},
      {"digraph {\n\n a -> ; }", "f:3: syntax error near ';'"},
      {"digraph { a -> b", "ends early"},
      {"digraph { a [label=\"x] }", "f:1:20: this string is not closed"},
      {"digraph { a /* }", "f:1:13: this comment is not closed"},
      {"digraph { a } digraph { b }", "f:1:15: more text follows"},
      {"digraph { a @ b }", "f:1:13: DOT allows \"@\" only inside quotes"},
      {"graph { a -- b }", "undirected"},
      {"// nothing", "holds no graph"},
      {"digraph { G [kind=child] }", "needs a subgraph named \"cluster_G\""},
      {"digraph { subgraph cluster_G { G [kind=child] } }", "inside the child graph that it holds"},
      {"digraph { G [kind=child] subgraph cluster_G { g } a -> g }", "f:1:51: the edge from \"a\" to \"g\" crosses"},
  };
  for (const auto& [text, cause] : cases) EXPECT_THAT(refusal_of(text), HasSubstr(cause)) << text;
}

TEST(Dot, TakesWhatIsAtALimitAndRefusesWhatIsPastIt) {
  const auto nested = [](size_t depth) { return "digraph {" + repeat("{", depth) + "a" + repeat("}", depth) + "}"; };
  const auto chain = [](size_t arrows) { return "digraph {" + numbered("n", arrows, " -> ") + "end }"; };
  const auto attributes = [](size_t names) { return "digraph { a [" + numbered("x", names, "=1 ") + "] }"; };
  EXPECT_EQ(refusal_of(nested(kMaxDotNesting)), "accepted");
  EXPECT_THAT(refusal_of(nested(kMaxDotNesting + 1)), HasSubstr("limit of 64 nested subgraphs"));
  EXPECT_EQ(refusal_of(chain(kMaxDotChain)), "accepted");
  EXPECT_THAT(refusal_of(chain(kMaxDotChain + 1)), HasSubstr("arrows in one statement"));
  EXPECT_EQ(refusal_of(attributes(kMaxDotAttributeNames)), "accepted");
  EXPECT_THAT(refusal_of(attributes(kMaxDotAttributeNames + 1)), HasSubstr("attribute names"));
  EXPECT_EQ(refusal_of("digraph { a [label=\"" + repeat("x", 100'000) + "\"] }"), "accepted");
}

TEST(Dot, RefusesWhatWouldCostFarMoreThanItsSize) {
  const std::string huge = repeat("x", kMaxDotTokenBytes + 1);
  const std::pair<std::string, std::string> cases[] = {
      {huge, "in one word"},
      {"/*" + huge + "*/", "comment line"},
      {repeat("{}", kMaxDotSubgraphs + 1), "100000 subgraphs"},
      {repeat("{}", 50'000) + numbered("x", 200, "=1;"), "subgraphs times attribute names"},
      {"node [label=" + repeat("x", 200'000) + "]" + numbered("n", 10'000, " "), "copied"},
      {numbered("n", 10'000, ",") + "n [" + repeat("x=1 ", 10'000) + "]", "copied"},
      {repeat("G", kMaxChildIdBytes + 1) + " [kind=child] subgraph cluster_" + repeat("G", kMaxChildIdBytes + 1) +
           " {}",
       "child node's id"},
  };
  for (const auto& [body, cause] : cases) EXPECT_THAT(refusal_of("digraph {" + body + "}"), HasSubstr(cause));
}

TEST(Dot, RefusesAFewWordsThatMakeMillionsOfEdges) {
  const std::string tails = numbered("a", 3000, " ");
  const std::string heads = numbered("b", 3000, " ");
  for (const std::string& body :
       {"{" + tails + "} -> {" + heads + "}", numbered("a", 3000, ",") + "a -> " + numbered("b", 3000, ",") + "b",
        "subgraph s {" + tails + "} subgraph t {" + heads + "} subgraph s {} -> subgraph t {}"}) {
    EXPECT_THAT(refusal_of("digraph {" + body + "}"), HasSubstr("limit of 8000000 edges"));
  }
}

TEST(Dot, AnyNameReadsBack) {
  GraphBuilder builder;
  for (const std::string name :
       {"a\"b", "ends in \\", "\\\\N", "two\nlines", "%1", "node", "<b>", "&amp;", "a,b c", "[", "\u00e9"}) {
    builder.add_node({.id = name, .label = name, .cost_us = 1e-7, .reads = {name}});
    if (builder.size() > 1) builder.add_edge(0, builder.size() - 1);
  }
  const Graph graph = std::move(builder).build();
  EXPECT_EQ(to_json(parse_document(to_dot(graph)).graph()), to_json(graph));
}

TEST(Dot, AScheduleShowsItsWaitsAndReadsBackAsItsGraph) {
  const Schedule schedule = schedule_of(graph_of("A B"), "0: run A; record a; 1: wait a; run B");
  EXPECT_THAT(to_dot(schedule), HasSubstr("\"A\" -> \"B\" [marker=true"));
  EXPECT_EQ(parse_document(to_dot(schedule)).graph(), schedule.graph);
}

TEST(Dumps, HipKeepsKindsNamesAndChildGraphs) {
  for (const char* file : {"hip-6.3.3-mixed.dot", "hip-6.3.3-mixed-verbose.dot", "hip-7.2.4-segments.dot"}) {
    const Graph graph = parse_document(captured(file)).graph();
    EXPECT_EQ(outline(graph),
              "memset memcpy kernel:node child{kernel:node kernel:node kernel:node kernel:node} empty memcpy host");
    EXPECT_EQ(graph.edges().size(), 7);
    EXPECT_EQ(graph.child(3).edges().size(), 4);
    for (const char* line_end : {"\r\n", "\r"}) {
      EXPECT_EQ(parse_document(replaced(captured(file), "\n", line_end)).graph(), graph);
    }
  }
}

TEST(Dumps, CudaKeepsKindsNamesAndChildGraphs) {
  for (const char* file : {"all_node_types.dot", "all_node_types.verbose.dot"}) {
    const Document document = parse_document(captured(file));
    EXPECT_EQ(
        outline(document.graph()),
        "event_wait memcpy alloc memset kernel:_Z3addPii child{kernel:_Z5scaleIiLi3EEvPT_ child{kernel:_Z3addPii "
        "kernel:_Z5scaleIiLi2EEvPT_} kernel:_Z3addPii} empty kernel:_Z7combinePiPKi free memcpy host event_record");
    EXPECT_EQ(document.graph().edges().size(), 12);
    EXPECT_THAT(document.warnings, IsEmpty());
  }
}

TEST(Dumps, HipSegmentsGoBackIntoCreationOrder) {
  const Graph graph = parse_document(R"(digraph dot {
subgraph cluster_1 {
label="graph_1"graph[style="dashed"];
subgraph cluster_segment_0 { label="Segment 0\nLevel: 0";
"graph_1_node_10"[style="bold"shape="octagon"label="10
HOST

StreamId:2
DeviceId:1"];
}
subgraph cluster_segment_1 { label="Segment 1\nLevel: 1";
"graph_1_node_9"[style="bold
shape="record"label="9
unclosed
\<\<\<(1,1,1),(1,1,1),0\>\>\>"];
}
"graph_1_node_10" -> "graph_1_node_9"
}
})")
                          .graph();
  EXPECT_EQ(outline(graph), "kernel:unclosed kernel:HOST");
  EXPECT_EQ(graph.device(1), 1);
  EXPECT_THAT(graph.edges(), ElementsAre(Edge{1, 0}));
}

TEST(Dumps, SyclNodesStandInTheOrderDeclared) {
  const Document document = parse_document(R"(digraph dot {
"0x1" [style=bold, label="ID = 0x1\nTYPE = CGExecKernel \nNAME = _ZTS1A\nARGS = \n0) Type: Accessor Ptr: 0x7\n"];
"0x2" [style=bold, label="ID = 0x2\nTYPE = CGCopy Device-to-Host \n"];
  "0x1" -> "0x2"
  "0x5" -> "0x2"
"0x3" [style=bold, label="ID = 0x3\nTYPE = CGFillUSM \nDst: 0x9 Length: 4 Pattern: "\\n"];
"0x4" [style=bold, label="ID = 0x4\nTYPE = CGExecCommandBuffer \n"];
"0x5" [style=bold, label="ID = 0x5\nTYPE = CGHostTask \n"];
"0x6" [style=bold, label="ID = 0x6\nTYPE = None \n"];
})");
  EXPECT_EQ(outline(document.graph()), "kernel:_ZTS1A memcpy memset kernel:CGExecCommandBuffer host empty");
  EXPECT_THAT(document.graph().edges(), ElementsAre(Edge{0, 1}, Edge{4, 1}));
  EXPECT_THAT(document.warnings, ElementsAre(HasSubstr("CGExecCommandBuffer")));
}

TEST(Dumps, TaskflowModulesAreChildGraphs) {
  const Document document = parse_document(R"(digraph Taskflow {
subgraph cluster_p0xa { label="Taskflow: main";
p0x1[label="first" ];
p0x1 -> p0x3;
p0x2[label="second" ];
p0x3[shape=box3d, color=blue, label="use [m1]"];
p0x4[shape=box3d, color=blue, label="again [m1]"];
}
subgraph cluster_p0xb { label="m1";
p0x5[label="inner" ];
}
})");
  EXPECT_EQ(outline(document.graph()), "kernel:first kernel:second child{kernel:inner} child{kernel:inner}");
}

TEST(Dumps, ATaskflowLoopIsNamedByItsLabels) {
  EXPECT_THAT(
      refusal_of(R"(digraph Taskflow { p1[label="body"]; p1 -> p2; p2[label="again?" shape=diamond]; p2 -> p1; })"),
      HasSubstr(R"(p1 -> p2 -> p1 (labelled "body", "again?"))"));
}

TEST(Dumps, ModulesCannotMultiplyWithoutBound) {
  std::string text = "digraph Taskflow { top [shape=box3d, label=\"t [m0]\"]";
  for (int level = 0; level < 12; ++level) {
    text += " subgraph cluster_" + std::to_string(level) + " { label=m" + std::to_string(level) + " " +
            numbered("p" + std::to_string(level) + "_", 300,
                     " [shape=box3d, label=\"t [m" + std::to_string(level + 1) + "]\"]") +
            "}";
  }
  EXPECT_THAT(refusal_of(text + "}"), HasSubstr("repeated child graphs"));
}

TEST(DagBench, ReadsTasksInMilliseconds) {
  const std::string text = R"({"name": "w", "network": {"nodes": []}, "task_graph": {
    "tasks": [{"name": "b", "cost": 0.5}, {"name": "a", "cost": 2}],
    "dependencies": [{"source": "a", "target": "b", "size": 8}]}})";
  EXPECT_EQ(parse_document(text).graph(), graph_of("b=500 a=2000 a>b"));
  EXPECT_THAT(refusal_of(replaced(text, R"("target": "b")", R"("target": "c")")),
              HasSubstr("f:3:22: task_graph.dependencies[0]: unknown node \"c\""));
}

TEST(TorchTrace, IsAScheduleWithMeasuredCosts) {
  const Document document = parse_document(captured("inception_block_4s.trace.json"));
  const Report report = check(document.schedule);
  EXPECT_THAT(document.doubts, IsEmpty());
  EXPECT_EQ(report.verdict, Verdict::kOk);
  // CUDA's own capture of the same code has 22 nodes and 21 edges.
  EXPECT_EQ(report.stats.nodes, 22);
  EXPECT_EQ(report.stats.edges, 21);
  EXPECT_EQ(report.stats.streams, 4);
  EXPECT_EQ(report.stats.waits, 6);
  EXPECT_EQ(report.stats.redundant_waits, 0);
  EXPECT_EQ(document.graph().cost_us(0), 4.064);
  EXPECT_THAT(document.graph().label(0), HasSubstr("cutlass::Kernel2"));
}

TEST(TorchTrace, UnlinkedWaitsAreADoubtThatConvertingKeeps) {
  const Document document = parse_document(
      replaced(captured("inception_block_4s.trace.json"), "\"wait_on_stream\": 7", "\"wait_on_stream\": -1"));
  EXPECT_THAT(document.doubts, ElementsAre(HasSubstr("3 of the trace's 6 stream waits are not linked")));
  EXPECT_EQ(parse_document(to_json(document)).doubts, document.doubts);
  EXPECT_EQ(parse_document(to_dot(document.schedule, document.doubts)).doubts, document.doubts);
}

std::string event(const std::string& category, const std::string& name, int correlation, int stream,
                  const std::string& more = "") {
  return R"({"cat": ")" + category + R"(", "name": ")" + name + R"(", "ts": 0, "dur": 1, "args": {"correlation": )" +
         std::to_string(correlation) + R"(, "stream": )" + std::to_string(stream) + more + "}},";
}

// A kernel on stream 1, then `between`, then a copy on stream 2.
Document trace_around(const std::string& between) {
  return parse_document(R"({"traceEvents": [)" + event("gpu_memcpy", "b", 9, 2) + between + event("kernel", "a", 1, 1) +
                        "{}]}");
}

TEST(TorchTrace, HostSyncsGiveOrder) {
  const std::string link = R"(, "wait_on_stream": 1, "wait_on_cuda_event_record_corr_id": 2)";
  for (const std::string& sync :
       {event("cuda_sync", "Stream Sync", 3, 1), event("cuda_sync", "Context Sync", 3, -1),
        event("cuda_sync", "Event Sync", 3, -1, link) + event("cuda_runtime", "cudaEventSynchronize", 3, 0)}) {
    const Document document = trace_around(sync);
    EXPECT_THAT(document.graph().edges(), ElementsAre(Edge{0, 1})) << sync;
    EXPECT_EQ(check(document.schedule).verdict, Verdict::kOk) << sync;
    EXPECT_THAT(document.doubts, IsEmpty());
  }
  EXPECT_THAT(trace_around(event("cuda_sync", "Event Sync", 3, -1, link)).graph().edges(), IsEmpty());
}

TEST(TorchTrace, CallsWhoseEffectIsHiddenAreDoubts) {
  EXPECT_THAT(trace_around("").doubts, IsEmpty());
  for (const char* call : {"hipStreamWaitEvent", "cudaStreamSynchronize", "cudaGraphLaunch"}) {
    EXPECT_EQ(trace_around(event("cuda_runtime", call, 3, 0)).doubts.size(), 1) << call;
  }
  EXPECT_THAT(refusal_of(R"({"traceEvents": [{"cat": "cpu_op"}]})"), HasSubstr("no GPU work"));
}

}  // namespace
}  // namespace fenceline

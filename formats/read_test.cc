// DOT, and the files that other tools write.
#include "formats/read.h"

#include <gmock/gmock.h>

#include "formats/dot/dot.h"
#include "formats/json/json.h"
#include "formats/limits.h"
#include "formats/testing.h"
#include "model/checker.h"
#include "model/notation.h"

namespace fenceline {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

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
      {"digraph {\n a -> b [dir=back] }", R"(f:2:2: the edge from "a" to "b" is drawn backwards)"},
      {"digraph { a -> b [writes=x] }", "has writes, which only a node can have"},
      {"digraph { a -> b [kind=host] }", "has kind, which only a node can have"},
      {"digraph { subgraph cluster_1 { device=1; a } }", "f:1:32: a graph or subgraph has device"},
      {"digraph { G, H [kind=child] subgraph cluster_G { g } subgraph cluster_H { g } }", "in two child graphs"},
      {"digraph { G [kind=child] subgraph cluster_G { g } { subgraph cluster_G { h } } }", "split over subgraphs"},
      {"digraph { G [kind=child] subgraph cluster_G { g } a -> g }", "f:1:51: the edge from \"a\" to \"g\" crosses"},
  };
  for (const auto& [text, cause] : cases) EXPECT_THAT(refusal_of(text), HasSubstr(cause)) << text;
}

std::vector<std::string> doubts_of(std::string text) { return parse_document(std::move(text)).doubts; }

TEST(Dot, WhatLooksLikeOrderAndIsNotReadIsADoubt) {
  const std::pair<std::string, std::string> cases[] = {
      {"subgraph cluster_1 { b c } a -> b [lhead=cluster_1]", "whole cluster"},
      {"subgraph cluster_1 { a c } a -> b [ltail=cluster_1]", "whole cluster"},
      {"edge [dir=both] a -> b -> c", "without one direction"},
      {"a -> b [style=invis]", "invisible"},
      {"a; b [depends_on=a]", "depends_on is not read"},
      {"a -> G; subgraph cluster_G { x -> y }", "kind=child"},
      {"subgraph s { inconclusive=why; a }", "why"},
  };
  for (const auto& [body, doubt] : cases) {
    EXPECT_THAT(doubts_of("digraph {" + body + "}"), ElementsAre(HasSubstr(doubt))) << body;
  }
}

TEST(Dot, WhatIsOnlyDrawingIsNoDoubt) {
  for (const std::string body :
       {"rankdir=LR; a:s -> b:n [dir=forward, style=dashed, label=x, kind=data]", "subgraph cluster_G { G x }",
        "G [kind=kernel] subgraph cluster_G { x }", "0 -> 1; subgraph cluster_0 { 1 }"}) {
    EXPECT_THAT(doubts_of("digraph {" + body + "}"), IsEmpty()) << body;
  }
}

TEST(Dot, AnInnerNodeThatSaysDevice0StaysThere) {
  const Graph graph = parse_document(R"(digraph {
    G [kind=child, device=1]
    subgraph cluster_G { a; b [device=2]; H [kind=child]; subgraph cluster_H { c; d [device=0] } }
  })")
                          .graph();
  EXPECT_EQ(graph, graph_of("G{a@1 b@2 H{c@1 d}}"));
  EXPECT_EQ(parse_document(to_dot(graph)).graph(), graph);
  EXPECT_EQ(parse_document("digraph { G [kind=child, device=1] subgraph cluster_G { a } }").graph().device(0), 1);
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
    EXPECT_THAT(parse_document(captured(file)).doubts, IsEmpty());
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
    EXPECT_THAT(document.doubts, IsEmpty());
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

// A kernel, then a node of `type`, then `more`.
std::string cuda_dump(const std::string& type, const std::string& more = "") {
  return R"(digraph dot { subgraph cluster_1 { label="graph_1"
    graph_1_node_0 [style=bold label="0\nbefore"] graph_1_node_1 [label="1\n)" +
         type + "\"] graph_1_node_0 -> graph_1_node_1 }" + more + "}";
}

const char* const kSecondGraph =
    R"(subgraph cluster_2 { label="graph_2" graph_2_node_0 [style=bold label="0\nbody"] })";

TEST(Dumps, AGraphThatNoChildNodeHoldsIsRefused) {
  EXPECT_THAT(refusal_of(cuda_dump("CONDITIONAL", kSecondGraph)),
              HasSubstr(R"(node "graph_2_node_0": no child node holds its graph "graph_2")"));
}

TEST(Dumps, AnUnknownTypeIsADoubtUntilItIsGivenAKind) {
  EXPECT_THAT(doubts_of(cuda_dump("BATCH_MEM_OP")), ElementsAre(HasSubstr("BATCH_MEM_OP")));
  EXPECT_THAT(doubts_of(cuda_dump("BATCH_MEM_OP", "graph_1_node_1 [kind=memset]")), IsEmpty());
}

TEST(Dumps, AnEdgeWithATypeOrAPortIsADoubt) {
  for (const std::string mark : {"label", "headlabel", "taillabel", "tailport"}) {
    EXPECT_THAT(doubts_of(cuda_dump("HOST", "graph_1_node_0 -> graph_1_node_1 [" + mark + "=PROGRAMMATIC]")),
                ElementsAre(HasSubstr("PROGRAMMATIC")));
  }
}

TEST(Dumps, StayDumpsWhenRenamedOrAddedTo) {
  const std::string text = cuda_dump("graph_2", kSecondGraph + std::string("mine [label=added]"));
  EXPECT_EQ(outline(parse_document(replaced(text, "digraph dot", "digraph mine")).graph()),
            "kernel:before child{kernel:body} kernel:added");
}

TEST(Dumps, ADeviceIdIsKeptOrRefused) {
  const std::string inner = replaced(kSecondGraph, "body", "body\\nDeviceId:0");
  const Graph graph = parse_document(cuda_dump("graph_2\\nDeviceId:1", inner)).graph();
  EXPECT_EQ(graph.device(1), 0);
  EXPECT_EQ(graph.flat().device(graph.inner_base(1)), 0);
  EXPECT_THAT(refusal_of(cuda_dump("HOST\\nDeviceId:65536")), HasSubstr("DeviceId is over the limit"));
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
  EXPECT_THAT(document.doubts, ElementsAre(HasSubstr("CGExecCommandBuffer")));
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

// The labels of the working nodes, if each is owed before the next.
std::string chain_of(const Graph& graph) {
  const Graph& flat = graph.flat();
  std::string text;
  NodeId previous = kNoNode;
  for (const NodeId node : flat.topological_order()) {
    if (previous != kNoNode && !std::ranges::contains(flat.predecessors(node), previous)) return "no chain";
    if (!flat.silent(node)) text += flat.label(node);
    previous = node;
  }
  return text;
}

TEST(Dumps, EveryTaskflowReleaseGivesTheSameOrder) {
  for (const std::string release : {"3.10.0", "3.11.0", "4.1.0"}) {
    for (const auto& [program, order] : {std::pair("module", "axyb"), {"subflow", "xyb"}}) {
      const Document document = parse_document(captured("taskflow-" + release + "-" + program + ".dot"));
      EXPECT_EQ(chain_of(document.graph()), order) << release;
      EXPECT_THAT(document.doubts, IsEmpty()) << release;
    }
  }
}

TEST(Dumps, ATaskflowSubflowFollowsItsOwnersPredecessors) {
  const Document document = parse_document(R"(digraph Taskflow {
    p1 [label=a] p1 -> p2 p2 [label=S]
    subgraph cluster_p2 { label="Subflow: S"
      p3 [label=T] p3 -> p2
      subgraph cluster_p3 { label="Subflow: T" p4 [label=x] p4 -> p3 }
    } })");
  EXPECT_EQ(chain_of(document.graph()), "ax");
  EXPECT_THAT(document.doubts, IsEmpty());
}

TEST(Dumps, ATaskflowModuleThatNamesLeaveOpenIsNotGuessed) {
  const auto dump = [](const std::string& tasks, const std::string& first, const std::string& second) {
    std::string text = R"(digraph Taskflow { subgraph cluster_p { label="Taskflow: main")";
    for (size_t task = 0; task < tasks.size(); ++task) {
      text += " p" + std::to_string(task) + " [shape=box3d, label=" + tasks[task] + "]";
    }
    return text + "} subgraph cluster_q { label=" + first + " x } subgraph cluster_r { label=" + second + " y } }";
  };
  EXPECT_THAT(doubts_of(dump("AB", "A", "B")), IsEmpty());
  EXPECT_THAT(doubts_of(dump("ABA", "A", "B")), ElementsAre(HasSubstr("several module tasks are named \"A\"")));
  EXPECT_THAT(refusal_of(dump("AA", "A", "A")), HasSubstr("which module the task \"A\" runs"));
  EXPECT_THAT(refusal_of(dump("ABC", "A", "B")), HasSubstr("which module the task \"C\" runs"));
  EXPECT_THAT(refusal_of(dump("A", "A", "B")), HasSubstr("no task runs its cluster \"B\""));
}

TEST(Dumps, WhatTaskflowDecidesAsItRunsOrDoesNotDrawIsADoubt) {
  const std::pair<std::string, std::string> cases[] = {
      {"p1 [shape=diamond] p1 -> p2 p1 -> p3", "every branch"},
      {R"(p1 subgraph cluster_p1 { label="Subflow: S" p2 })", "detached"},
      {R"(p1 subgraph cluster_p1 { label="cudaFlow: F" p2 [label=H2D] p2 -> p1 })", "kind of GPU work \"H2D\""},
  };
  for (const auto& [body, doubt] : cases) {
    EXPECT_THAT(doubts_of("digraph Taskflow {" + body + "}"), ElementsAre(HasSubstr(doubt))) << body;
  }
}

TEST(Dumps, TaskflowsCudaGraphKeepsKindsAndRefusesChildGraphs) {
  const std::string start = R"(digraph cudaGraph { subgraph cluster_p { label="cudaGraph-L1" p1 [label=memcpy] )";
  const Document document = parse_document(start + "p2 [label=kernel] } }");
  EXPECT_EQ(outline(document.graph()), "memcpy kernel:kernel");
  EXPECT_THAT(document.doubts, IsEmpty());
  EXPECT_THAT(refusal_of(start + "p2 [shape=folder] } }"), HasSubstr("which cluster this child node holds"));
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
  EXPECT_THAT(refusal_of(text + " subgraph cluster_12 { label=m12 } }"), HasSubstr("repeated child graphs"));
}

TEST(DagBench, ReadsTasksInMilliseconds) {
  const std::string text = R"({"name": "w", "network": {"nodes": []}, "task_graph": {
    "tasks": [{"name": "b", "cost": 0.5}, {"name": "a", "cost": 2}],
    "dependencies": [{"source": "a", "target": "b", "size": 8}]}})";
  EXPECT_EQ(parse_document(text).graph(), graph_of("b=500 a=2000 a>b"));
  EXPECT_THAT(refusal_of(replaced(text, R"("target": "b")", R"("target": "c")")),
              HasSubstr("f:3:22: task_graph.dependencies[0]: unknown node \"c\""));
  EXPECT_THAT(doubts_of(text), IsEmpty());
  for (const std::string before : {R"("tasks")", R"("cost")", R"("size")"}) {
    EXPECT_THAT(doubts_of(replaced(text, before, R"("after": "a", )" + before)), ElementsAre(HasSubstr("\"after\"")));
  }
  EXPECT_THAT(refusal_of(replaced(text, R"("network")", R"("ops")")), HasSubstr("ops: not read in a DAGBench"));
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
  const std::string last_sync = event("cuda_runtime", "cudaDeviceSynchronize", 10, 0);
  EXPECT_THAT(trace_around(last_sync + event("cuda_runtime", "cudaMemcpyAsync", 3, 0)).doubts, IsEmpty());
  for (const char* call : {"hipStreamWaitEvent", "cudaStreamSynchronize", "cudaGraphLaunch", "cudaMemcpy", "cudaFree",
                           "hipMemcpyWithStream", "cuStreamWaitValue32"}) {
    EXPECT_EQ(trace_around(last_sync + event("cuda_runtime", call, 3, 0)).doubts.size(), 1) << call;
  }
  EXPECT_EQ(trace_around(last_sync + event("cuda_sync", "Unknown Sync", 3, 0)).doubts.size(), 1);
  EXPECT_THAT(trace_around(last_sync + event("gpu_barrier", "b", 3, 1)).doubts, ElementsAre(HasSubstr("gpu_barrier")));
  EXPECT_THAT(refusal_of(R"({"traceEvents": [{"cat": "cpu_op"}]})"), HasSubstr("no GPU work"));
}

TEST(TorchTrace, SeveralStreamsWithNoSyncAtAllAreADoubt) {
  EXPECT_THAT(trace_around("").doubts, ElementsAre(HasSubstr("2 streams but no wait or sync at all")));
}

TEST(TorchTrace, AdviceFitsTheVendor) {
  for (const std::string call : {"StreamWaitEvent", "StreamSynchronize", "LaunchKernel"}) {
    EXPECT_THAT(trace_around(event("cuda_runtime", "cuda" + call, 3, 0)).doubts, ElementsAre(HasSubstr("CUPTI")));
    EXPECT_THAT(trace_around(event("cuda_runtime", "hip" + call, 3, 0)).doubts,
                ElementsAre(AllOf(HasSubstr("hipGraphDebugDotPrint"), Not(HasSubstr("CUPTI")))));
  }
}

TEST(TorchTrace, AWaitFindsItsRecordOnAnotherDevice) {
  const std::string wait = event("cuda_sync", "Stream Wait Event", 3, 2,
                                 R"(, "device": 1, "wait_on_stream": 1, "wait_on_cuda_event_record_corr_id": 2)");
  const Document document = parse_document(R"({"traceEvents": [)" + event("kernel", "a", 1, 1) + wait +
                                           event("kernel", "b", 4, 2, R"(, "device": 1)") + "{}]}");
  EXPECT_THAT(document.graph().edges(), ElementsAre(Edge{0, 1}));
}

// Two kernels of 10 microseconds on one stream. The first starts at 100, and the second comes from the given call.
Document two_kernels(int correlation, const std::string& start) {
  const auto kernel = [](int call, const std::string& time) {
    return replaced(event("kernel", "k", call, 1), R"("ts": 0, "dur": 1)", R"("dur": 10, "ts": )" + time);
  };
  return parse_document(R"({"traceEvents": [)" + kernel(1, "100") + kernel(correlation, start) + "{}]}");
}

TEST(TorchTrace, TimesThatContradictAStreamsOrderAreADoubt) {
  EXPECT_THAT(two_kernels(1, "110").doubts, IsEmpty());
  // A programmatic dependent launch starts early, and still in order.
  EXPECT_THAT(two_kernels(2, "105").doubts, IsEmpty());
  EXPECT_THAT(two_kernels(1, "105").doubts, ElementsAre(HasSubstr("too early")));
  EXPECT_THAT(two_kernels(2, "50").doubts, ElementsAre(HasSubstr("too early")));
}

TEST(TorchTrace, MeasuresFromTheFirstStartToTheLastEnd) {
  EXPECT_EQ(two_kernels(2, "130.5").measured_us, 40.5);
  EXPECT_EQ(two_kernels(2, "50").measured_us, 60);
  EXPECT_EQ(parse_document("digraph { a }").measured_us, std::nullopt);
}

}  // namespace
}  // namespace fenceline

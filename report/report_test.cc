#include <gmock/gmock.h>

#include <algorithm>

#include "formats/json/reader.h"
#include "formats/testing.h"
#include "model/checker.h"
#include "model/notation.h"
#include "report/escape.h"
#include "report/json.h"
#include "report/page.h"
#include "report/table.h"
#include "report/text.h"

namespace fenceline {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

Report checked(std::string_view graph, std::string_view ops) { return check(schedule_of(graph_of(graph), ops)); }

TEST(Text, AnUnorderedPairNamesTheEdgeTheWitnessAndTheRepair) {
  const Report report = checked("A>G{g}", "0: record in; run A; 1: wait in; run g; record out; 0: wait out");
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_EQ(finding_text(report, report.findings[0]), R"(unordered: g (in G) can start before A has finished
  owed by  the edge A -> G
  ops      ops[1] (run A) on stream 0
           ops[3] (run g) on stream 1
  witness  1. stream 0  run @entry
           2. stream 0  record in                ops[0]
           3. stream 1  wait in                  ops[2]
           4. stream 1  start g                  ops[3]
           but A has not run yet
  repair   record an event after ops[1] (run A) on stream 0,
           and wait for it before ops[3] (run g) on stream 1
)");
}

TEST(Text, EveryKindSaysItsCause) {
  EXPECT_THAT(report_text(checked("A", "0: run A")), StartsWith("OK"));
  EXPECT_THAT(report_text(checked("A", "")), HasSubstr("missing: no op runs A"));
  EXPECT_THAT(report_text(checked("A", "0: run A; run A")), HasSubstr("ops[1] (run A)"));
  EXPECT_THAT(report_text(checked("A>B", "0: run B; run A")), HasSubstr("forces the opposite order"));
  EXPECT_THAT(report_text(checked("A>B", "0: run A; any B")), HasSubstr("but A is still running"));
  EXPECT_THAT(report_text(checked("A!x B?x", "0: run A; any B")), HasSubstr("buffer x, which A writes and B reads"));
  EXPECT_THAT(report_text(checked("M:alloc!x>F:free!x>A?x", "0: run M; run F; run A")),
              HasSubstr("A touches buffer x after F has freed it"));
  EXPECT_THAT(report_text(checked("", "0: await x; set y; 1: await y; set x")),
              HasSubstr("ops[0] (await x) on stream 0 is stuck behind ops[2] (await y) on stream 1"));
  Schedule cached = schedule_of(graph_of("A!x>H:host?x"), "0: run A; run H");
  cached.release = Scope::kDevice;
  EXPECT_THAT(report_text(check(cached)), AllOf(HasSubstr("H may not see what A wrote to buffer x"),
                                                HasSubstr("add a system fence after ops[0] (run A)")));
}

TEST(Text, ACrashShowsItsOutputAsText) {
  Report report;
  report.add({.kind = FindingKind::kCrash, .detail = "died of signal 11\n\x1b[2Jlast words\n"});
  EXPECT_EQ(findings_explained(report), "crash: died of signal 11\n  detail   \\x1b[2Jlast words\n");
}

TEST(Text, AnInconclusiveReportSaysWhy) {
  Report report;
  report.leave_undecided("no links");
  EXPECT_THAT(report_text(report), AllOf(StartsWith("INCONCLUSIVE"), HasSubstr("note: no links")));
}

TEST(Text, StaysShortAndShowsTheRareKind) {
  GraphBuilder builder;
  Schedule schedule;
  for (NodeId node = 0; node < 2000; ++node) {
    builder.add_numbered_kernel();
    if (node > 0) builder.add_edge(node - 1, node);
    schedule.ops.push_back(Op::run(node < 1000 ? 0 : node % 2, node));
  }
  schedule.graph = std::move(builder).build();
  Report report = check(schedule);
  ASSERT_EQ(report.findings.size(), 999);
  report.add({.kind = FindingKind::kMismatch, .detail = "rare"});
  const std::string text = report_text(report);
  EXPECT_LT(std::ranges::count(text, '\n'), 80);
  EXPECT_THAT(text, AllOf(HasSubstr("mismatch: rare"), HasSubstr("more steps"), HasSubstr("and 985 more")));
}

TEST(Text, PositionsAreThoseInTheFile) {
  const Report report = check(parse_document(R"({"nodes": [{"id": "G", "graph": {"nodes": [{"id": "a"}, {"id": "b"}]}}],
    "ops": [{"stream": 0, "run": "G"}, {"stream": 0, "wait": ["x", "y"]}, {"stream": 0, "wait": ["z"]}]})")
                                  .schedule);
  EXPECT_THAT(report_text(report), AllOf(HasSubstr("ops[1] (wait y)"), HasSubstr("ops[2] (wait z)")));
  EXPECT_THAT(report_json(report), HasSubstr(R"({"op": 2, "stream": 0, "wait": "z"})"));
}

TEST(Json, HasTheVerdictTheFindingsAndTheStats) {
  const JsonDocument json(Source("", report_json(checked("A=5>G{g}", "0: run g; 1: run A"))));
  EXPECT_EQ(json.root().at("verdict").string(), "fault");
  const JsonValue finding = *json.root().at("findings").items().begin();
  EXPECT_EQ(finding.at("kind").string(), "unordered");
  EXPECT_EQ(finding.at("before").string(), "A");
  EXPECT_EQ(finding.at("after").string(), "g");
  EXPECT_EQ((*finding.at("after_in").items().begin()).string(), "G");
  EXPECT_EQ((*finding.at("edges").items().begin()).two_strings()[1], "G");
  EXPECT_EQ(finding.at("witness").size(), 3);
  EXPECT_EQ(finding.at("repair").at("kind").string(), "wait_and_submit");
  const std::pair<const char*, double> stats[] = {{"nodes", 2}, {"edges", 1},           {"streams", 2},
                                                  {"waits", 0}, {"redundant_waits", 0}, {"makespan_us", 6.8}};
  for (const auto& [key, value] : stats) EXPECT_EQ(json.root().at("stats").at(key).number(), value) << key;
}

TEST(Relaunch, IsToldInTheUsersOwnIds) {
  Schedule schedule = schedule_of(graph_of("A>G{g}"), "0: run A; record a; 1: wait a; run g");
  schedule.launch_stream.reset();
  const Report report = check_with_relaunch(schedule);
  EXPECT_THAT(report_text(report),
              AllOf(HasSubstr("relaunch: A (launch 2) can start before g (in G, launch 1) has finished"),
                    HasSubstr("launch 2 ops[0] (run A)")));
  EXPECT_THAT(report_json(report),
              AllOf(HasSubstr(R"("before": "g")"), HasSubstr(R"("after_launch": 2)"), Not(HasSubstr("launch 1/"))));
}

const Table kTable{.header = {"name", "gain"}, .rows = {{{"=cmd|\"x\",<b>"}, Cell::number(-1.25, 2)}, {{"\u00e9"}}}};

TEST(Table, IsAlignedByCharacters) {
  EXPECT_EQ(table_text(kTable), "name           gain\n=cmd|\"x\",<b>  -1.25\n\u00e9\n");
}

TEST(Table, TextStaysTextAndNumbersStayNumbers) {
  EXPECT_EQ(table_csv(kTable), "name,gain\n\"'=cmd|\"\"x\"\",<b>\",-1.25\n\u00e9,\n");
  EXPECT_THAT(table_markdown(kTable), HasSubstr("| --- | ---: |\n| =cmd\\|\"x\",\\<b\\> |"));
  EXPECT_THAT(table_html(kTable), HasSubstr("=cmd|&quot;x&quot;,&lt;b&gt;"));
}

TEST(Escape, LeavesNothingThatXmlOrAFenceCannotHold) {
  EXPECT_EQ(escape_xml("a\x01\xff\uFFFF&\n"), "a\\x01\\xff\uFFFD&amp;\n");
  EXPECT_EQ(markdown_code_block("````\nx"), "`````\n````\nx\n`````\n");
}

TEST(Page, ScalesBarsToTheLongestAndEscapesEveryString) {
  const std::string hostile = "\"></script><i>";
  const BarPlot plot{hostile, {{hostile, 1, 4.0}, {"b", 2}}, hostile};
  const std::string html =
      page_html({hostile, hostile, Tone::kBad, {{hostile, hostile, {plot}, {{hostile}, {{{hostile}}}}, hostile}}});
  EXPECT_THAT(html, AllOf(HasSubstr("width:25.00%"), HasSubstr("width:50.00%"), HasSubstr("left:100.00%")));
  EXPECT_THAT(html, Not(HasSubstr("<i>")));
}

}  // namespace
}  // namespace fenceline

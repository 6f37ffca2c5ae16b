// No command loses a finding or a doubt that another one has.
#include <fmt/format.h>

#include "formats/json/json.h"
#include "model/checker.h"
#include "proptests/judge.h"
#include "proptests/suites/jobs/command_test.h"

namespace fenceline {
namespace {

using enum Flaw;
using testing::ElementsAre;
using testing::HasSubstr;

class OneVerdict : public CommandTest {
 protected:
  // A policy that gives this line whatever it is asked.
  std::string answering(const std::string& line) const {
    write("answer", line + "\n");
    return "--policy 'exec:while read -r _; do cat answer; done'";
  }

  Ran check_text(const std::string& text, const std::string& options = "") const {
    write("input", text);
    return sh("fenceline check input " + options);
  }
};

// The property: on a random graph, which may have a doubt, a right or flawed policy gets one verdict from all.
TEST_F(OneVerdict, CheckCompareViewGateAndTheLibraryAgree) {
  constexpr uint64_t kSeed = 1;
  // No flaw shows on this graph, so a gate on it and one more is a verdict on that one.
  write("one.dot", "digraph { A }");
  ASSERT_THAT(sh("fenceline gate --baseline empty.json --update --cases 0 one.dot " + flawed({})), Exits(0));
  std::map<Verdict, int> seen;
  for (uint64_t index = 0; index < 60; ++index) {
    SCOPED_TRACE(fmt::format("case {} of seed {}", index, kSeed));
    Random random = Random::for_case(kSeed, index);
    const Flaw flaw =
        random.pick(std::array{kNone, kNone, kNoEntryFence, kSignalsStaySet, kNoFenceForHost, kEmptyLeafHangs,
                               kDevicesShareStreams, kOneStreamTooMany, kReaderDisplaced});
    Case tried{random_graph(random, {.features = kEveryFeature.features, .min_nodes = 4, .max_nodes = 12})};
    if (random.one_in(3)) tried.doubts = {"some edges are unknown"};
    write("g.json", to_json(Document{.schedule = {.graph = tried.graph}, .doubts = tried.doubts}));

    const Verdict verdict = judge(*make_flawed_policy({flaw}), tried, {}, {}, {}).verdict;
    ++seen[verdict];
    const int status = verdict == Verdict::kOk ? 0 : verdict == Verdict::kFault ? 1 : 3;
    const std::string policy = flawed({flaw});
    EXPECT_THAT(sh("fenceline check g.json " + policy), Exits(status));
    EXPECT_THAT(sh("fenceline compare g.json " + policy), Exits(status));
    EXPECT_THAT(sh("fenceline gate --baseline empty.json g.json " + policy), Exits(status));
    const std::array headlines = {">OK: ", ">FAULT: ", ">INCONCLUSIVE: "};
    EXPECT_THAT(sh("fenceline view g.json " + policy), Prints(0, headlines[static_cast<size_t>(verdict)]));
  }
  for (const Verdict verdict : {Verdict::kOk, Verdict::kFault, Verdict::kInconclusive}) EXPECT_GE(seen[verdict], 5);
}

TEST_F(OneVerdict, FuzzAgreesWithTheLibraryCaseByCase) {
  int faulty = 0;
  for (uint64_t index = 100; index < 130; ++index) {
    const Case tried = case_of_run(/*seed=*/1, index);
    const bool is_ok = judge(*make_flawed_policy({kOneStreamTooMany}), tried, {}, {}, {}).verdict == Verdict::kOk;
    faulty += !is_ok;
    EXPECT_THAT(sh(fmt::format("fenceline fuzz --on sim --case {} {}", index, flawed({kOneStreamTooMany}))),
                Exits(is_ok ? 0 : 1))
        << index;
  }
  EXPECT_THAT(faulty, testing::AllOf(testing::Gt(3), testing::Lt(27)));
}

TEST_F(OneVerdict, AnAnswersDoubtsReachEveryCommand) {
  write("g.dot", "digraph { A }");
  for (const char* extra :
       {R"("inconclusive": ["\\u001b[2J"])", R"("memory": {"x": 0})", R"("peak": 4)", R"("edges": [["A", "B"]])"}) {
    write("doubter.sh", fmt::format(R"($ROOT/examples/exec/scheduler | sed -u 's/^{{/{{{}, /')", extra));
    const std::string policy = " --policy 'exec:bash doubter.sh'";
    for (const char* command :
         {"check g.dot", "compare g.dot", "fuzz --on sim --cases 5",
          "fuzz --cases 5 --against serial --streams 1 --max-nodes 0", "gate --baseline new.json --update --cases 5"}) {
      const Ran ran = sh(std::string("fenceline ") + command + policy);
      EXPECT_THAT(ran, Exits(3)) << command << " with " << extra;
      EXPECT_FALSE((ran.out + ran.err).contains('\x1b')) << command;
    }
    EXPECT_THAT(sh("fenceline schedule g.dot" + policy + " | fenceline check -"), Exits(3)) << extra;
  }
  EXPECT_THAT(sh("fenceline check g.dot " + answering(R"({"_mine": [1], "ops": [{"stream": 0, "run": "A"}]})")),
              Exits(0));
}

TEST_F(OneVerdict, AnAnswersOwnNodesAreJudgedBesideTheGraph) {
  const std::string ops = R"("ops": [{"stream": 0, "run": "B"}, {"stream": 0, "run": "A"}])";
  const std::string with_buffer = R"({"nodes": [{"id": "A", "writes": ["t"]}, {"id": "B", "reads": ["t"]}], )";
  EXPECT_THAT(findings_in(check_text("digraph { A B }", "--json " + answering(with_buffer + ops + "}")).json()),
              ElementsAre("unordered A>B"));
  const std::string without_edge = R"({"nodes": [{"id": "A"}, {"id": "B"}], "edges": [], )";
  EXPECT_THAT(check_text("digraph { A -> B }", answering(without_edge + ops + "}")), Exits(1));
  EXPECT_THAT(check_text("digraph { A B }", answering(without_edge + ops + "}")), Exits(0));
}

TEST_F(OneVerdict, NoKeyOfAFileThatCouldHoldOrderIsPassedOver) {
  const std::string start = R"({"edges": [], "nodes": [{"id": "A"}, {"id": "B")";
  EXPECT_THAT(check_text(start + R"(}], "steps": [{"stream": 0, "run": "A"}]})"), Complains(2, "go under \"ops\""));
  EXPECT_THAT(check_text(start + R"(}], "order": [["A", "B"]]})"), Prints(3, "\"order\""));
  EXPECT_THAT(check_text(start + R"(, "needs": []}, {"id": "C", "needs": ["A"]}]})"), Prints(3, "\"needs\""));
  EXPECT_THAT(check_text(start + R"(}], "launch_stream": 0})"), Exits(3));
  const Ran harmless = check_text(start + R"(, "_shape": [2, 2], "flops": 8}]})");
  EXPECT_THAT(harmless, Exits(0));
  EXPECT_THAT(harmless.err, HasSubstr("\"flops\""));
  EXPECT_THAT(sh("fenceline gate --baseline b.json --update --cases 1 input").err, HasSubstr("\"flops\""));
}

TEST_F(OneVerdict, AChildsDeviceGoesToItsNodesUnlessTheyNameTheirOwn) {
  const auto with_inner = [&](std::string_view device) {
    return check_text(
        fmt::format(R"({{"nodes": [{{"id": "G", "device": 1, "graph": {{"nodes": [{{"id": "a"{}}}, {{"id": "b"}}]}}}}],
        "ops": [{{"stream": 0, "run": "a"}}, {{"stream": 0, "run": "b"}}]}})",
                    device));
  };
  EXPECT_THAT(with_inner(""), Exits(0));
  EXPECT_THAT(with_inner(R"(, "device": 0)"), Prints(1, "b (in G) is a kernel of device 1, on a stream of device 0"));
}

TEST_F(OneVerdict, APolicyIsHeldToItsStreamsUnlessAnyWillDo) {
  const std::string run = "fenceline fuzz --on sim --cases 100 " + flawed({kOneStreamTooMany});
  EXPECT_THAT(sh(run + " --streams 1"), Prints(1, "device 0 has 2 streams, where the policy was given 1"));
  EXPECT_THAT(sh(run + " --streams any"), Exits(0));
  EXPECT_THAT(sh(run + " --streams 1 --streams any"), Exits(0));
  EXPECT_THAT(sh(run + " --streams many"), Complains(2, "--streams"));
}

TEST_F(OneVerdict, AnEnumerationThatIsCutShortProvesNothing) {
  const Ran ran = sh("fenceline fuzz --on sim --exhaustive 7 --time 200ms");
  EXPECT_THAT(ran, Prints(3, "some of the DAGs"));
  EXPECT_THAT(sh("fenceline fuzz --on sim --exhaustive 3 --time 1m"), Prints(0, ", every DAG"));
}

TEST_F(OneVerdict, AHangThatOutlastsTheRunIsNoPass) {
  write("late.sh", "for _ in $(seq 30); do read -r line; $ROOT/examples/exec/scheduler <<<\"$line\"; done; sleep 77");
  EXPECT_THAT(sh("timeout 30 fenceline fuzz --on sim --jobs 1 --time 2s --timeout 1m --policy 'exec:bash late.sh'"),
              Prints(3, "had not come when the time ran out"));
}

TEST_F(OneVerdict, AWaitThatMissesItsRecordIsNamedAsTheCause) {
  const std::string graph =
      R"({"nodes": [{"id": "A"}, {"id": "B"}], "edges": [["A", "B"]], "ops": [{"stream": 0, "run": "A"}, )";
  const std::string record = R"({"stream": 0, "record": "e"}, )";
  const std::string wait = R"({"stream": 1, "wait": ["e"]}, )";
  const std::string end = R"({"stream": 1, "run": "B"}]})";
  const Ran early = check_text(graph + wait + record + end);
  EXPECT_THAT(early, Prints(1, "the event is not recorded yet"));
  EXPECT_THAT(early.out, HasSubstr("(0 redundant)"));
  EXPECT_THAT(check_text(graph + record + R"({"stream": 2, "record": "e"}, )" + wait + end),
              Prints(1, "recorded again"));
}

TEST_F(OneVerdict, CompareChargesForRecordsAndHostSyncs) {
  write("g.dot", "digraph { A -> {B C} -> D }");
  const Ran ran =
      sh("fenceline compare g.dot --json " + flawed({}) + " " + flawed({kRecordsTwice}) + " " + flawed({kSyncsToo}));
  std::vector<JsonValue> rows;
  for (const JsonValue row : ran.json().at("rows").items()) rows.push_back(row);
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[1].at("records").uint32(), rows[0].at("records").uint32() + 1);
  EXPECT_EQ(rows[2].at("syncs").uint32(), 1);
  EXPECT_GT(rows[2].at("makespan_us").number(), rows[0].at("makespan_us").number());
}

}  // namespace
}  // namespace fenceline

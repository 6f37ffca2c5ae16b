// Our models against what the real ROCm runtimes and AdaptiveCpp did. sched/testdata/README.md describes the files.
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include "formats/json/reader.h"
#include "model/checker.h"
#include "sched/policies.h"
#include "sched/prune.h"

namespace fenceline {
namespace {

using Names = std::vector<std::string_view>;

// Returns how many there were.
int for_each_line(const std::string& path, auto test) {
  std::ifstream file(path);
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    SCOPED_TRACE(path + ":" + std::to_string(++number));
    test(JsonDocument(Source(path, line)).root());
  }
  return number;
}

std::set<Names> name_lists(JsonValue lists) {
  std::set<Names> all;
  for (const JsonValue list : lists.items()) {
    Names names;
    for (const JsonValue name : list.items()) names.push_back(name.string());
    all.insert(names);
  }
  return all;
}

void expect_as_rocm_did(JsonValue line) {
  GraphBuilder builder;
  while (builder.size() < line.at("nodes").uint32()) builder.add_numbered_kernel();
  for (const JsonValue edge : line.at("edges").items()) {
    const auto id = [&](int end) { return std::stoul(std::string(edge.two_strings()[end].substr(1))); };
    builder.add_edge(id(0), id(1));
  }
  const std::string policy = "rocm-" + std::string(line.at("release").string().substr(0, 3));
  const Report report = check(find_builtin_policy(policy)->scheduler(std::move(builder).build(), {}));

  std::map<StreamId, Names> runs;
  for (const Op op : report.schedule.ops) {
    if (op.kind == OpKind::kRun) runs[op.stream].push_back(report.schedule.node_name(op.target));
  }
  std::set<Names> streams;
  for (const auto& [stream, names] : runs) streams.insert(names);
  EXPECT_EQ(streams, name_lists(line.at("streams"))) << policy;
  std::set<Names> unordered;
  for (const Finding& finding : report.findings) {
    unordered.insert({report.schedule.node_name(finding.before), report.schedule.node_name(finding.after)});
  }
  EXPECT_EQ(unordered, name_lists(line.at("unordered"))) << policy;
}

TEST(Recorded, EachRocmModelHasItsReleasesStreamsAndUnorderedPairs) {
  EXPECT_EQ(for_each_line("sched/testdata/rocm-recorded.jsonl", expect_as_rocm_did), 4 * 56);
}

std::vector<NodeId> ids(JsonValue list) {
  std::vector<NodeId> all;
  for (const JsonValue id : list.items()) all.push_back(id.uint32());
  return all;
}

void expect_as_adaptivecpp_did(JsonValue line) {
  const std::vector<NodeId> complete = ids(line.at("complete"));
  GraphBuilder builder;
  for (const JsonValue required : line.at("requirements").items()) {
    const NodeId node = builder.add_node({.complete = std::ranges::contains(complete, builder.size())});
    for (const NodeId other : ids(required)) builder.add_edge(other, node);
  }
  const Graph pruned = prune(std::move(builder).build(), line.at("depth").uint32());
  NodeId node = 0;
  for (const JsonValue kept : line.at("kept").items()) {
    const std::span<const NodeId> list = pruned.predecessors(node++);
    EXPECT_EQ(std::vector(list.begin(), list.end()), ids(kept));
  }
  EXPECT_EQ(pruned.edges().size(), pruned.distinct_edge_count());
}

TEST(Recorded, PruningWithADepthKeepsWhatAdaptiveCppKeptInOrder) {
  EXPECT_EQ(for_each_line("sched/testdata/acpp-pruning.jsonl", expect_as_adaptivecpp_did), 200);
}

}  // namespace
}  // namespace fenceline

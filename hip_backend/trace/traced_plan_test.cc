// Saved traces of real runtimes become the right schedules, and damaged ones show their damage. No runtime is needed.
#include "hip_backend/trace/traced_plan.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "hip_backend/trace/packet_nodes.h"
#include "hip_backend/trace/trace_file.h"
#include "model/checker.h"
#include "model/notation.h"

namespace fenceline::hip {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::ThrowsMessage;

struct Saved {
  Saved(std::string_view name, std::string_view nodes)
      : graph(graph_of(nodes)),
        traces(read_traces(Source::read("hip_backend/trace/testdata/" + std::string(name) + ".json"))) {}

  std::string findings() const {
    const Plan plan = plan_from_traces(graph, traces);
    return findings_text(check_with_relaunch(plan.schedule, {}, &plan.both_launches.value()));
  }

  // The entry that carries out a node, in the trace of one launch.
  Entry& entry_of(NodeId node) {
    const PacketNodes nodes = find_packet_nodes(traces[0], graph.flat());
    const auto carries = [&](const PacketNodes::Role& role) {
      return std::ranges::contains(role.runs, node, &NodeRun::node);
    };
    return traces[0].entries.at(std::ranges::find_if(nodes.roles, carries) - nodes.roles.begin());
  }

  Graph graph;
  std::vector<Trace> traces;
};

Saved fifth_successor() { return {"fifth_successor-6.3.3", "a b c d e R R>b R>e R>d R>a R>c"}; }
Saved host_write() { return {"host_write-7.2.4", "h:host!x k0 k?x k0>h>k"}; }
Saved every_kind() {
  return {"every_kind-6.3.3",
          "m:alloc!x c:memcpy=48!x s:memset k?x h:host r:event_record w:event_wait f:free!x m>c>s>k>h>r>w>f"};
}

TEST(SavedTraces, AHostNodeBehindADeadlockIsNotAlsoMissing) {
  Saved saved("stuck_callback-develop", "e:empty a h:host e>a e>h");
  EXPECT_EQ(findings_text(check(plan_from_traces(saved.graph, saved.traces).schedule)), "deadlock certain");
  for (Entry& entry : saved.traces[0].entries) entry.waits_for_nothing = false;
  EXPECT_THAT(findings_text(check(plan_from_traces(saved.graph, saved.traces).schedule)), HasSubstr("missing h"));
}

TEST(SavedTraces, ShowTheFaultsOfTheirRuntimes) {
  EXPECT_EQ(fifth_successor().findings(), "unordered R>c");
  EXPECT_EQ(host_write().findings(), "stale h>k unacquired");
  EXPECT_EQ(every_kind().findings(), "ok");
}

TEST(SavedTraces, AreWrittenBackUnchanged) {
  const std::vector<Trace> traces = every_kind().traces;
  EXPECT_EQ(to_json(traces), Source::read("hip_backend/trace/testdata/every_kind-6.3.3.json").text());
  EXPECT_EQ(read_traces(Source("again", to_json(traces))), traces);
}

TEST(SavedTraces, OneThatPointsPastItsEntriesIsRefused) {
  std::vector<Trace> traces = host_write().traces;
  traces[0].entries[0].after = {1000};
  EXPECT_THAT([&] { read_traces(Source("bad", to_json(traces))); },
              ThrowsMessage<InputError>(HasSubstr("entries[0].after[0]")));
}

TEST(SavedTraces, KeepGridsArgumentsAndAllocations) {
  Saved saved = every_kind();
  EXPECT_THAT(saved.entry_of(3).dispatch.grid, ElementsAre(1, 1, 1));
  EXPECT_GT(saved.entry_of(2).dispatch.arguments.size(), 8) << "the runtime's fill kernel takes more than 64 bytes";
  EXPECT_EQ(saved.entry_of(1).copy.bytes, 64 << 10);
  EXPECT_FALSE(saved.traces[0].allocations.empty());
}

TEST(TracedPlan, PutsCopiesAndHostNodesOffTheGpuAndHidesAllocations) {
  const Saved saved = every_kind();
  const Plan plan = plan_from_traces(saved.graph, saved.traces);
  EXPECT_THAT(plan.schedule.stream_devices, Contains(Pair(testing::_, kCopyEngine)));
  EXPECT_THAT(plan.schedule.stream_devices, Contains(Pair(testing::_, kHostThread)));
  for (const NodeId node : {0, 1, 2, 3, 4, 7})
    EXPECT_EQ(plan.schedule.graph.enabled(node), node != 0 && node != 7) << node;
  EXPECT_THAT(plan.notes, Contains(HasSubstr("alloc nodes left no packets")));
}

TEST(TracedPlan, AnAcquireOfSystemScopeMendsAStaleRead) {
  Saved saved = host_write();
  for (Trace& trace : saved.traces) {
    for (Entry& entry : trace.entries) {
      if (entry.kind == Entry::Kind::kDispatch)
        entry.header = (entry.header & ~(3 << kAcquireScopeShift)) | kSystemScope << kAcquireScopeShift;
    }
  }
  EXPECT_EQ(saved.findings(), "ok");
}

TEST(TracedPlan, APacketThatLosesItsBarrierBitOvertakes) {
  Saved saved = every_kind();
  saved.entry_of(3).header &= ~(1 << kBarrierBitShift);
  EXPECT_THAT(saved.findings(), HasSubstr("unordered s>k"));
}

TEST(TracedPlan, AKernelOnAnotherDeviceIsRejected) {
  Saved saved = fifth_successor();
  saved.entry_of(0).device = 1;
  EXPECT_THROW(saved.findings(), PolicyFailure);
}

TEST(TracedPlan, WhatCannotBeTrustedIsUndecided) {
  Saved doubted = host_write();
  doubted.traces[1].doubt = "a signal was reused";
  EXPECT_THAT([&] { doubted.findings(); }, ThrowsMessage<Undecided>("a signal was reused"));

  Saved garbled = fifth_successor();
  garbled.entry_of(0).dispatch.arguments[2] = 99;
  EXPECT_THAT([&] { garbled.findings(); }, ThrowsMessage<Undecided>(HasSubstr("arguments that it was never given")));
}

}  // namespace
}  // namespace fenceline::hip

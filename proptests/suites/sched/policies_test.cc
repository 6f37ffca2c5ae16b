// What every policy promises, on random graphs with every feature.
#include "sched/policies.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <set>

#include "model/checker.h"
#include "model/notation.h"
#include "model/timing/bounds.h"
#include "proptests/rapidcheck.h"
#include "proptests/suites/sched/reference.h"
#include "sched/prune.h"
#include "sched/streams.h"

namespace fenceline {

void showValue(const Timing& timing, std::ostream& out) {
  out << "launch " << timing.launch_us << ", wait " << timing.wait_us << ", signal " << timing.signal_us;
}

namespace {

constexpr FeatureSet kEverything = FeatureSet::all().with(Feature::kConflicts);

Schedule schedule_by(std::string_view policy, const Case& drawn, const Timing& timing = {}) {
  return find_builtin_policy(policy)->scheduler(drawn.graph, {.streams = drawn.streams, .timing = timing});
}

rc::Gen<Timing> timings() {
  return rc::gen::element(Timing::h100(), Timing::ideal(), Timing{0.5, 2, 0.3}, Timing{0, 0.1, 9});
}

// Our searching policies take milliseconds even on these.
uint32_t max_nodes_for(std::string_view policy) { return policy == "fast" || policy == "lean" ? 24 : 120; }

std::set<uint32_t> working_devices(const Graph& graph) {
  const Graph& flat = graph.flat();
  std::set<uint32_t> devices;
  for (NodeId node = 0; node < flat.size(); ++node) {
    if (!flat.silent(node)) devices.insert(flat.device(node));
  }
  return devices;
}

// A host node runs on no device, and AdaptiveCpp has one lane for them all.
bool keeps_devices_apart(const Schedule& schedule) {
  const Graph& flat = schedule.graph.flat();
  std::map<StreamId, uint32_t> device_of;
  return std::ranges::all_of(schedule.ops, [&](const Op op) {
    if (op.kind != OpKind::kRun || flat.kind(op.target) == NodeKind::kHost) return true;
    return device_of.try_emplace(op.stream, flat.device(op.target)).first->second == flat.device(op.target);
  });
}

// The same nodes and edges, with the nodes dealt out to the devices in turn.
Graph spread_over(uint32_t devices, const Graph& graph) {
  GraphBuilder builder;
  for (NodeId id = 0; id < graph.size(); ++id) {
    Node node = graph.node(id);
    node.device = id % devices;
    builder.add_node(node);
  }
  for (const auto [from, to] : graph.edges()) builder.add_edge(from, to);
  return std::move(builder).build();
}

void expect_right_and_within_its_streams(const BuiltinPolicy& policy) {
  const Case drawn = *gen::test_case({.features = kEverything, .max_nodes = max_nodes_for(policy.name)});
  const Timing timing = *timings();
  const Report report = check_with_relaunch(schedule_by(policy.name, drawn, timing), {.timing = timing});
  RC_ASSERT(findings_text(report) == "ok");
  RC_ASSERT(report.schedule.launch_stream == 0U);
  RC_ASSERT(report.stats.lower_bound_us <= report.stats.makespan_us + kTieUs);
  if (policy.obeys_stream_count) {
    RC_ASSERT(report.stats.streams <= std::max<size_t>(drawn.streams, working_devices(drawn.graph).size()));
  }
  RC_ASSERT(keeps_devices_apart(report.schedule));
}

TEST(PoliciesWithoutFaults, AreRightAndKeepDevicesApart) {
  for (const BuiltinPolicy& policy : builtin_policies()) {
    if (policy.has_faults) continue;
    EXPECT_TRUE(rc::check(std::string(policy.name), [&] { expect_right_and_within_its_streams(policy); }));
    EXPECT_EQ(findings_text(check(schedule_by(policy.name, {}))), "ok") << policy.name << " on the empty graph";
  }
}

TEST(PoliciesWithoutFaults, GiveEachDeviceAStreamHoweverFewAreAskedFor) {
  for (const uint32_t devices : {2U, 5U, kMaxStreams + 1}) {
    const uint32_t nodes = devices * 2;
    const Graph kernels = window_graph(nodes, 2, 20);
    const Graph mixed = case_at(1, devices, {.features = kEverything, .min_nodes = nodes, .max_nodes = nodes}).graph;
    for (const Graph& graph : {spread_over(devices, kernels), spread_over(devices, mixed)}) {
      for (const BuiltinPolicy& policy : builtin_policies()) {
        if (policy.has_faults) continue;
        for (const uint32_t streams : {1, 4}) {
          SCOPED_TRACE(testing::Message() << policy.name << ", " << devices << " devices, " << streams << " streams");
          const Report report = check(policy.scheduler(graph, {.streams = streams}));
          EXPECT_EQ(findings_text(report), "ok");
          EXPECT_TRUE(keeps_devices_apart(report.schedule));
        }
      }
    }
    for (const char* policy : {"segmented", "fast", "lean"}) {
      EXPECT_EQ(check(schedule_by(policy, {.graph = spread_over(devices, kernels)})).stats.redundant_waits, 0);
    }
  }
}

TEST(OurPolicies, RemovingAnyOneWaitIsCaught) {
  for (const std::string policy : {"segmented", "fast", "lean"}) {
    EXPECT_TRUE(rc::check(policy, [&] {
      const Schedule schedule =
          schedule_by(policy, *gen::test_case({.features = kEverything, .max_nodes = max_nodes_for(policy)}));
      for (OpId op = 0; op < schedule.ops.size(); ++op) {
        if (schedule.ops[op].kind != OpKind::kWait) continue;
        const Report report = check(without_ops(schedule, {&op, 1}), CheckOptions::verdict_only());
        RC_ASSERT(report.findings.at(0).kind == FindingKind::kUnordered);
      }
    }));
  }
}

RC_GTEST_PROP(EveryPolicy, RunsEachKernelOnceWithOnlyRecordsAndWaitsBetween, ()) {
  // One more, and 7.2.4 may fall back and crash.
  const Case drawn = *gen::test_case({.max_nodes = 15});
  for (const BuiltinPolicy& policy : builtin_policies()) {
    const Schedule schedule = schedule_by(policy.name, drawn);
    for (const Op op : schedule.ops) RC_ASSERT(op.uses_event() || (op.kind == OpKind::kRun && !op.any_order));
    const Report report = check(schedule);
    for (const Finding& finding : report.findings) RC_ASSERT(finding.kind == FindingKind::kUnordered);
    if (policy.obeys_stream_count) RC_ASSERT(report.stats.streams <= drawn.streams);
  }
}

RC_GTEST_PROP(ModelsWithFaults, AnswerOrFailAsAPolicyOnEveryGraph, ()) {
  const Case drawn = *gen::test_case({.features = kEverything});
  for (const BuiltinPolicy& policy : builtin_policies()) {
    if (!policy.has_faults) continue;
    try {
      for (const Finding& finding : check(schedule_by(policy.name, drawn), CheckOptions::verdict_only()).findings) {
        RC_ASSERT(finding.kind == FindingKind::kUnordered || finding.kind == FindingKind::kDeadlock ||
                  finding.kind == FindingKind::kMisplaced);
      }
    } catch (const PolicyFailure& failure) {
      RC_TAG(std::string(policy.name), std::string(to_string(failure.finding().kind)));
    }
  }
}

RC_GTEST_PROP(RocmDevelop, IsRightOnKernelsInEveryMode, ()) {
  const Case drawn = *gen::test_case();
  for (const char* policy : {"rocm-develop", "rocm-develop-rr", "rocm-develop-dfs"}) {
    RC_ASSERT(findings_text(check_with_relaunch(schedule_by(policy, drawn))) == "ok");
  }
}

RC_GTEST_PROP(Lean, IsNeverSlowerThanRoundRobinWhereThatIsRight, ()) {
  const Case drawn = *gen::test_case({.features = FeatureSet::all().without(Feature::kDevices), .max_nodes = 24});
  const Timing timing = *timings();
  const Report round_robin = check(schedule_by("rocm-develop-rr", drawn), {.timing = timing});
  RC_PRE(round_robin.verdict == Verdict::kOk);
  const Stats lean = check(schedule_by("lean", drawn, timing), {.timing = timing}).stats;
  RC_ASSERT(lean.makespan_us <= round_robin.stats.makespan_us + kTieUs);
}

RC_GTEST_PROP(PathPolicies, OrderOnlyWhatTheGraphDoes, ()) {
  const Case drawn = *gen::test_case({.max_nodes = 40});
  const std::vector<std::vector<bool>> reaches = reachability(drawn.graph);
  for (const char* policy : {"nimble", "opara"}) {
    const NodeOrder order = happens_before(schedule_by(policy, drawn));
    for (NodeId from = 0; from < drawn.graph.size(); ++from) {
      for (NodeId to = 0; to < drawn.graph.size(); ++to) RC_ASSERT(order.ordered(from, to) == reaches[from][to]);
    }
  }
}

RC_GTEST_PROP(Nimble, UsesAsFewStreamsAsBoostsMaximumMatchingAllows, ()) {
  const Case drawn = *gen::test_case({.min_nodes = 1});
  const Graph pruned = prune(drawn.graph);
  RC_ASSERT(check(schedule_by("nimble", drawn)).stats.streams == pruned.size() - boost_matching_size(pruned));
}

RC_GTEST_PROP(CriticalPath, KeepsGrahamsBoundWhenWaitsAreFree, ()) {
  const Case drawn = *gen::test_case();
  const Timing free = Timing::ideal();
  const Stats stats = check(schedule_by("critical-path", drawn, free), {.timing = free}).stats;
  const double work_us = check(schedule_by("serial", drawn, free), {.timing = free}).stats.makespan_us;
  RC_ASSERT(stats.makespan_us <= (work_us + (drawn.streams - 1) * stats.critical_path_us) / drawn.streams + kTieUs);
}

RC_GTEST_PROP(LowerBound, NeverExceedsTheOptimum, ()) {
  const Case drawn = *gen::test_case({.max_nodes = 7});
  const Timing timing = *timings();
  const uint32_t streams = std::min(drawn.streams, 4U);
  const double bound_us = lower_bound_us(drawn.graph, streams, timing);
  RC_ASSERT(bound_us <= brute_force_makespan_us(drawn.graph, streams, timing) + kTieUs);
  RC_ASSERT(bound_us >= critical_path_us(drawn.graph, timing) - kTieUs);
}

RC_GTEST_PROP(LowerBound, HoldsForRightSchedulesWithAnyKindOfOp, ()) {
  const Timing timing = *timings();
  const Report report = check(*gen::schedule({.max_nodes = 8}), {.timing = timing});
  if (report.verdict == Verdict::kOk) RC_ASSERT(report.stats.lower_bound_us <= report.stats.makespan_us + kTieUs);
}

}  // namespace
}  // namespace fenceline

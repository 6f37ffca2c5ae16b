#include "sched/policies.h"

#include <algorithm>

#include "sched/adaptivecpp/runtime.h"
#include "sched/local_search/fast.h"
#include "sched/published/baselines.h"
#include "sched/published/list_scheduling.h"
#include "sched/rocm/rocm.h"
#include "sched/segmented.h"
#include "sched/sycl/partitions.h"

namespace fenceline {
namespace {

// A faithful model of a runtime that sees only edges.
BuiltinPolicy with_faults(BuiltinPolicy policy) {
  policy.orders_buffers = false;
  policy.has_faults = true;
  return policy;
}

BuiltinPolicy with_own_stream_count(BuiltinPolicy policy) {
  policy.obeys_stream_count = false;
  return policy;
}

}  // namespace

std::span<const BuiltinPolicy> builtin_policies() {
  static const std::vector<BuiltinPolicy> policies = {
      {"segmented", "ROCm's segment design made correct, with no redundant wait", schedule_segmented},
      {"fast", "the shortest makespan that a bounded search finds", schedule_fast},
      {"lean", "the fewest waits at no longer a makespan than rocm-develop-rr", schedule_lean},
      with_faults(
          with_own_stream_count({"rocm-6.1", "ROCm 6.1: a stream for each depth-first path", schedule_rocm_6_1})),
      with_faults(with_own_stream_count(
          {"rocm-6.3", "ROCm 6.3: the next stream for each out-edge", schedule_rocm_6_3, {kGraphQueues, kAsyncQueue}})),
      with_faults(
          {"rocm-6.4", "ROCm 6.4: as 6.3, but child graphs wait", schedule_rocm_6_4, {kGraphQueues, kAsyncQueue}}),
      with_faults(with_own_stream_count({"rocm-7.2",
                                         "ROCm 7.2.4: segments on up to Q + 1 streams, or the classic fall-back",
                                         schedule_rocm_7_2,
                                         {kGraphQueues, kSegmentScheduling, kAsyncQueue}})),
      with_faults({"rocm-develop",
                   "ROCm's development branch, from reading: segments, or one stream if shallow",
                   schedule_rocm_develop,
                   {kGraphQueues, kSegmentScheduling, kMinOverlap, kClassicPath, kExtendedDispatch}}),
      with_faults({"rocm-develop-rr",
                   "the same, always round-robin",
                   schedule_rocm_develop_rr,
                   {kGraphQueues, kClassicPath, kExtendedDispatch}}),
      with_faults({"rocm-develop-dfs",
                   "the same, with depth-first assignment",
                   schedule_rocm_develop_dfs,
                   {kGraphQueues, kClassicPath, kExtendedDispatch}}),
      with_own_stream_count({"adaptivecpp",
                             "AdaptiveCpp: pruned requirements, two lanes each for kernels and copies",
                             schedule_adaptivecpp,
                             {kAcppDepth, kAcppHistory, kAcppDecay, kAcppAffinity}}),
      with_faults(with_own_stream_count({"sycl-graph",
                                         "DPC++'s SYCL graphs, from reading: partitions around host tasks",
                                         schedule_sycl_graph,
                                         {kSyclOldSort}})),
      with_own_stream_count({"nimble", "Nimble: the fewest paths, a stream for each", schedule_nimble}),
      with_own_stream_count({"opara", "Opara: greedy paths, a wait for each edge between them", schedule_opara}),
      {"taskflow", "Taskflow's capturer: round-robin on each level of nodes", schedule_taskflow},
      {"heft", "HEFT: by rank, each node where it finishes first", schedule_heft},
      {"critical-path", "plain list scheduling: an idle stream takes the highest rank", schedule_critical_path},
      {"serial", "everything on one stream", schedule_serial},
  };
  return policies;
}

const BuiltinPolicy* find_builtin_policy(std::string_view name) {
  const auto found = std::ranges::find(builtin_policies(), name, &BuiltinPolicy::name);
  return found == builtin_policies().end() ? nullptr : &*found;
}

}  // namespace fenceline

// Which scheduler each release picks, and with what rules.
#include "sched/rocm/rocm.h"

#include <algorithm>

#include "sched/rocm/classic.h"
#include "sched/rocm/run_lists.h"
#include "sched/rocm/segments_v1.h"
#include "sched/rocm/segments_v2.h"
#include "sched/segments.h"
#include "sched/settings.h"
#include "sched/streams.h"

namespace fenceline {
namespace {

using rocm::Release;
using rocm::SegmentMode;

uint32_t queues_of(const PolicyOptions& options) { return number_setting(options, kGraphQueues, options.streams); }

rocm::Setup setup_of(Release release, const PolicyOptions& options) {
  const bool async = release < Release::kDevelop && number_setting(options, kAsyncQueue, 0) != 0;
  return {release, queues_of(options), async && queues_of(options) == 1};
}

Schedule schedule_develop(const Graph& graph, const PolicyOptions& options, SegmentMode mode) {
  if (spans_devices(graph))
    throw PolicyFailure(FindingKind::kRejected, "hipErrorNotSupported: the graph spans devices");
  if (number_setting(options, kClassicPath, 0) != 0)
    return rocm::launch_classic(graph, setup_of(Release::kDevelop, options));
  return rocm::launch_segments_v2(graph, {.queues = queues_of(options),
                                          .mode = mode,
                                          .min_overlap = number_setting(options, kMinOverlap, 2),
                                          .extended_dispatch = number_setting(options, kExtendedDispatch, 0) != 0});
}

}  // namespace

Schedule schedule_rocm_6_1(const Graph& graph, const PolicyOptions& /*options*/) {
  return rocm::launch_run_lists(graph, {Release::k6_1});
}

Schedule schedule_rocm_6_3(const Graph& graph, const PolicyOptions& options) {
  const uint32_t queues = queues_of(options);
  if (queues == 0) return rocm::launch_run_lists(graph, {Release::k6_3});
  if (!rocm::is_one_run_list(graph)) return rocm::launch_classic(graph, setup_of(Release::k6_3, options));
  return rocm::launch_run_lists(graph, {Release::k6_3, rocm::signals_from_assignment(graph, queues)});
}

Schedule schedule_rocm_6_4(const Graph& graph, const PolicyOptions& options) {
  return rocm::launch_classic(graph, setup_of(Release::k6_4, options));
}

Schedule schedule_rocm_7_2(const Graph& graph, const PolicyOptions& options) {
  constexpr uint32_t kManySegments = 16;
  constexpr uint64_t kLongSegment = 8;
  const uint32_t mode = number_setting(options, kSegmentScheduling, 1);
  const Segments segments = find_segments(graph);
  const bool many_short = segments.size() >= kManySegments && graph.size() < kLongSegment * segments.size();
  if (mode == 2 || (mode != 0 && !many_short)) return rocm::launch_segments_v1(graph, segments, queues_of(options));
  const auto holds_nodes = [&](NodeId node) { return is_live_child(graph, node) && graph.child(node).size() > 0; };
  if (mode != 0 && std::ranges::any_of(graph.topological_order(), holds_nodes)) {
    throw PolicyFailure(FindingKind::kCrash,
                        "the graph falls back to the classic scheduler, but its child graphs do not");
  }
  if (spans_devices(graph))
    throw PolicyFailure(FindingKind::kCrash, "the classic scheduler has streams on one device only");
  return rocm::launch_classic(graph, setup_of(Release::k7_2, options));
}

Schedule schedule_rocm_develop(const Graph& graph, const PolicyOptions& options) {
  const uint32_t mode = number_setting(options, kSegmentScheduling, 0);
  if (mode == 0) return schedule_develop(graph, options, SegmentMode::kAuto);
  return schedule_develop(graph, options, mode == 2 ? SegmentMode::kDepthFirst : SegmentMode::kRoundRobin);
}

Schedule schedule_rocm_develop_rr(const Graph& graph, const PolicyOptions& options) {
  return schedule_develop(graph, options, SegmentMode::kRoundRobin);
}

Schedule schedule_rocm_develop_dfs(const Graph& graph, const PolicyOptions& options) {
  return schedule_develop(graph, options, SegmentMode::kDepthFirst);
}

}  // namespace fenceline

// Models of how ROCm's HIP runtime launches a hipGraph, one for each generation, faults included.
//
//     6.1       run lists: depth-first paths, a stream for each
//     6.3, 6.4  classic: each further out-edge takes the next of Q streams
//     7.2       segments, dealt round-robin on each level; many short segments fall back to classic
//     develop   segments, planned once, with an entry fence and fewer waits
//
// A runtime sees edges only, so none of these orders a buffer conflict that has no path.
#pragma once

#include <string_view>

#include "model/policy.h"

namespace fenceline {

// Q. By default, PolicyOptions::streams.
inline constexpr std::string_view kGraphQueues = "DEBUG_HIP_FORCE_GRAPH_QUEUES";
// With Q = 1, makes the later children of a fork any-order.
inline constexpr std::string_view kAsyncQueue = "DEBUG_HIP_FORCE_ASYNC_QUEUE";
// In 7.2: 0 classic, 1 by the graph's shape, 2 segments. In develop: 0 auto, 1 round-robin, 2 depth-first.
inline constexpr std::string_view kSegmentScheduling = "DEBUG_HIP_GRAPH_SEGMENT_SCHEDULING";
// How much overlap a marker must buy before develop uses side streams for a shallow graph.
inline constexpr std::string_view kMinOverlap = "DEBUG_HIP_GRAPH_MIN_OVERLAP";
inline constexpr std::string_view kClassicPath = "DEBUG_HIP_GRAPH_CLASSIC_PATH";
// Not a variable of ROCm's, but a property of the device: whether a single wait can ride on a dispatch packet.
inline constexpr std::string_view kExtendedDispatch = "FENCELINE_EXTENDED_DISPATCH";

Schedule schedule_rocm_6_1(const Graph& graph, const PolicyOptions& options = {});
Schedule schedule_rocm_6_3(const Graph& graph, const PolicyOptions& options = {});
Schedule schedule_rocm_6_4(const Graph& graph, const PolicyOptions& options = {});
Schedule schedule_rocm_7_2(const Graph& graph, const PolicyOptions& options = {});
Schedule schedule_rocm_develop(const Graph& graph, const PolicyOptions& options = {});
// These two fix the mode that kSegmentScheduling would choose.
Schedule schedule_rocm_develop_rr(const Graph& graph, const PolicyOptions& options = {});
Schedule schedule_rocm_develop_dfs(const Graph& graph, const PolicyOptions& options = {});

}  // namespace fenceline

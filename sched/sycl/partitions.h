// How DPC++ launches a SYCL graph. A command buffer cannot hold a host task, so the graph is cut into *partitions*:
// each is one host task or one command buffer. It rests on reading the implementation.
//
// A partition waits only for the partitions that feed its roots, so an edge into any other of its nodes can be lost.
// So can an edge through an empty sub-graph.
#pragma once

#include <string_view>
#include <vector>

#include "model/policy.h"

namespace fenceline {
namespace sycl {

struct Partition {
  // Of the flat graph, in the order of submission.
  std::vector<NodeId> nodes;
  // The partitions that it waits for, ascending.
  std::vector<uint32_t> waits;
  // A single path needs no sync points.
  bool in_order = false;
};

// Sub-graphs are inlined first. `drops_late_nodes` is the sort as it was until July 2026, which never reached a node
// that has predecessors both inside and outside its partition. Throws PolicyFailure where host tasks would be
// renumbered for over ten million steps.
std::vector<Partition> find_partitions(const Graph& graph, bool drops_late_nodes = false);

}  // namespace sycl

// Not a variable of DPC++'s. 1 turns on `drops_late_nodes`.
inline constexpr std::string_view kSyclOldSort = "FENCELINE_SYCL_OLD_SORT";

// Commands in a buffer are ordered by its edges alone, so each path of one is a stream, and streams are not limited.
Schedule schedule_sycl_graph(const Graph& graph, const PolicyOptions& options = {});

}  // namespace fenceline

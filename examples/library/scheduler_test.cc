// A scheduler of your own, held to fenceline as one property. From this folder: ../../bazelw test //...
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "proptests/property.h"

namespace {

using fenceline::Graph;
using fenceline::NodeId;
using fenceline::Op;
using fenceline::StreamId;

// Node n takes stream n mod the stream count, among those of its device, and then records event n.
fenceline::Schedule round_robin(const Graph& graph, const fenceline::PolicyOptions& options) {
  // In the flat graph, child graphs are unfolded.
  const Graph& flat = graph.flat();
  const fenceline::EventId entry = flat.size();
  std::vector<Op> ops = {Op::record(0, entry)};
  for (const NodeId node : flat.topological_order()) {
    const StreamId stream = flat.device(node) * options.streams + node % options.streams;
    if (flat.predecessors(node).empty()) ops.push_back(Op::wait(stream, entry));
    for (const NodeId parent : flat.predecessors(node)) ops.push_back(Op::wait(stream, parent));
    if (!flat.silent(node)) ops.push_back(Op::run(stream, node));
    ops.push_back(Op::record(stream, node));
  }
  for (const NodeId node : flat.topological_order()) {
    if (flat.successors(node).empty()) ops.push_back(Op::wait(0, node));
  }
  return {.graph = graph, .ops = std::move(ops), .launch_stream = 0};
}

RC_GTEST_PROP(RoundRobin, KeepsEveryOrder, ()) {
  fenceline::assert_correct(round_robin, {.graphs = {.features = fenceline::FeatureSet::all()}});
}

}  // namespace

// A graph as a native hipGraph, which the runtime schedules as it sees fit.
#pragma once

#include <map>
#include <vector>

#include "hip_backend/worker/submission.h"
#include "model/hip_nodes.h"

namespace fenceline::hip {

// Event nodes have no packet of their own to be known by, so two streams outside the graph give them away. A probe
// stream waits for each recorded event, and a source stream records each awaited one behind a kernel.
class GraphSubmission final : public Submission {
 public:
  // Builds and instantiates it.
  GraphSubmission(const Graph& graph, Workload& workload);
  ~GraphSubmission() override;

  void submit_entry() override;
  void submit() override;
  void submit_exit() override;
  hipStream_t launch_stream() const override { return launch_stream_; }
  void finish() override;
  bool leaves_trace(NodeId node) const override;
  bool allocates() const { return !addresses_.empty(); }

 private:
  struct EventNode {
    NodeId node;
    hipEvent_t event;
  };

  // `base` is the flat id of its first node.
  hipGraph_t build(const Graph& graph, NodeId base);
  hipGraphNode_t add_node(hipGraph_t native, const Graph& graph, NodeId local, NodeId base);
  hipGraphNode_t add_lifetime_node(hipGraph_t native, NodeId node);

  Workload& workload_;
  const Graph& flat_;
  uint32_t device_;
  hipStream_t launch_stream_;
  hipStream_t probe_stream_ = nullptr;
  hipStream_t source_stream_ = nullptr;
  hipGraph_t graph_ = nullptr;
  hipGraphExec_t executable_ = nullptr;
  std::vector<hipGraphNode_t> to_disable_;
  std::vector<EventNode> records_;
  std::vector<EventNode> waits_;
  // By alloc node, its address; and by free node, the alloc that it ends.
  std::map<NodeId, void*> addresses_;
  HipNodes nodes_;
};

}  // namespace fenceline::hip

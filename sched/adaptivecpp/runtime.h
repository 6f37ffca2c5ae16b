// AdaptiveCpp's builder, nodes and lanes as one machine that a test can drive, with a device that finishes work when it
// is told to. What happened comes back as a schedule for the checker.
//
//     const NodeId a = runtime.builder().add_command_group({{write_x}});
//     runtime.submit(a);
//     runtime.wait(a);
//
// Buffers are taken to be current on every device, so access nodes never become copies.
#pragma once

#include <functional>

#include "model/policy.h"
#include "sched/adaptivecpp/builder.h"
#include "sched/adaptivecpp/lanes.h"

namespace fenceline {
namespace acpp {

class Runtime {
 public:
  explicit Runtime(uint32_t depth = Requirements::kDefaultDepth, const LaneOptions& lanes = {})
      : nodes_(depth), builder_(nodes_), lanes_(lanes) {}
  Runtime(const Runtime&) = delete;

  Nodes& nodes() { return nodes_; }
  Builder& builder() { return builder_; }

  // These three take an operation whose requirements, other than its own accesses, have been submitted.
  Dispatch submit(NodeId operation, const Target& target = {});
  // Its waits are queued, and then the launch fails.
  void submit_and_fail(NodeId operation, const Target& target = {});
  // A command group that does no work.
  void submit_empty(NodeId operation);

  // The device gets as far as the node's event. The host does not notice.
  void finish(NodeId node);
  bool poll(NodeId node);
  void wait(NodeId node);

  // `node_of` gives the node of `graph.flat()` for an operation that ran. AdaptiveCpp has no launch stream, so this
  // adds what a caller would: every lane starts after the entry, and the exit waits for every lane.
  Schedule schedule(const Graph& graph, const std::function<NodeId(NodeId)>& node_of) const;

 private:
  static constexpr uint32_t kNoStep = kNoNode;

  // A dispatch, or with kNoNode for `operation`, the host seeing the events in `dispatch.waits` fire.
  struct Step {
    NodeId operation;
    Dispatch dispatch;
    uint32_t before_on_lane = kNoStep;
    bool finished = false;
  };

  void submit_accesses(NodeId operation);
  const Dispatch& dispatch(NodeId operation, const Target& target);

  Nodes nodes_;
  Builder builder_;
  Lanes lanes_;
  std::vector<Step> steps_;
  // For each node and for each lane.
  std::vector<uint32_t> step_of_;
  std::vector<uint32_t> last_on_lane_;
};

}  // namespace acpp

inline constexpr std::string_view kAcppDepth = "ACPP_RT_DAG_REQ_OPTIMIZATION_DEPTH";
inline constexpr std::string_view kAcppHistory = "ACPP_RT_MQE_LANE_STATISTICS_MAX_SIZE";
inline constexpr std::string_view kAcppDecay = "ACPP_RT_MQE_LANE_STATISTICS_DECAY_TIME_SEC";
// Not a variable of AdaptiveCpp's. 1 turns on LaneOptions::affinity.
inline constexpr std::string_view kAcppAffinity = "FENCELINE_LANE_AFFINITY";

// Submits each node as a command group, in topological order, with its edges as `depends_on` and its buffers as
// accessors. Nothing completes or fails meanwhile. Throws Undecided where upstream's quadratic steps would take
// seconds.
Schedule schedule_adaptivecpp(const Graph& graph, const PolicyOptions& options = {});

}  // namespace fenceline

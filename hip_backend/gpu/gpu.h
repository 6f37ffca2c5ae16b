// Runs on a real GPU. Each node is a one-thread kernel that stamps its start and end from one counter, and spins for a
// bounded time between.
//
// Plain runs expose about one dropped wait in five, so the timing is steered. Even then a run can only show a fault:
// one that shows none says "not observed", never "proved".
#pragma once

#include <memory>
#include <vector>

#include "hip_backend/calls/node_kernel.h"
#include "hip_backend/protocol/options.h"
#include "model/policy.h"

namespace fenceline {

namespace hip {
class WorkerClient;
}

// What the stamps of one run say.
class Observation {
 public:
  explicit Observation(std::vector<hip::Stamp> stamps) : stamps_(std::move(stamps)) {}

  // These take nodes of the flat graph, kEntry and kExit.
  const hip::Stamp& stamp(NodeId node) const { return stamps_[hip::slot_of(node)]; }
  bool ran(NodeId node) const { return stamp(node).start_count != 0; }
  // `after` started before `before` had finished.
  bool overtook(NodeId before, NodeId after) const {
    return ran(before) && ran(after) && stamp(after).start_count < stamp(before).end_count;
  }
  // From the end of kEntry to the last end of a node.
  double makespan_us() const;

  struct Event {
    NodeId node;
    bool finishes;
  };
  // Every start and end, in the order in which they happened.
  std::vector<Event> events() const;

 private:
  std::vector<hip::Stamp> stamps_;
};

// Every kernel spins for its node's cost, up to kMaxSpinUs.
inline constexpr double kMaxSpinUs = 100'000;
hip::Pace pace_at_cost(const Graph& graph);
// The same, but `node` outlasts everything else together.
hip::Pace pace_stalling(const Schedule& schedule, NodeId node);
// The same, but on one stream, each kernel that another stream may depend on outlasts a whole plain run.
hip::Pace pace_slowing(const Schedule& schedule, StreamId stream);

// For a schedule in which no fault is known: a plain run, and each stream slowed in turn (the first 16).
std::vector<hip::Pace> paces_without_witness(const Schedule& schedule);

// Device 0 runs every node. Throws Undecided if there is no GPU, and PolicyFailure if the runtime fails.
class Gpu {
 public:
  explicit Gpu(const HipOptions& options = {.device = HipDevice::kGpu});
  ~Gpu();

  // As streams and events.
  Observation run(const Schedule& schedule, const hip::Pace& pace);
  // As the vendor's own graph. Only kernel nodes are observed.
  Observation run_native(const Graph& graph, const hip::Pace& pace, const PolicyOptions& options = {});

  // The median of some warm runs at cost, with the queues filled in advance.
  double makespan_us(const Schedule& schedule);
  double native_makespan_us(const Graph& graph);

 private:
  std::unique_ptr<hip::WorkerClient> worker_;
};

}  // namespace fenceline

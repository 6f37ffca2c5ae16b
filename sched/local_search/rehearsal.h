// Places nodes one at a time and tells when each would finish, with just the waits that marker insertion will give it.
// The latest placements can be taken back, so a search pays only for what it changes.
#pragma once

#include <vector>

#include "model/timing/timing.h"
#include "sched/streams.h"

namespace fenceline::local_search {

inline constexpr StreamId kBestStream = kNoNode;

class Rehearsal {
 public:
  // `graph` is flat, and its edges are all that is owed.
  Rehearsal(const Graph& graph, const StreamPool& pool, const Timing& timing);

  const Graph& graph() const { return graph_; }
  const Timing& timing() const { return timing_; }
  const StreamPool& pool() const { return pool_; }
  uint32_t streams() const { return streams_; }
  StreamRange streams_of(NodeId node) const { return pool_.streams_of(graph_.device(node)); }

  // kBestStream takes the one on which the node would start first, with `wait_price_us` added for each wait.
  void place(NodeId node, StreamId stream, double wait_price_us = 0);
  // Keeps the first `count`.
  void rewind(size_t count);

  std::span<const NodeId> placed() const { return placed_; }
  // Of a working node.
  bool is_placed(NodeId node) const { return nodes_[node].previous != kNoNode; }
  // These take a node that is placed.
  StreamId stream(NodeId node) const { return nodes_[node].stream; }
  double finish_us(NodeId node) const { return nodes_[node].finish_us; }
  uint32_t waits_before(NodeId node) const { return nodes_[node].waits; }
  // kNoNode if it is the first on its stream.
  NodeId previous(NodeId node) const { return nodes_[node].previous < graph_.size() ? nodes_[node].previous : kNoNode; }
  double run_us(NodeId node) const { return nodes_[node].run_us; }

  double clock_us(StreamId stream) const { return nodes_[last_[stream]].finish_us; }
  uint32_t waits() const { return waits_; }

  struct Cost {
    double time_us;
    uint32_t waits;
  };
  // With the final join, if the launch ended here.
  Cost total();
  // In the order of finishing, which is the best order for a node's waits.
  Placement placement() const;

 private:
  struct Placed {
    double finish_us = 0;
    double run_us = 0;
    StreamId stream = 0;
    NodeId previous = kNoNode;
    uint32_t waits = 0;
    // Of a silent node, its row in `needs_`.
    uint32_t needs_row = kNoNode;
  };

  struct Need {
    double finish_us;
    StreamId stream;
  };

  // A row holds, for each stream, the finish of the latest node there that is covered, or needed.
  double* covered(NodeId node) { return covered_.data() + size_t{node} * stride_; }
  const double* covered(NodeId node) const { return covered_.data() + size_t{node} * stride_; }
  double* needs(uint32_t row) { return needs_.data() + size_t{row} * stride_; }
  void raise(double* row, const double* other) const;
  void gather(std::span<const NodeId> predecessors, double* needed, double* cover);
  void list_open_needs(const double* needed, double* cover);
  Cost start_on(StreamId stream) const;
  StreamId best_stream(NodeId node, double wait_price_us) const;

  const Graph& graph_;
  const StreamPool& pool_;
  Timing timing_;
  uint32_t streams_;
  uint32_t stride_;
  // Past the graph's nodes come the entry, the start of any other stream, and the exit.
  std::vector<Placed> nodes_;
  std::vector<double> covered_;
  std::vector<double> needs_;
  std::vector<NodeId> last_;
  std::vector<NodeId> placed_;
  uint32_t waits_ = 0;
  // The predecessors of the node being placed that no other covers, earliest first.
  std::vector<Need> open_;
  uint32_t open_count_ = 0;
};

}  // namespace fenceline::local_search

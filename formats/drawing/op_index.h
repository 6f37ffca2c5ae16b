// What every picture and every text needs to know about a schedule's ops, worked out once.
#pragma once

#include <string>
#include <vector>

#include "model/schedule.h"

namespace fenceline {

class OpIndex {
 public:
  // `schedule` must outlive it.
  explicit OpIndex(const Schedule& schedule);

  // The streams that hold an op, and the launch stream, ascending. A *lane* is a position in this list.
  const std::vector<StreamId>& streams() const { return streams_; }
  uint32_t lane(StreamId stream) const;

  // Where the op stands in a file's "ops", from 0. The events of one wait list share a position.
  uint32_t position(OpId op) const { return positions_[op]; }
  // These give kNoOp where there is none. The record that a wait binds to, or the latest set before an await.
  OpId producer(OpId op) const { return producers_[op]; }
  // The first op that runs a node of the flat graph.
  OpId run_of(NodeId node) const { return runs_[node]; }
  // The nearest runs on the op's stream.
  OpId run_before(OpId op) const { return runs_before_[op]; }
  OpId run_after(OpId op) const { return runs_after_[op]; }

 private:
  std::vector<StreamId> streams_;
  std::vector<uint32_t> positions_;
  std::vector<OpId> producers_;
  std::vector<OpId> runs_;
  std::vector<OpId> runs_before_;
  std::vector<OpId> runs_after_;
};

// The node, event, signal or scope that the op names; empty for a sync.
std::string target_name(const Schedule& schedule, const Op& op);
// "stream 3", "a host thread" or "a copy engine".
std::string stream_text(const Schedule& schedule, StreamId stream);
// As in "run A", "wait a" or "sync". Names are as the user wrote them, so escape it.
std::string op_text(const Schedule& schedule, const Op& op);

}  // namespace fenceline

// The small-step semantics: which op may move in a state, and what its move does.
#pragma once

#include <string>
#include <vector>

#include "model/finding.h"

namespace fenceline::simulation {

class Machine {
 public:
  // An index into the machine's own list: the schedule's ops, between the runs of kEntry and kExit if it has those.
  using Index = uint32_t;
  static constexpr Index kNone = ~Index{0};

  enum Stage : char { kWaiting, kRunning, kFinished, kPublished };
  // One Stage for each op, then one flag for each signal. A string, so that it can be hashed.
  using State = std::string;

  Machine(const Schedule& schedule, bool honour_queues);

  uint32_t size() const { return ops_.size(); }
  const Op& op(Index index) const { return ops_[index].op; }
  Step step(Index index, bool finishes) const;
  // kNone for an op that the schedule does not have.
  Index index_of(OpId op) const;
  // Each stream's first op, and the op after each.
  std::span<const Index> stream_starts() const { return stream_starts_; }
  Index next_in_stream(Index index) const { return ops_[index].next_in_stream; }

  State initial_state() const { return State(ops_.size() + signal_count_, kWaiting); }
  static bool finished(const State& state, Index index) { return state[index] >= kFinished; }
  bool all_finished(const State& state) const;
  bool may_start(const State& state, Index index) const;
  bool may_move(const State& state, Index index, bool finishes) const {
    return finishes ? state[index] == kRunning : may_start(state, index);
  }
  // Starts a run, or executes any other op whole.
  void start(State& state, Index index) const;
  static void finish(State& state, Index run) { state[run] = kFinished; }

 private:
  struct Entry {
    Op op;
    Index previous_in_stream = kNone;
    Index next_in_stream = kNone;
    Index previous_in_queue = kNone;
    Index latest_sync = kNone;
    Index record = kNone;
  };

  bool stream_drained_before(const State& state, Index index) const;

  std::vector<Entry> ops_;
  std::vector<Index> stream_starts_;
  uint32_t signal_count_;
  bool has_launch_stream_;
  bool publishes_;
};

}  // namespace fenceline::simulation

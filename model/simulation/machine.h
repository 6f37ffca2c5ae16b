// The small-step semantics: which op may move in a state, and what its move does.
#pragma once

#include <string>
#include <vector>

#include "model/simulation/caches.h"

namespace fenceline::simulation {

// Whether streams that share a hardware queue hold each other up.
enum class Queues : bool { kSeparate, kShared };

class Machine {
 public:
  // An index into the machine's own list: the schedule's ops, between the runs of kEntry and kExit if it has those.
  using Index = uint32_t;
  static constexpr Index kNone = ~Index{0};

  enum Stage : char { kWaiting, kRunning, kFinished };
  // One Stage for each op, then one flag for each signal, then the state of the caches. A string, so that it can be
  // hashed.
  using State = std::string;

  // Both must outlive it.
  Machine(const Schedule& schedule, const Obligations& obligations, Queues queues);

  uint32_t size() const { return ops_.size(); }
  const Op& op(Index index) const { return ops_[index].op; }
  Step step(Index index, bool finishes) const;
  // kNone for an op that the schedule does not have.
  Index index_of(OpId op) const;
  // These two take kEntry and kExit too. The run is kNone for a node that does no work or is not run exactly once.
  uint32_t run_count(NodeId node) const { return runs_[slot(node)].count; }
  Index run_of(NodeId node) const { return runs_[slot(node)].only; }
  // Each stream's first op, and the op after each.
  std::span<const Index> stream_starts() const { return stream_starts_; }
  Index next_in_stream(Index index) const { return ops_[index].next_in_stream; }
  const Caches& caches() const { return caches_; }

  State initial_state() const { return State(caches_start() + caches_.state_size(), kWaiting); }
  static bool finished(const State& state, Index index) { return state[index] == kFinished; }
  bool all_finished(const State& state) const;
  // The place in the state, an op's or a signal's, that has to change before a waiting op can start; or kNone.
  Index obstacle(const State& state, Index index) const;
  Index place_of_signal(SignalId signal) const { return size() + signal; }
  bool may_start(const State& state, Index index) const {
    return state[index] == kWaiting && obstacle(state, index) == kNone;
  }
  bool may_move(const State& state, Index index, bool finishes) const {
    return finishes ? state[index] == kRunning : may_start(state, index);
  }
  // Starts a run, or executes any other op whole.
  void start(State& state, Index index) const;
  static void finish(State& state, Index run) { state[run] = kFinished; }
  Caches::Sight sight(const State& state, NodeId writer, NodeId reader) const {
    return caches_.sight(std::span(state).subspan(caches_start()), writer, reader);
  }

 private:
  struct Entry {
    Op op;
    Index previous_in_stream = kNone;
    Index next_in_stream = kNone;
    Index previous_in_queue = kNone;
    Index latest_sync = kNone;
    Index record = kNone;
  };
  struct Runs {
    uint32_t count = 0;
    Index only = kNone;
  };

  size_t slot(NodeId node) const { return node < kEntry ? node + 2 : node - kEntry; }
  size_t caches_start() const { return ops_.size() + signal_count_; }

  std::vector<Entry> ops_;
  std::vector<Runs> runs_;
  std::vector<Index> stream_starts_;
  uint32_t signal_count_;
  bool has_launch_stream_;
  Caches caches_;
};

}  // namespace fenceline::simulation

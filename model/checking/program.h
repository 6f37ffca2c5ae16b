// A schedule in the form that the checker's parts share: streams numbered densely, and each wait bound to its record.
#pragma once

#include <vector>

#include "model/schedule.h"

namespace fenceline::checking {

// A stream, counted from 0.
using Lane = uint32_t;

// An op's place in submission order. 0 is "none", and has always executed; kEntry's run is 1, the schedule's ops
// follow, and kExit's run comes last. Ticks rise along a lane, so one tick stands for all of its lane up to there.
using Tick = uint32_t;
inline constexpr Tick kEntryTick = 1;

// Where a node runs. The tick is 0 for a node whose pairs are not judged.
struct Place {
  Lane lane = 0;
  Tick tick = 0;
};

class Program {
 public:
  // Refers to `schedule`, which must outlive it.
  explicit Program(const Schedule& schedule);

  const Schedule& schedule() const { return schedule_; }
  const Graph& flat() const { return flat_; }

  Tick first_tick() const { return schedule_.launch_stream ? kEntryTick : kEntryTick + 1; }
  Tick end_tick() const { return schedule_.launch_stream ? exit_tick_ + 1 : exit_tick_; }
  // Later than every op. It is the source of an await that nothing sets.
  Tick never() const { return exit_tick_ + 1; }
  Op op(Tick tick) const {
    if (tick - 2 < schedule_.ops.size()) return schedule_.ops[tick - 2];
    return Op::run(*schedule_.launch_stream, tick == kEntryTick ? kEntry : kExit);
  }
  OpId op_id(Tick tick) const { return tick == kEntryTick ? kEntry : tick == exit_tick_ ? kExit : tick - 2; }

  uint32_t lane_count() const { return lane_count_; }
  Lane lane(Tick tick) const { return entries_[tick].lane; }
  // The lane whose hardware queue this one feeds.
  Lane queue(Lane lane) const { return queues_.empty() ? lane : queues_[lane]; }
  bool shares_queues() const { return !queues_.empty(); }

  // Of a wait, its record. Of an await, the set that is certain to release it, or never() if none is. Otherwise 0.
  Tick source(Tick tick) const {
    const OpKind kind = op(tick).kind;
    return kind == OpKind::kWait || kind == OpKind::kAwait ? entries_[tick].link : 0;
  }
  // Of a record or set, how many ops have it as their source.
  uint32_t waiter_count(Tick tick) const { return entries_[tick].link; }
  // The latest host sync submitted before it.
  Tick sync_before(Tick tick) const { return syncs_before_.empty() ? 0 : syncs_before_[tick]; }
  bool has_syncs() const { return !syncs_before_.empty(); }

  // Without signals, submission order is an order of execution and nothing can block for ever.
  bool has_signals() const { return !needs_search_.empty(); }
  uint32_t signal_count() const { return needs_search_.size(); }
  // A choice is an op whose effect depends on when it executes: one on a reusable signal and, beside those, a fence.
  bool has_choices() const { return has_choices_; }
  bool needs_search(SignalId signal) const { return needs_search_[signal]; }
  // Nothing resets it, so an await that can pass now can pass at any later time.
  bool stays_set(SignalId signal) const { return stays_set_[signal]; }
  // Gives the awaits of the chosen signals their `sources`, which are by tick. Those signals are then no choices.
  void bind(const std::vector<bool>& signals, std::span<const Tick> sources);
  bool is_choice(Tick tick) const {
    const Op current = op(tick);
    return has_choices_ && (current.uses_signal() ? needs_search_[current.target] : publishes(current));
  }

  // Whether order alone does not make declared writes visible.
  bool tracks_visibility() const { return schedule_.release != Scope::kSystem && flat_.buffer_count() > 0; }
  bool publishes(const Op& op) const {
    return op.kind == OpKind::kFence && op.scope() == Scope::kSystem && tracks_visibility();
  }

  // Takes kEntry and kExit too.
  Place place(NodeId node) const { return places_[slot(node)]; }
  // Numbers kEntry and kExit after the nodes.
  uint32_t slot(NodeId node) const { return node < kEntry ? node : flat_.size() + (node - kEntry); }
  void stop_judging(NodeId node) { places_[slot(node)] = {}; }
  std::span<const NodeId> missing() const { return missing_; }
  std::span<const NodeId> repeated() const { return repeated_; }

  uint32_t used_lane_count() const { return used_lane_count_; }
  uint32_t wait_count() const { return wait_count_; }
  uint32_t await_count() const { return await_count_; }

 private:
  struct Entry {
    Lane lane;
    // source() or waiter_count(), by kind.
    uint32_t link;
  };
  class LaneIndex;

  void read_ops(LaneIndex& lanes);
  void bind_signals();
  void find_syncs();
  void share_queues(LaneIndex& lanes);
  void find_missing_and_repeated();

  const Schedule& schedule_;
  const Graph& flat_;
  Tick exit_tick_;
  uint32_t lane_count_ = 0;
  uint32_t used_lane_count_ = 0;
  uint32_t wait_count_ = 0;
  uint32_t await_count_ = 0;
  uint32_t run_count_ = 0;
  bool has_choices_ = false;
  std::vector<Entry> entries_;
  std::vector<Place> places_;
  std::vector<Lane> queues_;
  std::vector<Tick> syncs_before_;
  std::vector<bool> needs_search_;
  std::vector<bool> stays_set_;
  std::vector<NodeId> missing_;
  std::vector<NodeId> repeated_;
};

// Each op's neighbours. The common case, a clean schedule of events, never needs them.
struct Neighbours {
  explicit Neighbours(const Program& program);

  // By tick. A lane ends in Program::never().
  std::vector<Tick> previous;
  std::vector<Tick> next;
  std::vector<Tick> previous_in_queue;
  // By tick, how many ops of its lane there are up to and including it.
  std::vector<uint32_t> position;
  // By lane.
  std::vector<Tick> first;
};

}  // namespace fenceline::checking

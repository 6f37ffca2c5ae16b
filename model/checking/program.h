// A schedule in the form that the checker's parts share: streams numbered densely, and each wait bound to its record.
#pragma once

#include <algorithm>
#include <boost/container/static_vector.hpp>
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

// A fence or an acquire, of at least this scope, on a stream of this device.
struct CacheOp {
  OpKind kind;
  Scope scope;
  DeviceId device;
  auto operator<=>(const CacheOp&) const = default;
};

// What must execute, in this order, after one node has finished and before another starts. For plain order that is
// nothing. For a write to be seen it is a fence on the writer's device, an acquire on the reader's, or both.
using Route = boost::container::static_vector<CacheOp, 2>;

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
  DeviceId device(Lane lane) const { return devices_.empty() ? 0 : devices_[lane]; }
  bool shares_queues() const { return !queues_.empty(); }

  // Of a wait, its record. Of an await, the set that is certain to release it, or never() if none is. Otherwise 0.
  Tick source(Tick tick) const { return entries_[tick].source; }
  // Of a record or set, how many ops have it as their source.
  uint32_t waiter_count(Tick tick) const { return entries_[tick].waiters; }
  // The latest host sync submitted before it.
  Tick sync_before(Tick tick) const { return syncs_before_.empty() ? 0 : syncs_before_[tick]; }
  bool has_syncs() const { return !syncs_before_.empty(); }

  // Without signals, submission order is an order of execution and nothing can block for ever.
  bool has_signals() const { return !needs_search_.empty(); }
  uint32_t signal_count() const { return needs_search_.size(); }
  // A choice is an op whose effect depends on when it executes: one on a reusable signal and, beside those, one that
  // lies on the route in question.
  bool has_choices() const { return has_choices_; }
  bool needs_search(SignalId signal) const { return needs_search_[signal]; }
  // Nothing resets it, so an await that can pass now can pass at any later time.
  bool stays_set(SignalId signal) const { return stays_set_[signal]; }
  // Gives the awaits of the chosen signals their `sources`, which are by tick. Those signals are then no choices.
  void bind(const std::vector<bool>& signals, std::span<const Tick> sources);
  bool is_choice(Tick tick, const Route& route) const {
    if (!has_choices_) return false;
    if (op(tick).uses_signal()) return needs_search_[op(tick).target];
    return std::ranges::any_of(route, [&](const CacheOp& wanted) { return serves_as(tick, wanted); });
  }
  bool serves_as(Tick tick, const CacheOp& wanted) const {
    const Op current = op(tick);
    return current.kind == wanted.kind && current.scope() >= wanted.scope && device(lane(tick)) == wanted.device;
  }

  // Takes kEntry and kExit too.
  Place place(NodeId node) const { return places_[slot(node)]; }
  // Numbers kEntry and kExit ahead of the nodes. The subtraction wraps round, so that it needs no branch.
  static uint32_t slot(NodeId node) { return node - kEntry; }
  uint32_t slot_count() const { return slot(flat_.size()); }
  void stop_judging(NodeId node) { places_[slot(node)] = {}; }
  std::span<const NodeId> missing() const { return missing_; }
  std::span<const NodeId> repeated() const { return repeated_; }
  // Of each lane that runs kernels of another device than its own, the first such run.
  std::span<const Tick> misplaced() const { return misplaced_; }
  // The lanes that hold an op, for each device that has any. Those of host threads and copy engines are left out, as
  // is a launch stream that runs no node and, if the graph names a device, a stream that is known to belong to none.
  std::map<DeviceId, uint32_t> streams_by_device() const;

  uint32_t used_lane_count() const { return used_lane_count_; }
  uint32_t wait_count() const { return wait_count_; }
  uint32_t await_count() const { return await_count_; }
  // Sets count as records.
  uint32_t record_count() const { return record_count_; }
  uint32_t sync_count() const { return sync_count_; }

 private:
  struct Entry {
    Lane lane;
    Tick source;
    uint32_t waiters;
  };
  class LaneIndex;

  void read_ops(LaneIndex& lanes);
  void bind_signals();
  void find_syncs();
  void share_queues(LaneIndex& lanes);
  void find_missing_and_repeated();
  // By lane, for those whose device is stated or follows from their runs.
  std::vector<std::optional<DeviceId>> known_devices() const;
  void find_devices();

  const Schedule& schedule_;
  const Graph& flat_;
  Tick exit_tick_;
  uint32_t lane_count_ = 0;
  uint32_t used_lane_count_ = 0;
  uint32_t wait_count_ = 0;
  uint32_t await_count_ = 0;
  uint32_t run_count_ = 0;
  uint32_t record_count_ = 0;
  uint32_t sync_count_ = 0;
  bool has_choices_ = false;
  std::vector<Entry> entries_;
  std::vector<Place> places_;
  std::vector<Lane> queues_;
  std::vector<DeviceId> devices_;
  std::vector<Tick> syncs_before_;
  std::vector<bool> needs_search_;
  std::vector<bool> stays_set_;
  std::vector<NodeId> missing_;
  std::vector<NodeId> repeated_;
  std::vector<Tick> misplaced_;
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

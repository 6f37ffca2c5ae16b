// How long a schedule takes. Each stream has a clock:
//
//     run      clock += launch_us + the node's cost      (a silent node takes no time)
//     record   the event takes the clock's value; directly after another record, clock += record_us first
//     wait     clock = max(clock + wait_us, recorded + signal_us)
//     sync     later ops, on every stream, start no sooner than clock + sync_us
//
// A set and an await are timed as a record and a wait. Streams on one hardware queue share a clock.
#pragma once

#include <algorithm>

#include "model/schedule.h"

namespace fenceline {

struct Timing {
  // The gap before each run.
  double launch_us = 1.8;
  // The cost of a wait that is already satisfied.
  double wait_us = 0.2;
  // From a record to the wait that it releases.
  double signal_us = 1.2;
  // One record hides in the gap after the op before it. Each further one in a row costs its stream this.
  double record_us = 0.24;
  // From the end of a stream's work until the host that waited for it can launch more.
  double sync_us = 6.7;

  // Only the calls below read the constants, so that another model of time has one place to change.

  static Timing h100() { return {}; }
  static Timing ideal() { return {0, 0, 0, 0, 0}; }

  // Takes a node of a flat graph.
  double run_us(const Graph& flat, NodeId node) const { return flat.silent(node) ? 0 : launch_us + flat.cost_us(node); }
  double after_wait(double clock_us, double recorded_us) const {
    return std::max(clock_us + wait_us, recorded_us + signal_us);
  }
  double after_record(double clock_us, bool follows_a_record) const {
    return clock_us + (follows_a_record ? record_us : 0);
  }
  double after_sync(double drained_us) const { return drained_us + sync_us; }

  // For bounds and heuristics, which reason about markers that are not placed yet. The least that order takes to pass
  // from one stream to another, and the least that some waits take of their own stream.
  double handover_us(int handovers = 1) const { return handovers * signal_us; }
  double waiting_us(size_t waits = 1) const { return waits * wait_us; }

  Timing with_free_markers() const { return {launch_us, 0, 0, 0, 0}; }

  bool operator==(const Timing&) const = default;
};

}  // namespace fenceline

// One pass of vector clocks over the order that does not depend on timing: streams, events, host syncs and bound
// signals. A record copies its lane's clock, and a wait joins that copy into its own:
//
//     0: run A; record a        lane 0 knows [A, -], and so does the copy
//     1: wait a; run B          lane 1 knows [A, -] as B starts, so A is before B
//
// Only the lanes' clocks and those of records that are still to be waited for are kept, so the working set stays in the
// cache. A visitor looks at the clocks as the pass goes by.
#pragma once

#include <algorithm>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

#include "model/checking/clock_tables.h"

namespace fenceline::checking {

// A visitor has any of the calls below, each as a template over the table of clocks. With very many lanes the pass is
// repeated, on bands of lanes that may overlap, so a visitor can be told the same thing twice.
//
//     begin()                                before each pass
//     run(tick, node, clocks, clock)         `clock` is what is known as the run starts
//     wait(tick, clocks, clock, recorded)    what its lane knew before the wait, and what the record brings
//     signal(tick, clocks, clock)            what its lane knows on reaching a set, reset or await
template <class Clocks, class Visitor>
class ClockSweep {
 public:
  ClockSweep(const Program& program, const Route& route, Clocks clocks, Visitor& visitor)
      : program_(program),
        route_(route),
        clocks_(std::move(clocks)),
        visitor_(visitor),
        copies_(std::make_unique_for_overwrite<Copy[]>(program.never())),
        joined_sync_(program.has_syncs() ? program.lane_count() : 0) {}

  // False if the clocks ran out of room on the way.
  bool run(std::span<const Tick> order) {
    if constexpr (requires { visitor_.begin(); }) visitor_.begin();
    if (program_.has_signals() || program_.has_syncs()) {
      const auto step_at = [&](Tick tick) { return step_after_syncs(tick); };
      return program_.has_signals()
                 ? std::ranges::all_of(order, step_at)
                 : std::ranges::all_of(std::views::iota(program_.first_tick(), program_.end_tick()), step_at);
    }
    // The usual case, and the checker's hottest loop.
    const bool has_launch_stream = program_.first_tick() == kEntryTick;
    if (has_launch_stream && !step_after_syncs(kEntryTick)) return false;
    Tick tick = kEntryTick;
    for (const Op& op : program_.schedule().ops) {
      if (!step(++tick, op)) return false;
    }
    return !has_launch_stream || step_after_syncs(tick + 1);
  }

 private:
  // The clock of a record, set or sync.
  struct Copy {
    ClockId clock;
    uint32_t waits_left;
  };

  [[gnu::always_inline]] void keep_copy(Tick tick, Lane lane, uint32_t waits) {
    clocks_.note_finished(lane, {lane, tick});
    copies_[tick] = {clocks_.copy_of(lane), waits};
  }

  [[gnu::always_inline]] void wait(Tick tick, const Op& op, Lane lane) {
    const Tick source = program_.source(tick);
    if (source == 0) return;
    Copy& recorded = copies_[source];
    if constexpr (requires { visitor_.wait(tick, clocks_, lane, recorded.clock); }) {
      if (op.kind == OpKind::kWait) visitor_.wait(tick, clocks_, lane, recorded.clock);
    }
    clocks_.join(lane, recorded.clock);
    if (--recorded.waits_left == 0) clocks_.drop(recorded.clock);
  }

  [[gnu::noinline]] bool step_after_syncs(Tick tick) {
    const Lane lane = program_.lane(tick);
    if (const Tick sync = program_.sync_before(tick); sync != 0 && joined_sync_[lane] != sync) {
      joined_sync_[lane] = sync;
      clocks_.join(lane, copies_[sync].clock);
    }
    return step(tick, program_.op(tick));
  }

  [[gnu::always_inline]] bool step(Tick tick, const Op& op) {
    const Lane lane = program_.lane(tick);
    if (!op.any_order) clocks_.note_finished(lane, {lane, tick - 1});

    if constexpr (requires { visitor_.signal(tick, clocks_, lane); }) {
      if (op.uses_signal()) visitor_.signal(tick, clocks_, lane);
    }
    if (op.kind == OpKind::kRun) [[likely]] {
      if constexpr (requires { visitor_.run(tick, op.target, clocks_, lane); }) {
        visitor_.run(tick, op.target, clocks_, lane);
      }
    } else if (op.kind == OpKind::kWait || op.kind == OpKind::kAwait) {
      wait(tick, op, lane);
    } else if (op.kind == OpKind::kRecord || op.kind == OpKind::kSet) {
      if (program_.waiter_count(tick) > 0) keep_copy(tick, lane, program_.waiter_count(tick));
    } else if (op.kind == OpKind::kSync) {
      keep_copy(tick, lane, /*waits=*/0);
    } else {
      for (uint32_t leg = 0; leg < route_.size(); ++leg) {
        if (program_.serves_as(tick, route_[leg])) clocks_.pass_on(lane, leg);
      }
    }
    clocks_.leave(tick);
    return !clocks_.is_full();
  }

  const Program& program_;
  const Route& route_;
  Clocks clocks_;
  Visitor& visitor_;
  // By tick.
  std::unique_ptr<Copy[]> copies_;
  // By lane, the latest host sync that its clock has taken in.
  std::vector<Tick> joined_sync_;
};

// `order` lists the ticks in an order of execution. Without signals, it is not needed.
template <class Visitor>
void sweep_clocks(const Program& program, std::span<const Tick> order, const Route& route, Visitor& visitor) {
  const uint32_t lanes = program.lane_count();
  const uint32_t layers = route.size() + 1;
  if (lanes <= DenseClocks<4>::kMaxLanes && layers == 1) {
    ClockSweep(program, route, DenseClocks<4>(lanes, layers), visitor).run(order);
  } else if (lanes <= DenseClocks<0>::kMaxLanes) {
    ClockSweep(program, route, DenseClocks<0>(lanes, layers), visitor).run(order);
  } else {
    for (uint32_t first_lane = 0, band = lanes; first_lane < lanes;) {
      if (ClockSweep(program, route, SharedClocks(program, layers, first_lane, band), visitor).run(order)) {
        first_lane += band;
      } else {
        band = (band + 3) / 4;
      }
    }
  }
}

}  // namespace fenceline::checking

// Vector clocks over the order that does not depend on timing: streams, events, host syncs and bound signals.
//
// A clock holds, for each lane, the tick up to which that lane is known to have finished. Only the lanes' clocks and
// those of records that are still to be waited for are kept, so the working set stays in the cache. Past kMaxWidth
// lanes, each pass covers a band of them, and memory stays linear.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "model/checking/search.h"

namespace fenceline::checking {

// One band of one clock.
class Clock {
 public:
  Clock(const Tick* ticks, Lane first_lane, uint32_t width) : ticks_(ticks), first_lane_(first_lane), width_(width) {}
  bool has_lane(Lane lane) const { return lane - first_lane_ < width_; }
  // False for a place outside the band, which another pass answers for.
  bool misses(Place place) const { return has_lane(place.lane) && ticks_[place.lane - first_lane_] < place.tick; }

 private:
  const Tick* ticks_;
  Lane first_lane_;
  uint32_t width_;
};

// Derive from it and hide the calls that you need. Each comes once for each band.
struct ClockVisitor {
  void begin_band() {}
  // `clock` is what is known as the run starts.
  void run(Tick /*tick*/, NodeId /*node*/, Clock /*clock*/) {}
  // `clock` is what its lane knew before the wait, and `recorded` what the record brings.
  void wait(Tick /*tick*/, Clock /*clock*/, Clock /*recorded*/) {}
  // `clock` is what its lane knows on reaching a set, reset or await.
  void signal(Tick /*tick*/, Clock /*clock*/) {}
};

class ClockSweep {
 public:
  ClockSweep(const Program& program, Relation relation)
      : program_(program),
        width_(std::min((program.lane_count() + kChunk - 1) / kChunk * kChunk, kMaxWidth)),
        reported_(relation == Relation::kPublished ? width_ : 0),
        stride_(width_ + reported_),
        snapshot_of_(std::make_unique_for_overwrite<uint32_t[]>(program.never())) {}

  // `order` lists the ticks in an order of execution. Without signals, it is not needed.
  template <class Visitor>
  void visit(std::span<const Tick> order, Visitor& visitor) {
    for (first_lane_ = 0; first_lane_ < program_.lane_count(); first_lane_ += width_) {
      rows_.reserve((program_.lane_count() + kSpareRows) * stride_);
      rows_.assign(size_t{program_.lane_count()} * stride_, 0);
      snapshots_.clear();
      snapshots_.reserve(kSpareRows);
      first_free_ = kNoSnapshot;
      joined_sync_.assign(program_.has_syncs() ? program_.lane_count() : 0, 0);
      visitor.begin_band();
      if (program_.has_signals()) {
        for (const Tick tick : order) step(tick, visitor);
      } else {
        for (Tick tick = program_.first_tick(), end = program_.end_tick(); tick < end; ++tick) step(tick, visitor);
      }
    }
  }

 private:
  static constexpr uint32_t kChunk = 4;
  static constexpr uint32_t kMaxWidth = 128;
  static constexpr size_t kSpareRows = 32;
  static constexpr uint32_t kNoSnapshot = ~0U;
  using Chunk [[gnu::vector_size(kChunk * sizeof(Tick)), gnu::aligned(alignof(Tick))]] = Tick;

  Tick* lane_row(Lane lane) { return rows_.data() + size_t{lane} * stride_; }
  Tick* snapshot_row(uint32_t snapshot) { return lane_row(program_.lane_count() + snapshot); }
  Clock view(const Tick* row) const { return {row + reported_, first_lane_, width_}; }

  static void join(Tick* into, const Tick* from, uint32_t length) {
    for (uint32_t at = 0; at < length; at += kChunk) {
      Chunk& ours = *reinterpret_cast<Chunk*>(into + at);
      const Chunk theirs = *reinterpret_cast<const Chunk*>(from + at);
      ours = ours > theirs ? ours : theirs;
    }
  }

  void take_snapshot(Tick tick, Lane lane, uint32_t readers) {
    uint32_t snapshot = first_free_;
    if (snapshot == kNoSnapshot) {
      snapshot = snapshots_.size();
      snapshots_.emplace_back();
      rows_.resize(rows_.size() + stride_);
    } else {
      first_free_ = snapshots_[snapshot];
    }
    snapshots_[snapshot] = readers;
    snapshot_of_[tick] = snapshot;
    Tick* into = snapshot_row(snapshot);
    Tick* from = lane_row(lane);
    if (lane - first_lane_ < width_) from[lane - first_lane_] = tick;
    for (uint32_t at = 0; at < stride_; at += kChunk) {
      *reinterpret_cast<Chunk*>(into + at) = *reinterpret_cast<const Chunk*>(from + at);
    }
  }

  template <class Visitor>
  [[gnu::always_inline]] void step(Tick tick, Visitor& visitor) {
    const Op op = program_.op(tick);
    const Lane lane = program_.lane(tick);
    Tick* row = lane_row(lane);
    if (const Tick sync = program_.sync_before(tick); sync != 0 && joined_sync_[lane] != sync) {
      joined_sync_[lane] = sync;
      join(row, snapshot_row(snapshot_of_[sync]), stride_);
    }
    if (!op.any_order && lane - first_lane_ < width_) row[lane - first_lane_] = tick - 1;

    if (op.uses_signal()) visitor.signal(tick, view(row));
    if (op.kind == OpKind::kRun) {
      visitor.run(tick, op.target, view(row));
    } else if (op.kind == OpKind::kWait || op.kind == OpKind::kAwait) {
      const Tick source = program_.source(tick);
      if (source == 0) return;
      const uint32_t snapshot = snapshot_of_[source];
      if (op.kind == OpKind::kWait) visitor.wait(tick, view(row), view(snapshot_row(snapshot)));
      join(row, snapshot_row(snapshot), stride_);
      if (--snapshots_[snapshot] == 0) snapshots_[snapshot] = std::exchange(first_free_, snapshot);
    } else if (op.kind == OpKind::kRecord || op.kind == OpKind::kSet) {
      if (program_.waiter_count(tick) > 0) take_snapshot(tick, lane, program_.waiter_count(tick));
    } else if (op.kind == OpKind::kSync) {
      take_snapshot(tick, lane, /*readers=*/0);
    } else if (reported_ != 0 && program_.publishes(op)) {
      join(row + width_, row, width_);
    }
  }

  const Program& program_;
  uint32_t width_;
  // A row is the finished ticks and, for Relation::kPublished, the published ones from here on.
  uint32_t reported_;
  uint32_t stride_;
  Lane first_lane_ = 0;
  // The lanes' rows, then the snapshots'.
  std::vector<Tick> rows_;
  // For a snapshot in use, how many waits are still to read it. For a free one, the next free one.
  std::vector<uint32_t> snapshots_;
  uint32_t first_free_ = kNoSnapshot;
  std::unique_ptr<uint32_t[]> snapshot_of_;
  std::vector<Tick> joined_sync_;
};

}  // namespace fenceline::checking

// Two ways to store vector clocks, with the same calls. A clock holds, for each lane, the tick up to which that lane is
// known to have finished. To follow a Route it has one more such *layer* for each op of the route: what has finished,
// then what has also been released, then what has also been acquired. `misses` asks the last layer.
#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <utility>
#include <vector>

#include "model/checking/program.h"

namespace fenceline::checking {

// Clock `lane` is that lane's own. Others come from copy_of().
using ClockId = uint32_t;

// Plain rows, for up to kMaxLanes lanes. A `kWidth` other than 0 fixes their length, and allows one layer.
template <uint32_t kWidth>
class DenseClocks {
 public:
  static constexpr uint32_t kMaxLanes = kWidth != 0 ? kWidth : 128;

  DenseClocks(uint32_t lanes, uint32_t layers)
      : width_((lanes + kChunk - 1) / kChunk * kChunk), stride_(width_ * layers), count_(lanes) {
    constexpr uint32_t kSpareRows = 32;
    rows_.resize(size_t{lanes + kSpareRows} * stride());
  }

  static bool has_lane(Lane /*lane*/) { return true; }
  static bool is_full() { return false; }
  bool misses(ClockId clock, Place place) const {
    return rows_[size_t{clock} * stride() + (stride() - width()) + place.lane] < place.tick;
  }

  void note_finished(ClockId clock, Place place) {
    // Through a whole chunk, since a vector load just after a narrower store would stall.
    constexpr Chunk kPositions = {0, 1, 2, 3};
    Chunk& ticks = chunk(clock, kWidth == kChunk ? 0 : place.lane / kChunk * kChunk);
    ticks = kPositions == place.lane % kChunk ? place.tick : ticks;
  }
  void join(ClockId into, ClockId from) {
    for (uint32_t at = 0; at < stride(); at += kChunk) raise(chunk(into, at), chunk(from, at));
  }
  // Layer `layer + 1` learns what `layer` knows.
  void pass_on(ClockId clock, uint32_t layer) {
    for (uint32_t at = layer * width(); at < (layer + 1) * width(); at += kChunk) {
      raise(chunk(clock, at + width()), chunk(clock, at));
    }
  }

  ClockId copy_of(ClockId from) {
    ClockId copy = count_;
    if (!dropped_.empty()) {
      copy = dropped_.back();
      dropped_.pop_back();
    } else if (size_t{++count_} * stride() > rows_.size()) {
      rows_.resize(2 * rows_.size());
    }
    for (uint32_t at = 0; at < stride(); at += kChunk) chunk(copy, at) = chunk(from, at);
    return copy;
  }
  void drop(ClockId clock) { dropped_.push_back(clock); }
  // Called after each op of a lane.
  static void leave(Tick /*tick*/) {}

 private:
  static constexpr uint32_t kChunk = 4;
  using Chunk [[gnu::vector_size(kChunk * sizeof(Tick)), gnu::aligned(alignof(Tick))]] = Tick;

  uint32_t width() const { return kWidth != 0 ? kWidth : width_; }
  uint32_t stride() const { return kWidth != 0 ? kWidth : stride_; }
  Chunk& chunk(ClockId clock, uint32_t at) { return *reinterpret_cast<Chunk*>(&rows_[size_t{clock} * stride() + at]); }
  static void raise(Chunk& ours, Chunk theirs) { ours = ours > theirs ? ours : theirs; }

  uint32_t width_;
  uint32_t stride_;
  uint32_t count_;
  boost::container::small_vector<ClockId, 32> dropped_;
  std::vector<Tick> rows_;
};

// For more lanes. Rows would make every wait cost as much as there are streams, so each layer is a tree with the lanes
// at its leaves, and clocks share the subtrees in which they agree. A copy is then a pointer, and a join visits only
// where the two differ. If clocks that share little fill the memory allowed, the caller takes a narrower band of lanes.
class SharedClocks {
 public:
  SharedClocks(const Program& program, uint32_t layers, Lane first_lane, uint32_t lanes);

  bool has_lane(Lane lane) const { return lane - first_lane_ < lanes_; }
  bool is_full() const { return levels_ > 1 && nodes_.size() > max_nodes_; }
  // False for a place outside the band, which another sweep answers for.
  bool misses(ClockId clock, Place place) const;

  void note_finished(ClockId clock, Place place);
  void join(ClockId into, ClockId from);
  void pass_on(ClockId clock, uint32_t layer);
  ClockId copy_of(ClockId from);
  void drop(ClockId clock);
  // Forgets a lane's clock after its last op.
  void leave(Tick tick);

 private:
  static constexpr uint32_t kBitsPerLevel = 4;
  // A position in `nodes_`. Node 0 is all zeros, and so stands for a subtree that knows nothing, at any level.
  using NodeRef = uint32_t;
  // Ticks at level 1, and children above it.
  using Node = std::array<uint32_t, 1U << kBitsPerLevel>;
  using Roots = std::array<NodeRef, Route::static_capacity + 1>;

  uint32_t slot(Lane lane, uint32_t level) const;
  NodeRef make(const Node& node, uint32_t level);
  void point(NodeRef& pointer, NodeRef target, uint32_t level);
  void release(NodeRef node, uint32_t level);
  NodeRef joined(NodeRef ours, NodeRef theirs, uint32_t level);
  NodeRef with_tick(NodeRef node, Place place, uint32_t level, bool is_shared);

  const Program& program_;
  uint32_t layers_;
  Lane first_lane_;
  uint32_t lanes_;
  uint32_t levels_ = 1;
  size_t max_nodes_;
  std::vector<Node> nodes_;
  // How many parents and clocks point to each node.
  std::vector<uint32_t> users_;
  std::vector<NodeRef> free_nodes_;
  std::vector<Roots> clocks_;
  std::vector<ClockId> free_clocks_;
  std::vector<Tick> last_ticks_;
};

}  // namespace fenceline::checking

#include "model/checking/clock_tables.h"

#include <algorithm>

#include "base/invariant.h"

namespace fenceline::checking {

SharedClocks::SharedClocks(const Program& program, uint32_t layers, Lane first_lane, uint32_t lanes)
    : program_(program),
      layers_(layers),
      first_lane_(first_lane),
      lanes_(lanes),
      // 64 MiB, and 256 bytes for each op.
      max_nodes_((size_t{1} << 20) + size_t{4} * program.never()),
      nodes_(1),
      users_(1),
      clocks_(program.lane_count()),
      last_ticks_(program.lane_count()) {
  while ((uint64_t{1} << (levels_ * kBitsPerLevel)) < lanes) ++levels_;
  for (Tick tick = program.first_tick(); tick < program.end_tick(); ++tick) last_ticks_[program.lane(tick)] = tick;
}

uint32_t SharedClocks::slot(Lane lane, uint32_t level) const {
  return ((lane - first_lane_) >> ((level - 1) * kBitsPerLevel)) % Node().size();
}

bool SharedClocks::misses(ClockId clock, Place place) const {
  if (!has_lane(place.lane)) return false;
  uint32_t entry = clocks_[clock][layers_ - 1];
  for (uint32_t level = levels_; level > 0; --level) entry = nodes_[entry][slot(place.lane, level)];
  return entry < place.tick;
}

// The new node has no user yet.
SharedClocks::NodeRef SharedClocks::make(const Node& node, uint32_t level) {
  if (level > 1) {
    for (const NodeRef child : node) ++users_[child];
  }
  if (free_nodes_.empty()) {
    nodes_.push_back(node);
    users_.push_back(0);
    return nodes_.size() - 1;
  }
  const NodeRef reused = free_nodes_.back();
  free_nodes_.pop_back();
  nodes_[reused] = node;
  return reused;
}

void SharedClocks::point(NodeRef& pointer, NodeRef target, uint32_t level) {
  ++users_[target];
  release(std::exchange(pointer, target), level);
}

void SharedClocks::release(NodeRef node, uint32_t level) {
  if (node == 0) return;
  invariant(users_[node] > 0, "a node is released once for each user");
  if (--users_[node] > 0) return;
  if (level > 1) {
    for (const NodeRef child : nodes_[node]) release(child, level - 1);
  }
  free_nodes_.push_back(node);
}

SharedClocks::NodeRef SharedClocks::joined(NodeRef ours, NodeRef theirs, uint32_t level) {
  if (ours == theirs || ours == 0 || theirs == 0) return std::max(ours, theirs);
  Node both;
  if (level == 1) {
    std::ranges::transform(nodes_[ours], nodes_[theirs], both.begin(), std::ranges::max);
  } else {
    for (size_t at = 0; at < both.size(); ++at) both[at] = joined(nodes_[ours][at], nodes_[theirs][at], level - 1);
  }
  // Of two equal nodes always the same one, so that clocks come to share it.
  for (const NodeRef same : {std::min(ours, theirs), std::max(ours, theirs)}) {
    if (nodes_[same] == both) return same;
  }
  return make(both, level);
}

// Changes nodes in place until it meets one that another clock can see, and copies the path from there on.
SharedClocks::NodeRef SharedClocks::with_tick(NodeRef node, Place place, uint32_t level, bool is_shared) {
  is_shared |= node == 0 || users_[node] > 1;
  const uint32_t at = slot(place.lane, level);
  const uint32_t entry = level == 1 ? place.tick : with_tick(nodes_[node][at], place, level - 1, is_shared);
  if (is_shared) {
    Node changed = nodes_[node];
    changed[at] = entry;
    return make(changed, level);
  }
  if (level == 1) {
    nodes_[node][at] = entry;
  } else {
    point(nodes_[node][at], entry, level - 1);
  }
  return node;
}

void SharedClocks::note_finished(ClockId clock, Place place) {
  if (!has_lane(place.lane)) return;
  point(clocks_[clock][0], with_tick(clocks_[clock][0], place, levels_, /*is_shared=*/false), levels_);
}

void SharedClocks::join(ClockId into, ClockId from) {
  for (uint32_t layer = 0; layer < layers_; ++layer) {
    point(clocks_[into][layer], joined(clocks_[into][layer], clocks_[from][layer], levels_), levels_);
  }
}

void SharedClocks::pass_on(ClockId clock, uint32_t layer) {
  // A layer never knows more than the one before it.
  point(clocks_[clock][layer + 1], clocks_[clock][layer], levels_);
}

ClockId SharedClocks::copy_of(ClockId from) {
  if (free_clocks_.empty()) {
    free_clocks_.push_back(clocks_.size());
    clocks_.emplace_back();
  }
  const ClockId copy = free_clocks_.back();
  free_clocks_.pop_back();
  join(copy, from);
  return copy;
}

void SharedClocks::drop(ClockId clock) {
  for (NodeRef& root : clocks_[clock]) point(root, 0, levels_);
  free_clocks_.push_back(clock);
}

void SharedClocks::leave(Tick tick) {
  if (tick == last_ticks_[program_.lane(tick)]) drop(program_.lane(tick));
}

}  // namespace fenceline::checking

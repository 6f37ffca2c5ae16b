// Where AdaptiveCpp runs a node, and what it waits for there. A lane is an in-order queue. Nodes are placed one at a
// time, as they are submitted.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "model/schedule.h"

namespace fenceline::acpp {

// A GPU has two lanes for copies and two for kernels. The host is another backend, with one lane.
enum class LaneGroup : uint8_t { kCopy, kKernel, kHost };

struct Target {
  uint32_t device = 0;
  LaneGroup group = LaneGroup::kKernel;
  // Taken modulo the group's lanes.
  std::optional<uint32_t> preferred_lane;
};

struct LaneOptions {
  // The intended rule prefers the lane that holds most of a node's requirements. As built, it never finds any there.
  bool affinity = false;
  // A lane's usage is its share of this many submissions to the device, each fading to nothing over `decay_s`.
  uint32_t history = 100;
  double decay_s = 10;
  // Upstream reads the wall clock.
  double seconds_per_submission = 10e-6;
};

struct Dispatch {
  // Lanes are numbered in the order of their first use.
  StreamId lane;
  std::vector<NodeId> waits;
};

class Lanes {
 public:
  explicit Lanes(const LaneOptions& options) : options_(options) {}

  // `required` are nodes that were placed before: no virtual or known-complete ones, and no repeats.
  Dispatch place(NodeId node, const Target& target, std::span<const NodeId> required);

 private:
  struct Lane {
    uint32_t device;
    LaneGroup group;
    uint32_t index;
    auto operator<=>(const Lane&) const = default;
  };

  struct Placed {
    Lane lane;
    // Counts submissions to all lanes, so it also orders those of one.
    uint64_t submission;
  };

  Lane choose(const Target& target, std::span<const NodeId> required);
  double usage(const Lane& lane);

  LaneOptions options_;
  std::vector<Placed> placed_;
  std::map<Lane, StreamId> numbers_;
  // For each device.
  std::map<uint32_t, std::deque<Placed>> recent_;
  uint64_t submissions_ = 0;
};

}  // namespace fenceline::acpp

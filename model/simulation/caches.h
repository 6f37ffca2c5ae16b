// Whose writes have left their device's cache, and which devices have since taken them in.
//
// For each node that writes a buffer, a state holds the widest scope within which a fence has released that write, and
// for each device whether an acquire there has come after.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "model/simulation/obligations.h"

namespace fenceline::simulation {

class Caches {
 public:
  enum class Sight : uint8_t { kSeen, kNotReleased, kNotAcquired };

  Caches(const Schedule& schedule, const Obligations& obligations);

  // False if following every write through every fence would take too long.
  bool is_complete() const { return is_complete_; }
  // The first kernel of each stream that has any of another device than its own.
  std::span<const NodeId> misplaced() const { return misplaced_; }

  // How many bytes of a state it needs, all 0 at first.
  size_t state_size() const { return writers_.size() * row_size(); }
  void execute(std::span<char> state, const Op& op, const std::function<bool(NodeId)>& has_finished) const;
  // Takes a writer that has finished. `reader` may be kExit.
  Sight sight(std::span<const char> state, NodeId writer, NodeId reader) const;

 private:
  void place_streams();
  DeviceId device_of_stream(StreamId stream) const;
  // kHostThread for a node that goes through no cache.
  DeviceId gpu_of(NodeId node) const;
  Scope scope_between(NodeId writer, DeviceId reader_device) const;
  size_t row_size() const { return 1 + columns_.size(); }
  bool is_released(std::span<const char> state, NodeId writer, DeviceId reader_device) const;

  const Schedule& schedule_;
  const Obligations& obligations_;
  std::map<StreamId, DeviceId> stream_devices_;
  std::vector<NodeId> misplaced_;
  // The GPU of each node that goes through one's caches.
  std::map<NodeId, DeviceId> gpus_;
  // Where in a state each writer's row is, and where in a row each GPU's flag.
  std::map<NodeId, size_t> writers_;
  std::map<DeviceId, size_t> columns_;
  bool is_complete_ = true;
};

}  // namespace fenceline::simulation

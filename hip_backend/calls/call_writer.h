// Writes a CallList, and gives each node of a graph its stand-in work. That work can be recognised afterwards: a kernel
// by its slot, a fill or copy by its destination, and a host call by its label. Each label is the node's id.
#pragma once

#include <map>
#include <optional>

#include "hip_backend/calls/calls.h"

namespace fenceline::hip {

class CallWriter {
 public:
  // What a fill, a short copy or a stream's allocation covers.
  static constexpr uint32_t kSmallBytes = 64;

  // `flat` must outlive it. Throws Undecided if a node is on a device that the target lacks.
  CallWriter(const Graph& flat, const Target& target);

  const Target& target() const { return target_; }

  // The target's device for a node of the flat graph.
  DeviceId device_of(NodeId node) const { return target_.is_stamped ? 0 : flat_.device(node); }
  // Makes it HIP's current one.
  void select(DeviceId device);

  // Each is one that nothing else in the list uses. Throws Undecided past kMaxSubmittedStreams on a device.
  StreamHandle new_stream(DeviceId device);
  EventHandle new_event(DeviceId device);
  AllocationHandle new_allocation() { return allocation_count_++; }

  // These take a memcpy and a memset node.
  Copy copy_of(NodeId node);
  Fill fill_of(NodeId node) const { return {destinations_.at(node), kSmallBytes}; }

  template <class AnyCall>
  void add(AnyCall call) {
    list_.calls.emplace_back(std::move(call));
  }
  void launch_kernel(Slot slot, StreamHandle stream, bool any_order = false);

  CallList finish() && { return std::move(list_); }

 private:
  BufferHandle add_buffer(Buffer buffer);

  const Graph& flat_;
  Target target_;
  CallList list_;
  std::optional<DeviceId> current_device_;
  // By device, how many are taken.
  std::vector<uint32_t> streams_taken_;
  std::vector<uint32_t> events_taken_;
  AllocationHandle allocation_count_ = 0;
  std::map<NodeId, BufferHandle> destinations_;
  BufferHandle pinned_ = 0;
};

}  // namespace fenceline::hip

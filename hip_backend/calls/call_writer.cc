#include "hip_backend/calls/call_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace fenceline::hip {

CallWriter::CallWriter(const Graph& flat, const Target& target)
    : flat_(flat), target_(target), streams_taken_(target.device_count), events_taken_(target.device_count) {
  list_.calls.reserve(size_t{3} * flat.size() + 32);
  for (NodeId node = 0; node < flat.size(); ++node) {
    const DeviceId device = device_of(node);
    if (device >= target.device_count) {
      throw Undecided(
          fmt::format("a node is on device {}, but there are only {} devices", device, target.device_count));
    }
    if (!std::ranges::contains(list_.devices, device)) list_.devices.push_back(device);
    if (flat.kind(node) != NodeKind::kMemcpy && flat.kind(node) != NodeKind::kMemset) continue;
    const uint32_t index = destinations_.size();
    destinations_[node] = add_buffer({Buffer::Kind::kDestination, {device, index}, /*label=*/node});
    if (index == 0) pinned_ = add_buffer({Buffer::Kind::kPinned, {device, 0}});
  }
}

BufferHandle CallWriter::add_buffer(Buffer buffer) {
  list_.buffers.push_back(buffer);
  return list_.buffers.size() - 1;
}

void CallWriter::select(DeviceId device) {
  if (std::exchange(current_device_, device) != device) add(call::SetDevice{device});
}

StreamHandle CallWriter::new_stream(DeviceId device) {
  if (streams_taken_[device] == kMaxSubmittedStreams) {
    throw Undecided(fmt::format("the HIP backend runs at most {} streams", kMaxSubmittedStreams));
  }
  list_.streams.push_back({device, streams_taken_[device]++});
  return list_.streams.size() - 1;
}

EventHandle CallWriter::new_event(DeviceId device) {
  list_.events.push_back({device, events_taken_[device]++});
  return list_.events.size() - 1;
}

// A long copy should take a DMA engine, since that is where runtimes lose order. Up to ROCm 6.3 an upload from pinned
// memory does. Later releases make that with a kernel, and take an engine for the kind of copy that forbids kernels.
Copy CallWriter::copy_of(NodeId node) {
  constexpr double kLongCopyUs = 8;
  constexpr uint32_t kRocm64 = 60'400'000;
  const BufferHandle destination = destinations_.at(node);
  const bool is_long = flat_.cost_us(node) >= kLongCopyUs;
  if (is_long && (target_.is_stamped || target_.pins_copies || target_.version < kRocm64)) {
    return {Copy::Kind::kUpload, destination, pinned_, kBufferBytes};
  }
  const BufferHandle source = add_buffer({Buffer::Kind::kSource, {device_of(node), 0}});
  if (is_long) return {Copy::Kind::kOnDeviceWithoutKernel, destination, source, kBufferBytes};
  return {Copy::Kind::kOnDevice, destination, source, kSmallBytes};
}

void CallWriter::launch_kernel(Slot slot, StreamHandle stream, bool any_order) {
  select(list_.streams[stream].device);
  add(call::LaunchKernel{stream, slot, any_order});
}

}  // namespace fenceline::hip

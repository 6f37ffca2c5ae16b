#include "hip_backend/worker/devices.h"

#include <utility>

#include "base/invariant.h"

namespace fenceline::hip {

Devices::Devices(std::string code) : code_(std::move(code)) {
  int count = 0;
  HIP_CALL(hipGetDeviceCount, &count);
  devices_.resize(count);
}

void Devices::select(DeviceId device) {
  invariant(device < devices_.size(), "a list of calls names only devices that its target has");
  if (current_ != device) HIP_CALL(hipSetDevice, device);
  current_ = device;
}

Devices::Device& Devices::of(DeviceId device) {
  select(device);
  Device& chosen = devices_[device];
  if (chosen.module == nullptr) {
    // First, since on NVIDIA a module needs the context that this makes.
    HIP_CALL(hipMalloc, &chosen.source, kBufferBytes);
    HIP_CALL(hipModuleLoadData, &chosen.module, code_.data());
    HIP_CALL(hipModuleGetFunction, &chosen.node_kernel, chosen.module, std::string(kNodeKernelName).c_str());
  }
  return chosen;
}

hipFunction_t Devices::function(DeviceId device, const char* name) {
  hipFunction_t found = nullptr;
  HIP_CALL(hipModuleGetFunction, &found, of(device).module, name);
  return found;
}

hipStream_t Devices::stream(DeviceId device, size_t index) {
  std::vector<hipStream_t>& streams = of(device).streams;
  while (streams.size() <= index) HIP_CALL(hipStreamCreateWithFlags, &streams.emplace_back(), kStreamNonBlocking);
  return streams[index];
}

hipEvent_t Devices::event(DeviceId device, size_t index) {
  std::vector<hipEvent_t>& events = of(device).events;
  while (events.size() <= index) HIP_CALL(hipEventCreateWithFlags, &events.emplace_back(), kEventDisableTiming);
  return events[index];
}

void* Devices::buffer(const Buffer& buffer) {
  Device& device = of(buffer.place.device);
  if (buffer.kind == Buffer::Kind::kSource) return device.source;
  if (buffer.kind == Buffer::Kind::kPinned) {
    if (pinned_ == nullptr) HIP_CALL(hipHostMalloc, &pinned_, kBufferBytes, /*flags=*/0);
    return pinned_;
  }
  std::vector<void*>& blocks = device.destinations;
  while (blocks.size() <= buffer.place.index) HIP_CALL(hipMalloc, &blocks.emplace_back(), kBufferBytes);
  return blocks[buffer.place.index];
}

}  // namespace fenceline::hip

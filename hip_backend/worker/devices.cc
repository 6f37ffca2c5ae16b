#include "hip_backend/worker/devices.h"

#include "hip_backend/wire.h"
#include "model/error.h"

namespace fenceline::hip {

Devices::Devices(std::string code, bool only_first) : code_(std::move(code)), only_first_(only_first) {
  int count = 0;
  HIP_CALL(hipGetDeviceCount, &count);
  devices_.resize(count);
}

int Devices::select(uint32_t device) {
  if (only_first_) device = 0;
  if (device >= devices_.size()) {
    throw Undecided("a node is on device " + std::to_string(device) + ", but there are only " +
                    std::to_string(devices_.size()) + " devices");
  }
  if (current_ != static_cast<int>(device)) HIP_CALL(hipSetDevice, device);
  return current_ = device;
}

Devices::Device& Devices::of(uint32_t device) {
  Device& chosen = devices_[select(device)];
  if (chosen.module == nullptr) {
    // First, since on NVIDIA a module needs the context that this makes.
    HIP_CALL(hipMalloc, &chosen.source, kBlockBytes);
    HIP_CALL(hipModuleLoadData, &chosen.module, code_.data());
    HIP_CALL(hipModuleGetFunction, &chosen.node_kernel, chosen.module, "node");
  }
  return chosen;
}

hipFunction_t Devices::function(uint32_t device, const char* name) {
  hipFunction_t found = nullptr;
  HIP_CALL(hipModuleGetFunction, &found, of(device).module, name);
  return found;
}

hipStream_t Devices::stream(uint32_t device, size_t index) {
  if (index >= kMaxSubmittedStreams)
    throw Undecided("the HIP backend runs at most " + std::to_string(kMaxSubmittedStreams) + " streams");
  std::vector<hipStream_t>& streams = of(device).streams;
  while (streams.size() <= index) HIP_CALL(hipStreamCreateWithFlags, &streams.emplace_back(), kStreamNonBlocking);
  return streams[index];
}

hipEvent_t Devices::event(uint32_t device, size_t index) {
  std::vector<hipEvent_t>& events = of(device).events;
  while (events.size() <= index) HIP_CALL(hipEventCreateWithFlags, &events.emplace_back(), kEventDisableTiming);
  return events[index];
}

void* Devices::block(uint32_t device, size_t index) {
  std::vector<void*>& blocks = of(device).blocks;
  while (blocks.size() <= index) HIP_CALL(hipMalloc, &blocks.emplace_back(), kBlockBytes);
  return blocks[index];
}

void* Devices::pinned_block() {
  if (pinned_ == nullptr) HIP_CALL(hipHostMalloc, &pinned_, kBlockBytes, /*flags=*/0);
  return pinned_;
}

}  // namespace fenceline::hip

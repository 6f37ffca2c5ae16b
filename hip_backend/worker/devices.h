// What lists of calls share and keep between cases: the loaded kernel, streams, events and memory.
#pragma once

#include <string>
#include <vector>

#include "hip_backend/api/api.h"
#include "hip_backend/calls/calls.h"

namespace fenceline::hip {

// Asking for anything of a device makes that device current.
class Devices {
 public:
  // `code` is a module with the node kernel.
  explicit Devices(std::string code);

  uint32_t count() const { return devices_.size(); }
  void select(DeviceId device);
  DeviceId current() const { return current_; }

  hipFunction_t function(DeviceId device, const char* name);
  hipFunction_t node_kernel(DeviceId device) { return of(device).node_kernel; }

  // The same arguments give the same object each time.
  hipStream_t stream(DeviceId device, size_t index);
  hipEvent_t event(DeviceId device, size_t index);
  void* buffer(const Buffer& buffer);

 private:
  struct Device {
    hipModule_t module = nullptr;
    hipFunction_t node_kernel = nullptr;
    void* source = nullptr;
    std::vector<hipStream_t> streams;
    std::vector<hipEvent_t> events;
    std::vector<void*> destinations;
  };

  Device& of(DeviceId device);

  // The runtime may read it lazily.
  std::string code_;
  std::vector<Device> devices_;
  DeviceId current_ = kHostThread;
  void* pinned_ = nullptr;
};

}  // namespace fenceline::hip

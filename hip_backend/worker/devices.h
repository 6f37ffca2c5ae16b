// What runs share and keep between cases: the loaded kernel, streams and memory. Making these can itself put packets on
// a queue, so a run takes all that it needs before it starts.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "hip_backend/api/api.h"
#include "hip_backend/wire.h"

namespace fenceline::hip {

class Devices {
 public:
  static constexpr size_t kBlockBytes = 64 << 10;

  // `code` is a module with the kernel `node`. With `only_first`, every device number means device 0.
  Devices(std::string code, bool only_first);

  // Makes it current, and returns the number that HIP knows it by. Throws Undecided if there is no such device.
  int select(uint32_t device);
  hipFunction_t function(uint32_t device, const char* name);
  hipFunction_t node_kernel(uint32_t device) { return of(device).node_kernel; }
  // The same index gives the same stream each time.
  hipStream_t stream(uint32_t device, size_t index);
  hipEvent_t event(uint32_t device, size_t index);
  // A block of its own for each index, by which a fill or copy is known in the packets.
  void* block(uint32_t device, size_t index);
  void* source_block(uint32_t device) { return of(device).source; }
  void* pinned_block();

 private:
  struct Device {
    hipModule_t module = nullptr;
    hipFunction_t node_kernel = nullptr;
    void* source = nullptr;
    std::vector<hipStream_t> streams;
    std::vector<hipEvent_t> events;
    std::vector<void*> blocks;
  };

  Device& of(uint32_t device);

  // The runtime may read it lazily.
  std::string code_;
  bool only_first_;
  std::vector<Device> devices_;
  int current_ = -1;
  void* pinned_ = nullptr;
};

}  // namespace fenceline::hip

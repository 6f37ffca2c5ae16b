// The virtual GPU is a stand-in for libhsa-runtime64 that consumes AQL packets and executes no GPU code. This is what a
// test harness in the same process sees of it.
//
// A runtime leaves out the wait for a signal that it finds complete, so on a device that runs freely the packets depend
// on timing. A recording therefore *holds* the device: nothing finishes unless the host blocks on it, and every wait
// that the runtime would ever need shows in the trace.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "hip_backend/trace/trace.h"

namespace fenceline::virtual_gpu {

inline constexpr uint32_t kDeviceCount = 2;
inline constexpr uint32_t kMaxQueues = 4096;

using hip::Entry;
using hip::EntryId;

class Control {
 public:
  // Signal handlers need a thread, which a fork would lose: stop it before one, and start it again after.
  virtual void start_thread() = 0;
  virtual void stop_thread() = 0;

  // Finishes earlier work, starts a recording and holds the device.
  virtual void hold() = 0;
  virtual void mark() = 0;
  // Lets everything finish that can, and returns whether all did. The recording goes on.
  virtual bool release() = 0;
  virtual hip::Trace end_recording() = 0;

  // From a host callback: marks the handler that is running it.
  virtual void label(uint32_t value) = 0;
  // Stands in for kernel code: it is called as each dispatch finishes, and may not call into HSA.
  virtual void set_kernel_body(std::function<void(const Entry&)> body) = 0;
  // The first call or attribute asked for that the virtual GPU lacks, since the last time this was asked.
  virtual std::string take_unsupported() = 0;

 protected:
  ~Control() = default;
};

}  // namespace fenceline::virtual_gpu

extern "C" fenceline::virtual_gpu::Control* fenceline_virtual_gpu();

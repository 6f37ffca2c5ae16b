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
#include <string_view>
#include <vector>

#include "hip_backend/trace/trace.h"

namespace fenceline::virtual_gpu {

inline constexpr uint32_t kDeviceCount = 2;
inline constexpr uint32_t kMaxQueues = 4096;

using hip::Entry;
using hip::EntryId;

// What a runtime asked for and did not get, each once and in order.
struct Lacking {
  // These failed, where a real HSA library would have done something.
  std::vector<std::string> calls;
  // These got the answer of an older HSA library, which a runtime may well do without.
  std::vector<std::string> attributes;
};

// Starts the line on standard error that names a lacking call, in case the runtime does not survive its failure.
inline constexpr std::string_view kLackingCallMarker = "the virtual GPU lacks ";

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
  // Since the last time this was asked.
  virtual Lacking take_lacking() = 0;
  // Gives the dynamic loader an HSA call of that name, which only fails. Returns whether that was possible.
  virtual bool define_lacking_call(const std::string& name) = 0;

 protected:
  ~Control() = default;
};

}  // namespace fenceline::virtual_gpu

extern "C" fenceline::virtual_gpu::Control* fenceline_virtual_gpu();

// Makes the calls of a CallList, one by one.
#pragma once

#include <span>

#include "hip_backend/calls/calls.h"
#include "hip_backend/trace/trace.h"
#include "hip_backend/worker/devices.h"

namespace fenceline::hip {

// Watches what the calls do: tracing.h by packets, and stamping.h by the kernels' own stamps.
class Watcher {
 public:
  virtual ~Watcher() = default;

  virtual KernelArguments arguments(Slot slot) const = 0;
  // It is called with its label, in place of a pointer.
  virtual hipHostFn_t host_function() const = 0;

  virtual void hold() = 0;
  virtual void mark() = 0;
  // These two return whether the runtime may be called again.
  virtual bool release() = 0;
  virtual bool end_recording(std::span<const LabelledBuffer> buffers) = 0;
};

// Returns whether it got to the end of the list. Throws HipError if the runtime refuses a call.
bool execute(const CallList& list, Devices& devices, Watcher& watcher);

}  // namespace fenceline::hip

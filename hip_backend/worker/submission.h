// Some work that can be handed to the runtime, between a kEntry and a kExit kernel on its launch stream. The two ways
// of watching it, by packets and by stamps, are each written against this.
#pragma once

#include "hip_backend/worker/workload.h"

namespace fenceline::hip {

class Submission {
 public:
  virtual ~Submission() = default;

  virtual void submit_entry() = 0;
  // One launch. It may be called again with no sync between.
  virtual void submit() = 0;
  virtual void submit_exit() = 0;
  // The launch stream, or null.
  virtual hipStream_t launch_stream() const = 0;
  // Waits for all of its streams, joined or not.
  virtual void finish() = 0;
  // Whether a working node's work can be recognised in packets.
  virtual bool leaves_trace(NodeId node) const = 0;
};

}  // namespace fenceline::hip

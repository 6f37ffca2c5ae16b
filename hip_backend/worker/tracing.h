// Watches a submission by its packets on the virtual GPU.
#pragma once

#include "hip_backend/virtual_gpu/control.h"
#include "hip_backend/worker/submission.h"

namespace fenceline::hip {

struct Tracing {
  Trace trace;
  // Some packets can never finish, so the runtime must not be called again.
  bool is_stuck = false;
};

// Submits `launches` launches under one hold. Throws Undecided if the log cannot be trusted.
Tracing trace_packets(virtual_gpu::Control& gpu, Submission& submission, const Workload& workload, uint32_t launches);

}  // namespace fenceline::hip

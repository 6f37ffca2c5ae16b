// The real HIP runtime as a policy and as a backend.
//
// The runtime is an unmodified libamdhip64 in a worker process, so its crash or hang is a finding and not the end of a
// run. On the virtual GPU its packets come back as an ordinary schedule, which proves or refutes order for every
// timing. On a real GPU, kernels stamp their start and end, which can show a fault but never prove its absence.
#pragma once

#include <memory>

#include "hip_backend/protocol/options.h"
#include "hip_backend/runtimes/runtimes.h"
#include "model/backend.h"
#include "model/policy.h"

namespace fenceline {

// Both start their worker at once, and throw Undecided if there is no such runtime or device.

// Whatever the runtime does with the graph as a native hipGraph. PolicyOptions::streams is
// DEBUG_HIP_FORCE_GRAPH_QUEUES, and its settings add to those above: a change in either starts another worker.
std::unique_ptr<Policy> make_hip_policy(const HipOptions& options = {});

// Submits a schedule as streams, events and launches.
std::unique_ptr<Backend> make_hip_backend(const HipOptions& options = {});

}  // namespace fenceline

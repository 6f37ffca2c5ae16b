// The policy and the backend on a real GPU.
#pragma once

#include "hip_backend/gpu/gpu.h"
#include "model/backend.h"

namespace fenceline::hip {

// No schedule can be read off a real GPU. The plan has just the order of one steered run, the first that broke an owed
// pair if any did, so the checker finds in it what was observed.
std::unique_ptr<Policy> make_gpu_policy(const HipOptions& options);
std::unique_ptr<Backend> make_gpu_backend(const HipOptions& options);

// A mismatch if the reference simulator does not allow the run.
std::optional<Finding> disallowed(const Schedule& schedule, const Observation& run);

// The schedule of `graph` that orders two nodes exactly if one had finished when the other started.
Schedule as_observed(const Graph& graph, const Observation& run);

}  // namespace fenceline::hip

// The policy and the backend on the virtual GPU.
#pragma once

#include <memory>

#include "hip_backend/protocol/options.h"
#include "model/backend.h"
#include "model/policy.h"

namespace fenceline::hip {

std::unique_ptr<Policy> make_virtual_policy(const HipOptions& options);
std::unique_ptr<Backend> make_virtual_backend(const HipOptions& options);

}  // namespace fenceline::hip

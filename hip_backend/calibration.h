// Measures the constants of model/timing.h on a real GPU.
#pragma once

#include "hip_backend/gpu.h"
#include "model/timing.h"

namespace fenceline {

// Takes a few seconds. Each constant comes from a schedule whose predicted makespan depends on it alone, given the
// ones before it.
Timing calibrate(Gpu& gpu);

}  // namespace fenceline

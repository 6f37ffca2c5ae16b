// Makes one launch exactly as it is described, however wrong.
#pragma once

#include "hip_backend/models/launch.h"
#include "hip_backend/virtual_gpu/control.h"
#include "hip_backend/worker/devices.h"

namespace fenceline::hip {

LaunchOutcome trace_launch(virtual_gpu::Control& gpu, Devices& devices, const Launch& launch);

}  // namespace fenceline::hip

// What each ROCm release does with a kernel launch. WorkerClient::launch() asks the real one.
#pragma once

#include <string_view>

#include "hip_backend/models/launch.h"

namespace fenceline {

// `release` is a version that list_runtimes() knows. The limits are the virtual GPU's.
LaunchOutcome modelled_launch(const Launch& launch, std::string_view release);

}  // namespace fenceline

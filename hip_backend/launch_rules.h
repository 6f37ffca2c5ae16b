// What each ROCm release does with a kernel launch: as a model, and by asking the real runtime.
#pragma once

#include <memory>
#include <string_view>

#include "hip_backend/hip_backend.h"
#include "hip_backend/launch.h"

namespace fenceline {

namespace hip {
class WorkerClient;
}

// `release` is a version that list_runtimes() knows. The limits are the virtual GPU's.
LaunchOutcome modelled_launch(const Launch& launch, std::string_view release);

// Launches on the virtual GPU, and reads the outcome from the packets.
class LaunchProbe {
 public:
  explicit LaunchProbe(const HipOptions& options = {});
  ~LaunchProbe();
  LaunchOutcome launch(const Launch& launch);

 private:
  std::unique_ptr<hip::WorkerClient> worker_;
};

}  // namespace fenceline

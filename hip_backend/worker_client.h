// Our end of a worker process. It starts another whenever one dies, so a run goes on after a crash.
#pragma once

#include <memory>

#include "hip_backend/hip_backend.h"
#include "hip_backend/process.h"
#include "hip_backend/wire.h"

namespace fenceline::hip {

using Settings = decltype(PolicyOptions::settings);

// The environment that gives a runtime these options.
Settings runtime_settings(const PolicyOptions& options);

class WorkerClient {
 public:
  // Throws Undecided if there is no such runtime or device.
  explicit WorkerClient(const HipOptions& options);

  // The runtime's environment from now on.
  void configure(const Settings& settings);
  // The answer after its status. Throws PolicyFailure or Undecided for any but Status::kDone.
  WireReader ask(const WireWriter& request);

 private:
  void start();

  HipOptions options_;
  Runtime runtime_;
  Settings settings_;
  std::unique_ptr<LineProcess> process_;
};

}  // namespace fenceline::hip

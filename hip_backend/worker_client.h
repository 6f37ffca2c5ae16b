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

  // From now on, the runtime gets these variables on top of HipOptions::settings.
  void configure(const Settings& settings);
  // The answer after its status. Throws PolicyFailure or Undecided for any but Status::kDone, or CutOff.
  // It can be asked again after each.
  WireReader ask(const WireWriter& request);

 private:
  void start();
  std::string exchange(const WireWriter& request, std::chrono::milliseconds timeout);
  PolicyFailure failure(FindingKind kind, const std::string& what);
  PolicyFailure hang(std::chrono::milliseconds timeout);

  HipOptions options_;
  Runtime runtime_;
  Settings settings_;
  Patience patience_;
  std::unique_ptr<LineProcess> process_;
};

}  // namespace fenceline::hip

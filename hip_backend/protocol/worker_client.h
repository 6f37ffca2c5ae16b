// Our end of a worker process. It starts another whenever one dies, so a run goes on after a crash.
#pragma once

#include <memory>

#include "base/process.h"
#include "hip_backend/calls/calls.h"
#include "hip_backend/models/launch.h"
#include "hip_backend/protocol/options.h"
#include "hip_backend/protocol/wire.h"
#include "hip_backend/runtimes/runtimes.h"
#include "hip_backend/trace/trace.h"
#include "model/policy.h"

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
  const Target& target() const { return target_; }

  // The four below throw PolicyFailure if the runtime crashes, hangs or refuses a call; or Undecided; or CutOff. Each
  // can be called again after that.

  // On the virtual GPU. It stops after a recording that is stuck or has a doubt.
  std::vector<Trace> trace(const CallList& calls);
  // On a real GPU, or the stand-in. By slot, of the last recording.
  std::vector<Stamp> stamp(const CallList& calls, const Pace& pace);
  // On the virtual GPU. A crash is one of its outcomes.
  LaunchOutcome launch(const Launch& launch);
  // The next request meets a runtime that has served no case.
  void renew();

 private:
  // The answer after its status.
  WireReader ask(const WireWriter& request);
  Environment environment() const;
  // Whether the runtime has now turned out to need one.
  bool find_sanitizer();
  void start();
  std::string exchange(const WireWriter& request, std::chrono::milliseconds timeout);
  // These throw PolicyFailure with the runtime's last words, or Undecided if the virtual GPU may be to blame.
  [[noreturn]] void fail(FindingKind kind, const std::string& what);
  [[noreturn]] void fail_as_hung(std::chrono::milliseconds timeout);

  HipOptions options_;
  Runtime runtime_;
  Settings settings_;
  // AddressSanitizer's library, once the runtime has turned out to need it.
  std::optional<std::string> sanitizer_;
  Target target_;
  Patience patience_;
  std::unique_ptr<LineProcess> process_;
};

}  // namespace fenceline::hip

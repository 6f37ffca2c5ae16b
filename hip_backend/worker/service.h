// Answers the requests of hip_backend/protocol/wire.h with one loaded runtime.
#pragma once

#include <optional>

#include "hip_backend/protocol/wire.h"
#include "hip_backend/virtual_gpu/control.h"
#include "hip_backend/worker/stamping.h"

namespace fenceline::hip {

class Service {
 public:
  // `gpu` is null on real hardware. With `stamps`, runs are watched as on real hardware. Throws Undecided.
  Service(const std::string& library, virtual_gpu::Control* gpu, bool stamps);

  // Puts what follows the status into `body`.
  Status answer(WireReader& request, WireWriter& body);
  // The runtime is left in a state that later cases must not meet.
  bool is_spoiled() const { return is_spoiled_; }

 private:
  void serve(WireReader& request, WireWriter& answer);
  void trace(const CallList& list, WireWriter& answer);
  Target target() const;

  virtual_gpu::Control* gpu_;
  std::optional<Devices> devices_;
  std::optional<Stamper> stamper_;
  bool is_spoiled_ = false;
};

}  // namespace fenceline::hip

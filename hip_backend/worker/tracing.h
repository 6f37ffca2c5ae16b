// Watches calls by their packets on the virtual GPU.
#pragma once

#include "hip_backend/virtual_gpu/control.h"
#include "hip_backend/worker/executor.h"

namespace fenceline::hip {

class Tracer final : public Watcher {
 public:
  explicit Tracer(virtual_gpu::Control& gpu);

  KernelArguments arguments(Slot slot) const override { return {.slot = slot}; }
  hipHostFn_t host_function() const override;
  void hold() override { gpu_.hold(); }
  void mark() override { gpu_.mark(); }
  bool release() override { return gpu_.release(); }
  bool end_recording(std::span<const LabelledBuffer> buffers) override;

  // One for each recording that has ended.
  const std::vector<Trace>& traces() const { return traces_; }

 private:
  virtual_gpu::Control& gpu_;
  std::vector<Trace> traces_;
};

}  // namespace fenceline::hip

// Watches calls on a real GPU, where each kernel stamps its start and end and spins for a bounded time between.
#pragma once

#include "hip_backend/worker/executor.h"

namespace fenceline::hip {

// What stamp_kernel.hip does, for the virtual GPU to stand in for a real one. Its spins take no time.
void imitate_stamp_kernel(const Entry& entry);

class Stamper final : private Watcher {
 public:
  explicit Stamper(Devices& devices);

  // By slot, of the list's last recording.
  std::vector<Stamp> run(const CallList& list, Pace pace);

 private:
  KernelArguments arguments(Slot slot) const override;
  hipHostFn_t host_function() const override;
  void hold() override;
  void mark() override {}
  bool release() override;
  bool end_recording(std::span<const LabelledBuffer> /*buffers*/) override { return true; }

  void make_room();
  void transfer(void* to, const void* from, hipMemcpyKind kind);

  Devices& devices_;
  double ticks_per_ns_;
  Pace pace_;
  // On the device: the counter, then a Stamp for each slot. The host's copy is pinned.
  uint64_t* stamps_ = nullptr;
  uint64_t* host_stamps_ = nullptr;
  size_t capacity_ = 0;
  // Pinned. kEntry's kernel stops spinning once it is set.
  uint32_t* gate_ = nullptr;
};

}  // namespace fenceline::hip

// Watches a submission on a real GPU, where each kernel stamps its start and end and spins for a bounded time between.
#pragma once

#include "hip_backend/virtual_gpu/control.h"
#include "hip_backend/worker/submission.h"

namespace fenceline::hip {

// What stamp_kernel.hip does, for the virtual GPU to stand in for a real one. Its spins take no time.
void imitate_stamp_kernel(const virtual_gpu::Entry& dispatch);

class Stamper {
 public:
  explicit Stamper(Devices& devices);

  // For the workload of a run at this pace, which must outlive it.
  Workload::Stamping stamping(const Pace& pace);
  // By slot.
  std::vector<Stamp> run(Submission& submission, const Pace& pace);

 private:
  void launch(Submission& submission);

  Devices& devices_;
  double ticks_per_ns_;
  // On the device: the counter, then a Stamp for each slot. The host's copy is pinned.
  uint64_t* stamps_ = nullptr;
  uint64_t* host_stamps_ = nullptr;
  size_t capacity_ = 0;
  // Pinned. kEntry's kernel stops spinning once it is set.
  uint32_t* gate_ = nullptr;
};

}  // namespace fenceline::hip

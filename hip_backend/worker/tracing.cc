#include "hip_backend/worker/tracing.h"

namespace fenceline::hip {
namespace {

// A host function gets only its label, so it finds the process's one virtual GPU here.
virtual_gpu::Control* labelled_gpu = nullptr;

}  // namespace

Tracer::Tracer(virtual_gpu::Control& gpu) : gpu_(gpu) { labelled_gpu = &gpu; }

hipHostFn_t Tracer::host_function() const {
  return [](void* label) { labelled_gpu->label(reinterpret_cast<uintptr_t>(label)); };
}

bool Tracer::end_recording(std::span<const LabelledBuffer> buffers) {
  Trace& trace = traces_.emplace_back(gpu_.end_recording());
  trace.buffers.assign_range(buffers);
  return trace.doubt.empty();
}

}  // namespace fenceline::hip

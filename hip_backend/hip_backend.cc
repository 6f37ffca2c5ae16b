#include "hip_backend/hip_backend.h"

#include "hip_backend/gpu/gpu_judges.h"
#include "hip_backend/virtual_judges.h"

namespace fenceline {

std::unique_ptr<Policy> make_hip_policy(const HipOptions& options) {
  return options.device == HipDevice::kVirtual ? hip::make_virtual_policy(options) : hip::make_gpu_policy(options);
}

std::unique_ptr<Backend> make_hip_backend(const HipOptions& options) {
  return options.device == HipDevice::kVirtual ? hip::make_virtual_backend(options) : hip::make_gpu_backend(options);
}

}  // namespace fenceline

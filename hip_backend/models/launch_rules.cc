#include "hip_backend/models/launch_rules.h"

#include "hip_backend/api/functions.h"
#include "hip_backend/api/types.h"

namespace fenceline {
namespace {

using Extra = Launch::Extra;
using Kernel = Launch::Kernel;
using enum hip::hipError_t;

constexpr uint32_t kMaxThreadsPerBlock = 1024;
constexpr uint32_t kMaxSharedBytes = 64 << 10;
// The launch bounds of kernels compiled from OpenCL.
constexpr uint32_t kKernelMaxThreads = 256;

enum class Generation : uint8_t { kUpTo63, k64, k7 };

uint32_t shape_error(const Launch& launch, Generation generation) {
  if (launch.blocks == 0 || launch.threads_per_block == 0) {
    return generation == Generation::k64 ? hipErrorInvalidValue : hipErrorInvalidConfiguration;
  }
  if (launch.shared_bytes > kMaxSharedBytes) return hipErrorInvalidValue;
  if (launch.threads_per_block <= kMaxThreadsPerBlock) return hipSuccess;
  return generation == Generation::k7 ? hipErrorInvalidConfiguration : hipErrorInvalidValue;
}

uint32_t extra_error(const Launch& launch, bool is_rocm7) {
  if (launch.extra == Extra::kSizeFirst || launch.extra == Extra::kNoEndTag) return hipErrorInvalidValue;
  const bool has_parameters = launch.kernel == Kernel::kFourWords;
  if (!is_rocm7) return has_parameters && launch.extra == Extra::kNullBuffer ? LaunchOutcome::kCrash : hipSuccess;
  if (launch.extra == Extra::kNullSize) return LaunchOutcome::kCrash;
  if (!has_parameters) return launch.extra_bytes == 0 ? hipSuccess : hipErrorLaunchOutOfResources;
  return launch.extra == Extra::kNullBuffer || launch.extra_bytes == 0 ? hipErrorInvalidValue : hipSuccess;
}

// The first rule that matches decides.
uint32_t launch_error(const Launch& launch, Generation generation) {
  const bool is_rocm7 = generation == Generation::k7;
  const bool has_extra = launch.extra != Extra::kNone;
  if (!launch.extended) {
    // ROCm 7.2 lets a count of threads past 32 bits wrap, and notices only if nothing is left.
    const uint64_t threads = uint64_t{launch.blocks} * launch.threads_per_block;
    if (!is_rocm7 && threads > UINT32_MAX) return hipErrorInvalidConfiguration;
    if (is_rocm7 && static_cast<uint32_t>(threads) == 0) return hipErrorInvalidValue;
    if (is_rocm7 && shape_error(launch, generation) != hipSuccess) return hipErrorInvalidValue;
  }
  if (launch.kernel == Kernel::kNull) return hipErrorInvalidHandle;
  if (launch.kernel_params && has_extra) return hipErrorInvalidValue;
  if (const uint32_t error = shape_error(launch, generation); error != hipSuccess) return error;
  if (launch.kernel == Kernel::kFourWords && !launch.kernel_params && !has_extra) return hipErrorInvalidValue;
  if (launch.threads_per_block > kKernelMaxThreads) return hipErrorLaunchFailure;
  return has_extra ? extra_error(launch, is_rocm7) : hipSuccess;
}

}  // namespace

LaunchOutcome modelled_launch(const Launch& launch, std::string_view release) {
  const Generation generation = release >= "7"     ? Generation::k7
                                : release >= "6.4" ? Generation::k64
                                                   : Generation::kUpTo63;
  const bool is_rocm7 = generation == Generation::k7;
  if (const uint32_t error = launch_error(launch, generation); error != hipSuccess) return {.error = error};
  LaunchOutcome outcome;
  for (size_t word = 0; launch.kernel == Kernel::kFourWords && word < launch.words.size(); ++word) {
    // ROCm 6 never reads the size. From 7, an argument that is not wholly inside the buffer is zero, with no error.
    const bool cut_off = is_rocm7 && launch.extra != Extra::kNone && (word + 1) * sizeof(uint32_t) > launch.extra_bytes;
    outcome.words[word] = cut_off ? 0 : launch.words[word];
  }
  if (!launch.extended) return outcome;
  outcome.any_order = (launch.flags & hip::kAnyOrderLaunch) != 0;
  outcome.markers_before = launch.start_event ? 1 : 0;
  outcome.signals = launch.start_event || launch.stop_event;
  outcome.releases_to_system = launch.stop_event;
  return outcome;
}

}  // namespace fenceline

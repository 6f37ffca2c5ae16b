// Compiles only if our declarations agree with a release's real headers. A test compiles it for each.
// ROCm 6.4 defines __noinline__ away, which breaks GCC 16's <format> if that comes second. <thread> includes it.
#include <thread>
// clang-format off
#include <hip/hip_runtime_api.h>
// clang-format on
#include <hip/hiprtc.h>

// A template in hip_ext.h names these, which only hipcc declares.
template <size_t, class Tuple>
void pArgs(const Tuple&, void*);
template <class Kernel, class Tuple>
Tuple validateArguments(Kernel, Tuple);
#include <hip/hip_ext.h>

#include <cstddef>

#include "hip_backend/api/functions.h"
#include "hip_backend/api/types.h"

namespace ours = fenceline::hip;

// Outside our namespace, the list's type names mean the real types. A cast picks one of several overloads.
#define SAME_FUNCTION(name, ...) \
  [[maybe_unused]] const auto checked_##name = static_cast<hipError_t (*)(__VA_ARGS__)>(&name);
FENCELINE_HIP_FUNCTIONS(SAME_FUNCTION)
SAME_FUNCTION(hipDeviceGetAttribute, int*, hipDeviceAttribute_t, int)
[[maybe_unused]] const char* (*const checked_error_name)(hipError_t) = &hipGetErrorName;

// ROCm 7 made the lists of strings const, which changes nothing in the call.
#define CALLABLE(name, ...) static_assert(std::is_invocable_r_v<hiprtcResult, decltype(name), __VA_ARGS__>);
FENCELINE_HIPRTC_FUNCTIONS(CALLABLE)

// NOLINTNEXTLINE(bugprone-macro-parentheses): a qualified name cannot have them.
#define SAME_VALUE(name) static_assert(unsigned{ours::name} == name && sizeof(ours::name) == sizeof(name))
SAME_VALUE(hipSuccess);
SAME_VALUE(hipErrorInvalidValue);
SAME_VALUE(hipErrorInvalidConfiguration);
SAME_VALUE(hipErrorNoDevice);
SAME_VALUE(hipErrorInvalidHandle);
SAME_VALUE(hipErrorLaunchOutOfResources);
SAME_VALUE(hipErrorLaunchFailure);
SAME_VALUE(hipErrorNotSupported);
SAME_VALUE(HIPRTC_SUCCESS);
SAME_VALUE(hipMemcpyHostToDevice);
SAME_VALUE(hipMemcpyDeviceToHost);
SAME_VALUE(hipMemcpyDeviceToDevice);
SAME_VALUE(hipMemAllocationTypePinned);
SAME_VALUE(hipMemAllocationTypeInvalid);
SAME_VALUE(hipMemLocationTypeDevice);
SAME_VALUE(hipMemLocationTypeInvalid);
SAME_VALUE(hipDeviceAttributeWallClockRate);
SAME_VALUE(hipGraphInstantiateFlagAutoFreeOnLaunch);
static_assert(ours::kStreamNonBlocking == hipStreamNonBlocking);
static_assert(ours::kEventDisableTiming == hipEventDisableTiming);
static_assert(ours::kCopyWithoutKernel == hipMemcpyDeviceToDeviceNoCU);
static_assert(ours::kAnyOrderLaunch == hipExtAnyOrderLaunch);

#define SAME_FIELD(type, field)                                                                               \
  static_assert(sizeof(ours::type) == sizeof(type) && offsetof(ours::type, field) == offsetof(type, field) && \
                sizeof(ours::type::field) == sizeof(type::field))
SAME_FIELD(dim3, x);
SAME_FIELD(dim3, y);
SAME_FIELD(dim3, z);
SAME_FIELD(hipKernelNodeParams, blockDim);
SAME_FIELD(hipKernelNodeParams, extra);
SAME_FIELD(hipKernelNodeParams, func);
SAME_FIELD(hipKernelNodeParams, gridDim);
SAME_FIELD(hipKernelNodeParams, kernelParams);
SAME_FIELD(hipKernelNodeParams, sharedMemBytes);
SAME_FIELD(hipMemsetParams, dst);
SAME_FIELD(hipMemsetParams, elementSize);
SAME_FIELD(hipMemsetParams, height);
SAME_FIELD(hipMemsetParams, pitch);
SAME_FIELD(hipMemsetParams, value);
SAME_FIELD(hipMemsetParams, width);
SAME_FIELD(hipHostNodeParams, fn);
SAME_FIELD(hipHostNodeParams, userData);
SAME_FIELD(hipMemLocation, type);
SAME_FIELD(hipMemLocation, id);
SAME_FIELD(hipMemPoolProps, allocType);
SAME_FIELD(hipMemPoolProps, location);
SAME_FIELD(hipMemAllocNodeParams, poolProps);
SAME_FIELD(hipMemAllocNodeParams, bytesize);
SAME_FIELD(hipMemAllocNodeParams, dptr);

// The tags are pointers, so they can be compared only at run time.
int main() {
  const auto same = [](uintptr_t tag, void* real) { return tag == reinterpret_cast<uintptr_t>(real); };
  const bool all_same = same(ours::kBufferTag, HIP_LAUNCH_PARAM_BUFFER_POINTER) &&
                        same(ours::kBufferSizeTag, HIP_LAUNCH_PARAM_BUFFER_SIZE) &&
                        same(ours::kEndTag, HIP_LAUNCH_PARAM_END);
  return all_same ? 0 : 1;
}

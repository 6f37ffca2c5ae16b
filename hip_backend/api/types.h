// The HIP types and constants that we use, for AMD. The pinned runtime comes without headers, so they are declared
// here, and a test holds them against the real ones.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fenceline::hip {

enum hipError_t : unsigned {
  hipSuccess = 0,
  hipErrorInvalidValue = 1,
  hipErrorInvalidConfiguration = 9,
  hipErrorNoDevice = 100,
  hipErrorInvalidHandle = 400,
  hipErrorLaunchOutOfResources = 701,
  hipErrorLaunchFailure = 719,
  hipErrorNotSupported = 801,
};
enum hiprtcResult : unsigned { HIPRTC_SUCCESS = 0 };
enum hipMemcpyKind : unsigned { hipMemcpyHostToDevice = 1, hipMemcpyDeviceToHost = 2, hipMemcpyDeviceToDevice = 3 };
enum hipMemAllocationType : unsigned { hipMemAllocationTypeInvalid = 0, hipMemAllocationTypePinned = 1 };
enum hipMemLocationType : unsigned { hipMemLocationTypeInvalid = 0, hipMemLocationTypeDevice = 1 };
enum hipDeviceAttribute_t : unsigned { hipDeviceAttributeWallClockRate = 10017 };
enum hipGraphInstantiateFlags : unsigned { hipGraphInstantiateFlagAutoFreeOnLaunch = 1 };

using hipStream_t = struct Stream*;
using hipEvent_t = struct Event*;
using hipModule_t = struct Module*;
using hipFunction_t = struct Function*;
using hipGraph_t = struct NativeGraphHandle*;
using hipGraphNode_t = struct NativeNodeHandle*;
using hipGraphExec_t = struct NativeExecutableHandle*;
using hiprtcProgram = struct RuntimeCompilation*;
using hipHostFn_t = void (*)(void*);

struct dim3 {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;
};

struct hipKernelNodeParams {
  dim3 blockDim;
  void** extra;
  void* func;
  dim3 gridDim;
  void** kernelParams;
  unsigned sharedMemBytes;
};

struct hipMemsetParams {
  void* dst;
  unsigned elementSize;
  size_t height;
  size_t pitch;
  unsigned value;
  size_t width;
};

struct hipHostNodeParams {
  hipHostFn_t fn;
  void* userData;
};

struct hipMemLocation {
  hipMemLocationType type;
  int id;
};

struct hipMemPoolProps {
  hipMemAllocationType allocType;
  unsigned handleTypes;
  hipMemLocation location;
  void* win32SecurityAttributes;
  unsigned char reserved[64];
};

struct hipMemAllocNodeParams {
  hipMemPoolProps poolProps;
  const void* accessDescs;
  size_t accessDescCount;
  size_t bytesize;
  void* dptr;
};

}  // namespace fenceline::hip

// The HIP functions that we call, each with its parameters. One list makes the table, fills it on either vendor's
// platform, and is held against the real headers.
#pragma once

// What every hipGraphAdd...Node starts with: the new node, the graph and the dependencies.
#define FENCELINE_NEW_NODE hipGraphNode_t*, hipGraph_t, const hipGraphNode_t*, size_t

// clang-format off
#define FENCELINE_HIP_FUNCTIONS(F) \
  F(hipRuntimeGetVersion, int*) \
  F(hipGetDeviceCount, int*) \
  F(hipSetDevice, int) \
  F(hipDeviceSynchronize, void) \
  F(hipMalloc, void**, size_t) \
  F(hipFree, void*) \
  F(hipHostMalloc, void**, size_t, unsigned) \
  F(hipMallocAsync, void**, size_t, hipStream_t) \
  F(hipFreeAsync, void*, hipStream_t) \
  F(hipMemcpyAsync, void*, const void*, size_t, hipMemcpyKind, hipStream_t) \
  F(hipMemsetAsync, void*, int, size_t, hipStream_t) \
  F(hipStreamCreateWithFlags, hipStream_t*, unsigned) \
  F(hipStreamSynchronize, hipStream_t) \
  F(hipStreamWaitEvent, hipStream_t, hipEvent_t, unsigned) \
  F(hipLaunchHostFunc, hipStream_t, hipHostFn_t, void*) \
  F(hipEventCreateWithFlags, hipEvent_t*, unsigned) \
  F(hipEventRecord, hipEvent_t, hipStream_t) \
  F(hipModuleLoadData, hipModule_t*, const void*) \
  F(hipModuleGetFunction, hipFunction_t*, hipModule_t, const char*) \
  F(hipModuleLaunchKernel, hipFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    hipStream_t, void**, void**) \
  F(hipExtModuleLaunchKernel, hipFunction_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, size_t, \
    hipStream_t, void**, void**, hipEvent_t, hipEvent_t, uint32_t) \
  F(hipGraphCreate, hipGraph_t*, unsigned) \
  F(hipGraphDestroy, hipGraph_t) \
  F(hipGraphAddKernelNode, FENCELINE_NEW_NODE, const hipKernelNodeParams*) \
  F(hipGraphAddMemcpyNode1D, FENCELINE_NEW_NODE, void*, const void*, size_t, hipMemcpyKind) \
  F(hipGraphAddMemsetNode, FENCELINE_NEW_NODE, const hipMemsetParams*) \
  F(hipGraphAddHostNode, FENCELINE_NEW_NODE, const hipHostNodeParams*) \
  F(hipGraphAddEmptyNode, FENCELINE_NEW_NODE) \
  F(hipGraphAddChildGraphNode, FENCELINE_NEW_NODE, hipGraph_t) \
  F(hipGraphAddEventRecordNode, FENCELINE_NEW_NODE, hipEvent_t) \
  F(hipGraphAddEventWaitNode, FENCELINE_NEW_NODE, hipEvent_t) \
  F(hipGraphAddMemAllocNode, FENCELINE_NEW_NODE, hipMemAllocNodeParams*) \
  F(hipGraphAddMemFreeNode, FENCELINE_NEW_NODE, void*) \
  F(hipGraphAddDependencies, hipGraph_t, const hipGraphNode_t*, const hipGraphNode_t*, size_t) \
  F(hipGraphInstantiateWithFlags, hipGraphExec_t*, hipGraph_t, unsigned long long) \
  F(hipGraphNodeSetEnabled, hipGraphExec_t, hipGraphNode_t, unsigned) \
  F(hipGraphLaunch, hipGraphExec_t, hipStream_t) \
  F(hipGraphExecDestroy, hipGraphExec_t)

// Only a real GPU needs these, to compile the kernel for its own architecture.
#define FENCELINE_HIPRTC_FUNCTIONS(F) \
  F(hiprtcCreateProgram, hiprtcProgram*, const char*, const char*, int, const char**, const char**) \
  F(hiprtcCompileProgram, hiprtcProgram, int, const char**) \
  F(hiprtcGetCodeSize, hiprtcProgram, size_t*) \
  F(hiprtcGetCode, hiprtcProgram, char*)
// clang-format on

namespace fenceline::hip {

// Macros in HIP's headers, hence other names.
inline constexpr unsigned kStreamNonBlocking = 1;
inline constexpr unsigned kEventDisableTiming = 2;
inline constexpr unsigned kAnyOrderLaunch = 1;
// hipMemcpyDeviceToDeviceNoCU, which CUDA lacks.
inline constexpr unsigned kCopyWithoutKernel = 1024;
// The tags of a launch's `extra` list.
inline constexpr unsigned kBufferTag = 1;
inline constexpr unsigned kBufferSizeTag = 2;
inline constexpr unsigned kEndTag = 3;

}  // namespace fenceline::hip

// HIP 5's own NVIDIA platform headers, made to compile with a plain C++ compiler and CUDA 12 or 13.
#pragma once

#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

// HIP wraps calls that CUDA has since dropped or changed. We use none but cudaGraphAddDependencies.
template <class, int, cudaTextureReadMode>
struct texture;
#define cudaBindTexture(...) cudaErrorNotSupported
#define cudaBindTexture2D(...) cudaErrorNotSupported
#define cudaGetTextureAlignmentOffset(...) cudaErrorNotSupported
#define cudaGraphExecUpdate(...) cudaErrorNotSupported
#if CUDA_VERSION >= 13000
struct DevicePropertiesOfCuda12 : cudaDeviceProp {
  int clockRate, memoryClockRate, computeMode, cooperativeMultiDeviceLaunch, kernelExecTimeoutEnabled;
};
#define cudaDeviceProp DevicePropertiesOfCuda12
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrReserved96
#undef cuCtxCreate
#define cuCtxCreate(...) CUDA_ERROR_NOT_SUPPORTED
#define cuStreamGetCaptureInfo_v2(...) CUDA_ERROR_NOT_SUPPORTED
#define cudaGraphGetEdges(...) cudaErrorNotSupported
#define cudaGraphNodeGetDependencies(...) cudaErrorNotSupported
#define cudaGraphNodeGetDependentNodes(...) cudaErrorNotSupported
#define cudaGraphRemoveDependencies(...) cudaErrorNotSupported
#define cudaLaunchCooperativeKernelMultiDevice(...) cudaErrorNotSupported
#define cudaMemAdvise(...) cudaErrorNotSupported
#define cudaMemPrefetchAsync(...) cudaErrorNotSupported
#define cudaStreamGetCaptureInfo_v2(...) cudaErrorNotSupported
#define cudaStreamUpdateCaptureDependencies(...) cudaErrorNotSupported
#define cudaGraphAddDependencies(graph, from, to, count) cudaGraphAddDependencies(graph, from, to, nullptr, count)
#endif

// HIP declares its graph API only when this is defined.
#define __CUDACC__
#include <hip/hip_runtime_api.h>
#undef __CUDACC__
#include <hip/hiprtc.h>

// Not wrapped by HIP 5.2.
#define hipMemAllocNodeParams cudaMemAllocNodeParams
#define hipGraphInstantiateFlagAutoFreeOnLaunch cudaGraphInstantiateFlagAutoFreeOnLaunch
#define hipMemAllocationTypePinned cudaMemAllocationTypePinned
#define hipMemLocationTypeDevice cudaMemLocationTypeDevice

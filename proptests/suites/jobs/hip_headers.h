// Stands for <hip/hip_runtime_api.h> and <hip/hiprtc.h>, which the pinned runtime comes without.
#pragma once

#include "hip_backend/api/functions.h"
#include "hip_backend/api/types.h"

using namespace fenceline::hip;

#define FENCELINE_DECLARE_HIP(name, ...) extern "C" hipError_t name(__VA_ARGS__);
#define FENCELINE_DECLARE_HIPRTC(name, ...) extern "C" hiprtcResult name(__VA_ARGS__);
FENCELINE_HIP_FUNCTIONS(FENCELINE_DECLARE_HIP)
FENCELINE_HIPRTC_FUNCTIONS(FENCELINE_DECLARE_HIPRTC)

inline constexpr unsigned hipStreamNonBlocking = kStreamNonBlocking;
inline constexpr unsigned hipEventDisableTiming = kEventDisableTiming;
inline constexpr unsigned hipHostMallocCoherent = 0x40000000;

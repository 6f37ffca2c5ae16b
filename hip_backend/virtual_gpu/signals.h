#pragma once

#include "hip_backend/virtual_gpu/state.h"

namespace fenceline::virtual_gpu {

// Needs the lock. A signal's memory is recycled and never freed, so a stale handle is caught and not a crash.
Signal& make_signal(int64_t value);

}  // namespace fenceline::virtual_gpu

#pragma once

#include "hip_backend/virtual_gpu/state.h"

namespace fenceline::virtual_gpu {

inline constexpr uint32_t kMaxQueuePackets = 4096;

// Answers the doorbell: submits every packet that has been written to the ring. Needs the lock.
void consume_packets(Queue& queue);

}  // namespace fenceline::virtual_gpu

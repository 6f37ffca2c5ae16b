// The one kernel that stands for every kernel node. Its arguments say which node it is, so that its packet can be
// recognised; on a real GPU it also spins, and stamps its start and end.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/schedule.h"

namespace fenceline::hip {

inline constexpr std::string_view kNodeKernelName = "node";

// kEntry, kExit and then the nodes of the flat graph each have a slot.
using Slot = uint32_t;
inline constexpr Slot kFirstNodeSlot = 2;
inline Slot slot_of(NodeId node) { return node >= kEntry ? node - kEntry : node + kFirstNodeSlot; }
inline NodeId node_in(Slot slot) { return slot < kFirstNodeSlot ? kEntry + slot : slot - kFirstNodeSlot; }

// Added to a slot, these mark kernels outside the graph: one that waits for an event_record node's event, and one whose
// end an event_wait node waits for.
inline constexpr Slot kProbeFlag = 1U << 31;
inline constexpr Slot kSourceFlag = 1U << 30;

// In the kernel's order. Only `slot` is set on the virtual GPU.
struct KernelArguments {
  uint64_t* stamps = nullptr;
  uint32_t* gate = nullptr;
  Slot slot = 0;
  uint32_t spin_ticks = 0;
};

// How to steer a run on a real GPU.
struct Pace {
  // By slot.
  std::vector<uint32_t> spin_ns;
  // Hold every stream at kEntry until all is submitted, so that the host's speed plays no part.
  bool fill_queues_first = false;
  // Launches before the one that is stamped.
  uint32_t warm_ups = 0;
};

// All zero for a slot that did not run.
struct Stamp {
  // From one counter that all kernels advance, so these decide order.
  uint64_t start_count;
  uint64_t end_count;
  uint64_t start_ns;
  uint64_t end_ns;
};

}  // namespace fenceline::hip

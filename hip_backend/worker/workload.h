// The stand-in work for each node of a graph, and how that work is recognised afterwards: a kernel by its slot
// argument, a fill or copy by its destination, and a host call by its label.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "hip_backend/worker/devices.h"

namespace fenceline::hip {

// As the kernel `node` takes them.
struct KernelArguments {
  uint64_t* stamps = nullptr;
  uint32_t* gate = nullptr;
  Slot slot = 0;
  uint32_t spin_ticks = 0;

  std::array<void*, 4> pointers() {
    return {static_cast<void*>(&stamps), static_cast<void*>(&gate), &slot, &spin_ticks};
  }
};

// Added to a slot, these mark kernels outside the graph: one that waits for an event_record node's event, and one whose
// end an event_wait node waits for.
inline constexpr Slot kProbeFlag = 1U << 31;
inline constexpr Slot kSourceFlag = 1U << 30;

struct Copy {
  void* destination;
  const void* source;
  size_t bytes;
  hipMemcpyKind kind;
};

class Workload {
 public:
  // A copy of at least this cost is made so that it takes a DMA engine. For a shorter one, runtimes use a kernel.
  static constexpr double kDmaCopyUs = 8;
  static constexpr size_t kSmallBytes = 64;

  // On a real GPU, only kernels are observed.
  using Stamping = std::function<void(KernelArguments&)>;

  Workload(Devices& devices, const Graph& flat, hipHostFn_t host_function, Stamping stamping = nullptr);

  Devices& devices() const { return devices_; }
  const Graph& flat() const { return flat_; }
  bool is_stamped() const { return stamping_ != nullptr; }

  KernelArguments arguments(Slot slot) const;
  void launch(Slot slot, uint32_t device, hipStream_t stream, bool any_order = false) const;
  // These two take a memcpy or memset node.
  void* destination(NodeId node) const { return destinations_[node]; }
  Copy copy(NodeId node) const;
  hipHostNodeParams host_call(NodeId node) const { return {host_function_, reinterpret_cast<void*>(uintptr_t{node})}; }
  // kNoNode if no node writes there.
  NodeId node_writing(uint64_t address) const;
  // An event that nothing else in this run uses.
  hipEvent_t new_event(uint32_t device);

 private:
  Devices& devices_;
  const Graph& flat_;
  hipHostFn_t host_function_;
  Stamping stamping_;
  std::vector<void*> destinations_;
  std::unordered_map<uint64_t, NodeId> writers_;
  std::map<int, size_t> events_taken_;
};

}  // namespace fenceline::hip

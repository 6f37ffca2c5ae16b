#include "hip_backend/worker/executor.h"

#include <algorithm>
#include <array>

namespace fenceline::hip {
namespace {

// By handle. It grows to take the one that a call makes.
template <class Object>
class Table {
 public:
  Object operator[](uint32_t handle) const { return objects_.at(handle); }

  Object* make(uint32_t handle) {
    if (handle >= objects_.size()) objects_.resize(size_t{2} * handle + 2);
    return &objects_[handle];
  }

 private:
  std::vector<Object> objects_;
};

std::array<void*, 4> pointers_to(KernelArguments& arguments) {
  return {static_cast<void*>(&arguments.stamps), static_cast<void*>(&arguments.gate), &arguments.slot,
          &arguments.spin_ticks};
}

hipMemcpyKind hip_kind(Copy::Kind kind) {
  if (kind == Copy::Kind::kOnDeviceWithoutKernel) return static_cast<hipMemcpyKind>(kCopyWithoutKernel);
  return kind == Copy::Kind::kUpload ? hipMemcpyHostToDevice : hipMemcpyDeviceToDevice;
}

void* as_pointer(uint32_t label) { return reinterpret_cast<void*>(uintptr_t{label}); }

class Executor {
 public:
  Executor(const CallList& list, Devices& devices, Watcher& watcher) : devices_(devices), watcher_(watcher) {
    for (const DeviceId device : list.devices) devices.node_kernel(device);
    for (const Buffer& buffer : list.buffers) {
      buffers_.push_back(devices.buffer(buffer));
      if (buffer.kind == Buffer::Kind::kDestination)
        labelled_.push_back({buffer.label, reinterpret_cast<uint64_t>(buffers_.back())});
    }
    for (const auto [device, index] : list.streams) streams_.push_back(devices.stream(device, index));
    for (const auto [device, index] : list.events) events_.push_back(devices.event(device, index));
  }

  bool may_go_on() const { return may_go_on_; }

  void operator()(const call::SetDevice& call) { devices_.select(call.device); }
  void operator()(const call::DeviceSynchronize& /*call*/) { HIP_CALL(hipDeviceSynchronize); }
  void operator()(const call::StreamSynchronize& call) { HIP_CALL(hipStreamSynchronize, streams_[call.stream]); }
  void operator()(const call::EventRecord& call) {
    HIP_CALL(hipEventRecord, events_[call.event], streams_[call.stream]);
  }
  void operator()(const call::StreamWaitEvent& call) {
    HIP_CALL(hipStreamWaitEvent, streams_[call.stream], events_[call.event], 0);
  }

  void operator()(const call::LaunchKernel& call) {
    KernelArguments arguments = watcher_.arguments(call.slot);
    auto pointers = pointers_to(arguments);
    hipFunction_t kernel = devices_.node_kernel(devices_.current());
    hipStream_t stream = streams_[call.stream];
    if (call.any_order) {
      HIP_CALL(hipExtModuleLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream, pointers.data(), nullptr, nullptr,
               nullptr, kAnyOrderLaunch);
    } else {
      HIP_CALL(hipModuleLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream, pointers.data(), nullptr);
    }
  }

  void operator()(const call::MemcpyAsync& call) {
    const auto [kind, destination, source, bytes] = call.copy;
    HIP_CALL(hipMemcpyAsync, buffers_[destination], buffers_[source], bytes, hip_kind(kind), streams_[call.stream]);
  }

  void operator()(const call::MemsetAsync& call) {
    HIP_CALL(hipMemsetAsync, buffers_[call.fill.destination], 0, call.fill.bytes, streams_[call.stream]);
  }

  void operator()(const call::LaunchHostFunc& call) {
    HIP_CALL(hipLaunchHostFunc, streams_[call.stream], watcher_.host_function(), as_pointer(call.label));
  }

  void operator()(const call::MallocAsync& call) {
    HIP_CALL(hipMallocAsync, allocations_.make(call.allocation), call.bytes, streams_[call.stream]);
  }
  void operator()(const call::FreeAsync& call) {
    HIP_CALL(hipFreeAsync, allocations_[call.allocation], streams_[call.stream]);
  }
  void operator()(const call::Free& call) { HIP_CALL(hipFree, allocations_[call.allocation]); }

  void operator()(const call::GraphCreate& call) { HIP_CALL(hipGraphCreate, graphs_.make(call.graph), 0); }
  void operator()(const call::GraphDestroy& call) { HIP_CALL(hipGraphDestroy, graphs_[call.graph]); }

// What every hipGraphAdd...Node starts with: the new node, its graph, and no dependencies yet.
#define NEW_NODE nodes_.make(call.made.node), graphs_[call.made.graph], nullptr, 0

  void operator()(const call::GraphAddKernelNode& call) {
    KernelArguments arguments = watcher_.arguments(call.slot);
    auto pointers = pointers_to(arguments);
    hipKernelNodeParams kernel{};
    kernel.func = devices_.node_kernel(devices_.current());
    kernel.kernelParams = pointers.data();
    HIP_CALL(hipGraphAddKernelNode, NEW_NODE, &kernel);
  }

  void operator()(const call::GraphAddMemcpyNode& call) {
    const auto [kind, destination, source, bytes] = call.copy;
    HIP_CALL(hipGraphAddMemcpyNode1D, NEW_NODE, buffers_[destination], buffers_[source], bytes, hip_kind(kind));
  }

  void operator()(const call::GraphAddMemsetNode& call) {
    hipMemsetParams fill{};
    fill.dst = buffers_[call.fill.destination];
    fill.elementSize = sizeof(uint32_t);
    fill.width = call.fill.bytes / fill.elementSize;
    fill.height = 1;
    HIP_CALL(hipGraphAddMemsetNode, NEW_NODE, &fill);
  }

  void operator()(const call::GraphAddHostNode& call) {
    const hipHostNodeParams function = {watcher_.host_function(), as_pointer(call.label)};
    HIP_CALL(hipGraphAddHostNode, NEW_NODE, &function);
  }

  void operator()(const call::GraphAddEmptyNode& call) { HIP_CALL(hipGraphAddEmptyNode, NEW_NODE); }
  void operator()(const call::GraphAddChildGraphNode& call) {
    HIP_CALL(hipGraphAddChildGraphNode, NEW_NODE, graphs_[call.child]);
  }
  void operator()(const call::GraphAddEventRecordNode& call) {
    HIP_CALL(hipGraphAddEventRecordNode, NEW_NODE, events_[call.event]);
  }
  void operator()(const call::GraphAddEventWaitNode& call) {
    HIP_CALL(hipGraphAddEventWaitNode, NEW_NODE, events_[call.event]);
  }

  void operator()(const call::GraphAddMemAllocNode& call) {
    hipMemAllocNodeParams allocation{};
    allocation.poolProps.allocType = hipMemAllocationTypePinned;
    allocation.poolProps.location = {hipMemLocationTypeDevice, static_cast<int>(devices_.current())};
    allocation.bytesize = call.bytes;
    HIP_CALL(hipGraphAddMemAllocNode, NEW_NODE, &allocation);
    *allocations_.make(call.allocation) = allocation.dptr;
  }

  void operator()(const call::GraphAddMemFreeNode& call) {
    HIP_CALL(hipGraphAddMemFreeNode, NEW_NODE, allocations_[call.allocation]);
  }

#undef NEW_NODE

  void operator()(const call::GraphAddDependencies& call) {
    std::vector<hipGraphNode_t> sources(call.edges.size());
    std::vector<hipGraphNode_t> targets(call.edges.size());
    std::ranges::transform(call.edges, sources.begin(), [&](Edge edge) { return nodes_[edge.from]; });
    std::ranges::transform(call.edges, targets.begin(), [&](Edge edge) { return nodes_[edge.to]; });
    HIP_CALL(hipGraphAddDependencies, graphs_[call.graph], sources.data(), targets.data(), sources.size());
  }

  void operator()(const call::GraphInstantiate& call) {
    const unsigned flags = call.frees_on_launch ? unsigned{hipGraphInstantiateFlagAutoFreeOnLaunch} : 0U;
    HIP_CALL(hipGraphInstantiateWithFlags, executables_.make(call.executable), graphs_[call.graph], flags);
  }

  void operator()(const call::GraphNodeSetEnabled& call) {
    HIP_CALL(hipGraphNodeSetEnabled, executables_[call.executable], nodes_[call.node], call.enabled);
  }

  void operator()(const call::GraphLaunch& call) {
    HIP_CALL(hipGraphLaunch, executables_[call.executable], streams_[call.stream]);
  }
  void operator()(const call::GraphExecDestroy& call) { HIP_CALL(hipGraphExecDestroy, executables_[call.executable]); }

  void operator()(const call::Hold& /*call*/) { watcher_.hold(); }
  void operator()(const call::Mark& /*call*/) { watcher_.mark(); }
  void operator()(const call::EndRecording& /*call*/) { may_go_on_ = watcher_.end_recording(labelled_); }

  // With work that is stuck, the synchronize that comes next would never return.
  void operator()(const call::Release& /*call*/) {
    may_go_on_ = watcher_.release();
    if (!may_go_on_) watcher_.end_recording(labelled_);
  }

 private:
  Devices& devices_;
  Watcher& watcher_;
  std::vector<void*> buffers_;
  std::vector<LabelledBuffer> labelled_;
  std::vector<hipStream_t> streams_;
  std::vector<hipEvent_t> events_;
  Table<void*> allocations_;
  Table<hipGraph_t> graphs_;
  Table<hipGraphNode_t> nodes_;
  Table<hipGraphExec_t> executables_;
  bool may_go_on_ = true;
};

}  // namespace

bool execute(const CallList& list, Devices& devices, Watcher& watcher) {
  Executor executor(list, devices, watcher);
  return std::ranges::all_of(list.calls, [&](const Call& call) {
    std::visit(executor, call);
    return executor.may_go_on();
  });
}

}  // namespace fenceline::hip

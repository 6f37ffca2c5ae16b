// A list of HIP calls, as data. It is all that a runtime's worker is given: the worker knows no graph and no schedule.
//
//     graph_calls.h or schedule_calls.h -> CallList -> worker/executor.h -> a Trace of each recording
//
// On a real GPU, the result is a Stamp of each kernel instead.
//
// To add a HIP call, give it a struct here and a place in `Call`, a row in api/functions.h, and an overload in
// worker/executor.cc. The wire takes any such struct as it is.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "hip_backend/calls/node_kernel.h"

namespace fenceline::hip {

// Positions in the tables of a CallList.
using StreamHandle = uint32_t;
using EventHandle = uint32_t;
using BufferHandle = uint32_t;
// The call that makes one of these chooses its number. Keep them dense.
using GraphHandle = uint32_t;
using NodeHandle = uint32_t;
using ExecutableHandle = uint32_t;
using AllocationHandle = uint32_t;

// A worker keeps its streams and events from one list to the next. This is the `index`-th of a device.
struct Pooled {
  DeviceId device;
  uint32_t index;
};

// Each stream takes a hardware queue, and the virtual GPU must keep some for the runtime's own.
inline constexpr size_t kMaxSubmittedStreams = 1024;

// Every buffer has this size.
inline constexpr uint32_t kBufferBytes = 64 << 10;

struct Buffer {
  enum class Kind : uint8_t { kDestination, kSource, kPinned };
  Kind kind;
  // The index counts only for a destination: a device has one source, and the host one pinned buffer.
  Pooled place;
  // Of a destination: a trace gives its address under this label.
  uint32_t label = 0;
};

struct Copy {
  enum class Kind : uint8_t { kOnDevice, kOnDeviceWithoutKernel, kUpload };
  Kind kind;
  BufferHandle destination;
  BufferHandle source;
  uint32_t bytes;
};

struct Fill {
  BufferHandle destination;
  uint32_t bytes;
};

// Each is named after its HIP function.
namespace call {

// clang-format off
struct SetDevice { DeviceId device; };
struct DeviceSynchronize {};
struct StreamSynchronize { StreamHandle stream; };
struct EventRecord { EventHandle event; StreamHandle stream; };
struct StreamWaitEvent { StreamHandle stream; EventHandle event; };
// Of the node kernel of the current device.
struct LaunchKernel { StreamHandle stream; Slot slot; bool any_order; };
struct MemcpyAsync { StreamHandle stream; Copy copy; };
struct MemsetAsync { StreamHandle stream; Fill fill; };
// A trace shows the label on the handler that calls the function.
struct LaunchHostFunc { StreamHandle stream; uint32_t label; };
struct MallocAsync { AllocationHandle allocation; uint32_t bytes; StreamHandle stream; };
struct FreeAsync { AllocationHandle allocation; StreamHandle stream; };
struct Free { AllocationHandle allocation; };

// Which node a call makes, and in which graph.
struct NewNode { GraphHandle graph; NodeHandle node; };

struct GraphCreate { GraphHandle graph; };
struct GraphDestroy { GraphHandle graph; };
struct GraphAddKernelNode { NewNode made; Slot slot; };
struct GraphAddMemcpyNode { NewNode made; Copy copy; };
struct GraphAddMemsetNode { NewNode made; Fill fill; };
struct GraphAddHostNode { NewNode made; uint32_t label; };
struct GraphAddEmptyNode { NewNode made; };
struct GraphAddChildGraphNode { NewNode made; GraphHandle child; };
struct GraphAddEventRecordNode { NewNode made; EventHandle event; };
struct GraphAddEventWaitNode { NewNode made; EventHandle event; };
// On the current device.
struct GraphAddMemAllocNode { NewNode made; AllocationHandle allocation; uint32_t bytes; };
struct GraphAddMemFreeNode { NewNode made; AllocationHandle allocation; };
// The edges' ends are NodeHandles.
struct GraphAddDependencies { GraphHandle graph; std::vector<Edge> edges; };
struct GraphInstantiate { ExecutableHandle executable; GraphHandle graph; bool frees_on_launch; };
struct GraphNodeSetEnabled { ExecutableHandle executable; NodeHandle node; bool enabled; };
struct GraphLaunch { ExecutableHandle executable; StreamHandle stream; };
struct GraphExecDestroy { ExecutableHandle executable; };

// These four are not HIP's. They steer the watching, and come in this order, with any number of marks.
// Starts a recording, and keeps the device from finishing anything.
struct Hold {};
// Notes how far the recording has got.
struct Mark {};
struct Release {};
struct EndRecording {};
// clang-format on

}  // namespace call

using Call =
    std::variant<call::SetDevice, call::DeviceSynchronize, call::StreamSynchronize, call::EventRecord,
                 call::StreamWaitEvent, call::LaunchKernel, call::MemcpyAsync, call::MemsetAsync, call::LaunchHostFunc,
                 call::MallocAsync, call::FreeAsync, call::Free, call::GraphCreate, call::GraphDestroy,
                 call::GraphAddKernelNode, call::GraphAddMemcpyNode, call::GraphAddMemsetNode, call::GraphAddHostNode,
                 call::GraphAddEmptyNode, call::GraphAddChildGraphNode, call::GraphAddEventRecordNode,
                 call::GraphAddEventWaitNode, call::GraphAddMemAllocNode, call::GraphAddMemFreeNode,
                 call::GraphAddDependencies, call::GraphInstantiate, call::GraphNodeSetEnabled, call::GraphLaunch,
                 call::GraphExecDestroy, call::Hold, call::Mark, call::Release, call::EndRecording>;

struct CallList {
  // Making any of these, or loading the kernel on a device, can itself put packets on a queue. So the worker gets them
  // all before the first call.
  std::vector<DeviceId> devices;
  std::vector<Buffer> buffers;
  std::vector<Pooled> streams;
  std::vector<Pooled> events;

  std::vector<Call> calls;
};

// What the author of a list must know of the runtime that will get it.
struct Target {
  // As hipRuntimeGetVersion gives it: 60'400'000 for ROCm 6.4.
  uint32_t version = 0;
  uint32_t device_count = 1;
  // Kernels stamp themselves, as on a real GPU. Nothing else can be seen there, and device 0 runs every node.
  bool is_stamped = false;
  // A long copy is an upload on every release, whether or not that takes a DMA engine.
  bool pins_copies = false;
};

}  // namespace fenceline::hip

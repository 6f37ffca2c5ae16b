#include "hip_backend/worker/graph_submission.h"

#include <set>

#include "model/error.h"

namespace fenceline::hip {
namespace {

// Before ROCm 7, a graph runs wholly on its launch stream's device, and a kernel loaded on another crashes it.
uint32_t launch_device_for(const Graph& flat, Devices& devices) {
  std::set<int> used;
  for (NodeId node = 0; node < flat.size(); ++node) used.insert(devices.select(flat.device(node)));
  constexpr int kRocm7 = 70'000'000;
  int version = 0;
  HIP_CALL(hipRuntimeGetVersion, &version);
  if (used.size() > 1 && version < kRocm7) throw Undecided("this runtime cannot run one graph on several devices");
  return used.size() == 1 ? *used.begin() : 0;
}

}  // namespace

GraphSubmission::GraphSubmission(const Graph& graph, Workload& workload)
    : workload_(workload),
      flat_(graph.flat()),
      device_(launch_device_for(flat_, workload.devices())),
      launch_stream_(workload.devices().stream(device_, 0)),
      nodes_(graph) {
  graph_ = build(graph, 0);
  if (!records_.empty() && !workload.is_stamped()) probe_stream_ = workload.devices().stream(device_, 1);
  if (!waits_.empty() && !workload.is_stamped()) source_stream_ = workload.devices().stream(device_, 2);
  workload.devices().select(device_);
  // A graph that leaves a block allocated could not be launched again without this flag.
  const unsigned flags = addresses_.empty() ? 0U : unsigned{hipGraphInstantiateFlagAutoFreeOnLaunch};
  HIP_CALL(hipGraphInstantiateWithFlags, &executable_, graph_, flags);
  for (hipGraphNode_t node : to_disable_) HIP_CALL(hipGraphNodeSetEnabled, executable_, node, 0);
}

GraphSubmission::~GraphSubmission() {
  // After an error, work may be pending that destroying would wait for. The worker is replaced then anyway.
  if (std::uncaught_exceptions() > 0) return;
  std::ignore = api.hipGraphExecDestroy(executable_);
  std::ignore = api.hipGraphDestroy(graph_);
}

hipGraph_t GraphSubmission::build(const Graph& graph, NodeId base) {
  hipGraph_t native = nullptr;
  workload_.devices().select(device_);
  HIP_CALL(hipGraphCreate, &native, 0);
  std::vector<hipGraphNode_t> nodes(graph.size());
  for (NodeId node = 0; node < graph.size(); ++node) nodes[node] = add_node(native, graph, node, base);

  // In the order given, but once each: HIP refuses an edge that it already has.
  std::vector<hipGraphNode_t> sources;
  std::vector<hipGraphNode_t> targets;
  std::vector<uint32_t> added(graph.size());
  for (const auto [from, to] : graph.edges()) {
    const std::span<const NodeId> successors = graph.successors(from);
    if (added[from] == successors.size() || successors[added[from]] != to) continue;
    ++added[from];
    sources.push_back(nodes[from]);
    targets.push_back(nodes[to]);
  }
  if (!sources.empty()) HIP_CALL(hipGraphAddDependencies, native, sources.data(), targets.data(), sources.size());
  return native;
}

hipGraphNode_t GraphSubmission::add_node(hipGraph_t native, const Graph& graph, NodeId local, NodeId base) {
  const NodeId node = base + local;
  const uint32_t device = flat_.device(node);
  hipGraphNode_t added = nullptr;
  workload_.devices().select(device);
  switch (nodes_.kinds[node]) {
    case NodeKind::kKernel: {
      KernelArguments arguments = workload_.arguments(slot_of(node));
      auto pointers = arguments.pointers();
      hipKernelNodeParams kernel{};
      kernel.func = workload_.devices().node_kernel(device);
      kernel.kernelParams = pointers.data();
      HIP_CALL(hipGraphAddKernelNode, &added, native, nullptr, 0, &kernel);
      break;
    }
    case NodeKind::kMemcpy: {
      const Copy copy = workload_.copy(node);
      HIP_CALL(hipGraphAddMemcpyNode1D, &added, native, nullptr, 0, copy.destination, copy.source, copy.bytes,
               copy.kind);
      break;
    }
    case NodeKind::kMemset: {
      hipMemsetParams fill{};
      fill.dst = workload_.destination(node);
      fill.elementSize = sizeof(uint32_t);
      fill.width = Workload::kSmallBytes / fill.elementSize;
      fill.height = 1;
      HIP_CALL(hipGraphAddMemsetNode, &added, native, nullptr, 0, &fill);
      break;
    }
    case NodeKind::kHost: {
      const hipHostNodeParams call = workload_.host_call(node);
      HIP_CALL(hipGraphAddHostNode, &added, native, nullptr, 0, &call);
      break;
    }
    case NodeKind::kEmpty:
      HIP_CALL(hipGraphAddEmptyNode, &added, native, nullptr, 0);
      break;
    case NodeKind::kChild: {
      hipGraph_t child = build(graph.child(local), base + graph.inner_base(local));
      workload_.devices().select(device);
      HIP_CALL(hipGraphAddChildGraphNode, &added, native, nullptr, 0, child);
      HIP_CALL(hipGraphDestroy, child);
      break;
    }
    case NodeKind::kEventRecord:
      records_.push_back({node, workload_.new_event(device_)});
      HIP_CALL(hipGraphAddEventRecordNode, &added, native, nullptr, 0, records_.back().event);
      break;
    case NodeKind::kEventWait:
      waits_.push_back({node, workload_.new_event(device_)});
      HIP_CALL(hipGraphAddEventWaitNode, &added, native, nullptr, 0, waits_.back().event);
      break;
    case NodeKind::kAlloc:
    case NodeKind::kFree:
      added = add_lifetime_node(native, node);
      break;
  }
  if (!flat_.enabled(node) && nodes_.kinds[node] != NodeKind::kEmpty) to_disable_.push_back(added);
  return added;
}

hipGraphNode_t GraphSubmission::add_lifetime_node(hipGraph_t native, NodeId node) {
  hipGraphNode_t added = nullptr;
  if (flat_.kind(node) == NodeKind::kAlloc) {
    hipMemAllocNodeParams allocation{};
    allocation.poolProps.allocType = hipMemAllocationTypePinned;
    allocation.poolProps.location = {hipMemLocationTypeDevice, workload_.devices().select(flat_.device(node))};
    allocation.bytesize = Devices::kBlockBytes;
    HIP_CALL(hipGraphAddMemAllocNode, &added, native, nullptr, 0, &allocation);
    addresses_[node] = allocation.dptr;
  } else {
    HIP_CALL(hipGraphAddMemFreeNode, &added, native, nullptr, 0, addresses_.at(nodes_.freed_allocs.at(node)));
  }
  return added;
}

bool GraphSubmission::leaves_trace(NodeId node) const {
  return flat_.kind(node) != NodeKind::kAlloc && flat_.kind(node) != NodeKind::kFree;
}

void GraphSubmission::submit_entry() { workload_.launch(slot_of(kEntry), device_, launch_stream_); }
void GraphSubmission::submit_exit() { workload_.launch(slot_of(kExit), device_, launch_stream_); }

void GraphSubmission::submit() {
  for (const auto [node, event] : source_stream_ != nullptr ? waits_ : std::vector<EventNode>()) {
    workload_.launch(kSourceFlag | slot_of(node), device_, source_stream_);
    HIP_CALL(hipEventRecord, event, source_stream_);
  }
  HIP_CALL(hipGraphLaunch, executable_, launch_stream_);
  for (const auto [node, event] : probe_stream_ != nullptr ? records_ : std::vector<EventNode>()) {
    HIP_CALL(hipStreamWaitEvent, probe_stream_, event, 0);
    workload_.launch(kProbeFlag | slot_of(node), device_, probe_stream_);
  }
}

void GraphSubmission::finish() {
  for (hipStream_t stream : {probe_stream_, source_stream_}) {
    if (stream != nullptr) HIP_CALL(hipStreamSynchronize, stream);
  }
  // A faulty launch leaves work on the graph's own streams.
  if (workload_.is_stamped()) HIP_CALL(hipDeviceSynchronize);
}

}  // namespace fenceline::hip

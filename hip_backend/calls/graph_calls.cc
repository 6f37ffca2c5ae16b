#include "hip_backend/calls/graph_calls.h"

#include <algorithm>

#include "base/error.h"
#include "hip_backend/calls/call_writer.h"
#include "hip_backend/models/hip_nodes.h"

namespace fenceline::hip {
namespace {

// A node's handle is its id in the flat graph.
class GraphCalls {
 public:
  GraphCalls(const Graph& graph, const Target& target)
      : flat_(graph.flat()),
        nodes_(graph),
        writer_(flat_, target),
        device_(launch_device()),
        launch_stream_(writer_.new_stream(device_)) {
    const GraphHandle outermost = build(graph, /*base=*/0);
    if (target.is_stamped) {
      recorded_.clear();
      awaited_.clear();
    }
    // A runtime's choice of queues depends on which streams exist, so the source stream is the third either way.
    if (!recorded_.empty() || !awaited_.empty()) probe_stream_ = writer_.new_stream(device_);
    if (!awaited_.empty()) source_stream_ = writer_.new_stream(device_);
    writer_.select(device_);
    // A graph that leaves a block allocated could not be launched again without freeing it.
    writer_.add(call::GraphInstantiate{kExecutable, outermost, /*frees_on_launch=*/!allocations_.empty()});
    for (const NodeId node : to_disable_) writer_.add(call::GraphNodeSetEnabled{kExecutable, node, /*enabled=*/false});
  }

  void record(uint32_t launches) {
    writer_.add(call::Hold{});
    writer_.launch_kernel(slot_of(kEntry), launch_stream_);
    for (uint32_t count = 0; count < launches; ++count) launch();
    writer_.launch_kernel(slot_of(kExit), launch_stream_);
    writer_.add(call::Release{});
    writer_.add(call::StreamSynchronize{launch_stream_});
    writer_.add(call::EndRecording{});
    if (!recorded_.empty()) writer_.add(call::StreamSynchronize{probe_stream_});
    if (!awaited_.empty()) writer_.add(call::StreamSynchronize{source_stream_});
    // A faulty launch leaves work on the graph's own streams.
    if (writer_.target().is_stamped) writer_.add(call::DeviceSynchronize{});
  }

  CallList finish() && {
    // On the virtual GPU, a worker that has met an alloc node is replaced instead.
    if (allocations_.empty() || writer_.target().is_stamped) {
      writer_.add(call::GraphExecDestroy{kExecutable});
      writer_.add(call::GraphDestroy{/*graph=*/0});
    }
    return std::move(writer_).finish();
  }

 private:
  static constexpr ExecutableHandle kExecutable = 0;

  struct EventNode {
    NodeId node;
    EventHandle event;
  };

  // Before ROCm 7, a graph runs wholly on its launch stream's device, and a kernel loaded on another crashes it.
  DeviceId launch_device() const {
    constexpr uint32_t kRocm7 = 70'000'000;
    if (flat_.size() == 0) return 0;
    const auto is_with_the_first = [&](NodeId node) { return writer_.device_of(node) == writer_.device_of(0); };
    if (std::ranges::all_of(flat_.topological_order(), is_with_the_first)) return writer_.device_of(0);
    if (writer_.target().version < kRocm7) throw Undecided("this runtime cannot run one graph on several devices");
    return 0;
  }

  // `base` is the flat id of its first node. Recurses on nesting, which the graph's builder bounds.
  GraphHandle build(const Graph& graph, NodeId base) {
    const GraphHandle handle = graph_count_++;
    writer_.select(device_);
    writer_.add(call::GraphCreate{handle});
    for (NodeId local = 0; local < graph.size(); ++local) add_node({handle, base + local}, graph, local);

    // In the order given, but once each: HIP refuses an edge that it already has.
    call::GraphAddDependencies dependencies{handle};
    dependencies.edges.reserve(graph.distinct_edge_count());
    std::vector<uint32_t> added(graph.size());
    for (const auto [from, to] : graph.edges()) {
      const std::span<const NodeId> successors = graph.successors(from);
      if (added[from] == successors.size() || successors[added[from]] != to) continue;
      ++added[from];
      dependencies.edges.push_back({base + from, base + to});
    }
    if (!dependencies.edges.empty()) writer_.add(std::move(dependencies));
    return handle;
  }

  void add_node(call::NewNode made, const Graph& graph, NodeId local) {
    const NodeId node = made.node;
    const NodeKind kind = nodes_.kinds[node];
    const bool is_event = kind == NodeKind::kEventRecord || kind == NodeKind::kEventWait;
    const GraphHandle child =
        kind == NodeKind::kChild ? build(graph.child(local), node - local + graph.inner_base(local)) : 0;
    writer_.select(is_event ? device_ : writer_.device_of(node));
    switch (kind) {
      case NodeKind::kKernel:
        writer_.add(call::GraphAddKernelNode{made, slot_of(node)});
        break;
      case NodeKind::kMemcpy:
        writer_.add(call::GraphAddMemcpyNode{made, writer_.copy_of(node)});
        break;
      case NodeKind::kMemset:
        writer_.add(call::GraphAddMemsetNode{made, writer_.fill_of(node)});
        break;
      case NodeKind::kHost:
        writer_.add(call::GraphAddHostNode{made, /*label=*/node});
        break;
      case NodeKind::kEmpty:
        writer_.add(call::GraphAddEmptyNode{made});
        break;
      case NodeKind::kChild:
        writer_.add(call::GraphAddChildGraphNode{made, child});
        writer_.add(call::GraphDestroy{child});
        break;
      case NodeKind::kEventRecord:
        writer_.add(
            call::GraphAddEventRecordNode{made, recorded_.emplace_back(node, writer_.new_event(device_)).event});
        break;
      case NodeKind::kEventWait:
        writer_.add(call::GraphAddEventWaitNode{made, awaited_.emplace_back(node, writer_.new_event(device_)).event});
        break;
      case NodeKind::kAlloc:
        writer_.add(call::GraphAddMemAllocNode{made, allocations_[node] = writer_.new_allocation(), kBufferBytes});
        break;
      case NodeKind::kFree:
        writer_.add(call::GraphAddMemFreeNode{made, allocations_.at(nodes_.freed_allocs.at(node))});
        break;
    }
    if (!flat_.enabled(node) && kind != NodeKind::kEmpty) to_disable_.push_back(node);
  }

  void launch() {
    writer_.add(call::Mark{});
    for (const auto [node, event] : awaited_) {
      writer_.launch_kernel(kSourceFlag | slot_of(node), source_stream_);
      writer_.add(call::EventRecord{event, source_stream_});
    }
    writer_.add(call::GraphLaunch{kExecutable, launch_stream_});
    for (const auto [node, event] : recorded_) {
      writer_.add(call::StreamWaitEvent{probe_stream_, event});
      writer_.launch_kernel(kProbeFlag | slot_of(node), probe_stream_);
    }
  }

  const Graph& flat_;
  HipNodes nodes_;
  CallWriter writer_;
  DeviceId device_;
  StreamHandle launch_stream_;
  StreamHandle probe_stream_ = 0;
  StreamHandle source_stream_ = 0;
  GraphHandle graph_count_ = 0;
  std::vector<NodeId> to_disable_;
  std::vector<EventNode> recorded_;
  std::vector<EventNode> awaited_;
  // By alloc node.
  std::map<NodeId, AllocationHandle> allocations_;
};

}  // namespace

CallList graph_calls(const Graph& graph, const Target& target, std::span<const uint32_t> launches) {
  GraphCalls calls(graph, target);
  for (const uint32_t count : launches) calls.record(count);
  return std::move(calls).finish();
}

bool allocates(const Graph& graph) {
  const Graph& flat = graph.flat();
  return std::ranges::any_of(flat.topological_order(),
                             [&](NodeId node) { return flat.kind(node) == NodeKind::kAlloc; });
}

}  // namespace fenceline::hip

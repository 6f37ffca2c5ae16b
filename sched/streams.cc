#include "sched/streams.h"

#include <algorithm>

namespace fenceline {

Placement in_topological_order(const Graph& flat) {
  const std::span<const NodeId> order = flat.topological_order();
  return {.order = {order.begin(), order.end()}, .stream = std::vector<StreamId>(flat.size())};
}

bool spans_devices(const Graph& graph) {
  const Graph& flat = graph.flat();
  return std::ranges::any_of(flat.topological_order(),
                             [&](NodeId node) { return flat.device(node) != flat.device(0); });
}

StreamPool::StreamPool(const Graph& flat, uint32_t streams) : size_(std::clamp(streams, 1U, kMaxStreams)) {
  bool uses_device_0 = false;
  for (NodeId node = 0; node < flat.size(); ++node) {
    if (flat.silent(node)) continue;
    uses_device_0 |= flat.device(node) == 0;
    if (flat.device(node) != 0) devices_.push_back(flat.device(node));
  }
  if (devices_.empty()) return;
  if (uses_device_0) devices_.push_back(0);
  std::ranges::sort(devices_);
  devices_.erase(std::ranges::unique(devices_).begin(), devices_.end());
  size_ = std::max<uint32_t>(size_, devices_.size());
}

StreamRange StreamPool::streams_of(uint32_t device) const {
  if (devices_.empty()) return {.first = 0, .step = 1, .count = size_};
  const uint32_t step = devices_.size();
  const uint32_t rank = (std::ranges::lower_bound(devices_, device) - devices_.begin()) % step;
  return {.first = rank, .step = step, .count = (size_ - rank + step - 1) / step};
}

StreamId RoundRobin::next(uint32_t device, uint32_t level) {
  const StreamRange range = pool_.streams_of(device);
  Turn& turn = turns_[range.first];
  const uint32_t index = turn.level == level && turn.next < range.count ? turn.next : 0;
  turn = {level, index + 1};
  return range[index];
}

std::vector<StreamId> assign_round_robin(const Graph& flat, const Segments& segments, const Levels& levels,
                                         uint32_t streams) {
  const StreamPool pool(flat, streams);
  RoundRobin turns(pool);
  std::vector<StreamId> stream(segments.size());
  for (const SegmentId segment : levels.order) {
    const std::span<const NodeId> nodes = segments.nodes[segment];
    if (flat.has_silent_nodes() && std::ranges::all_of(nodes, [&](NodeId node) { return flat.silent(node); })) continue;
    stream[segment] = turns.next(flat.device(nodes.front()), levels.level[segment]);
  }
  return stream;
}

Placement place_segments(const Segments& segments, const Levels& levels, std::span<const StreamId> stream_of_segment) {
  Placement placement;
  placement.order.reserve(segments.segment_of.size());
  placement.stream.resize(segments.segment_of.size());
  for (const SegmentId segment : levels.order) {
    for (const NodeId node : segments.nodes[segment]) {
      placement.order.push_back(node);
      placement.stream[node] = stream_of_segment[segment];
    }
  }
  return placement;
}

}  // namespace fenceline

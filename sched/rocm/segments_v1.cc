#include "sched/rocm/segments_v1.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "sched/levels.h"
#include "sched/rocm/run_segment.h"

namespace fenceline::rocm {
namespace {

// A graph that spans devices is instantiated and launched on device 0.
std::vector<StreamId> assign_streams(const Graph& graph, const Segments& segments, const Levels& levels,
                                     uint32_t queues) {
  struct Device {
    uint32_t level = 0;
    uint32_t on_level = 0;
    uint32_t width = 0;
    uint32_t side_streams = 0;
    StreamId before_first = 0;
  };
  std::map<uint32_t, Device> devices;
  const auto device_of = [&](SegmentId segment) -> Device& {
    return devices[graph.device(segments.nodes[segment][0])];
  };
  for (const SegmentId segment : levels.order) {
    Device& device = device_of(segment);
    device.on_level =
        std::exchange(device.level, levels.level[segment]) == levels.level[segment] ? device.on_level + 1 : 1;
    device.width = std::max(device.width, device.on_level);
  }
  const uint32_t home = devices.size() == 1 ? devices.begin()->first : 0;
  StreamId last = kLaunchStream;
  for (auto& [id, device] : devices) {
    device.side_streams = std::min(id == home ? device.width - 1 : device.width, queues);
    device.before_first = std::exchange(last, last + device.side_streams);
  }
  std::vector<StreamId> streams(segments.size());
  for (const SegmentId segment : levels.order) {
    const Device& device = device_of(segment);
    // The launch stream takes its turn whatever the segment's device.
    const uint32_t turn = levels.position[segment] % (device.side_streams + 1);
    if (turn == 0 && graph.device(segments.nodes[segment][0]) != home) {
      throw PolicyFailure(FindingKind::kRejected, "a segment goes to the launch stream, which is on another device");
    }
    streams[segment] = turn == 0 ? kLaunchStream : device.before_first + turn;
  }
  return streams;
}

}  // namespace

Schedule launch_segments_v1(const Graph& graph, const Segments& segments, uint32_t queues) {
  const Levels levels = find_levels(segments);
  const std::vector<StreamId> streams = assign_streams(graph, segments, levels, queues);
  Launch launch(graph, {Release::k7_2, queues});
  ScheduleWriter& writer = launch.writer();
  // The runtime's own container, filled in the same order, so that libstdc++ iterates both alike.
  std::unordered_map<int, Mark> ends;
  for (const SegmentId segment : levels.order) {
    for (const SegmentId dep : segments.deps[segment]) writer.wait_across(streams[segment], ends[dep]);
    run_segment(launch, streams[segment], {graph}, segments.nodes[segment]);
    ends[segment] = writer.mark(streams[segment]);
  }

  std::map<StreamId, SegmentId> joined;
  for (const auto& [segment, end] : ends) {
    SegmentId& highest = joined.try_emplace(streams[segment], segment).first->second;
    if (levels.level[segment] > levels.level[highest]) highest = segment;
  }
  for (const auto& [stream, segment] : joined) writer.wait_across(kLaunchStream, ends[segment]);
  return std::move(launch).finish();
}

}  // namespace fenceline::rocm

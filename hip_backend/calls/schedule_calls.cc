#include "hip_backend/calls/schedule_calls.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "hip_backend/calls/call_writer.h"

namespace fenceline::hip {
namespace {

class ScheduleCalls {
 public:
  ScheduleCalls(const Schedule& schedule, const Target& target)
      : schedule_(schedule), flat_(schedule.graph.flat()), writer_(flat_, target) {
    if (schedule.launch_stream) add_part(*schedule.launch_stream, /*device=*/0);
    for (const Op& op : schedule.ops) {
      if (op.kind == OpKind::kRun && !flat_.silent(op.target)) add_part(op.stream, writer_.device_of(op.target));
    }
    for (const Op& op : schedule.ops) {
      if (!lanes_.contains(op.stream)) add_part(op.stream, /*device=*/0);
    }
    const uint32_t event_count = schedule.event_count();
    for (auto& [device, events] : events_) {
      for (EventId event = 0; event < event_count; ++event) events.push_back(writer_.new_event(device));
    }
    recorded_as_.resize(event_count);
  }

  void record() {
    writer_.add(call::Hold{});
    launch_on_launch_stream(kEntry);
    writer_.add(call::Mark{});
    for (const Op& op : schedule_.ops) submit(op);
    launch_on_launch_stream(kExit);
    writer_.add(call::Release{});
    if (schedule_.launch_stream)
      writer_.add(call::StreamSynchronize{lanes_.at(*schedule_.launch_stream).current().stream});
    writer_.add(call::EndRecording{});

    // Joined or not, all must be over before the next recording.
    for (const Lane& lane : lanes_ | std::views::values) {
      for (const Part& part : lane.parts | std::views::values) writer_.add(call::StreamSynchronize{part.stream});
    }
    for (const AllocationHandle allocation : std::exchange(allocations_, {})) writer_.add(call::Free{allocation});
    std::ranges::fill(recorded_as_, std::nullopt);
  }

  CallList finish() && { return std::move(writer_).finish(); }

 private:
  // What a stream of the schedule is on one device.
  struct Part {
    StreamHandle stream;
    // Passes the stream's order on to its part on another device, and serves as its fence.
    EventHandle marker;
  };

  struct Lane {
    std::map<DeviceId, Part> parts;
    DeviceId device = 0;
    // An any-order run comes next to an op that must first see the stream drained.
    bool drain_due = false;

    const Part& current() const { return parts.at(device); }
  };

  void add_part(StreamId stream, DeviceId device) {
    Lane& lane = lanes_[stream];
    if (lane.parts.empty()) lane.device = device;
    if (lane.parts.contains(device)) return;
    lane.parts[device] = {writer_.new_stream(device), writer_.new_event(device)};
    events_.try_emplace(device);
  }

  StreamHandle move_to(Lane& lane, DeviceId device) {
    if (device != lane.device) {
      const Part left = lane.current();
      writer_.select(std::exchange(lane.device, device));
      writer_.add(call::EventRecord{left.marker, left.stream});
      writer_.select(device);
      writer_.add(call::StreamWaitEvent{lane.current().stream, left.marker});
    }
    return lane.current().stream;
  }

  void launch_on_launch_stream(NodeId node) {
    if (schedule_.launch_stream)
      writer_.launch_kernel(slot_of(node), move_to(lanes_.at(*schedule_.launch_stream), /*device=*/0));
  }

  void submit(const Op& op) {
    Lane& lane = lanes_.at(op.stream);
    const Part part = lane.current();
    writer_.select(lane.device);
    const bool does_work = op.kind == OpKind::kRun && !flat_.silent(op.target);
    if (does_work) {
      run(lane, op);
    } else if (op.kind == OpKind::kRecord) {
      writer_.add(call::EventRecord{recorded_as_[op.target].emplace(events_.at(lane.device)[op.target]), part.stream});
    } else if (op.kind == OpKind::kWait && recorded_as_[op.target]) {
      writer_.add(call::StreamWaitEvent{part.stream, *recorded_as_[op.target]});
    } else if (op.kind == OpKind::kFence && op.scope() == Scope::kSystem) {
      // An event releases to the system unless it is made with hipEventDisableSystemFence.
      writer_.add(call::EventRecord{part.marker, part.stream});
    } else if (op.kind == OpKind::kSync) {
      writer_.add(call::StreamSynchronize{part.stream});
    }
    // In the model every ordinary op drains its stream, but HIP may give this one no packet.
    if (!op.any_order) lane.drain_due = !does_work;
  }

  void run(Lane& lane, const Op& op) {
    const NodeId node = op.target;
    const NodeKind kind = flat_.kind(node);
    const StreamHandle stream = move_to(lane, writer_.device_of(node));
    switch (kind) {
      case NodeKind::kMemcpy:
        writer_.add(call::MemcpyAsync{stream, writer_.copy_of(node)});
        break;
      case NodeKind::kMemset:
        writer_.add(call::MemsetAsync{stream, writer_.fill_of(node)});
        break;
      case NodeKind::kHost:
        writer_.add(call::LaunchHostFunc{stream, /*label=*/node});
        break;
      case NodeKind::kEventRecord:
        writer_.add(call::EventRecord{lane.current().marker, stream});
        break;
      case NodeKind::kEventWait:
        writer_.add(call::StreamWaitEvent{stream, lane.current().marker});
        break;
      case NodeKind::kAlloc:
        writer_.add(
            call::MallocAsync{allocations_.emplace_back(writer_.new_allocation()), CallWriter::kSmallBytes, stream});
        break;
      case NodeKind::kFree: {
        // A block of its own, since freeing another stream's would be a race of our making in a faulty schedule.
        const AllocationHandle block = writer_.new_allocation();
        writer_.add(call::MallocAsync{block, CallWriter::kSmallBytes, stream});
        writer_.add(call::FreeAsync{block, stream});
        break;
      }
      case NodeKind::kKernel:
      case NodeKind::kEmpty:
      case NodeKind::kChild:
        break;
    }
    const bool shows_in_a_trace = kind == NodeKind::kMemcpy || kind == NodeKind::kMemset || kind == NodeKind::kHost;
    if (shows_in_a_trace && !writer_.target().is_stamped) return;
    const bool overlaps = op.any_order && kind == NodeKind::kKernel && !std::exchange(lane.drain_due, false);
    writer_.launch_kernel(slot_of(node), stream, overlaps);
  }

  const Schedule& schedule_;
  const Graph& flat_;
  CallWriter writer_;
  std::map<StreamId, Lane> lanes_;
  // By device and event, since an event too belongs to one device; and by event, the one that it was last recorded as.
  std::map<DeviceId, std::vector<EventHandle>> events_;
  std::vector<std::optional<EventHandle>> recorded_as_;
  std::vector<AllocationHandle> allocations_;
};

}  // namespace

CallList schedule_calls(const Schedule& schedule, const Target& target, uint32_t recordings) {
  if (std::ranges::any_of(schedule.ops, &Op::uses_signal)) {
    throw Undecided("the HIP backend has no counterpart of set, reset and await: judge this schedule with --on sim");
  }
  ScheduleCalls calls(schedule, target);
  for (uint32_t count = 0; count < recordings; ++count) calls.record();
  return std::move(calls).finish();
}

}  // namespace fenceline::hip

#include "hip_backend/worker/stream_submission.h"

#include <algorithm>
#include <utility>

#include "model/error.h"

namespace fenceline::hip {

StreamSubmission::StreamSubmission(const Schedule& schedule, Workload& workload)
    : schedule_(schedule), workload_(workload), recorded_as_(schedule.event_count()) {
  if (std::ranges::any_of(schedule.ops, &Op::uses_signal)) {
    throw Undecided("the HIP backend has no counterpart of set, reset and await: judge this schedule with --on sim");
  }
  const Graph& flat = workload.flat();
  if (schedule.launch_stream) add_part(*schedule.launch_stream, 0);
  for (const Op& op : schedule.ops) {
    if (op.kind == OpKind::kRun && !flat.silent(op.target)) add_part(op.stream, flat.device(op.target));
  }
  for (const Op& op : schedule.ops) {
    if (!lanes_.contains(op.stream)) add_part(op.stream, 0);
  }
  for (const auto& [device, streams] : streams_taken_) {
    for (size_t event = 0; event < recorded_as_.size(); ++event) events_[device].push_back(workload.new_event(device));
  }
}

void StreamSubmission::add_part(StreamId stream, uint32_t device) {
  const int number = workload_.devices().select(device);
  Lane& lane = lanes_[stream];
  if (lane.parts.empty()) lane.device = number;
  if (lane.parts.contains(number)) return;
  lane.parts[number] = {workload_.devices().stream(number, streams_taken_[number]++), workload_.new_event(number)};
}

hipStream_t StreamSubmission::move_to(Lane& lane, uint32_t device) {
  if (const int number = workload_.devices().select(device); number != lane.device) {
    const Part& left = lane.current();
    workload_.devices().select(std::exchange(lane.device, number));
    HIP_CALL(hipEventRecord, left.marker, left.stream);
    workload_.devices().select(number);
    HIP_CALL(hipStreamWaitEvent, lane.current().stream, left.marker, 0);
  }
  return lane.current().stream;
}

hipStream_t StreamSubmission::launch_stream() const {
  return schedule_.launch_stream ? lanes_.at(*schedule_.launch_stream).parts.at(0).stream : nullptr;
}

void StreamSubmission::submit_entry() {
  if (schedule_.launch_stream) workload_.launch(slot_of(kEntry), 0, move_to(lanes_[*schedule_.launch_stream], 0));
}

void StreamSubmission::submit_exit() {
  if (schedule_.launch_stream) workload_.launch(slot_of(kExit), 0, move_to(lanes_[*schedule_.launch_stream], 0));
}

void StreamSubmission::submit() {
  for (const Op& op : schedule_.ops) {
    Lane& lane = lanes_[op.stream];
    const Part& part = lane.current();
    workload_.devices().select(lane.device);
    if (op.kind == OpKind::kRun) {
      run(lane, op);
    } else if (op.kind == OpKind::kRecord) {
      recorded_as_[op.target] = events_[lane.device][op.target];
      HIP_CALL(hipEventRecord, recorded_as_[op.target], part.stream);
    } else if (op.kind == OpKind::kWait && recorded_as_[op.target] != nullptr) {
      HIP_CALL(hipStreamWaitEvent, part.stream, recorded_as_[op.target], 0);
    } else if (op.kind == OpKind::kFence && op.scope() == Scope::kSystem) {
      // An event releases to the system unless it is made with hipEventDisableSystemFence.
      HIP_CALL(hipEventRecord, part.marker, part.stream);
    } else if (op.kind == OpKind::kSync) {
      HIP_CALL(hipStreamSynchronize, part.stream);
    }
    // In the model every ordinary op drains its stream, but HIP may give this one no packet.
    if (!op.any_order) lane.drain_due = op.kind != OpKind::kRun || workload_.flat().silent(op.target);
  }
}

void StreamSubmission::run(Lane& lane, const Op& op) {
  const Graph& flat = workload_.flat();
  const NodeId node = op.target;
  if (flat.silent(node)) return;
  hipStream_t stream = move_to(lane, flat.device(node));
  bool is_recognised = false;
  switch (flat.kind(node)) {
    case NodeKind::kMemcpy: {
      const Copy copy = workload_.copy(node);
      HIP_CALL(hipMemcpyAsync, copy.destination, copy.source, copy.bytes, copy.kind, stream);
      is_recognised = true;
      break;
    }
    case NodeKind::kMemset:
      HIP_CALL(hipMemsetAsync, workload_.destination(node), 0, Workload::kSmallBytes, stream);
      is_recognised = true;
      break;
    case NodeKind::kHost:
      HIP_CALL(hipLaunchHostFunc, stream, workload_.host_call(node).fn, workload_.host_call(node).userData);
      is_recognised = true;
      break;
    case NodeKind::kEventRecord:
      HIP_CALL(hipEventRecord, lane.current().marker, stream);
      break;
    case NodeKind::kEventWait:
      HIP_CALL(hipStreamWaitEvent, stream, lane.current().marker, 0);
      break;
    case NodeKind::kAlloc:
      HIP_CALL(hipMallocAsync, &allocations_.emplace_back(), Workload::kSmallBytes, stream);
      break;
    case NodeKind::kFree:
      // A block of its own, since freeing another stream's would be a race of our making in a faulty schedule.
      HIP_CALL(hipMallocAsync, &allocations_.emplace_back(), Workload::kSmallBytes, stream);
      HIP_CALL(hipFreeAsync, allocations_.back(), stream);
      allocations_.pop_back();
      break;
    default:
      break;
  }
  if (is_recognised && !workload_.is_stamped()) return;
  const bool overlaps = op.any_order && flat.kind(node) == NodeKind::kKernel && !std::exchange(lane.drain_due, false);
  workload_.launch(slot_of(node), flat.device(node), stream, overlaps);
}

void StreamSubmission::finish() {
  for (const auto& [stream, lane] : lanes_) {
    for (const auto& [device, part] : lane.parts) HIP_CALL(hipStreamSynchronize, part.stream);
  }
  for (void* allocation : std::exchange(allocations_, {})) HIP_CALL(hipFree, allocation);
  std::ranges::fill(recorded_as_, nullptr);
}

}  // namespace fenceline::hip

#include "model/simulation/caches.h"

#include <algorithm>
#include <set>

namespace fenceline::simulation {

Caches::Caches(const Schedule& schedule, const Obligations& obligations)
    : schedule_(schedule), obligations_(obligations) {
  place_streams();
  if (schedule.release == Scope::kSystem && schedule.acquire == Scope::kSystem) return;
  for (const Op& op : schedule.ops) {
    if (op.kind != OpKind::kRun) continue;
    const Obligations::Task& task = obligations.task(op.target);
    const bool is_cached = task.kind == NodeKind::kKernel || is_gpu(device_of_stream(op.stream));
    if (task.kind == NodeKind::kHost || !is_cached) continue;
    gpus_[op.target] = task.device;
    columns_.try_emplace(task.device, 1 + columns_.size());
  }
  for (const NodeId writer : obligations.writers()) writers_.try_emplace(writer, writers_.size() * row_size());

  constexpr size_t kMaxWork = 4'000'000;
  is_complete_ = writers_.size() * (row_size() + std::ranges::count_if(schedule.ops, &Op::has_scope)) <= kMaxWork;
  if (!is_complete_) writers_.clear();
}

void Caches::place_streams() {
  const auto names_a_device = [&](const Op& op) {
    return op.kind == OpKind::kRun && obligations_.task(op.target).device != 0;
  };
  stream_devices_ = schedule_.stream_devices;
  if (stream_devices_.empty() && std::ranges::none_of(schedule_.ops, names_a_device)) return;
  // A stream's kernels decide its device, and only without any its other work.
  for (const bool kernels : {true, false}) {
    std::set<StreamId> reported;
    for (const Op& op : schedule_.ops) {
      if (op.kind != OpKind::kRun) continue;
      const Obligations::Task& task = obligations_.task(op.target);
      if (!task.works || task.kind == NodeKind::kHost || (task.kind == NodeKind::kKernel) != kernels) continue;
      const DeviceId device = stream_devices_.try_emplace(op.stream, task.device).first->second;
      if (kernels && device != task.device && reported.insert(op.stream).second) misplaced_.push_back(op.target);
    }
  }
}

DeviceId Caches::device_of_stream(StreamId stream) const {
  return stream_devices_.contains(stream) ? stream_devices_.at(stream) : 0;
}

DeviceId Caches::gpu_of(NodeId node) const { return gpus_.contains(node) ? gpus_.at(node) : kHostThread; }

Scope Caches::scope_between(NodeId writer, DeviceId reader_device) const {
  return gpu_of(writer) == reader_device ? Scope::kDevice : Scope::kSystem;
}

bool Caches::is_released(std::span<const char> state, NodeId writer, DeviceId reader_device) const {
  const Scope released = std::max(schedule_.release, static_cast<Scope>(state[writers_.at(writer)]));
  return !gpus_.contains(writer) || released >= scope_between(writer, reader_device);
}

void Caches::execute(std::span<char> state, const Op& op, const std::function<bool(NodeId)>& has_finished) const {
  const DeviceId device = device_of_stream(op.stream);
  if (!columns_.contains(device)) return;
  for (const auto& [writer, row] : writers_) {
    if (!has_finished(writer)) continue;
    if (op.kind == OpKind::kFence && gpu_of(writer) == device) {
      state[row] = std::max(state[row], static_cast<char>(op.scope()));
    }
    if (op.kind == OpKind::kAcquire && is_released(state, writer, device) &&
        op.scope() >= scope_between(writer, device)) {
      state[row + columns_.at(device)] = 1;
    }
  }
}

Caches::Sight Caches::sight(std::span<const char> state, NodeId writer, NodeId reader) const {
  if (!writers_.contains(writer)) return Sight::kSeen;
  const DeviceId device = gpu_of(reader);
  if (!is_released(state, writer, device)) return Sight::kNotReleased;
  if (!gpus_.contains(reader) || schedule_.acquire >= scope_between(writer, device)) return Sight::kSeen;
  return state[writers_.at(writer) + columns_.at(device)] != 0 ? Sight::kSeen : Sight::kNotAcquired;
}

}  // namespace fenceline::simulation

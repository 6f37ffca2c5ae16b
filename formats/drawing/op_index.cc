#include "formats/drawing/op_index.h"

#include <algorithm>
#include <set>

namespace fenceline {

OpIndex::OpIndex(const Schedule& schedule)
    : positions_(schedule.ops.size()),
      producers_(schedule.ops.size(), kNoOp),
      runs_(schedule.graph.flat().size(), kNoOp),
      runs_before_(schedule.ops.size()),
      runs_after_(schedule.ops.size()) {
  std::set<StreamId> streams;
  if (schedule.launch_stream) streams.insert(*schedule.launch_stream);
  for (const Op& op : schedule.ops) streams.insert(op.stream);
  streams_.assign(streams.begin(), streams.end());

  std::vector<OpId> records(schedule.event_count(), kNoOp);
  std::vector<OpId> sets(schedule.signal_count(), kNoOp);
  std::vector<OpId> nearest_run(streams_.size(), kNoOp);
  for (OpId id = 0; id < schedule.ops.size(); ++id) {
    const Op& op = schedule.ops[id];
    positions_[id] = id == 0 ? 0 : positions_[id - 1] + (op.continues ? 0 : 1);
    if (op.kind == OpKind::kRecord) records[op.target] = id;
    if (op.kind == OpKind::kSet) sets[op.target] = id;
    if (op.kind == OpKind::kWait) producers_[id] = records[op.target];
    if (op.kind == OpKind::kAwait) producers_[id] = sets[op.target];
    OpId& nearest = nearest_run[lane(op.stream)];
    runs_before_[id] = nearest;
    if (op.kind == OpKind::kRun) nearest = id;
  }
  std::ranges::fill(nearest_run, kNoOp);
  for (OpId id = schedule.ops.size(); id-- > 0;) {
    const Op& op = schedule.ops[id];
    OpId& nearest = nearest_run[lane(op.stream)];
    runs_after_[id] = nearest;
    if (op.kind == OpKind::kRun) nearest = runs_[op.target] = id;
  }
}

uint32_t OpIndex::lane(StreamId stream) const { return std::ranges::lower_bound(streams_, stream) - streams_.begin(); }

std::string target_name(const Schedule& schedule, const Op& op) {
  if (op.kind == OpKind::kRun) return std::string(schedule.node_name(op.target));
  if (op.uses_event()) return schedule.event_name(op.target);
  if (op.uses_signal()) return schedule.signal_name(op.target);
  return op.has_scope() ? std::string(to_string(op.scope())) : "";
}

std::string stream_text(const Schedule& schedule, StreamId stream) {
  const auto named = schedule.stream_devices.find(stream);
  if (named == schedule.stream_devices.end() || is_gpu(named->second)) return "stream " + std::to_string(stream);
  return named->second == kHostThread ? "a host thread" : "a copy engine";
}

std::string op_text(const Schedule& schedule, const Op& op) {
  std::string text(to_string(op.kind));
  if (const std::string target = target_name(schedule, op); !target.empty()) text += " " + target;
  return op.any_order ? text + " (any order)" : text;
}

}  // namespace fenceline

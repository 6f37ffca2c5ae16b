#include "model/simulation/machine.h"

#include <map>
#include <utility>

namespace fenceline::simulation {
namespace {

// Maps each stream that shares a queue to the lowest stream on that queue.
std::map<StreamId, StreamId> queue_names(const Schedule& schedule) {
  std::map<StreamId, StreamId> names;
  for (bool changed = true; changed;) {
    changed = false;
    for (const auto [stream, host_stream] : schedule.queues) {
      StreamId& a = names.try_emplace(stream, stream).first->second;
      StreamId& b = names.try_emplace(host_stream, host_stream).first->second;
      changed |= a != b;
      a = b = std::min(a, b);
    }
  }
  return names;
}

}  // namespace

Machine::Machine(const Schedule& schedule, bool honour_queues)
    : signal_count_(schedule.signal_count()),
      has_launch_stream_(schedule.launch_stream.has_value()),
      publishes_(schedule.release != Scope::kSystem && schedule.graph.flat().buffer_count() > 0) {
  ops_.reserve(schedule.ops.size() + 2);
  if (has_launch_stream_) ops_.push_back({Op::run(*schedule.launch_stream, kEntry)});
  for (const Op& op : schedule.ops) ops_.push_back({op});
  if (has_launch_stream_) ops_.push_back({Op::run(*schedule.launch_stream, kExit)});

  const std::map<StreamId, StreamId> queues = honour_queues ? queue_names(schedule) : std::map<StreamId, StreamId>();
  std::map<StreamId, Index> last_in_stream;
  std::map<StreamId, Index> last_in_queue;
  std::vector<Index> latest_record(schedule.event_count(), kNone);
  Index latest_sync = kNone;
  for (Index index = 0; index < ops_.size(); ++index) {
    Entry& entry = ops_[index];
    const Op& op = entry.op;
    entry.previous_in_stream = std::exchange(last_in_stream.try_emplace(op.stream, kNone).first->second, index);
    if (entry.previous_in_stream == kNone) {
      stream_starts_.push_back(index);
    } else {
      ops_[entry.previous_in_stream].next_in_stream = index;
    }
    entry.latest_sync = latest_sync;
    if (op.kind == OpKind::kSync) latest_sync = index;
    if (op.kind == OpKind::kRecord) latest_record[op.target] = index;
    if (op.kind == OpKind::kWait) entry.record = latest_record[op.target];
    if (queues.contains(op.stream) && op.kind != OpKind::kSync && step(index, false).op < kEntry) {
      entry.previous_in_queue =
          std::exchange(last_in_queue.try_emplace(queues.at(op.stream), kNone).first->second, index);
    }
  }
}

Step Machine::step(Index index, bool finishes) const {
  if (!has_launch_stream_) return {index, finishes};
  return {index == 0 ? kEntry : index == size() - 1 ? kExit : index - 1, finishes};
}

Machine::Index Machine::index_of(OpId op) const {
  if (!has_launch_stream_) return op < size() ? op : kNone;
  return op == kEntry ? 0 : op == kExit ? size() - 1 : op < size() - 2 ? op + 1 : kNone;
}

bool Machine::all_finished(const State& state) const {
  for (Index index = 0; index < size(); ++index) {
    if (!finished(state, index)) return false;
  }
  return true;
}

bool Machine::stream_drained_before(const State& state, Index index) const {
  for (Index earlier = ops_[index].previous_in_stream; earlier != kNone; earlier = ops_[earlier].previous_in_stream) {
    if (!finished(state, earlier)) return false;
    // An ordinary op that has finished found the stream drained itself.
    if (!op(earlier).any_order) break;
  }
  return true;
}

bool Machine::may_start(const State& state, Index index) const {
  const Entry& entry = ops_[index];
  const auto has_started = [&](Index other) { return other == kNone || state[other] != kWaiting; };
  const auto has_finished = [&](Index other) { return other == kNone || finished(state, other); };
  if (state[index] != kWaiting) return false;
  if (!has_finished(entry.latest_sync)) return false;
  if (entry.op.any_order) return has_started(entry.previous_in_stream) && has_started(entry.previous_in_queue);
  if (!has_finished(entry.record) || !has_finished(entry.previous_in_queue)) return false;
  if (entry.op.kind == OpKind::kAwait && state[size() + entry.op.target] == 0) return false;
  return stream_drained_before(state, index);
}

void Machine::start(State& state, Index index) const {
  const Op& current = op(index);
  state[index] = current.kind == OpKind::kRun ? kRunning : kFinished;
  if (current.kind == OpKind::kSet) state[size() + current.target] = 1;
  if (current.kind == OpKind::kReset) state[size() + current.target] = 0;
  if (current.kind == OpKind::kFence && current.scope() == Scope::kSystem && publishes_) {
    for (Index other = 0; other < size(); ++other) {
      if (op(other).kind == OpKind::kRun && state[other] == kFinished) state[other] = kPublished;
    }
  }
}

}  // namespace fenceline::simulation

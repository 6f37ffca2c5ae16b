#include "model/simulation/machine.h"

#include <boost/pending/disjoint_sets.hpp>
#include <boost/property_map/property_map.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <utility>

namespace fenceline::simulation {
namespace {

// Maps each stream that shares a queue to one stream of that queue.
std::map<StreamId, StreamId> queue_names(const Schedule& schedule) {
  std::map<StreamId, uint32_t> ranks;
  std::map<StreamId, StreamId> names;
  boost::disjoint_sets queues(boost::make_assoc_property_map(ranks), boost::make_assoc_property_map(names));
  for (const auto [stream, host_stream] : schedule.queues) {
    for (const StreamId each : {stream, host_stream}) {
      if (!names.contains(each)) queues.make_set(each);
    }
    queues.union_set(stream, host_stream);
  }
  for (auto& [stream, name] : names) name = queues.find_set(stream);
  return names;
}

}  // namespace

Machine::Machine(const Schedule& schedule, const Obligations& obligations, Queues sharing)
    : runs_(obligations.size() + 2),
      signal_count_(schedule.signal_count()),
      has_launch_stream_(schedule.launch_stream.has_value()),
      caches_(schedule, obligations) {
  ops_.reserve(schedule.ops.size() + 2);
  if (has_launch_stream_) ops_.push_back({Op::run(*schedule.launch_stream, kEntry)});
  for (const Op& op : schedule.ops) ops_.push_back({op});
  if (has_launch_stream_) ops_.push_back({Op::run(*schedule.launch_stream, kExit)});

  const std::map<StreamId, StreamId> queues =
      sharing == Queues::kShared ? queue_names(schedule) : std::map<StreamId, StreamId>();
  boost::unordered_flat_map<StreamId, Index> last_in_stream;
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
    if (op.kind == OpKind::kRun && (op.target >= kEntry || obligations.task(op.target).works)) {
      Runs& runs = runs_[slot(op.target)];
      runs.only = ++runs.count == 1 ? index : kNone;
    }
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

Machine::Index Machine::obstacle(const State& state, Index index) const {
  const Entry& entry = ops_[index];
  const auto is_unfinished = [&](Index other) { return other != kNone && !finished(state, other); };
  if (is_unfinished(entry.latest_sync)) return entry.latest_sync;
  if (entry.op.any_order) {
    for (const Index ahead : {entry.previous_in_stream, entry.previous_in_queue}) {
      if (ahead != kNone && state[ahead] == kWaiting) return ahead;
    }
    return kNone;
  }
  if (is_unfinished(entry.record)) return entry.record;
  if (is_unfinished(entry.previous_in_queue)) return entry.previous_in_queue;
  for (Index earlier = entry.previous_in_stream; earlier != kNone; earlier = ops_[earlier].previous_in_stream) {
    if (is_unfinished(earlier)) return earlier;
    // An ordinary op that has finished found the stream drained itself.
    if (!op(earlier).any_order) break;
  }
  const bool lacks_signal = entry.op.kind == OpKind::kAwait && state[place_of_signal(entry.op.target)] == 0;
  return lacks_signal ? place_of_signal(entry.op.target) : kNone;
}

void Machine::start(State& state, Index index) const {
  const Op& current = op(index);
  state[index] = current.kind == OpKind::kRun ? kRunning : kFinished;
  if (current.kind == OpKind::kSet) state[place_of_signal(current.target)] = 1;
  if (current.kind == OpKind::kReset) state[place_of_signal(current.target)] = 0;
  if (current.has_scope()) {
    caches_.execute(std::span(state).subspan(caches_start()), current,
                    [&](NodeId node) { return run_of(node) != kNone && finished(state, run_of(node)); });
  }
}

}  // namespace fenceline::simulation

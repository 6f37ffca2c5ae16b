#include "proptests/schedules.h"

#include <algorithm>
#include <numeric>

#include "model/owed.h"
#include "proptests/generators.h"

namespace fenceline {
namespace {

std::vector<NodeId> random_topological_order(const Graph& graph, Random& random) {
  std::vector<NodeId> order;
  std::vector<uint32_t> unmet(graph.size());
  for (NodeId node = 0; node < graph.size(); ++node) {
    unmet[node] = graph.predecessors(node).size();
    if (unmet[node] == 0) order.push_back(node);
  }
  for (size_t done = 0; done < order.size(); ++done) {
    std::swap(order[done], order[done + random.below(order.size() - done)]);
    for (const NodeId successor : graph.successors(order[done])) {
      if (--unmet[successor] == 0) order.push_back(successor);
    }
  }
  return order;
}

// Numbers events and signals as they are first marked.
class Markers {
 public:
  Markers(std::vector<Op>& ops, bool signals, Random& random) : ops_(ops), signals_(signals), random_(random) {}

  Op mark(StreamId stream) {
    return ops_.emplace_back(signals_ && random_.one_in(2) ? Op::set(stream, next_signal_++)
                                                           : Op::record(stream, next_event_++));
  }
  void wait_for(Op mark, StreamId stream) {
    ops_.push_back(mark.uses_event() ? Op::wait(stream, mark.target) : Op::await(stream, mark.target));
  }

 private:
  std::vector<Op>& ops_;
  bool signals_;
  Random& random_;
  EventId next_event_ = 0;
  SignalId next_signal_ = 0;
};

class Damager {
 public:
  Damager(Schedule& schedule, Random& random) : schedule_(schedule), ops_(schedule.ops), random_(random) {}

  bool apply(Damage damage) {
    if (ops_.empty()) return false;
    switch (damage) {
      case Damage::kDropWait:
        return drop(find({OpKind::kWait, OpKind::kAwait}));
      case Damage::kDropRecord:
        return drop(find({OpKind::kRecord, OpKind::kSet}));
      case Damage::kMoveOp: {
        const Op op = *any();
        return drop(&*std::ranges::find(ops_, op)) && insert(op);
      }
      case Damage::kChangeStream: {
        const StreamId stream = any()->stream;
        return std::exchange(any()->stream, stream) != stream;
      }
      case Damage::kRetargetWait:
        return retarget(/*everywhere=*/false);
      case Damage::kReuseEvent:
        return retarget(/*everywhere=*/true);
      case Damage::kAnyOrder: {
        Op* run = find({OpKind::kRun});
        return run != nullptr && !std::exchange(run->any_order, true);
      }
      case Damage::kDropRun:
        return drop(find({OpKind::kRun}));
      case Damage::kRepeatRun: {
        const Op* run = find({OpKind::kRun});
        return run != nullptr && insert(Op::run(any()->stream, run->target));
      }
      case Damage::kAddAwait:
        return add_signal_op(OpKind::kAwait) && (random_.one_in(2) || add_signal_op(OpKind::kSet));
      case Damage::kAddReset:
        return schedule_.signal_count() > 0 && add_signal_op(OpKind::kReset);
      case Damage::kAddFence: {
        const auto scope = static_cast<Scope>(std::min(random_.below(5), 2U));
        const bool acquires = schedule_.acquire != Scope::kSystem && random_.one_in(2);
        return insert((acquires ? Op::acquire : Op::fence)(any()->stream, scope));
      }
      case Damage::kWeakenRelease:
        return weaken(random_.one_in(2) ? schedule_.release : schedule_.acquire);
      case Damage::kAddSync:
        return insert(Op::sync(any()->stream));
      case Damage::kShareQueue:
        return share_queue();
    }
    return false;
  }

 private:
  Op* any() { return &ops_[random_.below(ops_.size())]; }

  Op* find(std::initializer_list<OpKind> kinds) {
    Op* found = nullptr;
    uint32_t seen = 0;
    for (Op& op : ops_) {
      if (std::ranges::contains(kinds, op.kind) && random_.one_in(++seen)) found = &op;
    }
    return found;
  }

  bool drop(const Op* op) {
    if (op != nullptr) ops_.erase(ops_.begin() + (op - ops_.data()));
    return op != nullptr;
  }

  bool insert(Op op) {
    ops_.insert(ops_.begin() + random_.below(ops_.size() + 1), op);
    return true;
  }

  bool add_signal_op(OpKind kind) {
    const SignalId signal = random_.below(std::max(1U, schedule_.signal_count()));
    return insert({.kind = kind, .stream = any()->stream, .target = signal});
  }

  bool retarget(bool everywhere) {
    Op* wait = find({OpKind::kWait, OpKind::kAwait});
    if (wait == nullptr) return false;
    const Op old = *wait;
    const uint32_t count = old.uses_event() ? schedule_.event_count() : schedule_.signal_count();
    if (count < 2) return false;
    wait->target = (old.target + random_.between(1, count - 1)) % count;
    for (Op& op : ops_) {
      const bool same_sort = old.uses_event() ? op.uses_event() : op.uses_signal();
      if (everywhere && same_sort && op.target == old.target) op.target = wait->target;
    }
    return true;
  }

  static bool weaken(Scope& scope) {
    return std::exchange(scope, scope == Scope::kSystem ? Scope::kDevice : Scope::kNone) != Scope::kNone;
  }

  bool share_queue() {
    const SharedQueue shared = {any()->stream, any()->stream};
    // Each stream is listed once, as a file would have it.
    if (shared.stream <= shared.host_stream) return false;
    if (std::ranges::contains(schedule_.queues, shared.stream, &SharedQueue::stream)) return false;
    schedule_.queues.push_back(shared);
    std::ranges::sort(schedule_.queues, {}, &SharedQueue::stream);
    return true;
  }

  Schedule& schedule_;
  std::vector<Op>& ops_;
  Random& random_;
};

bool allows(const ScheduleFeatures& features, Damage damage) {
  switch (damage) {
    case Damage::kReuseEvent:
      return features.reused_events;
    case Damage::kAnyOrder:
      return features.any_order;
    case Damage::kDropRun:
    case Damage::kRepeatRun:
      return features.wrong_runs;
    case Damage::kAddAwait:
      return features.signals;
    case Damage::kAddReset:
      return features.signals && features.resets;
    case Damage::kAddFence:
    case Damage::kWeakenRelease:
      return features.fences;
    case Damage::kAddSync:
      return features.syncs;
    case Damage::kShareQueue:
      return features.queues;
    default:
      return true;
  }
}

uint32_t working_nodes(const Graph& flat) {
  return std::ranges::count_if(flat.topological_order(), [&](NodeId node) { return !flat.silent(node); });
}

}  // namespace

Schedule right_schedule(const Graph& graph, uint32_t streams, Random& random, bool signals) {
  const Graph owed = with_buffer_edges(graph);
  Schedule schedule{.graph = graph, .launch_stream = 0};
  Markers markers(schedule.ops, signals, random);
  std::vector<StreamId> stream_of(owed.size());
  // Each device has streams of its own.
  DeviceId devices = 1;
  for (NodeId node = 0; node < owed.size(); ++node) devices = std::max(devices, owed.device(node) + 1);
  streams = std::max(streams, devices);
  for (NodeId node = 0; node < owed.size(); ++node) {
    const DeviceId device = owed.device(node);
    stream_of[node] = device + devices * random.below((streams - device + devices - 1) / devices);
  }

  std::vector<bool> entered(streams);
  entered[0] = true;
  const bool forks = std::ranges::any_of(stream_of, [](StreamId stream) { return stream != 0; });
  const Op entry = forks ? markers.mark(0) : Op{};
  std::vector<Op> done(owed.size());
  for (const NodeId node : random_topological_order(owed, random)) {
    const StreamId stream = stream_of[node];
    const auto elsewhere = [&](NodeId other) { return stream_of[other] != stream; };
    if (!entered[stream] && owed.predecessors(node).empty()) markers.wait_for(entry, stream);
    entered[stream] = true;
    for (const NodeId predecessor : owed.predecessors(node)) {
      if (elsewhere(predecessor)) markers.wait_for(done[predecessor], stream);
    }
    if (!owed.silent(node)) schedule.ops.push_back(Op::run(stream, node));
    if (std::ranges::any_of(owed.successors(node), elsewhere)) done[node] = markers.mark(stream);
  }
  for (StreamId stream = 1; stream < streams; ++stream) {
    if (entered[stream]) markers.wait_for(markers.mark(stream), 0);
  }
  return schedule;
}

std::optional<Schedule> damaged(const Schedule& schedule, Damage damage, Random& random) {
  Schedule changed = schedule;
  // The grouping of ops in a file would not survive a move.
  for (Op& op : changed.ops) op.continues = false;
  if (!Damager(changed, random).apply(damage)) return std::nullopt;
  return changed;
}

Schedule damaged(const Schedule& schedule, Random& random, const ScheduleFeatures& features) {
  constexpr int kTries = 4 * kDamageCount;
  for (int tries = 0; tries < kTries; ++tries) {
    const auto damage = static_cast<Damage>(random.below(kDamageCount));
    if (!allows(features, damage)) continue;
    if (std::optional<Schedule> changed = damaged(schedule, damage, random)) return *std::move(changed);
  }
  return schedule;
}

Schedule random_schedule(Random& random, const ScheduleOptions& options) {
  const GeneratorOptions graphs = {.features = options.graph_features,
                                   .min_nodes = random.between(0, options.max_nodes),
                                   .max_nodes = options.max_nodes};
  Graph graph = random_graph(random, graphs);
  while (working_nodes(graph.flat()) > options.max_nodes + 2) graph = random_graph(random, graphs);

  const uint32_t streams = random.one_in(2) ? options.max_streams : random.between(1, options.max_streams);
  Schedule schedule = right_schedule(graph, streams, random, options.features.signals && random.one_in(2));
  if (options.features.fences && graph.flat().buffer_count() > 0 && random.one_in(2)) {
    schedule.release = Scope::kDevice;
    if (random.one_in(2)) schedule.acquire = Scope::kDevice;
    for (uint32_t fences = random.below(4); fences > 0; --fences) Damager(schedule, random).apply(Damage::kAddFence);
    if (random.one_in(2)) schedule.ops.push_back(Op::fence(0, Scope::kSystem));
  }
  constexpr std::array kChanges = {0, 1, 1, 1, 2, 2, 3, 4, 6, 10};
  for (int left = random.pick(kChanges); left > 0; --left) schedule = damaged(schedule, random, options.features);
  if (options.features.no_launch_stream && random.one_in(5)) schedule.launch_stream.reset();
  return schedule;
}

}  // namespace fenceline

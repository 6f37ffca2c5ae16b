#include "hip_backend/trace/packet_schedule.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/invariant.h"

namespace fenceline::hip {
namespace {

using Kind = Entry::Kind;

constexpr EventId kNoEvent = ~EventId{0};

static_assert(static_cast<int>(Scope::kDevice) == kAgentScope);
static_assert(static_cast<int>(Scope::kSystem) == kSystemScope);

// HSA leaves the fourth value of a scope's two bits undefined, so it promises nothing.
Scope scope_from(uint8_t bits) { return bits > kSystemScope ? Scope::kNone : static_cast<Scope>(bits); }

class Translator {
 public:
  Translator(const Trace& trace, const PacketNodes& nodes, const Graph& graph, std::span<const NodeId> first_nodes)
      : entries_(trace.entries),
        nodes_(nodes),
        graph_(graph),
        first_nodes_(first_nodes),
        fences_(graph.flat().buffer_count() > 0),
        facts_(entries_.size()) {
    ops_.reserve(2 * entries_.size());
  }

  Schedule translate() && {
    const EntryId end = nodes_.exit ? *nodes_.exit + 1 : entries_.size();
    survey(end);
    if (fences_) find_least_scopes();
    if (nodes_.entry) {
      queue_of(entries_[*nodes_.entry]);
      const Entry& exit = entries_[nodes_.exit.value()];
      if (exit.queue != entries_[*nodes_.entry].queue || !exit.has_barrier_bit()) {
        throw Undecided("the launch stream did not keep to one hardware queue, in order");
      }
    }
    for (EntryId id = 0; id < end; ++id) {
      if (entries_[id].kind != Kind::kHandler && !nodes_.roles[id].is_outside) emit(id);
    }
    if (fences_ && nodes_.exit && synchronize_releases()) ops_.push_back(Op::fence(0, Scope::kSystem));
    return {.graph = graph_,
            .ops = std::move(ops_),
            .launch_stream = nodes_.entry ? std::optional<StreamId>(0) : std::nullopt,
            .release = release_,
            .acquire = acquire_,
            .stream_devices = std::move(stream_devices_)};
  }

 private:
  struct Facts {
    bool is_awaited = false;
    // The next packet of its queue lacks the barrier bit.
    bool is_overlapped = false;
    EventId event = kNoEvent;
    // Those that can run once it has finished. They are logged when they run, which is later.
    std::vector<EntryId> handlers;
  };

  struct Queue {
    uint32_t hardware;
    StreamId stream;
    // What a packet without the barrier bit waits for, and the ends of those that are under way.
    EventId gate = kNoEvent;
    std::vector<EventId> unjoined;
  };

  // A handler that calls no host node is the runtime's own housekeeping. Waiting for it orders only what released it,
  // and where that is earlier in the same queue, it is not a wait between streams at all.
  EntryIds awaited_by(const Entry& waiter) const {
    EntryIds awaited = waiter.after;
    for (const EntryId id : waiter.after) {
      if (entries_[id].kind != Kind::kHandler || !entries_[id].labels.empty()) continue;
      erase(awaited, id);
      for (const EntryId cause : awaited_by(entries_[id])) {
        erase(awaited, cause);
        const bool same_queue =
            waiter.is_packet() && entries_[cause].is_packet() && entries_[cause].queue == waiter.queue;
        if (!same_queue || !waiter.has_barrier_bit()) awaited.push_back(cause);
      }
    }
    // A barrier waits for all at once, and 7.2.4 lists them in an order that differs from run to run.
    std::ranges::sort(awaited);
    return awaited;
  }

  void survey(EntryId end) {
    const auto mark_awaited = [&](const Entry& entry) {
      for (const EntryId earlier : awaited_by(entry)) facts_[earlier].is_awaited = true;
    };
    std::map<uint32_t, EntryId> last_in_queue;
    for (EntryId id = 0; id < end; ++id) {
      const Entry& entry = entries_[id];
      if (entry.kind == Kind::kHandler || nodes_.roles[id].is_outside) continue;
      mark_awaited(entry);
      if (!entry.is_packet()) continue;
      const auto [last, is_first] = last_in_queue.try_emplace(entry.queue, id);
      if (!is_first && !entry.has_barrier_bit()) facts_[last->second].is_overlapped = true;
      last->second = id;
    }
    for (EntryId id = entries_.size(); id-- > 0;) {
      const Entry& entry = entries_[id];
      if (entry.kind != Kind::kHandler || entry.labels.empty()) continue;
      if (entry.after.empty()) throw Undecided("a host callback was released by no packet");
      mark_awaited(entry);
      facts_[std::ranges::max(entry.after)].handlers.push_back(id);
    }
  }

  // What every dispatch of a node does by itself, up to its own device. Runtimes give each that much, so this leaves
  // only the few system fences to be ops.
  void find_least_scopes() {
    release_ = acquire_ = Scope::kDevice;
    for (EntryId id = 0; id < entries_.size(); ++id) {
      if (entries_[id].kind != Kind::kDispatch || nodes_.roles[id].runs.empty()) continue;
      release_ = std::min(release_, scope_from(entries_[id].release_scope()));
      acquire_ = std::min(acquire_, scope_from(entries_[id].acquire_scope()));
    }
  }

  StreamId new_side_stream(DeviceId device) {
    stream_devices_[next_side_stream_] = device;
    return next_side_stream_++;
  }

  Queue& queue_of(const Entry& packet) {
    const auto found = std::ranges::find(queues_, packet.queue, &Queue::hardware);
    if (found != queues_.end()) return *found;
    const StreamId stream = queues_.size();
    stream_devices_[stream] = packet.device;
    return queues_.emplace_back(packet.queue, stream);
  }

  EventId record(StreamId stream) {
    ops_.push_back(Op::record(stream, event_count_));
    return event_count_++;
  }

  void emit_waits(StreamId stream, const Entry& entry) {
    for (const EntryId earlier : awaited_by(entry)) {
      if (facts_[earlier].event != kNoEvent) {
        ops_.push_back(Op::wait(stream, facts_[earlier].event));
      } else if (!nodes_.roles[earlier].is_outside) {
        throw Undecided("a packet waits for a signal of a packet submitted after it");
      }
    }
    if (entry.waits_for_nothing) ops_.push_back(Op::await(stream, 0));
  }

  // A dispatch acquires as it starts, and a barrier once its signals are complete: both after their waits. What is no
  // packet has no header, and so no scopes.
  void emit_work(StreamId stream, EntryId id) {
    const Scope acquire = scope_from(entries_[id].acquire_scope());
    const Scope release = scope_from(entries_[id].release_scope());
    if (acquire > acquire_) ops_.push_back(Op::acquire(stream, acquire));
    for (const auto [launch, node] : nodes_.roles[id].runs) {
      invariant(launch < first_nodes_.size(), "the graph holds each launch of the trace");
      ops_.push_back(Op::run(stream, first_nodes_[launch] + node));
    }
    if (release > release_) ops_.push_back(Op::fence(stream, release));
    if (facts_[id].is_awaited) facts_[id].event = record(stream);
  }

  void emit_packet(EntryId id) {
    const Entry& packet = entries_[id];
    Queue& queue = queue_of(packet);
    const bool is_beside_queue = !packet.has_barrier_bit();
    const StreamId stream = is_beside_queue ? new_side_stream(packet.device) : queue.stream;
    if (is_beside_queue) {
      if (queue.gate != kNoEvent) ops_.push_back(Op::wait(stream, queue.gate));
    } else {
      for (const EventId end : std::exchange(queue.unjoined, {})) ops_.push_back(Op::wait(stream, end));
    }
    emit_waits(stream, packet);

    // The next packet may start once a dispatch has started, but only once a barrier has finished.
    const bool is_barrier = packet.kind == Kind::kBarrier;
    const bool sets_gate = facts_[id].is_overlapped && (is_barrier || !is_beside_queue);
    if (sets_gate && !is_barrier) queue.gate = id == nodes_.entry ? kNoEvent : record(stream);
    emit_work(stream, id);
    if (sets_gate && is_barrier) queue.gate = record(stream);
    if (is_beside_queue) queue.unjoined.push_back(record(stream));
  }

  void emit(EntryId id) {
    const Entry& entry = entries_[id];
    if (entry.is_packet()) {
      emit_packet(id);
    } else if (entry.kind == Kind::kHostWait) {
      stream_devices_[kHostStream] = kHostThread;
      emit_waits(kHostStream, entry);
      ops_.push_back(Op::sync(kHostStream));
    } else {
      const StreamId stream = new_side_stream(entry.kind == Kind::kCopy ? kCopyEngine : kHostThread);
      emit_waits(stream, entry);
      emit_work(stream, id);
    }
    for (const EntryId handler : facts_[id].handlers) emit(handler);
  }

  // kExit's own packet, and those of the synchronize that follows it, are how the user's writes reach the host.
  bool synchronize_releases() const {
    const uint32_t launch_queue = entries_[*nodes_.exit].queue;
    return std::ranges::any_of(std::span(entries_).subspan(*nodes_.exit), [&](const Entry& entry) {
      return entry.is_packet() && entry.queue == launch_queue && entry.release_scope() == kSystemScope;
    });
  }

  static constexpr StreamId kHostStream = kFirstSideStream;

  const std::vector<Entry>& entries_;
  const PacketNodes& nodes_;
  const Graph& graph_;
  std::span<const NodeId> first_nodes_;
  bool fences_;
  std::vector<Facts> facts_;
  std::vector<Queue> queues_;
  std::vector<Op> ops_;
  std::map<StreamId, DeviceId> stream_devices_;
  Scope release_ = Scope::kSystem;
  Scope acquire_ = Scope::kSystem;
  EventId event_count_ = 0;
  StreamId next_side_stream_ = kHostStream + 1;
};

}  // namespace

Schedule packet_schedule(const Trace& trace, const PacketNodes& nodes, const Graph& graph,
                         std::span<const NodeId> first_nodes) {
  invariant(trace.doubt.empty(), "a trace with a doubt is not translated");
  return Translator(trace, nodes, graph, first_nodes).translate();
}

}  // namespace fenceline::hip

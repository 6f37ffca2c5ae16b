#include "hip_backend/worker/packet_ops.h"

#include <algorithm>
#include <map>
#include <utility>

#include "model/error.h"

namespace fenceline::hip {
namespace {

using virtual_gpu::Entry;
using virtual_gpu::EntryId;
using Kind = Entry::Kind;

constexpr EventId kNoEvent = ~EventId{0};

class Translator {
 public:
  Translator(const virtual_gpu::Log& log, const PacketNodes& nodes, bool fences)
      : entries_(log.entries), nodes_(nodes), fences_(fences), facts_(entries_.size()) {
    ops_.reserve(2 * entries_.size());
  }

  std::vector<Op> translate() && {
    const EntryId end = nodes_.exit ? *nodes_.exit + 1 : entries_.size();
    survey(end);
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
    return std::move(ops_);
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
  std::vector<EntryId> awaited_by(const Entry& waiter) const {
    std::vector<EntryId> awaited = waiter.after;
    for (const EntryId id : waiter.after) {
      if (entries_[id].kind != Kind::kHandler || !entries_[id].labels.empty()) continue;
      std::erase(awaited, id);
      for (const EntryId cause : awaited_by(entries_[id])) {
        std::erase(awaited, cause);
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

  Queue& queue_of(const Entry& packet) {
    const auto found = std::ranges::find(queues_, packet.queue, &Queue::hardware);
    if (found != queues_.end()) return *found;
    return queues_.emplace_back(packet.queue, static_cast<StreamId>(queues_.size()));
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

  void emit_work(StreamId stream, EntryId id, bool releases) {
    for (const NodeId node : nodes_.roles[id].nodes) ops_.push_back(Op::run(stream, node));
    if (fences_ && releases) ops_.push_back(Op::fence(stream, Scope::kSystem));
    if (facts_[id].is_awaited) facts_[id].event = record(stream);
  }

  void emit_packet(EntryId id) {
    const Entry& packet = entries_[id];
    Queue& queue = queue_of(packet);
    const bool is_beside_queue = !packet.has_barrier_bit();
    const StreamId stream = is_beside_queue ? next_side_stream_++ : queue.stream;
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
    emit_work(stream, id, packet.releases_to_system());
    if (sets_gate && is_barrier) queue.gate = record(stream);
    if (is_beside_queue) queue.unjoined.push_back(record(stream));
  }

  void emit(EntryId id) {
    const Entry& entry = entries_[id];
    if (entry.is_packet()) {
      emit_packet(id);
    } else if (entry.kind == Kind::kHostWait) {
      emit_waits(kHostStream, entry);
      ops_.push_back(Op::sync(kHostStream));
    } else {
      const StreamId stream = next_side_stream_++;
      emit_waits(stream, entry);
      // A DMA engine writes past the caches.
      emit_work(stream, id, /*releases=*/entry.kind == Kind::kCopy);
    }
    for (const EntryId handler : facts_[id].handlers) emit(handler);
  }

  // kExit's own packet, and those of the synchronize that follows it, are how the user's writes reach the host.
  bool synchronize_releases() const {
    const uint32_t launch_queue = entries_[*nodes_.exit].queue;
    return std::ranges::any_of(std::span(entries_).subspan(*nodes_.exit), [&](const Entry& entry) {
      return entry.is_packet() && entry.queue == launch_queue && entry.releases_to_system();
    });
  }

  static constexpr StreamId kHostStream = kFirstSideStream;

  const std::vector<Entry>& entries_;
  const PacketNodes& nodes_;
  bool fences_;
  std::vector<Facts> facts_;
  std::vector<Queue> queues_;
  std::vector<Op> ops_;
  EventId event_count_ = 0;
  StreamId next_side_stream_ = kHostStream + 1;
};

}  // namespace

std::vector<Op> packet_ops(const virtual_gpu::Log& log, const PacketNodes& nodes, bool fences) {
  return Translator(log, nodes, fences).translate();
}

}  // namespace fenceline::hip

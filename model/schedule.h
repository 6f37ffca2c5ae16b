// A schedule: the ops that a host submits to streams in order to carry out a graph.
//
// Ops stand in submission order. Each stream runs its own in that order, and streams are independent unless an op ties
// them together. docs/model.md gives the rules.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/graph.h"

namespace fenceline {

// Any number: streams need not be consecutive.
using StreamId = uint32_t;
// Events and signals each count from 0. Keep them dense: tables are as long as the highest.
using EventId = uint32_t;
using SignalId = uint32_t;
// A position in Schedule::ops.
using OpId = uint32_t;
inline constexpr OpId kNoOp = std::numeric_limits<OpId>::max();

// What the user queued on the launch stream before the schedule, and what follows it there. Each stands wherever a
// node or its run op may.
inline constexpr NodeId kEntry = kNoNode - 2;
inline constexpr NodeId kExit = kNoNode - 1;

enum class OpKind : uint8_t {
  kRun,      // Executes a node of the flat graph.
  kRecord,   // Marks the work so far on this stream with an event.
  kWait,     // Blocks until the event's latest earlier record has executed. Without one, it does not block.
  kSet,      // Sets a signal. Signals start clear.
  kReset,    // Clears it.
  kAwait,    // Blocks while it is clear.
  kFence,    // Releases, within a scope, the finished writes of its own stream's device.
  kSync,     // The host waits for this stream before it submits more.
  kAcquire,  // Lets later nodes of its own stream's device see what has been released within a scope.
};

enum class Scope : uint8_t { kNone, kDevice, kSystem };

struct Op {
  OpKind kind;
  // A run that may start as soon as the op before it on its stream has started.
  bool any_order = false;
  // Written in a file as part of the op before it: a later event of one wait list, or a later node of one child graph.
  bool continues = false;
  StreamId stream = 0;
  // The node, event, signal or scope, by kind.
  uint32_t target = 0;

  static Op run(StreamId stream, NodeId node) { return {.kind = OpKind::kRun, .stream = stream, .target = node}; }
  static Op run_any_order(StreamId stream, NodeId node) {
    return {.kind = OpKind::kRun, .any_order = true, .stream = stream, .target = node};
  }
  static Op record(StreamId stream, EventId event) {
    return {.kind = OpKind::kRecord, .stream = stream, .target = event};
  }
  static Op wait(StreamId stream, EventId event) { return {.kind = OpKind::kWait, .stream = stream, .target = event}; }
  static Op set(StreamId stream, SignalId signal) { return {.kind = OpKind::kSet, .stream = stream, .target = signal}; }
  static Op reset(StreamId stream, SignalId signal) {
    return {.kind = OpKind::kReset, .stream = stream, .target = signal};
  }
  static Op await(StreamId stream, SignalId signal) {
    return {.kind = OpKind::kAwait, .stream = stream, .target = signal};
  }
  static Op fence(StreamId stream, Scope scope) {
    return {.kind = OpKind::kFence, .stream = stream, .target = static_cast<uint32_t>(scope)};
  }
  static Op acquire(StreamId stream, Scope scope) {
    return {.kind = OpKind::kAcquire, .stream = stream, .target = static_cast<uint32_t>(scope)};
  }
  static Op sync(StreamId stream) { return {.kind = OpKind::kSync, .stream = stream}; }

  Scope scope() const { return static_cast<Scope>(target); }
  bool has_scope() const { return kind == OpKind::kFence || kind == OpKind::kAcquire; }
  bool uses_event() const { return kind == OpKind::kRecord || kind == OpKind::kWait; }
  bool uses_signal() const { return kind == OpKind::kSet || kind == OpKind::kReset || kind == OpKind::kAwait; }
  bool operator==(const Op&) const = default;
};

// `stream` feeds the hardware queue of `host_stream`.
struct SharedQueue {
  StreamId stream;
  StreamId host_stream;
  bool operator==(const SharedQueue&) const = default;
};

// These stand where a device does, for streams whose work reads and writes past every device's caches.
inline constexpr DeviceId kHostThread = std::numeric_limits<DeviceId>::max();
inline constexpr DeviceId kCopyEngine = kHostThread - 1;
constexpr bool is_gpu(DeviceId device) { return device < kCopyEngine; }

struct Schedule {
  Graph graph;
  std::vector<Op> ops;
  // With one, kEntry is owed before every root and every leaf before kExit.
  std::optional<StreamId> launch_stream;
  // Streams that these tie together, directly or not, share one queue.
  std::vector<SharedQueue> queues;
  // How far a node releases its own writes as it ends, and from how far it acquires others' as it starts. With kSystem
  // for both, order implies visibility.
  Scope release = Scope::kSystem;
  Scope acquire = Scope::kSystem;
  // A stream that is not named here belongs to the device of its first kernel; without one, to that of its first other
  // working node that is not a host node; and without one of those, to device 0.
  std::map<StreamId, DeviceId> stream_devices;
  // Optional. Events past the end are named "e0", "e1" and so on by their id, and signals "g0", "g1".
  std::vector<std::string> event_names;
  std::vector<std::string> signal_names;

  std::string event_name(EventId event) const;
  std::string signal_name(SignalId signal) const;
  // A node of the flat graph, "@entry" or "@exit".
  std::string_view node_name(NodeId node) const;
  // One more than the highest in use.
  uint32_t event_count() const;
  uint32_t signal_count() const;

  bool operator==(const Schedule&) const = default;
};

// The names used in files: "run", "record" and so on; "none", "device" and "system".
std::string_view to_string(OpKind kind);
std::string_view to_string(Scope scope);

// The same ops submitted twice with no sync between, as a schedule of twice(schedule.graph). Events and signals carry
// over from the first launch.
Schedule twice(const Schedule& schedule);

// `schedule` without the given ops.
Schedule without_ops(const Schedule& schedule, std::span<const OpId> removed);

}  // namespace fenceline

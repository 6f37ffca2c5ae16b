// Writes a schedule the way that runtimes think of one: work waits for earlier work, and events are a detail.
//
//     const Mark a = writer.run(0, A);
//     writer.run(0, B);                     0: run A; record e0; run B
//     writer.wait(1, a);                    1: wait e0; run C
//     writer.run(1, C);
//
// A record appears only where something waits for it.
#pragma once

#include <vector>

#include "model/schedule.h"

namespace fenceline {

inline constexpr StreamId kLaunchStream = 0;

// A point on a stream, which stands for all the work before it there.
using Mark = uint32_t;
inline constexpr Mark kNoMark = kNoOp;

class ScheduleWriter {
 public:
  explicit ScheduleWriter(Graph graph);

  // The start of the launch stream.
  static constexpr Mark kEntryMark = 0;

  // Takes a node of the flat graph. A silent one leaves no op, only the mark.
  Mark run(StreamId stream, NodeId node) {
    return graph_.flat().silent(node) ? mark(stream) : add(Op::run(stream, node));
  }
  Mark run_any_order(StreamId stream, NodeId node) { return add(Op::run_any_order(stream, node)); }
  // The end of the stream so far.
  Mark mark(StreamId stream) { return add(Op::record(stream, 0)); }
  void wait(StreamId stream, Mark mark) {
    steps_[mark].event = kAwaited;
    ++wait_count_;
    add(Op::wait(stream, mark));
  }
  // Only if the mark is on another stream.
  void wait_across(StreamId stream, Mark mark) {
    if (stream_of(mark) != stream) wait(stream, mark);
  }
  // The host waits for the stream.
  void sync(StreamId stream) { add(Op::sync(stream)); }
  // A wait that nothing will ever release.
  void hang(StreamId stream) { add(Op::await(stream, 0)); }

  StreamId stream_of(Mark mark) const { return steps_[mark].op.stream; }

  // The launch stream is kLaunchStream.
  Schedule finish() &&;

 private:
  static constexpr EventId kUnused = kNoOp;
  static constexpr EventId kAwaited = 0;

  struct Step {
    Op op;
    EventId event;
  };

  Mark add(Op op) {
    steps_.push_back({op, kUnused});
    return steps_.size() - 1;
  }

  Graph graph_;
  std::vector<Step> steps_;
  size_t wait_count_ = 0;
};

}  // namespace fenceline

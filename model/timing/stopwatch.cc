#include "model/timing/stopwatch.h"

#include <algorithm>

namespace fenceline::checking {
namespace {

class Stopwatch {
 public:
  Stopwatch(const Program& program, const Timing& timing)
      : program_(program),
        timing_(timing),
        queues_(program.lane_count()),
        lanes_(program.lane_count()),
        raised_by_(program.signal_count(), kNoOp) {
    timeline_.ops.resize(program.schedule().ops.size());
  }

  void execute(Tick tick) {
    const OpId id = program_.op_id(tick);
    if (id >= kEntry) return;
    const Op op = program_.op(tick);
    Moment& lane_drained = lanes_[program_.lane(tick)];
    Queue& queue = queues_[program_.queue(program_.lane(tick))];

    Moment start = op.kind == OpKind::kSync ? lane_drained : op.any_order ? queue.open : queue.drained;
    if (const Tick sync = program_.sync_before(tick); sync != 0) start.delay_to(end_of(program_.op_id(sync)));
    const bool is_record = op.kind == OpKind::kRecord || op.kind == OpKind::kSet;
    OpTime& time = timeline_.ops[id];
    time = {start.us, start.us, start.op};
    if (op.kind == OpKind::kRun) {
      time.end_us += timing_.run_us(program_.flat(), op.target);
      timeline_.busy_us += time.end_us - time.start_us;
    } else if (op.kind == OpKind::kWait) {
      wait(time, program_.source(tick) == 0 ? kNoOp : program_.op_id(program_.source(tick)));
    } else if (op.kind == OpKind::kAwait) {
      wait(time, raised_by_[op.target]);
    } else if (op.kind == OpKind::kSync) {
      // Syncs of several streams that ended together cost one delay between them.
      time.end_us = std::max(start.us, timing_.after_sync(lane_drained.us));
    } else if (op.kind == OpKind::kReset || (op.kind == OpKind::kSet && raised_by_[op.target] == kNoOp)) {
      raised_by_[op.target] = op.kind == OpKind::kSet ? id : kNoOp;
    }
    if (is_record) time.end_us = timing_.after_record(time.end_us, queue.ends_in_record);

    lane_drained.delay_to(end_of(id));
    timeline_.makespan_us = std::max(timeline_.makespan_us, time.end_us);
    if (op.kind == OpKind::kSync) return;
    queue.drained.delay_to(end_of(id));
    queue.ends_in_record = is_record;
    queue.open = op.kind == OpKind::kRun ? start : end_of(id);
  }

  Timeline take() { return std::move(timeline_); }

 private:
  // A time, and the op that ends then.
  struct Moment {
    double us = 0;
    OpId op = kNoOp;
    void delay_to(Moment other) {
      if (other.us >= us) *this = other;
    }
  };
  struct Queue {
    // When an ordinary op may start, and when an any-order run may.
    Moment drained;
    Moment open;
    bool ends_in_record = false;
  };

  Moment end_of(OpId op) const { return {timeline_.ops[op].end_us, op}; }

  void wait(OpTime& time, OpId source) const {
    time.end_us = time.start_us + timing_.waiting_us();
    if (source == kNoOp) return;
    const double released_us = timing_.after_wait(time.start_us, timeline_.ops[source].end_us);
    if (released_us > time.end_us) time.held_by = source;
    time.end_us = released_us;
  }

  const Program& program_;
  const Timing& timing_;
  std::vector<Queue> queues_;
  std::vector<Moment> lanes_;
  std::vector<OpId> raised_by_;
  Timeline timeline_;
};

}  // namespace

Timeline time_ops(const Analysis& analysis, const Timing& timing) {
  if (!analysis.can_finish()) return {};
  const Program& program = analysis.program();
  Stopwatch stopwatch(program, timing);
  if (const Interleavings* search = analysis.progress_search()) {
    for (const Tick tick : search->trace(*search->completion())) stopwatch.execute(tick);
  } else {
    for (Tick tick = program.first_tick(); tick < program.end_tick(); ++tick) stopwatch.execute(tick);
  }
  return stopwatch.take();
}

}  // namespace fenceline::checking

#include "model/finding.h"

#include <array>

namespace fenceline {

std::string_view to_string(Verdict verdict) {
  constexpr std::array kNames = {"ok", "fault", "inconclusive"};
  return kNames[static_cast<size_t>(verdict)];
}

std::string_view to_string(FindingKind kind) {
  constexpr std::array kNames = {"unordered", "stale",    "deadlock", "missing", "repeated", "lifetime",
                                 "misplaced", "relaunch", "crash",    "timeout", "rejected", "mismatch"};
  return kNames[static_cast<size_t>(kind)];
}

std::vector<std::string> Report::remarks() const {
  std::vector<std::string> all = doubts;
  all.append_range(notes);
  return all;
}

Schedule repaired(const Schedule& schedule, const Repair& repair) {
  const auto stream_of = [&](OpId op) {
    return op < kEntry ? schedule.ops[op].stream : schedule.launch_stream.value();
  };
  const StreamId producer = stream_of(repair.after);
  const StreamId consumer = stream_of(repair.before);
  const size_t producer_at = repair.after == kEntry ? 0 : repair.after + 1;
  const size_t consumer_at = repair.before == kExit ? schedule.ops.size() : repair.before;

  Schedule result = schedule;
  const auto insert = [&](size_t at, Op op) {
    if (at < result.ops.size()) result.ops[at].continues = false;
    result.ops.insert(result.ops.begin() + at, op);
  };
  switch (repair.kind) {
    case Repair::Kind::kWait:
      insert(consumer_at, Op::wait(consumer, schedule.event_count()));
      insert(producer_at, Op::record(producer, schedule.event_count()));
      break;
    case Repair::Kind::kWaitAndSubmit:  // A signal gives the same order, and leaves the other ops where they are.
      insert(producer_at, Op::set(producer, schedule.signal_count()));
      insert(consumer_at, Op::await(consumer, schedule.signal_count()));
      break;
    case Repair::Kind::kFence:
    case Repair::Kind::kAcquire:
    case Repair::Kind::kFenceAndAcquire: {
      if (repair.adds_acquire()) insert(consumer_at, Op::acquire(consumer, repair.scope));
      // Signals can order a reader that is submitted first.
      const size_t shift = repair.adds_acquire() && consumer_at < producer_at ? 1 : 0;
      if (repair.adds_fence()) insert(producer_at + shift, Op::fence(producer, repair.scope));
      break;
    }
  }
  return result;
}

}  // namespace fenceline

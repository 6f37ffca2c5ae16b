#include "sched/relay.h"

#include <algorithm>
#include <map>
#include <optional>

#include "model/checker.h"
#include "model/timing/bounds.h"
#include "model/timing/timeline.h"
#include "sched/schedule_writer.h"

namespace fenceline {
namespace {

// Leaves out the given ops, and the records that nothing then waits for.
Schedule rewritten_without(const Schedule& schedule, std::span<const OpId> ascending) {
  ScheduleWriter writer(schedule.graph);
  std::vector<Mark> marks(schedule.event_count());
  for (OpId id = 0; id < schedule.ops.size(); ++id) {
    const Op op = schedule.ops[id];
    if (std::ranges::binary_search(ascending, id)) continue;
    if (op.kind == OpKind::kRun) writer.run(op.stream, op.target);
    if (op.kind == OpKind::kRecord) marks[op.target] = writer.mark(op.stream);
    if (op.kind == OpKind::kWait) writer.wait(op.stream, marks[op.target]);
  }
  return std::move(writer).finish();
}

class Relayer {
 public:
  Relayer(const Schedule& schedule, const Timing& timing, const Timeline& times)
      : schedule_(schedule),
        ops_(schedule.ops),
        timing_(timing),
        times_(times.ops),
        records_(schedule.event_count()),
        next_wait_(ops_.size()),
        free_until_us_(ops_.size()),
        relayed_(ops_.size()) {
    struct Stream {
      double needed_by_us;
      OpId next_wait = kNoOp;
    };
    std::map<StreamId, Stream> streams;
    std::vector<double> event_needed_by_us(records_.size(), times.makespan_us);
    for (OpId id = ops_.size(); id-- > 0;) {
      const Op op = ops_[id];
      auto& [needed_by_us, next_wait] = streams.try_emplace(op.stream, times.makespan_us).first->second;
      free_until_us_[id] = needed_by_us;
      next_wait_[id] = next_wait;
      if (op.kind == OpKind::kRun) {
        needed_by_us -= times_[id].end_us - times_[id].start_us;
      } else if (op.kind == OpKind::kRecord) {
        records_[op.target] = id;
        needed_by_us = std::min(needed_by_us, event_needed_by_us[op.target]);
      } else {
        next_wait = id;
        event_needed_by_us[op.target] = std::min(event_needed_by_us[op.target], needed_by_us - timing.handover_us());
        needed_by_us -= timing.waiting_us();
      }
    }
  }

  // Absent if there is nothing to gain.
  std::optional<Schedule> relay() {
    for (OpId first = 0, end = 0; first < ops_.size(); first = end) {
      for (++end; end < ops_.size() && ops_[end].continues;) ++end;
      // A wait that is off the critical path is as well left where it is.
      if (ops_[first].kind == OpKind::kWait && free_until_us_[end - 1] < times_[end - 1].end_us + timing_.handover_us())
        consider(first, end);
    }
    if (gathered_at_.empty()) return std::nullopt;
    return write();
  }

 private:
  OpId record_of(OpId wait) const { return records_[ops_[wait].target]; }
  double recorded_us(OpId wait) const { return times_[record_of(wait)].end_us; }

  // Those of the list, and the stream's next few if their events are recorded by now. In the order of their records.
  std::vector<OpId> candidates(OpId first, OpId end) const {
    constexpr int kMaxLater = 2;
    std::vector<OpId> waits;
    int later = 0;
    for (OpId wait = first; wait != kNoOp && (wait < end || later++ < kMaxLater); wait = next_wait_[wait]) {
      if (!relayed_[wait] && record_of(wait) < first) waits.push_back(wait);
    }
    std::ranges::sort(waits, {}, [&](OpId wait) { return record_of(wait); });
    return waits;
  }

  // The first few candidates can go to the stream of the last of them.
  void consider(OpId first, OpId end) {
    const std::vector<OpId> waits = candidates(first, end);
    const double old_end_us = times_[end - 1].end_us;
    double best_gain_us = timing_.waiting_us() / 2;
    size_t best_count = 0;
    for (size_t count = 2; count <= waits.size(); ++count) {
      const std::span<const OpId> gathered = std::span(waits).first(count);
      double gathered_us = recorded_us(gathered.back());
      for (const OpId wait : gathered.first(count - 1))
        gathered_us = timing_.after_wait(gathered_us, recorded_us(wait));
      double end_us = timing_.after_wait(times_[first].start_us, gathered_us);
      for (const OpId wait : std::span(waits).subspan(count)) {
        if (wait < end) end_us = timing_.after_wait(end_us, recorded_us(wait));
      }
      const auto from_later = std::ranges::count_if(gathered, [&](OpId wait) { return wait >= end; });
      const double gain_us = old_end_us - end_us + timing_.waiting_us(from_later);
      const OpId record = record_of(gathered.back());
      if (gain_us <= best_gain_us || end_us > old_end_us + kTieUs) continue;
      if (gathered_us > free_until_us_[record] || gathered_at_.contains(record)) continue;
      best_gain_us = gain_us;
      best_count = count;
    }
    if (best_count == 0) return;
    for (const OpId wait : std::span(waits).first(best_count)) relayed_[wait] = true;
    gathered_at_[record_of(waits[best_count - 1])] = {first, {waits.begin(), waits.begin() + best_count - 1}};
  }

  Schedule write() const {
    Schedule result = schedule_;
    result.ops.clear();
    EventId next_event = records_.size();
    std::map<OpId, EventId> awaited_before;
    for (OpId id = 0; id < ops_.size(); ++id) {
      const StreamId stream = ops_[id].stream;
      if (awaited_before.contains(id)) result.ops.push_back(Op::wait(stream, awaited_before[id]));
      if (!relayed_[id]) result.ops.push_back(ops_[id]);
      if (!gathered_at_.contains(id)) continue;
      const Gathering& gathering = gathered_at_.at(id);
      for (const OpId wait : gathering.waits) result.ops.push_back(Op::wait(stream, ops_[wait].target));
      result.ops.push_back(Op::record(stream, next_event));
      awaited_before[gathering.list] = next_event++;
    }
    for (Op& op : result.ops) op.continues = false;
    return result;
  }

  struct Gathering {
    // The first op of the list that it serves.
    OpId list;
    std::vector<OpId> waits;
  };

  const Schedule& schedule_;
  const std::vector<Op>& ops_;
  Timing timing_;
  const std::vector<OpTime>& times_;
  // For each event.
  std::vector<OpId> records_;
  // For each op: its stream's next wait, and until when the stream could be held up after it with no longer makespan.
  std::vector<OpId> next_wait_;
  std::vector<double> free_until_us_;
  std::vector<bool> relayed_;
  // By the record that it follows.
  std::map<OpId, Gathering> gathered_at_;
};

}  // namespace

Schedule relay_waits(const Schedule& schedule, const Timing& timing) {
  const Timeline times = timeline(schedule, timing);
  const std::optional<Schedule> relayed = Relayer(schedule, timing, times).relay();
  if (!relayed) return schedule;
  // A relay covers more than the waits that it replaces, and two may have spent the same slack.
  Schedule trimmed = rewritten_without(*relayed, check(*relayed, {.explain = false, .measure = false}).redundant_waits);
  if (timeline(trimmed, timing).makespan_us < times.makespan_us) return trimmed;
  return schedule;
}

}  // namespace fenceline

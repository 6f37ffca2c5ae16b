#include "sched/schedule_writer.h"

namespace fenceline {

ScheduleWriter::ScheduleWriter(Graph graph) : graph_(std::move(graph)) {
  // Room for a wait on every edge, so that a large graph is never copied while it grows.
  steps_.reserve(size_t{8} + graph_.flat().size() + graph_.flat().distinct_edge_count());
  mark(kLaunchStream);
}

Schedule ScheduleWriter::finish() && {
  Schedule schedule{.graph = std::move(graph_), .launch_stream = kLaunchStream};
  std::vector<Op>& ops = schedule.ops;
  ops.reserve(steps_.size() + wait_count_);
  EventId next_event = 0;
  for (Step& step : steps_) {
    Op op = step.op;
    if (op.kind == OpKind::kWait) {
      op.target = steps_[op.target].event;
      op.continues = ops.back().kind == OpKind::kWait && ops.back().stream == op.stream;
    }
    if (op.kind != OpKind::kRecord) ops.push_back(op);
    if (step.event == kUnused) continue;
    step.event = next_event++;
    ops.push_back(Op::record(op.stream, step.event));
  }
  return schedule;
}

}  // namespace fenceline

#include "formats/exporters/perfetto.h"

#include <algorithm>
#include <cmath>

#include "formats/drawing/overlap_rows.h"
#include "formats/json/writer.h"
#include "model/timing/timeline.h"

namespace fenceline {
namespace {

// Perfetto counts nanoseconds. Rounding both ends of a slice keeps neighbours from overlapping.
double nanoseconds(double microseconds) { return std::round(microseconds * 1000); }

void write_track_name(JsonWriter& json, std::string_view kind, uint32_t track, std::string_view name) {
  json.begin_object(JsonLayout::kOneLine).field("ph", "M").field("name", kind).field("pid", 1).field("tid", track);
  json.key("args").begin_object().field("name", name).end().end();
}

}  // namespace

std::string to_perfetto(const Schedule& schedule, const Timing& timing) {
  const Timeline times = timeline(schedule, timing);
  if (times.ops.size() != schedule.ops.size()) {
    throw InputError("the schedule can never finish, so it has no timeline: `check` shows the deadlock");
  }
  const OpIndex index(schedule);
  const Graph& flat = schedule.graph.flat();
  std::vector<bool> is_critical(schedule.ops.size());
  for (const OpId op : times.critical_ops()) is_critical[op] = true;
  std::vector<bool> is_awaited(schedule.ops.size());
  for (OpId op = 0; op < schedule.ops.size(); ++op) {
    if (index.producer(op) != kNoOp) is_awaited[index.producer(op)] = true;
  }

  JsonWriter json;
  json.begin_object().field("displayTimeUnit", "ns").key("traceEvents").begin_array();
  // Perfetto reserves thread 0, so tracks count from 1.
  const OverlapRows rows(schedule, index, times);
  write_track_name(json, "process_name", 1, "schedule");
  for (uint32_t lane = 0; lane < index.streams().size(); ++lane) {
    for (uint32_t row = rows.before_lane[lane]; row < rows.before_lane[lane + 1]; ++row) {
      // Perfetto shows the track's number after its name.
      const char* suffix = row == rows.before_lane[lane] ? ", track" : " (any order), track";
      write_track_name(json, "thread_name", row + 1, stream_text(schedule, index.streams()[lane]) + suffix);
    }
  }
  for (OpId id = 0; id < schedule.ops.size(); ++id) {
    const Op& op = schedule.ops[id];
    const bool is_run = op.kind == OpKind::kRun;
    // Perfetto drops an arrow into a slice that began before its source, so a wait is shown from its record on.
    const OpTime time = times.ops[id];
    const double released_us = index.producer(id) == kNoOp ? 0 : times.ops[index.producer(id)].end_us;
    const double start = nanoseconds(std::clamp(released_us, time.start_us, time.end_us));
    json.begin_object(JsonLayout::kOneLine).field("ph", "X").field("cat", to_string(op.kind));
    json.field("name", is_run ? std::string(flat.name(op.target)) : op_text(schedule, op));
    json.field("pid", 1).field("tid", rows.before_lane[index.lane(op.stream)] + rows.of_op[id] + 1);
    json.field("ts", start / 1000).field("dur", (nanoseconds(time.end_us) - start) / 1000);
    if (is_awaited[id]) json.field("bind_id", id + 1).field("flow_out", true);
    if (index.producer(id) != kNoOp) json.field("bind_id", index.producer(id) + 1).field("flow_in", true);
    json.key("args").begin_object().field("op", index.position(id)).field("critical", bool{is_critical[id]});
    if (is_run) json.field("kind", to_string(flat.kind(op.target))).field("cost_us", flat.cost_us(op.target));
    if (is_run && !flat.label(op.target).empty()) json.field("label", flat.label(op.target));
    json.end().end();
  }
  return std::move(json.end().end()).finish();
}

}  // namespace fenceline

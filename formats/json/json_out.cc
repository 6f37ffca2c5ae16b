// Writes the documents of json.h.
#include <algorithm>
#include <ranges>

#include "formats/json/child_runs.h"
#include "formats/json/json.h"

namespace fenceline {
namespace {

void write_buffers(JsonWriter& json, const Graph& graph, NodeId node, std::string_view key, bool Access::* touches) {
  if (std::ranges::none_of(graph.accesses(node), touches)) return;
  json.key(key).begin_array(JsonLayout::kOneLine);
  for (const Access& access : graph.accesses(node)) {
    if (access.*touches) json.value(graph.buffer_name(access.buffer));
  }
  json.end();
}

void write_node(JsonWriter& json, const Graph& graph, NodeId node) {
  const NodeKind kind = graph.kind(node);
  json.begin_object(kind == NodeKind::kChild ? JsonLayout::kLines : JsonLayout::kOneLine).field("id", graph.name(node));
  if (kind != NodeKind::kKernel) json.field("kind", to_string(kind));
  if (!graph.label(node).empty()) json.field("label", graph.label(node));
  json.field("cost_us", graph.cost_us(node));
  if (graph.device(node) != 0) json.field("device", graph.device(node));
  if (!graph.enabled(node)) json.field("enabled", false);
  if (graph.complete(node)) json.field("complete", true);
  if (graph.buffer_count() > 0) {
    write_buffers(json, graph, node, "reads", &Access::reads);
    write_buffers(json, graph, node, "writes", &Access::writes);
  }
  if (kind == NodeKind::kChild) {
    write_graph_fields(json.key("graph").begin_object(), graph.child(node));
    json.end();
  }
  json.end();
}

class OpsWriter {
 public:
  OpsWriter(JsonWriter& json, const Schedule& schedule) : json_(json), schedule_(schedule), children_(schedule.graph) {}

  void write() {
    const auto is_one_op = [](const Op& first, const Op& next) {
      return next.continues && next.kind == first.kind && next.stream == first.stream;
    };
    for (const std::span<const Op> ops : schedule_.ops | std::views::chunk_by(is_one_op)) {
      const bool is_several_runs = ops.size() > 1 && ops.front().kind == OpKind::kRun;
      const NodeId child = is_several_runs ? children_.child_run_by(ops) : kNoNode;
      if (ops.front().kind == OpKind::kWait) {
        write_waits(ops);
      } else if (child != kNoNode) {
        begin(ops.front()).value(schedule_.node_name(child)).end();
      } else {
        for (const Op& op : ops) write_one(op);
      }
    }
  }

 private:
  JsonWriter& begin(const Op& op) {
    json_.begin_object(JsonLayout::kOneLine);
    if (op.kind != OpKind::kSync) json_.field("stream", op.stream);
    return json_.key(to_string(op.kind));
  }

  void write_waits(std::span<const Op> waits) {
    begin(waits.front()).begin_array();
    for (const Op& wait : waits) {
      const std::string event = schedule_.event_name(wait.target);
      if (!event.empty()) json_.value(event);
    }
    json_.end().end();
  }

  void write_one(const Op& op) {
    begin(op);
    if (op.kind == OpKind::kRun && !schedule_.graph.has_children()) {
      json_.value(schedule_.graph.name(op.target));
    } else if (op.kind == OpKind::kRun) {
      json_.value(children_.name_alone(op.target));
    } else if (op.uses_event()) {
      json_.value(schedule_.event_name(op.target));
    } else if (op.uses_signal()) {
      json_.value(schedule_.signal_name(op.target));
    } else if (op.has_scope()) {
      json_.value(to_string(op.scope()));
    } else {
      json_.value(op.stream);
    }
    if (op.any_order) json_.field("any_order", true);
    json_.end();
  }

  JsonWriter& json_;
  const Schedule& schedule_;
  ChildRuns children_;
};

// Enough for most documents, so that a large one is not copied as it grows.
size_t likely_bytes(const Graph& graph) { return 64 * size_t{graph.size()} + 32 * graph.edges().size(); }

}  // namespace

void write_graph_fields(JsonWriter& json, const Graph& graph) {
  json.reserve(likely_bytes(graph));
  json.key("nodes").begin_array();
  for (NodeId node = 0; node < graph.size(); ++node) write_node(json, graph, node);
  json.end().key("edges").begin_array();
  for (const auto [from, to] : graph.edges()) {
    json.begin_array(JsonLayout::kOneLine).value(graph.name(from)).value(graph.name(to)).end();
  }
  json.end();
}

void write_ops_fields(JsonWriter& json, const Schedule& schedule) {
  if (schedule.launch_stream) json.field("launch_stream", *schedule.launch_stream);
  if (!schedule.queues.empty()) {
    json.key("queues").begin_object(JsonLayout::kOneLine);
    for (const SharedQueue& shared : schedule.queues) json.field(std::to_string(shared.stream), shared.host_stream);
    json.end();
  }
  if (schedule.release != Scope::kSystem) json.field("release", to_string(schedule.release));
  if (schedule.acquire != Scope::kSystem) json.field("acquire", to_string(schedule.acquire));
  if (!schedule.stream_devices.empty()) {
    json.key("stream_devices").begin_object(JsonLayout::kOneLine);
    for (const auto& [stream, device] : schedule.stream_devices) {
      json.key(std::to_string(stream));
      is_gpu(device) ? json.value(device) : json.value(device == kHostThread ? "host" : "dma");
    }
    json.end();
  }
  json.key("ops").begin_array();
  OpsWriter(json, schedule).write();
  json.end();
}

void write_json(JsonWriter& json, const Graph& graph) {
  write_graph_fields(json.begin_object().field("format", kGraphFormat), graph);
  json.end();
}

void write_json(JsonWriter& json, const Schedule& schedule) {
  json.reserve(likely_bytes(schedule.graph) + 48 * schedule.ops.size());
  write_graph_fields(json.begin_object().field("format", kScheduleFormat), schedule.graph);
  write_ops_fields(json, schedule);
  json.end();
}

std::string to_json(const Graph& graph, JsonLayout layout) {
  JsonWriter json(layout);
  write_json(json, graph);
  return std::move(json).finish();
}

std::string to_json(const Schedule& schedule, JsonLayout layout) {
  JsonWriter json(layout);
  write_json(json, schedule);
  return std::move(json).finish();
}

std::string to_json(const Document& document) {
  JsonWriter json;
  json.reserve(likely_bytes(document.graph()) + 48 * document.schedule.ops.size());
  json.begin_object().field("format", document.has_ops ? kScheduleFormat : kGraphFormat);
  if (!document.doubts.empty()) json.key("inconclusive").list(document.doubts);
  write_graph_fields(json, document.graph());
  if (document.has_ops) write_ops_fields(json, document.schedule);
  return std::move(json.end()).finish();
}

void write_timing_fields(JsonWriter& json, const Timing& timing) {
  json.field("launch_us", timing.launch_us).field("wait_us", timing.wait_us).field("signal_us", timing.signal_us);
  json.field("record_us", timing.record_us).field("sync_us", timing.sync_us);
}

std::string to_json(const Timing& timing) {
  JsonWriter json;
  write_timing_fields(json.begin_object(), timing);
  return std::move(json.end()).finish();
}

}  // namespace fenceline

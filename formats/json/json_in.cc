// Reads the documents of json.h.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "formats/json/edges.h"
#include "formats/json/json.h"
#include "formats/json/ops_reader.h"
#include "formats/limits.h"
#include "formats/node_rules.h"

namespace fenceline {
namespace {

constexpr std::array<std::string_view, 12> kDocumentKeys = {"format",  "nodes",    "edges",   "inconclusive",
                                                            "streams", "settings", "ops",     "launch_stream",
                                                            "queues",  "release",  "acquire", "stream_devices"};
constexpr std::array<std::string_view, 3> kChildKeys = {"format", "nodes", "edges"};
constexpr std::array<std::string_view, 10> kNodeKeys = {"id",      "cost_us",  "kind",  "label",  "device",
                                                        "enabled", "complete", "reads", "writes", "graph"};

std::vector<std::string> read_strings(const std::optional<JsonValue>& names) {
  std::vector<std::string> strings;
  if (!names) return strings;
  for (const JsonValue name : names->items()) strings.emplace_back(name.string());
  return strings;
}

// Whether a node of this graph, at any depth, asks for device 0 itself.
bool names_device_0(JsonValue graph, uint32_t nesting) {
  if (nesting > GraphBuilder::kMaxNesting) return false;
  for (const JsonValue node : graph.at("nodes").items()) {
    const std::optional<JsonValue> device = node.find("device");
    const std::optional<JsonValue> inner = node.find("graph");
    if (device && device->uint32() == 0) return true;
    if (inner && names_device_0(*inner, nesting + 1)) return true;
  }
  return false;
}

class GraphReader {
 public:
  std::vector<JsonMember> other_node_keys;

  // Fills `ids` with the graph's own nodes. Recurses on nesting only.
  Graph read(JsonValue nodes, const std::optional<JsonValue>& edges, NameIndex& ids, uint32_t nesting) {
    GraphBuilder builder;
    builder.reserve(nodes.size(), edges ? edges->size() : 0);
    for (const JsonValue node : nodes.items()) read_node(node, builder, ids, nesting);
    if (!edges) return std::move(builder).build();
    return build_with_edges(std::move(builder), ids, *edges, [](JsonValue edge) { return edge.two_strings(); });
  }

 private:
  void read_node(JsonValue object, GraphBuilder& builder, NameIndex& ids, uint32_t nesting) {
    const auto fields = object.fields(kNodeKeys, &other_node_keys);
    const auto& [id, cost, kind, label, device, enabled, complete, reads, writes, graph] = fields;
    if (!id) object.fail("the key \"id\" is missing");
    const std::string_view name = id->string();
    if (const auto refusal = claim_id(ids, name, builder.size())) id->fail(*refusal);
    const double cost_us = cost ? cost->microseconds() : 1;
    if (handed_down_ == 0 &&
        std::none_of(fields.begin() + 2, fields.end(), [](const auto& field) { return field.has_value(); })) {
      builder.add_kernel(name, cost_us);
      return;
    }

    Node node{
        .id = std::string(name), .cost_us = cost_us, .reads = read_strings(reads), .writes = read_strings(writes)};
    if (graph) node.kind = NodeKind::kChild;
    if (kind) {
      const std::optional<NodeKind> named = parse_node_kind(kind->string());
      if (!named) kind->fail(unknown_kind_message(kind->string()));
      node.kind = *named;
    }
    if (label) node.label = label->string();
    node.device = device ? device->uint32(kMaxDevice) : handed_down_;
    if (enabled) node.enabled = enabled->boolean();
    if (complete) node.complete = complete->boolean();
    if (node.kind == NodeKind::kChild && !graph) object.fail("a child node needs a \"graph\"");
    if (node.kind != NodeKind::kChild && graph) graph->fail("only a node of kind \"child\" holds a graph");
    if (graph) {
      // In a Graph, an inner node of device 0 takes its holder's device. So where the text asks for device 0 itself,
      // the holder moves to 0 and hands its own device to the other nodes.
      const bool hands_down = node.device != 0 && names_device_0(*graph, nesting + 1);
      const DeviceId outer = std::exchange(handed_down_, hands_down ? std::exchange(node.device, 0) : 0);
      node.graph = read_child(*graph, nesting + 1);
      handed_down_ = outer;
    }
    if (const auto refusal = add_or_refuse(builder, node)) object.fail(*refusal);
  }

  Graph read_child(JsonValue object, uint32_t nesting) {
    if (nesting > GraphBuilder::kMaxNesting) object.fail(too_deep_message());
    const auto [format, nodes, edges] = object.fields(kChildKeys);
    NameIndex ids;
    return read(object.at("nodes"), edges, ids, nesting);
  }

  // The device of a node that names none.
  DeviceId handed_down_ = 0;
};

void check_format(JsonValue format, bool has_ops) {
  if (format.string() != kGraphFormat && format.string() != kScheduleFormat) {
    format.fail(
        fmt::format("unknown format {}: expected {} or {}", in_quotes(format.string()), kGraphFormat, kScheduleFormat));
  }
  if (format.string() == kScheduleFormat && !has_ops) format.fail("a schedule needs \"ops\"");
}

std::string unread_key_doubt(const JsonMember& member, std::string_view where) {
  return fmt::format(R"(the unknown key {} {} was not read; if it asks for no order, start its name with "_")",
                     in_quotes(member.key), where);
}

// A list or an object could hold edges, buffers or ops. One number or word cannot.
void remark_on(std::span<const JsonMember> unknown, std::string_view where, Document& document) {
  std::string ignored;
  for (const JsonMember& member : unknown) {
    if (member.value.has_parts()) {
      document.doubts.push_back(unread_key_doubt(member, where));
    } else {
      ignored += " " + in_quotes(member.key);
    }
  }
  if (!ignored.empty()) document.warnings.push_back(fmt::format("ignored unknown keys {}:{}", where, ignored));
}

bool looks_like_ops(JsonValue value) {
  if (!value.is_array()) return false;
  for (const JsonValue item : value.items()) {
    if (item.is_object() && (item.find("stream") || item.find("run"))) return true;
  }
  return false;
}

}  // namespace

Document document_from_json(JsonValue object) {
  std::vector<JsonMember> others;
  const auto [format, nodes, edges, doubts, streams, settings, ops, launch_stream, queues, release, acquire, devices] =
      object.fields(kDocumentKeys, &others);
  if (format) check_format(*format, ops.has_value());
  if (!nodes) object.fail("the key \"nodes\" is missing");
  // Under another name, the edges would be lost and every schedule would pass; or the ops, and a policy's would.
  for (const JsonMember& other : others) {
    if (!ops && looks_like_ops(other.value)) other.value.fail(R"(unknown key: a schedule's ops go under "ops")");
    if (!edges && other.value.is_array()) other.value.fail("unknown key, in a graph that has no \"edges\"");
  }

  GraphReader reader;
  NameIndex ids(nodes->size());
  Document document{.schedule = {.graph = reader.read(*nodes, edges, ids, /*nesting=*/0)},
                    .has_ops = ops.has_value(),
                    .format = "JSON",
                    .doubts = read_strings(doubts)};
  if (ops) {
    const Graph& graph = document.graph();
    document.schedule =
        read_ops({*ops, launch_stream, queues, release, acquire, devices}, graph, std::move(ids), graph.size());
  } else if (launch_stream || queues || release || acquire || devices) {
    document.doubts.emplace_back(R"(the file has keys of a schedule but no "ops", so those keys were not read)");
  }
  if (streams || settings) {
    document.warnings.emplace_back(R"(a file's "streams" and "settings" are ignored: give --streams and --set)");
  }
  remark_on(others, "at the top level", document);
  remark_on(reader.other_node_keys, "in nodes", document);
  return document;
}

Plan plan_from_json(JsonValue object, const Graph& graph) {
  std::vector<JsonMember> others;
  const auto [format, nodes, edges, doubts, streams, settings, ops, launch_stream, queues, release, acquire, devices] =
      object.fields(kDocumentKeys, &others);
  if (format) check_format(*format, ops.has_value());
  const OpsFields fields{object.at("ops"), launch_stream, queues, release, acquire, devices};
  const auto ops_on = [&](const Graph& its) {
    return read_ops(fields, its, NameIndex(its.flat().size()), /*indexed=*/0);
  };

  Plan plan{.schedule = ops_on(graph), .doubts = read_strings(doubts)};
  if (edges && !nodes && edges->has_parts())
    plan.doubts.emplace_back(R"(the answer's "edges" were not read, since it has no "nodes")");
  GraphReader reader;
  if (nodes) {
    NameIndex ids(nodes->size());
    if (const Graph restated = reader.read(*nodes, edges, ids, /*nesting=*/0); restated != graph) {
      plan.restated = ops_on(restated);
    }
  }
  for (const JsonMember& other : others) plan.doubts.push_back(unread_key_doubt(other, "of the answer"));
  for (const JsonMember& other : reader.other_node_keys) {
    plan.doubts.push_back(unread_key_doubt(other, "in the answer's nodes"));
  }
  return plan;
}

Timing timing_from_json(JsonValue object) {
  std::vector<JsonMember> others;
  const auto [launch, wait, signal, record, sync] =
      object.fields<5>({"launch_us", "wait_us", "signal_us", "record_us", "sync_us"}, &others);
  if (!launch && !wait && !signal && !record && !sync)
    object.fail("not a timing file: it has none of launch_us, wait_us and signal_us");
  Timing timing;
  if (launch) timing.launch_us = launch->microseconds();
  if (wait) timing.wait_us = wait->microseconds();
  if (signal) timing.signal_us = signal->microseconds();
  timing.record_us = record ? record->microseconds() : 0;
  timing.sync_us = sync ? sync->microseconds() : 0;
  return timing;
}

Timing read_timing(const std::string& name_or_path) {
  if (lower_case(name_or_path) == "h100") return Timing::h100();
  if (lower_case(name_or_path) == "ideal") return Timing::ideal();
  return timing_from_json(JsonDocument(Source::read(name_or_path)).root());
}

}  // namespace fenceline

// Reads the documents of json.h.
#include <fmt/format.h>

#include <algorithm>

#include "formats/json.h"
#include "formats/json_edges.h"
#include "formats/limits.h"
#include "formats/node_rules.h"
#include "formats/ops_reader.h"
#include "formats/text.h"

namespace fenceline {
namespace {

constexpr std::array<std::string_view, 9> kDocumentKeys = {
    "format", "nodes", "edges", "ops", "launch_stream", "queues", "release", "streams", "inconclusive"};
constexpr std::array<std::string_view, 3> kChildKeys = {"format", "nodes", "edges"};
constexpr std::array<std::string_view, 10> kNodeKeys = {"id",      "cost_us",  "kind",  "label",  "device",
                                                        "enabled", "complete", "reads", "writes", "graph"};

std::vector<std::string> read_strings(const std::optional<JsonValue>& names) {
  std::vector<std::string> strings;
  if (!names) return strings;
  for (const JsonValue name : names->items()) strings.emplace_back(name.string());
  return strings;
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
    if (std::none_of(fields.begin() + 2, fields.end(), [](const auto& field) { return field.has_value(); })) {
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
    if (device) node.device = device->uint32(kMaxDevice);
    if (enabled) node.enabled = enabled->boolean();
    if (complete) node.complete = complete->boolean();
    if (node.kind == NodeKind::kChild && !graph) object.fail("a child node needs a \"graph\"");
    if (node.kind != NodeKind::kChild && graph) graph->fail("only a node of kind \"child\" holds a graph");
    if (graph) node.graph = read_child(*graph, nesting + 1);
    if (const auto refusal = add_or_refuse(builder, node)) object.fail(*refusal);
  }

  Graph read_child(JsonValue object, uint32_t nesting) {
    if (nesting > GraphBuilder::kMaxNesting) object.fail(too_deep_message());
    const auto [format, nodes, edges] = object.fields(kChildKeys);
    NameIndex ids;
    return read(object.at("nodes"), edges, ids, nesting);
  }
};

void check_format(JsonValue format, bool has_ops) {
  if (format.string() != kGraphFormat && format.string() != kScheduleFormat) {
    format.fail(
        fmt::format("unknown format {}: expected {} or {}", in_quotes(format.string()), kGraphFormat, kScheduleFormat));
  }
  if (format.string() == kScheduleFormat && !has_ops) format.fail("a schedule needs \"ops\"");
}

void warn_of(std::span<const JsonMember> ignored, std::string_view where, Document& document) {
  if (ignored.empty()) return;
  std::string warning = fmt::format("ignored unknown keys {}:", where);
  for (const JsonMember& member : ignored) warning += " " + in_quotes(member.key);
  document.warnings.push_back(std::move(warning));
}

}  // namespace

Document document_from_json(JsonValue object) {
  std::vector<JsonMember> others;
  const auto [format, nodes, edges, ops, launch_stream, queues, release, streams, doubts] =
      object.fields(kDocumentKeys, &others);
  if (format) check_format(*format, ops.has_value());
  if (!nodes) object.fail("the key \"nodes\" is missing");
  // Under another name, the edges would be lost and every schedule would pass.
  for (const JsonMember& other : others) {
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
    document.schedule = read_ops({*ops, launch_stream, queues, release}, graph, std::move(ids), graph.size());
  }
  warn_of(others, "at the top level", document);
  warn_of(reader.other_node_keys, "in nodes", document);
  return document;
}

Schedule ops_from_json(JsonValue object, const Graph& graph) {
  std::vector<JsonMember> others;
  const auto [format, nodes, edges, ops, launch_stream, queues, release, streams, doubts] =
      object.fields(kDocumentKeys, &others);
  return read_ops({object.at("ops"), launch_stream, queues, release}, graph, NameIndex(graph.flat().size()),
                  /*indexed=*/0);
}

Timing timing_from_json(JsonValue object) {
  std::vector<JsonMember> others;
  const auto [launch, wait, signal] = object.fields<3>({"launch_us", "wait_us", "signal_us"}, &others);
  if (!launch && !wait && !signal) object.fail("not a timing file: it has none of launch_us, wait_us and signal_us");
  Timing timing;
  if (launch) timing.launch_us = launch->microseconds();
  if (wait) timing.wait_us = wait->microseconds();
  if (signal) timing.signal_us = signal->microseconds();
  return timing;
}

Timing read_timing(const std::string& name_or_path) {
  if (lower_case(name_or_path) == "h100") return Timing::h100();
  if (lower_case(name_or_path) == "ideal") return Timing::ideal();
  return timing_from_json(JsonDocument(Source::read(name_or_path)).root());
}

}  // namespace fenceline

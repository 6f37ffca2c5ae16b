#include "formats/importers/dagbench.h"

#include "formats/json/edges.h"
#include "formats/limits.h"

namespace fenceline {
namespace {

// A key that DAGBench does not have may be more order, a buffer or a device.
std::vector<std::string> doubts_about_unknown_keys(JsonValue task_graph) {
  using Key = std::string_view;
  std::vector<JsonMember> unknown;
  task_graph.fields(std::to_array<Key>({"tasks", "dependencies", "name", "network"}), &unknown);
  for (const JsonValue task : task_graph.at("tasks").items())
    task.fields(std::to_array<Key>({"name", "cost"}), &unknown);
  for (const JsonValue edge : task_graph.at("dependencies").items()) {
    edge.fields(std::to_array<Key>({"source", "target", "size"}), &unknown);
  }
  if (unknown.empty()) return {};
  return {"the key " + in_quotes(unknown.front().key) +
          " is not one of DAGBench's, and is not read: remove it, or start it with _"};
}

}  // namespace

Document document_from_dagbench(JsonValue task_graph) {
  constexpr double kMicrosecondsPerCost = 1000;
  const JsonValue tasks = task_graph.at("tasks");
  GraphBuilder builder;
  NameIndex ids(tasks.size());
  for (const JsonValue task : tasks.items()) {
    const JsonValue name = task.at("name");
    if (const auto refusal = claim_id(ids, name.string(), builder.size())) name.fail(*refusal);
    const JsonValue cost = task.at("cost");
    const double cost_us = cost.microseconds() * kMicrosecondsPerCost;
    if (const auto refusal = refuse_microseconds(cost_us)) cost.fail(*refusal);
    builder.add_kernel(name.string(), cost_us);
  }
  const auto ends = [](JsonValue edge) { return std::array{edge.at("source").string(), edge.at("target").string()}; };
  return {.schedule = {.graph = build_with_edges(std::move(builder), ids, task_graph.at("dependencies"), ends)},
          .format = "DAGBench workflow",
          .doubts = doubts_about_unknown_keys(task_graph)};
}

}  // namespace fenceline

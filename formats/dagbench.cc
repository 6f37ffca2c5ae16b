#include "formats/dagbench.h"

#include "formats/json_edges.h"
#include "formats/limits.h"

namespace fenceline {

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
          .format = "DAGBench workflow"};
}

}  // namespace fenceline

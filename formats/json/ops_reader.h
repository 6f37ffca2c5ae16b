// The half of a JSON document that makes a graph a schedule.
#pragma once

#include "formats/json/reader.h"
#include "formats/node_rules.h"
#include "model/schedule.h"

namespace fenceline {

struct OpsFields {
  JsonValue ops;
  std::optional<JsonValue> launch_stream;
  std::optional<JsonValue> queues;
  std::optional<JsonValue> release;
  std::optional<JsonValue> acquire;
  std::optional<JsonValue> stream_devices;
};

// `ids` may hold the names of the graph's first nodes already.
Schedule read_ops(const OpsFields& fields, const Graph& graph, NameIndex ids, NodeId indexed);

}  // namespace fenceline

// The last step of reading a graph from JSON, however its edges are spelt.
#pragma once

#include <vector>

#include "base/text.h"
#include "formats/json/reader.h"
#include "formats/node_rules.h"

namespace fenceline {

// `ends_of` gives the two ids of an item of `edges`. Fails at an edge that names an unknown node or closes a cycle.
Graph build_with_edges(GraphBuilder builder, const NameIndex& ids, JsonValue edges, const auto& ends_of) {
  const auto resolve = [&](JsonValue item) {
    const auto [from, to] = ends_of(item);
    const Edge edge{ids.find(from), ids.find(to)};
    if (edge.from == NameIndex::kAbsent || edge.to == NameIndex::kAbsent) {
      item.fail("unknown node " + in_quotes(edge.from == NameIndex::kAbsent ? from : to));
    }
    return edge;
  };
  for (const JsonValue item : edges.items()) {
    const Edge edge = resolve(item);
    builder.add_edge(edge.from, edge.to);
  }
  try {
    return std::move(builder).build();
  } catch (const CycleError& cycle) {
    std::vector<Edge> written;
    for (const JsonValue item : edges.items()) written.push_back(resolve(item));
    auto closing = edges.items().begin();
    for (size_t before = closing_edge(cycle, written); before > 0; --before) ++closing;
    (*closing).fail(printable(cycle.what()));
  }
}

}  // namespace fenceline

#include "formats/dot.h"
#include "formats/dot/dumps.h"

namespace fenceline {

Document document_from_dot(const Source& source) {
  const Source text = dot::mended(source);
  const dot::Parsed parsed = dot::parse(text);
  dot::Outline outline(parsed);
  dot::read_dump(parsed, outline);
  dot::read_attributes(parsed, outline);
  dot::link_children(parsed, outline, [&](NodeId node) { return "cluster_" + parsed.node_names[node]; });
  Graph graph = dot::assemble(parsed, outline);
  return {.schedule = {.graph = std::move(graph)}, .format = outline.format, .warnings = std::move(outline.warnings)};
}

}  // namespace fenceline

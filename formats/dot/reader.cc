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
  Document document{.schedule = {.graph = dot::assemble(parsed, outline)},
                    .format = outline.format,
                    .warnings = std::move(outline.warnings)};
  if (!parsed.doubt.empty()) document.doubts.push_back(parsed.doubt);
  return document;
}

}  // namespace fenceline

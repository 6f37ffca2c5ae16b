#include "formats/dot/dot.h"
#include "formats/dot/dumps.h"
#include "formats/dot/unread.h"

namespace fenceline {

Document document_from_dot(const Source& source) {
  const Source text = dot::mended(source);
  dot::Parsed parsed = dot::parse(text);
  dot::Outline outline(parsed);
  dot::read_dump(parsed, outline);
  dot::read_attributes(parsed, outline);
  dot::link_children(parsed, outline, [&](NodeId node) { return "cluster_" + parsed.node_names[node]; });
  dot::account_for_unread(parsed, outline);
  return {.schedule = {.graph = dot::assemble(parsed, outline)},
          .format = outline.format,
          .doubts = std::move(outline.doubts),
          .warnings = std::move(outline.warnings)};
}

}  // namespace fenceline

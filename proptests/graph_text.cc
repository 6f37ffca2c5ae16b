#include "proptests/graph_text.h"

#include <fmt/format.h>

namespace fenceline {

std::string graph_text(const Graph& graph) {
  std::string text;
  const auto out = std::back_inserter(text);
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node node = graph.node(id);
    text += node.id;
    if (node.kind != NodeKind::kKernel && node.kind != NodeKind::kChild)
      fmt::format_to(out, ":{}", to_string(node.kind));
    if (!node.enabled) text += ":disabled";
    if (node.cost_us != 1) fmt::format_to(out, "={}", node.cost_us);
    if (node.device != 0) fmt::format_to(out, "@{}", node.device);
    for (const std::string& buffer : node.reads) text += "?" + buffer;
    for (const std::string& buffer : node.writes) text += "!" + buffer;
    if (node.kind == NodeKind::kChild) text += "{" + graph_text(node.graph) + "}";
    text += ' ';
  }
  for (const auto [from, to] : graph.edges()) fmt::format_to(out, "{}>{} ", graph.name(from), graph.name(to));
  if (!text.empty()) text.pop_back();
  return text;
}

}  // namespace fenceline

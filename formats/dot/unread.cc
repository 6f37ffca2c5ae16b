#include "formats/dot/unread.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "formats/dot/tokens.h"
#include "formats/node_rules.h"

namespace fenceline::dot {
namespace {

// Other tools give edges and graphs a `kind` of their own.
bool belongs_on_a_node(std::string_view attribute, std::string_view value) {
  return attribute == "reads" || attribute == "writes" || attribute == "device" || attribute == "enabled" ||
         (attribute == "kind" && parse_node_kind(value));
}

// How the picture differs from a plain arrow between the two nodes, if it does.
std::string_view drawn_otherwise(std::string_view attribute, std::string_view value) {
  if (attribute == "lhead" || attribute == "ltail") return "to or from a whole cluster, which a child node could hold";
  if (attribute == "dir" && value != "forward") return "without one direction";
  if (attribute == "style" && value.contains("invis")) return "invisible, as if only for layout";
  return {};
}

void check_edges(const Parsed& parsed, Outline& outline) {
  for (const auto& [attribute, uses] : parsed.edge_attributes) {
    bool doubted = false;
    for (const auto& [value, edge] : uses) {
      if (belongs_on_a_node(attribute, value)) {
        parsed.fail(edge, fmt::format("{} has {}, which only a node can have", parsed.name_of(edge), attribute));
      }
      if (attribute == "dir" && value == "back") {
        parsed.fail(edge, parsed.name_of(edge) + " is drawn backwards: write the earlier node first, without dir=back");
      }
      const std::string_view how = drawn_otherwise(attribute, value);
      if (how.empty() || std::exchange(doubted, true)) continue;
      outline.doubts.push_back(
          fmt::format("{} is read as written, but its {} draws it {}", parsed.name_of(edge), attribute, how));
    }
  }
}

void check_graph_attributes(const Parsed& parsed, Outline& outline) {
  for (const auto& [attribute, value] : parsed.graph_attributes) {
    if (attribute == "inconclusive") outline.doubts.push_back(value);
    if (!belongs_on_a_node(attribute, value)) continue;
    parsed.source.fail_at(find_node(parsed.source, attribute),
                          fmt::format("a graph or subgraph has {0}, which only a node can have: write node [{0}={1}]",
                                      attribute, in_quotes(value)));
  }
}

// Graphviz allows any attribute, and most are for drawing. These are other words for order, buffers or placement.
void check_node_attributes(const Parsed& parsed, Outline& outline) {
  static const std::map<std::string_view, std::string_view> meanings = {
      {"after", "edges"},        {"before", "edges"},
      {"dependencies", "edges"}, {"depends", "edges"},
      {"depends_on", "edges"},   {"deps", "edges"},
      {"inputs", "reads"},       {"outputs", "writes"},
      {"gpu", "device"},         {"buffers", "reads or writes"},
      {"device_id", "device"},   {"disabled", "enabled"}};
  for (const auto& [attribute, meant] : meanings) {
    if (parsed.column(attribute).unused()) continue;
    outline.doubts.push_back(fmt::format("the node attribute {} is not read: use {}", attribute, meant));
  }
  if (!parsed.column("stream").unused()) {
    outline.warnings.emplace_back(
        "ignored the attribute \"stream\": DOT holds a graph, and a policy gives its streams");
  }
}

// A cluster that is named after a node, and that no edge enters or leaves, looks like that node's child graph.
void check_clusters(const Parsed& parsed, Outline& outline) {
  const std::vector<NodeId> namesakes = namesakes_of_clusters(parsed);
  const size_t none = namesakes.size();
  std::vector<size_t> cluster_of(parsed.size(), none);
  for (size_t cluster = 0; cluster < none; ++cluster) {
    if (namesakes[cluster] == kNoNode) continue;
    for (const NodeId node : parsed.subgraphs[cluster].nodes) cluster_of[node] = cluster;
  }
  std::vector<bool> crossed(none + 1);
  for (const auto [from, to] : parsed.edges) {
    if (cluster_of[from] != cluster_of[to]) crossed[cluster_of[from]] = crossed[cluster_of[to]] = true;
  }
  bool doubted = false;
  for (size_t cluster = 0; cluster < none; ++cluster) {
    const NodeId node = namesakes[cluster];
    const Subgraph& subgraph = parsed.subgraphs[cluster];
    if (node == kNoNode || subgraph.nodes.empty()) continue;
    if (const auto held = outline.contents.find(node); held != outline.contents.end()) {
      if (held->second != cluster) parsed.fail(node, "its child graph is split over subgraphs in different places");
    } else if (!crossed[cluster] && parsed.column("kind")[node].empty() &&
               !std::ranges::contains(subgraph.nodes, node) && !std::exchange(doubted, true)) {
      outline.doubts.push_back(
          fmt::format("nothing orders the subgraph {}: give the node {} kind=child if it holds it, "
                      "or another kind if not",
                      in_quotes(subgraph.name), in_quotes(parsed.node_names[node])));
    }
  }
}

}  // namespace

void account_for_unread(const Parsed& parsed, Outline& outline) {
  check_graph_attributes(parsed, outline);
  check_node_attributes(parsed, outline);
  check_edges(parsed, outline);
  check_clusters(parsed, outline);
}

}  // namespace fenceline::dot

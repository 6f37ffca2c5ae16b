// What a DOT text means. Each dialect fills in an outline, and assemble() nests it into a Graph.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "formats/dot/parsed.h"

namespace fenceline::dot {

struct Outline {
  // Each node named as in the text, with the label that Graphviz would show.
  explicit Outline(const Parsed& parsed);

  // By their numbers in Parsed.
  std::vector<Node> nodes;
  // For each node, whether the text gives its device. If not, it is on that of the child node that holds it.
  std::vector<bool> has_device;
  // The order in which the graph's owner made them.
  std::vector<NodeId> order;
  // For each child node, the subgraph that it holds. Nodes in no such subgraph make up the outermost graph.
  std::map<NodeId, size_t> contents;
  std::string_view format = "DOT";
  std::vector<std::string> doubts;
  std::vector<std::string> warnings;
};

// Takes `kind`, `cost_us` and the other node attributes of docs/files.md, which may be added to a file of any dialect.
void read_attributes(const Parsed& parsed, Outline& outline);

// Makes each `child` node that has no contents yet hold the subgraph that `name_of` names.
void link_children(const Parsed& parsed, Outline& outline, const std::function<std::string(NodeId)>& name_of);

// For writers that name a node in an edge before they reach the node itself.
void order_by_declaration(const Parsed& parsed, Outline& outline);

// These two answer for each subgraph: the node N if it is named cluster_N, or kNoNode; and whether a child node holds
// it.
std::vector<NodeId> namesakes_of_clusters(const Parsed& parsed);
std::vector<bool> held_subgraphs(const Parsed& parsed, const Outline& outline);

Graph assemble(const Parsed& parsed, Outline& outline);

}  // namespace fenceline::dot

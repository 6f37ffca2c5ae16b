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
  // The order in which the graph's owner made them.
  std::vector<NodeId> order;
  // For each child node, the subgraph that it holds. Nodes in no such subgraph make up the outermost graph.
  std::map<NodeId, size_t> contents;
  std::string_view format = "DOT";
  std::vector<std::string> warnings;
};

// Takes `kind`, `cost_us` and the other node attributes of docs/files.md, which may be added to a file of any dialect.
void read_attributes(const Parsed& parsed, Outline& outline);

// Makes each `child` node that has no contents yet hold the subgraph that `name_of` names.
void link_children(const Parsed& parsed, Outline& outline, const std::function<std::string(NodeId)>& name_of);

Graph assemble(const Parsed& parsed, Outline& outline);

}  // namespace fenceline::dot

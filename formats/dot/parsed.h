// A DOT text as libcgraph understands it: nodes, edges and subgraphs, each in the order of its first mention.
#pragma once

#include <limits>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/file.h"
#include "model/graph.h"

namespace fenceline::dot {

struct Subgraph {
  std::string name;
  std::string label;
  // 1 for a subgraph of the graph itself.
  uint32_t depth;
  // Those of its own subgraphs included.
  std::vector<NodeId> nodes;
};

// One attribute of every node, as written: only \" has been unescaped.
class Column {
 public:
  void add(std::string_view value) {
    text_ += value;
    starts_.push_back(text_.size());
  }
  // Empty where it is not set.
  std::string_view operator[](NodeId node) const {
    if (text_.empty()) return {};
    return std::string_view(text_).substr(starts_[node], starts_[node + 1] - starts_[node]);
  }
  bool unused() const { return text_.empty(); }

 private:
  std::string text_;
  std::vector<size_t> starts_ = {0};
};

struct Parsed {
  const Source& source;
  std::string name;
  // The names and values that the graph or any subgraph has.
  std::set<std::pair<std::string, std::string>> graph_attributes;
  std::vector<std::string> node_names;
  std::map<std::string, Column, std::less<>> attributes;
  // Without those that say `marker=true`, which picture a schedule's waits.
  std::vector<Edge> edges;
  // By name and then by value, one of those edges that has it.
  std::map<std::string, std::map<std::string, Edge, std::less<>>, std::less<>> edge_attributes;
  // Each before those inside it.
  std::vector<Subgraph> subgraphs;

  uint32_t size() const { return node_names.size(); }
  const Column& column(std::string_view attribute) const;
  // For messages, as in `the edge from "a" to "b"`.
  std::string name_of(Edge edge) const;

  // These throw InputError.
  [[noreturn]] void fail(NodeId node, std::string_view cause) const;
  [[noreturn]] void fail(NodeId node, std::string_view attribute, std::string_view cause) const;
  [[noreturn]] void fail(Edge edge, std::string_view cause) const;
};

// Throws InputError unless `source` is one digraph. Any thread may call it.
Parsed parse(const Source& source);

}  // namespace fenceline::dot

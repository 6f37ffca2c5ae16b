#include "formats/dot/parsed.h"

#include <fmt/format.h>
#include <graphviz/cgraph.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <mutex>

#include "base/text.h"
#include "formats/dot/tokens.h"
#include "formats/limits.h"

namespace fenceline::dot {
namespace {

// libcgraph keeps its error handler in a global and gives its callbacks no context, so one parse runs at a time.
std::mutex parsing;

struct Session {
  std::string_view unread;
  std::string messages;
  std::vector<std::string> node_names;
};
Session* session = nullptr;

int feed(void* /*channel*/, char* buffer, int size) {
  if (session->node_names.size() > kMaxDotNodes) return 0;
  const size_t count = session->unread.copy(buffer, size);
  session->unread.remove_prefix(count);
  return static_cast<int>(count);
}

int keep_message(char* message) {
  constexpr size_t kEnough = 4096;
  if (session->messages.size() < kEnough) session->messages += message;
  return 0;
}

// After the parse is too late: by then libcgraph has forgotten the names that start with '%'.
void keep_name(void* /*state*/, int type, void* object) {
  if (type == AGNODE) session->node_names.emplace_back(agnameof(object));
}

using GraphHandle = std::unique_ptr<Agraph_t, decltype([](Agraph_t* graph) { agclose(graph); })>;

// From "Error: syntax error in line 3 near 'x'" to "graph.dot:3: syntax error near 'x'".
[[noreturn]] void refuse(const Source& source, std::string_view messages) {
  std::string cause(messages.substr(0, messages.find('\n')));
  for (const std::string_view noise : {"Error: ", "Warning: ", " of input"}) {
    if (const size_t at = cause.find(noise); at != std::string::npos) cause.erase(at, noise.size());
  }
  constexpr std::string_view kLine = " in line ";
  const size_t at = cause.find(kLine);
  if (at == std::string::npos) source.fail(printable(cause, 200));
  size_t line = 0;
  const char* end = std::from_chars(cause.data() + at + kLine.size(), cause.data() + cause.size(), line).ptr;
  cause.erase(at, end - cause.data() - at);
  if (cause == "syntax error") cause += ": the text ends early";
  if (cause.contains("badly delimited")) cause += ": put it in quotes";
  throw InputError(fmt::format("{}:{}: {}", printable(source.name()), line, printable(cause, 200)));
}

class Copier {
 public:
  Copier(Agraph_t* graph, Parsed& parsed) : graph_(graph), parsed_(parsed) {}

  void copy() {
    parsed_.name = agnameof(graph_);
    copy_graph_attributes(graph_);
    if (Agnode_t* first = agfstnode(graph_)) first_sequence_ = AGSEQ(first);
    copy_nodes();
    copy_subgraphs(graph_, /*depth=*/1);
  }

 private:
  NodeId id(Agnode_t* node) const { return AGSEQ(node) - first_sequence_; }

  static std::string_view attribute(void* object, std::string name) {
    const char* value = agget(object, name.data());
    return value == nullptr ? "" : value;
  }

  void copy_graph_attributes(Agraph_t* graph) {
    for (Agsym_t* key = agnxtattr(graph_, AGRAPH, nullptr); key != nullptr; key = agnxtattr(graph_, AGRAPH, key)) {
      const char* value = agxget(graph, key);
      if (*value != '\0' && copied_.emplace(key, value).second) parsed_.graph_attributes.emplace(key->name, value);
    }
  }

  void copy_edge_attributes(Agedge_t* edge, Edge ends) {
    for (Agsym_t* key = agnxtattr(graph_, AGEDGE, nullptr); key != nullptr; key = agnxtattr(graph_, AGEDGE, key)) {
      const char* value = agxget(edge, key);
      if (*value != '\0' && copied_.emplace(key, value).second) parsed_.edge_attributes[key->name].emplace(value, ends);
    }
  }

  void copy_nodes() {
    std::vector<std::pair<Agsym_t*, Column*>> columns;
    for (Agsym_t* key = agnxtattr(graph_, AGNODE, nullptr); key != nullptr; key = agnxtattr(graph_, AGNODE, key)) {
      columns.emplace_back(key, &parsed_.attributes[key->name]);
    }
    std::string marker_name = "marker";
    Agsym_t* marker = agattr_text(graph_, AGEDGE, marker_name.data(), nullptr);
    std::vector<std::pair<uint32_t, Edge>> edges;
    for (Agnode_t* node = agfstnode(graph_); node != nullptr; node = agnxtnode(graph_, node)) {
      for (const auto& [key, column] : columns) column->add(agxget(node, key));
      for (Agedge_t* edge = agfstout(graph_, node); edge != nullptr; edge = agnxtout(graph_, edge)) {
        if (marker != nullptr && std::string_view(agxget(edge, marker)) == "true") continue;
        edges.emplace_back(uint32_t{AGSEQ(edge)}, Edge{id(node), id(aghead(edge))});
        copy_edge_attributes(edge, edges.back().second);
      }
    }
    std::ranges::sort(edges);
    for (const auto& [sequence, edge] : edges) parsed_.edges.push_back(edge);
  }

  // Recurses on nesting, which check_limits() bounds.
  void copy_subgraphs(Agraph_t* parent, uint32_t depth) {
    std::vector<Agraph_t*> inside;
    for (Agraph_t* each = agfstsubg(parent); each != nullptr; each = agnxtsubg(each)) inside.push_back(each);
    std::ranges::sort(inside, {}, [](Agraph_t* each) -> uint32_t { return AGSEQ(each); });
    for (Agraph_t* each : inside) {
      Subgraph subgraph{.name = agnameof(each), .label = std::string(attribute(each, "label")), .depth = depth};
      for (Agnode_t* node = agfstnode(each); node != nullptr; node = agnxtnode(each, node)) {
        subgraph.nodes.push_back(id(node));
      }
      parsed_.subgraphs.push_back(std::move(subgraph));
      copy_graph_attributes(each);
      copy_subgraphs(each, depth + 1);
    }
  }

  Agraph_t* graph_;
  Parsed& parsed_;
  uint32_t first_sequence_ = 0;
  // libcgraph keeps one copy of each value, so its address spares reading a long default again for each use.
  std::set<std::pair<const Agsym_t*, const char*>> copied_;
};

}  // namespace

const Column& Parsed::column(std::string_view attribute) const {
  static const Column nothing;
  const auto found = attributes.find(attribute);
  return found == attributes.end() ? nothing : found->second;
}

std::string Parsed::name_of(Edge edge) const {
  return fmt::format("the edge from {} to {}", in_quotes(node_names[edge.from]), in_quotes(node_names[edge.to]));
}

void Parsed::fail(NodeId node, std::string_view cause) const {
  source.fail_at(find_node(source, node_names[node]), fmt::format("node {}: {}", in_quotes(node_names[node]), cause));
}

void Parsed::fail(NodeId node, std::string_view attribute, std::string_view cause) const {
  source.fail_at(find_attribute(source, node_names[node], attribute),
                 fmt::format("{} of node {}: {}", printable(attribute, 40), in_quotes(node_names[node]), cause));
}

void Parsed::fail(Edge edge, std::string_view cause) const {
  source.fail_at(find_edge(source, node_names[edge.from], node_names[edge.to]), cause);
}

Parsed parse(const Source& source) {
  check_limits(source);
  const std::scoped_lock lock(parsing);
  Session current{.unread = source.text()};
  session = &current;
  Agiddisc_t ids = AgIdDisc;
  ids.idregister = keep_name;
  Agiodisc_t input = AgIoDisc;
  input.afread = feed;
  Agdisc_t discipline{.id = &ids, .io = &input};

  const agusererrf earlier_handler = agseterrf(keep_message);
  const GraphHandle graph(agread(&current, &discipline));
  agseterrf(earlier_handler);
  agreseterrors();
  if (current.node_names.size() > kMaxDotNodes) source.fail(fmt::format("over the limit of {} nodes", kMaxDotNodes));
  // Its warnings are about text that it has split in a way that the writer cannot have meant.
  if (!current.messages.empty()) refuse(source, current.messages);
  if (!graph) source.fail("holds no graph");
  if (agisdirected(graph.get()) == 0) source.fail("an undirected graph gives no order: write a digraph");

  Parsed parsed{.source = source, .node_names = std::move(current.node_names)};
  Copier(graph.get(), parsed).copy();
  return parsed;
}

}  // namespace fenceline::dot

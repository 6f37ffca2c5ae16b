#include "formats/dot/outline.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <optional>
#include <utility>

#include "base/text.h"
#include "formats/dot/tokens.h"
#include "formats/json/reader.h"
#include "formats/limits.h"
#include "formats/node_rules.h"

namespace fenceline::dot {
namespace {

constexpr std::array<std::string_view, 8> kAttributes = {"kind",     "cost_us", "device", "enabled",
                                                         "complete", "reads",   "writes", "local_id"};

// A backslash before a closing quote has to be doubled, so writers double them all.
std::string single_backslashes(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    plain += text[at];
    if (text.substr(at).starts_with("\\\\")) ++at;
  }
  return plain;
}

std::string shown_label(std::string_view label, std::string_view node_name) {
  std::string shown;
  if (label == "\\N") return shown;
  for (size_t at = 0; at < label.size(); ++at) {
    if (label[at] != '\\' || at + 1 == label.size()) {
      shown += label[at];
      if (label.substr(at).starts_with("&amp;")) at += 4;
    } else if (label[++at] == 'N') {
      shown += node_name.substr(0, 256);
    } else {
      shown += std::string_view("nlr").contains(label[at]) ? '\n' : label[at];
    }
  }
  return valid_utf8(shown);
}

class AttributeReader {
 public:
  AttributeReader(const Parsed& parsed, NodeId node, std::string_view attribute, std::string_view value)
      : parsed_(parsed), node_(node), attribute_(attribute), value_(value) {}

  void read_into(Node& node) const {
    if (attribute_ == "cost_us") node.cost_us = cost();
    if (attribute_ == "kind") node.kind = kind();
    if (attribute_ == "device") node.device = device();
    if (attribute_ == "enabled") node.enabled = flag();
    if (attribute_ == "complete") node.complete = flag();
    if (attribute_ == "reads") node.reads = buffers();
    if (attribute_ == "writes") node.writes = buffers();
    if (attribute_ == "local_id") node.id = single_backslashes(value_);
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { parsed_.fail(node_, attribute_, cause); }
  [[noreturn]] void expected(std::string_view what) const {
    fail(fmt::format("expected {}, found {}", what, in_quotes(value_)));
  }

  bool parse_number(auto& number) const {
    const std::string_view text = trimmed(value_);
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end();
  }

  double cost() const {
    double cost_us = 0;
    if (!parse_number(cost_us)) expected("a number");
    if (const auto refusal = refuse_microseconds(cost_us)) fail(*refusal);
    return std::abs(cost_us);
  }

  uint32_t device() const {
    uint32_t device = 0;
    if (!parse_number(device) || device > kMaxDevice) expected(fmt::format("a whole number from 0 to {}", kMaxDevice));
    return device;
  }

  NodeKind kind() const {
    const std::optional<NodeKind> kind = parse_node_kind(trimmed(value_));
    if (!kind) fail(unknown_kind_message(value_));
    return *kind;
  }

  bool flag() const {
    const std::string word = lower_case(trimmed(value_));
    if (word == "true" || word == "yes" || word == "1") return true;
    if (word == "false" || word == "no" || word == "0") return false;
    expected("true or false");
  }

  // "x, y", "x y", or a JSON array for names that hold those separators.
  std::vector<std::string> buffers() const {
    const std::string list = single_backslashes(trimmed(value_));
    std::vector<std::string> names;
    if (list.starts_with('[')) {
      try {
        const JsonDocument json(Source("", list));
        for (const JsonValue name : json.root().items()) names.emplace_back(name.string());
      } catch (const InputError&) {
        expected("names with commas between them, or a JSON array of names");
      }
      return names;
    }
    constexpr const char* kSeparators = ",; \t\n";
    for (size_t start = list.find_first_not_of(kSeparators); start != std::string::npos;) {
      const size_t end = list.find_first_of(kSeparators, start);
      names.push_back(list.substr(start, end - start));
      start = list.find_first_not_of(kSeparators, end);
    }
    return names;
  }

  const Parsed& parsed_;
  NodeId node_;
  std::string_view attribute_;
  std::string_view value_;
};

class Assembler {
 public:
  Assembler(const Parsed& parsed, Outline& outline)
      : parsed_(parsed), outline_(outline), parts_(parsed.subgraphs.size() + 1), places_(parsed.size()) {}

  Graph run() {
    const size_t outermost = parsed_.subgraphs.size();
    const std::vector<size_t> part_of = innermost_parts();
    for (const NodeId node : outline_.order) {
      places_[node] = parts_[part_of[node]].nodes.size();
      parts_[part_of[node]].nodes.push_back(node);
    }
    for (const Edge edge : parsed_.edges) {
      if (part_of[edge.from] != part_of[edge.to]) {
        parsed_.fail(edge, parsed_.name_of(edge) + " crosses the border of a child graph: use the child node");
      }
      parts_[part_of[edge.from]].edges.push_back({places_[edge.from], places_[edge.to]});
    }
    build(parts_[outermost], /*nesting=*/0);
    for (const auto& [node, subgraph] : outline_.contents) {
      if (!parts_[subgraph].graph) parsed_.fail(node, "it is inside the child graph that it holds");
    }
    return *parts_[outermost].graph;
  }

 private:
  struct Part {
    std::vector<NodeId> nodes;
    // Between places in `nodes`.
    std::vector<Edge> edges;
    std::optional<Graph> graph;
    uint32_t height = 0;
    // Whether it has a node that must stay on device 0, whatever the device of its holder.
    bool pins_device_0 = false;
  };

  // For each node.
  std::vector<size_t> innermost_parts() const {
    const size_t outermost = parsed_.subgraphs.size();
    const std::vector<bool> held = held_subgraphs(parsed_, outline_);
    std::vector<size_t> part_of(parsed_.size(), outermost);
    // By depth, the part that the latest subgraph is or lies in.
    std::vector<size_t> around = {outermost};
    for (size_t index = 0; index < outermost; ++index) {
      const Subgraph& subgraph = parsed_.subgraphs[index];
      around.resize(subgraph.depth);
      const size_t outer = around.back();
      around.push_back(held[index] ? index : outer);
      if (!held[index]) continue;
      for (const NodeId node : subgraph.nodes) {
        if (std::exchange(part_of[node], index) != outer) parsed_.fail(node, "it is in two child graphs");
      }
    }
    return part_of;
  }

  // In a Graph, an inner node of device 0 takes its holder's device. So where the text asks for device 0 itself, the
  // holder moves to 0 and hands its own device to the other nodes. Recurses on nesting, which build() has bounded.
  void hand_device_down(Node& holder, const Part& inner) const {
    if (holder.device == 0 || !inner.pins_device_0) return;
    GraphBuilder builder;
    for (const NodeId number : inner.nodes) {
      Node node = outline_.nodes[number];
      if (!outline_.has_device[number]) {
        node.device = holder.device;
        if (node.kind == NodeKind::kChild) hand_device_down(node, parts_[outline_.contents.at(number)]);
      }
      builder.add_node(node);
    }
    for (const Edge edge : inner.edges) builder.add_edge(edge.from, edge.to);
    holder.graph = std::move(builder).build();
    holder.device = 0;
  }

  // Recurses on nesting, which it bounds.
  void build(Part& part, uint32_t nesting) {
    GraphBuilder builder;
    builder.reserve(part.nodes.size(), part.edges.size());
    NameIndex ids(part.nodes.size());
    for (const NodeId number : part.nodes) {
      Node& node = outline_.nodes[number];
      if (valid_utf8(node.id) != node.id) parsed_.fail(number, "not UTF-8 text: save the file as UTF-8");
      if (const auto refusal = claim_id(ids, node.id, builder.size())) parsed_.fail(number, *refusal);
      if (node.kind == NodeKind::kChild) {
        const Part& inner = child_of(number, nesting + 1);
        node.graph = *inner.graph;
        part.height = std::max(part.height, inner.height + 1);
        hand_device_down(node, inner);
        part.pins_device_0 |= inner.pins_device_0;
      }
      part.pins_device_0 |= outline_.has_device[number] && node.device == 0;
      if (const auto refusal = add_or_refuse(builder, node)) parsed_.fail(number, *refusal);
    }
    for (const Edge edge : part.edges) builder.add_edge(edge.from, edge.to);
    try {
      part.graph = std::move(builder).build();
    } catch (const CycleError& cycle) {
      const Edge closing = part.edges[closing_edge(cycle, part.edges)];
      parsed_.fail(Edge{part.nodes[closing.from], part.nodes[closing.to]},
                   printable(cycle.what()) + labels_of(cycle, part));
    }
  }

  const Part& child_of(NodeId holder, uint32_t nesting) {
    Part& inner = parts_[outline_.contents.at(holder)];
    if (nesting + inner.height > GraphBuilder::kMaxNesting) parsed_.fail(holder, too_deep_message());
    if (inner.graph) {
      copies_ += inner.graph->flat().size() + inner.graph->flat().edges().size();
      if (copies_ > kMaxDotNodes) {
        parsed_.fail(holder,
                     fmt::format("over the limit of {} nodes and edges in repeated child graphs", kMaxDotNodes));
      }
    } else {
      build(inner, nesting);
    }
    return inner;
  }

  // Dumps name their nodes by address, and only the labels mean anything to their reader.
  std::string labels_of(const CycleError& cycle, const Part& part) const {
    constexpr size_t kMaxShown = 12;
    std::string labels;
    for (const NodeId place : cycle.nodes().first(std::min(cycle.nodes().size(), kMaxShown))) {
      const std::string& label = outline_.nodes[part.nodes[place]].label;
      if (label.empty()) return "";
      labels += (labels.empty() ? " (labelled " : ", ") + in_quotes(label);
    }
    return labels + (cycle.nodes().size() > kMaxShown ? ", ...)" : ")");
  }

  const Parsed& parsed_;
  Outline& outline_;
  // One for each subgraph, then the outermost graph.
  std::vector<Part> parts_;
  std::vector<NodeId> places_;
  size_t copies_ = 0;
};

}  // namespace

Outline::Outline(const Parsed& parsed) : nodes(parsed.size()), has_device(parsed.size()), order(parsed.size()) {
  std::ranges::iota(order, 0);
  const Column& labels = parsed.column("label");
  for (const NodeId node : order) {
    nodes[node].id = single_backslashes(parsed.node_names[node]);
    nodes[node].label = shown_label(labels[node], nodes[node].id);
  }
}

void read_attributes(const Parsed& parsed, Outline& outline) {
  for (const auto& [attribute, values] : parsed.attributes) {
    const std::optional<std::string_view> meant = meant_word(attribute, kAttributes);
    if (!meant || values.unused()) continue;
    // Other tools' files have a "cost" in units of their own, and a wrong cost hides no fault.
    if (meant != attribute && meant == "cost_us") {
      outline.warnings.push_back(
          fmt::format("ignored the attribute {}: costs are read from cost_us", in_quotes(attribute)));
      continue;
    }
    for (NodeId node = 0; node < parsed.size(); ++node) {
      if (values[node].empty()) continue;
      if (meant != attribute) parsed.fail(node, attribute, fmt::format("unknown attribute: did you mean {}?", *meant));
      AttributeReader(parsed, node, attribute, values[node]).read_into(outline.nodes[node]);
      if (attribute == "device") outline.has_device[node] = true;
    }
  }
}

void link_children(const Parsed& parsed, Outline& outline, const std::function<std::string(NodeId)>& name_of) {
  NameIndex subgraphs;
  for (uint32_t index = 0; index < parsed.subgraphs.size(); ++index) subgraphs.add(parsed.subgraphs[index].name, index);
  for (NodeId node = 0; node < parsed.size(); ++node) {
    if (outline.nodes[node].kind != NodeKind::kChild || outline.contents.contains(node)) continue;
    const std::string name = name_of(node);
    const uint32_t subgraph = subgraphs.find(name);
    if (subgraph == NameIndex::kAbsent) parsed.fail(node, "its child graph needs a subgraph named " + in_quotes(name));
    outline.contents[node] = subgraph;
  }
}

void order_by_declaration(const Parsed& parsed, Outline& outline) {
  NameIndex ranks(parsed.size());
  uint32_t rank = 0;
  for (const std::string_view name : declared_names(parsed.source)) ranks.add(name, rank++);
  std::ranges::stable_sort(outline.order, {}, [&](NodeId node) { return ranks.find(parsed.node_names[node]); });
}

std::vector<NodeId> namesakes_of_clusters(const Parsed& parsed) {
  if (parsed.subgraphs.empty()) return {};
  constexpr std::string_view kPrefix = "cluster_";
  NameIndex nodes(parsed.size());
  for (NodeId node = 0; node < parsed.size(); ++node) nodes.add(parsed.node_names[node], node);
  std::vector<NodeId> namesakes;
  for (const Subgraph& subgraph : parsed.subgraphs) {
    const std::string_view name = subgraph.name;
    namesakes.push_back(name.starts_with(kPrefix) ? nodes.find(name.substr(kPrefix.size())) : kNoNode);
  }
  return namesakes;
}

std::vector<bool> held_subgraphs(const Parsed& parsed, const Outline& outline) {
  std::vector<bool> held(parsed.subgraphs.size());
  for (const auto& [node, subgraph] : outline.contents) held[subgraph] = true;
  return held;
}

Graph assemble(const Parsed& parsed, Outline& outline) { return Assembler(parsed, outline).run(); }

}  // namespace fenceline::dot

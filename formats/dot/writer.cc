#include "formats/json/writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "formats/dot/dot.h"
#include "formats/drawing/op_index.h"
#include "formats/drawing/palette.h"

namespace fenceline {
namespace {

// Graphviz reads \n and &amp; in a label, and leaves them alone in a name.
std::string dot_string(std::string_view text, bool is_label = false) {
  std::string dot = "\"";
  for (const char c : valid_utf8(text)) {
    if (c == '"' || c == '\\') {
      dot += {'\\', c};
    } else if (is_label && (c == '\n' || c == '&')) {
      dot += c == '&' ? "&amp;" : "\\n";
    } else {
      dot += c == '\0' ? "\uFFFD" : std::string_view(&c, 1);
    }
  }
  return dot + '"';
}

std::string buffer_list(const std::vector<std::string>& names) {
  const auto is_plain = [](const std::string& name) {
    return !name.empty() &&
           std::ranges::none_of(name, [](unsigned char c) { return c <= ' ' || c == ',' || c == ';' || c == '['; });
  };
  std::string list;
  if (std::ranges::all_of(names, is_plain)) {
    for (const std::string& name : names) list += (list.empty() ? "" : ",") + name;
  } else {
    list = trimmed(std::move(JsonWriter().list(names)).finish());
  }
  return dot_string(list);
}

std::string_view shape_of(NodeKind kind) {
  constexpr std::array<std::string_view, kNodeKindCount> kShapes = {
      "box", "trapezium", "invtrapezium", "ellipse", "diamond", "folder", "cds", "cds", "house", "invhouse"};
  return kShapes[static_cast<size_t>(kind)];
}

class DotWriter {
 public:
  explicit DotWriter(const Schedule& schedule) : schedule_(schedule), flat_(schedule.graph.flat()), index_(schedule) {}

  std::string write(std::span<const std::string> doubts) && {
    text_ = "digraph fenceline {\n  node [shape=box];\n";
    if (!doubts.empty()) text_ += "  inconclusive=" + dot_string(fmt::to_string(fmt::join(doubts, "; "))) + ";\n";
    write_graph(schedule_.graph, /*base=*/0, "  ");
    write_markers();
    return std::move(text_) + "}\n";
  }

 private:
  // Flat names, because names in DOT are global.
  std::string name(NodeId flat_node) const { return dot_string(flat_.name(flat_node)); }

  void write_node(const Node& node, NodeId flat_node, std::string_view indent) {
    const auto out = std::back_inserter(text_);
    fmt::format_to(out, "{}{} [cost_us=\"{}\"", indent, name(flat_node), node.cost_us);
    if (node.id != flat_.name(flat_node)) text_ += ", local_id=" + dot_string(node.id);
    if (!node.label.empty()) text_ += ", label=" + dot_string(node.label, /*is_label=*/true);
    if (node.kind != NodeKind::kKernel)
      fmt::format_to(out, ", kind={}, shape={}", to_string(node.kind), shape_of(node.kind));
    if (node.device != 0) fmt::format_to(out, ", device={}", node.device);
    if (!node.enabled) text_ += ", enabled=false, fontcolor=gray50";
    if (node.complete) text_ += ", complete=true";
    if (!node.reads.empty()) text_ += ", reads=" + buffer_list(node.reads);
    if (!node.writes.empty()) text_ += ", writes=" + buffer_list(node.writes);
    if (const OpId run = index_.run_of(flat_node); run != kNoOp) {
      const StreamId stream = schedule_.ops[run].stream;
      fmt::format_to(out, R"(, xlabel="s{0}", stream={0}, style=filled, fillcolor="{1}")", stream,
                     stream_colour(index_.lane(stream)));
    }
    text_ += "];\n";
  }

  // Recurses on nesting, which the builder bounds.
  void write_graph(const Graph& graph, NodeId base, const std::string& indent) {
    for (NodeId node = 0; node < graph.size(); ++node) write_node(graph.node(node), base + node, indent);
    for (const auto [from, to] : graph.edges()) text_ += indent + name(base + from) + " -> " + name(base + to) + ";\n";
    for (NodeId node = 0; node < graph.size(); ++node) {
      if (graph.kind(node) != NodeKind::kChild) continue;
      const std::string holder(flat_.name(base + node));
      text_ += fmt::format("{0}subgraph {1} {{\n{0}  label={2};\n{0}  style=dashed;\n", indent,
                           dot_string("cluster_" + holder), dot_string("inside " + holder, /*is_label=*/true));
      write_graph(graph.child(node), base + graph.inner_base(node), indent + "  ");
      text_ += indent + "}\n";
    }
  }

  void write_markers() {
    // A child's end marker is not in the picture.
    const auto name_of_run = [&](OpId run) { return name(schedule_.graph.written_as(schedule_.ops[run].target)); };
    for (OpId wait = 0; wait < schedule_.ops.size(); ++wait) {
      const OpId producer = index_.producer(wait);
      if (producer == kNoOp || index_.run_before(producer) == kNoOp || index_.run_after(wait) == kNoOp) continue;
      text_ += fmt::format("  {} -> {} [marker=true, style=dashed, color=\"#1f62b8\", constraint=false, tooltip={}];\n",
                           name_of_run(index_.run_before(producer)), name_of_run(index_.run_after(wait)),
                           dot_string(op_text(schedule_, schedule_.ops[wait]), /*is_label=*/true));
    }
  }

  const Schedule& schedule_;
  const Graph& flat_;
  OpIndex index_;
  std::string text_;
};

}  // namespace

std::string to_dot(const Schedule& schedule, std::span<const std::string> doubts) {
  return DotWriter(schedule).write(doubts);
}
std::string to_dot(const Graph& graph) { return to_dot(Schedule{.graph = graph}); }

}  // namespace fenceline

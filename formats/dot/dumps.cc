#include "formats/dot/dumps.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>
#include <utility>

#include "base/text.h"
#include "formats/dot/taskflow.h"
#include "formats/limits.h"

namespace fenceline::dot {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// What follows the first `opening` in `text`, up to the next `closing` or the end. Empty if there is no `opening`.
std::string_view between(std::string_view text, std::string_view opening, std::string_view closing) {
  const size_t at = text.find(opening);
  if (at == kNowhere) return {};
  text.remove_prefix(at + opening.size());
  return trimmed(text.substr(0, text.find(closing)));
}

std::optional<uint64_t> whole_number(std::string_view digits) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc() && end == digits.end() ? std::optional(number) : std::nullopt;
}

struct TypeName {
  std::string_view prefix;
  NodeKind kind;
};

// Work of a type that the model does not have still takes its place in the order, as a kernel. But it may wait for
// something or hold more work, and schedulers treat it otherwise, so that is a doubt until the user gives it a kind.
class KindTable {
 public:
  KindTable(std::span<const TypeName> types, const Parsed& parsed) : types_(types), given_(parsed.column("kind")) {}

  NodeKind kind_of(NodeId node, std::string_view type) {
    const auto found =
        std::ranges::find_if(types_, [&](const TypeName& each) { return type.starts_with(each.prefix); });
    if (found != types_.end()) return found->kind;
    if (given_[node].empty() && unknown_.size() < 8) unknown_.emplace(type);
    return NodeKind::kKernel;
  }

  void add_doubts(Outline& outline) const {
    for (const std::string& type : unknown_) {
      outline.doubts.push_back(fmt::format(
          "the model has no node of type {}, so each is read as one kernel: give them a kind", in_quotes(type)));
    }
  }

 private:
  std::span<const TypeName> types_;
  const Column& given_;
  std::set<std::string> unknown_;
};

// hipGraphDebugDotPrint, DEBUG_HIP_GRAPH_DOT_PRINT and cudaGraphDebugDotPrint name a node "graph_2_node_5". Its label
// is lines ("5", the type or the kernel's name, details) or, if verbose, a record ("{KERNEL | {ID | 5 | name<<<...").

constexpr std::array<TypeName, 10> kGraphApiTypes = {{{"KERNEL", NodeKind::kKernel},
                                                      {"MEMCPY", NodeKind::kMemcpy},
                                                      {"MEMSET", NodeKind::kMemset},
                                                      {"HOST", NodeKind::kHost},
                                                      {"EMPTY", NodeKind::kEmpty},
                                                      {"graph_", NodeKind::kChild},
                                                      {"EVENT_RECORD", NodeKind::kEventRecord},
                                                      {"EVENT_WAIT", NodeKind::kEventWait},
                                                      {"MEM_ALLOC", NodeKind::kAlloc},
                                                      {"MEM_FREE", NodeKind::kFree}}};

std::optional<uint64_t> graph_api_number(std::string_view name) {
  if (!name.starts_with("graph_") || !whole_number(between(name, "graph_", "_node_"))) return std::nullopt;
  return whole_number(between(name, "_node_", "\n"));
}

bool is_graph_cluster(const Subgraph& subgraph) { return subgraph.depth == 1 && subgraph.label.starts_with("graph_"); }

// A dump stays one when a user renames it or adds a node.
bool is_graph_api_dump(const Parsed& parsed) {
  return (parsed.name == "dot" || std::ranges::any_of(parsed.subgraphs, is_graph_cluster)) &&
         std::ranges::any_of(parsed.node_names, [](const auto& name) { return graph_api_number(name).has_value(); });
}

// Each graph is a top-level cluster, and all but one must belong to a node. The body of a conditional node runs once,
// never or many times, which no order of nodes can say.
void refuse_unheld_graphs(const Parsed& parsed, const Outline& outline) {
  const std::vector<bool> held = held_subgraphs(parsed, outline);
  bool has_outermost = false;
  for (size_t index = 0; index < held.size(); ++index) {
    const Subgraph& graph = parsed.subgraphs[index];
    if (!is_graph_cluster(graph) || held[index] || !std::exchange(has_outermost, true) || graph.nodes.empty()) continue;
    parsed.fail(graph.nodes.front(),
                fmt::format("no child node holds its graph {}, so its place in the order is unknown; if it is the body "
                            "of a conditional node, dump and check it on its own",
                            in_quotes(graph.label)));
  }
}

// A plain edge has at most a number at its head. From CUDA 12.3 on, an edge can also have a type and ports, which let a
// kernel start before the one that it depends on has finished.
void doubt_edge_data(const Parsed& parsed, Outline& outline) {
  for (const auto& [attribute, uses] : parsed.edge_attributes) {
    if (!attribute.ends_with("label") && !attribute.ends_with("port")) continue;
    for (const auto& [value, edge] : uses) {
      if (attribute == "headlabel" && whole_number(value)) continue;
      outline.doubts.push_back(
          fmt::format("{} is marked {}, but is read as a full dependency", parsed.name_of(edge), in_quotes(value)));
      return;
    }
  }
}

std::string record_summary(std::string_view record, std::string_view type) {
  if (type == "KERNEL") {
    const std::string_view rest = between(between(record, "{ID |", "\n"), "|", "<<<");
    return std::string(rest.ends_with('}') ? rest.substr(0, rest.size() - 1) : rest);
  }
  const std::string_view direction = between(between(record, "{kind |", "}"), "", " ");
  return direction.empty() ? std::string(type) : fmt::format("{} ({})", type, direction);
}

void read_graph_api_dump(const Parsed& parsed, Outline& outline) {
  outline.format = "HIP or CUDA graph dump";
  KindTable kinds(kGraphApiTypes, parsed);
  for (NodeId number = 0; number < parsed.size(); ++number) {
    if (!graph_api_number(parsed.node_names[number])) continue;
    Node& node = outline.nodes[number];
    const std::string text = std::move(node.label);
    if (const auto device = whole_number(between(text, "DeviceId:", "\n"))) {
      if (*device > kMaxDevice) parsed.fail(number, fmt::format("its DeviceId is over the limit of {}", kMaxDevice));
      node.device = *device;
      outline.has_device[number] = true;
    }
    if (text.starts_with('{')) {
      const std::string_view type = between(text, "{", "|");
      node.kind = kinds.kind_of(number, type);
      node.label = record_summary(text, type);
      continue;
    }
    const std::string_view lines = std::string_view(text).substr(std::min(text.find('\n'), text.size()));
    node.label = between(lines, "\n", "\n");
    // Only its style tells a kernel named HOST from a host node.
    if (parsed.column("style")[number] == "bold" || parsed.column("shape")[number] == "octagon") continue;
    node.kind = kinds.kind_of(number, node.label);
    if (const std::string_view details = between(lines, "\n(", ")");
        !details.empty() && node.kind != NodeKind::kChild) {
      node.label += fmt::format(" ({})", details);
    }
  }
  kinds.add_doubts(outline);
  doubt_edge_data(parsed, outline);
  link_children(parsed, outline, [&](NodeId node) {
    return fmt::format("cluster_{}", between(outline.nodes[node].label, "graph_", " "));
  });
  refuse_unheld_graphs(parsed, outline);
  // A dump of segments lists the nodes segment by segment, but they are numbered as they were made.
  std::ranges::stable_sort(outline.order, {},
                           [&](NodeId node) { return graph_api_number(parsed.node_names[node]).value_or(UINT64_MAX); });
}

// SYCL's print_graph labels a node "ID = 0x1a0\nTYPE = CGExecKernel \nNAME = _ZTS1A\n".

constexpr std::array<TypeName, 13> kSyclTypes = {{{"CGExecKernel", NodeKind::kKernel},
                                                  {"CGNativeCommand", NodeKind::kKernel},
                                                  {"CGCopy", NodeKind::kMemcpy},
                                                  {"CGCUpdateHost", NodeKind::kMemcpy},
                                                  {"CGPrefetchUSM", NodeKind::kMemcpy},
                                                  {"CGReadWriteHostPipe", NodeKind::kMemcpy},
                                                  {"CGFill", NodeKind::kMemset},
                                                  {"CGMemset", NodeKind::kMemset},
                                                  {"CGHostTask", NodeKind::kHost},
                                                  {"None", NodeKind::kEmpty},
                                                  {"CGBarrier", NodeKind::kEmpty},
                                                  {"CGAsyncAlloc", NodeKind::kAlloc},
                                                  {"CGAsyncFree", NodeKind::kFree}}};

bool is_sycl_node(const Node& node) { return node.label.starts_with("ID = ") && node.label.contains("\nTYPE = "); }

void read_sycl_dump(const Parsed& parsed, Outline& outline) {
  outline.format = "SYCL graph dump";
  KindTable kinds(kSyclTypes, parsed);
  for (NodeId number = 0; number < parsed.size(); ++number) {
    Node& node = outline.nodes[number];
    if (!is_sycl_node(node)) continue;
    const std::string text = std::move(node.label);
    const std::string_view type = between(text, "\nTYPE = ", "\n");
    const std::string_view name = between(text, "\nNAME = ", "\n");
    node.kind = kinds.kind_of(number, type);
    node.label = name.empty() ? type : name;
  }
  kinds.add_doubts(outline);
  order_by_declaration(parsed, outline);
}

}  // namespace

Source mended(const Source& source) {
  std::string text;
  text.reserve(source.text().size());
  for (char previous = 0; const char c : source.text()) {
    if (std::exchange(previous, c) != '\r' || c != '\n') text += c == '\r' ? '\n' : c;
  }
  if (!trimmed(text).starts_with("digraph dot {")) return {source.name(), std::move(text)};

  // Under its two kernel flags, HIP prints a newline in place of a closing quote.
  constexpr std::string_view kUnclosed = "[style=\"bold\nshape=\"";
  for (size_t at = text.find(kUnclosed); at != kNowhere; at = text.find(kUnclosed, at + 1)) {
    text[at + kUnclosed.find('\n')] = '"';
  }
  // Verbose SYCL dumps hold a fill's pattern as raw bytes.
  constexpr std::string_view kFill = "\\nTYPE = CGFillUSM \\n";
  for (size_t at = text.find(kFill); at != kNowhere; at = text.find(kFill, at)) {
    at += kFill.size();
    for (const size_t end = std::min(text.find("\"];\n", at), text.size()); at < end; ++at) {
      if (text[at] != '\n') text[at] = ' ';
    }
  }
  return {source.name(), std::move(text)};
}

void read_dump(Parsed& parsed, Outline& outline) {
  // Our own files keep a dump's names and labels, and say the rest in attributes.
  if (parsed.name == "fenceline") return;
  if (is_graph_api_dump(parsed)) return read_graph_api_dump(parsed, outline);
  if (std::ranges::any_of(outline.nodes, is_sycl_node)) return read_sycl_dump(parsed, outline);
  if (is_taskflow_dump(parsed)) return read_taskflow_dump(parsed, outline);
}

}  // namespace fenceline::dot

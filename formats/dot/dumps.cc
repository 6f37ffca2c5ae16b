#include "formats/dot/dumps.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>
#include <utility>

#include "formats/dot/tokens.h"
#include "formats/limits.h"
#include "formats/node_rules.h"
#include "formats/text.h"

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

// Work of a type that the model does not have still takes its place in the order, as a kernel.
class KindTable {
 public:
  explicit KindTable(std::span<const TypeName> types) : types_(types) {}

  NodeKind kind_of(std::string_view type) {
    const auto found =
        std::ranges::find_if(types_, [&](const TypeName& each) { return type.starts_with(each.prefix); });
    if (found != types_.end()) return found->kind;
    if (unknown_.size() < 8) unknown_.emplace(type);
    return NodeKind::kKernel;
  }

  void warn(Outline& outline) const {
    for (const std::string& type : unknown_) {
      outline.warnings.push_back(fmt::format("read each node of type {} as one kernel", in_quotes(type)));
    }
  }

 private:
  std::span<const TypeName> types_;
  std::set<std::string> unknown_;
};

// These writers name a node in an edge before they reach the node itself.
void order_by_declaration(const Parsed& parsed, Outline& outline) {
  NameIndex ranks(parsed.size());
  uint32_t rank = 0;
  for (const std::string_view name : declared_names(parsed.source)) ranks.add(name, rank++);
  std::ranges::stable_sort(outline.order, {}, [&](NodeId node) { return ranks.find(parsed.node_names[node]); });
}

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

bool is_graph_api_dump(const Parsed& parsed) {
  return parsed.name == "dot" && parsed.size() > 0 &&
         std::ranges::all_of(parsed.node_names, [](const auto& name) { return graph_api_number(name).has_value(); });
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
  KindTable kinds(kGraphApiTypes);
  for (NodeId number = 0; number < parsed.size(); ++number) {
    Node& node = outline.nodes[number];
    const std::string text = std::move(node.label);
    if (const auto device = whole_number(between(text, "DeviceId:", "\n")); device && *device <= kMaxDevice) {
      node.device = *device;
    }
    if (text.starts_with('{')) {
      const std::string_view type = between(text, "{", "|");
      node.kind = kinds.kind_of(type);
      node.label = record_summary(text, type);
      continue;
    }
    const std::string_view lines = std::string_view(text).substr(std::min(text.find('\n'), text.size()));
    node.label = between(lines, "\n", "\n");
    // Only its style tells a kernel named HOST from a host node.
    if (parsed.column("style")[number] == "bold" || parsed.column("shape")[number] == "octagon") continue;
    node.kind = kinds.kind_of(node.label);
    if (const std::string_view details = between(lines, "\n(", ")");
        !details.empty() && node.kind != NodeKind::kChild) {
      node.label += fmt::format(" ({})", details);
    }
  }
  kinds.warn(outline);
  link_children(parsed, outline, [&](NodeId node) {
    return fmt::format("cluster_{}", between(outline.nodes[node].label, "graph_", " "));
  });
  // A dump of segments lists the nodes segment by segment, but they are numbered as they were made.
  std::ranges::stable_sort(outline.order, {}, [&](NodeId node) { return *graph_api_number(parsed.node_names[node]); });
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

bool is_sycl_dump(const Outline& outline) {
  return !outline.nodes.empty() && std::ranges::all_of(outline.nodes, [](const Node& node) {
    return node.label.starts_with("ID = ") && node.label.contains("\nTYPE = ");
  });
}

void read_sycl_dump(const Parsed& parsed, Outline& outline) {
  outline.format = "SYCL graph dump";
  KindTable kinds(kSyclTypes);
  for (Node& node : outline.nodes) {
    const std::string text = std::move(node.label);
    const std::string_view type = between(text, "\nTYPE = ", "\n");
    const std::string_view name = between(text, "\nNAME = ", "\n");
    node.kind = kinds.kind_of(type);
    node.label = name.empty() ? type : name;
  }
  kinds.warn(outline);
  order_by_declaration(parsed, outline);
}

// Taskflow names a task by its address. A module task is labelled "name [m1]", and its contents are a top-level
// subgraph labelled "m1". A subflow's tasks have edges to the task that owns them, and so stay in the same graph.

bool is_taskflow_dump(const Parsed& parsed) {
  return parsed.name == "Taskflow" || parsed.name == "cudaFlow" || parsed.name == "cudaGraph";
}

void read_taskflow_dump(const Parsed& parsed, Outline& outline) {
  outline.format = "Taskflow dump";
  order_by_declaration(parsed, outline);
  NameIndex modules;
  bool has_subflows = false;
  for (uint32_t index = 0; index < parsed.subgraphs.size(); ++index) {
    const Subgraph& subgraph = parsed.subgraphs[index];
    if (subgraph.depth == 1) modules.add(subgraph.label, index);
    has_subflows |= subgraph.label.contains("Subflow: ") || subgraph.label.starts_with("cudaFlow: ");
  }
  bool has_conditions = false;
  for (NodeId node = 0; node < parsed.size(); ++node) {
    const std::string_view shape = parsed.column("shape")[node];
    const std::string_view label = parsed.column("label")[node];
    has_conditions |= shape == "diamond";
    const size_t bracket = label.rfind(" [");
    if (shape != "box3d" || !label.ends_with(']') || bracket == kNowhere) continue;
    const uint32_t module = modules.find(label.substr(bracket + 2, label.size() - bracket - 3));
    if (module == NameIndex::kAbsent) continue;
    outline.nodes[node].kind = NodeKind::kChild;
    outline.contents[node] = module;
  }
  if (has_subflows) {
    outline.warnings.emplace_back("the dump has no edges into a nested flow, so its first tasks are read as roots");
  }
  if (has_conditions) outline.warnings.emplace_back("read every branch of a condition task as taken");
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

void read_dump(const Parsed& parsed, Outline& outline) {
  if (is_graph_api_dump(parsed)) return read_graph_api_dump(parsed, outline);
  if (is_sycl_dump(outline)) return read_sycl_dump(parsed, outline);
  if (is_taskflow_dump(parsed)) return read_taskflow_dump(parsed, outline);
}

}  // namespace fenceline::dot

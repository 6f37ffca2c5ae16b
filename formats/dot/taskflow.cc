#include "formats/dot/taskflow.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "formats/node_rules.h"

namespace fenceline::dot {
namespace {

void hold(NodeId task, size_t cluster, Outline& outline) {
  outline.nodes[task].kind = NodeKind::kChild;
  outline.contents[task] = cluster;
}

// Up to 3.11 each last task has an edge to the owner. In 4.1 the first task has one, whose `ltail` is the whole
// cluster.
void link_subflows(Parsed& parsed, Outline& outline) {
  const std::vector<NodeId> owners = namesakes_of_clusters(parsed);
  std::vector<NodeId> owner_of(parsed.size(), kNoNode);
  std::set<NodeId> unjoined;
  for (size_t cluster = 0; cluster < owners.size(); ++cluster) {
    if (owners[cluster] == kNoNode) continue;
    hold(owners[cluster], cluster, outline);
    unjoined.insert(owners[cluster]);
    // A join that is written inside the cluster draws the owner into it.
    std::erase(parsed.subgraphs[cluster].nodes, owners[cluster]);
    for (const NodeId task : parsed.subgraphs[cluster].nodes) owner_of[task] = owners[cluster];
  }
  const auto is_join = [&](Edge edge) { return owner_of[edge.from] == edge.to; };
  for (const Edge edge : parsed.edges) {
    if (is_join(edge)) unjoined.erase(edge.to);
  }
  std::erase_if(parsed.edges, is_join);
  std::erase_if(parsed.edge_attributes["ltail"], [&](const auto& use) { return is_join(use.second); });
  if (unjoined.empty()) return;
  outline.doubts.push_back(
      fmt::format("the subflow of {} has no edge back to it, so it may be detached: read as joined",
                  in_quotes(outline.nodes[*unjoined.begin()].label)));
}

// By label. The taskflow that was dumped comes first, and is no module.
std::multimap<std::string_view, size_t> module_clusters(const Parsed& parsed, const Outline& outline) {
  const std::vector<bool> held = held_subgraphs(parsed, outline);
  std::multimap<std::string_view, size_t> clusters;
  for (size_t index = 0; index < parsed.subgraphs.size(); ++index) {
    const Subgraph& subgraph = parsed.subgraphs[index];
    const bool is_outermost = index == 0 && (subgraph.label.starts_with("Taskflow") || parsed.name == "cudaGraph");
    if (subgraph.depth == 1 && subgraph.name.starts_with("cluster") && !held[index] && !is_outermost) {
      clusters.emplace(subgraph.label, index);
    }
  }
  return clusters;
}

// A task labelled "name [m1]" uses the cluster "m1". From 3.11 on a named task has no such suffix, and a cluster has
// the name of the first task that uses it. Names need not differ, so that can leave it open which task uses which.
void link_modules(const Parsed& parsed, Outline& outline) {
  constexpr std::string_view kAdvice = "dump the taskflow with its module tasks unnamed";
  const std::multimap<std::string_view, size_t> clusters = module_clusters(parsed, outline);
  std::set<size_t> linked_by_name;
  std::string_view shared_name;
  for (NodeId task = 0; task < parsed.size(); ++task) {
    // A cudaFlow's kernels are filled boxes.
    if (parsed.column("shape")[task] != "box3d" || parsed.column("style")[task] == "filled") continue;
    const std::string_view label = parsed.column("label")[task];
    const size_t bracket = label.ends_with(']') ? label.rfind(" [") : std::string_view::npos;
    const bool by_name = bracket == std::string_view::npos || clusters.contains(label);
    const std::string_view key = by_name ? label : label.substr(bracket + 2, label.size() - bracket - 3);
    const bool has_choice = clusters.size() != 1;
    if (has_choice && clusters.count(key) != 1) {
      parsed.fail(task,
                  fmt::format("the dump does not say which module the task {} runs: {}", in_quotes(label), kAdvice));
    }
    const size_t cluster = (has_choice ? clusters.find(key) : clusters.begin())->second;
    if (has_choice && by_name && !linked_by_name.insert(cluster).second) shared_name = label;
    hold(task, cluster, outline);
  }
  if (!shared_name.empty()) {
    outline.doubts.push_back(fmt::format("several module tasks are named {}, and need not run the same module: {}",
                                         in_quotes(shared_name), kAdvice));
  }
  const std::vector<bool> held = held_subgraphs(parsed, outline);
  for (const auto& [label, cluster] : clusters) {
    if (held[cluster] || parsed.subgraphs[cluster].nodes.empty()) continue;
    parsed.fail(parsed.subgraphs[cluster].nodes.front(),
                fmt::format("no task runs its cluster {}, so its place in the order is unknown", in_quotes(label)));
  }
}

// A native CUDA graph's nodes are labelled with their types, and nothing ties a child node to its cluster.
void read_cuda_graph_types(const Parsed& parsed, Outline& outline) {
  for (NodeId node = 0; node < parsed.size(); ++node) {
    if (parsed.column("shape")[node] == "folder") {
      parsed.fail(node, "the dump does not say which cluster this child node holds: use cudaGraphDebugDotPrint");
    }
    outline.nodes[node].kind = parse_node_kind(outline.nodes[node].label).value_or(NodeKind::kKernel);
  }
}

// A cudaFlow's dump marks its kernels, and does not tell a copy from a fill or a host function.
void doubt_unmarked_gpu_work(const Parsed& parsed, Outline& outline) {
  std::vector<bool> on_gpu(parsed.size(), parsed.name != "Taskflow");
  for (const Subgraph& subgraph : parsed.subgraphs) {
    if (!subgraph.label.starts_with("cudaFlow: ") && !subgraph.label.starts_with("syclFlow: ")) continue;
    for (const NodeId task : subgraph.nodes) on_gpu[task] = true;
  }
  for (NodeId task = 0; task < parsed.size(); ++task) {
    if (!on_gpu[task] || outline.contents.contains(task) || parsed.column("shape")[task] == "box3d") continue;
    if (!parsed.column("kind")[task].empty()) continue;
    if (parsed.name == "cudaGraph" && parse_node_kind(outline.nodes[task].label)) continue;
    outline.doubts.push_back(fmt::format(
        "the dump does not say what kind of GPU work {} is, so it is read as a kernel: give each such node a kind",
        in_quotes(outline.nodes[task].label)));
    return;
  }
}

void doubt_conditions(const Parsed& parsed, Outline& outline) {
  for (NodeId task = 0; task < parsed.size(); ++task) {
    if (parsed.column("shape")[task] != "diamond") continue;
    outline.doubts.push_back(
        fmt::format("the condition task {} picks its successors as it runs, but every branch is read as taken",
                    in_quotes(outline.nodes[task].label)));
    return;
  }
}

}  // namespace

bool is_taskflow_dump(const Parsed& parsed) {
  return parsed.name == "Taskflow" || parsed.name == "cudaFlow" || parsed.name == "cudaGraph" ||
         parsed.name == "syclFlow";
}

void read_taskflow_dump(Parsed& parsed, Outline& outline) {
  outline.format = "Taskflow dump";
  order_by_declaration(parsed, outline);
  if (parsed.name == "cudaGraph") read_cuda_graph_types(parsed, outline);
  link_subflows(parsed, outline);
  link_modules(parsed, outline);
  doubt_unmarked_gpu_work(parsed, outline);
  doubt_conditions(parsed, outline);
}

}  // namespace fenceline::dot

#include "formats/json/child_runs.h"

#include <algorithm>

namespace fenceline {
namespace {

constexpr const char* kStartSuffix = "/@start";

}  // namespace

ChildRuns::ChildRuns(const Graph& graph) : graph_(graph) {
  if (!graph.has_children()) return;
  const Graph& flat = graph.flat();
  ranges_.resize(flat.size());
  for (const NodeId node : flat.topological_order()) {
    if (!flat.silent(node)) working_.push_back(node);
    ranges_[node] = {working_.size(), working_.size()};
    // A child's end marker follows its contents.
    ranges_[graph.written_as(node)].second = working_.size();
  }
}

std::span<const NodeId> ChildRuns::contents(NodeId node) const {
  if (ranges_.empty()) return {};
  return {working_.data() + ranges_[node].first, working_.data() + ranges_[node].second};
}

NodeId ChildRuns::child_run_by(std::span<const Op> runs) const {
  if (std::ranges::any_of(runs, &Op::any_order)) return kNoNode;
  NodeId holder = graph_.parent(runs.front().target);
  while (holder != kNoNode && !std::ranges::equal(contents(holder), runs, {}, {}, &Op::target)) {
    holder = graph_.parent(holder);
  }
  return holder;
}

std::string ChildRuns::name_alone(NodeId node) const {
  return std::string(graph_.flat().name(node)) + (contents(node).empty() ? "" : kStartSuffix);
}

// Recurses on nesting, which the builder bounds.
void ChildRuns::add_paths(const Graph& graph, NodeId base, const std::string& prefix,
                          std::vector<Alias>& aliases) const {
  for (NodeId node = 0; node < graph.size(); ++node) {
    const std::string path = prefix + std::string(graph.name(node));
    if (!prefix.empty()) aliases.push_back({path, base + node, /*alone=*/false});
    if (graph.kind(node) != NodeKind::kChild) continue;
    aliases.push_back({name_alone(base + node), base + node, /*alone=*/true});
    aliases.push_back({path + kStartSuffix, base + node, /*alone=*/true});
    aliases.push_back({path + "/@end", base + graph.end_marker(node), /*alone=*/true});
    add_paths(graph.child(node), base + graph.inner_base(node), path + "/", aliases);
  }
}

std::vector<ChildRuns::Alias> ChildRuns::aliases() const {
  std::vector<Alias> aliases;
  if (graph_.has_children()) add_paths(graph_, /*base=*/0, /*prefix=*/"", aliases);
  return aliases;
}

}  // namespace fenceline

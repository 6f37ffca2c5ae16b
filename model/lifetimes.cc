#include "model/lifetimes.h"

#include <algorithm>
#include <ranges>

#include "model/owed.h"

namespace fenceline {
namespace {

bool hands_out_any_buffer(const Graph& flat, NodeId node) {
  return flat.kind(node) == NodeKind::kAlloc && !flat.silent(node) && flat.accesses(node).empty();
}

// Drops the uses after a free to which a path leads from that free through an unnamed alloc. One pass over the nodes
// between them answers for 64 uses, with a bit for each.
void drop_revived(const Graph& flat, std::vector<Finding>& uses_after_free) {
  constexpr size_t kBatch = 64;
  const std::span<const NodeId> order = flat.topological_order();
  std::vector<uint32_t> rank(flat.size());
  for (uint32_t at = 0; at < order.size(); ++at) rank[order[at]] = at;
  std::ranges::stable_sort(uses_after_free, {}, [&](const Finding& use) { return rank[use.before]; });

  struct Reach {
    uint64_t freed = 0;
    uint64_t revived = 0;
  };
  std::vector<Reach> reach(flat.size());
  std::vector<Finding> faults;
  for (const auto batch : uses_after_free | std::views::chunk(kBatch)) {
    const uint32_t first = rank[batch.front().before];
    uint32_t last = first;
    for (const auto [bit, use] : std::views::enumerate(batch)) {
      reach[use.before].freed |= uint64_t{1} << bit;
      last = std::max(last, rank[use.node]);
    }
    const std::span<const NodeId> between = order.subspan(first, last - first + 1);
    for (const NodeId node : between) {
      for (const NodeId predecessor : flat.predecessors(node)) {
        reach[node].freed |= reach[predecessor].freed;
        reach[node].revived |= reach[predecessor].revived;
      }
      if (hands_out_any_buffer(flat, node)) reach[node].revived |= reach[node].freed;
    }
    for (const auto [bit, use] : std::views::enumerate(batch)) {
      if (((reach[use.node].revived >> bit) & 1) == 0) faults.push_back(use);
    }
    for (const NodeId node : between) reach[node] = {};
  }
  uses_after_free = std::move(faults);
}

}  // namespace

std::vector<Finding> lifetime_faults(const Graph& flat) {
  if (flat.buffer_count() == 0) return {};
  std::vector<Finding> faults;
  std::vector<Finding> uses_after_free;
  const auto allocates = [&](const BufferUse& use) { return flat.kind(use.node) == NodeKind::kAlloc; };
  const std::vector<std::vector<BufferUse>> uses = buffer_uses(flat);
  for (BufferId buffer = 0; buffer < uses.size(); ++buffer) {
    const auto first_alloc = std::ranges::find_if(uses[buffer], allocates);
    NodeId awaited_alloc = first_alloc == uses[buffer].end() ? kNoNode : first_alloc->node;
    NodeId freed_by = kNoNode;
    for (const BufferUse& use : uses[buffer]) {
      if (allocates(use)) {
        awaited_alloc = freed_by = kNoNode;
      } else if (awaited_alloc != kNoNode) {
        faults.push_back({.kind = FindingKind::kLifetime, .after = awaited_alloc, .node = use.node, .buffer = buffer});
      } else if (freed_by != kNoNode) {
        uses_after_free.push_back(
            {.kind = FindingKind::kLifetime, .before = freed_by, .node = use.node, .buffer = buffer});
      }
      if (flat.kind(use.node) == NodeKind::kFree) freed_by = use.node;
    }
  }
  const auto revives = [&](NodeId node) { return hands_out_any_buffer(flat, node); };
  if (!uses_after_free.empty() && std::ranges::any_of(flat.topological_order(), revives)) {
    drop_revived(flat, uses_after_free);
  }
  faults.append_range(uses_after_free);
  return faults;
}

}  // namespace fenceline

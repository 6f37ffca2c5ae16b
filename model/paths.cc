#include "model/paths.h"

#include <algorithm>
#include <ranges>

#include "base/invariant.h"

namespace fenceline {

// One pass over the nodes between their ends answers for 64 pairs, with a bit for each.
std::vector<Edge> pairs_without_a_path(const Graph& flat, std::vector<Edge> pairs) {
  constexpr size_t kBatch = 64;
  if (pairs.empty()) return pairs;
  const std::span<const NodeId> order = flat.topological_order();
  std::vector<uint32_t> rank(flat.size());
  for (uint32_t at = 0; at < order.size(); ++at) rank[order[at]] = at;
  std::ranges::stable_sort(pairs, {}, [&](Edge pair) { return rank[pair.from]; });

  std::vector<uint64_t> reached(flat.size());
  std::vector<Edge> without;
  for (const auto batch : pairs | std::views::chunk(kBatch)) {
    const uint32_t first = rank[batch.front().from];
    uint32_t last = first;
    for (const auto [bit, pair] : std::views::enumerate(batch)) {
      reached[pair.from] |= uint64_t{1} << bit;
      invariant(rank[pair.from] < rank[pair.to], "a pair is in topological order");
      last = std::max(last, rank[pair.to]);
    }
    const std::span<const NodeId> between = order.subspan(first, last - first + 1);
    for (const NodeId node : between) {
      for (const NodeId predecessor : flat.predecessors(node)) reached[node] |= reached[predecessor];
    }
    for (const auto [bit, pair] : std::views::enumerate(batch)) {
      if (((reached[pair.to] >> bit) & 1) == 0) without.push_back(pair);
    }
    for (const NodeId node : between) reached[node] = 0;
  }
  return without;
}

}  // namespace fenceline

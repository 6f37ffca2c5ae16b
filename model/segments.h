// The shape of a graph as schedulers see it. sched/ computes both of these.
//
//     A -> B -> D -> E      segments   0:A  1:B  2:DE  3:C
//     A -> C -> D           levels     [0] [1 3] [2]
#pragma once

#include <span>
#include <vector>

#include "model/graph.h"

namespace fenceline {

using SegmentId = uint32_t;

// Many short lists in one block.
struct IdLists {
  std::vector<uint32_t> items;
  // List i is items[starts[i]] to items[starts[i + 1] - 1].
  std::vector<uint32_t> starts;

  std::span<const uint32_t> operator[](size_t list) const {
    return {items.data() + starts[list], items.data() + starts[list + 1]};
  }
};

// A segment is a chain with no way in or out but its ends, so it can run on one stream with no marker inside.
// Segments form a graph of their own, and answer to the same names as Graph does.
struct Segments {
  // For each node.
  std::vector<SegmentId> segment_of;
  // For each segment: its nodes, first to last.
  IdLists nodes;
  // The segments that feed its first node, in the order of those edges.
  IdLists deps;
  // The segments that it feeds, ascending.
  IdLists users;

  uint32_t size() const { return nodes.starts.empty() ? 0 : static_cast<uint32_t>(nodes.starts.size() - 1); }
  std::span<const SegmentId> predecessors(SegmentId segment) const { return deps[segment]; }
  std::span<const SegmentId> successors(SegmentId segment) const { return users[segment]; }
};

// Of nodes or of segments. Those on one level have no path between them.
struct Levels {
  // Kahn's order with a FIFO: the roots ascending, then each as it becomes ready. It never goes down a level.
  std::vector<uint32_t> order;
  // 0 for a root, otherwise one more than the highest predecessor's.
  std::vector<uint32_t> level;
  // The rank within the level, in `order`.
  std::vector<uint32_t> position;
  // The size of the largest level.
  uint32_t width = 0;

  uint32_t count() const { return order.empty() ? 0 : level[order.back()] + 1; }
};

}  // namespace fenceline

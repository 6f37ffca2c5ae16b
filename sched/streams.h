// Pass: stream assignment. Its result, a placement, says where and in what order nodes run, and nothing of markers.
#pragma once

#include <vector>

#include "model/schedule.h"
#include "model/segments.h"

namespace fenceline {

// The highest stream count that a policy takes, since marker insertion keeps a clock for each stream. Only a graph with
// more devices than this gets more streams.
inline constexpr uint32_t kMaxStreams = 256;

struct Placement {
  // Every node of a flat graph, silent ones too, in an order that keeps its edges.
  std::vector<NodeId> order;
  // For each node. A silent node's is ignored.
  std::vector<StreamId> stream;
};

// With everything on stream 0.
Placement in_topological_order(const Graph& flat);

// Whether its nodes, those of child graphs too, name more than one device.
bool spans_devices(const Graph& graph);

// The streams first, first + step and so on.
struct StreamRange {
  StreamId first;
  uint32_t step;
  uint32_t count;

  StreamId operator[](uint32_t index) const { return first + index * step; }
};

// Deals streams out to the devices that have work. A stream belongs to one device, so where `streams` is fewer than the
// devices, the pool grows to one stream for each.
class StreamPool {
 public:
  StreamPool(const Graph& flat, uint32_t streams);

  uint32_t size() const { return size_; }
  // A device that has no work shares another's.
  StreamRange streams_of(uint32_t device) const;
  // Streams that give the same answer can stand in for one another.
  StreamId first_of_same_device(StreamId stream) const { return devices_.empty() ? 0 : stream % devices_.size(); }

 private:
  uint32_t size_;
  // Ascending. Empty if all work is on device 0.
  std::vector<uint32_t> devices_;
};

// On each level, a device's streams take turns, starting from its first.
class RoundRobin {
 public:
  explicit RoundRobin(const StreamPool& pool) : pool_(pool), turns_(pool.size()) {}

  // Levels must not go down.
  StreamId next(uint32_t device, uint32_t level);

 private:
  struct Turn {
    uint32_t level = 0;
    uint32_t next = 0;
  };

  const StreamPool& pool_;
  // Kept under the first stream of each device.
  std::vector<Turn> turns_;
};

// On each level, the segments of a device take its streams in turn. Those with no work take none.
std::vector<StreamId> assign_round_robin(const Graph& flat, const Segments& segments, const Levels& levels,
                                         uint32_t streams);

// Whole segments, in the order of `levels`, each on its stream.
Placement place_segments(const Segments& segments, const Levels& levels, std::span<const StreamId> stream_of_segment);

}  // namespace fenceline

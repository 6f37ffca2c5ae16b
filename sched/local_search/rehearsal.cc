#include "sched/local_search/rehearsal.h"

#include <algorithm>
#include <utility>

#include "sched/schedule_writer.h"

namespace fenceline::local_search {
namespace {

// Later than nothing, so that the entry is needed and covered like any node.
constexpr double kEntryUs = 1e-12;
// Rows are handled this many streams at a time.
constexpr uint32_t kChunk = 4;

}  // namespace

Rehearsal::Rehearsal(const Graph& graph, const StreamPool& pool, const Timing& timing)
    : graph_(graph),
      pool_(pool),
      timing_(timing),
      streams_(pool.size()),
      stride_((streams_ + kChunk - 1) / kChunk * kChunk),
      nodes_(graph.size() + 3),
      covered_(nodes_.size() * stride_),
      last_(streams_, graph.size() + 1),
      open_(stride_ + 1) {
  // Row 0 is scratch.
  uint32_t rows = 1;
  for (NodeId node = 0; node < graph.size(); ++node) {
    nodes_[node].run_us = timing.run_us(graph, node);
    if (graph.silent(node)) nodes_[node].needs_row = rows++;
  }
  needs_.resize(size_t{rows} * stride_);
  last_[kLaunchStream] = graph.size();
  nodes_[graph.size()].finish_us = kEntryUs;
  placed_.reserve(graph.size());
}

inline void Rehearsal::raise(double* __restrict row, const double* __restrict other) const {
  for (uint32_t chunk = 0; chunk < stride_; chunk += kChunk, row += kChunk, other += kChunk) {
    for (uint32_t at = 0; at < kChunk; ++at) row[at] = row[at] > other[at] ? row[at] : other[at];
  }
}

inline void Rehearsal::gather(std::span<const NodeId> predecessors, double* needed, double* cover) {
  std::fill_n(needed, stride_, 0);
  std::fill_n(cover, stride_, 0);
  needed[kLaunchStream] = kEntryUs;
  for (const NodeId node : predecessors) {
    const Placed& placed = nodes_[node];
    raise(cover, covered(node));
    if (placed.needs_row == kNoNode) {
      needed[placed.stream] = std::max(needed[placed.stream], placed.finish_us);
    } else {
      raise(needed, needs(placed.needs_row));
    }
  }
}

inline void Rehearsal::list_open_needs(const double* needed, double* cover) {
  open_count_ = 0;
  for (StreamId stream = 0; stream < streams_; ++stream) {
    open_[open_count_] = {needed[stream], stream};
    open_count_ += needed[stream] > cover[stream];
  }
  raise(cover, needed);
  std::ranges::sort(open_.begin(), open_.begin() + open_count_, {}, &Need::finish_us);
}

inline Rehearsal::Cost Rehearsal::start_on(StreamId stream) const {
  const double* cover = covered(last_[stream]);
  Cost cost = {clock_us(stream), 0};
  for (uint32_t index = 0; index < open_count_; ++index) {
    const Need need = open_[index];
    const bool waits = (need.stream != stream) & (need.finish_us > cover[need.stream]);
    cost.time_us = std::max(cost.time_us, timing_.after_wait(cost.time_us, need.finish_us) * waits);
    cost.waits += waits;
  }
  return cost;
}

inline StreamId Rehearsal::best_stream(NodeId node, double wait_price_us) const {
  // Among equals, the stream that is free last leaves the most for others.
  constexpr double kTieBreak = 1e-7;
  const StreamRange range = streams_of(node);
  StreamId best = range.first;
  double lowest = std::numeric_limits<double>::infinity();
  for (uint32_t index = 0; index < range.count; ++index) {
    const Cost cost = start_on(range[index]);
    const double score = cost.time_us + wait_price_us * cost.waits - kTieBreak * clock_us(range[index]);
    best = score < lowest ? range[index] : best;
    lowest = std::min(lowest, score);
  }
  return best;
}

void Rehearsal::place(NodeId node, StreamId stream, double wait_price_us) {
  Placed& placed = nodes_[node];
  const std::span<const NodeId> predecessors = graph_.predecessors(node);
  double* cover = covered(node);
  placed_.push_back(node);
  if (placed.needs_row != kNoNode) {
    gather(predecessors, needs(placed.needs_row), cover);
    placed.finish_us = *std::max_element(needs(placed.needs_row), needs(placed.needs_row) + streams_);
    return;
  }
  if (predecessors.size() == 1 && nodes_[predecessors[0]].needs_row == kNoNode) {
    // Most nodes of real graphs are links of a chain.
    const Placed& only = nodes_[predecessors[0]];
    for (uint32_t chunk = 0; chunk < stride_; chunk += kChunk)
      std::copy_n(covered(predecessors[0]) + chunk, kChunk, cover + chunk);
    cover[only.stream] = only.finish_us;
    open_[0] = {only.finish_us, only.stream};
    open_count_ = 1;
    const bool can_follow =
        last_[only.stream] == predecessors[0] && graph_.device(node) == graph_.device(predecessors[0]);
    if (stream == kBestStream && can_follow) stream = only.stream;
  } else {
    gather(predecessors, needs(0), cover);
    list_open_needs(needs(0), cover);
  }
  if (stream == kBestStream) stream = best_stream(node, wait_price_us);
  const Cost start = start_on(stream);
  raise(cover, covered(last_[stream]));
  cover[stream] = clock_us(stream);
  // Times also say which node covers which, so even one that costs nothing must end after it starts.
  placed.finish_us = std::max(start.time_us + placed.run_us, start.time_us * (1 + 0x1p-50));
  placed.stream = stream;
  placed.previous = std::exchange(last_[stream], node);
  placed.waits = start.waits;
  waits_ += start.waits;
}

void Rehearsal::rewind(size_t count) {
  for (; placed_.size() > count; placed_.pop_back()) {
    Placed& placed = nodes_[placed_.back()];
    if (placed.needs_row != kNoNode) continue;
    last_[placed.stream] = std::exchange(placed.previous, kNoNode);
    waits_ -= placed.waits;
  }
}

Rehearsal::Cost Rehearsal::total() {
  double* cover = covered(graph_.size() + 2);
  gather(last_, needs(0), cover);
  list_open_needs(needs(0), cover);
  const Cost join = start_on(kLaunchStream);
  return {join.time_us, waits_ + join.waits};
}

Placement Rehearsal::placement() const {
  Placement placement{.order = placed_, .stream = std::vector<StreamId>(graph_.size())};
  std::ranges::stable_sort(placement.order, {}, [&](NodeId node) { return finish_us(node); });
  for (const NodeId node : placed_) placement.stream[node] = stream(node);
  return placement;
}

}  // namespace fenceline::local_search

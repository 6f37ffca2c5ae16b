#include "sched/rocm/segments_v2.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

#include "sched/levels.h"
#include "sched/rocm/run_segment.h"
#include "sched/segments.h"

namespace fenceline::rocm {
namespace {

uint32_t widest_child(const Graph& graph) {
  uint32_t width = 0;
  for (NodeId node = 0; node < graph.size(); ++node) {
    if (!is_live_child(graph, node)) continue;
    width = std::max({width, find_levels(find_segments(graph.child(node))).width, widest_child(graph.child(node))});
  }
  return width;
}

// Its packets are made at instantiation. Copies are taken to be within the device.
bool prebuilt(NodeKind kind) {
  return kind == NodeKind::kKernel || kind == NodeKind::kMemset || kind == NodeKind::kMemcpy ||
         kind == NodeKind::kEmpty;
}

class SegmentLauncher {
 public:
  SegmentLauncher(const Graph& graph, const SegmentRules& rules)
      : graph_(graph),
        rules_(rules),
        segments_(find_segments(graph)),
        levels_(find_levels(segments_)),
        streams_(segments_.size(), kUnassigned),
        launch_(graph, {Release::kDevelop, rules.queues}),
        signals_(segments_.size(), kNoMark) {}

  Schedule launch() && {
    assign();
    if (rules_.mode == SegmentMode::kAuto && should_collapse()) std::ranges::fill(streams_, kLaunchStream);
    for (const SegmentId segment : levels_.order) {
      if (levels_.level[segment] == 0) launch_.writer().wait_across(streams_[segment], ScheduleWriter::kEntryMark);
    }
    for (const SegmentId segment : levels_.order) submit(segment);
    for (SegmentId segment = 0; segment < segments_.size(); ++segment) {
      if (segments_.users[segment].empty() && streams_[segment] != kLaunchStream) wait(kLaunchStream, segment);
    }
    return std::move(launch_).finish();
  }

 private:
  void assign() {
    const uint32_t pool = std::min(std::max(levels_.width, widest_child(graph_)), rules_.queues);
    StreamId next = kLaunchStream;
    for (SegmentId segment = 0; segment < segments_.size(); ++segment) {
      if (rules_.mode != SegmentMode::kDepthFirst) {
        streams_[segment] = levels_.position[segment] % pool;
      } else if (streams_[segment] == kUnassigned) {
        // The walk has already moved on at its last dead end, so this skips a stream.
        next = (assign_until_dead_ends(segments_, segment, next, pool, streams_) + 1) % pool;
      }
    }
  }

  size_t count_elsewhere(SegmentId segment, std::span<const SegmentId> others) const {
    return std::ranges::count_if(others, [&](SegmentId other) { return streams_[other] != streams_[segment]; });
  }

  // The runtime weighs a kernel by how often its grid fills the device. Graphs here have no grids, so all weigh 1.
  bool should_collapse() const {
    constexpr uint32_t kMaxLevels = 5;
    constexpr size_t kWaitsPerBarrier = 5;
    if (levels_.count() > kMaxLevels || segments_.size() < 2) return false;
    std::vector<size_t> path(segments_.size());
    size_t cost = 0;
    for (const SegmentId segment : levels_.order) {
      for (const SegmentId dep : segments_.deps[segment]) path[segment] = std::max(path[segment], path[dep]);
      path[segment] += segments_.nodes[segment].size();
      const size_t waits = count_elsewhere(segment, segments_.deps[segment]);
      if (waits > 1) cost += (waits + kWaitsPerBarrier - 1) / kWaitsPerBarrier;
      cost += segments_.users[segment].empty() || count_elsewhere(segment, segments_.users[segment]) > 0;
    }
    return graph_.size() - std::ranges::max(path) < rules_.min_overlap * cost;
  }

  void wait(StreamId stream, SegmentId segment) {
    if (signals_[segment] == kNoMark) return launch_.writer().hang(stream);
    launch_.writer().wait(stream, signals_[segment]);
  }

  void submit(SegmentId segment) {
    const StreamId stream = streams_[segment];
    waits_.clear();
    for (const SegmentId dep : segments_.deps[segment]) {
      if (streams_[dep] != stream && waited_.emplace(stream, dep).second) waits_.push_back(dep);
    }
    const std::span<const NodeId> nodes = segments_.nodes[segment];
    const auto has_work = [&](NodeId node) { return launch_.kind(node) != NodeKind::kEmpty; };
    const auto first = std::ranges::find_if(nodes, has_work);
    const bool wait_is_lost = rules_.extended_dispatch && waits_.size() == 1 && first != nodes.end() &&
                              prebuilt(launch_.kind(*first)) && !graph_.enabled(*first);
    if (!wait_is_lost) {
      for (const SegmentId dep : waits_) wait(stream, dep);
    }
    run_segment(launch_, stream, {graph_}, nodes);

    // After a node that is not prebuilt, the signal gets a barrier of its own, but only if that node is the last.
    const auto last = std::ranges::find_last_if(nodes, has_work).begin();
    const bool has_packet =
        last == nodes.end() ? !waits_.empty() : *last == nodes.back() || prebuilt(launch_.kind(*last));
    if (has_packet) signals_[segment] = launch_.writer().mark(stream);
  }

  const Graph& graph_;
  SegmentRules rules_;
  Segments segments_;
  Levels levels_;
  std::vector<StreamId> streams_;
  Launch launch_;
  // For each segment, or kNoMark if it never signals.
  std::vector<Mark> signals_;
  boost::unordered_flat_set<std::pair<StreamId, SegmentId>> waited_;
  std::vector<SegmentId> waits_;
};

}  // namespace

Schedule launch_segments_v2(const Graph& graph, const SegmentRules& rules) {
  require_queues(graph, rules.queues);
  return SegmentLauncher(graph, rules).launch();
}

}  // namespace fenceline::rocm

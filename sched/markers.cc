#include "sched/markers.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <utility>

#include "base/invariant.h"
#include "sched/prune.h"
#include "sched/schedule_writer.h"

namespace fenceline {
namespace {

// Time is counted in steps: the entry is step 1, and the node at index i of the order is step i + 2.
using Step = uint32_t;
constexpr Step kEntryStep = 1;

// A clock holds, for each stream, the latest step that is covered there. Clocks are reused once nothing needs them, so
// their memory follows the width of the graph and not its size.
class Clocks {
 public:
  using Id = uint32_t;

  Clocks(uint32_t streams, uint32_t expected) : streams_(streams) { steps_.reserve(size_t{streams} * expected); }

  // Invalidates pointers into other clocks.
  Id take() {
    if (!free_.empty()) {
      const Id reused = free_.back();
      free_.pop_back();
      return reused;
    }
    steps_.resize(steps_.size() + streams_);
    return count_++;
  }
  void give_back(Id clock) { free_.push_back(clock); }
  Step* operator[](Id clock) { return steps_.data() + size_t{clock} * streams_; }

 private:
  uint32_t streams_;
  Id count_ = 0;
  boost::container::small_vector<Id, 64> free_;
  std::vector<Step> steps_;
};

// kStreams fixes the length of a clock, so that its loops unroll. 0 leaves it to run time.
template <uint32_t kStreams>
class MarkerInserter {
 public:
  MarkerInserter(const Graph& graph, const Graph& owed, const Placement& placement, uint32_t streams)
      : owed_(owed),
        placement_(placement),
        streams_(kStreams > 0 ? kStreams : streams),
        writer_(graph),
        clocks_(streams_, streams_ + std::min(owed.size(), 64U) + 2),
        nodes_(owed.size()),
        marks_(owed.size() + 2, ScheduleWriter::kEntryMark) {
    // Clock s is that of stream s. Two more are scratch.
    for (uint32_t clock = 0; clock < streams_ + 2; ++clock) clocks_.take();
    clocks_[kLaunchStream][kLaunchStream] = kEntryStep;
  }

  Schedule insert() && {
    invariant(placement_.order.size() == owed_.size(), "a placement has every node");
    Step step = kEntryStep;
    for (const NodeId node : placement_.order) {
      const Clocks::Id clock = clocks_.take();
      const bool silent = owed_.silent(node);
      const Clocks::Id needs = silent ? clocks_.take() : streams();
      gather(node, clocks_[needs], clocks_[clock]);
      ++step;
      if (!silent) run(node, step, clocks_[needs], clocks_[clock]);
      nodes_[node] = {.clock = clock,
                      .needs = silent ? needs : kNoNode,
                      .step = step,
                      .users_left = static_cast<uint32_t>(owed_.successors(node).size())};
      if (nodes_[node].users_left == 0) retire(nodes_[node]);
    }
    join();
    return std::move(writer_).finish();
  }

 private:
  struct Placed {
    // What is covered when the node starts.
    Clocks::Id clock;
    // Of a silent node only: on each stream, the latest working node that it stands for.
    Clocks::Id needs;
    Step step;
    uint32_t users_left;
  };

  uint32_t streams() const { return kStreams > 0 ? kStreams : streams_; }

  void raise(Step* __restrict clock, const Step* __restrict other) const {
    for (uint32_t stream = 0; stream < streams(); ++stream) clock[stream] = std::max(clock[stream], other[stream]);
  }

  void retire(const Placed& placed) {
    clocks_.give_back(placed.clock);
    if (placed.needs != kNoNode) clocks_.give_back(placed.needs);
  }

  // Finds the node's latest predecessor on each stream, and what its predecessors cover between them.
  void gather(NodeId node, Step* needs, Step* covered) {
    std::fill_n(needs, streams(), 0);
    std::fill_n(covered, streams(), 0);
    needs[kLaunchStream] = kEntryStep;
    for (const NodeId predecessor : owed_.predecessors(node)) {
      Placed& placed = nodes_[predecessor];
      raise(covered, clocks_[placed.clock]);
      if (placed.needs == kNoNode) {
        Step& need = needs[placement_.stream[predecessor]];
        need = std::max(need, placed.step);
      } else {
        raise(needs, clocks_[placed.needs]);
      }
      if (--placed.users_left == 0) retire(placed);
    }
  }

  // Overwrites `needs`, and leaves in `covered` what the stream covers after the waits.
  void wait_for_the_rest(StreamId stream, Step* needs, Step* covered) {
    raise(covered, clocks_[stream]);
    uint32_t count = 0;
    for (uint32_t other = 0; other < streams(); ++other) {
      const Step need = needs[other];
      needs[count] = need;
      count += need > covered[other];
      covered[other] = std::max(covered[other], need);
    }
    if (count > 1) std::sort(needs, needs + count);
    for (uint32_t index = 0; index < count; ++index) writer_.wait(stream, marks_[needs[index]]);
  }

  void run(NodeId node, Step step, Step* needs, Step* covered) {
    const StreamId stream = placement_.stream[node];
    wait_for_the_rest(stream, needs, covered);
    marks_[step] = writer_.run(stream, node);
    std::copy_n(covered, streams(), clocks_[stream]);
    clocks_[stream][stream] = step;
  }

  // The exit needs the end of every stream.
  void join() {
    Step* needs = clocks_[streams()];
    Step* covered = clocks_[streams() + 1];
    for (uint32_t stream = 0; stream < streams(); ++stream) {
      needs[stream] = clocks_[stream][stream];
      if (stream == kLaunchStream) continue;
      clocks_[stream][stream] = 0;
      raise(covered, clocks_[stream]);
    }
    wait_for_the_rest(kLaunchStream, needs, covered);
  }

  const Graph& owed_;
  const Placement& placement_;
  uint32_t streams_;
  ScheduleWriter writer_;
  Clocks clocks_;
  std::vector<Placed> nodes_;
  // For each step.
  std::vector<Mark> marks_;
};

// `owed`, and an edge from each node to the next on its stream.
Graph with_stream_order(const Graph& owed, const Placement& placement, uint32_t streams) {
  GraphBuilder builder = GraphBuilder::with_nodes_of(owed);
  for (const auto [from, to] : owed.edges()) builder.add_edge(from, to);
  std::vector<NodeId> last(streams, kNoNode);
  for (const NodeId node : placement.order) {
    const NodeId previous = std::exchange(last[placement.stream[node]], node);
    if (previous != kNoNode) builder.add_edge(previous, node);
  }
  return std::move(builder).build();
}

}  // namespace

Schedule insert_markers(const Graph& graph, const Graph& owed, const Placement& placement) {
  uint32_t streams = 1;
  for (const StreamId stream : placement.stream) streams = std::max(streams, stream + 1);
  if (streams <= 4) return MarkerInserter<4>(graph, owed, placement, streams).insert();
  if (streams <= kMaxStreams) return MarkerInserter<0>(graph, owed, placement, streams).insert();
  return insert_a_marker_per_edge(graph, prune(with_stream_order(owed, placement, streams)), placement);
}

Schedule insert_a_marker_per_edge(const Graph& graph, const Graph& owed, const Placement& placement) {
  ScheduleWriter writer(graph);
  std::vector<Mark> marks(owed.size());
  for (const NodeId node : placement.order) {
    const StreamId stream = placement.stream[node];
    if (owed.predecessors(node).empty()) writer.wait_across(stream, ScheduleWriter::kEntryMark);
    for (const NodeId predecessor : owed.predecessors(node)) writer.wait_across(stream, marks[predecessor]);
    marks[node] = writer.run(stream, node);
  }
  for (const NodeId node : placement.order) {
    if (owed.successors(node).empty()) writer.wait_across(kLaunchStream, marks[node]);
  }
  return std::move(writer).finish();
}

}  // namespace fenceline

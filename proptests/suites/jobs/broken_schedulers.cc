#include "proptests/suites/jobs/broken_schedulers.h"

#include <algorithm>
#include <set>
#include <utility>

#include "model/owed.h"
#include "proptests/judge.h"
#include "proptests/symptom.h"
#include "sched/levels.h"
#include "sched/segments.h"
#include "workflows/fuzz/fuzz.h"

namespace fenceline {
namespace {

using enum Flaw;

constexpr BrokenScheduler kBroken[] = {
    {kLateOutEdge, "late_out_edge_has_no_wait", "unordered edge"},
    {kEdgeToEarlierNode, "edge_added_later_is_ignored", "unordered edge"},
    {kNoBarrier, "second_command_has_no_barrier", "unordered edge"},
    {kCopyEngine, "copy_engine_taken_for_its_stream", "unordered edge"},
    {kNoEntryFence, "no_entry_fence", "unordered entry"},
    {kShallowLeaf, "only_deepest_level_is_joined", "unordered exit"},
    {kChildNotAwaited, "nothing_waits_for_a_child_graph", "unordered edge"},
    {kDisabledCutsChain, "disabled_node_cuts_the_chain", "unordered edge"},
    {kEmptyLeafHangs, "empty_leaf_never_signals", "deadlock"},
    {kSignalsStaySet, "signals_stay_set", "relaunch unordered edge"},
    {kRelaunchOnOldWork, "relaunch_chains_on_old_work", "relaunch unordered edge"},
    {kWaitBlocksItsQueue, "wait_blocks_its_own_queue", "deadlock"},
    {kNoFenceForHost, "no_system_fence_for_host_node", "stale buffer"},
    {kReaderDisplaced, "later_reader_displaces_earlier", "unordered buffer"},
    {kNoWriteAfterRead, "no_write_after_read_order", "unordered buffer"},
    {kEarlyFree, "free_ignores_other_streams", "unordered edge"},
    {kDeepRecursion, "recursion_past_depth_100", "crash"},
    {kExponentialTime, "walks_every_path", "timeout"},
    {kSixthWait, "sixth_wait_of_a_barrier", "unordered edge"},
    {kFourteenSegments, "join_of_exactly_14_segments", "unordered exit"},
    {kSixteenSegments, "fall_back_at_16_segments", "unordered entry"},
    {kLongSegment, "long_segment_signals_early", "unordered edge"},
    {kEventPoolWraps, "pool_of_64_events_wraps", "unordered edge"},
    {kByteSizedIds, "node_ids_fit_a_byte", "missing"},
    {kNinthStream, "ninth_stream_is_not_joined", "unordered exit"},
    {kFifthRoot, "fifth_root_is_not_fenced", "unordered entry"},
    {kRepeatedEdge, "repeated_edge_never_counts_down", "missing"},
    {kOtherDevice, "no_wait_across_devices", "unordered edge"},
    {kFreeOfCharge, "node_of_no_cost_is_skipped", "missing"},
    {kNestedChildTwice, "nested_child_runs_twice", "repeated"},
    {kEmptyChild, "empty_child_cuts_the_chain", "unordered edge"},
    {kStreamAwaitedOnce, "each_stream_is_awaited_once", "unordered edge"},
    {kEmptyGraph, "empty_graph_crashes", "crash"},
    {kOneStream, "one_stream_is_refused", "rejected"},
    {kOneStreamTooMany, "one_stream_too_many", "misplaced streams"},
    {kDevicesShareStreams, "devices_share_streams", "misplaced"},
    {kSeventhStream, "seven_streams_are_not_joined", "unordered exit"},
    {kFortiethStream, "no_waits_past_40_streams", "unordered edge"},
    {kThousandNodes, "no_waits_past_1000_nodes", "unordered edge"},
    {kStaleCache, "cached_schedule_has_no_entry_fence", "unordered entry"},
    {kSlowProducer, "wait_for_slow_producer_expires", "unordered edge"},
};

// Segments take the streams in turn on each level, and every edge between two streams gets a wait. Node n records
// event n + 1, after the entry fence's event 0.
class FlawedLaunch {
 public:
  FlawedLaunch(const Graph& graph, uint32_t streams, std::span<const Flaw> flaws)
      : graph_(graph),
        flaws_(flaws),
        streams_(has(kAllOnOneStream) ? 1 : streams + has(kOneStreamTooMany)),
        owed_(owed_graph()),
        segments_(find_segments(owed_)),
        levels_(find_levels(segments_)),
        lane_(owed_.size()),
        last_on_(2 * streams_ + 1, kNoNode),
        schedule_{.graph = graph, .launch_stream = 0} {}

  Plan plan() && {
    fail_outright();
    if (has(kNoFenceForHost)) schedule_.release = Scope::kDevice;
    if (has(kLargeGraphsHang) && owed_.size() > 50) add(Op::await(0, 0));
    add(Op::record(0, 0));
    for (const SegmentId segment : levels_.order) {
      for (const NodeId node : segments_.nodes[segment]) submit(node, segment);
    }
    join();
    if (has(kWaitBlocksItsQueue) && streams_ > 4) submit_stream_by_stream_to_four_queues();
    Plan plan{.schedule = schedule_};
    if (has(kRelaunchOnOldWork)) {
      const OpId second_entry_record = schedule_.ops.size();
      plan.both_launches = without_ops(twice(schedule_), {&second_entry_record, 1});
    }
    return plan;
  }

 private:
  bool has(Flaw flaw) const { return std::ranges::contains(flaws_, flaw); }
  void add(Op op) { schedule_.ops.push_back(op); }
  // Generated graphs have two devices, and each has streams of its own.
  StreamId stream_of(NodeId node) const {
    return (has(kDevicesShareStreams) ? 0 : owed_.device(node) * streams_) +
           levels_.position[segments_.segment_of[node]] % streams_;
  }
  bool uses_signals() const { return has(kSignalsStaySet) || (has(kWaitBlocksItsQueue) && streams_ > 4); }
  uint32_t marker_of(NodeId node) const { return 1 + (has(kEventPoolWraps) ? node % 64 : node); }

  Graph owed_graph() const {
    if (!has(kReaderDisplaced) && !has(kNoWriteAfterRead)) return with_buffer_edges(graph_);
    GraphBuilder builder = GraphBuilder::with_nodes_of(graph_.flat());
    for (const auto [from, to] : graph_.flat().edges()) builder.add_edge(from, to);
    for (const std::vector<BufferUse>& uses : buffer_uses(graph_.flat())) {
      NodeId writer = kNoNode;
      NodeId reader = kNoNode;
      for (const BufferUse& use : uses) {
        if (writer != kNoNode) builder.add_edge(writer, use.node);
        if (reader != kNoNode && use.writes && has(kReaderDisplaced)) builder.add_edge(reader, use.node);
        (use.writes ? writer : reader) = use.node;
      }
    }
    return std::move(builder).build();
  }

  void fail_outright() const {
    if (has(kEmptyGraph) && graph_.size() == 0) throw PolicyFailure(FindingKind::kCrash, "no first node");
    if (has(kOneStream) && streams_ == 1) throw PolicyFailure(FindingKind::kRejected, "no side stream");
    if (has(kDeepRecursion) && find_levels(owed_).count() > 100)
      throw PolicyFailure(FindingKind::kCrash, "stack overflow");
    if (has(kLargeGraphsCrash) && owed_.size() > 250) throw PolicyFailure(FindingKind::kCrash, "out of events");
    if (!has(kExponentialTime)) return;
    std::vector<double> paths(owed_.size(), 1);
    for (const NodeId node : owed_.topological_order()) {
      for (const NodeId successor : owed_.successors(node)) paths[successor] += paths[node];
      if (paths[node] > 1e6) throw PolicyFailure(FindingKind::kTimeout, "a million paths");
    }
  }

  bool is_end_of_child(NodeId node) const { return node < owed_.size() && graph_.written_as(node) != node; }

  bool skips_wait(NodeId from, NodeId to) {
    const std::span<const NodeId> siblings = owed_.successors(from);
    const bool is_late = std::ranges::find(siblings, to) - siblings.begin() >= streams_;
    return (has(kLateOutEdge) && is_late && owed_.predecessors(to).size() == 1) ||
           (has(kEdgeToEarlierNode) && to < from) || (has(kCopyEngine) && stream_of(from) == stream_of(to)) ||
           (has(kChildNotAwaited) && is_end_of_child(from)) || (has(kDisabledCutsChain) && !owed_.enabled(from)) ||
           (has(kEarlyFree) && owed_.kind(to) == NodeKind::kFree) ||
           (has(kOtherDevice) && owed_.device(from) != owed_.device(to)) ||
           (has(kEmptyChild) && is_end_of_child(from) && owed_.predecessors(from)[0] == graph_.written_as(from)) ||
           (has(kFortiethStream) && streams_ > 40) || (has(kThousandNodes) && graph_.size() > 1000) ||
           (has(kLargeGraphsRace) && owed_.size() > 50) || (has(kSlowProducer) && owed_.cost_us(from) > 400) ||
           (has(kStreamAwaitedOnce) && !awaited_.emplace(lane_[from], lane_[to]).second);
  }

  bool skips_entry_fence() {
    return has(kNoEntryFence) || (has(kFifthRoot) && ++side_roots_ == 5) ||
           (has(kSixteenSegments) && segments_.size() >= 16 && owed_.size() < 8 * segments_.size());
  }

  uint32_t runs_of(NodeId node) const {
    const bool has_repeated_edge =
        has(kRepeatedEdge) && std::ranges::count(owed_.edges(), node, &Edge::to) > std::ssize(owed_.predecessors(node));
    if (owed_.silent(node) || has_repeated_edge || (has(kByteSizedIds) && node > 255) ||
        (has(kFreeOfCharge) && owed_.cost_us(node) == 0)) {
      return 0;
    }
    const NodeId holder = graph_.parent(node);
    return has(kNestedChildTwice) && holder != kNoNode && graph_.parent(holder) != kNoNode ? 2 : 1;
  }

  void submit(NodeId node, SegmentId segment) {
    const bool on_engine = has(kCopyEngine) && owed_.kind(node) == NodeKind::kMemcpy;
    const StreamId lane = lane_[node] = on_engine ? 2 * streams_ : stream_of(node);
    if (on_engine) schedule_.stream_devices[lane] = fenceline::kCopyEngine;
    if (lane != 0 && owed_.predecessors(node).empty() && !skips_entry_fence()) add(Op::wait(lane, 0));
    uint32_t waits = 0;
    for (const NodeId from : owed_.predecessors(node)) {
      if (lane_[from] == lane || skips_wait(from, node) || (has(kSixthWait) && ++waits == 6)) continue;
      add(uses_signals() ? Op::await(lane, marker_of(from)) : Op::wait(lane, marker_of(from)));
    }

    const std::span<const NodeId> chain = segments_.nodes[segment];
    const bool marks_early = has(kLongSegment) && chain.size() > 32 && node == chain.back();
    const Op mark = uses_signals() ? Op::set(lane, marker_of(node)) : Op::record(lane, marker_of(node));
    if (marks_early) add(mark);
    const bool overlaps = has(kNoBarrier) && chain.size() > 1 && node == chain[1];
    for (uint32_t left = runs_of(node); left > 0; --left)
      add(overlaps ? Op::run_any_order(lane, node) : Op::run(lane, node));
    const auto has_successor = [&](const auto& is_such) {
      return std::ranges::any_of(owed_.successors(node), is_such);
    };
    const bool feeds_host = has_successor([&](NodeId next) { return owed_.kind(next) == NodeKind::kHost; });
    if (has(kNoFenceForHost) && !feeds_host) add(Op::fence(lane, Scope::kSystem));
    const bool leaves_segment = node == chain.back() && !owed_.successors(node).empty();
    const bool leaves_device = has_successor([&](NodeId next) { return owed_.device(next) != owed_.device(node); });
    if (!marks_early && (leaves_segment || leaves_device || has(kCopyEngine))) add(mark);
    last_on_[lane] = node;
  }

  void join() {
    const EventId joined = owed_.size() + 1;
    for (StreamId lane = 1; lane < last_on_.size(); ++lane) {
      const NodeId last = last_on_[lane];
      if (last == kNoNode || (has(kNinthStream) && lane == 8) || (has(kSeventhStream) && streams_ == 7) ||
          (has(kFourteenSegments) && segments_.size() == 14) ||
          (has(kShallowLeaf) && levels_.level[segments_.segment_of[last]] + 1 < levels_.count())) {
        continue;
      }
      if (has(kEmptyLeafHangs) && owed_.kind(last) == NodeKind::kEmpty) add(Op::await(0, 0));
      add(Op::record(lane, joined));
      add(Op::wait(0, joined));
      if (has(kJoinsTwice)) add(Op::wait(0, joined));
      if (has(kRecordsTwice)) add(Op::record(lane, joined));
      if (has(kSyncsToo)) add(Op::sync(lane));
    }
    for (int trip = 0; has(kRoundTrips) && streams_ > 1 && owed_.size() > 50 && trip < 500; ++trip) {
      for (const Op op : {Op::record(0, joined), Op::wait(1, joined), Op::record(1, joined), Op::wait(0, joined)})
        add(op);
    }
    if (has(kNoFenceForHost)) add(Op::fence(0, Scope::kSystem));
  }

  void submit_stream_by_stream_to_four_queues() {
    const auto joins =
        std::ranges::find_if(schedule_.ops, [&](const Op& op) { return op.uses_event() && op.target > 0; });
    std::ranges::stable_sort(schedule_.ops.begin(), joins, {}, &Op::stream);
    for (StreamId stream = 4; stream < streams_; ++stream) schedule_.queues.push_back({stream, stream % 4});
  }

  const Graph& graph_;
  std::span<const Flaw> flaws_;
  uint32_t streams_;
  Graph owed_;
  Segments segments_;
  Levels levels_;
  // Where each node really ran. The lane after the last stream is the copy engine.
  std::vector<StreamId> lane_;
  std::vector<NodeId> last_on_;
  std::set<std::pair<StreamId, StreamId>> awaited_;
  uint32_t side_roots_ = 0;
  Schedule schedule_;
};

class FlawedPolicy final : public Policy {
 public:
  explicit FlawedPolicy(std::vector<Flaw> flaws) : flaws_(std::move(flaws)) {}
  Plan plan(const Graph& graph, const PolicyOptions& options) override {
    std::vector<Flaw> flaws = flaws_;
    if (std::exchange(cached_, graph) == graph && std::ranges::contains(flaws, kStaleCache))
      flaws.push_back(kNoEntryFence);
    return FlawedLaunch(graph, options.streams, flaws).plan();
  }

 private:
  std::vector<Flaw> flaws_;
  Graph cached_;
};

}  // namespace

std::span<const BrokenScheduler> broken_schedulers() { return kBroken; }

std::unique_ptr<Policy> make_flawed_policy(std::vector<Flaw> flaws) {
  return std::make_unique<FlawedPolicy>(std::move(flaws));
}

TrialMaker flawed_trials(const std::vector<Flaw>& flaws) {
  return [flaws] {
    return [flaws](const Case& tried, const CheckOptions& options) {
      FlawedPolicy policy(flaws);
      SimulatorBackend simulator;
      return judge(policy, tried, {}, options, {{&simulator}});
    };
  };
}

uint64_t cases_to_catch(const BrokenScheduler& broken, uint64_t seed) {
  FlawedPolicy policy({broken.flaw});
  for (uint64_t index = 0; index < kDefaultCases; ++index) {
    const Case tried = case_of_run(seed, index, kEveryFeature);
    const Report report = judge(policy, tried, {}, CheckOptions::verdict_only(), {});
    if (shows(report, Symptom::named(broken.symptom).value())) return index + 1;
  }
  return 0;
}

}  // namespace fenceline

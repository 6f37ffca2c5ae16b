#include "sched/local_search/fast.h"

#include <algorithm>
#include <array>
#include <queue>

#include "model/owed.h"
#include "model/timing/bounds.h"
#include "model/timing/timeline.h"
#include "sched/local_search/anneal.h"
#include "sched/local_search/final_stream.h"
#include "sched/markers.h"
#include "sched/prune.h"
#include "sched/published/list_scheduling.h"
#include "sched/ready_nodes.h"
#include "sched/relay.h"
#include "sched/rocm/rocm.h"
#include "sched/segmented.h"

namespace fenceline {
namespace {

using local_search::Draft;
using local_search::Rehearsal;

// A rehearsal keeps a number for each node and stream. This holds those to 64 million.
uint32_t affordable_streams(const Graph& flat) {
  return std::clamp(64'000'000 / (flat.size() + 1), 4U, std::max(flat.size(), 4U));
}

// Each device takes a stream, affordable or not. With that many, no node has a choice of stream to search for.
bool has_too_many_devices(const Graph& graph) {
  return StreamPool(graph.flat(), /*streams=*/1).size() > std::min(affordable_streams(graph.flat()), kMaxStreams);
}

// What both policies start from.
struct Start {
  Start(const Graph& graph, const PolicyOptions& options)
      : owed(prune(with_buffer_edges(graph))),
        pool(owed, std::min(options.streams, affordable_streams(owed))),
        rehearsal(owed, pool, options.timing),
        draft{place_by_critical_path(owed, pool, options.timing).order,
              std::vector<local_search::StreamRule>(owed.size())} {}

  Rehearsal::Cost rehearse_all() {
    rehearsal.rewind(0);
    rehearse(draft, owed.size(), rehearsal);
    return rehearsal.total();
  }

  Graph owed;
  StreamPool pool;
  Rehearsal rehearsal;
  Draft draft;
  Random random{1};
};

// Where ROCm refuses the graph or hangs on it, `segmented` sets the pace.
Schedule pace_setter(const Graph& graph, uint32_t streams) {
  if (!spans_devices(graph)) {
    Schedule schedule = schedule_rocm_develop_rr(graph, {.streams = streams});
    if (schedule.signal_count() == 0) return schedule;
  }
  return schedule_segmented(graph, {.streams = streams});
}

// Keeps the schedule's streams, and its order as far as all that is owed allows.
void rehearse_like(const Schedule& schedule, Rehearsal& rehearsal) {
  const Graph& owed = rehearsal.graph();
  // Silent nodes have no run, and go as soon as they are ready.
  std::vector<std::pair<OpId, StreamId>> runs(owed.size());
  for (OpId id = 0; id < schedule.ops.size(); ++id) {
    if (const Op op = schedule.ops[id]; op.kind == OpKind::kRun) runs[op.target] = {id + 1, op.stream};
  }
  using Entry = std::pair<OpId, NodeId>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> waiting;
  const auto enlist = [&](NodeId node) { waiting.emplace(runs[node].first, node); };
  for (ReadyNodes ready(owed, enlist); !waiting.empty();) {
    const NodeId node = waiting.top().second;
    waiting.pop();
    rehearsal.place(node, runs[node].second);
    ready.place(node, enlist);
  }
}

// Of the rehearsals offered, the one with the fewest waits that is in time, or else the least late.
class Leanest {
 public:
  explicit Leanest(double deadline_us) : deadline_us_(deadline_us) {}

  void offer(Rehearsal& rehearsal) {
    end_on_launch_stream(rehearsal);
    const Rehearsal::Cost cost = rehearsal.total();
    const Rank rank = {std::max(0.0, cost.time_us - deadline_us_ - kTieUs), cost.waits, cost.time_us};
    if (rank_ && rank >= *rank_) return;
    rank_ = rank;
    placement_ = rehearsal.placement();
    draft_ = frozen(rehearsal);
  }

  bool late() const { return rank_->late_us > 0; }
  bool unbeatable() const { return !late() && rank_->waits == 0; }
  const Placement& placement() const { return placement_; }
  const Draft& draft() const { return draft_; }

 private:
  struct Rank {
    double late_us;
    uint32_t waits;
    double time_us;
    auto operator<=>(const Rank&) const = default;
  };

  double deadline_us_;
  std::optional<Rank> rank_;
  Placement placement_;
  Draft draft_;
};

}  // namespace

Schedule schedule_fast(const Graph& graph, const PolicyOptions& options) {
  if (has_too_many_devices(graph)) return schedule_critical_path(graph, options);
  Start start(graph, options);
  if (start.rehearse_all().time_us > lower_bound_us(start.owed, start.pool.size(), options.timing) + kTieUs) {
    anneal(start.draft, start.rehearsal, start.random);
    end_on_launch_stream(start.rehearsal);
  }
  return relay_waits(insert_markers(graph, start.owed, start.rehearsal.placement()), options.timing);
}

Schedule schedule_lean(const Graph& graph, const PolicyOptions& options) {
  if (has_too_many_devices(graph)) return schedule_segmented(graph, options);
  Start start(graph, options);
  const Schedule pace = pace_setter(graph, start.pool.size());
  const Timeline times = timeline(pace, options.timing);
  Leanest leanest(times.makespan_us);
  rehearse_like(pace, start.rehearsal);
  leanest.offer(start.rehearsal);

  // The dearer a wait, the fewer there are and the longer it all takes. Prices are in the time of an average node.
  const double node_us = times.busy_us / std::max(start.owed.size(), 1U) + options.timing.handover_us() + kTieUs;
  // The first price rules out every wait that can be avoided. The others halve, since the best is unknown within a
  // factor of a hundred, and each costs one rehearsal.
  constexpr double kProhibitive = 1e9;
  double highest_in_time = 0.25;
  for (const double price : {kProhibitive, 32.0, 16.0, 8.0, 4.0, 2.0, 1.0, 0.5, 0.25, 0.0}) {
    if (leanest.unbeatable()) break;
    start.draft.wait_price_us = price * node_us;
    if (start.rehearse_all().time_us > times.makespan_us + options.timing.handover_us()) continue;
    leanest.offer(start.rehearsal);
    if (price < kProhibitive) highest_in_time = std::max(highest_in_time, price);
  }
  // What slack is left goes to the cheapest savings first.
  constexpr std::array kRises = {1, 3, 9};
  for (const int rise : kRises) {
    if (leanest.unbeatable()) break;
    start.draft = leanest.draft();
    start.draft.wait_price_us = leanest.late() ? 0 : rise * highest_in_time * node_us;
    const double slack_us = times.makespan_us - start.rehearse_all().time_us;
    anneal(start.draft, start.rehearsal, start.random, 1.0 / kRises.size(), slack_us);
    leanest.offer(start.rehearsal);
  }
  Schedule schedule = insert_markers(graph, start.owed, leanest.placement());
  // ROCm lets an empty node gather waits, as only a relay can here.
  if (leanest.late()) return relay_waits(schedule, options.timing);
  return schedule;
}

}  // namespace fenceline

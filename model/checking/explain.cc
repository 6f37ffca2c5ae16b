#include "model/checking/explain.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/invariant.h"
#include "model/checking/visibility.h"

namespace fenceline::checking {
namespace {

// In steps of witnesses, each a line of JSON; and in other work, some hundredths of a second.
constexpr size_t kMaxSteps = 50'000;
constexpr size_t kMaxWork = 4'000'000;

class Explainer {
 public:
  explicit Explainer(const Analysis& analysis)
      : analysis_(analysis), program_(analysis.program()), neighbours_(analysis.neighbours()), walk_(program_.flat()) {
    if (!program_.has_signals()) return;
    rank_.resize(program_.never());
    for (uint32_t index = 0; index < analysis.order().size(); ++index) rank_[analysis.order()[index]] = index;
  }

  bool has_budget() const { return steps_ < kMaxSteps && work_ + walk_.work() / 16 < kMaxWork; }

  void explain(Finding& finding) {
    if (finding.kind == FindingKind::kDeadlock) return explain_deadlock(finding);
    if (finding.owed_by == OwedBy::kEdge) finding.edges = written_edges(finding.before, finding.after);
    const Place before = program_.place(finding.before);
    const Place after = program_.place(finding.after);
    if (finding.kind == FindingKind::kStale) {
      const Route route = route_between(program_, finding.before, finding.after);
      const Route broken_part = finding.lacks_only_acquire ? route : Route{route.front()};
      finding.witness = witness(broken_part, before, after);
      finding.repair = fences_for(finding, route);
    } else {
      finding.witness = witness(/*route=*/{}, before, after);
      finding.repair = wait_for(before, after);
      finding.misbound_wait = misbound_wait(before, after);
    }
    invariant(!finding.witness.empty() && finding.witness.back().op == program_.op_id(after.tick),
              "a witness ends as its second node starts");
    steps_ += finding.witness.size();
    work_ += program_.lane_count() / 16;
  }

 private:
  std::vector<Edge> written_edges(NodeId before, NodeId after) {
    const Graph& graph = program_.schedule().graph;
    walk_.sources_of(after);
    std::vector<Edge> edges;
    for (NodeId from = before; from != after; from = walk_.towards(from)) {
      const NodeId to = walk_.towards(from);
      // The edges into and out of a child's contents are flattening's own.
      if (graph.parent(from) != graph.parent(to) || graph.written_as(to) != to) continue;
      edges.push_back({graph.written_as(from), to});
    }
    return edges;
  }

  void append_whole(std::span<const Tick> ticks, std::vector<Step>& steps) const {
    for (const Tick tick : ticks) {
      steps.push_back({program_.op_id(tick)});
      if (program_.op(tick).kind == OpKind::kRun) steps.push_back({program_.op_id(tick), /*finishes=*/true});
    }
  }

  void sort_for_execution(std::vector<Tick>& ticks) const {
    std::ranges::sort(ticks, {}, [&](Tick tick) { return rank_.empty() ? tick : rank_[tick]; });
  }

  // Those of `ticks`, which are in an order of execution and hold all that they wait for, that need not wait for `run`.
  std::vector<Tick> not_after(Tick run, std::span<const Tick> ticks) const {
    std::set<Tick> after = {run};
    std::vector<Tick> others;
    for (const Tick tick : ticks) {
      const bool follows = after.contains(tick) || after.contains(neighbours_.previous[tick]) ||
                           after.contains(program_.source(tick)) || after.contains(program_.sync_before(tick));
      if (follows) {
        after.insert(tick);
      } else {
        others.push_back(tick);
      }
    }
    return others;
  }

  // The ops whose order matters, each to be executed as early as it can be.
  std::vector<Tick> decisive_ops(const Route& route, Place before, Place after) {
    if (!program_.has_choices() && route.empty()) return {};
    Past needed(program_, neighbours_);
    std::vector<Tick> ticks;
    for (const Tick started : needed.include_before_start(after.tick, ticks)) ticks.push_back(started);
    if (program_.has_choices()) {
      const Interleavings& search = *analysis_.order_search(route);
      work_ += search.state_count() / 16;
      const Interleavings::State* state = search.counterexample(before, after, needed);
      if (state == nullptr) return {};
      return state->path() | std::views::transform(&Interleavings::State::choice) | std::ranges::to<std::vector>();
    }
    // The last op of the route comes too soon wherever it stands. On a route of two, so must the fences that can come
    // before the write: no acquire follows any of the others.
    sort_for_execution(ticks);
    std::vector<Tick> decisive;
    const auto take = [&](std::span<const Tick> candidates, const CacheOp& leg) {
      std::ranges::copy_if(candidates, std::back_inserter(decisive),
                           [&](Tick tick) { return program_.serves_as(tick, leg); });
    };
    if (route.size() > 1) take(not_after(before.tick, ticks), route.front());
    take(ticks, route.back());
    return decisive;
  }

  // Executes nothing but what `after` needs in order to start.
  std::vector<Step> witness(const Route& route, Place before, Place after) {
    std::vector<Step> steps;
    Past past(program_, neighbours_);
    std::vector<Tick> added;
    const auto execute_added = [&] {
      sort_for_execution(added);
      append_whole(added, steps);
      added.clear();
    };
    for (const Tick tick : decisive_ops(route, before, after)) {
      past.include(tick, added);
      execute_added();
    }
    const std::vector<Tick> started = past.include_before_start(after.tick, added);
    execute_added();
    for (const Tick tick : started) steps.push_back({program_.op_id(tick)});
    return steps;
  }

  // A fence directly after the writer and an acquire directly before the reader lie on every path between the two.
  std::optional<Repair> fences_for(const Finding& stale, const Route& route) {
    const Place writer = program_.place(stale.before);
    const Place reader = program_.place(stale.after);
    Repair fences{.kind = stale.lacks_only_acquire ? Repair::Kind::kAcquire : Repair::Kind::kFence,
                  .after = program_.op_id(writer.tick),
                  .before = program_.op_id(reader.tick),
                  .scope = route.front().scope};
    if (!stale.lacks_only_acquire && route.size() > 1) {
      work_ += program_.never();
      const Edge pair{stale.before, stale.after};
      if (!analysis_.broken({&pair, 1}, {route.back()}).empty()) fences.kind = Repair::Kind::kFenceAndAcquire;
    }
    // A node on a stream of another device has no fence of its own device at hand.
    if (fences.adds_fence() && program_.device(writer.lane) != route.front().device) return std::nullopt;
    if (fences.adds_acquire() && program_.device(reader.lane) != route.back().device) return std::nullopt;
    return fences;
  }

  // Looks for one event among the records that follow `before` and the waits that precede `after`, with no run between.
  std::optional<MisboundWait> misbound_wait(Place before, Place after) {
    const auto is_marker = [&](Tick tick) {
      ++work_;
      return tick != 0 && tick != program_.never() && program_.op(tick).kind != OpKind::kRun;
    };
    std::map<EventId, Tick> records;
    for (Tick tick = neighbours_.next[before.tick]; is_marker(tick); tick = neighbours_.next[tick]) {
      if (program_.op(tick).kind == OpKind::kRecord) records.try_emplace(program_.op(tick).target, tick);
    }
    for (Tick tick = neighbours_.previous[after.tick]; is_marker(tick); tick = neighbours_.previous[tick]) {
      const auto meant = records.find(program_.op(tick).target);
      if (program_.op(tick).kind != OpKind::kWait || meant == records.end()) continue;
      const Tick bound = program_.source(tick);
      return MisboundWait{.wait = program_.op_id(tick),
                          .meant = program_.op_id(meant->second),
                          .bound = bound == 0 ? kNoOp : program_.op_id(bound)};
    }
    return std::nullopt;
  }

  std::optional<Repair> wait_for(Place before, Place after) {
    Repair marker{
        .kind = Repair::Kind::kWait, .after = program_.op_id(before.tick), .before = program_.op_id(after.tick)};
    if (before.tick < after.tick && !program_.has_signals()) return marker;

    Past past(program_, neighbours_);
    std::vector<Tick> added;
    past.include(before.tick, added);
    work_ += added.size();
    const Interleavings* search = analysis_.order_search();
    if (past.contains(after.tick) || (search != nullptr && search->guarantees(after, before))) {
      return std::nullopt;
    }
    if (before.tick > after.tick) marker.kind = Repair::Kind::kWaitAndSubmit;
    return marker;
  }

  // By signal, its first set that has not executed, or Program::never().
  std::vector<Tick> sets_left(const Heads& heads) const {
    std::vector<Tick> sets(program_.signal_count(), program_.never());
    for (Tick tick = program_.end_tick(); tick-- > program_.first_tick();) {
      if (program_.op(tick).kind == OpKind::kSet && !heads.executed(tick)) sets[program_.op(tick).target] = tick;
    }
    return sets;
  }

  void explain_deadlock(Finding& finding) {
    const Interleavings& search = *analysis_.deadlock_search();
    append_whole(search.trace(*search.deadlock()), finding.witness);
    Heads heads(program_, neighbours_, &search == analysis_.order_search() ? Queues::kIgnored : Queues::kHonoured);
    heads.assign(search.deadlock()->heads);
    const std::vector<Tick> sets = sets_left(heads);
    std::set<Tick> seen;
    for (Tick head = std::ranges::min(heads.ticks()); seen.insert(head).second;) {
      const Tick awaited = heads.blocker(head) != 0 ? heads.blocker(head) : sets[program_.op(head).target];
      if (awaited == program_.never()) {
        finding.blocked.push_back({program_.op_id(head), kNoOp});
        break;
      }
      const Tick behind = heads.ticks()[program_.lane(awaited)];
      finding.blocked.push_back({program_.op_id(head), program_.op_id(behind)});
      head = behind;
    }
  }

  const Analysis& analysis_;
  const Program& program_;
  const Neighbours& neighbours_;
  SilentWalk walk_;
  std::vector<uint32_t> rank_;
  size_t steps_ = 0;
  size_t work_ = 0;
};

}  // namespace

void explain_findings(const Analysis& analysis, Report& report) {
  Explainer explainer(analysis);
  std::set<std::pair<FindingKind, OwedBy>> explained_sorts;
  size_t unexplained = 0;
  for (Finding& finding : report.findings) {
    if (finding.owed_by == OwedBy::kNone && finding.kind != FindingKind::kDeadlock) continue;
    if (explained_sorts.emplace(finding.kind, finding.owed_by).second || explainer.has_budget()) {
      explainer.explain(finding);
    } else {
      ++unexplained;
    }
  }
  if (unexplained > 0) report.notes.push_back(fmt::format("{} findings are given no witness or repair", unexplained));
}

}  // namespace fenceline::checking

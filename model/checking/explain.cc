#include "model/checking/explain.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace fenceline::checking {
namespace {

constexpr size_t kMaxWork = 4'000'000;

class Explainer {
 public:
  explicit Explainer(const Analysis& analysis)
      : analysis_(analysis), program_(analysis.program()), neighbours_(analysis.neighbours()), walk_(program_.flat()) {
    if (!program_.has_signals()) return;
    rank_.resize(program_.never());
    for (uint32_t index = 0; index < analysis.order().size(); ++index) rank_[analysis.order()[index]] = index;
  }

  bool has_budget() const { return work_ + walk_.work() / 16 < kMaxWork; }

  void explain(Finding& finding) {
    if (finding.kind == FindingKind::kDeadlock) explain_deadlock(finding);
    if (finding.kind != FindingKind::kUnordered && finding.kind != FindingKind::kStale) return;
    if (finding.debt == Debt::kEdge) finding.edges = written_edges(finding.before, finding.after);
    const Place before = program_.place(finding.before);
    const Place after = program_.place(finding.after);
    const bool stale = finding.kind == FindingKind::kStale;
    finding.witness = witness(stale ? Relation::kPublished : Relation::kFinished, before, after);
    finding.repair = repair(stale, before, after);
    work_ += finding.witness.size() + program_.lane_count() / 16;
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

  // The ops whose order matters, each to be executed as early as it can be.
  std::vector<Tick> decisive_ops(Relation relation, Place before, Place after) {
    if (!program_.has_choices() && relation == Relation::kFinished) return {};
    Past needed(program_, neighbours_);
    std::vector<Tick> ticks;
    for (const Tick started : needed.include_before_start(after.tick, ticks)) ticks.push_back(started);
    if (program_.has_choices()) {
      work_ += analysis_.order_search()->state_count() / 16;
      const Search::State* state = analysis_.order_search()->counterexample(relation, before, after, needed);
      return state->path() | std::views::transform(&Search::State::choice) | std::ranges::to<std::vector>();
    }
    // No fence that `after` waits for is ordered behind the write, so all of them can come too soon.
    std::erase_if(ticks, [&](Tick tick) { return !program_.publishes(program_.op(tick)); });
    sort_for_execution(ticks);
    return ticks;
  }

  // Executes nothing but what `after` needs in order to start.
  std::vector<Step> witness(Relation relation, Place before, Place after) {
    std::vector<Step> steps;
    Past past(program_, neighbours_);
    std::vector<Tick> added;
    const auto execute_added = [&] {
      sort_for_execution(added);
      append_whole(added, steps);
      added.clear();
    };
    for (const Tick tick : decisive_ops(relation, before, after)) {
      past.include(tick, added);
      execute_added();
    }
    const std::vector<Tick> started = past.include_before_start(after.tick, added);
    execute_added();
    for (const Tick tick : started) steps.push_back({program_.op_id(tick)});
    return steps;
  }

  std::optional<Repair> repair(bool stale, Place before, Place after) {
    Repair marker{
        .kind = Repair::Kind::kWait, .after = program_.op_id(before.tick), .before = program_.op_id(after.tick)};
    if (stale) marker.kind = Repair::Kind::kFence;
    if (stale || (before.tick < after.tick && !program_.has_signals())) return marker;

    Past past(program_, neighbours_);
    std::vector<Tick> added;
    past.include(before.tick, added);
    work_ += added.size();
    const Search* search = analysis_.order_search();
    if (past.contains(after.tick) || (search != nullptr && search->guarantees(Relation::kFinished, after, before))) {
      return std::nullopt;
    }
    if (before.tick > after.tick) marker.kind = Repair::Kind::kWaitAndSubmit;
    return marker;
  }

  // The op that could release a blocked head, or Program::never().
  Tick releaser(const Heads& heads, Tick head) const {
    if (const Tick blocker = heads.blocker(head); blocker != 0) return blocker;
    for (Tick tick = program_.first_tick(); tick < program_.end_tick(); ++tick) {
      const Op op = program_.op(tick);
      if (op.kind == OpKind::kSet && op.target == program_.op(head).target && !heads.executed(tick)) return tick;
    }
    return program_.never();
  }

  void explain_deadlock(Finding& finding) {
    const Search& search = *analysis_.progress_search();
    append_whole(search.trace(*search.deadlock()), finding.witness);
    Heads heads(program_, neighbours_, Queues::kHonoured);
    heads.assign(search.deadlock()->heads);
    std::set<Tick> seen;
    for (Tick head = std::ranges::min(heads.ticks()); seen.insert(head).second;) {
      const Tick awaited = releaser(heads, head);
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
  size_t work_ = 0;
};

}  // namespace

void explain_findings(const Analysis& analysis, Report& report) {
  Explainer explainer(analysis);
  for (size_t index = 0; index < report.findings.size(); ++index) {
    if (!explainer.has_budget()) {
      report.notes.push_back(fmt::format("only the first {} findings have a witness and a repair", index));
      return;
    }
    explainer.explain(report.findings[index]);
  }
}

}  // namespace fenceline::checking

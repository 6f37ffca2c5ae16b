#include "model/checker.h"

#include "model/bounds.h"
#include "model/checking/clocks.h"
#include "model/checking/explain.h"
#include "model/checking/faults.h"
#include "model/checking/quick_proof.h"
#include "model/checking/redundancy.h"
#include "model/checking/stopwatch.h"

namespace fenceline {
namespace {

using checking::Analysis;
using checking::Place;
using checking::Program;
using checking::Relation;

static_assert(CheckOptions().max_search_states == checking::kDefaultSearchStates);

void measure(const Analysis& analysis, const Timing& timing, Stats& stats) {
  const Program& program = analysis.program();
  const Graph& flat = program.flat();
  for (NodeId node = 0; node < flat.size(); ++node) {
    const Place consumer = program.place(node);
    for (const NodeId predecessor : flat.predecessors(node)) {
      const Place producer = program.place(predecessor);
      stats.cross_stream_edges += producer.tick != 0 && consumer.tick != 0 && producer.lane != consumer.lane;
    }
  }
  if (!analysis.can_finish()) return;
  const Timeline times = checking::time_ops(analysis, timing);
  stats.makespan_us = times.makespan_us;
  stats.critical_path_us = critical_path_us(flat, timing);
  stats.lower_bound_us = lower_bound_us(program.schedule(), stats.streams, timing);
  if (times.makespan_us > 0) stats.stream_use = times.busy_us / (times.makespan_us * stats.streams);
}

struct OrderRecorder : checking::ClockVisitor {
  const Analysis& analysis;
  std::vector<NodeId> judged;
  NodeOrder order;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  void run(checking::Tick tick, NodeId node, checking::Clock clock) {
    const Place after = analysis.program().place(node);
    if (after.tick != tick) return;
    const checking::Search* search = analysis.order_search();
    for (const NodeId other : judged) {
      const Place before = analysis.program().place(other);
      if (!clock.has_lane(before.lane)) continue;
      if (!clock.misses(before) || (search != nullptr && search->guarantees(Relation::kFinished, before, after))) {
        order.set(other, node);
      }
    }
  }
};

}  // namespace

Report check(Schedule schedule, const CheckOptions& options) {
  Report report{.schedule = std::move(schedule)};
  report.stats.nodes = report.schedule.graph.size();
  report.stats.edges = report.schedule.graph.distinct_edge_count();
  const bool needs_analysis = options.measure || options.name_redundant_waits;
  if (const auto proved = needs_analysis ? std::nullopt : checking::quick_proof(report.schedule)) {
    report.stats.streams = proved->streams;
    report.stats.waits = proved->waits;
    return report;
  }

  const Analysis analysis(report.schedule, options.max_search_states);
  const Program& program = analysis.program();
  report.stats.streams = program.used_lane_count();
  report.stats.waits = program.wait_count();
  report.stats.awaits = program.await_count();

  const auto edge_demands = checking::Demands::of_edges(program);
  checking::find_faults(analysis, edge_demands, options.max_findings, report);
  if (options.explain && !report.findings.empty()) checking::explain_findings(analysis, report);
  if (options.name_redundant_waits) checking::name_redundant_waits(analysis, edge_demands, report);
  if (options.measure) measure(analysis, options.timing, report.stats);
  return report;
}

Report check_with_relaunch(Schedule schedule, const CheckOptions& options, const Schedule* both_launches) {
  Report report = check(std::move(schedule), options);
  if (report.verdict != Verdict::kOk) return report;
  // Each launch lies between its kEntry and its kExit, and events can only gain order from an earlier launch. So unless
  // signals carry state over, the same ops are clean the second time too.
  const bool repeats_cleanly = report.schedule.launch_stream && report.stats.awaits == 0;
  if (both_launches == nullptr && repeats_cleanly) return report;

  CheckOptions second = options;
  second.measure = second.name_redundant_waits = false;
  Report relaunch = check(both_launches != nullptr ? *both_launches : twice(report.schedule), second);
  for (std::string& note : relaunch.notes) report.notes.push_back("on relaunch, " + std::move(note));
  report.verdict = relaunch.verdict;
  if (relaunch.findings.empty()) return report;
  report.schedule = std::move(relaunch.schedule);
  report.redundant_waits.clear();
  report.findings = std::move(relaunch.findings);
  for (Finding& finding : report.findings) finding.relaunch_kind = std::exchange(finding.kind, FindingKind::kRelaunch);
  return report;
}

NodeOrder happens_before(const Schedule& schedule) {
  const Analysis analysis(schedule, checking::kDefaultSearchStates);
  if (analysis.gave_up()) throw Undecided("reusable signals allow too many interleavings");
  const Program& program = analysis.program();
  OrderRecorder recorder{.analysis = analysis, .order = NodeOrder(program.flat().size())};
  for (checking::Tick tick = program.first_tick(); tick < program.end_tick(); ++tick) {
    const Op op = program.op(tick);
    if (op.kind == OpKind::kRun && program.place(op.target).tick == tick) recorder.judged.push_back(op.target);
  }
  checking::ClockSweep(program, Relation::kFinished).visit(analysis.order(), recorder);
  return std::move(recorder.order);
}

}  // namespace fenceline

#include "model/checker.h"

#include <fmt/format.h>

#include "base/invariant.h"
#include "model/checking/clocks.h"
#include "model/checking/explain.h"
#include "model/checking/faults.h"
#include "model/checking/redundancy.h"
#include "model/lifetimes.h"
#include "model/masked_faults.h"
#include "model/timing/bounds.h"
#include "model/timing/stopwatch.h"

namespace fenceline {
namespace {

using checking::Analysis;
using checking::Place;
using checking::Program;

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

struct OrderRecorder {
  const Analysis& analysis;
  std::vector<NodeId> judged;
  NodeOrder order;

  template <class Clocks>
  void run(checking::Tick tick, NodeId node, const Clocks& clocks, checking::ClockId clock) {
    const Place after = analysis.program().place(node);
    if (after.tick != tick) return;
    const checking::Interleavings* search = analysis.order_search();
    for (const NodeId other : judged) {
      const Place before = analysis.program().place(other);
      if (!clocks.has_lane(before.lane)) continue;
      if (!clocks.misses(clock, before) || (search != nullptr && search->guarantees(before, after))) {
        order.set(other, node);
      }
    }
  }
};

void hold_to_stream_limit(const Program& program, uint32_t limit, Report& report) {
  if (program.used_lane_count() <= limit) return;
  for (const auto [device, streams] : program.streams_by_device()) {
    if (streams <= limit) continue;
    return report.add(
        {.kind = FindingKind::kMisplaced,
         .detail = fmt::format("device {} has {} streams, where the policy was given {}", device, streams, limit)});
  }
}

// All but the graph's own faults.
void check_schedule(const CheckOptions& options, Report& report) {
  const Analysis analysis(report.subject(), options.max_search_states);
  const Program& program = analysis.program();
  report.stats = {.nodes = report.subject().graph.size(),
                  .edges = report.subject().graph.distinct_edge_count(),
                  .streams = program.used_lane_count(),
                  .waits = program.wait_count(),
                  .awaits = program.await_count(),
                  .records = program.record_count(),
                  .syncs = program.sync_count()};
  try {
    const auto edge_demands = checking::Demands::of_edges(program);
    checking::find_faults(analysis, edge_demands, {options.max_findings}, report);
    if (options.explain && !report.findings.empty()) checking::explain_findings(analysis, report);
    if (options.name_redundant_waits) checking::name_redundant_waits(analysis, edge_demands, report);
  } catch (const Undecided& limit) {
    report.leave_undecided(limit.what());
  }
  if (options.max_streams_per_device) hold_to_stream_limit(program, *options.max_streams_per_device, report);
  if (options.measure) measure(analysis, options.timing, report.stats);
}

}  // namespace

Report check(Schedule schedule, const CheckOptions& options) {
  Report report{.schedule = std::move(schedule)};
  check_schedule(options, report);
  for (Finding& fault : lifetime_faults(report.schedule.graph.flat())) report.add(std::move(fault));
  invariant((report.verdict == Verdict::kOk) == (report.findings.empty() && report.doubts.empty()),
            "ok means no finding and no doubt");
  return report;
}

Report check_relaunch(Schedule both_launches, CheckOptions options) {
  options.measure = options.name_redundant_waits = false;
  options.max_streams_per_device.reset();
  Report report{.both_launches = std::move(both_launches)};
  // Lifetimes are left out: what the first launch frees, the user is taken to allocate again.
  check_schedule(options, report);
  for (Finding& finding : report.findings) finding.relaunch_kind = std::exchange(finding.kind, FindingKind::kRelaunch);
  for (std::vector<std::string>* remarks : {&report.doubts, &report.notes}) {
    for (std::string& remark : *remarks) remark.insert(0, "on relaunch, ");
  }
  return report;
}

bool repeats_alike(const Report& first_launch) {
  // Each launch lies between its kEntry and its kExit, and events can only gain order from an earlier launch. So the
  // same ops do the same again, unless signals carry state over or a read must acquire a write of the launch before.
  const Schedule& schedule = first_launch.schedule;
  return schedule.launch_stream && first_launch.stats.awaits == 0 && schedule.acquire == Scope::kSystem;
}

Report check_with_relaunch(Schedule schedule, const CheckOptions& options, const Schedule* both_launches) {
  Report report = check(std::move(schedule), options);
  if (report.verdict == Verdict::kFault && options.looks_behind_faults) {
    report.masked = masked_faults(report, both_launches, options);
  }
  if (report.verdict != Verdict::kOk || (both_launches == nullptr && repeats_alike(report))) return report;
  Report relaunch = check_relaunch(both_launches != nullptr ? *both_launches : twice(report.schedule), options);
  relaunch.stats = report.stats;
  relaunch.notes.insert_range(relaunch.notes.begin(), report.notes);
  relaunch.schedule = std::move(report.schedule);
  if (relaunch.findings.empty()) {
    relaunch.both_launches.reset();
    relaunch.redundant_waits = std::move(report.redundant_waits);
    relaunch.early_waits = std::move(report.early_waits);
  }
  return relaunch;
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
  checking::sweep_clocks(program, analysis.order(), /*route=*/{}, recorder);
  return std::move(recorder.order);
}

}  // namespace fenceline

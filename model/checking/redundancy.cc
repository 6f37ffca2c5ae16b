#include "model/checking/redundancy.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "model/checking/clocks.h"
#include "model/checking/faults.h"
#include "model/owed.h"

namespace fenceline::checking {
namespace {

// In ops and edges checked: a few tenths of a second.
constexpr size_t kMaxTrialWork = 30'000'000;
constexpr uint32_t kMaxTrialStates = 10'000;

struct WaitSurroundings {
  // For a record, the last op before it on its lane that is not one, since records bring no order of their own.
  // For a wait, the next op on its lane that is not one.
  std::vector<Tick> beside;
  // Waits that an any-order run follows directly. They hold it back even if what they wait for is long done.
  std::vector<bool> is_barrier;

  explicit WaitSurroundings(const Program& program) : beside(program.never()), is_barrier(program.never()) {
    std::vector<Tick> nearest(program.lane_count());
    for (Tick tick = program.first_tick(); tick < program.end_tick(); ++tick) {
      Tick& last = nearest[program.lane(tick)];
      if (program.op(tick).kind == OpKind::kRecord) {
        beside[tick] = last;
      } else {
        last = tick;
      }
    }
    std::ranges::fill(nearest, 0);
    std::vector<bool> any_order_follows(program.lane_count());
    for (Tick tick = program.end_tick(); tick-- > program.first_tick();) {
      const Lane lane = program.lane(tick);
      const Op op = program.op(tick);
      if (op.kind == OpKind::kWait) {
        beside[tick] = nearest[lane];
        is_barrier[tick] = any_order_follows[lane];
      } else {
        nearest[lane] = tick;
      }
      any_order_follows[lane] = op.any_order;
    }
  }
};

struct ImpliedWaitFinder : ClockVisitor {
  const Program& program;
  const WaitSurroundings& surroundings;
  std::vector<bool> implied = std::vector<bool>(program.never());
  // By lane, the waits since its last other op that a later one of them could still imply.
  std::vector<std::vector<Tick>> open;

  Place awaited(Tick wait) const {
    const Tick record = program.source(wait);
    return {program.lane(record), surroundings.beside[record]};
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  void begin_band() { open.assign(program.lane_count(), {}); }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  void wait(Tick tick, Clock clock, Clock recorded) {
    const bool is_ours = clock.has_lane(awaited(tick).lane);
    if (is_ours && !clock.misses(awaited(tick))) {
      implied[tick] = true;
      return;
    }
    std::vector<Tick>& group = open[program.lane(tick)];
    std::erase_if(group, [&](Tick earlier) {
      if (surroundings.beside[earlier] != surroundings.beside[tick]) return true;
      if (!recorded.misses(awaited(earlier))) implied[earlier] = true;
      return static_cast<bool>(implied[earlier]);
    });
    if (is_ours) group.push_back(tick);
  }
};

// Tells whether a wait that is not implied stands directly between an owed pair.
class DirectWaits {
 public:
  DirectWaits(const Program& program, const Demands& edge_demands, const WaitSurroundings& surroundings)
      : program_(program), edge_demands_(edge_demands), surroundings_(surroundings) {
    for (const std::vector<BufferUse>& uses : buffer_uses(program.flat())) {
      for (const Edge pair : buffer_edges(uses)) buffer_pairs_.push_back(pair);
    }
    std::ranges::sort(buffer_pairs_);
  }

  bool is_needed(Tick wait) const {
    const Tick producer = surroundings_.beside[program_.source(wait)];
    const Tick consumer = surroundings_.beside[wait];
    if (program_.has_choices() || producer == 0 || consumer == 0) return false;
    if (program_.sync_before(wait) != program_.sync_before(consumer)) return false;
    if (program_.op(producer).kind != OpKind::kRun || program_.op(consumer).kind != OpKind::kRun) return false;
    const Edge pair{program_.op(producer).target, program_.op(consumer).target};
    return std::ranges::contains(edge_demands_.before(pair.to), pair.from) ||
           std::ranges::binary_search(buffer_pairs_, pair);
  }

 private:
  const Program& program_;
  const Demands& edge_demands_;
  const WaitSurroundings& surroundings_;
  std::vector<Edge> buffer_pairs_;
};

void try_removing(const Program& program, std::span<const OpId> candidates, Report& report) {
  const size_t trial_work = (program.never() + program.flat().edges().size()) * (1 + program.lane_count() / 32) + 100;
  size_t work = 0;
  size_t untried = candidates.size();
  // Last first, so that of two waits that do the same job the earlier stays.
  for (const OpId wait : candidates | std::views::reverse) {
    if (work + trial_work > kMaxTrialWork) break;
    --untried;
    report.redundant_waits.push_back(wait);
    const Schedule rest = without_ops(program.schedule(), report.redundant_waits);
    const Analysis analysis(rest, kMaxTrialStates);
    Report trial;
    find_faults(analysis, Demands::of_edges(analysis.program()), /*max_findings=*/1, trial);
    if (trial.verdict != Verdict::kOk) report.redundant_waits.pop_back();
    work += trial_work + (analysis.order_search() == nullptr ? 0 : 100 * analysis.order_search()->state_count());
  }
  if (untried > 0) report.notes.push_back(fmt::format("{} more waits may be redundant: they were not tried", untried));
}

}  // namespace

void name_redundant_waits(const Analysis& analysis, const Demands& edge_demands, Report& report) {
  const Program& program = analysis.program();
  if (program.wait_count() == 0 || !analysis.can_finish()) return;
  const WaitSurroundings surroundings(program);
  ImpliedWaitFinder finder{.program = program, .surroundings = surroundings};
  ClockSweep(program, Relation::kFinished).visit(analysis.order(), finder);

  const DirectWaits direct(program, edge_demands, surroundings);
  std::vector<OpId> candidates;
  for (Tick tick = program.first_tick(); tick < program.end_tick(); ++tick) {
    if (program.op(tick).kind != OpKind::kWait) continue;
    const bool implied = finder.implied[tick] || program.source(tick) == 0;
    if (implied && !surroundings.is_barrier[tick]) {
      report.redundant_waits.push_back(program.op_id(tick));
    } else if (report.verdict == Verdict::kOk && (implied || !direct.is_needed(tick))) {
      candidates.push_back(program.op_id(tick));
    }
  }
  try_removing(program, candidates, report);
  std::ranges::sort(report.redundant_waits);
  report.stats.redundant_waits = report.redundant_waits.size();
}

}  // namespace fenceline::checking

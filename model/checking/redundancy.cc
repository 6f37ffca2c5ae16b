#include "model/checking/redundancy.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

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
  std::vector<Tick> producer;
  // For a wait, the next op on its lane that is not one.
  std::vector<Tick> consumer;
  // Waits that an any-order run follows directly. They hold it back even if what they wait for is long done.
  std::vector<bool> is_barrier;
  // The last wait with a record, among those that stand together on a lane.
  std::vector<bool> ends_list;

  explicit WaitSurroundings(const Program& program)
      : producer(program.never()), consumer(program.never()), is_barrier(program.never()), ends_list(program.never()) {
    std::vector<Tick> nearest(program.lane_count());
    for (Tick tick = program.first_tick(); tick < program.end_tick(); ++tick) {
      Tick& last = nearest[program.lane(tick)];
      if (program.op(tick).kind == OpKind::kRecord) {
        producer[tick] = last;
      } else {
        last = tick;
      }
    }
    std::ranges::fill(nearest, 0);
    std::vector<bool> any_order_follows(program.lane_count());
    std::vector<bool> list_goes_on(program.lane_count());
    for (Tick tick = program.end_tick(); tick-- > program.first_tick();) {
      const Lane lane = program.lane(tick);
      const Op op = program.op(tick);
      if (op.kind == OpKind::kWait) {
        consumer[tick] = nearest[lane];
        is_barrier[tick] = any_order_follows[lane];
        ends_list[tick] = !list_goes_on[lane];
        if (program.source(tick) != 0) list_goes_on[lane] = true;
      } else {
        list_goes_on[lane] = false;
        nearest[lane] = tick;
      }
      any_order_follows[lane] = op.any_order;
    }
  }
};

// A wait is implied if its lane already knows what it waits for, or learns that from a later wait of the same *list*:
// the waits that stand together on a lane with no other op between.
struct ImpliedWaitFinder {
  struct Open {
    Tick wait;
    ClockId recorded;
  };

  const Program& program;
  const WaitSurroundings& surroundings;
  std::vector<bool> implied = std::vector<bool>(program.never());
  // By lane, the waits of its current list that are not yet known to be implied.
  std::vector<std::vector<Open>> lists;

  template <class Clocks>
  bool knows(const Clocks& clocks, ClockId clock, Tick wait) const {
    const Tick record = program.source(wait);
    const Place awaited = {program.lane(record), surroundings.producer[record]};
    return clocks.has_lane(awaited.lane) && !clocks.misses(clock, awaited);
  }

  void begin() { lists.assign(program.lane_count(), {}); }

  template <class Clocks>
  void wait(Tick tick, Clocks& clocks, ClockId clock, ClockId recorded) {
    std::vector<Open>& list = lists[program.lane(tick)];
    if (knows(clocks, clock, tick)) {
      implied[tick] = true;
    } else if (!list.empty() || !surroundings.ends_list[tick]) {
      list.push_back({tick, clocks.copy_of(recorded)});
    }
    if (!surroundings.ends_list[tick] || list.empty()) return;
    // From the last wait back, gathering what the later ones bring.
    const ClockId later = list.back().recorded;
    for (const Open& earlier : list | std::views::reverse | std::views::drop(1)) {
      if (knows(clocks, later, earlier.wait)) implied[earlier.wait] = true;
      clocks.join(later, earlier.recorded);
    }
    for (const Open& open : list) clocks.drop(open.recorded);
    list.clear();
  }
};

// Tells whether a wait that is not implied stands directly between an owed pair.
class DirectWaits {
 public:
  DirectWaits(const Program& program, const Demands& edge_demands, const WaitSurroundings& surroundings)
      : program_(program),
        edge_demands_(edge_demands),
        surroundings_(surroundings),
        marked_for_(program.slot_count(), kNoNode) {
    for (const std::vector<BufferUse>& uses : buffer_uses(program.flat())) {
      for (const Edge pair : buffer_edges(uses)) buffer_pairs_.push_back(pair);
    }
    std::ranges::sort(buffer_pairs_);
  }

  bool is_needed(Tick wait) {
    const Tick producer = surroundings_.producer[program_.source(wait)];
    const Tick consumer = surroundings_.consumer[wait];
    if (program_.has_choices() || producer == 0 || consumer == 0) return false;
    if (program_.sync_before(wait) != program_.sync_before(consumer)) return false;
    if (program_.op(producer).kind != OpKind::kRun || program_.op(consumer).kind != OpKind::kRun) return false;
    const Edge pair{program_.op(producer).target, program_.op(consumer).target};
    return is_demanded(pair) || std::ranges::binary_search(buffer_pairs_, pair);
  }

 private:
  // A wide join is asked about once for each of its waits, so its sources are marked instead of searched.
  bool is_demanded(Edge pair) {
    if (marked_for_[Program::slot(pair.from)] == pair.to) return true;
    if (std::exchange(last_marked_, pair.to) == pair.to) return false;
    for (const NodeId source : edge_demands_.before(pair.to)) marked_for_[Program::slot(source)] = pair.to;
    return marked_for_[Program::slot(pair.from)] == pair.to;
  }

  const Program& program_;
  const Demands& edge_demands_;
  const WaitSurroundings& surroundings_;
  std::vector<Edge> buffer_pairs_;
  // By slot, the latest node that it was seen to be demanded before.
  std::vector<NodeId> marked_for_;
  NodeId last_marked_ = kNoNode;
};

std::vector<OpId> early_waits(const Program& program) {
  std::vector<OpId> waits;
  std::vector<bool> is_recorded_later(program.schedule().event_count());
  for (Tick tick = program.end_tick(); tick-- > program.first_tick();) {
    const Op op = program.op(tick);
    if (op.kind == OpKind::kRecord) is_recorded_later[op.target] = true;
    if (op.kind == OpKind::kWait && program.source(tick) == 0 && is_recorded_later[op.target]) {
      waits.push_back(program.op_id(tick));
    }
  }
  std::ranges::reverse(waits);
  return waits;
}

void try_removing(const Program& program, std::span<const OpId> candidates, Report& report) {
  const size_t trial_work = (program.never() + program.flat().edges().size()) *
                                (1 + std::min(program.lane_count(), 512U) / 32) *
                                (program.flat().buffer_count() > 0 ? 8 : 1) +
                            100;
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
    find_faults(analysis, Demands::of_edges(analysis.program()), {.max_findings = 1, .max_listed_pairs = 0}, trial);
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
  sweep_clocks(program, analysis.order(), /*route=*/{}, finder);
  report.early_waits = early_waits(program);
  std::set<OpId> misbound(report.early_waits.begin(), report.early_waits.end());
  for (const Finding& finding : report.findings) {
    if (finding.misbound_wait) misbound.insert(finding.misbound_wait->wait);
  }

  DirectWaits direct(program, edge_demands, surroundings);
  std::vector<OpId> candidates;
  for (Tick tick = program.first_tick(); tick < program.end_tick(); ++tick) {
    // A wait that misses its record is a mistake to be mended, not one to be removed.
    if (program.op(tick).kind != OpKind::kWait || misbound.contains(program.op_id(tick))) continue;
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

// What counts as a regression on one graph, and what as progress.
//
// A fault is known only if the baseline has that very finding on that very graph, so known faults hide no new one.
// No cost may grow past the tolerance, unless the change also fixes a fault. A missing wait is missing on every graph,
// also where it did no harm, so a fix on any graph lets each cost as much as plain_schedule() does, and no more.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "proptests/generators.h"
#include "workflows/gate/outcome.h"

namespace fenceline {

struct GatedGraph {
  // "case 17", or the path of the user's file.
  std::string name;
  Case tried;
  // Absent for a graph that the baseline does not have. Any fault on it is new.
  std::optional<Outcome> before;
  // Absent if another shard has it, or the gate stopped early.
  std::optional<Outcome> now;
  bool is_own = true;
  // False where costs depend on more than the scheduler.
  bool has_steady_costs = true;

  std::vector<Fault> new_faults() const;
  std::vector<Fault> fixed_faults() const;
  // Not in the baseline, but only because a graver fault there hid them, which is now gone.
  std::vector<Fault> uncovered_faults() const;
  // A known crash, hang or refusal still keeps the rest from being seen.
  bool is_unjudged() const { return now && !now->has_schedule() && new_faults().empty(); }

  // Its costs are held to a limit. They are not where it has failed already, or where it has none.
  bool has_judged_costs() const;
  // And the baseline's are those of a whole schedule too, so the two can be set side by side.
  bool is_comparable() const;
};

struct CostRules {
  std::span<const Metric> metrics = kMetrics;
  // In percent.
  Costs tolerance;
  // Some graph has a fixed fault.
  bool is_a_fix = false;
  // Plain schedules take no longer than the baseline's did, on average. A change that places nodes worse must not hide
  // that behind a fix, so it is held to the baseline's plain schedules instead of its own.
  bool places_as_well = true;

  // Sets the last two.
  void take_in(std::span<const GatedGraph> graphs);

  // Takes a graph with judged costs.
  double limit(Metric metric, const GatedGraph& graph) const;
  // More than the limit is worse. Fewer streams are worse too, if the makespan is: that is parallelism lost.
  bool is_worse(Metric metric, const GatedGraph& graph) const;
  bool is_worse(const GatedGraph& graph) const;
  // Some cost fell by more than the tolerance, and none rose by more.
  bool is_cheaper(const GatedGraph& graph) const;

 private:
  double tolerated(Metric metric, double cost) const;
};

}  // namespace fenceline

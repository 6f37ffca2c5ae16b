// The regression gate holds a scheduler to a baseline, graph by graph.
//
// A fault is known only if the baseline has that very finding on that very graph, so known faults hide no new one.
// Costs are compared where the faults are the same as before: a fix may well need another wait.
#pragma once

#include "workflows/baseline.h"
#include "workflows/parallel.h"
#include "workflows/trial.h"

namespace fenceline {

struct GatedGraph {
  // "case 17", or the path of the user's file.
  std::string name;
  Graph graph;
  // Absent for a graph that the baseline does not have. Any fault on it is new.
  std::optional<Outcome> before;
  // Absent if another shard has it, or the policy does not take its kinds of node.
  std::optional<Outcome> now;
  bool is_own = true;

  std::vector<std::string> new_faults() const;
  std::vector<std::string> fixed_faults() const;
  bool is_comparable() const { return before && now && !now->undecided && before->faults == now->faults; }
};

// More of a metric is worse. Fewer streams are worse too, if the makespan is: that is parallelism lost.
bool is_worse(Metric metric, const Costs& before, const Costs& now, const Costs& tolerance);

// Fills in `now` for the shard's share of the graphs that `wanted` accepts.
void measure(std::span<GatedGraph> graphs, uint32_t streams, Shard shard, TrialPool& trials,
             const std::function<bool(const GatedGraph&)>& wanted);

// A baseline has nothing on the graphs that shrinking tries, so they need a policy to be compared with.
struct Reference {
  std::string name;
  TrialMaker make;
  // It is right, and is not what wrote the baseline. It may speak for the baseline's costs where it does as well.
  bool is_stand_in = false;
};

// All the graphs that got worse in one way.
struct Regression {
  // A metric, or else the symptom of new faults.
  std::optional<Metric> metric;
  std::string symptom;
  // Indices of the graphs, smallest graph first. That one is shrunk.
  std::vector<size_t> graphs;
  Case smallest;
  // Of `smallest`, with the new findings first.
  Report report;
  // What it was shrunk against, if anything, and that policy's costs on `smallest`.
  std::string reference;
  Costs reference_costs;
};

struct GateResult {
  std::vector<GatedGraph> graphs;
  Costs tolerance;
  std::vector<Regression> regressions;
  std::vector<std::string> notes;

  Verdict verdict() const;
};

// Takes measured graphs, finds the regressions and shrinks each.
GateResult hold_to_baseline(std::vector<GatedGraph> graphs, const Costs& tolerance, uint32_t streams, TrialPool& trials,
                            std::span<const Reference> references);

}  // namespace fenceline

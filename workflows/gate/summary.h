// The sentences and totals that all forms of the gate's result share.
#pragma once

#include "workflows/gate/job.h"

namespace fenceline {

struct GateSummary {
  GateSummary(const GateRequest& request, const GateResult& result);

  // As in "fault: 2 regressions on 500 graphs: segmented against gate.json".
  std::string headline;
  // Sums over the graphs whose costs can be compared.
  Costs total_before;
  Costs total_now;
  size_t graphs = 0;
  size_t known_faults = 0;
  size_t uncovered_faults = 0;
  // Graphs on which a known crash, hang or refusal hides the rest.
  size_t unjudged = 0;
  // Graphs with a fault that is fixed.
  std::vector<const GatedGraph*> fixed;
  // On known faults, fixed ones, savings and graphs that could not be judged.
  std::vector<std::string> notes;
};

// As in "new fault: unordered entry, on 12 graphs" or "worse makespan, on 3 graphs".
std::string regression_title(const Regression& regression);
// What got worse on one graph, as in "unordered entry: @entry>n1" or "makespan 11 -> 41 us (+272.7%)".
std::string change_text(const CostRules& rules, const Regression& regression, const GatedGraph& graph);
// Indented lines: the graphs by name, and the shrunk one.
std::string regression_text(const GateResult& result, const Regression& regression);

}  // namespace fenceline

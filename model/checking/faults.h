// Lists what is wrong with one launch.
//
// Owed pairs can be quadratic in number, so a linear set that implies them all is checked first. Only around a pair of
// that set which is broken are the others listed.
#pragma once

#include "model/checking/analysis.h"
#include "model/finding.h"

namespace fenceline::checking {

struct FaultLimits {
  uint32_t max_findings;
  // How many candidate pairs may be listed around faults. With none, the verdict is still exact.
  size_t max_listed_pairs = 2'000'000;
};

// Adds the findings of the schedule, not yet explained, and any doubts. `edge_demands` is Demands::of_edges.
void find_faults(const Analysis& analysis, const Demands& edge_demands, FaultLimits limits, Report& report);

}  // namespace fenceline::checking

// Lists what is wrong with one launch.
//
// Owed pairs can be quadratic in number, so a linear set that implies them all is checked first. Only around a pair of
// that set which is broken are the others listed.
#pragma once

#include "model/checking/analysis.h"
#include "model/finding.h"

namespace fenceline::checking {

// Adds the findings, not yet explained, and any notes. `edge_demands` is Demands::of_edges.
void find_faults(const Analysis& analysis, const Demands& edge_demands, uint32_t max_findings, Report& report);

}  // namespace fenceline::checking

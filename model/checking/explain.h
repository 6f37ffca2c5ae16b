// Gives findings what a person needs to check them by hand: the user's own edges, a witness and a repair.
#pragma once

#include "model/checking/analysis.h"
#include "model/finding.h"

namespace fenceline::checking {

// Witnesses can each be as long as the schedule. Past some million steps in all, the rest get none, and a note says so.
void explain_findings(const Analysis& analysis, Report& report);

}  // namespace fenceline::checking

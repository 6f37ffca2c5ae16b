// Gives findings what a person needs to check them by hand: the user's own edges, a witness and a repair.
#pragma once

#include "model/checking/analysis.h"
#include "model/finding.h"

namespace fenceline::checking {

// Witnesses can each be as long as the schedule. The first finding of each sort always gets one, and the others until
// there are some ten thousand steps in all. A note says if any went without.
void explain_findings(const Analysis& analysis, Report& report);

}  // namespace fenceline::checking

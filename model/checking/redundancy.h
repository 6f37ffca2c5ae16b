// Names waits that can all be removed together.
//
// One pass of clocks settles most: a wait is *implied* if its lane learns the same from elsewhere, and *needed* if it
// is not and it stands directly between an owed pair. Each of the rest is tried by removing it and checking again.
#pragma once

#include "model/checking/analysis.h"
#include "model/finding.h"

namespace fenceline::checking {

// A faulty schedule gets only its implied waits named. If the trials would take long, it stops and adds a note.
void name_redundant_waits(const Analysis& analysis, const Demands& edge_demands, Report& report);

}  // namespace fenceline::checking

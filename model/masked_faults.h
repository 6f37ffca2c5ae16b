// Faults that a graver one hides from the checker. A gate tolerates known faults, so it has to look behind them.
//
// A certain deadlock strands ops, whose order is then not judged. And a second launch is judged only after a clean
// first one.
#pragma once

#include <vector>

#include "model/checker.h"

namespace fenceline {

// Takes a report on one launch that has findings. Each report returned holds only findings that are not in `first` and
// do not follow from those: it is on the schedule without its stuck awaits, or on two launches.
std::vector<Report> masked_faults(const Report& first, const Schedule* both_launches, CheckOptions options);

}  // namespace fenceline

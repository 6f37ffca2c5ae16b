// Applies the timing rules of model/timing/timing.h to a schedule that has been analysed.
#pragma once

#include "model/checking/analysis.h"
#include "model/timing/timeline.h"

namespace fenceline::checking {

Timeline time_ops(const Analysis& analysis, const Timing& timing);

}  // namespace fenceline::checking

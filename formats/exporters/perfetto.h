// A schedule's predicted timeline in the Chrome trace format, which ui.perfetto.dev opens: a track for each stream, a
// slice for each op, and an arrow from each record to the waits for it.
#pragma once

#include <string>

#include "model/timing/timing.h"

namespace fenceline {

// Throws InputError if the schedule cannot finish.
std::string to_perfetto(const Schedule& schedule, const Timing& timing = {});

}  // namespace fenceline

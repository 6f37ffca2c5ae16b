// Spares well-behaved reusable signals the search.
//
// One execution shows each signal passing through phases: clear, set, clear again. If the rest of the schedule forces
// those phases to follow one another just so, then in every execution each await is released by the same set, and can
// be bound to it as a wait is to a record.
#pragma once

#include "model/checking/program.h"

namespace fenceline::checking {

void bind_ordered_signals(Program& program, const Neighbours& neighbours);

}  // namespace fenceline::checking
